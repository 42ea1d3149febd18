"""What searches return."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from acdc_mcp.index.corpus import Docs
from acdc_mcp.notes import Note

LINE_WIDTH = 240
"""The most characters that are shown of one line."""


class Line(NamedTuple):
    number: int
    text: str
    match: tuple[int, int] | None = None
    """The characters that matched, or None for a line of context."""
    label: str = ""
    """For a definition: its kind, container and lines."""
    certain: bool | None = None
    """For a use of a name: whether it surely means the definition that was asked about."""
    distance: int | None = None
    """For a dependant of a change: the steps from caller to caller that lead to it."""
    cell: int | None = None
    """In a notebook: the number of its cell, from 1."""


Excerpt = list[Line]
"""One matching line and the lines that explain it."""


@dataclass(frozen=True)
class Hit:
    repo: str
    path: str
    is_utf8: bool
    excerpts: Iterable[Excerpt]
    """Best first."""
    signals: Mapping[str, float] = field(default_factory=dict)
    doc: int = -1
    also_in: tuple[str, ...] = ()
    """The other versions that hold this very file."""
    more_from: int | None = None
    """The first matching line that is in none of the excerpts."""


@dataclass(frozen=True)
class Page:
    offset: int = 0
    limit: int = 10
    context_lines: int = 1
    text_bytes: int = 8000
    """The most text of lines that could be shown. With 0, hits have no excerpts."""
    is_limit_given: bool = True
    """If not, a search may show fewer files where the others would add little."""

    @property
    def end(self) -> int:
        return self.offset + self.limit


@dataclass(frozen=True)
class Results:
    total: int
    hits: list[Hit]
    notes: Sequence[Note | str] = field(default_factory=list)
    docs: Docs | None = None
    """Every matching file, from the searches that count them exactly."""
    lines: int | None = None
    """How many lines match in all, where counting them was cheap."""


def with_excerpts(hits: Sequence[Hit], found: Sequence[Iterator[Excerpt]], page: Page) -> list[Hit]:
    """Gives every hit its first excerpt, and then each in turn one more, until they could fill a reply."""
    if not page.text_bytes:
        return list(hits)
    taken: list[list[Excerpt]] = [[] for _ in hits]
    numbers_taken: list[set[int]] = [set() for _ in hits]
    more_from: dict[int, int | None] = {}
    room = page.text_bytes
    while len(more_from) < len(hits):
        for place in range(len(hits)):
            if place in more_from:
                continue
            excerpt = next(found[place], None)
            if excerpt is None or (room < 0 and taken[place]):
                more_from[place] = next((line.number for line in excerpt or () if line.match), None)
                continue
            taken[place].append(excerpt)
            for line in excerpt:
                if line.number not in numbers_taken[place]:
                    numbers_taken[place].add(line.number)
                    room -= min(len(line.text), LINE_WIDTH) + len(f"{line.number}: \n")
    return [replace(hit, excerpts=taken[place], more_from=more_from[place]) for place, hit in enumerate(hits)]


def line_at(text: bytes, offset: int) -> tuple[int, int]:
    """Where the line around this offset starts, and where its newline is."""
    return text.rfind(b"\n", 0, offset) + 1, text.find(b"\n", offset)


def excerpts_at(text: bytes, matches: Iterable[tuple[int, int]], context_lines: int) -> Iterator[Excerpt]:
    """An excerpt for each match, given as byte offsets in rising order and at most one a line."""
    remaining = iter(matches)
    upcoming = next(remaining, None)
    number, counted = 1, 0
    while upcoming:
        (first, last), upcoming = upcoming, next(remaining, None)
        start, end = line_at(text, first)
        number, counted = number + text.count(b"\n", counted, start), start
        column = len(text[start:first].decode(errors="ignore"))
        span = (column, column + len(text[first:last].decode(errors="ignore")))
        # Context stops short of the next match, so that no matching line is ever shown as context.
        stop = line_at(text, upcoming[0])[0] if upcoming else len(text)
        yield [
            *lines_before(text, start, number, context_lines),
            Line(number, text[start:end].decode(), span),
            *lines_from(text, end + 1, number + 1, context_lines, stop),
        ]


def lines_before(text: bytes, start: int, number: int, count: int) -> list[Line]:
    first = start
    count = min(count, number - 1)
    for _ in range(count):
        first = line_at(text, first - 1)[0]
    return lines_from(text, first, number - count, count, start)


def lines_from(text: bytes, start: int, number: int, count: int, stop: int) -> list[Line]:
    lines: list[Line] = []
    while start < stop and len(lines) < count:
        end = text.find(b"\n", start)
        lines.append(Line(number + len(lines), text[start:end].decode()))
        start = end + 1
    return lines
