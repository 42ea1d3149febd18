"""A use of a definition that is private to other code."""

from collections.abc import Iterator

from acdc_mcp.facts.model import NONE, Visibility
from acdc_mcp.navigation.subject import full_name
from acdc_mcp.semantics.problems import Certainty, Problem, Reason
from acdc_mcp.semantics.sites import Reference

PRIVATE = Reason("{name} is not visible here", "{name} is now private")


def check(site: Reference) -> Iterator[Problem]:
    symbols = [each.symbol for each in site.found]
    if not symbols or site.expr.at == NONE or any(it.binding.visibility is Visibility.PUBLIC for it in symbols):
        return
    if not any(site.checks.can_see(site.file, site.expr, each) for each in symbols):
        is_refused = site.is_sure and site.checks.rules.is_typed(site.file)
        yield Problem(PRIVATE, Certainty.CERTAIN if is_refused else Certainty.HINT, full_name(symbols[0]))
