"""The code that depends on a change, from caller to caller, and the tests that this reaches.

The walk first takes the steps whose uses are listed. It then goes on for the sake of tests alone, nearest first, and
also along possible uses, each of which counts as a longer step.
"""

import heapq
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple

from acdc_mcp.analysis.changes.change_set import ADDED, ASKED, NEW_SIGNATURE, REMOVED, RENAMED, Changed, ChangeSet
from acdc_mcp.analysis.reach.tests import Tests, is_test_code, test_around
from acdc_mcp.facts.model import NONE, TOP, Binding, BindingId, Flag, Kind, Use
from acdc_mcp.frameworks.table import frameworks_of
from acdc_mcp.history.diff.declarations import IMPORT
from acdc_mcp.navigation.hierarchy import overrides_of
from acdc_mcp.navigation.subject import Subject, Target, bare_target, full_name
from acdc_mcp.navigation.uses import Limits, Mention, find_uses
from acdc_mcp.navigation.verdicts import Verdict
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.semantics.values import Symbol, is_function

HUB = 200
"""A definition with this many uses is counted, and its users' users are not sought."""
_ENOUGH_TESTS = 5
_STEPS_FOR_TESTS = 60
"""The changed definitions share these. One that has no test yet may take twice its share."""
_SHARES_WITHOUT_TESTS = 2
_COMMON = 10
"""A name is common if it has this many namesakes for each certain use, as `get` has."""
_DOUBT_IF_COMMON = 3


class Dependant(NamedTuple):
    mention: Mention
    distance: int
    chain: tuple[str, ...]
    """From what it uses down to the changed definition."""
    is_certain: bool


@dataclass(frozen=True)
class _Step:
    """A definition whose uses are to be found."""

    target: Target
    origin: Changed
    chain: tuple[str, ...]
    doubt: int = 0
    """What the possible uses on the way add to the distance of a test."""
    is_listed: bool = True
    """False where only tests are sought."""

    @property
    def distance(self) -> int:
        """That of its uses."""
        return len(self.chain)


@dataclass
class Reach:
    dependants: list[Dependant] = field(default_factory=list)
    used: set[Changed] = field(default_factory=set)
    """The changed definitions that something uses."""
    hubs: dict[str, int] = field(default_factory=dict)
    """The full name of each, with how many uses it has."""


