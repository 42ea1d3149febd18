"""The code that depends on a change, from caller to caller."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from acdc_mcp.analysis.changes.change_set import ADDED, ASKED, NEW_SIGNATURE, REMOVED, RENAMED, Changed, ChangeSet
from acdc_mcp.analysis.reach.suites import Suites
from acdc_mcp.facts.model import NONE, Kind, Use
from acdc_mcp.history.diff.declarations import IMPORT
from acdc_mcp.navigation.hierarchy import overrides_of
from acdc_mcp.navigation.linked_uses import find_all_uses, template
from acdc_mcp.navigation.subject import Subject, Target, bare_target
from acdc_mcp.navigation.uses import Limits, Mention
from acdc_mcp.navigation.verdicts import Verdict
from acdc_mcp.semantics.values import Symbol, is_function

HUB = 200
"""A definition with this many uses is counted, and its users' users are not sought."""


class Dependant(NamedTuple):
    mention: Mention
    chain: tuple[str, ...]
    """From what it uses down to the changed definition. Its length is the distance."""
    is_certain: bool


class _Step(NamedTuple):
    """A definition whose uses are to be found."""

    target: Target
    chain: tuple[str, ...]
    is_certain: bool = True
    origin: Changed | None = None
    """It is set in the first step only."""


@dataclass
class Reach:
    dependants: list[Dependant] = field(default_factory=list)
    used: set[Changed] = field(default_factory=set)
    """The changed definitions that something uses."""
    hubs: dict[str, int] = field(default_factory=dict)
    """The full name of each, with how many uses it has."""


class Walk:
    def __init__(self, changes: ChangeSet, suites: Suites) -> None:
        self._changes, self._suites, self._reach = changes, suites, Reach()

    def run(self, depth: int) -> Reach:
        steps, seen = list(self._first_steps()), set()
        for _ in range(depth):
            # Namesakes are sought together, so that many definitions of one name cost one search.
            by_name = defaultdict(list)
            for step in sorted(steps, key=lambda it: not it.is_certain):
                file, definition = step.target.file, step.target.definition
                if (key := (file.source, file.path, definition.line, definition.name)) not in seen:
                    seen.add(key)
                    by_name[definition.name, file.project, step.chain, step.is_certain].append(step)
            steps = [each for same in by_name.values() if not self._changes.is_late() for each in self._take(same)]
        return self._reach

    def _first_steps(self) -> Iterator[_Step]:
        """A new definition has no dependants to warn of. A renamed one has them under both names."""
        for each in self._changes.changed:
            if each.change == ADDED or (each.change == REMOVED and each.target.definition.kind == IMPORT):
                continue
            for target in filter(None, (each.target, each.old if each.change == RENAMED else None)):
                if not any(self._suites.test_at(it.file, it.binding.at) for it in target.symbols[:1]):
                    yield _Step(target, (target.definition.full_name,), origin=each)

    def _take(self, steps: list[_Step]) -> Iterator[_Step]:
        """Lists the uses of definitions that share a name, and gives the definitions in which those stand."""
        _, chain, is_certain, origin = steps[0]
        mentions = self._uses([each.target for each in steps])
        mentions = [each for each in mentions if origin or each.verdict >= Verdict.THROUGH_SUPERTYPE]
        is_hub = len(mentions) >= HUB
        if is_hub:
            self._reach.hubs[chain[0]] = len(mentions)
        origins = [each.origin for each in steps if each.origin]
        overrides = list(self._overrides(origins))
        if mentions or overrides:
            self._reach.used.update(origins)
        if is_hub and not origin:
            return
        for each in [*mentions, *overrides]:
            if self._suites.test_at(each.file, each.at):
                continue
            self._reach.dependants.append(Dependant(each, chain, is_certain and each.is_certain))
            is_followed = not is_hub and each.verdict >= Verdict.THROUGH_SUPERTYPE and each not in overrides
            if is_followed and (target := _user(each)):
                yield _Step(target, (target.definition.full_name, *chain), is_certain and each.is_certain)

    def _uses(self, targets: list[Target]) -> list[Mention]:
        """Gives them as they stand now, since a use that the change took away depends on nothing."""
        changes = self._changes
        resolvers = changes.after if targets[0].file.project is changes.after.project else changes.before
        uses = find_all_uses(resolvers, resolvers.project.everything.own, Subject.about(*targets), Limits())
        by_file = defaultdict(list)
        for target in targets:
            by_file[target.file].append(target)
        found = [it for it in uses.mentions if it.use is not Use.IMPORT and not _is_inside(it, by_file[it.file])]
        return found if resolvers is changes.after else list(filter(None, map(self._as_it_is_now, found)))

    def _overrides(self, changed: Iterable[Changed]) -> Iterator[Mention]:
        """They follow a method's signature, and not its body."""
        for each in changed:
            methods = each.new.symbols if each.new and each.change in (ASKED, NEW_SIGNATURE) else []
            for method in filter(is_function, methods[:1]):
                for it in overrides_of(self._changes.after, method):
                    yield Mention(it.file, it.binding.at, it.binding.name, Use.READ, Verdict.CERTAIN)

    def _as_it_is_now(self, mention: Mention) -> Mention | None:
        old, file = mention.file, self._changes.now(mention.file)
        if file is None or file.text == old.text:
            return mention._replace(file=file) if file else None
        if (line := self._changes.lines(old).newer(old.line_at(mention.at))) is None:
            return None
        if (at := file.text.find(mention.name.encode(), *file.span_of_line(line))) < 0:
            return None
        references = file.header.references.get(mention.name, ()) if file.has_facts else ()
        reference = next((each for each in references if file.facts.exprs[each].at == at), NONE)
        return mention._replace(file=file, at=at, reference=reference)


def _is_inside(mention: Mention, targets: list[Target]) -> bool:
    definitions = (each.definition for each in targets)
    return any(each.first_line <= mention.file.line_at(mention.at) <= each.last_line for each in definitions)


def _user(mention: Mention) -> Target | None:
    """Finds what other code can name: the outermost function, or else the innermost definition, or a template."""
    if not mention.file.has_facts:
        return template(mention.file)
    around = [Symbol(mention.file, each) for each in mention.file.facts.declarations_at(mention.at)]
    functions = [each for each in around if each.binding.kind is Kind.FUNCTION]
    return bare_target(functions[0] if functions else around[-1]) if around else None
