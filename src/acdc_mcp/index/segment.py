"""One segment: a single immutable file, read through a shared memory map.

Format v1, little-endian. Sections start at multiples of eight bytes. After them comes a JSON object that gives each
section's start and end, and then the length of that JSON as a u32.

    text     "\\n", then the text of each file
    paths    "\\n", then each file's path followed by "\\n"
    docs     a `DOC_ROW` for each file, skipped ones included
    word.*   whole words: see `vocabulary`
    stem.*   stems of the words' parts
"""

import json
import mmap
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from acdc_mcp.index.documents import Content, Document
from acdc_mcp.index.postings import ALL_ZONES, zone_start
from acdc_mcp.index.vocabulary import Field, Vocabulary

DOC_ROW = np.dtype(
    [
        ("size", "<u8"),  # bytes in git
        ("text_start", "<u4"),  # from the start of the segment file
        ("text_end", "<u4"),
        ("path_start", "<u4"),  # from the start of `paths`
        ("length", "<u4"),  # words
        ("checksum", "<u4"),  # CRC-32 of the text, to spot copies
        ("roles", "<u2"),
        ("content", "<u2"),
    ]
)


class Segment:
    """The map, and with it one descriptor, lives as long as anything refers to the segment."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as stream:
            self.file = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        directory = self.file[-4 - int.from_bytes(self.file[-4:], "little") : -4]
        sections = {name: slice(*span) for name, span in json.loads(directory).items()}
        self._paths = sections["paths"]
        self.docs = np.frombuffer(memoryview(self.file)[sections["docs"]], DOC_ROW)
        self.vocabularies = {field: Vocabulary(self.file, sections, field) for field in Field}
        self._text_starts = self.docs["text_start"]
        self._text_ends = self.docs["text_end"]
        self._path_starts = self.docs["path_start"]

    def path(self, doc: int) -> str:
        start = self._paths.start + self._path_starts.item(doc)
        return self.file[start : self.file.find(b"\n", start)].decode()

    def paths(self) -> list[str]:
        return self.file[self._paths].decode().split("\n")[1:-1]

    def paths_hold(self, text: str) -> bool:
        return self.file.find(text.encode(), self._paths.start, self._paths.stop) >= 0

    def doc_at(self, path: str) -> int | None:
        found = self.file.find(f"\n{path}\n".encode(), self._paths.start, self._paths.stop)
        return None if found < 0 else int(np.searchsorted(self._path_starts, found + 1 - self._paths.start))

    def span(self, doc: int) -> tuple[int, int]:
        """Where in `file` the text is."""
        return self._text_starts.item(doc), self._text_ends.item(doc)

    def zone_spans(self, doc: int, zones: int) -> Iterator[tuple[int, int]]:
        """Where in `file` each unbroken, non-empty run of these zones is."""
        start, end = self.span(doc)
        zones &= ALL_ZONES
        while zones:
            lowest = zones & -zones
            carried = zones + lowest  # the carry clears the run and lands just above it
            first = zone_start(self.file, start, end, lowest.bit_length() - 1)
            last = zone_start(self.file, start, end, (carried & -carried).bit_length() - 1)
            if first < last:
                yield first, last
            zones &= carried

    def document(self, doc: int) -> Document:
        start, end = self.span(doc)
        size, *_, content = self.docs.item(doc)
        return Document(self.path(doc), size, Content(content), self.file[start:end])
