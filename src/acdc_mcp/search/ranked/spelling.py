"""Words of the index that are spelled nearly like one that is not there."""

import re
from collections.abc import Sequence

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from acdc_mcp.index.analysis import fold, stems
from acdc_mcp.index.vocabulary import Field
from acdc_mcp.printable import quoted
from acdc_mcp.search.ranked.query import Query
from acdc_mcp.search.scope import Scope
from acdc_mcp.search.scoring import QueryTerm, TermMatches, gather

_MOST_RESPELLED = 2
_MOST_NAMED = 8


def near_words(scope: Scope, word: bytes, edits: int) -> list[TermMatches]:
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
    matches: list[TermMatches] = []
    for near in sorted(distance_by_word, key=lambda near: (distance_by_word[near], near)):
        if len(matches) < 20 and (each := gather(scope, QueryTerm(Field.WORD, near))).files:
            matches.append(each)
    return sorted(matches, key=lambda each: (distance_by_word[each.term.text], -each.files))


def respell(scope: Scope, query: Query, matches: Sequence[TermMatches]) -> tuple[str, list[str]]:
    """The query with a near word for each that occurs nowhere, and a note for each."""
    found = {each.term.text for each in matches if len(each.docs)}
    found.update(stem for each in matches if len(each.docs) for stem in each.term.stands_for)
    words = dict.fromkeys(re.findall(r"\b[A-Za-z_]{5,}\b", query.text))
    asked = {each.term.text for each in matches}
    unknown = [word for word in words if (asked - found).intersection(stems(word.encode()))]
    text, notes = query.text, []
    for word in unknown[:_MOST_RESPELLED]:
        if near := near_words(scope, word.encode(), edits=1):
            other = near[0].term.text.decode()
            text = re.sub(rf"\b{word}\b", other, text)
            notes.append(f"{quoted(word)} occurs nowhere, so {quoted(other)} was searched in its place.")
    return text, notes


def lacking_words(query: Query, matches: Sequence[TermMatches], shown: Sequence[int]) -> list[str]:
    """A note on the query's words that no shown file holds in any spelling. Without it, a weak match looks strong."""
    docs = np.array(shown, np.intp)
    held = [each.term for each in matches if each.of(docs).any()]
    found = {*(term.text for term in held), *(stem for term in held for stem in term.stands_for)}
    asked = {each.term.text for each in matches if each.term.weight >= 1}
    words = dict.fromkeys(re.findall(r"\w+", query.text))
    lacking = [word for word in words if (asked - found).intersection(stems(word.encode()))]
    named = ", ".join(map(quoted, lacking[:_MOST_NAMED]))
    return [f"None of these files holds {named}. They match only the other words."] if shown and lacking else []
