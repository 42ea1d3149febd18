"""One whole published state of one repository's index."""

import os
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from acdc_mcp.index.codec import SegmentRecord
from acdc_mcp.index.contents import Manifest
from acdc_mcp.index.folder import DamagedIndexError, latest_generation
from acdc_mcp.index.segment import Segment
from acdc_mcp.index.snapshot import Snapshot
from acdc_mcp.index.table_of_contents import read_manifest


@dataclass(frozen=True)
class MappedFile:
    path: str
    stamp: tuple[int, int]
    """The file's size and time of change when it was checked and mapped."""
    segment: Segment

    def is_untouched(self) -> bool:
        """Reading a map whose file has shrunk kills the process, so every call asks this first."""
        try:
            return _stamp(self.path) == self.stamp
        except OSError:
            return False

    def is_damaged(self) -> bool:
        """A file that was only deleted stays whole for those who have it mapped."""
        return not self.is_untouched() and os.path.exists(self.path)


@dataclass(frozen=True, eq=False)
class Generation:
    number: int
    manifest: Manifest
    files: tuple[MappedFile, ...]
    """In the manifest's order."""

    @cached_property
    def snapshot(self) -> Snapshot:
        parts = []
        for record, file in zip(self.manifest, self.files, strict=True):
            is_current = np.ones(record.docs, np.bool_)
            is_current[list(record.deleted)] = False
            parts.append((file.segment, is_current))
        return Snapshot(self.manifest.commit, self.manifest.max_file_size, tuple(parts))


def open_generation(folder: Path, previous: Generation | None = None) -> Generation | None:
    """The newest generation, or None where there is no index. Maps are shared with `previous` where they can be."""
    mapped = {file.path: file for file in previous.files if file.is_untouched()} if previous else {}
    while (number := latest_generation(folder)) is not None:
        try:
            manifest = read_manifest(folder, number)
            return Generation(number, manifest, tuple(_map(folder, record, mapped) for record in manifest))
        except FileNotFoundError as error:
            # A commit deletes the files that it replaces at once. If none came between, the file is really lost.
            if latest_generation(folder) == number:
                raise DamagedIndexError("one of its files is missing") from error
    return None


def verify(folder: Path, record: SegmentRecord) -> None:
    """Reads a whole segment against its checksum."""
    checksum = 0
    with (folder / record.file_name).open("rb") as stream:
        while chunk := stream.read(1 << 20):
            checksum = zlib.crc32(chunk, checksum)
    if checksum != record.checksum:
        raise DamagedIndexError("a segment fails its checksum")


def _stamp(path: str) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_size, status.st_mtime_ns


def _map(folder: Path, record: SegmentRecord, mapped: Mapping[str, MappedFile]) -> MappedFile:
    path = folder / record.file_name
    if known := mapped.get(str(path)):
        return known
    stamp = _stamp(str(path))
    if stamp != (record.size, record.modified_ns):
        verify(folder, record)  # it has been copied, restored or written to
    try:
        return MappedFile(str(path), stamp, Segment.open(path))
    except (ValueError, KeyError, TypeError, AttributeError) as error:  # a failing disk changes no time stamp
        raise DamagedIndexError("a segment is unreadable") from error
