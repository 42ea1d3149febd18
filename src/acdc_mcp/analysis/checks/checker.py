"""Judges sites in the newer state, and keeps the problems that their older selves did not have."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from rapidfuzz import fuzz, process

from acdc_mcp.analysis.changes.change_set import ChangeSet
from acdc_mcp.analysis.checks.rules import RULES, missing
from acdc_mcp.analysis.checks.selection import Selection, spans_of
from acdc_mcp.analysis.checks.shifts import shifts
from acdc_mcp.analysis.syntax_errors import new_error_line
from acdc_mcp.facts.model import NONE, TOP, Flag, GuardKind, Kind, Op, Use
from acdc_mcp.frameworks.table import frameworks_of
from acdc_mcp.memoized import memoized, remembering
from acdc_mcp.navigation.subject import full_name
from acdc_mcp.semantics.problems import Certainty, Problem, Reason
from acdc_mcp.semantics.project import BUILT_IN, File
from acdc_mcp.semantics.sites import Conversion, Declaration, Reference, Site, State, place_of
from acdc_mcp.semantics.values import Foreign, Module, Object, Symbol, declared_in

_MOST_NEAR = 3
_NEAR = 60
"""How alike, in percent, a name must be to be suggested."""


class Break(NamedTuple):
    file: File
    line: int
    reason: Reason
    name: str
    """The full name of what is misused."""
    is_certain: bool
    sentence: str
    word: str = ""
    """The keyword, key or member that it is about, if that is not `name`."""
    symbol: Symbol | None = None
    """What the line meant before the change."""
    near: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, file: File, line: int, reason: Reason, name: str, detail: str = "", *, is_certain: bool = False
    ) -> "Break":
        """Words a break that no rule found, on a line that worked before."""
        sentence = (reason.wording_if_it_worked or reason.wording).format(name=name, detail=detail)
        return cls(file, line, reason, name, is_certain, sentence)

    @property
    def is_absence(self) -> bool:
        return self.reason in (missing.MISSING, missing.MISSING_MODULE)


def problems_of(site: Site) -> list[Problem]:
    found = [problem for rule in RULES[type(site)] for problem in rule(site)]
    return found + frameworks_of(site.state.resolvers).problems(site)


def _was_followed(was: Reference | None, now: Reference) -> bool:
    """Whether a reference's older self was resolved at least as far as it is now, and not only into a prelude."""
    if not was or (was.found and all(each.symbol.file.source == BUILT_IN for each in was.found)):
        return False
    if was.found and was.expr.op is not now.expr.op and was.found[0].symbol.binding.scope != TOP:
        return False  # a local is not the member that has taken its place
    return not now.found or (bool(was.found) and was.is_sure >= now.is_sure)


def _unless_from_a_library(was: Reference, now: Reference) -> Certainty:
    """Where imports name namespaces, a library that is not here may have taken over a name. Its import is then new."""
    namespace = _namespace_of(was.found[0].symbol) if was.found else ""
    if not namespace or now.found or was.file.text == now.file.text:
        return Certainty.REGRESSION
    outside = [each.end.name for each in now.resolutions if isinstance(each.end, Foreign) and "." in each.end.name]
    if outside:
        is_elsewhere = not any(each.startswith(f"{namespace}.") for each in outside)
        return Certainty.UNKNOWN if is_elsewhere else Certainty.REGRESSION
    is_lent = now.expr.op is Op.NAME and _wildcard_lines(now.file) - _wildcard_lines(was.file)
    return Certainty.HINT if is_lent else Certainty.REGRESSION


def _namespace_of(symbol: Symbol) -> str:
    facts = symbol.file.facts
    around = [facts.bindings[each] for each in facts.bindings_around(symbol.binding.scope)]
    return facts.package or "".join(each.name for each in around[-1:] if each.kind is Kind.NAMESPACE)


def _wildcard_lines(file: File) -> set[bytes]:
    places = (place_of(file.facts, number) for scope in file.facts.scopes for number in scope.wildcards)
    return {file.line_text(file.line_at(at)).strip() for at in places if at != NONE}


def _may_now_inherit(was: Reference, now: Reference) -> bool:
    """Whether a member that is gone was only an override, or its class has gained an ancestor that is not here."""
    return was.found[0].symbol.binding.has(Flag.OVERRIDE) or not _unread_ancestors(now) <= _unread_ancestors(was)


def _unread_ancestors(site: Reference) -> set[str]:
    lineages = (site.checks.members.lineage(each) for each in site.receivers if isinstance(each, Object))
    return {each.name for lineage in lineages for each in lineage if isinstance(each, Foreign)}


def _column(site: Site) -> int:
    return len(site.file.text[site.file.text.rfind(b"\n", 0, site.at) + 1 : site.at].lstrip())


