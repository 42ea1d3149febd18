"""The headings of a prose text, each with its section as its range."""

from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import NamedTuple

from acdc_mcp.syntax.definitions import Definition
from acdc_mcp.syntax.source_text import shorten
from acdc_mcp.syntax.time_limit import STOP_LISTING, TimeLimit


class Heading(NamedTuple):
    level: int
    title: str
    first_line: int
    line: int
    mark: str = ""
    """What stands before the title on its line."""


def headings(
    find: Callable[[str, TimeLimit], Iterator[Heading]], text: bytes, time_limit: TimeLimit
) -> Iterator[Definition]:
    prose = text.decode("utf-8-sig", errors="replace")
    lines = prose.split("\n")
    found = list(find(prose, time_limit))
    starts = [0, *accumulate(len(line) + 1 for line in text.split(b"\n"))]
    enclosing: list[Heading] = []
    for heading, last_line in zip(found, _section_ends(found, lines), strict=True):
        if time_limit.past(STOP_LISTING):
            return
        enclosing = [outer for outer in enclosing if outer.level < heading.level]
        container = ".".join(outer.title for outer in enclosing)
        signature = shorten(heading.mark + heading.title)
        place = (heading.line, heading.first_line, last_line, len(enclosing))
        span = (starts[heading.first_line - 1], starts[last_line])
        yield Definition(heading.title, "heading", container, signature, *place, span=span)
        enclosing.append(heading)


def _section_ends(found: list[Heading], lines: list[str]) -> list[int]:
    """Gives for each heading the last line with text before the next heading of its level or a higher one."""
    ends = [_last_text_line(lines, len(lines))] * len(found)
    unended: list[int] = []
    for place, heading in enumerate(found):
        while unended and found[unended[-1]].level >= heading.level:
            ends[unended.pop()] = _last_text_line(lines, heading.first_line - 1)
        unended.append(place)
    return ends


def _last_text_line(lines: list[str], line: int) -> int:
    while line and not lines[line - 1].strip():
        line -= 1
    return line
