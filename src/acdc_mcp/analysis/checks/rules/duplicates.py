"""A declaration whose name is already taken, as when a function was copied to another file and not yet removed."""

from collections.abc import Iterator

from acdc_mcp.semantics.problems import Certainty, Problem, Reason
from acdc_mcp.semantics.sites import Declaration

DUPLICATE = Reason("{name} is also declared in {detail}")


def check(site: Declaration) -> Iterator[Problem]:
    if other := site.checks.clashes(site.symbol):
        yield Problem(DUPLICATE, Certainty.CERTAIN, site.name, other.file.name)
