"""The best files of the first pass, laid out for the signals of the second."""

from collections.abc import Mapping, Sequence
from dataclasses import field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from acdc_mcp.index.corpus import Docs
from acdc_mcp.index.postings import Packed
from acdc_mcp.records import Record
from acdc_mcp.search.ranked.pins import Pin
from acdc_mcp.search.ranked.query import Query
from acdc_mcp.search.scope import Scope
from acdc_mcp.search.scoring import TermMatches

Values = NDArray[np.floating]


class Candidates(Record):
    scope: Scope
    query: Query
    matches: Sequence[TermMatches]
    docs: Docs
    verbatim: Mapping[int, float] = field(default_factory=dict)
    """The files known to hold the whole query as it was typed, each with its value for the `verbatim` signal."""
    pins: Mapping[int, Pin] = field(default_factory=dict)

    @cached_property
    def packed(self) -> Packed:
        """Postings by term, then by file."""
        return np.array([each.of(self.docs) for each in self.matches], np.uint32)

    @cached_property
    def paths(self) -> list[str]:
        return list(map(self.scope.corpus.path, self.docs.tolist()))

    @cached_property
    def _rows(self) -> tuple[NDArray[np.intp], Values, Values]:
        """For each of the query's own terms: the rows of its spellings, their weights, and its share of the query.

        The first two are by spelling, then by term. A term with fewer spellings than another repeats its own.
        """
        own = [row for row, each in enumerate(self.matches) if not each.term.stands_for]
        spellings = [[(row, 1.0)] for row in own]
        importance = [self.matches[row].importance for row in own]
        place_by_stem = {self.matches[row].term.text: place for place, row in enumerate(own)}
        for row, each in enumerate(self.matches):
            for stem in each.term.stands_for:
                if len(each.docs) and (place := place_by_stem.get(stem)) is not None:
                    spellings[place].append((row, each.term.weight))
                    importance[place] = importance[place] or each.idf
        most = max(map(len, spellings))
        rows, weights = np.array([each + each[:1] * (most - len(each)) for each in spellings]).T
        return rows.astype(np.intp), weights[:, :, None], np.array(importance) / (sum(importance) or 1)

    def share_of_query(self, by_term: NDArray[np.number | np.bool_]) -> Values:
        """Averages values that are by term over the query, rare terms counting most and other spellings filling in."""
        rows, weights, shares = self._rows
        by_own_term = (by_term[rows] * weights).max(axis=0)
        values: Values = (by_own_term * shares[:, None]).sum(axis=0)
        return values
