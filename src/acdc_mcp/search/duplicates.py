"""Files that several versions of one repository or package hold unchanged. Ranking shows each once."""

from collections import Counter

import numpy as np

from acdc_mcp.index.corpus import Corpus, DocMask, shards_with


class Duplicates:
    def __init__(self, corpus: Corpus, is_inside: DocMask) -> None:
        self._corpus = corpus
        self._originals = np.arange(len(corpus))
        self.is_repeat: DocMask = np.zeros(len(corpus), np.bool_)
        """For all but the first of each group, by the order of the names."""
        counts = Counter(name.base for name in corpus.names)
        base_numbers = {base: number for number, (base, count) in enumerate(counts.items(), 1) if count > 1}
        if not base_numbers:
            return
        base_by_name = np.array([base_numbers.get(name.base, 0) for name in corpus.names])
        base_by_doc = np.where(is_inside, base_by_name.take(corpus.name_numbers), 0)
        docs = np.flatnonzero(base_by_doc)
        # Two files have one key if they agree in their source's base name, their text's checksum and their path.
        keys = base_by_doc << 32 | corpus.checksums
        for shard in shards_with(corpus.shards, base_by_doc != 0):
            keys[shard.docs] ^= shard.segment.path_hashes
        docs = docs[np.argsort(corpus.name_numbers[docs], kind="stable")]
        _, firsts, groups = np.unique(keys[docs], return_index=True, return_inverse=True)
        self._originals[docs] = docs[firsts[groups]]
        self.is_repeat[docs] = self._originals[docs] != docs

    def others(self, doc: int) -> tuple[str, ...]:
        """The other versions that hold this file."""
        if not self.is_repeat.any():
            return ()
        repeats = np.flatnonzero(self.is_repeat & (self._originals == doc)).tolist()
        return tuple(sorted(str(self._corpus.name_of(each)) for each in repeats))
