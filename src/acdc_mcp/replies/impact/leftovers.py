"""The lines that still spell what the change renamed or removed."""

from collections.abc import Iterator, Sequence

from acdc_mcp.analysis.leftovers.report import Leftover
from acdc_mcp.printable import clipped, printable

_REASONS = {"renamed": "({0} is now {1})", "removed": "({0} is gone)", "unused": "({0} has no use left)"}


def leftover_rows(leftovers: Sequence[Leftover]) -> Iterator[str]:
    """A reason is given where it differs from that of the line before."""
    header = label = None
    if leftovers:
        yield "\nLeft behind:"
    for each in leftovers:
        if header != (header := f"## {each.repo}: {each.path}"):
            yield printable(header)
        if label != (label := _REASONS[each.reason].format(each.name, each.replacement)):
            yield printable(label)
        yield f"{each.line}: {clipped(printable(each.text), 160)}"
