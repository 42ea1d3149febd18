"""The files of many repositories under one numbering, so that statistics and scores compare across them."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, compress, pairwise

import numpy as np
from numpy.typing import NDArray

from acdc_mcp.index.bundle import Bundle
from acdc_mcp.index.documents import LFS_POINTER_SIZES, Document, FileKind
from acdc_mcp.index.notebooks import is_notebook
from acdc_mcp.index.roles import Role
from acdc_mcp.index.segment import DOC_ROW, Segment
from acdc_mcp.index.snapshot import Snapshot
from acdc_mcp.names import Name, SourceKind
from acdc_mcp.records import Record

Docs = NDArray[np.intp]
"""Numbers of files in a corpus."""
DocMask = NDArray[np.bool_]
"""One truth value for each file in a corpus."""


class Shard(Record):
    """A segment and its place in the corpus."""

    segment: Segment
    docs: slice


class Corpus:
    """Arrays are indexed by file number. They cover replaced files too, which `is_listed` leaves out."""

    def __init__(self, snapshots: Mapping[Name, Snapshot], max_file_size: int, bundles: Sequence[Bundle] = ()) -> None:
        """A segment that is a member of one of the bundles is read there."""
        self.snapshots = snapshots
        self.names = list(snapshots)
        self._labels = list(map(str, self.names))
        self.max_file_size = max_file_size
        self.bundles = bundles
        self.is_unread: DocMask | None = None
        self.loose: list[Segment] = []
        """The segments that are in no bundle."""
        first_docs: dict[str, int] = {}
        end = 0
        for bundle in bundles:
            first_docs |= {name: end + first for name, first in bundle.first_docs.items()}
            end += bundle.size
        placed = []
        self._segments_by_name: dict[Name, list[tuple[slice, Segment]]] = {name: [] for name in self.names}
        for number, snapshot in enumerate(snapshots.values()):
            for segment, is_current in snapshot.parts:
                # Two versions may share a segment. Only one of them can have its place in a bundle.
                if (first := first_docs.pop(segment.name, None)) is None:
                    self.loose.append(segment)
                    first, end = end, end + len(is_current)
                placed.append((slice(first, first + len(is_current)), number, is_current))
                self._segments_by_name[self.names[number]].append((placed[-1][0], segment))
        self.is_listed: DocMask = np.zeros(end, np.bool_)
        self.name_numbers = np.zeros(end, np.int32)
        """For each listed file, the place of its source in `names`."""
        for docs, number, is_current in placed:
            self.is_listed[docs], self.name_numbers[docs] = is_current, number
        segments = [*(segment for bundle in bundles for segment in bundle.segments), *self.loose]
        edges = pairwise(accumulate((len(segment.docs) for segment in segments), initial=0))
        self.shards = [Shard(segment, slice(*edge)) for segment, edge in zip(segments, edges, strict=True)]
        self._shard_starts = [shard.docs.start for shard in self.shards]
        rows = np.frombuffer(b"".join(shard.segment.docs.data for shard in self.shards), DOC_ROW)
        self.lengths = rows["length"].astype(np.float32)
        self.has_odd_case = np.frombuffer(b"".join(shard.segment.odd_case_flags for shard in self.shards), np.bool_)
        """See `analysis.has_odd_case`. It may be true of other files too."""
        self.roles = rows["roles"].copy()
        if packages := {name for name in self.names if name.kind is SourceKind.PACKAGE}:
            self.roles[self.files_of(packages)] &= ~np.uint16(Role.VENDORED)  # a package's `dist/` is its source
        self.text_starts, self.text_ends = rows["text_start"].copy(), rows["text_end"].copy()
        """Where each file's text is in its segment."""
        self.checksums = rows["checksum"].copy()
        self.kinds = rows["kind"].astype(np.uint8)
        # An index may have been built under a higher limit. Of a notebook, only the text of the cells counts.
        for doc in np.flatnonzero((self.kinds <= FileKind.NOT_UTF8) & (rows["size"] > max_file_size)).tolist():
            if self.text_ends[doc] - self.text_starts[doc] > max_file_size or not is_notebook(self.path(doc)):
                self.kinds[doc] = FileKind.TOO_LARGE
        self._has_pointer_size = (LFS_POINTER_SIZES.start <= rows["size"]) & (rows["size"] < LFS_POINTER_SIZES.stop)
        self.is_searchable: DocMask = self.is_listed & (self.kinds <= FileKind.NOT_UTF8)

    def defer(self, is_unread: DocMask, read: Callable[[Name, str], Document]) -> None:
        """These files' text is elsewhere, and is fetched if they are shown. An exact search takes them to match."""
        self.is_unread, self._read = is_unread, read

    def __len__(self) -> int:
        return len(self.is_listed)

    @cached_property
    def is_in_lfs(self) -> DocMask:
        is_pointer: DocMask = self._has_pointer_size & self.is_searchable
        for doc in np.flatnonzero(is_pointer).tolist():
            is_pointer[doc] = self.document(doc).is_in_lfs
        return is_pointer

    def locate(self, doc: int) -> tuple[Shard, int]:
        """A file's shard, and its number in that shard's segment."""
        shard = self.shards[bisect_right(self._shard_starts, doc) - 1]
        return shard, doc - shard.docs.start

    def name_of(self, doc: int) -> Name:
        name: Name = self.names[self.name_numbers.item(doc)]
        return name

    def path(self, doc: int) -> str:
        shard = self.shards[bisect_right(self._shard_starts, doc) - 1]
        return shard.segment.path(doc - shard.docs.start)

    def zones(self, doc: int, zones: int) -> Iterator[tuple[int, bytes]]:
        shard, local = self.locate(doc)
        return shard.segment.zones(local, zones)

    def address(self, doc: int) -> tuple[str, str]:
        """A file's repository and path."""
        return self._labels[self.name_numbers.item(doc)], self.path(doc)

    def files_of(self, names: Collection[Name]) -> DocMask:
        is_wanted = np.array([name in names for name in self.names], np.bool_)
        is_inside: DocMask = is_wanted.take(self.name_numbers) & self.is_listed
        return is_inside

    def paths_in(self, name: Name, *, with_skipped: bool = False) -> dict[str, int]:
        """The files of one source that have text, or all of them, with their numbers."""
        is_wanted = self.is_listed if with_skipped else self.is_searchable
        found: dict[str, int] = {}
        for docs, segment in self._segments_by_name.get(name, ()):
            numbered = zip(segment.paths(), range(docs.start, docs.stop), strict=True)
            found.update(compress(numbered, is_wanted[docs].tolist()))
        return found

    def document(self, doc: int) -> Document:
        shard, local = self.locate(doc)
        document = shard.segment.document(local)
        if self.is_unread is not None and self.is_unread[doc]:
            return self._read(self.name_of(doc), document.path)
        if self.kinds.item(doc) == FileKind.TOO_LARGE:
            return Document(document.path, document.size, FileKind.TOO_LARGE)
        return document


def shards_with(shards: Sequence[Shard], marks: NDArray[np.bool_] | NDArray[np.uint8]) -> list[Shard]:
    """The shards in which some file is marked."""
    return [shard for shard in shards if np.count_nonzero(marks[shard.docs])]
