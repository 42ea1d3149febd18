"""A call whose results are used as if there were another number of them."""

from collections.abc import Iterator

from acdc_mcp.facts.model import NONE, Op
from acdc_mcp.navigation.subject import full_name
from acdc_mcp.semantics.problems import Problem, Reason
from acdc_mcp.semantics.sites import Reference

RESULT_COUNT = Reason("{name} gives {detail}")


def check(site: Reference) -> Iterator[Problem]:
    if not (site.call and site.call.op is Op.CALL and site.is_sure and site.callees) or site.call.is_discarded:
        return
    counts = {site.state.checks(each.symbol.file).result_count(each) for each in site.callees}
    if len(counts) != 1 or (count := counts.pop()) is None:
        return
    wanted = _wanted(site, count)
    if wanted is not None and wanted != count:
        callee = site.callees[0].symbol
        certainty = site.checks.runs(callee, site.file, site.call)
        detail = f"{count} result{'' if count == 1 else 's'}, and this takes {wanted}"
        yield Problem(RESULT_COUNT, certainty, full_name(callee) or site.name, detail, symbol=callee)


def _wanted(site: Reference, count: int) -> int | None:
    """Gives the number of values that the call's place takes, if it is known."""
    call = site.expr.call
    if wanted := site.state.unpackings(site.file).get(call):
        return wanted
    if count == 1 or not site.checks.rules.is_typed(site.file):
        return None
    for user in site.users(call):
        is_argument = user.op in (Op.CALL, Op.NEW) and call in user.args and (len(user.args) > 1 or not count)
        if is_argument or user.op in (Op.KEYWORD, Op.LIST, Op.STRING) or (user.op is Op.MEMBER and user.at != NONE):
            return 1
    return None
