"""What another version of an installed package breaks. It starts from the project's uses, and not from the package."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np

from acdc_mcp.names import Kind as SourceKind
from acdc_mcp.names import Name
from acdc_mcp.navigation.impact.contracts import newly_lacking
from acdc_mcp.navigation.impact.meanings import Break, Reason, compare_meanings, lost_options
from acdc_mcp.navigation.project import File
from acdc_mcp.navigation.resolve import Resolvers
from acdc_mcp.navigation.resolve.core import Trail
from acdc_mcp.navigation.resolve.values import UNSURE, Module, Object, Symbol
from acdc_mcp.navigation.subject import full_name
from acdc_mcp.syntax.facts.model import NONE, TOP, Binding, Facts, Flag, Kind, Op, Use
from acdc_mcp.syntax.languages import family_of

LANGUAGES = {"pypi": "python", "npm": "typescript", "golang": "go", "maven": "java", "cargo": "rust"}


def ecosystem_of(package: Name) -> str:
    return package.base.removeprefix("pkg:").partition("/")[0]


def types_package(package: Name) -> str:
    """The name that its package of declarations would have, if it is npm's."""
    name = package.base.removeprefix("pkg:npm/").lstrip("@").replace("/", "__")
    return f"pkg:npm/@types/{name}" if ecosystem_of(package) == "npm" else ""


class Touched(NamedTuple):
    """A line that the upgrade touches, with the definition that it leads to."""

    broken: Break
    symbol: Symbol | None
    """In the old version for a break, and in the new one for a deprecation."""


@dataclass
class Upgraded:
    breaks: list[Touched] = field(default_factory=list)
    deprecated: list[Touched] = field(default_factory=list)
    in_packages: list[Touched] = field(default_factory=list)
    """The first certain break of each other installed package."""
    uses: int = 0
    files: set[File] = field(default_factory=set)
    """The project's files that use the package."""
    unparsed: list[File] = field(default_factory=list)
    """Those that name it, and did not parse whole."""


