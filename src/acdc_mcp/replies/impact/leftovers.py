"""The lines that still spell what the change renamed or removed."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from acdc_mcp.analysis.leftovers.report import Leftover
from acdc_mcp.printable import clipped, printable

_REASONS = {
    "renamed": "{name} is now {replacement}",
    "removed": "{name} is gone",
    "unused": "{name} has no use left",
}


def leftover_rows(leftovers: Sequence[Leftover]) -> Iterator[str]:
    """A reason is given where it differs from that of the line before."""
    header = label = None
    if leftovers:
        yield "\nLeft behind:"
    for each in leftovers:
        if header != (header := f"## {each.repo}: {each.path}"):
            yield printable(header)
        if label != (label := f"({leftover_reason(each._asdict())})"):
            yield printable(label)
        yield f"{each.line}: {clipped(printable(each.text), 160)}"


def leftover_reason(row: Mapping[str, Any]) -> str:
    """For a leftover as `--json` has it."""
    return _REASONS[row["reason"]].format_map(row)
