"""The tests to run after a change, nearest first."""

import re
from collections import Counter
from dataclasses import dataclass, field

from acdc_mcp.index.roles import Role
from acdc_mcp.navigation.impact.changes import Changed, ChangeSet
from acdc_mcp.navigation.project import File
from acdc_mcp.navigation.resolve.values import Module, Symbol
from acdc_mcp.navigation.subject import full_name
from acdc_mcp.navigation.uses import Mention
from acdc_mcp.syntax.facts.model import NONE, Kind, Op, Use
from acdc_mcp.syntax.languages import SCRIPTS, family_of

_TEST_WORD = re.compile(r"^tests?[_-]?|[._-](?:tests?|spec|e2e)$|(?:Tests?|IT|Spec)$")
_TEST_FUNCTION = re.compile(r"test|Test|Benchmark|Example|Fuzz")
_TEST_MARK = re.compile(rb"@\w*Test\b|\[(?:Test|Fact|Theory)|#\[(?:\w+::)?test")
_TITLED = re.compile(rb"""\b(?:it|test|specify)(?:\.\w+)*[ (]\s*(["'`])(.+?)\1""")
_FRONTS = ("__init__", "index", "mod", "lib")
_BY_NAME, _BY_IMPORT = 2, 3
"""The distances of a test file that is only named after a changed file, and of one that only imports it."""


@dataclass
class TestFile:
    file: File
    distance: int
    """0 for one that changed itself."""
    names: dict[str, int] = field(default_factory=dict)
    """Its tests that are known to reach the change, each with its distance."""
    weight: float = 0
    is_namesake: bool = False


class Tests:
    def __init__(self, changes: ChangeSet) -> None:
        self._changes = changes
        self._found: dict[tuple[object, str], TestFile] = {}
        self._distances: dict[Changed, dict[File, int]] = {}

    def add(self, mention: Mention, distance: int, origin: Changed) -> bool:
        """For a use in a test file. False if it stands in a helper, whose own users are then of interest."""
        name = _test_around(mention)
        if name is not None or is_test_file(mention.file):
            self.note(mention.file, name or "", distance + (not mention.is_certain), origin)
        return name is not None

    def note(self, file: File, name: str, distance: int, origin: Changed | None = None) -> TestFile | None:
        now = self._changes.after.project.file(file.source, file.path)
        if now is None or not (name or is_test_file(now)):
            return None
        test = self._found.setdefault((file.source, file.path), TestFile(now, distance))
        test.distance, test.weight = min(test.distance, distance), test.weight + 4.0**-distance
        if name:
            test.names[name] = min(distance, test.names.get(name, distance))
        if origin:
            self._distances.setdefault(origin, {}).setdefault(now, distance)
        return test

    def count_for(self, origin: Changed, nearer_than: int) -> int:
        return sum(each < nearer_than for each in self._distances.get(origin, {}).values())

    def nearest_first(self) -> list[TestFile]:
        changes = self._changes
        for each in changes.changed:
            if each.new and each.new.file.roles & Role.TEST and _TEST_FUNCTION.match(each.new.definition.name):
                self.note(each.new.file, each.new.definition.full_name, 0)
        for old, new in changes.files:
            if new and new.roles & Role.TEST:
                self.note(new, "", 0)
            elif file := new or old:
                self._add_by_file(file)
        return sorted(self._found.values(), key=lambda it: (it.distance, not it.is_namesake, -it.weight, it.file.path))

    def _add_by_file(self, changed: File) -> None:
        project, stem = self._changes.after.project, changed.name.partition(".")[0]
        word = changed.folder.rpartition("/")[2] if stem in _FRONTS else stem
        family = family_of(changed.language)
        paths = [each for each in project.paths(changed.source) if _fold(word) in _fold(each.rpartition("/")[2])]
        named = [each for each in paths if _fold(_TEST_WORD.sub("", _stem(each))) == _fold(word)]
        files = [file for each in named if (file := project.file(changed.source, each)) and file.language in family]
        shared = Counter(
            {it: len(set(it.folder.split("/")) & set(changed.folder.split("/"))) for it in files if is_test_file(it)}
        )
        for file, count in shared.items():
            if count == max(shared.values()) and (test := self.note(file, "", _BY_NAME)):
                test.is_namesake = True
        for file in project.holding(word) if changed.has_facts else ():
            is_own_test = project.is_in(project.everything.own, file) and is_test_file(file)
            if (
                is_own_test
                and file.language in family
                and not project.budget.is_spent()
                and self._imports(file, changed)
            ):
                self.note(file, "", _BY_IMPORT)

    def _imports(self, file: File, changed: File) -> bool:
        exprs = file.facts.exprs if file.has_facts else []
        numbers = (at for at, it in enumerate(exprs) if it.op is Op.MODULE or it.use is Use.IMPORT)
        values = (it for each in numbers for it in self._changes.after(file).value(file, each))
        return any(isinstance(each, Module) and changed in each.files for each in values)


def _stem(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0]


def _fold(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")


def is_test_file(file: File) -> bool:
    """A file that a runner would run, and not a helper beside such files."""
    is_in_test_folder = "/__tests__/" in f"/{file.path}" or (file.language in (*SCRIPTS, "rust") and _has_tests(file))
    return bool(file.roles & Role.TEST) and (_TEST_WORD.search(_stem(file.path)) is not None or is_in_test_folder)


def _has_tests(file: File) -> bool:
    return bool((_TEST_MARK if file.language == "rust" else _TITLED).search(file.text))


def _test_around(mention: Mention) -> str | None:
    """The name or title of the test in which a use stands."""
    file = mention.file
    if mention.reference == NONE:
        return None
    for number in reversed(file.facts.bindings_around(file.facts.exprs[mention.reference].scope)):
        binding = file.facts.bindings[number]
        line = file.line_at(binding.at)
        head = file.text[file.span_of_line(max(line - 3, 1))[0] : file.span_of_line(line)[1]]
        if (
            binding.kind is Kind.FUNCTION
            and binding.name
            and (_TEST_FUNCTION.match(binding.name) or _TEST_MARK.search(head))
        ):
            return full_name(Symbol(file, number))
        if not binding.name and (titles := _TITLED.findall(file.text[file.span_of_line(line)[0] : binding.at])):
            return str(titles[-1][1].decode())
    return None
