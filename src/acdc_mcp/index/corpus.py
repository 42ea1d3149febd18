"""The files of many repositories under one numbering, so that statistics and scores compare across them."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from acdc_mcp.index.documents import Content, Document
from acdc_mcp.index.generation import Generation
from acdc_mcp.index.postings import DOC_SHIFT, Packed
from acdc_mcp.index.segment import DOC_ROW, Segment
from acdc_mcp.index.vocabulary import Field, Fragment, Term

Docs = NDArray[np.intp]
"""Numbers of files in a corpus."""
DocMask = NDArray[np.bool_]
"""One truth value for each file in a corpus."""


@dataclass(frozen=True)
class Shard:
    """A segment and its place in the corpus."""

    repo: str
    segment: Segment
    docs: slice


@dataclass(frozen=True)
class Postings:
    docs: Docs
    packed: Packed


class Corpus:
    """Arrays are indexed by file number. They cover replaced files too, which `is_listed` leaves out."""

    def __init__(self, generations: Mapping[str, Generation], max_file_size: int) -> None:
        self.generations = generations
        self.max_file_size = max_file_size
        self.shards: list[Shard] = []
        self.docs_of_repo: dict[str, slice] = {}
        masks, end = [np.zeros(0, np.bool_)], 0
        for repo, generation in generations.items():
            first = end
            for segment, is_current in generation.segments():
                self.shards.append(Shard(repo, segment, slice(end, end + len(is_current))))
                masks.append(is_current)
                end += len(is_current)
            self.docs_of_repo[repo] = slice(first, end)
        self._shard_starts = [shard.docs.start for shard in self.shards]
        rows = np.frombuffer(b"".join(shard.segment.docs.data for shard in self.shards), DOC_ROW)
        self.is_listed: DocMask = np.concatenate(masks)
        self.lengths = rows["length"].astype(np.float32)
        self.roles = rows["roles"].copy()
        self.checksums = rows["checksum"].copy()
        self.contents = rows["content"].astype(np.uint8)
        self.contents[(self.contents <= Content.NOT_UTF8) & (rows["size"] > max_file_size)] = Content.TOO_LARGE
        self.is_searchable: DocMask = self.is_listed & (self.contents <= Content.NOT_UTF8)

    def __len__(self) -> int:
        return len(self.is_listed)

    def locate(self, doc: int) -> tuple[Shard, int]:
        """A file's shard, and its number in that shard's segment."""
        shard = self.shards[bisect_right(self._shard_starts, doc) - 1]
        return shard, doc - shard.docs.start

    def address(self, doc: int) -> tuple[str, str]:
        """A file's repository and path."""
        shard, local = self.locate(doc)
        return shard.repo, shard.segment.path(local)

    def document(self, doc: int) -> Document:
        shard, local = self.locate(doc)
        document = shard.segment.document(local)
        if self.contents[doc] == Content.TOO_LARGE:
            return Document(document.path, document.size, Content.TOO_LARGE)
        return document

    def doc_at(self, repo: str, path: str) -> int | None:
        for shard in self.shards:
            local = shard.segment.doc_at(path) if shard.repo == repo else None
            if local is not None and self.is_listed[shard.docs.start + local]:
                return int(shard.docs.start + local)
        return None


def postings_of(shards: Sequence[Shard], field: Field, text: bytes) -> Postings:
    """A term's postings, in rising order of file."""
    term = Term.of(text)
    return _join([(shard, found) for shard in shards if (found := shard.segment.vocabularies[field].postings(term))])


def postings_containing(shards: Sequence[Shard], text: bytes, most: int) -> tuple[Postings, list[Shard]]:
    """The postings of the words that hold a fragment, and the shards left out because over `most` of theirs do."""
    fragment = Fragment.of(text)
    runs: list[tuple[Shard, memoryview]] = []
    left_out = []
    for shard in shards:
        found = shard.segment.vocabularies[Field.WORD].postings_containing(fragment, most)
        if found is None:
            left_out.append(shard)
        elif found:
            runs.append((shard, memoryview(b"".join(found)).cast("I")))
    return _join(runs), left_out


def _join(runs: list[tuple[Shard, memoryview]]) -> Postings:
    packed = np.frombuffer(b"".join([run for _, run in runs]), np.uint32)
    docs = np.array([shard.docs.start for shard, _ in runs], np.intp).repeat([len(run) for _, run in runs])
    docs += packed >> DOC_SHIFT
    return Postings(docs, packed)
