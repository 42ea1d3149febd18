"""Looks a term or a fragment up in many segments at once."""

from collections.abc import Sequence

import numpy as np

from acdc_mcp.index.corpus import Docs, Shard
from acdc_mcp.index.postings import ALL_ZONES, DOC_SHIFT, Packed, Zones, zones_by_doc
from acdc_mcp.index.vocabulary import Field, Fragment, Search, Term
from acdc_mcp.records import Record


class Postings(Record):
    docs: Docs
    packed: Packed

    def zones(self, files: int) -> Zones:
        return zones_by_doc(self.docs, self.packed, files)


def postings_of(shards: Sequence[Shard], field: Field, text: bytes) -> Postings:
    """A term's postings, in rising order of file."""
    term = Term.of(text)
    return _join([(shard, found) for shard in shards if (found := shard.segment.vocabularies[field].postings(term))])


def postings_starting(shards: Sequence[Shard], field: Field, prefix: bytes) -> Postings:
    """The postings of the terms that start with a prefix. A file comes once for each that it holds."""
    return _join([(shard, shard.segment.vocabularies[field].postings_starting(prefix)) for shard in shards])


class FragmentLookup:
    """Looks for the words that hold some fragments. What that will cost is known before it is done."""

    def __init__(self, shards: Sequence[Shard], *texts: bytes) -> None:
        fragments = list(map(Fragment.of, texts))
        self._blocks = [(shard, shard.segment.vocabularies[Field.WORD].blocks_with(*fragments)) for shard in shards]
        self.blocks = sum(blocks.bit_count() for _, blocks in self._blocks)
        """How many blocks of words must be read."""

    def zones(self, files: int, search: Search) -> tuple[Zones, Zones]:
        """Those of the words in which `search` finds a match, and all zones of the shards that have too many such."""
        runs: list[tuple[Shard, memoryview]] = []
        unknown = np.zeros(files, np.uint8)
        for shard, blocks in self._blocks:
            found = shard.segment.vocabularies[Field.WORD].postings_matching(search, blocks)
            if found is None:
                unknown[shard.docs] = ALL_ZONES
            elif found:
                runs.append((shard, memoryview(b"".join(found)).cast("I")))
        return _join(runs).zones(files), unknown


def _join(runs: list[tuple[Shard, memoryview]]) -> Postings:
    packed = np.frombuffer(b"".join([run for _, run in runs]), np.uint32)
    docs = np.array([shard.docs.start for shard, _ in runs], np.intp).repeat([len(run) for _, run in runs])
    docs += packed >> DOC_SHIFT
    return Postings(docs, packed)
