"""A value that is plainly not of the type that its place declares. Only a compiled language has such a fault."""

from collections.abc import Iterator

from acdc_mcp.semantics.checks import Assignment
from acdc_mcp.semantics.problems import Problem, Reason
from acdc_mcp.semantics.sites import Site

WRONG_TYPE = Reason("a value of the wrong type is given to {name}")


def check(site: Site) -> list[Problem]:
    def judge(given: Assignment) -> Iterator[Problem]:
        if certainty := site.checks.refuses(given):
            yield Problem(WRONG_TYPE, certainty, given.name, at=given.at)

    return site.in_every_way(judge) if site.checks.rules.is_typed(site.file) else []
