"""The first pass of ranking: BM25 and marks over every file that holds a term, in numpy."""

import math
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from acdc_mcp.index import postings
from acdc_mcp.index.corpus import Corpus, Docs
from acdc_mcp.index.postings import Mark, Packed
from acdc_mcp.index.term_lookup import Postings, postings_of, postings_starting
from acdc_mcp.index.vocabulary import Field
from acdc_mcp.records import Record
from acdc_mcp.search.accents import spellings
from acdc_mcp.search.scope import Scope
from acdc_mcp.search.weights import IDF_FLOOR, K1, WEIGHTS, B

Scores = NDArray[np.floating]

_MARKS = np.arange(postings.ALL_MARKS + 1)
STRENGTH_BY_MARKS = np.select(
    [_MARKS & Mark.TYPE != 0, _MARKS & Mark.FUNCTION != 0, _MARKS & Mark.VALUE != 0], [1.0, 0.8, 0.5]
).astype(np.float32)
"""How much of a definition the marks show: a type most, a value least."""
_BONUS_BY_MARKS = WEIGHTS["declared"] * STRENGTH_BY_MARKS
_BONUS_BY_MARKS[_MARKS & Mark.FILE_NAME != 0] += WEIGHTS["file_name"]
_BONUS_BY_MARKS[_MARKS & Mark.FOLDER != 0] += WEIGHTS["folder"]
_NAME_BONUS_BY_MARKS = _BONUS_BY_MARKS + WEIGHTS["definition"] * STRENGTH_BY_MARKS


class QueryTerm(Record):
    field: Field
    text: bytes
    weight: float = 1.0
    stands_for: tuple[bytes, ...] = ()
    """For another spelling, the stems of the query that it can take the place of."""
    is_name: bool = False
    """Whether the query seems to name a definition by this word."""
    spelled: bytes = b""
    """The query's own word, which shows what to look for in a line."""


class TermMatches(Record):
    """Where in the scope one term occurs."""

    term: QueryTerm
    docs: Docs
    packed: Packed
    files: int
    """How many files of the scope hold it in their text."""
    idf: float

    @property
    def importance(self) -> float:
        return self.term.weight * self.idf if len(self.docs) else 0.0

    def of(self, docs: Docs) -> Packed:
        """The postings of these files, 0 for one without the term."""
        if not len(self.docs):
            return np.zeros(len(docs), np.uint32)
        places = self.docs.searchsorted(docs)
        return np.where(self.docs.take(places, mode="clip") == docs, self.packed.take(places, mode="clip"), 0)


def gather(scope: Scope, term: QueryTerm) -> TermMatches:
    # Stems are composed already, but a whole word is indexed as it was spelled.
    forms = spellings(term.text) if term.field is Field.WORD else (term.text,)
    found = [postings_of(scope.shards, term.field, form) for form in forms]
    return _within(scope, term, _merged(scope, found) if found[1:] else found[0])


def gather_prefix(scope: Scope, prefix: bytes) -> TermMatches:
    """All the words and stems that start so, as if they were one term."""
    found = [postings_starting(scope.shards, field, form) for field in Field for form in spellings(prefix)]
    return _within(scope, QueryTerm(Field.WORD, prefix, spelled=prefix), _merged(scope, found))


def _merged(scope: Scope, found: Sequence[Postings]) -> Postings:
    """One posting for each file, with the marks and zones of all of its postings, and roughly their top frequency."""
    packed = np.zeros(len(scope.corpus), np.uint32)
    for each in found:
        np.bitwise_or.at(packed, each.docs, each.packed)
    docs = np.flatnonzero(packed)
    return Postings(docs, packed[docs])


def _within(scope: Scope, term: QueryTerm, found: Postings) -> TermMatches:
    docs, packed = found.docs, found.packed
    is_inside = scope.mask.take(docs)
    if not is_inside.all():
        docs, packed = docs[is_inside], packed[is_inside]
    files = int(np.count_nonzero(postings.zones(packed)))
    size, holding = scope.size, files
    if scope.external:
        given = int(np.count_nonzero(scope.external.is_fetched.take(docs)))
        size += scope.external.files
        holding = min(size, files + max(0, scope.external.files_by_term.get(term.text, 0) - given))
    return TermMatches(term, docs, packed, files, IDF_FLOOR + math.log(1 + (size - holding + 0.5) / (holding + 0.5)))


def saturation(packed: Packed, relative_lengths: Scores) -> Scores:
    """BM25's weight of a frequency, scaled to run from 0 to 1."""
    frequencies = postings.frequencies(packed).astype(np.float32)
    return frequencies / (frequencies + relative_lengths * np.float32(K1 * B) + np.float32(K1 * (1 - B)))


def rough_scores(scope: Scope, matches: Sequence[TermMatches]) -> Scores:
    """The signals that a posting alone can tell. It is above 0 for every file that holds a term."""
    scores = np.zeros(len(scope.corpus), np.float32)
    for each in matches:
        gains = saturation(each.packed, scope.relative_lengths.take(each.docs))
        gains += (_NAME_BONUS_BY_MARKS if each.term.is_name else _BONUS_BY_MARKS).take(each.packed & postings.ALL_MARKS)
        gains *= np.float32(each.importance)
        np.add.at(scores, each.docs, gains)
    return scores


def best(corpus: Corpus, docs: Docs, scores: Scores, count: int) -> list[int]:
    """The `count` best files. Ties go by name, so the order does not depend on how the index came about."""
    if len(docs) > count:
        is_in = scores >= np.partition(scores, -count)[-count]
        docs, scores = docs[is_in], scores[is_in]
    order = np.argsort(-scores, kind="stable")
    ranked: list[int] = []
    for _, group in groupby(zip(scores[order].tolist(), docs[order].tolist(), strict=True), key=itemgetter(0)):
        tied = [doc for _, doc in group]
        ranked += sorted(tied, key=corpus.address) if tied[1:] else tied
    return ranked[:count]
