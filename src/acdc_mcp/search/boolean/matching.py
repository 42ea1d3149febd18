"""Lets Whoosh's searcher run over a scope, whose segments may be on disk or in memory."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from whoosh import query, reading, scoring
from whoosh.matching import ListMatcher
from whoosh.searching import Searcher

from acdc_mcp.index.codec import schema
from acdc_mcp.index.corpus import Docs
from acdc_mcp.index.term_lookup import postings_of
from acdc_mcp.index.vocabulary import Field
from acdc_mcp.search.scope import Scope

_SCHEMA = schema()


def files_matching(scope: Scope, tree: Any) -> Docs:
    return np.fromiter(Searcher(_ScopeReader(scope), weighting=_Unscored).docs_for_query(tree), np.intp)


class _Unscored(scoring.WeightingModel):  # type: ignore[misc]
    """Tells Whoosh to score nothing, since our own ranking orders the files afterwards."""

    def scorer(self, searcher: Any, fieldname: str, text: bytes, qf: int = 1) -> None:
        return None


class _ScopeReader(reading.IndexReader):  # type: ignore[misc]
    """Shows Whoosh all segments as one index, in which only the files of the scope hold any term."""

    schema = _SCHEMA

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self._docs_by_term: dict[tuple[str, bytes], Docs] = {}

    def _docs(self, fieldname: str, text: bytes) -> Docs:
        if (fieldname, text) not in self._docs_by_term:
            docs = postings_of(self.scope.shards, Field(fieldname), text).docs
            self._docs_by_term[fieldname, text] = docs[self.scope.mask.take(docs)]
        return self._docs_by_term[fieldname, text]

    def __contains__(self, term: tuple[str, bytes]) -> bool:
        return self.doc_frequency(*term) > 0

    def doc_frequency(self, fieldname: str, text: bytes) -> int:
        return len(self._docs(fieldname, text))

    def doc_count(self) -> int:
        return self.scope.size

    def doc_count_all(self) -> int:
        return len(self.scope.corpus)

    def postings(self, fieldname: str, text: bytes, scorer: Any = None) -> Any:
        return ListMatcher(self._docs(fieldname, text).tolist())


class KnownFiles(query.Query):  # type: ignore[misc]
    """Files that were found without Whoosh, such as those that hold a quoted text."""

    def __init__(self, docs: Docs) -> None:
        self._docs = docs

    def estimate_size(self, ixreader: Any) -> int:
        return len(self._docs)

    def matcher(self, searcher: Any, context: Any = None) -> Any:
        return ListMatcher(self._docs.tolist())


class AllBut(query.Not):  # type: ignore[misc]
    """Whoosh's own `Not` lets some deleted files through."""

    def matcher(self, searcher: Any, context: Any = None) -> Any:
        is_left = searcher.reader().scope.mask.copy()
        is_left[np.fromiter(self.query.docs(searcher), np.intp)] = False
        return ListMatcher(np.flatnonzero(is_left).tolist())


class AnyOf(query.Or):  # type: ignore[misc]
    """Whoosh's own `Or` steps through a tree of matchers file by file, which takes seconds for many common words."""

    def _matcher(self, subs: Sequence[Any], searcher: Any, context: Any) -> Any:
        return ListMatcher(sorted({doc for each in subs for doc in each.docs(searcher)}))
