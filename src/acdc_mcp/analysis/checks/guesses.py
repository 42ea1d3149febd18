"""Possible breaks where a name cannot be followed: on a receiver of unknown type, or in text that was not parsed."""

from collections.abc import Iterable, Iterator
from functools import cache

from acdc_mcp.analysis.changes.change_set import NEW_SIGNATURE, REMOVED, RENAMED, Changed, ChangeSet
from acdc_mcp.analysis.checks.checker import Break, Checker
from acdc_mcp.analysis.checks.links import is_written_anew
from acdc_mcp.analysis.checks.rules import arguments, missing
from acdc_mcp.analysis.checks.shifts import NOT_CHECKED
from acdc_mcp.analysis.leftovers.spellings import is_compound
from acdc_mcp.facts.model import NONE, Use
from acdc_mcp.history.diff.declarations import IMPORT
from acdc_mcp.navigation.subject import Subject, full_name
from acdc_mcp.navigation.uses import Limits, find_uses
from acdc_mcp.semantics.problems import Certainty
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.sites import Reference
from acdc_mcp.semantics.values import UNSURE, Module, Object, Symbol, is_function
from acdc_mcp.syntax.mentions import occurrences

_RARE = 10
"""The most files that may hold a name which ties a line to a change by itself."""
_MOST_HOPS = 2
_MOST_NAMESAKES = 10


