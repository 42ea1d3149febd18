"""Looks a term or a fragment up in many segments at once."""

from collections.abc import Callable, Sequence

import numpy as np

from acdc_mcp.index.corpus import Docs, Shard
from acdc_mcp.index.postings import DOC_SHIFT, Packed
from acdc_mcp.index.vocabulary import Field, Fragment, Term
from acdc_mcp.records import Record


class Postings(Record):
    docs: Docs
    packed: Packed


def postings_of(shards: Sequence[Shard], field: Field, text: bytes) -> Postings:
    """A term's postings, in rising order of file."""
    term = Term.of(text)
    return _join([(shard, found) for shard in shards if (found := shard.segment.vocabularies[field].postings(term))])


def postings_starting(shards: Sequence[Shard], field: Field, prefix: bytes) -> Postings:
    """The postings of the terms that start with a prefix. A file comes once for each that it holds."""
    return _join([(shard, shard.segment.vocabularies[field].postings_starting(prefix)) for shard in shards])


class FragmentLookup:
    """Looks for the words that hold a fragment. What that will cost is known before it is done."""

    def __init__(self, shards: Sequence[Shard], text: bytes) -> None:
        fragment = Fragment.of(text)
        self._text = text
        self._blocks = [(shard, shard.segment.vocabularies[Field.WORD].blocks_with(fragment)) for shard in shards]
        self.blocks = sum(blocks.bit_count() for _, blocks in self._blocks)
        """How many blocks of words must be read."""

    def postings(self, most: int, accepts: Callable[[bytes], object] | None = None) -> tuple[Postings, list[Shard]]:
        """Those of the words, and the shards that were left out because over `most` of theirs hold the fragment."""
        runs: list[tuple[Shard, memoryview]] = []
        left_out = []
        for shard, blocks in self._blocks:
            found = shard.segment.vocabularies[Field.WORD].postings_containing(self._text, blocks, most, accepts)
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
