"""The code that depends on a change, from caller to caller, and the tests that this reaches."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from acdc_mcp.index.roles import Role
from acdc_mcp.navigation.impact import fixtures
from acdc_mcp.navigation.impact.changes import Changed, ChangeSet
from acdc_mcp.navigation.impact.tests import Tests
from acdc_mcp.navigation.resolve import Resolvers
from acdc_mcp.navigation.resolve.values import Symbol
from acdc_mcp.navigation.subject import Subject, Target, bare_target
from acdc_mcp.navigation.uses import Limits, Mention, find_uses
from acdc_mcp.navigation.verdicts import Verdict
from acdc_mcp.syntax.facts.model import NONE, TOP, Kind, Use

HUB = 200
"""A definition with this many uses is counted, and its users' users are not sought."""
_DEEPEST = 8
_MOST_STEPS_FOR_TESTS = 40
_ENOUGH_TESTS = 5


class Dependant(NamedTuple):
    mention: Mention
    distance: int
    chain: tuple[str, ...]
    """From what it uses down to the changed definition."""
    is_certain: bool


class _Step(NamedTuple):
    """A definition whose uses are to be found."""

    target: Target
    resolvers: Resolvers
    chain: tuple[str, ...]
    origin: Changed
    is_certain: bool = True
    is_listed: bool = True
    """False where only tests are sought."""


@dataclass
class Reach:
    dependants: list[Dependant] = field(default_factory=list)
    used: list[Changed] = field(default_factory=list)
    """The changed definitions that something uses."""
    hubs: dict[str, int] = field(default_factory=dict)
    """The full name of each, with how many uses it has."""
    is_whole: bool = True


class Walk:
    def __init__(self, changes: ChangeSet, tests: Tests, depth: int) -> None:
        self._changes, self._tests, self._depth = changes, tests, depth
        self._reach = Reach()
        self._seen: set[Hashable] = set()
        self._steps_for_tests = 0

    def run(self) -> Reach:
        changes = self._changes
        steps = [
            _Step(it.target, changes.after if it.new else changes.before, (it.target.definition.full_name,), it)
            for it in changes.changed
        ]
        self._seen |= {_key(each.target) for each in steps}
        for distance in range(1, _DEEPEST + 1):
            steps.sort(key=lambda it: len(it.resolvers.project.matches(it.target.definition.name).docs))
            steps = [
                further for each in steps if self._is_due(each, distance) for further in self._take(each, distance)
            ]
        return self._reach

    def _is_due(self, step: _Step, distance: int) -> bool:
        """Past the depth that was asked for, the walk goes on only for a change that has too few tests."""
        if step.resolvers.project.budget.is_spent():
            self._reach.is_whole = False
            return False
        if distance <= self._depth and step.is_listed:
            return True
        is_needed = self._tests.count_for(step.origin, nearer_than=distance) < _ENOUGH_TESTS
        self._steps_for_tests += is_needed
        return is_needed and self._steps_for_tests <= _MOST_STEPS_FOR_TESTS

    def _take(self, step: _Step, distance: int) -> Iterator[_Step]:
        project, is_listed = step.resolvers.project, step.is_listed and distance <= self._depth
        uses = find_uses(step.resolvers, project.everything, Subject.about(step.target), Limits())
        self._reach.is_whole &= not uses.unread
        mentions = [it for it in uses.mentions if distance == 1 or it.verdict >= Verdict.THROUGH_SUPERTYPE]
        mentions = [each for each in mentions if each.use is not Use.IMPORT and not _is_inside(each, step.target)]
        if step.resolvers is self._changes.before:  # the uses that the change has taken away depend on nothing now
            mentions = list(filter(None, map(self._as_it_is_now, mentions)))
        if distance == 1 and mentions:
            self._reach.used.append(step.origin)
        if (is_hub := len(mentions) >= HUB) and is_listed:
            self._reach.hubs[step.chain[0]] = len(mentions)
        for each in mentions:
            is_test = each.file.roles & Role.TEST and self._tests.add(each, distance, step.origin)
            if is_listed and not is_test and not (is_hub and distance > 1):
                self._reach.dependants.append(
                    Dependant(each, distance, step.chain, step.is_certain and each.is_certain)
                )
            if not (is_test or is_hub) and each.reference != NONE and (symbol := _definition_around(each)):
                is_followed = each.verdict >= Verdict.THROUGH_SUPERTYPE
                if is_followed or not is_listed or each.file.roles & Role.TEST:
                    yield from self._step_to(symbol, step, distance, each.is_certain, is_followed)
        for symbol in step.target.symbols[:1] if not mentions else ():
            # A method that only a framework or an operator calls is reached by whatever makes its class.
            if owner := step.resolvers(symbol.file).owner(symbol):
                yield from self._step_to(owner, step, distance, False, False)

    def _step_to(
        self, symbol: Symbol, step: _Step, distance: int, is_certain: bool, is_listed: bool
    ) -> Iterator[_Step]:
        target = bare_target(symbol)
        if _key(target) not in self._seen:
            self._seen.add(_key(target))
            resolvers = (
                self._changes.after if symbol.file.project is self._changes.after.project else self._changes.before
            )
            for file, name in fixtures.users_of(resolvers, symbol):
                self._tests.note(file, name, distance + 1, step.origin)
            chain = (target.definition.full_name, *step.chain)
            yield _Step(
                target, resolvers, chain, step.origin, step.is_certain and is_certain, step.is_listed and is_listed
            )

    def _as_it_is_now(self, mention: Mention) -> Mention | None:
        file = self._changes.now(mention.file)
        if file is None or file.text == mention.file.text:
            return mention._replace(file=file) if file else None
        start, end = mention.file.span_of_line(mention.file.line_at(mention.at))
        found = file.text.find(mention.file.text[start : end + 1])
        return mention._replace(file=file, at=found + mention.at - start, reference=NONE) if found >= 0 else None


def _key(target: Target) -> Hashable:
    return target.file.source, target.file.path, target.definition.line, target.definition.name


def _is_inside(mention: Mention, target: Target) -> bool:
    line, definition = mention.file.line_at(mention.at), target.definition
    return mention.file is target.file and definition.first_line <= line <= definition.last_line


def _definition_around(mention: Mention) -> Symbol | None:
    """The innermost one that other code can name: no local function, and at the top, the variable that is being set."""
    facts = mention.file.facts
    found = None
    for number in reversed(facts.bindings_around(facts.exprs[mention.reference].scope)):
        found = number if facts.bindings[number].name else found
        if facts.bindings[number].kind is Kind.FUNCTION:
            break
    if found is None:
        holders: Sequence[int] = [at for at, it in enumerate(facts.bindings) if it.scope == TOP and it.at < mention.at]
        found = next((it for it in holders[-1:] if facts.bindings[it].value >= mention.reference), None)
    return None if found is None else Symbol(mention.file, found)
