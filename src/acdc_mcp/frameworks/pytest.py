"""pytest, which gives a test the fixtures that its parameters name, so that no reference leads to a fixture."""

import re
from collections.abc import Iterator

from acdc_mcp.facts.model import TOP, Flag, Kind, Op
from acdc_mcp.frameworks.framework import EntryKind, EntryPoint, Framework
from acdc_mcp.semantics.problems import Certainty, Problem, Reason
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.sites import Declaration, Site
from acdc_mcp.semantics.values import Symbol

NO_FIXTURE = Reason("there is no fixture {name}", "the fixture {name} is gone")
_TEST_FILE = re.compile(r"test_.*\.py|.*_test\.py")


class Pytest(Framework):
    packages = ("pytest", "pytest_asyncio")

    def is_used_by(self, file: File) -> bool:
        return bool(_TEST_FILE.fullmatch(file.name)) or super().is_used_by(file)

    def entry_points(self, file: File) -> Iterator[EntryPoint]:
        for number, binding in enumerate(file.facts.bindings):
            if binding.kind is Kind.FUNCTION and (binding.scope == TOP or file.is_class_body(binding.scope)):
                symbol = Symbol(file, number)
                if fixture := self._as_fixture(symbol):
                    yield fixture
                elif binding.name.startswith("test"):
                    yield EntryPoint(EntryKind.TEST, symbol, binding.name)

    def _as_fixture(self, symbol: Symbol) -> EntryPoint | None:
        decorators = self.own_decorators(symbol)
        if not (decorator := decorators.get("fixture") or decorators.get("yield_fixture")):
            return None
        is_automatic = decorator.option("autouse") and not re.search(r"autouse\s*=\s*False", decorator.written)
        alias = decorator.option("name")
        name = alias.name if alias.op is Op.STRING else symbol.binding.name
        return EntryPoint(EntryKind.SET_UP if is_automatic else EntryKind.FIXTURE, symbol, name)

    def callers(self, symbol: Symbol) -> Iterator[Symbol | File]:
        """Gives each test that gets this fixture, also through another fixture."""
        first = self._as_fixture(symbol)
        fixtures = [first] if first else []
        for fixture in fixtures:
            is_automatic = fixture.kind is EntryKind.SET_UP
            for file in self._in_reach(fixture.symbol.file, "" if is_automatic else fixture.name):
                if is_automatic or fixture.name in file.header.strings:  # as in `usefixtures("name")`
                    yield file
                for user in self.entry_points(file):
                    if all(file.facts.bindings[each].name != fixture.name for each in user.symbol.binding.parameters):
                        continue
                    if user.kind is EntryKind.TEST:
                        yield user.symbol
                    elif user not in fixtures:
                        fixtures.append(user)

    def problems(self, site: Site) -> Iterator[Problem]:
        """Finds a parameter that no fixture fills. A plugin may have any fixture, so only one that is gone counts."""
        function = site.symbol.container if isinstance(site, Declaration) else None
        if not (function and site.number in function.binding.parameters and isinstance(site, Declaration)):
            return
        if site.binding.has(Flag.OPTIONAL | Flag.REST | Flag.KEYWORD_REST):
            return
        if not (self._as_fixture(function) or function.binding.name.startswith("test")):
            return
        homes = [each for each in self.project.holding(site.name) if each.language == "python"]
        fixtures = [it for file in homes for it in self.entry_points(file) if it.kind is not EntryKind.TEST]
        if not any(each.name == site.name and each.symbol != function for each in fixtures):
            is_parametrized = any(site.name in each for each in site.file.header.strings)
            certainty = Certainty.UNKNOWN if is_parametrized else Certainty.REGRESSION
            yield Problem(NO_FIXTURE, certainty, site.name, choices=lambda: self._fixture_names(site.file))

    def _fixture_names(self, file: File) -> Iterator[str]:
        for home in (file, *file.above("conftest.py")):
            yield from (each.name for each in self.entry_points(home) if each.kind is not EntryKind.TEST)

    def _in_reach(self, home: File, word: str) -> list[File]:
        """Finds the files that can ask for the fixtures of `home` and hold the word, or with no word all their tests.

        A module that is neither a test nor a `conftest.py` is a plugin, or is imported by one, and may serve any test.
        """
        if _TEST_FILE.fullmatch(home.name):
            return [home]
        project, start = home.project, f"{home.folder}/" if home.folder and home.name == "conftest.py" else ""
        paths = (it for it in project.paths(home.source) if _TEST_FILE.fullmatch(it.rpartition("/")[2]))
        files = project.holding(word) if word else filter(None, (project.file(home.source, each) for each in paths))
        inside = (each for each in files if each.source == home.source and each.path.startswith(start))
        return [each for each in inside if each.language == "python"]
