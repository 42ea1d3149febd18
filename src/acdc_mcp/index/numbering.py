"""Gives each distinct word a number, without making a Python object for every occurrence.

A dictionary holds the numbers. Before it is asked, numpy finds the occurrences that repeat another one, and those take
their number from it. A repeat is proved by comparing bytes, so a collision of hashes costs time and nothing else.
"""

from collections import defaultdict
from itertools import count

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.uint32]
Offsets = NDArray[np.intp]

_WIDTHS = (8, 16, 32, 64)
"""Words are padded with zeros to the next of these, and compared as rows of 64-bit integers."""
_MASKS = {width: (np.tri(width + 1, width, -1, np.uint8) * np.uint8(0xFF)).view(np.uint64) for width in _WIDTHS}
"""Row N keeps the first N bytes."""
_MULTIPLIERS = np.array([pow(0x9E3779B97F4A7C15, power, 1 << 64) for power in range(1, 9)], np.uint64)
_FEW_WORDS = 2000
"""For fewer words than this, the dictionary alone is quicker than numpy."""


class Numbering:
    def __init__(self) -> None:
        self._numbers: defaultdict[bytes, int] = defaultdict(count().__next__)

    def __len__(self) -> int:
        return len(self._numbers)

    def take_words(self) -> list[bytes]:
        """The words, in the order of their numbers. This ends the numbering, to free its memory."""
        words = list(self._numbers)
        self._numbers.clear()
        return words

    def of_words(self, words: list[bytes]) -> Numbers:
        return np.fromiter(map(self._numbers.__getitem__, words), np.uint32, len(words))

    def of_text(self, text: bytes) -> tuple[Numbers, Offsets]:
        """The number of each word, and where it starts. The text holds only words, spaces and newlines."""
        padded = b" " + text + b" " * _WIDTHS[-1]
        is_word = np.frombuffer(padded, np.uint8) > ord(" ")
        edges = np.flatnonzero(is_word[1:] != is_word[:-1])
        starts, lengths = edges[::2].copy(), edges[1::2] - edges[::2]
        if len(starts) < _FEW_WORDS:
            return self.of_words(text.split()), starts
        numbers = np.empty(len(starts), np.uint32)
        for narrower, width in zip((0, *_WIDTHS), _WIDTHS, strict=False):
            chosen = np.flatnonzero((lengths > narrower) & (lengths <= width))
            # The windows overlap: one starts at each byte of the text.
            windows: NDArray[np.void] = np.ndarray(len(text), f"V{width}", padded, offset=1, strides=(1,))
            rows = windows[starts.take(chosen)].view(np.uint64).reshape(-1, width // 8)
            rows &= _MASKS[width].take(lengths.take(chosen), axis=0)
            numbers[chosen] = self._of_rows(rows)
        long = np.flatnonzero(lengths > _WIDTHS[-1])
        numbers[long] = self.of_words([text[start:end] for start, end in edges.reshape(-1, 2)[long].tolist()])
        return numbers, starts

    def _of_rows(self, rows: NDArray[np.uint64]) -> Numbers:
        size, columns = rows.shape
        bits = size.bit_length() + 1
        hashes = rows[:, 0] * _MULTIPLIERS[0] if columns == 1 else rows @ _MULTIPLIERS[:columns]
        slots = (hashes >> np.uint64(64 - bits)).view(np.int64)
        # All rows write their places into a table. The one that stays in a slot stands for the rows that equal it.
        places = np.arange(size, dtype=np.int32)
        table = np.empty(1 << bits, np.int32)
        table[slots] = places
        originals = table.take(slots).astype(np.intp)
        # Viewing a row's truth values as one integer is a quick `any`.
        differing = np.flatnonzero((rows != rows.take(originals, axis=0)).view(f"u{columns}").ravel() != 0)
        originals[differing] = differing
        asked = np.flatnonzero(originals == places)
        numbers = np.empty(size, np.uint32)
        numbers[asked] = self.of_words(rows.take(asked, axis=0).view(f"S{8 * columns}").ravel().tolist())
        return numbers.take(originals)
