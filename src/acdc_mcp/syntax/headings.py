"""The headings of Markdown and reStructuredText, each with its section as its range."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from acdc_mcp.syntax.definitions import Definition
from acdc_mcp.syntax.source_text import shorten
from acdc_mcp.syntax.time_limit import STOP_LISTING, STOP_READING, TimeLimit

_FRONT_MATTER = re.compile(r"(---|\+\+\+) *+\n(?:.*+\n)*?(?:\1|\.\.\.) *+\n")
_RULE = re.compile(r"([!-/:-@\[-`{-~])\1++\s*+")


class _Heading(NamedTuple):
    level: int
    title: str
    first_line: int
    line: int


def headings(language: str, text: bytes, time_limit: TimeLimit) -> Iterator[Definition]:
    prose = text.decode("utf-8-sig", errors="replace")
    lines = prose.split("\n")
    found = list(_markdown(prose, time_limit) if language == "markdown" else _restructured_text(lines))
    starts = [0, *accumulate(len(line) + 1 for line in text.split(b"\n"))]
    enclosing: list[_Heading] = []
    for heading, last_line in zip(found, _section_ends(found, lines), strict=True):
        if time_limit.past(STOP_LISTING):
            return
        enclosing = [outer for outer in enclosing if outer.level < heading.level]
        container = ".".join(outer.title for outer in enclosing)
        signature = shorten(f"{'#' * heading.level} {heading.title}") if language == "markdown" else heading.title
        place = (heading.line, heading.first_line, last_line, len(enclosing))
        span = (starts[heading.first_line - 1], starts[last_line])
        yield Definition(heading.title, "heading", container, signature, *place, span=span)
        enclosing.append(heading)


def _markdown(prose: str, time_limit: TimeLimit) -> Iterator[_Heading]:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock

    def stop_if_late(state: StateBlock, _start: int, end: int, _is_silent: bool) -> bool:
        if is_late := time_limit.past(STOP_READING):
            state.line = end
        return is_late

    if front_matter := _FRONT_MATTER.match(prose):
        prose = "\n" * front_matter[0].count("\n") + prose[front_matter.end() :]
    parser = MarkdownIt("commonmark").disable(["inline", "reference"])
    parser.block.ruler.before("code", "time_limit", stop_if_late)
    tokens = parser.parse(prose.replace("\r", " "))  # to us, only a newline ends a line
    for place, token in enumerate(tokens):
        if token.type == "heading_open" and token.map and (title := " ".join(tokens[place + 1].content.split())):
            yield _Heading(int(token.tag[1]), shorten(title), token.map[0] + 1, token.map[0] + 1)


def _restructured_text(lines: list[str]) -> Iterator[_Heading]:
    """A title is underlined, and perhaps overlined. Each style takes the next level when it first appears."""
    levels: dict[tuple[str, bool], int] = {}
    for number, (above, title, below) in enumerate(zip(["", *lines], lines, lines[1:], strict=False), 1):
        if title.strip() and _RULE.fullmatch(below) and not _RULE.fullmatch(title):
            has_overline = above.rstrip() == below.rstrip()
            stands_alone = has_overline or not (title[0].isspace() or (above.strip() and not _RULE.fullmatch(above)))
            if stands_alone and len(below.rstrip()) >= min(len(title.strip()), 4):
                level = levels.setdefault((below[0], has_overline), len(levels) + 1)
                first_line = number - 1 if has_overline else number
                yield _Heading(level, shorten(" ".join(title.split())), first_line, number)


def _section_ends(found: list[_Heading], lines: list[str]) -> list[int]:
    """For each heading, the last line with text before the next heading of its level or a higher one."""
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
