"""The excerpts of a ranked hit: its best lines, each under the signature that encloses it."""

from collections.abc import Iterator, Sequence
from itertools import islice

from acdc_mcp.index.declarations import declared_at
from acdc_mcp.index.documents import Document
from acdc_mcp.search.accents import spellings
from acdc_mcp.search.ranked.lines import Reading
from acdc_mcp.search.results import Excerpt, Line, line_at, lines_before, lines_from


def best_excerpts(
    reading: Reading,
    pinned: Sequence[tuple[int, int]],
    name: bytes,
    phrases: Sequence[str],
    most: int,
    context_lines: int,
) -> Iterator[Excerpt]:
    """All pinned places. Without any: the declaration of `name`, the phrases, and the lines that score nearly best."""
    document = reading.document
    likely = (line.match for line in reading.lines if line.score >= reading.lines[0].score / 2)
    taken: set[int] = set()
    for first, last in pinned or (*_certain_places(document, name, phrases), *likely):
        start = line_at(document.text, first)[0]
        if (pinned or len(taken) < most) and start not in taken:
            taken.add(start)
            yield _excerpt(document, first, last, context_lines)
    if not taken:  # only the path matched
        yield lines_from(document.text, 0, 1, 1 + context_lines, len(document.text))


def declarations_of(document: Document, name: bytes) -> Iterator[int]:
    """Where the name is on each line that seems to declare it, among the first lines that hold it."""
    text, end = document.text, -1
    for _ in range(200):
        if (at := text.find(name, end + 1)) < 0:
            return
        start, end = line_at(text, at)
        if (declared := declared_at(document.typed_path, text, start)) and declared[1] == name:
            yield at


def _certain_places(document: Document, name: bytes, phrases: Sequence[str]) -> Iterator[tuple[int, int]]:
    for at in islice(declarations_of(document, name), 1) if name else ():
        yield at, at + len(name)
    lowered = document.text.lower() if phrases else b""
    for wanted in (form for phrase in phrases for form in spellings(phrase.encode().lower())):
        if (at := lowered.find(wanted)) >= 0:
            yield at, at + len(wanted)


def _excerpt(document: Document, first: int, last: int, context_lines: int) -> Excerpt:
    text = document.text
    start, end = line_at(text, first)
    number = text.count(b"\n", 0, start) + 1
    column = len(text[start:first].decode(errors="ignore"))
    context = [
        *lines_before(text, start, number, context_lines),
        *lines_from(text, end + 1, number + 1, context_lines, len(text)),
    ]
    match = Line(
        number, text[start:end].decode(), (column, column + len(text[first : min(last, end)].decode(errors="ignore")))
    )
    return [match, *context]
