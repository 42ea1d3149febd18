"""Asks the index which zones of which files could hold a match."""

import numpy as np

from acdc_mcp.budget import Budget
from acdc_mcp.index.corpus import Shard, shards_with
from acdc_mcp.index.postings import ALL_ZONES, Zones
from acdc_mcp.index.term_lookup import FragmentLookup, postings_of, postings_starting
from acdc_mcp.index.vocabulary import Field
from acdc_mcp.search.exact import templates
from acdc_mcp.search.exact.pattern import Pattern, fragment_matcher
from acdc_mcp.search.scope import Scope

_MOST_FRAGMENTS = 6
_FEW_FILES = 12
"""Reading this many files costs less than another look at the index."""
_MOST_POSTINGS = 500_000
"""More would take too much memory."""
_POSTINGS_A_FILE = 400
"""Reading one candidate costs about as much as uniting this many postings, or as searching one block of words."""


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
            candidates |= _refine(scope, everything, fragments[:_MOST_FRAGMENTS], pattern.spans_lines, budget)
    return np.zeros_like(everything), candidates


def _by_words_alone(scope: Scope, pattern: Pattern, choices: list[list[bytes]], budget: Budget) -> tuple[Zones, Zones]:
    """A pattern that cannot leave a word is run on the index's words, and then no text needs to be read."""
    search = pattern.plain_matcher.searcher(budget)
    certain, unknown = np.zeros((2, len(scope.corpus)), np.uint8)
    if pattern.is_regex:  # folding made some of these files' letters ASCII, which changes what `\w` and `\b` match
        unknown[scope.corpus.has_odd_case] = ALL_ZONES
    for fragments in choices:
        if not budget.is_spent():
            found, too_common = FragmentLookup(scope.shards, *fragments[:3]).zones(len(certain), search)
            certain |= found
            unknown |= too_common
    return certain, unknown


def _refine(scope: Scope, zones: Zones, fragments: list[bytes], spans_lines: bool, budget: Budget) -> Zones:
    """Whole words cost next to nothing, so they come first. A part of a word is looked for only where that pays."""
    for fragment in sorted(fragments, key=lambda each: not _is_whole(each)):
        files = int(np.count_nonzero(zones))
        if files <= _FEW_FILES:
            break
        shards = scope.shards if files > len(zones) // 100 else shards_with(scope.shards, zones)
        found = postings_of(shards, Field.WORD, fragment.strip()).zones(len(zones))
        if not _is_whole(fragment):
            # The zones that hold it as a whole word stay in any case, so only the others can be saved.
            savings = np.inf if files == scope.size else int(np.count_nonzero(zones & ~found))
            found = _zones_with_part(shards, fragment, len(zones), savings, budget)
        # The words of a match across lines share a file, but maybe no zone.
        zones = np.where(found != 0, zones, 0) if spans_lines else zones & found
    return zones


def _is_whole(fragment: bytes) -> bool:
    return fragment.startswith(b"\n") and fragment.endswith(b"\n")


def _zones_with_part(shards: list[Shard], fragment: bytes, files: int, savings: float, budget: Budget) -> Zones:
    """Those that may hold part of a word. That is all of them, if a look would cost more than `savings` files."""
    if fragment.startswith(b"\n"):
        count = sum(len(each.segment.vocabularies[Field.WORD].postings_starting(fragment[1:])) for each in shards)
        if count < min(savings * _POSTINGS_A_FILE, _MOST_POSTINGS):
            return postings_starting(shards, Field.WORD, fragment[1:]).zones(files)
    elif (lookup := FragmentLookup(shards, fragment)).blocks < savings:
        return np.bitwise_or(*lookup.zones(files, fragment_matcher(fragment).searcher(budget)))
    return np.full(files, ALL_ZONES, np.uint8)
