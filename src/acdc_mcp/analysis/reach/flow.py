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
        self._graph, self._verdicts_left = graph, _MOST_VERDICTS

    def arrivals(self, starts: Mapping[Part, str]) -> dict[File, Arrival]:
        graph, turns = self._graph, count()
        found: dict[File, Arrival] = defaultdict(Arrival)
        waiting = [(-1.0, next(turns), part, Way(0, (name,))) for part, name in starts.items()]
        seen: set[Part] = set()
        strongest = 0.0
        while waiting and len(seen) < _MOST_PARTS + len(starts) and not graph.project.budget.is_spent():
            negated, _, part, way = heapq.heappop(waiting)
            if part in seen or -negated < _WEAKEST * strongest:
                continue
            seen.add(part)
            by_test: dict[File, list[float]] = defaultdict(list)
            users: dict[Part, tuple[int, int]] = {}
            for edge, doubt in self._doubted(part):
                user, is_step = edge.user, edge.at != NONE and not _is_alias(edge.user)
                distance = way.distance + is_step + doubt
                is_in_test_file = graph.suites.is_test(user.file) and not _is_alias(user)
                if is_in_test_file:
                    by_test[user.file].append(_DOUBT**doubt)
                    ways = found[user.file].ways
                    ways[edge.at] = min(Way(distance, way.chain), ways.get(edge.at, Way(distance, way.chain)))
                if not (is_in_test_file and (user.number == NONE or graph.is_test(user))):
                    users[user] = min((doubt, distance), users.get(user, (doubt, distance)))
            spread = math.sqrt(max(1, sum(map(max, by_test.values()))))
            for file, weights in by_test.items():
                found[file].strength += (
                    -negated * max(weights) * (1 + math.log(sum(weights) / max(weights)) / 2) / spread
                )
                strongest = max(strongest, found[file].strength if len(starts) == 1 else 0)
            spread = max(1, sum(_DOUBT**doubt for doubt, _ in users.values())) ** 0.5
            for user, (doubt, distance) in users.items():
                step, chain = (1, way.chain) if _is_alias(user) else (_STEP, (user.name, *way.chain))
                heapq.heappush(
                    waiting, (negated * step * _DOUBT**doubt / spread, next(turns), user, Way(distance, chain))
                )
        return found

    def _doubted(self, part: Part) -> Iterator[tuple[Edge, int]]:
        """Gives each user with the doubt that it adds. For a member, types tell its references from namesakes."""
        graph, owner = self._graph, self._graph.owner(part)
        judged = list(self._judged(part)) if owner and not graph.is_constructor(part) else None
        has_certain = any(doubt == 0 for _, doubt in judged or ())
        yield from judged or ()
        for edge in graph.users(part):
            if edge.user == owner:
                yield edge, 4 if has_certain else 2 if judged else 0
            elif edge.at == NONE:
                yield edge, 3
            elif judged is None or edge.reference == NONE:
                yield edge, 0

    def _judged(self, part: Part) -> Iterator[tuple[Edge, int]]:
        graph = self._graph
        references = list(graph.member_references(part)) if part.binding.name else []
        references.sort(key=lambda it: (it[0] is not part.file, it[0].folder != part.file.folder))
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
