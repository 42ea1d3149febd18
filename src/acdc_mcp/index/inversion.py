"""Turns the words of many files into sorted postings, with numpy doing the work that is per occurrence.

Text is taken a megabyte at a time, so that the arrays stay in the processor's cache. Folding, splitting and stemming
happen at the end, once for each distinct spelling. The arrays named `entries` hold a term's number in their high 32
bits and a posting in the low 32, so one sort orders them by term and then by file.
"""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from acdc_mcp.index import analysis
from acdc_mcp.index.numbering import Numbering, Numbers
from acdc_mcp.index.postings import (
    DOC_SHIFT,
    FREQUENCY_SHIFT,
    MAX_DOCS,
    MAX_FREQUENCY,
    ZONE_SHIFT,
    ZONES,
    Packed,
    frequencies,
    zone_start,
)
from acdc_mcp.index.vocabulary import Field, vocabulary_sections

Entries = NDArray[np.uint64]

_BATCH_BYTES = 1 << 20
_BATCH_SPELLINGS = 40_000


class Inverter:
    def __init__(self) -> None:
        self._spellings = Numbering()
        self._entries: list[Entries] = []
        self._words_by_doc = np.zeros(MAX_DOCS, np.uint32)
        self.occurrences = 0
        # The batch is made of runs of text. All words of a run get the same posting.
        self._batch = bytearray()
        self._run_starts: list[int] = []
        self._posting_by_run: list[int] = []

    @property
    def spellings(self) -> int:
        """The distinct words so far. Like `occurrences`, it leaves out the batch that is being filled."""
        return len(self._spellings)

    def add_marked(self, doc: int, mark: int, words: bytes) -> None:
        self._run_starts.append(len(self._batch))
        self._posting_by_run.append(doc << DOC_SHIFT | int(mark))
        self._batch += words + b" "

    def add_text(self, doc: int, text: bytes) -> None:
        for zone in range(ZONES):
            if (start := zone_start(text, 0, len(text), zone)) == len(text):
                break
            self._run_starts.append(len(self._batch) + start)
            self._posting_by_run.append(doc << DOC_SHIFT | 1 << FREQUENCY_SHIFT | 1 << zone + ZONE_SHIFT)
        self._batch += text
        if len(self._batch) >= _BATCH_BYTES:
            self._invert_batch()

    def _invert_batch(self) -> None:
        spellings, starts = self._spellings.of_text(analysis.spaced(bytes(self._batch)))
        run_edges = starts.searchsorted([*self._run_starts, len(self._batch)])
        words_by_run = (run_edges[1:] - run_edges[:-1]).astype(np.uint32)
        posting_by_run = np.array(self._posting_by_run, np.uint32)
        np.add.at(self._words_by_doc, posting_by_run >> DOC_SHIFT, words_by_run * frequencies(posting_by_run))
        self._entries.append(_entries(*_merge(_entries(spellings, posting_by_run.repeat(words_by_run)))))
        self.occurrences += len(spellings)
        self._batch, self._run_starts, self._posting_by_run = bytearray(), [], []

    def words_by_doc(self) -> Numbers:
        """How many words each file's text has."""
        self._invert_batch()
        return self._words_by_doc

    def sections(self) -> Iterator[tuple[str, bytes]]:
        """The sections of both fields. This empties the inverter, to keep the peak of memory low."""
        if self._batch:
            self._invert_batch()
        spellings = self._spellings.take_words()
        postings, spelling_by_posting = np.concatenate(self._entries).view("<u4").reshape(-1, 2).T
        self._entries.clear()

        words, word_by_spelling = _number_in_order(analysis.fold_all(spellings))
        yield from _field_sections(Field.WORD, words, _entries(word_by_spelling[spelling_by_posting], postings))
        del words

        stems, stem_numbers, stem_counts = _stem_all(spellings)
        del spellings
        positions, repeats = _expand(spelling_by_posting, stem_counts)
        yield from _field_sections(Field.STEM, stems, _entries(stem_numbers[positions], postings.repeat(repeats)))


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
    pieces, piece_numbers, piece_counts = _split_all(spellings)
    stems_by_piece = analysis.stems_of_each(pieces)
    del pieces
    distinct = Numbering()
    unsorted_numbers = distinct.of_words(list(chain.from_iterable(stems_by_piece)))
    stem_counts = np.fromiter(map(len, stems_by_piece), np.int32, len(stems_by_piece))
    del stems_by_piece
    stems, places = _number_in_order(distinct.take_words())
    positions, repeats = _expand(piece_numbers, stem_counts)
    stems_before_piece = np.append(np.int32(0), np.cumsum(repeats, dtype=np.int32))
    stems_before_spelling = stems_before_piece[np.append(0, np.cumsum(piece_counts))]
    return stems, places[unsorted_numbers][positions], np.diff(stems_before_spelling)


def _split_all(spellings: list[bytes]) -> tuple[list[bytes], Numbers, NDArray[np.intp]]:
    """The distinct pieces between underscores; those of all spellings in one flat list; how many each spelling has."""
    pieces = Numbering()
    numbers, counts = [np.zeros(0, np.uint32)], [np.zeros(0, np.intp)]
    for at in range(0, len(spellings), _BATCH_SPELLINGS):
        lines = b"\n".join([b"", *spellings[at : at + _BATCH_SPELLINGS], b""]).replace(b"_", b" ")
        its_numbers, starts = pieces.of_text(lines)
        numbers.append(its_numbers)
        counts.append(np.diff(starts.searchsorted(np.flatnonzero(np.frombuffer(lines, np.uint8) == ord("\n")))))
    return pieces.take_words(), np.concatenate(numbers), np.concatenate(counts)


def _field_sections(field: Field, terms: list[bytes], entries: Entries) -> Iterator[tuple[str, bytes]]:
    term_by_posting, postings = _merge(entries)
    starts = np.append(0, np.cumsum(np.bincount(term_by_posting, minlength=len(terms))))
    return vocabulary_sections(field, terms, starts, postings)
