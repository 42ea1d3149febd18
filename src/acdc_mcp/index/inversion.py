"""Turns the words of many files into sorted postings, with numpy doing the work that is per occurrence.

Python touches an occurrence once, to number its spelling. Folding, splitting and stemming happen once for each
distinct spelling. The arrays named `entries` hold a term's number in their high 32 bits and a posting in the low 32,
so one sort orders them by term and then by file.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import count

import numpy as np
from numpy.typing import NDArray

from acdc_mcp.index import analysis
from acdc_mcp.index.postings import DOC_SHIFT, FREQUENCY_SHIFT, MAX_FREQUENCY, ZONE_SHIFT, Packed, frequencies
from acdc_mcp.index.vocabulary import Field, vocabulary_sections

Entries = NDArray[np.uint64]
Numbers = NDArray[np.uint32]

_END = b"."
"""Follows the pieces of each spelling. It is in no word, and has no stems."""
_remembered_stems = lru_cache(maxsize=100_000)(analysis.stems)
"""A worker meets most short pieces again in its next segment. Long ones are data, and would fill its memory."""
_LONGEST_REMEMBERED = 16


class Inverter:
    def __init__(self) -> None:
        self._spellings: defaultdict[bytes, int] = defaultdict(count().__next__)
        self._spelling_by_occurrence = array("I")
        self._run_lengths: list[int] = []
        self._posting_by_run: list[int] = []

    @property
    def occurrences(self) -> int:
        return len(self._spelling_by_occurrence)

    @property
    def spellings(self) -> int:
        return len(self._spellings)

    def add_text(self, doc: int, zone: int, words: list[bytes]) -> None:
        self._add(words, doc << DOC_SHIFT | 1 << FREQUENCY_SHIFT | 1 << zone + ZONE_SHIFT)

    def add_marked(self, doc: int, mark: int, words: list[bytes]) -> None:
        self._add(words, doc << DOC_SHIFT | int(mark))

    def _add(self, words: list[bytes], posting: int) -> None:
        self._spelling_by_occurrence.fromlist(list(map(self._spellings.__getitem__, words)))
        self._run_lengths.append(len(words))
        self._posting_by_run.append(posting)

    def sections(self) -> Iterator[tuple[str, bytes]]:
        """The sections of both fields. This empties the inverter, to keep the peak of memory low."""
        spellings = list(self._spellings)
        self._spellings.clear()
        spelling_by_posting, postings = _merge(self._take_entries())

        words, word_by_spelling = _number_in_order(analysis.fold_all(spellings))
        yield from _field_sections(Field.WORD, words, _entries(word_by_spelling[spelling_by_posting], postings))
        del words

        stems, stem_numbers, stem_counts = _stem_all(spellings)
        del spellings
        positions, repeats = _expand(spelling_by_posting, stem_counts)
        yield from _field_sections(Field.STEM, stems, _entries(stem_numbers[positions], postings.repeat(repeats)))

    def _take_entries(self) -> Entries:
        spellings, self._spelling_by_occurrence = self._spelling_by_occurrence, array("I")
        postings = np.array(self._posting_by_run, np.uint32).repeat(self._run_lengths)
        return _entries(np.frombuffer(spellings, np.uint32), postings)


def _entries(terms: Numbers, postings: Packed) -> Entries:
    halves = np.empty((len(terms), 2), "<u4")
    halves[:, 0], halves[:, 1] = postings, terms
    return halves.view("<u8").ravel()


def _merge(entries: Entries) -> tuple[Numbers, Packed]:
    """Sorts entries and joins those of one term and file: frequencies add up, zones and marks unite."""
    entries.sort()
    postings, terms = entries.view("<u4").reshape(-1, 2).T
    is_first = np.ones(len(entries), np.bool_)
    is_first[1:] = (entries[1:] ^ entries[:-1]) >= 1 << DOC_SHIFT
    firsts = np.flatnonzero(is_first)
    united = np.bitwise_or.reduceat(postings, firsts) & ~np.uint32(MAX_FREQUENCY << FREQUENCY_SHIFT)
    summed = np.add.reduceat(frequencies(postings), firsts, dtype=np.uint32)
    return terms[firsts], np.bitwise_or(united, np.minimum(summed, MAX_FREQUENCY) << FREQUENCY_SHIFT)


def _number_in_order(terms: list[bytes]) -> tuple[list[bytes], Numbers]:
    """The distinct terms in sorted order, and each given term's place among them."""
    order = np.array(sorted(range(len(terms)), key=terms.__getitem__), np.intp)
    ordered = np.array(terms, object)[order]
    is_first = np.ones(len(terms), np.bool_)
    is_first[1:] = ordered[1:] != ordered[:-1]
    places = np.empty(len(terms), np.uint32)
    places[order] = np.cumsum(is_first) - 1
    return ordered[is_first].tolist(), places


def _expand(owners: Numbers, counts: NDArray[np.int32]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Given a flat list with `counts[n]` items for owner n: the positions of these owners' items, and their counts."""
    repeats = counts[owners]
    starts = (np.cumsum(counts, dtype=np.int32) - counts)[owners]
    positions = (starts - (np.cumsum(repeats, dtype=np.int32) - repeats)).repeat(repeats)
    positions += np.arange(len(positions), dtype=np.int32)
    return positions, repeats


def _stem_all(spellings: list[bytes]) -> tuple[list[bytes], Numbers, NDArray[np.int32]]:
    """The sorted stems; the stem numbers of all spellings in one flat list; how many each spelling has."""
    pieces: defaultdict[bytes, int] = defaultdict(count(1).__next__, {_END: 0})
    piece_numbers = array("I")
    for at in range(0, len(spellings), 5000):
        joined = (b" %s " % _END).join([*spellings[at : at + 5000], b""])
        piece_numbers.fromlist(list(map(pieces.__getitem__, joined.replace(b"_", b" ").split())))
    distinct: defaultdict[bytes, int] = defaultdict(count().__next__)
    unsorted_numbers, counts = array("I"), array("i")
    for piece in pieces:
        found = _remembered_stems(piece) if len(piece) <= _LONGEST_REMEMBERED else analysis.stems(piece)
        unsorted_numbers.extend(map(distinct.__getitem__, found))
        counts.append(len(found))
    unsorted = list(distinct)
    del pieces, distinct
    stems, places = _number_in_order(unsorted)
    stem_numbers = places[np.frombuffer(unsorted_numbers, np.uint32)]
    owners = np.frombuffer(piece_numbers, np.uint32)
    positions, repeats = _expand(owners, np.frombuffer(counts, np.int32))
    ends = np.cumsum(repeats, dtype=np.int32)[owners == 0]
    return stems, stem_numbers[positions], np.diff(ends, prepend=np.int32(0))


def _field_sections(field: Field, terms: list[bytes], entries: Entries) -> Iterator[tuple[str, bytes]]:
    term_by_posting, postings = _merge(entries)
    starts = np.append(0, np.cumsum(np.bincount(term_by_posting, minlength=len(terms))))
    return vocabulary_sections(field, terms, starts, postings)