class Walk:
    def __init__(self, changes: ChangeSet, tests: Tests, depth: int) -> None:
        self._changes, self._tests, self._depth = changes, tests, depth
        self._reach = Reach()
        self._waiting: list[tuple[tuple[int, ...], _Step]] = []
        self._turns = count()
        self._steps_for_tests = Counter[Changed]()
        self._share = max(_STEPS_FOR_TESTS // max(len(changes.changed), 1), 3)

    def run(self) -> Reach:
        for each in self._changes.changed:
            # Only changed code can use a new definition, so it has no dependants to warn of.
            targets = [each.target, each.old] if each.change == RENAMED else [each.target]
            for target in filter(None, targets):
                if target.definition.kind != IMPORT or each.change == REMOVED:
                    self._queue(_Step(target, each, (target.definition.full_name,), is_listed=each.change != ADDED))
        seen: set[Hashable] = set()
        while self._waiting and not self._changes.is_late():
            _, step = heapq.heappop(self._waiting)
            file, definition = step.target.file, step.target.definition
            key = (file.source, file.path, definition.line, definition.name)
            if key not in seen and (step.is_listed or self._wants_tests(step)):
                seen.add(key)
                self._take(step)
        return self._reach

    def _queue(self, step: _Step) -> None:
        """Among equally near ones, a rare name comes first, since it costs less and tells more."""
        if step.is_listed:
            order: tuple[int, ...] = (0, step.distance, step.doubt)
        else:
            holders = self._changes.after.project.matches(step.target.definition.name).docs
            order = (1, step.distance + step.doubt, len(holders))
        heapq.heappush(self._waiting, ((*order, next(self._turns)), step))

    def _wants_tests(self, step: _Step) -> bool:
        distances = self._tests.distances_from(step.origin)
        if sum(each < step.distance + step.doubt for each in distances) >= _ENOUGH_TESTS:
            return False
        taken, shares = self._steps_for_tests, 1 if distances else _SHARES_WITHOUT_TESTS
        if taken[step.origin] >= self._share * shares or taken.total() >= _STEPS_FOR_TESTS * shares:
            return False
        taken[step.origin] += 1
        return True

    def _resolvers(self, target: Target) -> Resolvers:
        changes = self._changes
        return changes.after if target.file.project is changes.after.project else changes.before

    def _take(self, step: _Step) -> None:
        resolvers, (mentions, namesakes) = self._resolvers(step.target), self._uses(step.target)
        is_common = namesakes >= _COMMON * (1 + sum(each.is_certain for each in mentions))
        followed = [each for each in mentions if step.distance == 1 or each.verdict >= Verdict.THROUGH_SUPERTYPE]
        is_hub = len(followed) >= HUB
        if step.is_listed:
            self._list(step, followed, is_hub)
        for symbol in step.target.symbols[:1]:
            for caller in frameworks_of(resolvers).callers(symbol):
                file, name = (caller.file, full_name(caller)) if isinstance(caller, Symbol) else (caller, "")
                self._tests.note(file, name, step.distance + step.doubt, step.origin)
            if symbol.binding.has(Flag.DECORATED) and not any(each.is_certain for each in mentions):
                self._tests.note_spelling(symbol.binding.name, step.distance + step.doubt, step.origin)
            # A method that only a framework, an operator or a supertype calls is reached by whatever makes its class.
            if not any(each.is_certain for each in mentions) and (
                owner := resolvers(symbol.file).members.owner(symbol)
            ):
                self._queue_next(step, owner, doubt=2 if mentions else 0, is_listed=False)
        for each in mentions if is_hub or len(mentions) < HUB else followed:
            doubt = _DOUBT_IF_COMMON if is_common and each.verdict is Verdict.POSSIBLE else int(not each.is_certain)
            name = test_around(each)
            if name or is_test_code(each.file):
                self._tests.note(each.file, name, step.distance + step.doubt + doubt, step.origin)
            if not (name or is_hub) and (user := _definition_around(each)):
                self._queue_next(step, user, doubt, is_listed=each.verdict >= Verdict.THROUGH_SUPERTYPE)

    def _queue_next(self, step: _Step, symbol: Symbol, doubt: int, is_listed: bool) -> None:
        target = bare_target(symbol)
        is_listed = is_listed and step.is_listed and step.distance < self._depth
        chain = (target.definition.full_name, *step.chain)
        self._queue(replace(step, target=target, chain=chain, doubt=step.doubt + doubt, is_listed=is_listed))

    def _list(self, step: _Step, mentions: list[Mention], is_hub: bool) -> None:
        if is_hub:
            self._reach.hubs[step.chain[0]] = len(mentions)
        if step.distance == 1:
            mentions = [*mentions, *self._overrides(step.origin)]
            self._reach.used |= {step.origin} if mentions else set()
        for each in mentions if step.distance == 1 or not is_hub else ():
            if not test_around(each):
                is_certain = each.is_certain and not step.doubt
                self._reach.dependants.append(Dependant(each, step.distance, step.chain, is_certain))

    def _uses(self, target: Target) -> tuple[list[Mention], int]:
        """As they stand now, since a use that the change took away depends on nothing. Then the count of namesakes."""
        resolvers = self._resolvers(target)
        uses = find_uses(resolvers, resolvers.project.everything, Subject.about(target), Limits())
        found = [each for each in uses.mentions if each.use is not Use.IMPORT and not _is_inside(each, target)]
        if resolvers is not self._changes.after:
            found = list(filter(None, map(self._as_it_is_now, found)))
        return found, uses.left_out.namesakes

    def _overrides(self, changed: Changed) -> Iterator[Mention]:
        """They follow a method's signature, and not its body."""
        methods = changed.new.symbols if changed.new and changed.change in (ASKED, NEW_SIGNATURE) else []
        for method in filter(is_function, methods[:1]):
            for each in overrides_of(self._changes.after, method):
                yield Mention(each.file, each.binding.at, each.binding.name, Use.READ, Verdict.CERTAIN)

    def _as_it_is_now(self, mention: Mention) -> Mention | None:
        file = self._changes.now(mention.file)
        if file is None or file.text == mention.file.text:
            return mention._replace(file=file) if file else None
        old_line = mention.file.line_at(mention.at)
        line = self._changes.lines(file).newer(old_line)
        at = file.text.find(mention.name.encode(), *file.span_of_line(line)) if line else NONE
        exprs = enumerate(file.facts.exprs) if file.has_facts else ()
        reference = next((number for number, each in exprs if each.at == at), NONE)
        return mention._replace(file=file, at=at, reference=reference) if at != NONE else None


def _is_inside(mention: Mention, target: Target) -> bool:
    line, definition = mention.file.line_at(mention.at), target.definition
    return mention.file is target.file and definition.first_line <= line <= definition.last_line


def _definition_around(mention: Mention) -> Symbol | None:
    """The one that other code can name: no local function, and outside functions, what is being declared."""
    if mention.reference == NONE:
        return None
    facts = mention.file.facts
    found, scope = None, TOP
    for number in reversed(facts.bindings_around(facts.exprs[mention.reference].scope)):
        if facts.bindings[number].name:
            found, scope = number, facts.bindings[number].body
        if facts.bindings[number].kind is Kind.FUNCTION:
            break
    if found is None or facts.bindings[found].kind is not Kind.FUNCTION:
        earlier = [(it.at, at) for at, it in enumerate(facts.bindings) if it.scope == scope and it.name]
        _, last = max((each for each in earlier if each[0] < mention.at), default=(NONE, NONE))
        if last != NONE and _is_part_of(mention, facts.bindings[last]):
            found = BindingId(last)
    return None if found is None else Symbol(mention.file, found)


def _is_part_of(mention: Mention, binding: Binding) -> bool:
    """Of its signature, type or value, for a binding that starts before it."""
    if binding.body != NONE:
        return mention.at < mention.file.facts.scopes[binding.body].end
    return max(binding.value, binding.type) >= mention.reference
