"""What a rule of the checker says about one place in one state of the code."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Flag
from typing import NamedTuple

from acdc_mcp.facts.model import NONE
from acdc_mcp.semantics.values import Symbol


class Certainty(Flag):
    """How a problem is reported, in a new line and in one that worked before the change. `a & b` is the lesser.

    A line that worked is better evidence, since it shows that the resolver could follow it.
    """

    UNKNOWN = 0
    """It is never reported, but the place is not known to work either."""
    HINT = 0b0001
    """It is possible if the line worked, and else not reported."""
    POSSIBLE = 0b0011
    REGRESSION = 0b0101
    """It is certain if the line worked, and else not reported."""
    LIKELY = 0b0111
    """It is certain if the line worked, and else possible."""
    CERTAIN = 0b1111

    def verdict(self, *, has_worked: bool) -> bool | None:
        """Says whether the break is certain. None means that it is not reported."""
        if has_worked:
            return Certainty.REGRESSION in self if self else None
        return self is Certainty.CERTAIN if Certainty.POSSIBLE in self else None


@dataclass(frozen=True, eq=False)
class Reason:
    """A kind of problem, with its wording, in which `{name}` and `{detail}` are filled in."""

    wording: str
    wording_if_it_worked: str = ""


class Problem(NamedTuple):
    reason: Reason
    certainty: Certainty
    name: str
    """The name of what is misused."""
    detail: str = ""
    """It tells apart the problems of one reason at one place."""
    word: str = ""
    """The keyword, key or member that it is about, if that is not `name`."""
    at: int = NONE
    """Where it is shown, if not at the place that was checked."""
    symbol: Symbol | None = None
    """The definition that is misused."""
    choices: Callable[[], Iterable[str]] = tuple
    """Lists the names that could stand in place of a missing one."""
