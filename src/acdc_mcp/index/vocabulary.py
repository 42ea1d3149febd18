"""One field's terms in one segment, and their postings.

Sections, each named with the field in front:

    terms           "\\n", then each term in sorted order followed by "\\n"
    fence_keys      u64: the first eight bytes of every 16th term, to bisect
    fence_starts    u32: where in `terms` the newline before every 16th term is, then where the last one is
    posting_starts  u32: where each term's postings start, then their total
    postings        u32: see `postings`; by term, then by file
    trigrams        words only. 4,096 rows of bits: bit B of row R is set if block B, of 256 terms, holds three
                    bytes that hash to R. A substring can only be in the blocks whose bit is set in all of its rows
    fivegrams       the same for five bytes, which rules out far more blocks. Older segments have none
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import StrEnum
from itertools import islice
from mmap import mmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from acdc_mcp.index.postings import DOC_SHIFT, Packed
from acdc_mcp.records import Record

_FENCE = 16
_FENCES_A_BLOCK = 16
_ROW_BITS = 12
_MOST_WORDS = 4000
_ENOUGH_ROWS = 10
"""Each row rules out about half of the blocks, so a further one seldom pays for reading it."""

Search = Callable[[Any, int, int], tuple[int, int] | None]
"""Finds the first match in a text, between two offsets."""


class Field(StrEnum):
    STEM = "stem"
    WORD = "word"


class Term(Record):
    """A term, in the two forms that a lookup needs in every segment."""

    key: int
    framed: bytes

    @classmethod
    def of(cls, text: bytes) -> "Term":
        return cls(_fence_key(text), b"\n" + text + b"\n")


class Fragment(Record):
    """Part of a word. A newline at either end ties it to that end of the word."""

    rows: frozenset[int]
    five_rows: frozenset[int]

    @classmethod
    def of(cls, text: bytes) -> "Fragment":
        return cls(*(frozenset(rows_of(text[:64]).tolist()) for rows_of in (_trigram_rows, _fivegram_rows)))


def _fence_key(term: bytes) -> int:
    return int.from_bytes(term[:8].ljust(8, b"\0"))


def _trigram_rows(text: bytes) -> NDArray[np.uint32]:
    # Overlapping four-byte reads; the shift in the multiplier pushes the fourth byte out.
    quads: NDArray[np.uint32] = np.ndarray(max(0, len(text) - 2), "<u4", text + b"\0", strides=(1,))
    return (quads * np.uint32(0x3779B1 << 8)) >> np.uint32(32 - _ROW_BITS)


def _fivegram_rows(text: bytes) -> NDArray[np.uint32]:
    eights: NDArray[np.uint64] = np.ndarray(max(0, len(text) - 4), "<u8", text + bytes(3), strides=(1,))
    return ((eights * np.uint64(0xB97F4A7C15 << 24)) >> np.uint64(64 - _ROW_BITS)).astype(np.uint32)


def _gram_table(blob: bytes, fence_starts: list[int], rows_of: Callable[[bytes], NDArray[np.uint32]]) -> bytes:
    edges = [*fence_starts[:-1:_FENCES_A_BLOCK], fence_starts[-1]]
    has_row = np.zeros((len(edges) - 1, 1 << _ROW_BITS), np.bool_)
    for block, rows in enumerate(has_row):
        rows[rows_of(blob[edges[block] : edges[block + 1] + 1])] = True
    return np.packbits(has_row.T, axis=1, bitorder="little").tobytes()


def _set_bits(bits: int) -> Iterator[int]:
    while bits:
        highest = bits.bit_length() - 1
        yield highest
        bits ^= 1 << highest


def vocabulary_sections(
    field: Field, terms: list[bytes], posting_starts: NDArray[np.intp], postings: Packed
) -> Iterator[tuple[str, bytes]]:
    """The sections for terms that are sorted already."""
    blob = b"\n".join([b"", *terms, b""]) if terms else b"\n"
    newlines = np.flatnonzero(np.frombuffer(blob, np.uint8) == ord("\n"))
    fence_starts = np.append(newlines[:-1:_FENCE], newlines[-1])
    yield f"{field}.terms", blob
    yield f"{field}.fence_keys", np.array([_fence_key(term) for term in terms[::_FENCE]], "<u8").tobytes()
    yield f"{field}.fence_starts", fence_starts.astype("<u4").tobytes()
    yield f"{field}.posting_starts", posting_starts.astype("<u4").tobytes()
    yield f"{field}.postings", postings.astype("<u4", copy=False).tobytes()
    yield f"{field}.trigrams", _gram_table(blob, fence_starts.tolist(), _trigram_rows) if field is Field.WORD else b""
    if field is Field.WORD:
        yield f"{field}.fivegrams", _gram_table(blob, fence_starts.tolist(), _fivegram_rows)


class Vocabulary:
    """Reads those sections in place.

    It uses memoryviews and not numpy: a search makes a few tiny reads in each of hundreds of segments, and one numpy
    call costs as much as a whole lookup.
    """

    def __init__(self, file: mmap | bytes, sections: Mapping[str, slice], field: Field) -> None:
        view = memoryview(file)
        self._file = file
        self._terms = sections[f"{field}.terms"]
        self._fence_keys = view[sections[f"{field}.fence_keys"]].cast("Q")
        self._fence_starts = view[sections[f"{field}.fence_starts"]].cast("I")
        self._posting_starts = view[sections[f"{field}.posting_starts"]].cast("I")
        self._postings = view[sections[f"{field}.postings"]].cast("I")
        self._trigrams = sections[f"{field}.trigrams"]
        self._fivegrams = sections.get(f"{field}.fivegrams")

    def postings(self, term: Term) -> memoryview | None:
        keys, starts, base = self._fence_keys, self._fence_starts, self._terms.start
        last = bisect_left(keys, term.key)
        fence = last - 1 if last else 0
        if last < len(keys) and keys[last] == term.key:  # the terms of several fences may start with these bytes
            last = bisect_right(keys, term.key, last)
        found = self._file.find(term.framed, base + starts[fence], base + starts[last] + 1)
        return None if found < 0 else self._postings_at(found, fence, last)

    def _postings_at(self, offset: int, first_fence: int, last_fence: int) -> memoryview:
        """Those of the term at this offset in the file, or after the newline there. It is between the two fences."""
        base, starts = self._terms.start, self._fence_starts
        fence = bisect_right(starts, offset - base, first_fence, last_fence) - 1
        number = fence * _FENCE + self._file[base + starts[fence] + 1 : offset + 1].count(b"\n")
        return self._postings[self._posting_starts[number] : self._posting_starts[number + 1]]

    def postings_starting(self, prefix: bytes) -> memoryview:
        """The postings of every term that starts with `prefix`. They lie side by side."""
        first, after_last = self._rank(prefix), self._rank(prefix + b"\xff")
        return self._postings[self._posting_starts[first] : self._posting_starts[after_last]]

    def commonest(self, count: int) -> dict[bytes, int]:
        """The terms that most files hold, each with its number of files."""
        files_by_term = np.diff(self._posting_starts)
        numbers = np.argsort(files_by_term, kind="stable")[-count:]
        return dict(zip(self._numbered(numbers), files_by_term[numbers].tolist(), strict=True))

    def marked(self, marks: int, is_wanted: NDArray[np.bool_]) -> list[bytes]:
        """The terms that have one of the marks in one of the wanted files."""
        postings = np.asarray(self._postings)
        places = np.flatnonzero(postings & marks) if is_wanted.any() else np.zeros(0, np.intp)
        places = places[is_wanted[postings[places] >> DOC_SHIFT]]
        return self._numbered(np.unique(np.searchsorted(self._posting_starts, places, "right") - 1))

    def _numbered(self, numbers: NDArray[np.intp]) -> list[bytes]:
        terms = self._file[self._terms]
        newlines = np.flatnonzero(np.frombuffer(terms, np.uint8) == ord("\n"))
        spans = zip((newlines[numbers] + 1).tolist(), newlines[numbers + 1].tolist(), strict=True)
        return [terms[start:end] for start, end in spans]

    def _rank(self, text: bytes) -> int:
        """How many terms sort before this text."""
        key = _fence_key(text)
        low = bisect_left(self._fence_keys, key)
        high = bisect_right(self._fence_keys, key, low)
        fence = bisect_left(range(high), text, low, key=self._term_at_fence) - 1
        if fence < 0:
            return 0
        return fence * _FENCE + bisect_left(self._between_fences(fence, fence + 1).split(), text)

    def _term_at_fence(self, fence: int) -> bytes:
        start = self._terms.start + self._fence_starts[fence] + 1
        return self._file[start : self._file.find(b"\n", start)]

    def terms_ending(self, suffix: bytes) -> list[bytes]:
        """The terms that end with `suffix`, in order."""
        ending, found = suffix + b"\n", []
        for block in sorted(_set_bits(self.blocks_with(Fragment.of(ending)))):
            terms, at = self._between_fences(block * _FENCES_A_BLOCK, (block + 1) * _FENCES_A_BLOCK), 0
            while (at := terms.find(ending, at + 1)) >= 0:
                found.append(terms[terms.rfind(b"\n", 0, at) + 1 : at + len(suffix)])
        return found

    def postings_matching(self, search: Search, blocks: int) -> list[memoryview] | None:
        """Those of each word in these blocks in which a match starts. None if reading the files would be quicker."""
        found: list[memoryview] = []
        terms, base, starts = self._file, self._terms.start, self._fence_starts
        for block in _set_bits(blocks):
            first = block * _FENCES_A_BLOCK
            last = min(first + _FENCES_A_BLOCK, len(starts) - 1)
            at, end = base + starts[first] + 1, base + starts[last] + 1
            while at < end and (match := search(terms, at, end)):
                found.append(self._postings_at(match[0], first, last))
                at = terms.find(b"\n", match[0]) + 1
            if len(found) > _MOST_WORDS:
                return None
        return found

    def blocks_with(self, *fragments: Fragment) -> int:
        """A bit for each block that may hold all of the fragments."""
        blocks = (1 << -(-len(self._fence_keys) // _FENCES_A_BLOCK)) - 1
        for each in fragments:
            if self._fivegrams:
                blocks = self._with_rows(blocks, self._fivegrams, each.five_rows)
            if not self._fivegrams or len(each.five_rows) < _ENOUGH_ROWS:
                blocks = self._with_rows(blocks, self._trigrams, each.rows)
        return blocks

    def _with_rows(self, blocks: int, table: slice, rows: Iterable[int]) -> int:
        width = (table.stop - table.start) >> _ROW_BITS
        for row in islice(rows, _ENOUGH_ROWS):
            if not (width and blocks):
                break
            at = table.start + row * width
            blocks &= int.from_bytes(self._file[at : at + width], "little")
        return blocks

    def _between_fences(self, first: int, last: int) -> bytes:
        base, starts = self._terms.start, self._fence_starts
        return self._file[base + starts[first] : base + starts[min(last, len(starts) - 1)] + 1]

    def terms(self, prefix: bytes = b"") -> list[bytes]:
        """The terms that start with `prefix`, in order."""
        first = max(bisect_left(self._fence_keys, _fence_key(prefix)) - 1, 0)
        last = bisect_right(self._fence_keys, _fence_key(prefix + b"\xff" * 8), first)
        return [term for term in self._between_fences(first, last).split() if term.startswith(prefix)]
