"""One segment: a single immutable file, read through a shared memory map.

Format v1, little-endian. Sections start at multiples of eight bytes. After them comes a JSON object that gives each
section's start and end, and then the length of that JSON as a u32.

    text     "\\n", then the text of each file
    paths    "\\n", then each file's path followed by "\\n"
    docs     a `DOC_ROW` for each file, skipped ones included
    odd_case a byte for each file: whether it has a letter outside ASCII that folds into ASCII. Older segments have
             one byte for all of their files, or none
    word.*   whole words: see `vocabulary`
    stem.*   stems of the words' parts
"""

import json
import mmap
import os
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from acdc_mcp import system
from acdc_mcp.budget import Budget
from acdc_mcp.index.documents import Document, FileKind
from acdc_mcp.index.postings import ZONES, zone_start
from acdc_mcp.index.vocabulary import Field, Search, Vocabulary

DOC_ROW = np.dtype(
    [
        ("size", "<u8"),  # bytes in git
        ("text_start", "<u4"),  # from the start of the segment file
        ("text_end", "<u4"),
        ("path_start", "<u4"),  # from the start of `paths`
        ("length", "<u4"),  # words
        ("checksum", "<u4"),  # CRC-32 of the text, to spot copies
        ("roles", "<u2"),
        ("kind", "<u2"),
    ]
)


_STEP_BYTES, _CALL_BYTES = 1 << 16, 1 << 9
"""A scan looks at the clock after this much text, counting each call as some."""

Spans = NDArray[np.int64]
"""Runs of lines, in three rows: where each starts, an offset in its last line, and the end of its first file."""


class Segment:
    """The map lives as long as anything refers to the segment. One that is only in memory has no location."""

    @classmethod
    def open(cls, path: Path) -> "Segment":
        modified_ns = path.stat().st_mtime_ns
        return cls(system.map_file(path), path, modified_ns)

    def __init__(self, file: mmap.mmap | bytes, location: Path | None = None, modified_ns: int = 0) -> None:
        self.modified_ns = modified_ns
        self.location = location
        self.name = location.name if location else ""
        self.size = len(file)
        self._file, self._has_shrunk = file, False
        directory = self._file[-4 - int.from_bytes(self._file[-4:], "little") : -4]
        sections = {name: slice(*span) for name, span in json.loads(directory).items()}
        self._paths = sections["paths"]
        self.docs = np.frombuffer(memoryview(self._file)[sections["docs"]], DOC_ROW)
        flags = self._file[sections["odd_case"]] if "odd_case" in sections else b"\1"
        self.odd_case_flags = flags * len(self.docs) if len(flags) == 1 else flags
        self.vocabularies = {field: Vocabulary(self._file, sections, field) for field in Field}
        self._path_starts = self.docs["path_start"]

    def is_untouched(self) -> bool:
        """Whether its file is there as it was mapped. Reading a map whose file has shrunk kills the process."""
        try:
            status = os.stat(self.location or "")
        except OSError:
            return False
        self._has_shrunk |= status.st_size < self.size
        return status.st_size == self.size and status.st_mtime_ns == self.modified_ns

    def is_damaged(self) -> bool:
        """A file that was only deleted stays whole for those who have it mapped. One that had shrunk does not."""
        return self._has_shrunk or (self.location is not None and not self.is_untouched() and self.location.exists())

    def path(self, doc: int) -> str:
        start = self._paths.start + self._path_starts.item(doc)
        return self._file[start : self._file.find(b"\n", start)].decode()

    def paths(self) -> list[str]:
        return self._file[self._paths].decode().split("\n")[1:-1]

    @cached_property
    def path_hashes(self) -> NDArray[np.int64]:
        """A hash of each file's path. Python's hashes can be compared only within one process."""
        return np.fromiter(map(hash, self.paths()), np.int64, len(self.docs))

    def paths_hold(self, text: str) -> bool:
        return self._file.find(text.encode(), self._paths.start, self._paths.stop) >= 0

    def docs_at(self, path: str) -> Iterator[int]:
        framed, found = f"\n{path}\n".encode(), self._paths.start - 1
        while (found := self._file.find(framed, found + 1, self._paths.stop)) >= 0:
            yield int(np.searchsorted(self._path_starts, found + 1 - self._paths.start))

    def docs_ending(self, ending: str) -> Iterator[int]:
        """The files whose paths are this, or end with it after a slash."""
        wanted, found = f"{ending}\n".encode(), self._paths.start
        while (found := self._file.find(wanted, found + 1, self._paths.stop)) >= 0:
            if self._file[found - 1] in b"/\n":
                yield int(self._path_starts.searchsorted(found - self._paths.start, "right")) - 1

    def zones(self, doc: int, zones: int) -> Iterator[tuple[int, bytes]]:
        """For each zone whose bit is set: where in its file it starts, and its text."""
        _, start, end, *_ = self.docs.item(doc)
        for zone in range(ZONES):
            if zones >> zone & 1:
                first = zone_start(self._file, start, end, zone)
                yield first - start, self._file[first : zone_start(self._file, start, end, zone + 1)]

    def scan(self, spans: Spans, search: Search, budget: Budget) -> NDArray[np.intp]:
        """The files in which `search` finds something. The text is read in place."""
        text, text_ends = self._file, self.docs["text_end"]
        np.frombuffer(text, np.uint8).take(spans[:2])  # the processor waits for these pages together, not one by one
        found: list[int] = []
        find, unchecked, start = text.find, _STEP_BYTES, 0
        for first, last, file_end in zip(*spans.tolist(), strict=True):
            if start > last:  # it is in a file that has matched already
                continue
            start, end = start if start > first else first, find(b"\n", last)
            while start <= end:
                if unchecked >= _STEP_BYTES:
                    if budget.is_spent():
                        return text_ends.searchsorted(found)
                    unchecked = 0
                if (match := search(text, start, end)) is None:
                    unchecked += end - start + _CALL_BYTES
                    break
                unchecked += match[1] - start + _CALL_BYTES
                start = file_end if match[0] < file_end else text_ends.item(bisect_right(text_ends.data, match[0]))
                found.append(start)
        return text_ends.searchsorted(found)

    def document(self, doc: int) -> Document:
        size, start, end, *_, kind = self.docs.item(doc)
        return Document(self.path(doc), size, FileKind(kind), self._file[start:end])
