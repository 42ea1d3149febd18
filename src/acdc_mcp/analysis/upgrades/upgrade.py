"""What another version of an installed package breaks. It starts from the project's uses, and not from the package.

This module finds the references that lead into the old version. The checker judges them, as it does any change's.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np

from acdc_mcp.analysis.changes.change_set import ChangeSet, parsed
from acdc_mcp.analysis.checks.checker import Break, Checker
from acdc_mcp.analysis.checks.rules.missing import MISSING, MISSING_MODULE
from acdc_mcp.analysis.checks.selection import Selection
from acdc_mcp.facts.model import NONE, TOP, Expr, Flag, Kind, Op, Use
from acdc_mcp.history.diff.differences import differences
from acdc_mcp.index.documents import FileKind
from acdc_mcp.languages import family_of, language_of
from acdc_mcp.names import Name
from acdc_mcp.navigation.hierarchy import deriving
from acdc_mcp.navigation.subject import full_name
from acdc_mcp.packages.ecosystem import Ecosystem
from acdc_mcp.packages.projects import ecosystem_of
from acdc_mcp.semantics.problems import Reason
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.semantics.sites import Reference
from acdc_mcp.semantics.values import UNSURE, Module, Object, Symbol

DEPRECATED = Reason("{name} is deprecated")
_COMPILED = (".so", ".pyd", ".kt", ".scala", ".groovy")
"""Modules and classes that a project can import, and whose names are not known here."""


def types_package(package: Name) -> str:
    """The name that its package of declarations would have, where its ecosystem has such packages."""
    ecosystem = ecosystem_of(package)
    return f"pkg:{ecosystem.name}/{name}" if (name := ecosystem.types_package(package.package)) else ""


@dataclass
class Upgraded:
    breaks: list[Break] = field(default_factory=list)
    deprecated: list[Break] = field(default_factory=list)
    in_packages: list[Break] = field(default_factory=list)
    """The first certain break of each other installed package."""
    uses: int = 0
    files: set[File] = field(default_factory=set)
    """The project's files that use the package."""
    unread: list[str] = field(default_factory=list)
    """The project's files that name it and did not parse whole, and the new version's that it needs and cannot read."""
    import_path: str = ""
    """A Go module's, if it changes."""


class Users(NamedTuple):
    """For a package that an own repository provides: who is to be checked, and what they know it by."""

    sources: list[Name]
    ecosystem: Ecosystem
    name: str
    import_words: set[str]


