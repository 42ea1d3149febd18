"""From the places where a file matches to the lines that a hit shows."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from acdc_mcp.index import notebooks
from acdc_mcp.index.documents import Document
from acdc_mcp.search.enclosing import key_path, opening_line
from acdc_mcp.search.results import LINE_WIDTH, Excerpt, Hit, Line, Page, Span, line_at

_NUMPY_COUNTS_FROM = 4000
"""Over more bytes than this, numpy counts newlines sooner than `bytes.count` does."""


def excerpts_at(
    document: Document, matches: Iterable[Span], context_lines: int, *, with_enclosing: bool
) -> Iterator[Excerpt]:
    """An excerpt for each match, of which a line may have one.

    `with_enclosing` adds the line that opens the match's definition or section, or in a data file its keys.
    """
    text, remaining = document.text, iter(matches)
    cell_lines = notebooks.cell_lines(text) if document.has_cells else []
    upcoming, number, counted = next(remaining, None), 1, 0
    while upcoming:
        (first, last), upcoming = upcoming, next(remaining, None)
        start, end = line_at(text, first)
        number += _newlines(text, counted, start) if counted <= start else -_newlines(text, start, counted)
        counted = start
        column = len(text[start:first].decode(errors="ignore"))
        span = (column, column + len(text[first : min(last, end)].decode(errors="ignore")))
        keys = key_path(document, start) if with_enclosing else ""
        # Context stops short of the next match, so that no matching line is ever shown as context.
        stop = upcoming[0] if upcoming and upcoming[0] > end else len(text)
        excerpt = [
            *_lines_before(text, start, number, context_lines),
            Line(number, text[start:end].decode(), span, f"in {keys}" if keys else ""),
            *lines_from(text, end + 1, number + 1, context_lines, stop),
        ]
        opening = opening_line(document, start) if with_enclosing else None
        if opening is not None and (its_number := number - _newlines(text, opening, start)) < excerpt[0].number:
            excerpt.insert(0, Line(its_number, text[opening : text.find(b"\n", opening)].decode()))
        yield in_cells(excerpt, cell_lines) if cell_lines else excerpt


def in_cells(excerpt: Excerpt, cell_lines: Sequence[int]) -> Excerpt:
    """Gives each line of a notebook its cell's number, and drops the context that is in no matching line's cell."""
    lines = [line._replace(cell=bisect_right(cell_lines, line.number)) for line in excerpt]
    cells = {line.cell for line in lines if line.match}
    return [line for line in lines if line.match or (line.cell in cells and line.number not in cell_lines)]


def lines_from(text: bytes, start: int, number: int, count: int, stop: int) -> list[Line]:
    """Up to `count` lines of context, which end before the offset `stop`."""
    lines: list[Line] = []
    while len(lines) < count and 0 <= (end := text.find(b"\n", start)) < stop:
        lines.append(Line(number + len(lines), text[start:end].decode()))
        start = end + 1
    return lines


def _lines_before(text: bytes, start: int, number: int, count: int) -> list[Line]:
    lines: list[Line] = []
    while len(lines) < count and start:
        end, start = start - 1, text.rfind(b"\n", 0, start - 1) + 1
        lines.insert(0, Line(number - 1 - len(lines), text[start:end].decode()))
    return lines


def _newlines(text: bytes, start: int, end: int) -> int:
    if end - start < _NUMPY_COUNTS_FROM:
        return text.count(b"\n", start, end)
    return int(np.count_nonzero(np.frombuffer(text, np.uint8, end - start, start) == ord("\n")))


def with_excerpts(hits: Sequence[Hit], found: Sequence[Iterator[Excerpt]], page: Page) -> list[Hit]:
    """Gives every hit its first excerpt, and then each in turn one more, until they could fill a reply."""
    if not page.text_bytes:
        return list(hits)
    taken: list[list[Excerpt]] = [[] for _ in hits]
    numbers_taken: list[set[int]] = [set() for _ in hits]
    more_from: dict[int, int | None] = {}
    room = page.text_bytes - sum(len(f"## {hit.repo}: {hit.path}\n\n") for hit in hits)
    while len(more_from) < len(hits):
        for place in range(len(hits)):
            if place in more_from:
                continue
            excerpt = next(found[place], None)
            if excerpt is None or (room < 0 and taken[place]):
                more_from[place] = next((line.number for line in excerpt or () if line.match), None)
                continue
            taken[place].append(excerpt)
            room -= len("--\n")
            for line in excerpt:
                if line.number not in numbers_taken[place]:
                    numbers_taken[place].add(line.number)
                    room -= min(len(line.text), LINE_WIDTH) + len(f"{line.number}: \n")
    return [replace(hit, excerpts=taken[place], more_from=more_from[place]) for place, hit in enumerate(hits)]
