"""The lines that break, each with its reason."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from acdc_mcp.analysis.checks.lines import BrokenLine
from acdc_mcp.printable import clipped, printable
from acdc_mcp.replies.impact.rows import CUT_BYTES, SEE_ALL, fitted
from acdc_mcp.replies.layout import size
from acdc_mcp.search.results import Page


def by_file(breaks: Sequence[BrokenLine]) -> list[list[BrokenLine]]:
    return [list(lines) for _, lines in groupby(breaks, lambda it: (it.repo, it.path, it.is_certain))]


def page_of_breaks(breaks: Sequence[BrokenLine], page: Page, room: int) -> tuple[list[str], int, int]:
    """Its rows, how many files there are to page through, and how many it shows. All are on the first, if they fit."""
    title = "Lines that break:" if any(each.is_certain for each in breaks) else "Lines that may break:"
    if sum(map(size, rows := list(break_rows(title, breaks)))) < room:
        return [] if page.offset else rows, 0, 0
    files, rows, shown = by_file(breaks), [], 0
    for lines in files[page.offset : page.end]:
        longer = [*(rows or [title]), *list(break_rows(title, lines))[1:]]
        if rows and sum(map(size, longer)) > room - CUT_BYTES:
            break
        rows, shown = longer, shown + 1
    return fitted(iter(rows), room, SEE_ALL), len(files), shown


def break_rows(title: str, breaks: Sequence[BrokenLine]) -> Iterator[str]:
    """A cure is given once, at the first line that it is for."""
    cures = {""}
    yield from [title] if breaks else []
    for lines in by_file(breaks):
        yield printable(f"## {lines[0].repo}: {lines[0].path}")
        if lines[0].pin:
            yield printable(f"(requires {lines[0].pin})")
        label = None
        for each in lines:
            near = f"; near names: {', '.join(each.near)}" if each.near else ""
            if label != (label := f"({each.reason}{near}{'' if each.is_certain else '; possible'})"):
                yield printable(label)
            yield f"{each.line}: {clipped(printable(each.text), 160)}"
            if (cure := _cure(each)) not in cures:
                cures.add(cure)
                yield f"(cure: {cure})"


def _cure(broken: BrokenLine) -> str:
    moved_to, message, changelog = broken.cure
    parts = moved_to and f"the name is now defined at {moved_to}", message and f'the package says "{message}"'
    return printable("; ".join(filter(None, [*parts, changelog])))


def break_facts(breaks: Sequence[BrokenLine]) -> list[dict[str, Any]]:
    return [
        {"repo": it.repo, "path": it.path, "line": it.line, "text": it.text, "reason": printable(it.reason)}
        | {"certain": it.is_certain, "cure": _cure(it), "near": list(it.near)}
        | ({"pin": it.pin} if it.pin else {})
        for it in breaks
    ]
