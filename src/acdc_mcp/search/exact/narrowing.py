"""Asks the index which zones of which files could hold a match."""

import numpy as np

from acdc_mcp.budget import Budget
from acdc_mcp.index import postings
from acdc_mcp.index.corpus import Shard, shards_with
from acdc_mcp.index.postings import Zones
from acdc_mcp.index.term_lookup import FragmentLookup, Postings, postings_of
from acdc_mcp.index.vocabulary import Field
from acdc_mcp.search.exact import templates
from acdc_mcp.search.exact.pattern import Pattern
from acdc_mcp.search.scope import Scope

_MOST_FRAGMENTS = 6
_FEW_FILES = 12
"""Reading this many files costs less than another look at the index."""
_MOST_WORDS = 4000
"""If more of a segment's words than this hold a fragment, reading the text finds it sooner."""
_FILES_A_BLOCK = 2
"""Searching one block of words costs about as much as reading this many candidates."""


def narrow(scope: Scope, pattern: Pattern, budget: Budget) -> tuple[Zones, Zones]:
    """The zones that the index alone shows to hold a match, and those whose text must be searched."""
    everything = scope.all_zones
    candidates = np.zeros_like(everything)
    choices = [templates.fragments(template) for template in pattern.templates]
    if not all(choices):
        return candidates, everything
    if pattern.is_within_a_word:
        certain, candidates = _by_words_alone(scope, pattern, choices, budget)
        return certain & everything & ~candidates, candidates & everything
    for fragments in choices:
        if not budget.is_spent():
            candidates |= _refine(scope, everything, fragments[:_MOST_FRAGMENTS], pattern.spans_lines)
    return np.zeros_like(everything), candidates


def _by_words_alone(scope: Scope, pattern: Pattern, choices: list[list[bytes]], budget: Budget) -> tuple[Zones, Zones]:
    """A pattern that cannot leave a word is run on the index's words, and then no text needs to be read."""
    accepts = (lambda word: pattern.matcher.search(word, 0, len(word), budget)) if pattern.is_regex else None
    certain, unknown = np.zeros((2, len(scope.corpus)), np.uint8)
    if pattern.is_regex:  # folding made some of these files' letters ASCII, which changes what `\w` and `\b` match
        unknown[scope.corpus.has_odd_case] = postings.ALL_ZONES
    for fragments in choices:
        if budget.is_spent():
            break
        lookup = min((FragmentLookup(scope.shards, each) for each in fragments[:2]), key=lambda each: each.blocks)
        found, too_common = lookup.postings(_MOST_WORDS, accepts)
        certain |= _zones_of(scope, found, [])
        for shard in too_common:
            unknown[shard.docs] = postings.ALL_ZONES
    return certain, unknown


def _refine(scope: Scope, zones: Zones, fragments: list[bytes], spans_lines: bool) -> Zones:
    """Whole words cost next to nothing, so they come first. A part of a word is looked for only where that pays."""
    for fragment in sorted(fragments, key=lambda each: not _is_whole(each)):
        files = int(np.count_nonzero(zones))
        if files <= _FEW_FILES:
            break
        shards = scope.shards if files > len(zones) // 100 else shards_with(scope.shards, zones)
        if _is_whole(fragment):
            word = postings_of(shards, Field.WORD, fragment.strip())
            found = postings.zones_by_doc(word.docs, word.packed, len(zones))
        elif (lookup := FragmentLookup(shards, fragment)).blocks * _FILES_A_BLOCK < files or files == scope.size:
            found = _zones_of(scope, *lookup.postings(_MOST_WORDS))
        else:
            continue
        # The words of a match across lines share a file, but maybe no zone.
        zones = np.where(found != 0, zones, 0) if spans_lines else zones & found
    return zones


def _is_whole(fragment: bytes) -> bool:
    return fragment.startswith(b"\n") and fragment.endswith(b"\n")


def _zones_of(scope: Scope, found: Postings, too_common: list[Shard]) -> Zones:
    """The zones that these postings name, and every zone of the shards in which the fragment was too common."""
    zones = np.zeros(len(scope.corpus), np.uint8)
    np.bitwise_or.at(zones, found.docs, postings.zones(found.packed))
    for shard in too_common:
        zones[shard.docs] = postings.ALL_ZONES
    return zones
