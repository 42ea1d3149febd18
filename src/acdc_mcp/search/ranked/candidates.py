"""The best files of the first pass, laid out for the signals of the second."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from acdc_mcp.index.corpus import Docs
from acdc_mcp.index.postings import Packed, zones
from acdc_mcp.search.ranked.lines import Needle, Reading, needles_of, read
from acdc_mcp.search.ranked.pins import Pin
from acdc_mcp.search.ranked.query import Query
from acdc_mcp.search.scope import Scope
from acdc_mcp.search.scoring import TermMatches

Values = NDArray[np.floating]


@dataclass(frozen=True)
class Candidates:
    scope: Scope
    query: Query
    matches: Sequence[TermMatches]
    docs: Docs
    verbatim: Mapping[int, float] = field(default_factory=dict)
    """The files known to hold the whole query as it was typed, each with its value for the `verbatim` signal."""
    pins: Mapping[int, Pin] = field(default_factory=dict)

    def reading(self, place: int) -> Reading:
        """The matching lines of one file."""
        document = self.scope.corpus.document(self.docs.item(place))
        return read(document, self._needles, zones(self.packed[:, place]).tolist())

    @cached_property
    def _needles(self) -> list[Needle]:
        return needles_of(self.matches)

    @cached_property
    def packed(self) -> Packed:
        """Postings by term, then by file."""
        return np.array([each.of(self.docs) for each in self.matches], np.uint32)

    @cached_property
    def paths(self) -> list[str]:
        return [self.scope.corpus.address(doc)[1] for doc in self.docs.tolist()]

    @cached_property
    def _own_terms(self) -> list[int]:
        return [row for row, each in enumerate(self.matches) if not each.term.stands_for]

    @cached_property
    def _stand_ins(self) -> list[tuple[int, int, float]]:
        """Another spelling's row, the place among `_own_terms` that it can take, and how well."""
        place_by_stem = {self.matches[row].term.text: place for place, row in enumerate(self._own_terms)}
        return [
            (row, place_by_stem[stem], each.term.weight)
            for row, each in enumerate(self.matches)
            for stem in each.term.stands_for
            if len(each.docs) and stem in place_by_stem
        ]

    @cached_property
    def _shares(self) -> Values:
        importance: Values = np.array([self.matches[row].importance for row in self._own_terms])
        for row, place, _ in self._stand_ins:
            importance[place] = importance[place] or self.matches[row].idf
        return importance / (float(importance.sum()) or 1)

    def share_of_query(self, by_term: NDArray[np.number | np.bool_]) -> Values:
        """Averages values that are by term over the query, rare terms counting most and other spellings filling in."""
        own = by_term[self._own_terms].astype(np.float64)
        for row, place, weight in self._stand_ins:
            own[place] = np.maximum(own[place], by_term[row] * weight)
        shares: Values = (own.T * self._shares).T.sum(axis=0)
        return shares
