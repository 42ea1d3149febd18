"""A record, a struct literal or a JSX element that lacks a required key, or has one that its type does not."""

from collections.abc import Iterator
from functools import partial

from acdc_mcp.facts.model import Op
from acdc_mcp.semantics.checks import Assignment, Checks
from acdc_mcp.semantics.problems import Certainty, Problem, Reason
from acdc_mcp.semantics.sites import Site

UNKNOWN_KEY = Reason("{name} does not take {detail}")
MISSING_KEY = Reason("it lacks {detail}, which {name} requires")
FIELD_COUNT = Reason("a literal of {name} without keys needs {detail} values")
_MOST_NAMED = 8


def check(site: Site) -> list[Problem]:
    return site.in_every_way(partial(_judge, site.checks))


def _judge(checks: Checks, given: Assignment) -> Iterator[Problem]:
    if given.value.op is not Op.RECORD or not (keys := checks.keys(given)):
        return
    fields = [each.expr for each in given.value.args]
    named = {each.name: each for each in fields if each.op is Op.KEYWORD and each.name}
    allowed = named if keys.allowed is None else keys.allowed
    if unknown := [each for each in named if each not in allowed]:
        at = named[unknown[0]].start
        yield Problem(
            UNKNOWN_KEY, Certainty.CERTAIN, given.name, _listed(unknown), unknown[0], at, choices=lambda: allowed
        )
    is_positional = fields and all(each.op not in (Op.KEYWORD, Op.SPREAD) for each in fields)
    if is_positional and keys.allowed and len(fields) != len(keys.allowed):
        yield Problem(FIELD_COUNT, Certainty.CERTAIN, given.name, str(len(keys.allowed)))
    is_spelled_out = all(each.op is Op.KEYWORD and each.name for each in fields)
    lacking = [each for each in keys.required if each not in named]
    if is_spelled_out and lacking:
        yield Problem(MISSING_KEY, Certainty.CERTAIN, given.name, _listed(lacking), at=given.at)


def _listed(keys: list[str]) -> str:
    return ", ".join(f"`{each}`" for each in keys[:_MOST_NAMED]) + (" and more" if keys[_MOST_NAMED:] else "")
