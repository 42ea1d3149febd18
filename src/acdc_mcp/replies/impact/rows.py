"""What the parts of the reply share: each is a list of rows that must fit its room."""

from collections.abc import Iterator, Sequence

from acdc_mcp.printable import printable, some
from acdc_mcp.replies.layout import size

HEADLINE_BYTES = 400
SEE_ALL = "narrow it, or use the command with --json"
CUT_BYTES = 70
_MOST_NAMED = 8


def first_of(names: Sequence[str], most: int = _MOST_NAMED) -> str:
    return printable(some(names, most))


def fitted(rows: Iterator[str], room: int, advice: str) -> list[str]:
    kept: list[str] = []
    for row in rows:
        if (room := room - size(row)) < CUT_BYTES:
            return [*kept, f"(more did not fit: {advice})"]
        kept.append(row)
    return kept
