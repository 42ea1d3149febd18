"""The breaks as plain data, one for each line."""

from collections.abc import Iterable
from typing import NamedTuple

from acdc_mcp.analysis.checks.meanings import Break, Reason
from acdc_mcp.analysis.upgrades.cures import Cure
from acdc_mcp.semantics.arguments import Fault


class BrokenLine(NamedTuple):
    repo: str
    path: str
    line: int
    text: str
    is_certain: bool
    reason: Reason
    name: str
    faults: tuple[tuple[Fault, str], ...]
    detail: str
    cure: Cure = Cure()
    home: str = ""
    """In an upgrade, the package's file that defined it."""


def broken_lines(breaks: Iterable[Break]) -> list[BrokenLine]:
    """One for each line."""
    found: dict[tuple[str, str, int], BrokenLine] = {}
    names_first = sorted(breaks, key=lambda it: it.reason is Reason.MODULE_GONE)  # a name may have a cure
    for each in sorted(names_first, key=lambda it: (not it.is_certain, it.file.roles != 0, repr(it.file), it.line)):
        place = (str(each.file.source), each.file.path, each.line)
        text = each.file.text[slice(*each.file.span_of_line(each.line))].decode().strip()
        line = BrokenLine(*place, text, each.is_certain, each.reason, each.name, tuple(each.faults), each.detail)
        found.setdefault(place, line)
    return list(found.values())
