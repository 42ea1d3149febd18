"""The lines that break, each with its reason."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from acdc_mcp.analysis.checks.lines import BrokenLine
from acdc_mcp.analysis.checks.meanings import Reason
from acdc_mcp.printable import clipped, printable
from acdc_mcp.replies.impact.rows import CUT_BYTES, SEE_ALL, fitted
from acdc_mcp.replies.layout import size
from acdc_mcp.search.results import Page
from acdc_mcp.semantics.arguments import Fault

_REASONS = {
    Reason.GONE: "{name} is gone",
    Reason.MODULE_GONE: "the module {name} is gone",
    Reason.NOW_PRIVATE: "{name} is now private",
    Reason.NO_LONGER_FITS: "the call does not fit {name}: {faults}",
    Reason.NEW_PARAMETER_TYPE: "the parameter `{detail}` of {name} has another type",
    Reason.NEW_TYPE: "{name} gives another type",
    Reason.NEW_RESULT_COUNT: "{name} gives another number of results",
    Reason.NEW_KIND: "{name} became, or is no longer, async or a property",
    Reason.NOT_CHECKED: "{name} has a new signature, against which this was not checked",
    Reason.LACKS_METHOD: "it lacks {name}, which is now required",
    Reason.OVERRIDE_DIFFERS: "it no longer matches {name}, which it overrides",
    Reason.OVERRIDES_NOTHING: "it overrides {name}, which is gone",
    Reason.OPTION_GONE: "{name} no longer names the option `{detail}`",
    Reason.NEW_TYPE_PARAMETERS: "{name} takes another number of type arguments",
    Reason.CONFLICT: "a merge conflict is not resolved",
    Reason.DEPRECATED: "{name} is deprecated",
}
_FAULTS = {
    Fault.TOO_MANY: "too many arguments",
    Fault.MISSING: "`{}` is missing",
    Fault.UNKNOWN_KEYWORD: "there is no parameter `{}`",
    Fault.GIVEN_TWICE: "`{}` is given twice",
}


def page_of_breaks(breaks: Sequence[BrokenLine], page: Page, room: int) -> tuple[list[str], int, int]:
    """Its rows, how many files there are to page through, and how many it shows. All are on the first, if they fit."""
    title = "Lines that break:" if any(each.is_certain for each in breaks) else "Lines that may break:"
    if sum(map(size, rows := list(break_rows(title, breaks)))) < room:
        return [] if page.offset else rows, 0, 0
    files = [list(lines) for _, lines in groupby(breaks, lambda it: (it.repo, it.path, it.is_certain))]
    rows, shown = [], 0
    for lines in files[page.offset : page.end]:
        longer = [*(rows or [title]), *list(break_rows(title, lines))[1:]]
        if rows and sum(map(size, longer)) > room - CUT_BYTES:
            break
        rows, shown = longer, shown + 1
    return fitted(iter(rows), room, SEE_ALL), len(files), shown


def break_rows(title: str, breaks: Sequence[BrokenLine]) -> Iterator[str]:
    """A cure is given once, at the first line that it is for."""
    header = label = None
    cures = {""}
    yield from [title] if breaks else []
    for each in breaks:
        if header != (each.repo, each.path, each.is_certain):
            header, label = (each.repo, each.path, each.is_certain), None
            yield printable(f"## {each.repo}: {each.path}")
        if label != (label := f"({reason_of(each)}{'' if each.is_certain else '; possible'})"):
            yield label
        yield f"{each.line}: {clipped(printable(each.text), 160)}"
        if (cure := _cure(each)) not in cures:
            cures.add(cure)
            yield f"(cure: {cure})"


def _cure(broken: BrokenLine) -> str:
    moved_to, message, changelog = broken.cure
    parts = (
        moved_to and f"the name is now defined at {moved_to}",
        message and f'the package says "{message}"',
        changelog,
    )
    return printable("; ".join(filter(None, parts)))


def reason_of(broken: BrokenLine) -> str:
    faults = ", ".join(_FAULTS[fault].format(name) for fault, name in broken.faults)
    return printable(_REASONS[broken.reason].format(name=broken.name, faults=faults, detail=broken.detail))


def break_facts(breaks: Sequence[BrokenLine]) -> list[dict[str, Any]]:
    return [
        {"repo": it.repo, "path": it.path, "line": it.line, "text": it.text, "reason": reason_of(it)}
        | {"certain": it.is_certain, "cure": _cure(it)}
        for it in breaks
    ]
