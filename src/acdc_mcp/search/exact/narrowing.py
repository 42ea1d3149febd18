"""Asks the index which zones of which files could hold a match."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from acdc_mcp.budget import Budget
from acdc_mcp.index import postings
from acdc_mcp.index.corpus import Shard, shards_with
from acdc_mcp.index.term_lookup import postings_containing, postings_of
from acdc_mcp.index.vocabulary import Field
from acdc_mcp.search.exact import templates
from acdc_mcp.search.exact.pattern import Pattern
from acdc_mcp.search.scope import Scope

Zones = NDArray[np.uint8]
"""For each file of the corpus, a bit for each zone."""

_MOST_FRAGMENTS = 6
_FEW_FILES = 12
"""Reading this many costs less than another look at the index."""
_MOST_WORDS = 4000
"""In one segment. Beyond this, a fragment is so common that reading the text finds it sooner."""
_WORDS_A_FILE = 10
"""Collecting this many words costs as much as reading one candidate."""


def narrow(scope: Scope, pattern: Pattern, budget: Budget) -> tuple[Zones, list[Shard]]:
    """The candidate zones, and the shards whose candidates are yet to be checked against the text."""
    everything = scope.mask * np.uint8(postings.ALL_ZONES)
    choices = [templates.fragments(template) for template in pattern.templates]
    if not all(choices):
        return everything, scope.shards
    if pattern.is_part_of_a_word:
        zones, unknown = _zones_with(scope, scope.shards, choices[0][0], _MOST_WORDS)
        return zones & everything, unknown

    def widened(zones: Zones) -> Zones:
        """The words of a match across lines share a file, but maybe no zone."""
        return (zones != 0) * np.uint8(postings.ALL_ZONES) if pattern.spans_lines else zones

    @cache
    def leading(fragment: bytes) -> Zones:
        return widened(_zones_with(scope, scope.shards, fragment, _MOST_WORDS)[0]) & everything

    candidates = np.zeros_like(everything)
    for first, *others in choices:
        if not budget.is_spent():
            candidates |= _refine(scope, leading(first), others[: _MOST_FRAGMENTS - 1], widened)
    return candidates, shards_with(scope.shards, candidates)


def _refine(scope: Scope, zones: Zones, fragments: list[bytes], widened: Callable[[Zones], Zones]) -> Zones:
    for fragment in fragments:
        files = int(np.count_nonzero(zones))
        if files <= _FEW_FILES or len(fragment) < 3:
            break
        shards = shards_with(scope.shards, zones)
        most = min(_MOST_WORDS, _WORDS_A_FILE * files // len(shards))
        zones = zones & widened(_zones_with(scope, shards, fragment, most)[0])
    return zones


def _zones_with(scope: Scope, shards: list[Shard], fragment: bytes, most: int) -> tuple[Zones, list[Shard]]:
    """The zones with a word that holds the fragment. Shards where it is too common count whole, and are returned."""
    zones = np.zeros(len(scope.corpus), np.uint8)
    if fragment.startswith(b"\n") and fragment.endswith(b"\n"):
        found = postings_of(shards, Field.WORD, fragment.strip())
        zones[found.docs] = postings.zones(found.packed)
        return zones, []
    found, unknown = postings_containing(shards, fragment, most)
    np.bitwise_or.at(zones, found.docs, postings.zones(found.packed))
    for shard in unknown:
        zones[shard.docs] = postings.ALL_ZONES
    return zones, unknown
