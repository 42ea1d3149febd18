"""What a table of contents holds. Every released index names this module in a pickle, so it cannot be renamed."""

import zlib
from collections.abc import Iterable

from acdc_mcp.index.codec import SegmentRecord


class Manifest(list[SegmentRecord]):
    """Whoosh's list of segments, carrying what they were built from, so that both appear in one atomic step.

    It is pickled: its module, name and attributes are format.
    """

    def __init__(self, records: Iterable[SegmentRecord], commit: str, max_file_size: int) -> None:
        super().__init__(records)
        self.commit = commit
        """The source's revision, of whatever kind."""
        self.max_file_size = max_file_size
        self.seal = self.checksum()

    def checksum(self) -> int:
        records = [(each.segid, each.docs, sorted(each.deleted), each.size, each.checksum) for each in self]
        return zlib.crc32(repr((self.commit, self.max_file_size, records)).encode())
