"""Writes documents into new segment files. No reader sees them until `writer.publish` names them."""

import io
import json
import os
import secrets
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np

from acdc_mcp.index import analysis
from acdc_mcp.index.contents import SegmentInfo
from acdc_mcp.index.declarations import declared_names
from acdc_mcp.index.documents import Document
from acdc_mcp.index.folder import RULES
from acdc_mcp.index.inversion import Inverter
from acdc_mcp.index.postings import MAX_DOCS, Mark
from acdc_mcp.index.roles import roles_of
from acdc_mcp.index.segment import DOC_ROW, Segment

SEGMENT_BYTES = 32 << 20
"""The text in a full segment."""

# Unusual text fills a worker's memory long before it fills a segment. These limits end the segment early.
_MOST_LOAD = 6_000_000
_MOST_SPELLINGS = 400_000


def write_segments(folder: Path, documents: Iterable[Document]) -> Iterator[SegmentInfo]:
    remaining = iter(documents)
    for first in remaining:
        record = SegmentInfo(secrets.token_hex(8))
        record.rules = RULES
        path = folder / record.file_name
        with path.open("xb") as stream:
            _SegmentBuilder(stream).write(chain([first], remaining), record)
            stream.flush()
            os.fsync(stream.fileno())
        record.modified_ns = path.stat().st_mtime_ns
        yield record


def segments_in_memory(documents: Iterable[Document]) -> Iterator[Segment]:
    """Indexes documents without writing a file, for a little text that will not be needed for long."""
    remaining = iter(documents)
    for first in remaining:
        stream = io.BytesIO()
        _SegmentBuilder(stream).write(chain([first], remaining), SegmentInfo(""))
        yield Segment(stream.getvalue())


class _SegmentBuilder:
    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._size = 0
        self._checksum = 0
        self._stemming_load = 0
        self._odd_case_flags = bytearray()
        self._paths = bytearray(b"\n")
        self._rows: list[tuple[int, ...]] = []
        self._inverter = Inverter()
        self._write(b"\n")

    def write(self, documents: Iterable[Document], record: SegmentInfo) -> None:
        """Takes documents until the segment is full."""
        for document in documents:
            self._add(document)
            if self._is_full:
                break
        self._finish(record)

    @property
    def _is_full(self) -> bool:
        return (
            len(self._rows) == MAX_DOCS
            or self._inverter.occurrences + self._stemming_load > _MOST_LOAD
            or self._inverter.spellings > _MOST_SPELLINGS
        )

    def _add(self, document: Document) -> None:
        path, text, start = document.path, document.text, self._size
        self._invert(len(self._rows), document)
        self._stemming_load += analysis.stemming_load(text)
        self._odd_case_flags.append(analysis.has_odd_case(text))
        self._write(text)
        roles = roles_of(path, text)
        self._rows.append(
            (document.size, start, self._size, len(self._paths), 0, zlib.crc32(text), roles, document.kind)
        )
        self._paths += path.encode() + b"\n"

    def _invert(self, doc: int, document: Document) -> None:
        folder, _, name = document.path.encode().rpartition(b"/")
        self._inverter.add_marked(doc, Mark.FOLDER, folder)
        self._inverter.add_marked(doc, Mark.FILE_NAME, name.rpartition(b".")[0] or name)
        for mark, names in declared_names(document.typed_path, document.text):
            self._inverter.add_marked(doc, mark, b" ".join(names))
        self._inverter.add_text(doc, document.text)

    def _finish(self, record: SegmentInfo) -> None:
        """Ends the file, and enters its measures in the record."""
        spans = {"text": (0, self._size)}
        rows = np.array(self._rows, DOC_ROW)
        rows["length"] = self._inverter.words_by_doc()[: len(rows)]
        tables = [("paths", bytes(self._paths)), ("docs", rows.tobytes()), ("odd_case", bytes(self._odd_case_flags))]
        for name, data in chain(tables, self._inverter.sections()):
            self._write(bytes(-self._size % 8))
            spans[name] = (self._size, self._size + len(data))
            self._write(data)
        directory = json.dumps(spans).encode()
        self._write(directory + len(directory).to_bytes(4, "little"))
        record.docs, record.size, record.checksum = len(self._rows), self._size, self._checksum

    def _write(self, data: bytes) -> None:
        self._stream.write(data)
        self._size += len(data)
        self._checksum = zlib.crc32(data, self._checksum)