class Upgrader:
    def __init__(self, before: Resolvers, after: Resolvers, old: Name, new: Name, users: Users | None = None) -> None:
        """`before` gives the project `old` for the package, and `after` gives it `new`."""
        self._before, self._after, self._old, self._new = before, after, old, new
        self._checker = Checker(ChangeSet(new, before, after))
        self._project, self._result = before.project, Upgraded()
        self._users = users
        self._ecosystem, self._name = (users.ecosystem, users.name) if users else (ecosystem_of(old), old.package)
        self._family = family_of(self._ecosystem.language)
        self._olds = {old, *(each for each in self._project.sources if each.base == types_package(old))}
        self._is_in_old = cache(lambda name: any(_holds(before, each, name) for each in self._olds))
        self._unreadable = list(self._unreadable_paths())
        self._reached: set[File] = set()
        """The package's files that declare what the project imports, or the types of its values."""
        self._lineages: dict[Symbol, list[Symbol]] = {}
        """Those types, each with its ancestors."""
        if not users and (path := self._ecosystem.name_at(self._name, new.version)) != self._name:
            self._result.import_path = path

    def run(self) -> Upgraded:
        """First the files that import it. Others can only use what those hand on, so a changed name must be in them."""
        paths = self._project.paths(self._old)
        words = self._users.import_words if self._users else self._ecosystem.import_words(self._name, paths)
        naming = self._holding(words)
        own = [each for each in naming if not each.source.is_package]
        for file in own:
            self._check(file)
        self._result.unread += [each.label for each in own if each.facts.unread]
        changed, checked = self._changed_names(), set(naming)
        for file in self._holding(changed):
            if file not in checked and not file.source.is_package:
                self._check(file, changed)
        self._guess_at_unknown_receivers(own, changed)
        for file in filter(self._shares_the_package, naming):
            self._result.in_packages += self._first_failure(file)
        return self._result

    def _holding(self, words: set[str]) -> list[File]:
        """Outside the package, and in its language."""
        files = {file: None for word in sorted(words) for file in self._project.holding(word)}
        others = (each for each in files if each.source not in self._olds and not self._project.budget.is_spent())
        others = (each for each in others if not self._users or each.source in self._users.sources)
        return [each for each in others if each.language in self._family and each.has_facts]

    def _unreadable_paths(self) -> Iterator[str]:
        project = self._after.project
        is_new = project.corpus.files_of({self._new})
        for doc in np.flatnonzero(is_new).tolist():
            path = project.corpus.path(doc)
            is_large = project.corpus.kinds[doc] == FileKind.TOO_LARGE and language_of(path) in self._family
            if is_large or path.endswith(_COMPILED):
                yield path

    def _uses(self, file: File, is_wanted: Callable[[Expr], bool]) -> list[Reference]:
        """The wanted references that lead into the old version."""
        if self._project.budget.is_spent():
            return []
        exprs = enumerate(file.facts.exprs)
        wanted = (Reference(self._checker.before, file, at) for at, it in exprs if it.at != NONE and is_wanted(it))
        return [each for each in wanted if self._homes(each)]

    def _homes(self, use: Reference) -> list[File]:
        """The old version's files that it leads through."""
        files = [it.file for each in use.resolutions for it in each.symbols]
        files += [it for each in use.resolutions if isinstance(each.end, Module) for it in each.end.files]
        return [each for each in files if each.source in self._olds]

    def _check(self, file: File, changed: set[str] | None = None) -> None:
        """Every reference that could lead into the package, or only those to the changed names."""
        result, facts = self._result, file.facts
        imports = [each for each in facts.bindings if each.kind is Kind.IMPORT]
        aliases = {each.name for each in imports if changed is None or facts.exprs[each.value].name in changed}

        def is_wanted(expr: Expr) -> bool:
            if changed is None:
                return expr.name in aliases or expr.use is Use.IMPORT or self._is_in_old(expr.name)
            return expr.name in aliases or expr.name in changed

        uses, selection = self._uses(file, is_wanted), self._selection(file)
        for use in uses:
            result.uses += 1
            result.files.add(file)
            self._note_reach(use)
            result.deprecated += self._deprecation(selection.reference(use.number))
            if use.expr.use is Use.SUPERTYPE:
                classes = (facts.bindings[each] for each in deriving(facts, use.number))
                selection.spans += [(each.start, each.end) for each in classes]
        if uses:
            selection.follow_values(each.number for each in uses)
            result.breaks += self._breaks(selection, uses)

    def _selection(self, file: File) -> Selection:
        return Selection(self._checker.after, self._after.project.counterpart(file) or file)

    def _breaks(self, selection: Selection, uses: list[Reference]) -> Iterator[Break]:
        """A name that may now be in a file that cannot be read is not said to be gone."""
        homes = {each.number: self._homes(each) for each in uses}
        imported = {it.file.line_at(it.at): it.found[0].symbol for it in uses if it.found and it.expr.use is Use.IMPORT}
        for site in selection.sites():
            files = homes.get(site.number, []) if isinstance(site, Reference) else []
            stems = {_stem(each.path) for each in files}
            for each in self._checker.breaks(site, may_shift=bool(files)):
                if each.reason is MISSING_MODULE and (symbol := imported.get(each.line)):  # the name may have a cure
                    each = each._replace(symbol=symbol, word=symbol.binding.name)
                hiding = [
                    it for it in self._unreadable if each.is_absence and (_stem(it) in stems or it.endswith(".ts"))
                ]
                self._result.unread += [it for it in hiding if it not in self._result.unread]
                if not any(_stem(it) in stems for it in hiding):
                    yield each._replace(is_certain=False) if hiding else each

    def _deprecation(self, use: Reference) -> Iterator[Break]:
        """Only if all that it can mean is deprecated, since one overload may be and another not."""
        marked = [[it for it in each.symbols if it.binding.has(Flag.DEPRECATED)] for each in use.resolutions]
        if marked and all(marked) and (symbol := marked[0][0]).file.source == self._new:
            name, line = full_name(symbol), use.file.line_at(use.at)
            yield Break.of(use.file, line, DEPRECATED, name, is_certain=True)._replace(symbol=symbol)

    def _note_reach(self, use: Reference) -> None:
        resolver = self._before(use.file)
        self._reached.update(self._homes(use))
        pending = list(resolver.types.of(use.file, use.number if use.expr.call == NONE else use.expr.call))
        if use.expr.use is Use.SUPERTYPE:
            pending += (Object(Symbol(use.file, each)) for each in deriving(use.facts, use.number))
        for value in pending:
            if isinstance(value, Object) and value.symbol not in self._lineages:
                lineage = resolver.members.classes(value)
                self._lineages[value.symbol] = lineage
                self._reached.update(each.file for each in lineage if each.file.source in self._olds)
                pending += (each for argument in value.args for each in argument)

    def _changed_names(self) -> set[str]:
        """Those that the reached files do not declare alike in both versions, and classes with changed constructors."""
        lost: set[tuple[str, str]] = set()
        pending = list(self._reached)
        for file in pending:
            resolver, now = self._before(file), self._after.project.counterpart(file)
            if not now or now.text != file.text:
                lost |= set(_no_longer_alike(file, now))
            modules = (it for each in file.facts.scopes[TOP].wildcards for it in resolver.types.of(file, each))
            files = (it for each in modules if isinstance(each, Module) for it in each.files)
            pending += [each for each in files if each.source in self._olds and each not in pending]
        names = {name for _, name in lost if name[:1] not in ("", "_")}
        for class_, lineage in self._lineages.items():
            if any((each.binding.name, self._before(each.file).rules.constructor) in lost for each in lineage):
                names.add(class_.binding.name)
        return names

    def _guess_at_unknown_receivers(self, files: list[File], changed: set[str]) -> None:
        """Reports a member of an unknown receiver if the new version lacks its name, and no other code declares it."""

        @cache
        def is_gone(name: str) -> bool:
            declaring = self._project.holding(name, declares=True)
            return not _holds(self._after, self._new, name) and all(it.source in self._olds for it in declaring)

        for file in files:
            for number, expr in enumerate(file.facts.exprs):
                is_read = expr.op is Op.MEMBER and expr.at != NONE and expr.use is not Use.WRITE
                is_suspect = is_read and expr.name in changed and is_gone(expr.name)
                if is_suspect and all(each.end == UNSURE for each in self._before(file).names.resolve(file, number)):
                    self._result.breaks.append(Break.of(file, file.line_at(expr.at), MISSING, expr.name))

    def _shares_the_package(self, file: File) -> bool:
        """Whether it is another package's, which would get the new version too, and is not known to break yet."""
        is_listed = any(each.file.source == file.source for each in self._result.in_packages)
        if is_listed or not file.source.is_package or file.source.is_standard_library or file.roles:
            return False

        def read(path: str) -> bytes:
            return found.text if (found := self._project.file(file.source, path)) else b""

        return self._ecosystem.shares_version(self._name, read) and not self._result.import_path

    def _first_failure(self, file: File) -> list[Break]:
        uses, selection = self._uses(file, self._could_fail), self._selection(file)
        for each in uses:
            selection.reference(each.number)
        return [each for each in self._breaks(selection, uses) if each.is_certain][:1]

    def _could_fail(self, expr: Expr) -> bool:
        """Python fails only where it runs, so only what stands at the top counts. A compiler checks all of Go."""
        is_reached = expr.scope == TOP or self._ecosystem.compiles_packages
        return is_reached and (expr.use is Use.IMPORT or (expr.op is Op.MEMBER and self._is_in_old(expr.name)))


def _holds(resolvers: Resolvers, source: Name, name: str) -> bool:
    project = resolvers.project
    numbers = project.corpus.name_numbers[project.matches(name).docs]
    return bool(np.any(numbers == project.corpus.names.index(source)))


def _stem(path: str) -> str:
    folder, _, name = path.rpartition("/")
    return f"{folder}/{name.partition('.')[0]}"


def _no_longer_alike(old: File, new: File | None) -> Iterator[tuple[str, str]]:
    """The owner and the name of each declaration that is gone, or that looks different from outside."""
    for each in differences(parsed(old), parsed(new), with_unlisted=True):
        if each.old and each.old.binding and each.what != "reordered" and each.is_visible:
            yield each.old.definition.owner, each.old.binding.name
