"""The lines that still spell what the change renamed or removed."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from acdc_mcp.analysis.leftovers.report import Leftover
from acdc_mcp.printable import clipped, plural, printable
from acdc_mcp.replies.layout import fitting, size

_REASONS = {
    "renamed": "{name} is now {replacement}",
    "removed": "{name} is gone",
    "unused": "{name} has no use left",
}


def leftover_rows(leftovers: Sequence[Leftover], room: int) -> list[str]:
    """Where not all fit, a last row names the files of the others."""
    rows = list(_rows(leftovers))
    if sum(map(size, rows)) > room:
        rows = fitting(rows, room * 2 // 3)
        if rest := Counter(each.path for each in leftovers[len(rows) :]):
            files = printable(", ".join(f"{path} ({count})" for path, count in rest.items()))
            rows.append(f"({plural(rest.total(), 'more line')}, in {clipped(files, max(room // 3 - 50, 40))})")
    return ["\nLeft behind:", *rows] if rows else []


def _rows(leftovers: Sequence[Leftover]) -> Iterator[str]:
    """One for each. It starts with its file and its reason, where those differ from the last one's."""
    header = label = None
    for each in leftovers:
        lines = []
        if header != (header := f"## {each.repo}: {each.path}"):
            lines.append(header)
        if label != (label := f"({leftover_reason(each._asdict())})"):
            lines.append(label)
        yield "\n".join([*map(printable, lines), f"{each.line}: {clipped(printable(each.text), 160)}"])


def leftover_reason(row: Mapping[str, Any]) -> str:
    """For a leftover as `--json` has it."""
    return _REASONS[row["reason"]].format_map(row)
