"""A posting: 32 bits that say how one term occurs in one file.

    bits 20-31   the file's number in its segment
    bits 13-19   how often the term occurs in the text, at most 127
    bits  5-12   the zones that hold it
    bits  0-4    marks: what the file declares by that name, and whether its path holds the term

A file is cut at line ends into at most eight *zones* of about equal size. Terms that share a line share a zone, so
zones tell which part of a file an exact search must read, and how close together a query's terms are.
"""

from enum import IntFlag
from mmap import mmap

import numpy as np
from numpy.typing import NDArray

Packed = NDArray[np.uint32]
Zones = NDArray[np.uint8]
"""For each file, a bit for each of its zones."""

DOC_SHIFT = 20
MAX_DOCS = 1 << 12
FREQUENCY_SHIFT = 13
MAX_FREQUENCY = 127
ZONE_SHIFT = 5
ZONES = 8
ALL_ZONES = 0xFF
ALL_MARKS = 0x1F
_SMALLEST_ZONE = 512


class Mark(IntFlag):
    TYPE = 1
    FUNCTION = 2
    VALUE = 4
    FILE_NAME = 8
    FOLDER = 16


DECLARED = int(Mark.TYPE | Mark.FUNCTION | Mark.VALUE)


def frequencies(postings: Packed) -> Packed:
    counts: Packed = np.bitwise_and(postings >> FREQUENCY_SHIFT, MAX_FREQUENCY)
    return counts


def zones(postings: Packed) -> Zones:
    return (postings >> ZONE_SHIFT).astype(np.uint8)


def zones_by_doc(docs: NDArray[np.intp], postings: Packed, files: int) -> Zones:
    """Takes postings and their files, and unites the zones of each file. The other files get none."""
    found, missing = np.zeros(files, np.uint8), zones(postings)
    while len(docs):  # where a file repeats, one of its postings wins a round. `bitwise_or.at` is far slower
        found[docs] |= missing
        left = (missing & ~found.take(docs) != 0).nonzero()[0]
        docs, missing = docs.take(left), missing.take(left)
    return found


def zone_start(text: bytes | mmap, start: int, end: int, zone: int) -> int:
    """Where a zone of the file at `text[start:end]` begins. Zones past the last begin at `end`."""
    aim = start + zone * max(_SMALLEST_ZONE, (end - start + ZONES - 1) // ZONES)
    if aim >= end:
        return end
    return text.find(b"\n", aim - 1, end) + 1 if zone else start


def zone_sizes(starts: Packed, ends: Packed) -> NDArray[np.int64]:
    """For many files at once, the bytes from the aim of one zone to that of the next."""
    sizes: NDArray[np.int64] = np.maximum(_SMALLEST_ZONE, (ends - starts + (ZONES - 1)) // ZONES).astype(np.int64)
    return sizes