class Upgrader:
    def __init__(self, before: Resolvers, after: Resolvers, old: Name, new: Name) -> None:
        """`before` gives the project `old` for the package, and `after` gives it `new`."""
        self._before, self._after, self._old, self._new = before, after, old, new
        self._project, self._result = before.project, Upgraded()
        self._family = family_of(LANGUAGES[ecosystem_of(old)])
        self._olds = {old, *(each for each in self._project.sources if each.base == types_package(old))}
        self._is_in_old = cache(lambda name: any(self._holds(before, each, name) for each in self._olds))
        self._is_in_new = cache(lambda name: self._holds(after, new, name))
        self._classes: set[Symbol] = set()
        """The package's types that the project's values have."""

    def run(self) -> Upgraded:
        """First the files that import it. Others can only use members of the types that those hand on."""
        project = self._project
        naming = {file: None for word in self._import_words() for file in project.holding(word) if self._can_use(file)}
        own = [each for each in naming if project.is_in(project.everything.own, each)]
        for file in own:
            self._check(file, None)
        self._result.unparsed = [each for each in own if each.facts.unread]
        changed = self._changed_members()
        for file in {each: None for name in sorted(changed) for each in project.holding(name)}:
            if file not in naming and self._can_use(file) and project.is_in(project.everything.own, file):
                self._check(file, changed)
        self._guess_at_unknown_receivers(own, {name for name in changed if not self._is_in_new(name)})
        for file in naming:
            is_named = any(each.broken.file.source == file.source for each in self._result.in_packages)
            if file.source.kind is SourceKind.PACKAGE and not (
                file.source.is_standard_library or file.roles or is_named
            ):
                self._result.in_packages += [it for it in self._broken_imports(file) if it.broken.is_certain][:1]
        return self._result

    @staticmethod
    def _holds(resolvers: Resolvers, source: Name, name: str) -> bool:
        project = resolvers.project
        numbers = project.corpus.name_numbers[project.matches(name).docs]
        return bool(np.any(numbers == project.corpus.names.index(source)))

    def _can_use(self, file: File) -> bool:
        is_other = file.source not in self._olds and file.language in self._family
        return is_other and file.has_facts and not self._project.budget.is_spent()

    def _import_words(self) -> set[str]:
        """Each import of the package holds one of these."""
        paths = [each for each in self._project.paths(self._old) if each.endswith((".py", ".pyi", ".java", ".kt"))]
        if "python" in self._family:
            return {each.partition("/")[0].partition(".")[0].removesuffix("-stubs") for each in paths}
        if "java" in self._family:
            folders = {each.rpartition("/")[0] for each in paths if "/" in each and not each.startswith("META-INF")}
            shared = posixpath.commonpath(folders).split("/") if folders else []
            return {shared[-1]} if shared[1:] else {each.rpartition("/")[2] for each in folders}
        name = re.sub(r"[/.]v\d+$", "", self._old.base).rpartition("/")[2]
        return {name.replace("-", "_") if "rust" in self._family else name.rpartition("__")[2]}

    def _check(self, file: File, names: set[str] | None) -> None:
        """Every reference that could lead into the package, or only those with these names."""
        facts, result = file.facts, self._result
        imported = {each.name for each in facts.bindings if each.kind is Kind.IMPORT}
        for number, expr in enumerate(facts.exprs if not self._project.budget.is_spent() else ()):
            is_import = names is None and (expr.use is Use.IMPORT or expr.name in imported)
            if expr.at == NONE or not (
                is_import or (self._is_in_old(expr.name) if names is None else expr.name in names)
            ):
                continue
            was = self._before(file).meaning(file, number)
            if any(map(self._leads_in, was)):
                result.uses, result.files = result.uses + 1, result.files | {file}
                self._note_types(file, number if expr.call == NONE else expr.call)
                result.breaks += self._breaks(file, number, was)
                result.deprecated += self._deprecation(file, number)

    def _leads_in(self, trail: Trail) -> bool:
        files = (*(each.file for each in trail.symbols), *(trail.end.files if isinstance(trail.end, Module) else ()))
        folders = trail.end.folders if isinstance(trail.end, Module) else ()
        return any(each.source in self._olds for each in files) or any(source in self._olds for source, _ in folders)

    def _note_types(self, file: File, number: int) -> None:
        resolver = self._before(file)
        pending = list(resolver.value(file, number))
        for value in pending:
            if isinstance(value, Object) and value.symbol not in self._classes:
                self._classes |= {each.symbol for each in resolver.lineage(value) if isinstance(each, Object)}
                pending += (each for argument in value.args for each in argument)

    def _breaks(self, file: File, number: int, was: list[Trail]) -> Iterator[Touched]:
        now, expr = self._after.project.counterpart(file), file.facts.exprs[number]
        assert now
        old = next(
            (it for it in reversed([it for each in was for it in each.symbols]) if it.file.source in self._olds), None
        )
        name, is_certain = full_name(old) if old else expr.name, all(map(self._leads_in, was))
        if finding := compare_meanings(self._before, file, number, self._after, now, number):
            is_certain &= finding.is_certain and not file.facts.is_unread(expr.at)
            yield Touched(Break(now, now.line_at(expr.at), finding.reason, name, is_certain, *finding[2:]), old)
        for option, at in lost_options(self._before, file, self._after, now, number):
            yield Touched(Break(now, now.line_at(at), Reason.OPTION_GONE, name, False, detail=option), None)
        if expr.use is Use.SUPERTYPE:
            for symbol, method, is_sure in newly_lacking(self._before, file, self._after, now, number):
                yield Touched(
                    Break(now, symbol.line, Reason.LACKS_METHOD, full_name(method), is_certain and is_sure), None
                )

    def _deprecation(self, file: File, number: int) -> Iterator[Touched]:
        now, expr = self._after.project.counterpart(file), file.facts.exprs[number]
        assert now
        trails = self._after(now).meaning(now, number)
        symbols = [each for trail in trails for each in trail.symbols if each.file.source == self._new]
        is_every = all(any(each.binding.has(Flag.DEPRECATED) for each in trail.symbols) for trail in trails)
        for each in [each for each in symbols if is_every and each.binding.has(Flag.DEPRECATED)][:1]:
            yield Touched(Break(now, now.line_at(expr.at), Reason.DEPRECATED, full_name(each), True), each)

    def _changed_members(self) -> set[str]:
        """The names that are not declared alike in both versions, of the files whose types the project has."""
        changed: set[str] = set()
        for file in {each.file for each in self._classes if each.file.source in self._olds}:
            now = self._after.project.counterpart(file)
            if not now or now.text != file.text:
                lost = _declared(file.facts) - (_declared(now.facts) if now else set())
                changed |= {name for _, name, *_ in lost if not name.startswith("_")}
        return changed

    def _guess_at_unknown_receivers(self, files: list[File], gone: set[str]) -> None:
        """A member of who knows what, whose name the new version does not hold at all, and no other code declares."""
        gone = {
            it for it in gone if all(each.source in self._olds for each in self._project.holding(it, declares=True))
        }
        for file in files:
            for number, expr in enumerate(file.facts.exprs):
                is_suspect = (
                    expr.op is Op.MEMBER and expr.name in gone and expr.at != NONE and expr.use is not Use.WRITE
                )
                if is_suspect and all(each.end == UNSURE for each in self._before(file).meaning(file, number)):
                    broken = Break(file, file.line_at(expr.at), Reason.GONE, expr.name, False)
                    self._result.breaks.append(Touched(broken, None))

    def _broken_imports(self, file: File) -> Iterator[Touched]:
        """Only what fails as the other package is loaded."""
        for number, expr in enumerate(file.facts.exprs if not self._project.budget.is_spent() else ()):
            if expr.at != NONE and expr.scope == TOP and (expr.use is Use.IMPORT or expr.op is Op.MEMBER):
                was = self._before(file).meaning(file, number)
                yield from self._breaks(file, number, was) if any(map(self._leads_in, was)) else ()


def _declared(facts: Facts) -> set[tuple[str, str, int, tuple[object, ...]]]:
    """Each member's owner, name, flags, and the names of its parameters and types."""

    def shape(binding: Binding) -> tuple[object, ...]:
        written = facts.exprs[max(binding.type, 0)]
        return binding.name, binding.flags, written.name or facts.exprs[written.of].name

    found: set[tuple[str, str, int, tuple[object, ...]]] = set()
    for binding in facts.bindings:
        outer = facts.scopes[binding.scope].binding
        if binding.owner != NONE or (outer != NONE and facts.bindings[outer].kind is Kind.CLASS):
            shapes = (shape(binding), *(shape(facts.bindings[each]) for each in binding.parameters))
            found.add((facts.bindings[outer].name if outer != NONE else "", binding.name, binding.flags, shapes))
    return found
