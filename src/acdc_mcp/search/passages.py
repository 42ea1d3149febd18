"""Picks the lines of a ranked hit that answer the query."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz.distance import Prefix

from acdc_mcp.index import postings
from acdc_mcp.index.declarations import declared_at
from acdc_mcp.index.documents import Document
from acdc_mcp.index.postings import Mark, Packed
from acdc_mcp.search.query import Query
from acdc_mcp.search.results import Excerpt, Line, line_at, lines_before, lines_from
from acdc_mcp.search.scoring import Evidence

_READ_BYTES = 24_000
_MOST_NEEDLES = 8
_MOST_LINES_A_NEEDLE = 60
_FINALISTS = 10
_NEIGHBOURS = 2
_LOOK_BACK = 300
_BOILERPLATE = re.compile(
    rb"\s*(?:import\b|from \S+ import|#\s*include|(?:pub )?use [\w:\\{]|using [\w.]+;|package |require\b|namespace )"
    rb"|.{0,40}(?:[Cc]opyright|SPDX|[Ll]icen[cs]e|require\()"
)
_NO_BLOCK_START = re.compile(rb"[#{)]|\w+:$|where$")
"""Directives, labels and the ends of signatures, whose indentation says nothing."""
_HEADING = re.compile(rb"#{1,6} ")


@dataclass
class _Candidate:
    """A line that holds terms of the query."""

    start: int
    column: int
    needles: dict[bytes, float]
    score: float = 0


def best_excerpts(
    document: Document,
    query: Query,
    evidence: Sequence[Evidence],
    packed: Packed,
    phrases: Sequence[str],
    context_lines: int,
    is_leading: bool,
) -> Iterator[Excerpt]:
    """`packed` holds this file's posting for each term. The leading hits get more excerpts than the others."""
    held = [(each, posting) for each, posting in zip(evidence, packed.tolist(), strict=True) if _zones(posting)]
    held.sort(key=lambda pair: -pair[0].importance)
    places = [*_certain_places(document, query, phrases, held)]
    wanted = 3 if is_leading else 1
    if len(places) < wanted:
        places += _likely_places(document, held[:_MOST_NEEDLES])
    taken: set[int] = set()
    for first, last in places:
        start = line_at(document.text, first)[0]
        if len(taken) < wanted and start not in taken:
            taken.add(start)
            yield _excerpt(document, first, last, context_lines)
    if not taken:  # only the path matched
        yield lines_from(document.text, 0, 1, 1 + context_lines, len(document.text))


def declaration_of(document: Document, name: bytes) -> int | None:
    """Where the name is on the first line that seems to declare it."""
    text, at = document.text, -1
    for _ in range(200):
        if (at := text.find(name, at + 1)) < 0:
            break
        start, end = line_at(text, at)
        if (declared := declared_at(document.path, text, start)) and declared[1] == name:
            return at
        at = end
    return None


def _zones(posting: int) -> int:
    return posting >> postings.ZONE_SHIFT & postings.ALL_ZONES


def _certain_places(
    document: Document, query: Query, phrases: Sequence[str], held: list[tuple[Evidence, int]]
) -> Iterator[tuple[int, int]]:
    is_declared = query.name and any(each.term.is_name and posting & postings.DECLARED for each, posting in held)
    if is_declared and (at := declaration_of(document, query.name)) is not None:
        yield at, at + len(query.name)
    lowered = document.text.lower() if phrases else b""
    for phrase in phrases:
        if (at := lowered.find(wanted := phrase.encode().lower())) >= 0:
            yield at, at + len(wanted)


def _likely_places(document: Document, held: list[tuple[Evidence, int]]) -> list[tuple[int, int]]:
    """Lines by the terms on and near them; declarations gain, and imports and licences lose."""
    text = document.text
    needles = {_needle(each): each.importance for each, _ in reversed(held)}
    lines = sorted(_candidates(text, _best_spans(text, held), needles).items())
    for place, (number, line) in enumerate(lines):
        around = dict(line.needles)
        for other_number, other in lines[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS + 1]:
            if abs(other_number - number) <= _NEIGHBOURS:
                around.update(other.needles)
        line.score = sum(line.needles.values()) + sum(around.values()) / 2
        if _BOILERPLATE.match(text, line.start):
            line.score /= 5
    finalists = sorted((line for _, line in lines), key=lambda line: -line.score)[: 4 * _FINALISTS]
    for line in finalists:
        if declared := declared_at(document.path, text, line.start):
            name = declared[1].lower()
            line.score += sum(weight for needle, weight in line.needles.items() if needle in name)
    finalists.sort(key=lambda line: -line.score)
    worthy = [line for line in finalists[:_FINALISTS] if line.score >= finalists[0].score / 2]
    return [(line.column, line.column + len(next(iter(line.needles)))) for line in worthy]