class Guesses:
    def __init__(self, changes: ChangeSet, checker: Checker) -> None:
        self._changes, self._checker = changes, checker
        self._imported = cache(self._find_imported)
        self._by_name: dict[str, list[Changed]] = {}
        for each in changes.changed:
            if each.old and each.change in (REMOVED, RENAMED, NEW_SIGNATURE):
                self._by_name.setdefault(each.old.definition.name, []).append(each)
        self.unlisted: set[tuple[File, int]] = set()
        """The lines that only share a common name with what changed."""

    def at(self, site: Reference) -> Iterator[Break]:
        """Holds a member of an unknown receiver against the changed definitions of its name."""
        if site.name not in self._by_name or site.expr.use is Use.WRITE:
            return
        for changed in self._by_name[site.name][:_MOST_NAMESAKES]:
            old, _ = changed.bindings
            if old and site.found and changed.change != NEW_SIGNATURE and _is_missing_in_one(site, old):
                yield Break.of(site.file, site.file.line_at(site.at), missing.MISSING, full_name(old))
            if site.found or UNSURE not in site.receivers:
                continue
            if old and self._could_mean(site, old) and (found := self._held_against(site, old, changed)):
                if self._is_likely(site, old):
                    yield found
                    return
                self.unlisted.add((site.file, found.line))

    def _could_mean(self, site: Reference, old: Symbol) -> bool:
        checks = self._checker.before.checks(old.file)
        if old.file.family != site.file.family:
            return False
        was = self._checker.older_self(site)
        if (was and (was.found or was.expr.op is not site.expr.op)) or site.expr.use is Use.IMPORT:
            return False
        if checks.rules.could_mean(old, site.file, site.expr) is False:
            return False
        return bool(checks.members.owner(old)) or (bool(site.call) and checks.rules.escapes(old) and not old.container)

    def _held_against(self, site: Reference, old: Symbol, changed: Changed) -> Break | None:
        line, name = site.file.line_at(site.at), full_name(old)
        if _has_faults(site, old):
            return None
        if changed.change != NEW_SIGNATURE:
            return Break.of(site.file, line, missing.MISSING, name)
        _, new = changed.bindings
        if not (site.call and new and is_function(new)):
            return None
        if not (faults := site.checks.calls.match(new, site.file, site.call).faults):
            return None
        problem = arguments.mismatch(site, new, faults, Certainty.POSSIBLE)
        return Break.of(site.file, line, problem.reason, name, problem.detail)

    def _is_likely(self, site: Reference, old: Symbol) -> bool:
        """It is not if another definition would suit it, or if a common name is all that ties it to the change."""
        checks, project = site.checks, self._checker.after.project
        others = checks.declarations(site.name)
        if not all(_has_faults(site, each) for each in others) or checks.is_built_in_member(site.name):
            return False
        # A member of a nameless object is often written to stand in for a library's.
        is_own = not old.file.roles and not (old.container and not old.container.binding.name)
        is_rare = is_compound(site.name) and is_own and len(project.holding(site.name)) <= _RARE
        if is_rare and not any(each.source.is_package for each in project.holding(site.name, declares=True)):
            return True
        if not (is_compound(site.name) or site.call) and checks.rules.is_typed(site.file):
            return False
        if not self._checker.older_self(site):  # the change's author wrote it, with the change in view
            return False
        return self._reaches(site.file, old.file)

    def _reaches(self, file: File, home: File) -> bool:
        """Whether a short path of imports leads from the file to where the definition was."""
        reached = {file}
        for _ in range(_MOST_HOPS):
            reached |= {it for each in reached for it in self._imported(each)}
        is_beside = bool(file.facts.package) and file.folder == home.folder
        return is_beside or any((each.source, each.path) == (home.source, home.path) for each in reached)

    def _find_imported(self, file: File) -> set[File]:
        names, found = self._checker.after.checks(file).names, set[File]()
        for number, expr in enumerate(file.facts.exprs):
            if expr.use is not Use.IMPORT:
                continue
            for each in names.resolve(file, number):
                found.update(each.end.files if isinstance(each.end, Module) else (it.file for it in each.symbols))
        return {each for each in found if not each.source.is_package and each.has_facts}

    def in_unparsed_text(self, files: Iterable[File]) -> Iterator[Break]:
        """Finds what is gone in the parts of these files that are no plain code, such as a macro's arguments."""
        for file in (each for each in files if each.facts.unread):
            known, bound = {each.at for each in file.facts.exprs}, {each.name for each in file.facts.bindings}
            for name, (changed, *_) in self._by_name.items():
                is_distinct = is_compound(name) and "-" not in name
                if changed.change == NEW_SIGNATURE or not is_distinct or name in bound or not changed.old:
                    continue
                if changed.old.definition.kind == IMPORT and self._changes.now(changed.old.file) is not file:
                    continue
                places = [at for at in occurrences(file.text, name) if file.facts.is_unread(at) and at not in known]
                is_local = any(it.container and is_function(it.container) for it in changed.old.symbols)
                if places and not is_local and not self._checker.after.checks(file).declarations(name):
                    full = changed.old.definition.full_name
                    yield from (Break.of(file, file.line_at(at), missing.MISSING, full) for at in places)

    def without_facts(self) -> Iterator[Break]:
        """In a language whose names are not resolved, each unedited mention of what changed may break."""
        changes, project = self._changes, self._changes.before.project
        for namesakes in self._by_name.values():
            old, change = namesakes[0].old, namesakes[0].change
            if not old or old.file.has_facts or changes.is_late():
                continue
            now, name = changes.now(old.file), old.definition.name
            is_plain_variable = old.definition.kind == "variable" and not is_compound(name)
            is_still_set = old.definition.kind in ("variable", "constant") and now and f"{name}=".encode() in now.text
            if is_plain_variable or is_still_set or (change != NEW_SIGNATURE and now and now.definitions_named(name)):
                continue
            if (
                change == NEW_SIGNATURE
                and old.definition.kind == "macro"
                and f"{name}(" not in old.definition.signature
            ):
                continue  # it only has another value
            if change != NEW_SIGNATURE and self._is_in_another_schema(old.file, name):
                continue
            if change != NEW_SIGNATURE and old.file.traits.kind == "schema" and is_written_anew(changes, name):
                continue  # the code keeps the name for a use of its own
            is_local = old.definition.signature.startswith("local ")
            reason = NOT_CHECKED if change == NEW_SIGNATURE else missing.MISSING
            for each in find_uses(changes.before, project.everything, Subject.about(old), Limits()).mentions:
                file, lines = changes.now(each.file), changes.lines(each.file)
                line = lines.newer(each.file.line_at(each.at))
                if not (file and line) or each.reference != NONE or lines.is_edited(line):
                    continue
                if is_local and file is not now:
                    continue
                if file.family == old.file.family or is_compound(name):
                    yield Break.of(file, line, reason, old.definition.full_name)
                else:  # in another language, a plain word nearly always means something else
                    self.unlisted.add((file, line))

    def _is_in_another_schema(self, home: File, name: str) -> bool:
        """A project often declares one table several times, once for each database."""
        if home.traits.kind != "schema":
            return False
        holders = self._changes.after.project.holding(name)
        return any(each.language == home.language and each.definitions_named(name) for each in holders)


def _has_faults(site: Reference, callee: Symbol) -> bool:
    return bool(site.call and is_function(callee) and site.checks.calls.match(callee, site.file, site.call).faults)


def _is_missing_in_one(site: Reference, old: Symbol) -> bool:
    """Whether one of the receiver's several types has lost the member. A test may have ruled that type out."""
    owner = old.container.binding.name if old.container else ""
    losers = (each for each in site.receivers if isinstance(each, Object) and each.symbol.binding.name == owner != "")
    return any(not site.checks.members.find(each, site.name, site.expr.use, site.file) for each in losers)
