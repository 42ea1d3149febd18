"""The breaks as plain data, one for each line."""

from collections.abc import Iterable
from typing import NamedTuple

from acdc_mcp.analysis.checks.checker import Break
from acdc_mcp.analysis.upgrades.cures import Cure


class BrokenLine(NamedTuple):
    repo: str
    path: str
    line: int
    text: str
    is_certain: bool
    reason: str
    name: str = ""
    is_absence: bool = False
    """Whether it says that nothing has this name, which only a project that was read whole can prove."""
    near: tuple[str, ...] = ()
    """The names that are there, and are like the missing one."""
    cure: Cure = Cure()
    home: str = ""
    """In an upgrade, the package's file that defined it."""
    pin: str = ""
    """In another repository: what that requires of the changed one."""


def one_for_each_line(breaks: Iterable[Break]) -> list[Break]:
    """The certain ones come first, and tests after other code."""
    found: dict[tuple[str, int], Break] = {}
    for each in sorted(breaks, key=lambda it: (not it.is_certain, it.file.roles != 0, repr(it.file), it.line)):
        found.setdefault((repr(each.file), each.line), each)
    return list(found.values())


def broken_line(broken: Break) -> BrokenLine:
    file, line = broken.file, broken.line
    text = file.line_text(line).decode().strip()
    return BrokenLine(
        str(file.source),
        file.path,
        line,
        text,
        broken.is_certain,
        broken.sentence,
        broken.name,
        broken.is_absence,
        broken.near,
        pin=file.pin,
    )
