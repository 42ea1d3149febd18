"""What one operand of a boolean query asks of the index."""

import re
import unicodedata
from dataclasses import field
from typing import Any

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA
from whoosh import query

from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError
from acdc_mcp.index import analysis
from acdc_mcp.index.vocabulary import Field
from acdc_mcp.notes import Note
from acdc_mcp.printable import quoted
from acdc_mcp.records import Record
from acdc_mcp.search import scoring
from acdc_mcp.search.accents import spellings
from acdc_mcp.search.boolean.expression import unquoted
from acdc_mcp.search.boolean.matching import AnyOf, KnownFiles
from acdc_mcp.search.exact.pattern import literal_pattern
from acdc_mcp.search.exact.scanning import matching_files
from acdc_mcp.search.ranked.query import terms_of_text
from acdc_mcp.search.scope import Scope
from acdc_mcp.search.scoring import QueryTerm, TermMatches

_SHORTEST_PREFIX = 2
_SHORTEST_FUZZY = 4
_LONGEST_FUZZY = 64
_MOST_NEAR_WORDS = 1000
_NOT_AN_OPERATOR = re.compile(r"and|or|not|And|Or|Not|&&?|\|\|?|!|[-+!]\w+")


class Operand(Record):
    query: Any
    """The Whoosh query that finds the files which hold this operand."""
    terms: list[QueryTerm] = field(default_factory=list)
    """What ranking scores, and snippets show."""
    matches: list[TermMatches] = field(default_factory=list)
    """Postings to score that no single term has, such as those of all words with one prefix."""
    phrase: str = ""
    note: Note | None = None


def read_operand(scope: Scope, typed: str, budget: Budget) -> Operand:
    typed = unicodedata.normalize("NFC", typed)
    note = None
    if _NOT_AN_OPERATOR.fullmatch(typed):
        note = f"{quoted(typed)} was searched as it stands. The operators are AND, OR and NOT, in capitals."
    if (text := unquoted(typed)) is not None:
        return _text(scope, text, budget)
    if _is_word(typed):
        return _word(typed, note)
    if typed.endswith("*") and _is_word(prefix := typed[:-1]):
        return _prefix(scope, prefix)
    if typed.endswith(("~", "~1")) and _is_word(word := typed.rpartition("~")[0]):
        return _fuzzy(scope, word, budget)
    if "*" in typed or re.search(r"\w\?\w|\w~", typed):
        raise UsageError(
            f"{quoted(typed)} is too wide a wildcard, or a malformed one. Write word* for the words that start so, "
            'word~ for those within one edit, or "quoted text", which also matches inside words.'
        )
    return _text(scope, typed, budget, note)


def _is_word(text: str) -> bool:
    """Whether the index holds it as one word. Anything with punctuation in it is searched as text."""
    return analysis.words(text.encode()) == [text.encode()] and any(map(str.isalnum, text))


def _text(scope: Scope, text: str, budget: Budget, note: Note | None = None) -> Operand:
    docs = np.flatnonzero(matching_files(scope, literal_pattern(text), budget))
    return Operand(KnownFiles(docs), terms_of_text(text), phrase=text, note=note)


def _word(text: str, note: Note | None = None) -> Operand:
    """As in ranked search, a file holds a word if it holds it whole, or holds the stems of all of its parts."""
    word = text.encode()
    choices = [query.Term(Field.WORD.value, analysis.fold(each)) for each in spellings(word)]
    parts = analysis.parts(word)
    if all(map(analysis.stems_of_part, parts)):
        choices.append(query.And([query.Term(Field.STEM.value, stem) for stem in dict.fromkeys(analysis.stems(word))]))
        if len(parts) > 1:
            note = f"{text[:80]} also matches files that hold its parts apart. For the exact text, put it in quotes."
    return Operand(AnyOf(choices), terms_of_text(text), note=note)


def _prefix(scope: Scope, text: str) -> Operand:
    if len(text.encode()) < _SHORTEST_PREFIX:
        raise UsageError(f"{quoted(text + '*')} is too wide a wildcard. Give at least {_SHORTEST_PREFIX} letters.")
    found = scoring.gather_prefix(scope, analysis.fold(text.encode()))
    if len(analysis.parts(text.encode())) > 1:
        return Operand(KnownFiles(found.docs), matches=[found])
    # A stem need not start with its word: `retry*` must still find the `retri` of `do_retry`.
    plain = _word(text)
    return Operand(AnyOf([KnownFiles(found.docs), plain.query]), plain.terms, [found])


def _fuzzy(scope: Scope, text: str, budget: Budget) -> Operand:
    """The word itself, and each whole word or stem that is one edit from it."""
    if not _SHORTEST_FUZZY <= len(text) <= _LONGEST_FUZZY:
        raise UsageError(
            f"{quoted(text + '~')} is too wide or too long: ~ takes {_SHORTEST_FUZZY} to {_LONGEST_FUZZY} letters."
        )
    near = _near_terms(scope, analysis.fold(text.encode()).decode(), budget)
    if len(near) > _MOST_NEAR_WORDS:
        raise UsageError(f"{quoted(text + '~')} is too wide: over {_MOST_NEAR_WORDS} words are one edit from it.")
    plain = _word(text)
    choices = [plain.query, *(query.Term(each.field.value, each.text) for each in near)]
    return Operand(AnyOf(choices), [*plain.terms, *near])


def _near_terms(scope: Scope, word: str, budget: Budget) -> list[QueryTerm]:
    # One edit leaves intact either what is before the middle letter, or what is after it.
    start, end = word[: len(word) // 2].encode(), word[len(word) // 2 + 1 :].encode()
    found = []
    for kind in Field:
        candidates: set[bytes] = set()
        for shard in scope.shards:
            if not budget.is_spent():
                vocabulary = shard.segment.vocabularies[kind]
                terms = (*vocabulary.terms(start), *vocabulary.terms_ending(end))
                candidates.update(term for term in terms if len(term) <= len(word.encode()) + 4)
        texts = [term.decode() for term in candidates]
        near = sorted(each[0] for each in process.extract(word, texts, scorer=OSA.distance, score_cutoff=1, limit=None))
        found += [QueryTerm(kind, each.encode(), spelled=each.encode()) for each in near]
    return found
