"""Chooses the lines that best show why each hit of a page matches.

The zones that hold most of the query are copied side by side, for all hits together. One search of that text for each
term, and a few passes of numpy, then score every line. Only the leading lines of each hit are looked at one by one.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Prefix

from acdc_mcp.index import postings
from acdc_mcp.index.declarations import declared_at
from acdc_mcp.index.documents import Document
from acdc_mcp.index.postings import Mark, Packed
from acdc_mcp.records import Record
from acdc_mcp.search.accents import spellings
from acdc_mcp.search.results import Span
from acdc_mcp.search.scoring import TermMatches

Offsets = NDArray[np.intp]

_READ_BYTES = 16_000
"""The most that is read of one file, unless its best zone alone is longer."""
_MOST_NEEDLES = 16
_FINALISTS = 24
_NEIGHBOURS = 2
_DECLARED_GAIN = 1.5
_GAP = b"\n" * (1 + _NEIGHBOURS)
"""Between two zones, so that the lines of one are no neighbours of the other's."""
_BOILERPLATE = re.compile(
    rb"\s*(?:import\b|from \S+ import|#\s*include|(?:pub )?use [\w:\\{]|using [\w.]+;|package |require\b|namespace )"
    rb"|.{0,40}(?:Copyright|SPDX|Licensed|require\()"
)


class _Needle(Record):
    """What a term's spellings start with: `queri` and `query` give `quer`."""

    text: bytes
    share: float
    """Its term's share of the importance of all the query's terms."""
    row: int
    """Its term's place in the query."""


def best_lines(
    documents: Sequence[Document], matches: Sequence[TermMatches], packed: Packed, counts: Sequence[int]
) -> list[list[Span]]:
    """For each file, where the terms are in up to `counts` of its lines. `packed` has postings by term, then file."""
    needles = _needles(matches, packed)
    if not needles:
        return [[] for _ in documents]
    shares, packed = np.array([each.share for each in needles]), packed[[each.row for each in needles]]
    pieces = list(_best_zones(documents, shares, packed))
    texts = [documents[place].text[start:end] + _GAP for place, start, end in pieces]
    text, piece_starts = b"".join(texts), np.cumsum([0, *map(len, texts)])
    lowered, line_ends = text.lower(), (np.frombuffer(text, np.uint8) == ord("\n")).nonzero()[0]

    # Each line gets a bit for each needle that it holds, and the match of the weightiest.
    bits, matches_by_line = np.zeros(len(line_ends), np.uint16), np.zeros((len(line_ends), 2), np.intp)
    for number, needle in reversed(list(enumerate(needles))):
        offsets = _offsets(text, lowered, needle.text)[::-1]  # so that a line's first is written last
        its_lines = line_ends.searchsorted(offsets)
        bits[its_lines] |= 1 << number
        matches_by_line[its_lines] = offsets[:, None] + (0, len(needle.text))
    lines = (bits != 0).nonzero()[0]
    near = np.bitwise_or.reduce(bits.take(lines + np.arange(-_NEIGHBOURS, _NEIGHBOURS + 1)[:, None], mode="clip"))
    piece_by_line = piece_starts.searchsorted(line_ends[lines], "right") - 1
    place_by_piece, start_by_piece, _ = np.array(pieces, np.intp).reshape(-1, 3).T
    places = place_by_piece[piece_by_line]
    spans = matches_by_line[lines] + (start_by_piece - piece_starts[:-1])[piece_by_line, None]

    # These are by line, then by needle. A needle counts only in the files that hold its term.
    needle_bits = 1 << np.arange(len(needles))
    is_held = (postings.zones(packed) != 0).T[places]
    holds = (bits[lines, None] & needle_bits != 0) & is_held
    scores = holds @ shares + ((near[:, None] & needle_bits != 0) & is_held) @ shares / 2
    may_declare = holds & (packed & int(Mark.TYPE | Mark.FUNCTION) != 0).T[places]
    bounds = np.where(holds.any(axis=1), scores + _DECLARED_GAIN * (may_declare @ shares), 0)

    order = np.lexsort((-bounds, places))
    firsts = places[order].searchsorted(np.arange(len(documents) + 1)).tolist()
    chosen = []
    for place, document in enumerate(documents):
        finalists = order[firsts[place] : firsts[place + 1]][:_FINALISTS]
        rows = zip(*(each[finalists].tolist() for each in (bounds, scores, spans, holds)), strict=True)
        chosen.append(_choose(document, needles, rows, counts[place]))
    return chosen


