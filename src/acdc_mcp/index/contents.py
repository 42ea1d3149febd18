"""What a table of contents holds. Every released index names this module in a pickle, so it cannot be renamed."""

import zlib
from collections.abc import Iterable

from acdc_mcp.index.folder import FORMAT, SEGMENT_SUFFIX


class SegmentInfo:
    """A segment's entry. It is pickled as a `codec.SegmentRecord`, so its attributes are format."""

    rules = 0
    """The `RULES` that the segment was built with. The first release recorded none."""

    def __init__(self, segid: str) -> None:
        self.indexname = FORMAT
        self.segid = segid
        self.docs = 0
        self.deleted: set[int] = set()
        self.size = 0
        self.checksum = 0
        self.modified_ns = 0

    @property
    def file_name(self) -> str:
        return f"{self.indexname}_{self.segid}{SEGMENT_SUFFIX}"


class Manifest(list[SegmentInfo]):
    """Whoosh's list of segments, carrying what they were built from, so that both appear in one atomic step.

    It is pickled: its module, name and attributes are format.
    """

    def __init__(self, records: Iterable[SegmentInfo], commit: str, max_file_size: int) -> None:
        super().__init__(records)
        self.commit = commit
        """The source's revision, of whatever kind."""
        self.max_file_size = max_file_size
        self.seal = self.checksum()

    def checksum(self) -> int:
        records = [(each.segid, each.docs, sorted(each.deleted), each.size, each.checksum) for each in self]
        return zlib.crc32(repr((self.commit, self.max_file_size, records)).encode())
