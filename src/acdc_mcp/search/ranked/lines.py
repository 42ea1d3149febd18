"""Finds the lines of one file that hold a query's terms, and scores them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz.distance import Prefix

from acdc_mcp.index import postings
from acdc_mcp.index.declarations import declared_at
from acdc_mcp.index.documents import Document
from acdc_mcp.index.postings import Mark
from acdc_mcp.search.accents import spellings
from acdc_mcp.search.scoring import TermMatches

_READ_BYTES = 24_000
_MOST_NEEDLES = 8
_MOST_LINES_A_NEEDLE = 40
_FINALISTS = 24
_NEIGHBOURS = 2
_BOILERPLATE = re.compile(
    rb"\s*(?:import\b|from \S+ import|#\s*include|(?:pub )?use [\w:\\{]|using [\w.]+;|package |require\b|namespace )"
    rb"|.{0,40}(?:Copyright|SPDX|Licensed|require\()"
)


@dataclass(frozen=True)
class Needle:
    """What to look for, for one term."""

    text: bytes
    share: float
    """Of the query's importance."""
    row: int
    """Its place in the query."""


@dataclass(slots=True)
class ScoredLine:
    start: int
    match: tuple[int, int]
    rows: list[int]
    share: float = 0
    score: float = 0


@dataclass(frozen=True)
class Reading:
    document: Document
    lines: list[ScoredLine]
    """Best first."""


def needles_of(matches: Sequence[TermMatches]) -> list[Needle]:
    """A needle is what a term's spellings start with: `queri` and `query` give `quer`. The weightiest come first."""
    total = sum(each.importance for each in matches if not each.term.stands_for) or 1
    needles = []
    for row, each in enumerate(matches):
        text, spelled = each.term.text, each.term.spelled
        text = text[: Prefix.similarity(text, spelled) or None] if spelled.isalpha() else text
        needles.append(Needle(text, each.importance / total, row))
    return sorted(needles, key=lambda needle: -needle.share)


def read(document: Document, needles: Sequence[Needle], zones_by_row: Sequence[int]) -> Reading:
    held = list({each.text: each for each in reversed(needles) if zones_by_row[each.row]}.values())[::-1][
        :_MOST_NEEDLES
    ]
    lines = _lines_with(document.text, held, zones_by_row)
    share_by_row = {needle.row: needle.share for needle in held}
    finalists = _score_by_neighbours(lines, share_by_row)
    for line in finalists:
        _adjust(line, document, held)
    finalists.sort(key=lambda line: -line.score)
    return Reading(document, finalists)


def _score_by_neighbours(lines: dict[int, ScoredLine], share_by_row: dict[int, float]) -> list[ScoredLine]:
    """The lines that hold most, each gaining a little for the other terms just above and below it."""
    best = sorted(lines.items(), key=lambda item: (-item[1].share, item[0]))[:_FINALISTS]
    for number, line in best:
        around: set[int] = set()
        for near in range(number - _NEIGHBOURS, number + _NEIGHBOURS + 1):
            if near in lines:
                around.update(lines[near].rows)
        line.score = line.share + sum(map(share_by_row.__getitem__, around)) / 2
    return [line for _, line in best]


def _adjust(line: ScoredLine, document: Document, held: Sequence[Needle]) -> None:
    """A declaration named for the terms gains. Imports and licences lose."""
    if _BOILERPLATE.match(document.text, line.start):
        line.score /= 5
    elif (declared := declared_at(document.typed_path, document.text, line.start)) and declared[0] is not Mark.VALUE:
        name = declared[1].lower()
        line.score += 1.5 * sum(needle.share for needle in held if needle.row in line.rows and needle.text in name)


def _best_spans(text: bytes, held: Sequence[Needle], zones_by_row: Sequence[int]) -> list[tuple[int, int]]:
    """All of a small file; of a large one, the zones that hold most of the query."""
    if len(text) <= _READ_BYTES:
        return [(0, len(text))]
    zones = range(postings.ZONES)
    worth = [sum(each.share for each in held if zones_by_row[each.row] >> zone & 1) for zone in zones]
    chosen = sorted(zones, key=lambda zone: (-worth[zone], zone == 0))  # the first holds the imports
    return [
        (postings.zone_start(text, 0, len(text), zone), postings.zone_start(text, 0, len(text), zone + 1))
        for zone in chosen[: max(1, postings.ZONES * _READ_BYTES // len(text))]
    ]


def _lines_with(text: bytes, held: Sequence[Needle], zones_by_row: Sequence[int]) -> dict[int, ScoredLine]:
    """By a number that rises by one from line to line within a span."""
    found: dict[int, ScoredLine] = {}
    for start, end in _best_spans(text, held, zones_by_row):
        original = text[start:end]
        lowered = original.lower()
        for needle in held:
            number, counted, at = start, 0, 0
            wanted, row, share = needle.text, needle.row, needle.share
            finder = _careful_finder(wanted) if len(wanted) < 4 or not wanted.isascii() else None
            for _ in range(_MOST_LINES_A_NEEDLE):  # the first occurrence in each line
                if finder is None or (len(wanted) == 3 and wanted.isascii()):
                    at = lowered.find(wanted, at)
                    while finder and at >= 0 and not finder.match(original, at):
                        at = lowered.find(wanted, at + 1)
                else:
                    at = match.start() if (match := finder.search(original, at)) else -1
                if at < 0:
                    break
                number, counted = number + lowered.count(b"\n", counted, at), at
                if line := found.get(number):
                    line.rows.append(row)
                    line.share += share
                else:
                    line_start = start + lowered.rfind(b"\n", 0, at) + 1
                    found[number] = ScoredLine(line_start, (start + at, start + at + len(wanted)), [row], share)
                at = lowered.find(b"\n", at)
    return found


@lru_cache(maxsize=64)
def _careful_finder(needle: bytes) -> re.Pattern[bytes]:
    """A short needle must start a part of a word. A non-ASCII one is tried in each letter case and spelling."""
    if needle.isascii():
        lower, first, rest = re.escape(needle), re.escape(needle[:1].upper()), re.escape(needle[1:])
        ending = rb"(?![a-z]{2})" if len(needle) < 3 else b""
        return re.compile(rb"(?:%s(?<![A-Za-z]%s)|%s(?i:%s))%s" % (lower, lower, first, rest, ending))
    letters = re.findall("ss|.", needle.decode())
    choices = []
    for letter in letters:
        cases = {letter, letter.upper(), *("ßẞ" if letter == "ss" else "")}
        forms = sorted(form for case in cases for form in spellings(case.encode()))
        choices.append(b"(?:%s)" % b"|".join(map(re.escape, forms)))
    return re.compile(b"".join(choices))
