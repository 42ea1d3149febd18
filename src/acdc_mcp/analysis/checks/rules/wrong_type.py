"""A value that is plainly not of the type that its place declares. Only a compiled language has such a fault."""

from collections.abc import Iterator

from acdc_mcp.analysis.checks.rules.results import RESULT_COUNT
from acdc_mcp.facts.model import Op
from acdc_mcp.navigation.subject import full_name
from acdc_mcp.semantics.checks import Assignment
from acdc_mcp.semantics.problems import Problem, Reason
from acdc_mcp.semantics.sites import Site
from acdc_mcp.semantics.values import Found, built_in_name

WRONG_TYPE = Reason("a value of the wrong type is given to {name}")


def check(site: Site) -> list[Problem]:
    def judge(given: Assignment) -> Iterator[Problem]:
        if not (certainty := site.checks.refuses(given)):
            return
        callee = site.checks.source_of(given.value) if given.value.op is Op.CALL else None
        count = callee and site.state.checks(callee.file).result_count(Found(callee))
        if callee and count and count > 1 and "tuple" not in map(built_in_name, given.expected):
            detail = f"{count} results, and this takes 1"
            yield Problem(RESULT_COUNT, certainty, full_name(callee), detail, at=given.at, symbol=callee)
        else:
            yield Problem(WRONG_TYPE, certainty, given.name, at=given.at)

    return site.in_every_way(judge) if site.checks.rules.is_typed(site.file) else []
