"""How strongly a change flows to each test. Each step weakens it, and so do doubt and a part that has many users."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from acdc_mcp.analysis.reach.graph import Graph
from acdc_mcp.analysis.reach.lookup import Edge
from acdc_mcp.analysis.reach.parts import Part
from acdc_mcp.facts.model import NONE, Kind
from acdc_mcp.navigation.verdicts import Judge, Verdict
from acdc_mcp.semantics.project import File

_MOST_PARTS = 150
_MOST_VERDICTS = 300
_MOST_VERDICTS_A_NAME = 100
_MOST_LINKED = 4
"""The links of the nearest parts are followed exactly, and then those of handlers, until so many have had a user."""
_HEAD_START = 5
_STEP = 0.6
_DOUBT = 0.4
"""What is left of the flow after a step, and after each point of doubt."""
_WEAKEST = 0.005
"""A flow that is this much weaker than the strongest that reached a test is not followed."""
_COMMON = 10
"""A name is common if it has this many namesakes for each certain use, as `get` has."""


class Way(NamedTuple):
    distance: int
    chain: tuple[str, ...]
    """The names from what is used down to the changed definition."""


@dataclass
class Arrival:
    """How the change reaches one test file."""

    strength: float = 0
    ways: dict[int, Way] = field(default_factory=dict)
    """By their places in the file."""


class Flow:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._verdicts_left, self._linked_left = graph, _MOST_VERDICTS, _MOST_LINKED
        self._arrivals: dict[File, Arrival] = defaultdict(Arrival)
        self.chains: dict[Part, tuple[str, ...]] = {}
        """For each part that was followed, the names from it down to the changed definition."""

    def arrivals(self, starts: Mapping[Part, str]) -> dict[File, Arrival]:
        """Follows the strongest flow first."""
        turns = count()
        waiting = [(-1.0, next(turns), part, Way(0, (name,))) for part, name in starts.items()]
        del waiting[_MOST_PARTS:]
        while (
            waiting
            and len(self.chains) < _MOST_PARTS + min(len(starts), _MOST_PARTS)
            and not self._graph.project.budget.is_spent()
        ):
            negated, _, part, way = heapq.heappop(waiting)
            strongest = max((each.strength for each in self._arrivals.values()), default=0)
            if -negated < _WEAKEST * min(strongest, 1):
                break
            if part not in self.chains:
                self.chains[part] = way.chain
                for strength, user, further in self._step(part, -negated, way):
                    heapq.heappush(waiting, (-strength, next(turns), user, further))
        return self._arrivals

    def _step(self, part: Part, strength: float, way: Way) -> Iterator[tuple[float, Part, Way]]:
        """Shares a part's flow among the tests that use it, and gives its other users with their shares."""
        graph = self._graph
        by_test: dict[File, list[float]] = defaultdict(list)
        users: dict[Part, tuple[int, int]] = {}
        for (user, at, *_), doubt in self._doubted(part):
            distance = way.distance + doubt + (at != NONE and not _is_alias(user))
            is_in_test_file = graph.suites.is_test(user.file) and not _is_alias(user)
            if is_in_test_file:
                by_test[user.file].append(_DOUBT**doubt)
                ways, new = self._arrivals[user.file].ways, Way(distance, way.chain)
                ways[at] = min(new, ways.get(at, new))
            if not (is_in_test_file and (user.number == NONE or graph.is_test(user))):
                users[user] = min((doubt, distance), users.get(user, (doubt, distance)))
        share = strength / math.sqrt(max(1, sum(map(max, by_test.values()))))
        for file, weights in by_test.items():
            self._arrivals[file].strength += share * max(weights) * (1 + math.log(sum(weights) / max(weights)) / 2)
        share = strength / math.sqrt(max(1, sum(_DOUBT**doubt for doubt, _ in users.values())))
        for user, (doubt, distance) in users.items():
            step, chain = (1, way.chain) if _is_alias(user) else (_STEP, (user.name, *way.chain))
            yield share * step * _DOUBT**doubt, user, Way(distance, chain)

    def _doubted(self, part: Part) -> Iterator[tuple[Edge, int]]:
        """Gives each user with the doubt that it adds. For a member, types tell its references from namesakes."""
        graph, owner = self._graph, self._graph.owner(part)
        judged = list(self._judged(part, owner)) if owner and not graph.is_constructor(part) else None
        has_certain = any(doubt == 0 for _, doubt in judged or ())
        yield from judged or ()
        is_class = part.number != NONE and part.binding.kind is Kind.CLASS
        needs_links = len(self.chains) <= _MOST_LINKED and not (has_certain or is_class)
        if self._linked_left and (needs_links or graph.linking.routes(part)):
            linked = graph.linking.exact_users(part)
            self._linked_left -= bool(linked)
            yield from ((edge, edge.doubt) for edge in linked)
        for edge in graph.users(part):
            if edge.user == owner:
                yield edge, 4 if has_certain else 2 if judged else 0
            elif edge.at == NONE:
                yield edge, 3
            elif judged is None or edge.reference == NONE:
                yield edge, edge.doubt

    def _judged(self, part: Part, owner: Part) -> Iterator[tuple[Edge, int]]:
        """Where there is no time for all of a name's references, those in files that name its class come first."""
        graph, naming_class = self._graph, set(self._graph.lookup.holders(owner.binding.name))
        references = list(graph.member_references(part)) if part.binding.name else []
        turns: dict[File, Iterator[int]] = defaultdict(count)
        references.sort(key=lambda it: next(turns[it[0]]) + (0 if it[0] in naming_class else _HEAD_START))
        room = min(self._verdicts_left, _MOST_VERDICTS_A_NAME) if part.file.project is graph.project else 0
        self._verdicts_left -= len(references[:room])
        judge = Judge(graph.resolvers, [part.symbol]) if room else None
        verdicts = [judge.verdict(*each) for each in references[:room]] if judge else []
        is_common = len(references) - sum(map(bool, verdicts)) >= _COMMON * (1 + verdicts.count(Verdict.CERTAIN))
        verdicts += [Verdict.POSSIBLE] * (len(references) - room if len(references) <= _MOST_VERDICTS_A_NAME else 0)
        for reference, verdict in zip(references, verdicts, strict=False):
            doubt = 3 if is_common and verdict is Verdict.POSSIBLE else int(verdict is not Verdict.CERTAIN)
            if verdict:
                yield from ((edge, doubt) for edge in graph.lookup.edges_of(*reference))


def _is_alias(part: Part) -> bool:
    return part.number != NONE and part.binding.kind is Kind.IMPORT
