"""A Markdown file's headings, each with its section as its range."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from acdc_mcp.symbols.definitions import Definition
from acdc_mcp.symbols.source_text import shorten
from acdc_mcp.symbols.time_limit import STOP_LISTING, STOP_READING, TimeLimit

_ATX = re.compile(r" {0,3}(#{1,6})[ \t]+(.*)")
_UNDERLINE = re.compile(r" {0,3}(?:=++|-++)\s*+$")
_FENCE = re.compile(r"\s*+(?:(?:[-*+]|\d++[.)]) ++)?(`{3,}+(?!.*`)|~{3,}+)")
_NOT_PARAGRAPH = re.compile(r"\s*+(?:[-*+]\s|\d++[.)]\s|[>|<]|[-*_]{3})| {4}|\t")


@dataclass
class _Heading:
    level: int
    title: str
    line: int


def headings(text: bytes, time_limit: TimeLimit) -> Iterator[Definition]:
    lines = text.decode("utf-8-sig", errors="replace").split("\n")
    found = [heading for heading in _scan(lines, time_limit) if heading.title]
    enclosing: list[_Heading] = []
    for heading, last_line in zip(found, _section_ends(found, lines), strict=True):
        if time_limit.past(STOP_LISTING):
            return
        enclosing = [outer for outer in enclosing if outer.level < heading.level]
        container = ".".join(outer.title for outer in enclosing)
        signature = shorten(f"{'#' * heading.level} {heading.title}")
        line = heading.line
        yield Definition(heading.title, "heading", container, signature, line, line, last_line, len(enclosing))
        enclosing.append(heading)


def _scan(lines: list[str], time_limit: TimeLimit) -> Iterator[_Heading]:
    block_start = 0
    for number, line in _prose(lines):
        if time_limit.past(STOP_READING):
            return
        if atx := _ATX.match(line):
            yield _Heading(len(atx[1]), _title(atx[2]), number)
            block_start = 0
        elif block_start and _UNDERLINE.match(line):
            paragraph = lines[block_start - 1 : number - 1]
            if not any(map(_NOT_PARAGRAPH.match, paragraph)):
                yield _Heading(1 if "=" in line else 2, _title(" ".join(paragraph)), block_start)
            block_start = 0
        else:
            block_start = (block_start or number) if line.strip() else 0


def _prose(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Numbered lines after the front matter, with those of fenced code and HTML comments emptied."""
    skipped = _front_matter_length(lines)
    fence = ""
    in_comment = False
    for number, line in enumerate(lines[skipped:], skipped + 1):
        bare = line.strip()
        if fence:
            fence = "" if bare.startswith(fence) and not bare.strip(fence[0]) else fence
        elif in_comment or bare.startswith("<!--"):
            in_comment = "-->" not in line
        elif opening := _FENCE.match(line):
            fence = opening[1]
        else:
            yield number, line
            continue
        yield number, ""


def _front_matter_length(lines: list[str]) -> int:
    marker = lines[0].rstrip()
    if marker not in ("---", "+++"):
        return 0
    return next((number for number, line in enumerate(lines[1:], 2) if line.rstrip() in (marker, "...")), 0)


def _title(text: str) -> str:
    words = text.split()
    return shorten(" ".join(words[:-1] if words and not words[-1].strip("#") else words))


def _section_ends(found: list[_Heading], lines: list[str]) -> list[int]:
    """For each heading, the last line with text before the next heading of its level or a higher one."""
    end_by_level = [_last_text_line(lines, len(lines))] * 7
    ends = []
    for heading in reversed(found):
        ends.append(end_by_level[heading.level])
        end_by_level[heading.level :] = [_last_text_line(lines, heading.line - 1)] * (7 - heading.level)
    return ends[::-1]


def _last_text_line(lines: list[str], line: int) -> int:
    while line and not lines[line - 1].strip():
        line -= 1
    return line
