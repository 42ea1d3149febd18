"""Words of the index that are spelled nearly like one that is not there."""

from rapidfuzz import process
from rapidfuzz.distance import OSA

from acdc_mcp.index.analysis import fold
from acdc_mcp.index.vocabulary import Field
from acdc_mcp.search.query import QueryTerm
from acdc_mcp.search.scope import Scope
from acdc_mcp.search.scoring import Evidence, gather


def near_words(scope: Scope, word: bytes, edits: int) -> list[Evidence]:
    """The nearest first, then the most used. Only words with the same start are tried, which keeps this quick."""
    word = fold(word)
    if len(word) > 64:
        return []
    start = word[: 2 if len(word) < 8 else 3]
    distance_by_word: dict[bytes, int] = {}
    for shard in scope.shards:
        candidates = shard.segment.vocabularies[Field.WORD].terms(start)
        found = process.extract(word, candidates, scorer=OSA.distance, score_cutoff=edits, limit=None)
        distance_by_word.update((near, distance) for near, distance, _ in found)
    evidence = []
    for near in sorted(distance_by_word, key=lambda near: (distance_by_word[near], near)):
        if len(evidence) < 20 and (each := gather(scope, QueryTerm(Field.WORD, near))).files:
            evidence.append(each)
    return sorted(evidence, key=lambda each: (distance_by_word[each.term.text], -each.files))
