"""Which files hold a ranked query just as it was typed."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from acdc_mcp.index import analysis, postings
from acdc_mcp.index.corpus import Docs, shards_with
from acdc_mcp.index.postings import Zones, zones_by_doc
from acdc_mcp.index.term_lookup import postings_of
from acdc_mcp.index.vocabulary import Field
from acdc_mcp.search import scoring
from acdc_mcp.search.ranked.english import STOP_WORDS
from acdc_mcp.search.ranked.query import Query
from acdc_mcp.search.scope import Scope
from acdc_mcp.search.scoring import Scores, TermMatches

_MOST_BYTES = 4 << 20
_MOST_FILES = 1000
_ENOUGH = 30
_SLIGHT = 0.01
_SLIGHT_IN_A_STRING = 0.04


def holding_verbatim(
    scope: Scope, query: Query, matches: Sequence[TermMatches], docs: Docs, scores: Scores
) -> dict[int, float]:
    """The files that hold the query, each with a value from 0 to 1 for how unlikely that is to be chance.

    It reads the zones that hold all terms, best files first.
    """
    if not query.text or "\n" in query.text or query.name == query.text.encode():
        return {}
    zones = _zones_with_all_words(scope, query, matches)
    is_candidate = zones.take(docs) != 0
    # A few plain words side by side are chance, unless they start a string. Code or a sentence is not.
    words = len(query.text.split())
    is_telling = words > 3 or re.search(r"[^\w\s-]" if words > 1 else r"\W", query.text)
    wanted, found, bytes_left = query.text.encode().lower(), {}, _MOST_BYTES
    candidates = _best_first(scope, docs[is_candidate], scores[is_candidate])
    for doc in islice(candidates, _MOST_FILES if is_telling else _ENOUGH):
        text = b"".join(each for _, each in scope.corpus.zones(doc, zones.item(doc))).lower()
        if (at := text.find(wanted)) >= 0:
            found[doc] = 1.0 if is_telling else _SLIGHT
            if not is_telling and not scope.corpus.roles.item(doc) and _starts_a_string(text, wanted, at):
                found[doc] = 1 if words == 3 else _SLIGHT_IN_A_STRING
        bytes_left -= len(text)
        if bytes_left < 0 or len(found) == _ENOUGH:
            break
    return found


def _zones_with_all_words(scope: Scope, query: Query, matches: Sequence[TermMatches]) -> Zones:
    """Stop words have the longest postings, so they are looked up only while they can spare much reading."""
    zones = np.full(len(scope.corpus), postings.ALL_ZONES, np.uint8)
    for each in matches:
        if not each.term.stands_for:
            zones &= zones_by_doc(each.docs, each.packed, len(zones))
    stop_words = STOP_WORDS.intersection(analysis.words(query.text.lower().encode()))
    for word in sorted(stop_words, key=lambda word: (-len(word), word)):
        if np.count_nonzero(zones) <= _ENOUGH:
            break
        zones &= postings_of(shards_with(scope.shards, zones), Field.WORD, word).zones(len(zones))
    return zones


def _best_first(scope: Scope, docs: Docs, scores: Scores) -> Iterator[int]:
    """The first few are usually enough, so the others are ordered only if they are asked for."""
    yield from scoring.best(scope.corpus, docs, scores, 2 * _ENOUGH)
    yield from scoring.best(scope.corpus, docs, scores, _MOST_FILES)[2 * _ENOUGH :]


def _starts_a_string(text: bytes, wanted: bytes, first: int) -> bool:
    return any(text.find(quote + wanted, max(first - 1, 0)) >= 0 for quote in (b'"', b"'"))
