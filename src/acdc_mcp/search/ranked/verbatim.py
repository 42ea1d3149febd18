"""Which files hold a ranked query just as it was typed."""

import re
from collections.abc import Sequence

import numpy as np

from acdc_mcp.index import analysis, postings
from acdc_mcp.index.corpus import Docs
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


def holding_verbatim(
    scope: Scope, query: Query, matches: Sequence[TermMatches], docs: Docs, scores: Scores
) -> dict[int, float]:
    """The files that hold the query, each with a value from 0 to 1 for how unlikely that is to be chance.

    It reads the zones that hold all terms, best files first.
    """
    if not query.text or "\n" in query.text or query.name == query.text.encode():
        return {}
    zones = np.full(len(scope.corpus), postings.ALL_ZONES, np.uint8)
    for each in matches:
        if not each.term.stands_for:
            held = np.zeros_like(zones)
            held[each.docs] = postings.zones(each.packed)
            zones &= held
    for word in STOP_WORDS.intersection(analysis.words(query.text.lower().encode())):
        found_word, held = postings_of(scope.shards, Field.WORD, word), np.zeros_like(zones)
        held[found_word.docs] = postings.zones(found_word.packed)
        zones &= held
    is_candidate = zones.take(docs) != 0
    # A few plain words side by side are chance, unless they start a string. Code or a sentence is not.
    words = len(query.text.split())
    is_telling = words > 3 or re.search(r"[^\w\s-]" if words > 1 else r"\W", query.text)
    wanted, found, bytes_left = query.text.encode().lower(), {}, _MOST_BYTES
    for doc in scoring.best(
        scope.corpus, docs[is_candidate], scores[is_candidate], _MOST_FILES if is_telling else _ENOUGH
    ):
        shard, local = scope.corpus.locate(doc)
        text = shard.segment.text_in_zones(local, zones.item(doc)).lower()
        if wanted in text:
            is_message = not scope.corpus.roles[doc] and (b'"' + wanted in text or b"'" + wanted in text)
            found[doc] = 1 if is_telling or (is_message and words == 3) else _SLIGHT * (1 + 3 * is_message)
        bytes_left -= len(text)
        if bytes_left < 0 or len(found) == _ENOUGH:
            break
    return found
