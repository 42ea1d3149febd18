"""The routes whose handlers run a change."""

from collections.abc import Mapping
from typing import NamedTuple

from acdc_mcp.analysis.reach.graph import Graph
from acdc_mcp.analysis.reach.parts import Part
from acdc_mcp.frameworks.http import Route


class ReachedRoute(NamedTuple):
    method: str
    path: str
    repo: str
    handler: str
    chain: list[str]
    """The names from the handler down to the changed definition."""


def reached_routes(graph: Graph, chains: Mapping[Part, tuple[str, ...]]) -> list[ReachedRoute]:
    """Gives the nearest first."""
    found: dict[tuple[str, str, str], ReachedRoute] = {}
    for part, chain in sorted(chains.items(), key=lambda it: len(it[1])):
        for route in map(Route.of, graph.linking.routes(part)):
            key = (route.method, route.path, str(route.file.source))
            found.setdefault(key, ReachedRoute(*key, part.name, list(chain)))
    return list(found.values())