def _places_in(file: File, kind: type[Site]) -> list[tuple[int, int]]:
    """Lists the place and the number of each of a file's sites of one kind, in the text's order."""
    facts = file.facts
    if kind is Declaration:
        return sorted((each.at, number) for number, each in enumerate(facts.bindings))
    if kind is Conversion:
        return sorted((place_of(facts, value), number) for number, (_, value) in enumerate(facts.conversions))
    named = (number for number, each in enumerate(facts.exprs) if each.at != NONE or each.op is Op.MEMBER)
    return sorted((place_of(facts, number), number) for number in named)


class Checker:
    def __init__(self, changes: ChangeSet) -> None:
        self._changes, self.before, self.after = changes, changes.before.kept(State), changes.after.kept(State)
        self._is_garbled = cache(self._has_new_syntax_error)
        self._places = remembering(_places_in)

    def breaks(self, site: Site, *, may_shift: bool = False) -> Iterator[Break]:
        """With `may_shift`, a use that has no problem is also compared with what it meant."""
        problems = [each for each in problems_of(site) if each.certainty]
        if not problems and may_shift and isinstance(site, Reference):
            was = self.older_self(site)
            if was and not self._changes.lines(site.file).is_edited(site.file.line_at(site.at)):
                problems = list(shifts(was, site))
        for problem in problems:
            if found := self._judge(site, problem):
                yield found

    def older_self(self, site: Reference) -> Reference | None:
        """Of several of its name on the older line, it is the one that stands as it does."""
        older = [each for each in self._older_sites(site) if isinstance(each, Reference) and each.name == site.name]
        return min(older, key=lambda it: (it.expr.op != site.expr.op, abs(_column(it) - _column(site))), default=None)

    def _judge(self, site: Site, problem: Problem) -> Break | None:
        at = site.at if problem.at == NONE else problem.at
        certainty = problem.certainty & self._limit(site, at)
        older = self._older_sites(site) if certainty else []
        has_worked = any(each.name == site.name for each in older) and self._was_written(site.file, at, problem.word)
        if certainty.verdict(has_worked=has_worked) is None:
            return None
        if has_worked and isinstance(site, Reference):
            was = self.older_self(site)
            has_worked = _was_followed(was, site)
            if was and certainty is Certainty.REGRESSION:
                certainty = _unless_from_a_library(was, site)
        for earlier in older:
            for each in problems_of(earlier):
                if each.reason is not problem.reason:
                    continue
                is_same = earlier.name == site.name and each.detail == problem.detail
                if is_same and problem.certainty in each.certainty:
                    return None
                has_worked &= not is_same
                if each.certainty is Certainty.CERTAIN and each.word == problem.word:
                    certainty &= Certainty.POSSIBLE  # it may be one blind spot, reworded
        is_certain = certainty.verdict(has_worked=has_worked)
        if is_certain is None or (not has_worked and self._has_moved(site, problem)):
            return None
        if isinstance(site, Reference) and self._may_still_resolve(site, is_in_doubt=has_worked and not is_certain):
            return None
        is_certain &= not (is_certain and self._is_garbled(site.file))
        return self._described(site, problem, site.file.line_at(at), is_certain, has_worked)

    def _may_still_resolve(self, site: Reference, *, is_in_doubt: bool) -> bool:
        """Whether a reference that once led to a definition, and now leads to none, may only seem to be broken."""
        was = None if site.found else self.older_self(site)
        if not (was and was.found):
            return False
        if is_in_doubt and (_may_now_inherit(was, site) or self._is_as_new(site, was.found[0].symbol)):
            return True
        symbols = (each.symbol for each in was.found)
        return any(self._changes.is_hidden(each.file, each.line, each.binding.name) for each in symbols)

    def _is_as_new(self, site: Reference, meant: Symbol) -> bool:
        """Whether the line was edited or moved, while the member that it meant still stands."""
        if not self._changes.lines(site.file).is_edited(site.file.line_at(site.at)):
            return False
        home, line = self._changes.now(meant.file), self._changes.lines(meant.file).newer(meant.line)
        return bool(meant.container and home and line and not self._changes.lines(home).is_edited(line))

    def _described(self, site: Site, problem: Problem, line: int, is_certain: bool, has_worked: bool) -> Break:
        reason, name, symbol, moved = problem.reason, problem.name, problem.symbol, None
        was = self.older_self(site) if has_worked and isinstance(site, Reference) else None
        if was and was.found:
            symbol = was.found[0].symbol
            name = full_name(symbol) if symbol.binding.name and reason is missing.MISSING else name
        elif was and reason is missing.MISSING_MODULE:
            files = [it for each in was.resolutions if isinstance(each.end, Module) for it in each.end.files]
            if len(files) == 1 and not (self.after.project.counterpart(files[0]) or files[0].source.is_package):
                name, moved = files[0].path, self._changes.edited.get(files[0])
        wording = reason.wording_if_it_worked if has_worked and reason.wording_if_it_worked else reason.wording
        sentence = wording.format(name=name, detail=problem.detail) + (f": it is now {moved.path}" if moved else "")
        near = self._near(problem.word or site.name, problem.choices())
        return Break(site.file, line, reason, name, is_certain, sentence, problem.word, symbol, near)

    def _near(self, name: str, choices: Iterable[str]) -> tuple[str, ...]:
        """What the change renamed it to comes first."""
        names = [each for each in dict.fromkeys(choices) if each.isidentifier() and each != name]
        found = process.extract(name, names, scorer=fuzz.ratio, processor=str.lower, score_cutoff=_NEAR)
        renamed = [self._changes.new_names[name]] if names and name in self._changes.new_names else []
        return tuple(dict.fromkeys([*renamed, *(each[0] for each in found)]))[:_MOST_NEAR]

    def _limit(self, site: Site, at: int) -> Certainty:
        """Code that expects to fail, or that is not compiled, may be wrong."""
        expr = site.expr if isinstance(site, Reference) else None
        limit = site.checks.limit(site.file, at, expr)
        for guard in site.facts.guards_at(at):
            if guard.kind in (GuardKind.SUPPRESSED, GuardKind.NOT_BUILT):
                return Certainty.UNKNOWN
            if guard.kind is GuardKind.IMPORT and expr and expr.use is Use.IMPORT:
                return Certainty.UNKNOWN
            if guard.kind in (GuardKind.MISUSE, GuardKind.VERSION):
                limit &= Certainty.HINT
            elif guard.kind is GuardKind.FLAG:
                flags = declared_in(each.end for each in site.checks.names.resolve(site.file, guard.condition))
                limit &= Certainty.HINT if any(it.symbol.binding.has(Flag.VERSION_TEST) for it in flags) else limit
        return limit & Certainty.HINT if site.facts.is_unread(at) else limit

    def _has_new_syntax_error(self, file: File) -> bool:
        """What is wrong in such a file may only follow from that error."""
        old = self._changes.earlier(file)
        is_edited = not old or old.text != file.text
        return is_edited and bool(self._changes.after.kept(new_error_line, old, file))

    # Older selves

    def _older_sites(self, site: Site) -> list[Site]:
        """Finds the sites of its kind on the line that its line was. Those of its name stand for it, if any do."""
        old = self._changes.earlier(site.file)
        if not (old and old.has_facts):
            return []
        if old.text == site.file.text and old.language == site.file.language:
            return [type(site)(self.before, old, site.number)]
        line = self._changes.lines(site.file).older(site.file.line_at(site.at))
        sites = self._sites_on(old, line, type(site)) if line else []
        named = [each for each in sites if each.name == site.name]
        if not named and isinstance(site, Reference) and site.expr.op is Op.MODULE:  # it means the same on any line
            removed = (each for each in self._removed.get(site.name, ()) if each.file is old)
            named = [each for each in removed if isinstance(each, Reference) and each.expr.op is Op.MODULE]
        return named or sites

    def _was_written(self, file: File, at: int, word: str) -> bool:
        """Whether the keyword or key that a problem is about stood there before, if it stands there now."""
        line, old = file.line_at(at), self._changes.earlier(file)
        if not (word and old) or old.text == file.text:
            return True
        lines = self._changes.lines(file)
        edited = (file.text[start:end] for start, end in spans_of(file, lines.edited) if end >= at)
        if not any(word.encode() in each for each in edited):
            return True
        older = lines.older(line)
        return bool(older and word.encode() in old.line_text(older))

    @memoized
    def _sites_on(self, old: File, line: int, kind: type[Site]) -> list[Site]:
        places, (start, end) = self._places(old, kind), old.span_of_line(line)
        found = places[bisect_left(places, (start, 0)) : bisect_left(places, (end + 1, 0))]
        return [kind(self.before, old, number) for _, number in found]

    @cached_property
    def _removed(self) -> dict[str, list[Site]]:
        """The sites on the lines that the change removed or edited, by name."""
        found = defaultdict(list)
        for old, _ in self._changes.files:
            if old and old.has_facts and not self._changes.is_late():
                selection = Selection(self.before, old)
                selection.spans += spans_of(old, self._changes.lines(old).removed)
                for each in selection.sites():
                    found[each.name].append(each)
        return found

    def _has_moved(self, site: Site, problem: Problem) -> bool:
        """Whether the same problem stood on a line that is gone, so that the change only carried it here."""
        earlier = (each for each in self._removed.get(site.name, ()) if type(each) is type(site))
        alike = (it for each in earlier for it in problems_of(each) if it.reason is problem.reason)
        return any(each.detail == problem.detail and problem.certainty in each.certainty for each in alike)
