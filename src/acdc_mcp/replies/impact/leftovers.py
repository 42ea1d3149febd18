"""The lines that still spell what the change renamed or removed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from acdc_mcp.analysis.leftovers.report import Leftover
from acdc_mcp.printable import clipped, plural, printable, some
from acdc_mcp.replies.layout import fitting, size

_REASONS = {
    "renamed": "{name} is now {replacement}",
    "removed": "{name} is gone",
    "unused": "{name} has no use left",
}


def leftover_rows(leftovers: Sequence[Leftover], room: int) -> list[str]:
    """Where not all fit, a last row names the files of the others."""
    alike: dict[Leftover, list[int]] = defaultdict(list)
    for each in leftovers:
        alike[each._replace(line=0)].append(each.line)
    rows = list(_rows(alike))
    if sum(map(size, rows)) > room:
        rows = fitting(rows, room * 2 // 3)
        if rest := Counter(each.path for each in list(alike)[len(rows) :] for _ in alike[each]):
            files = printable(", ".join(f"{path} ({count})" for path, count in rest.items()))
            rows.append(f"({plural(rest.total(), 'more line')}, in {clipped(files, max(room // 3 - 50, 40))})")
    return ["\nLeft behind:", *rows] if rows else []


def _rows(alike: Mapping[Leftover, Sequence[int]]) -> Iterator[str]:
    """One for each text in a file. It starts with its file and its reason, where those differ from the last one's."""
    header = label = None
    for each, (line, *others) in alike.items():
        lines = [header] if header != (header := f"## {each.repo}: {each.path}") else []
        lines += [label] if label != (label := f"({leftover_reason(each._asdict())})") else []
        lines.append(f"{line}: {clipped(printable(each.text), 160)}")
        yield "\n".join(map(printable, [*lines, f"(the same at {some(others, 5)})"] if others else lines))


def leftover_reason(row: Mapping[str, Any]) -> str:
    """For a leftover as `--json` has it."""
    return _REASONS[row["reason"]].format_map(row)