def _needle(evidence: Evidence) -> bytes:
    """What all spellings of a term start with: `queri` and `query` give `quer`."""
    term = evidence.term
    return term.text[: Prefix.similarity(term.text, term.spelled)] if term.spelled.isalpha() else term.text


def _best_spans(text: bytes, held: list[tuple[Evidence, int]]) -> list[tuple[int, int]]:
    """All of a small file; of a large one, the zones that hold most of the query."""
    if len(text) <= _READ_BYTES:
        return [(0, len(text))]
    worth = [
        sum(each.importance for each, posting in held if _zones(posting) >> zone & 1) for zone in range(postings.ZONES)
    ]
    # Of equal zones the first comes last, since it holds the imports.
    chosen = sorted(range(postings.ZONES), key=lambda zone: (-worth[zone], zone == 0))
    edges = [postings.zone_start(text, 0, len(text), zone) for zone in range(postings.ZONES + 1)]
    return [(edges[zone], edges[zone + 1]) for zone in chosen[: max(1, postings.ZONES * _READ_BYTES // len(text))]]


def _candidates(text: bytes, spans: list[tuple[int, int]], needles: dict[bytes, float]) -> dict[int, _Candidate]:
    """By line number. Between spans the numbers only keep their distance."""
    found: dict[int, _Candidate] = {}
    for start, end in spans:
        original = text[start:end]
        lowered = original.lower()
        for needle, weight in reversed(needles.items()):
            number, counted = start, 0
            for at in _occurrences(original, lowered, needle):
                number, counted = number + lowered.count(b"\n", counted, at), at
                if number not in found:
                    found[number] = _Candidate(start + lowered.rfind(b"\n", 0, at) + 1, start + at, {})
                found[number].needles[needle] = weight
    return found


def _occurrences(original: bytes, lowered: bytes, needle: bytes) -> Iterator[int]:
    """The first in each line."""
    finder = _careful_finder(needle) if len(needle) < 4 or not needle.isascii() else None
    at = 0
    for _ in range(_MOST_LINES_A_NEEDLE):
        if finder is None:
            at = lowered.find(needle, at)
        else:
            at = match.start() if (match := finder.search(original, at)) else -1
        if at < 0:
            return
        yield at
        at = lowered.find(b"\n", at)


@lru_cache(maxsize=64)
def _careful_finder(needle: bytes) -> re.Pattern[bytes]:
    """A short needle must start a part of a word. A non-ASCII one is tried in each letter case."""
    if needle.isascii():
        lower, first, rest = re.escape(needle), re.escape(needle[:1].upper()), re.escape(needle[1:])
        ending = rb"(?![a-z]{2})" if len(needle) < 3 else b""
        return re.compile(rb"(?:%s(?<![A-Za-z]%s)|%s(?i:%s))%s" % (lower, lower, first, rest, ending))
    letters = re.findall("ss|.", needle.decode())
    forms = [{letter, letter.upper(), *("ßẞ" if letter == "ss" else "")} for letter in letters]
    return re.compile("".join(f"(?:{'|'.join(map(re.escape, sorted(each)))})" for each in forms).encode())


def _excerpt(document: Document, first: int, last: int, context_lines: int) -> Excerpt:
    text = document.text
    start, end = line_at(text, first)
    number = text.count(b"\n", 0, start) + 1
    column = len(text[start:first].decode(errors="ignore"))
    context = [
        *lines_before(text, start, number, context_lines),
        *lines_from(text, end + 1, number + 1, context_lines, len(text)),
    ]
    match = Line(number, text[start:end].decode(), (column, column + len(text[first:last].decode(errors="ignore"))))
    return [*_signature(document, start, number), match, *context]


def _signature(document: Document, start: int, number: int) -> list[Line]:
    """The nearest line above that is indented less and declares something; in Markdown, the heading."""
    text = document.text
    is_markdown = document.path.endswith((".md", ".mdx"))
    if declared_at(document.path, text, start) or (is_markdown and _HEADING.match(text, start)):
        return []
    *above, line = text[max(0, start - 16_000) : line_at(text, start)[1]].rsplit(b"\n", _LOOK_BACK)
    depth = len(line) - len(line.lstrip())
    for line in reversed(above):
        start, number = start - len(line) - 1, number - 1
        if is_markdown:
            if _HEADING.match(line):
                return lines_from(text, start, number, 1, len(text))
        elif depth == 0:
            break
        elif (bare := line.lstrip()) and len(line) - len(bare) < depth and not _NO_BLOCK_START.match(bare):
            declared = declared_at(document.path, text, start)
            if declared and declared[0] is not Mark.VALUE and line_at(text, start)[0] == start:
                return lines_from(text, start, number, 1, len(text))
            depth = len(line) - len(bare)
    return []
