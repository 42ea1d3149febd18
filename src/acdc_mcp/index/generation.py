"""One whole published state of one repository's index."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

import numpy as np

from acdc_mcp.index.contents import Manifest, SegmentInfo
from acdc_mcp.index.folder import DamagedIndexError, latest_generation
from acdc_mcp.index.segment import Segment
from acdc_mcp.index.snapshot import Snapshot
from acdc_mcp.index.table_of_contents import read_manifest
from acdc_mcp.index.verification import verify, verify_soon
from acdc_mcp.records import Record


class Generation(Record, eq=False):
    number: int
    manifest: Manifest
    segments: tuple[Segment, ...]
    """The mapped segments, in the manifest's order."""

    @cached_property
    def snapshot(self) -> Snapshot:
        parts = []
        for record, segment in zip(self.manifest, self.segments, strict=True):
            is_current = np.ones(record.docs, np.bool_)
            is_current[list(record.deleted)] = False
            parts.append((segment, is_current))
        return Snapshot(self.manifest.commit, self.manifest.max_file_size, tuple(parts))


def open_generation(folder: Path, previous: Generation | None = None) -> Generation | None:
    """The newest generation, or None where there is no index. Maps are shared with `previous` where they can be."""
    mapped = {each.name: each for each in previous.segments if each.is_untouched()} if previous else {}
    while (number := latest_generation(folder)) is not None:
        try:
            manifest = read_manifest(folder, number)
            return Generation(number, manifest, tuple(_map(folder, record, mapped) for record in manifest))
        except FileNotFoundError as error:
            # A commit deletes the files that it replaces at once. If none came between, the file is really lost.
            if latest_generation(folder) == number:
                raise DamagedIndexError("one of its files is missing") from error
    return None


def _map(folder: Path, record: SegmentInfo, mapped: Mapping[str, Segment]) -> Segment:
    if known := mapped.get(record.file_name):
        return known
    path = folder / record.file_name
    status = path.stat()
    if (status.st_size, status.st_mtime_ns) == (record.size, record.modified_ns):
        verify_soon(folder, record)
    else:
        verify(folder, record)  # it has been copied, restored or written to
    try:
        return Segment.open(path)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise DamagedIndexError("a segment is unreadable") from error