def _needles(matches: Sequence[TermMatches], packed: Packed) -> list[_Needle]:
    """Of the terms that some of the files hold in their text. The weightiest come first."""
    total = sum(each.importance for each in matches if not each.term.stands_for) or 1
    by_text: dict[bytes, _Needle] = {}
    held = np.flatnonzero(postings.zones(packed).any(axis=1)).tolist()
    for row in sorted(held, key=lambda row: -matches[row].importance):
        text, spelled = matches[row].term.text, matches[row].term.spelled
        text = text[: Prefix.similarity(text, spelled) or None] if spelled.isalpha() else text
        by_text.setdefault(text, _Needle(text, matches[row].importance / total, row))
    return list(islice(by_text.values(), _MOST_NEEDLES))


def _best_zones(
    documents: Sequence[Document], shares: NDArray[np.float64], packed: Packed
) -> Iterator[tuple[int, int, int]]:
    """A file's place, and the start and end of one of its zones. Those with under half of the best one's score go."""
    is_in_zone = np.unpackbits(postings.zones(packed)[:, :, None], axis=2, bitorder="little")
    for place, scores in enumerate((is_in_zone.T @ shares).T.tolist()):
        text = documents[place].text
        ranked = sorted(range(postings.ZONES), key=lambda zone: (-scores[zone], zone == 0))  # the first has the imports
        most = max(1, postings.ZONES * _READ_BYTES // max(len(text), 1))
        for zone in sorted(ranked[:most]):
            if scores[zone] > scores[ranked[0]] / 2:
                start, end = (postings.zone_start(text, 0, len(text), each) for each in (zone, zone + 1))
                yield place, start, end


def _offsets(text: bytes, lowered: bytes, needle: bytes) -> Offsets:
    """Where a needle is, in any letter case. One of under four letters must start a part of a word."""
    if not needle.isascii():
        return np.array([match.start() for match in _in_any_spelling(needle).finditer(text)], np.intp)
    between = lowered.split(needle)[:-1]
    offsets: Offsets = (np.fromiter(map(len, between), np.intp, len(between)) + len(needle)).cumsum() - len(needle)
    if len(needle) >= 4:
        return offsets
    # The subtractions wrap around, so that one comparison tests a range of bytes.
    original, lower = np.frombuffer(text, np.uint8), np.frombuffer(lowered, np.uint8)
    is_kept = (original[offsets] != lower[offsets]) | (lower[offsets - 1] - ord("a") >= 26)
    if len(needle) < 3:  # and nearly end it
        after = offsets + len(needle)
        is_kept &= (original[after] - ord("a") >= 26) | (original[after + 1] - ord("a") >= 26)
    kept: Offsets = offsets[is_kept]
    return kept


@lru_cache(maxsize=64)
def _in_any_spelling(needle: bytes) -> re.Pattern[bytes]:
    choices = []
    for letter in re.findall("ss|.", needle.decode()):
        cases = {letter, letter.upper(), *("ßẞ" if letter == "ss" else "")}
        forms = sorted(form for case in cases for form in spellings(case.encode()))
        choices.append(b"(?:%s)" % b"|".join(map(re.escape, forms)))
    return re.compile(b"".join(choices))


def _choose(
    document: Document, needles: list[_Needle], lines: Iterator[tuple[float, float, list[int], list[bool]]], count: int
) -> list[Span]:
    """A declaration named for the terms gains, and imports and licences lose.

    The lines come with the most that each could then score, highest first, so the first few usually settle it.
    """
    text, scored = document.text, list[tuple[float, Span]]()
    for bound, score, (first, last), holds in lines:
        if not bound or (scored[count - 1 :] and scored[count - 1][0] >= bound - 1e-9):
            break
        start = text.rfind(b"\n", 0, first) + 1
        if _BOILERPLATE.match(text, start):
            score /= 5
        elif bound > score and (declared := declared_at(document.typed_path, text, start)):
            name = b"" if declared[0] is Mark.VALUE else declared[1].lower()
            in_name = (each for each, is_held in zip(needles, holds, strict=True) if is_held and each.text in name)
            score += _DECLARED_GAIN * sum(each.share for each in in_name)
        scored.append((score, (first, last)))
        scored.sort(key=lambda each: -each[0])
    return [span for score, span in scored[:count] if score >= scored[0][0] / 2]
