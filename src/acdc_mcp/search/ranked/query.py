"""Reads whatever an agent typed for a ranked search. Nothing is a syntax error."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from operator import or_

from acdc_mcp.index import analysis
from acdc_mcp.index.vocabulary import Field
from acdc_mcp.records import Record
from acdc_mcp.search.ranked.english import (
    POSSIBLE_NAMES,
    RELATED,
    REPORT_STOP_WORDS,
    ROLE_BY_STEM,
    STOP_WORDS,
    SYNONYMS,
    WEAK_STEMS,
)
from acdc_mcp.search.scoring import QueryTerm
from acdc_mcp.search.weights import TERM_WEIGHTS

_LONGEST_SHORT = 200
_MOST_TERMS = 32
_MOST_PHRASES = 6
_MOST_TERSE = 3
_QUOTED = re.compile(r'["“]([^"“”\n]+)["”]')
_MESSAGE = re.compile(r"(?:Error|Exception|Warning|error|panic|fatal): ([^\n]{12,200})")
_COMPOUND = re.compile(r"\b\w++(?:(?:[-.]|::)\w++)++")
_CALLED = re.compile(r"\b[A-Za-z]{3,}+(?=[(`])")
_CAPITALISED = re.compile(r"(?<= )[A-Z][a-z]{2,}+\b")
_PATH = re.compile(r"(?<![\w.-])(?:[\w.-]{1,80}+[/\\]){0,12}+[\w-]{1,80}+(?:\.\w{1,40}+){1,8}+")
_NAME = re.compile(
    r"(?:(?:class|struct|def|func|fn|function|type|interface|enum) )?"
    r"[$@]?(?:\w++(?:\.|::|#|->|\\))*+(\w++)[?!]?(?:\(\))?"
)


class Query(Record):
    text: str
    terms: tuple[QueryTerm, ...]
    is_long: bool = False
    name: bytes = b""
    """If the whole query is an identifier: that, less its qualifiers."""
    required: tuple[str, ...] = ()
    """The quoted texts of a short query."""
    phrases: tuple[str, ...] = ()
    """What raises the files that hold it: a long query's quotes and messages, or a short one's `X-Forwarded-For`."""
    paths: tuple[str, ...] = ()
    roles: int = 0
    """The kinds of file that it asks for."""

    @property
    def is_all_quoted(self) -> bool:
        return not _words(_QUOTED.sub(" ", self.text))


def parse_query(text: str, is_a_name: Callable[[bytes, bool], bool]) -> Query:
    """`is_a_name` is asked about a stop word, and told whether the query is too terse to be a sentence."""
    text = unicodedata.normalize("NFC", text.strip())
    if len(text) > _LONGEST_SHORT or "\n" in text:
        return parse_report(text)
    name = match[1].encode() if (match := _NAME.fullmatch(text.strip('`"'))) else b""
    return Query(
        text,
        _short_terms(_words(text), name, is_a_name),
        name=name,
        required=_once(_quotes(text)),
        phrases=_once(_COMPOUND.findall(text))[:_MOST_PHRASES] if " " in text else (),
        paths=_paths(text),
        roles=0 if name else roles_asked_for(text),
    )


def parse_report(text: str) -> Query:
    """For pasted text, of which only the most stressed terms count."""
    text = unicodedata.normalize("NFC", text.strip())
    phrases = [phrase.strip() for phrase in (*_MESSAGE.findall(text), *_quotes(text)) if " " in phrase.strip()]
    return Query(text, _long_terms(text), is_long=True, phrases=_once(phrases)[:_MOST_PHRASES], paths=_paths(text))


def _quotes(text: str) -> list[str]:
    return [phrase for phrase in _QUOTED.findall(text) if phrase.strip()]


def _paths(text: str) -> tuple[str, ...]:
    return _once([path.replace("\\", "/") for path in _PATH.findall(text)])


def _once(texts: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts))


def roles_asked_for(text: str) -> int:
    return reduce(or_, (int(ROLE_BY_STEM.get(stem, 0)) for word in _words(text) for stem in analysis.stems(word)), 0)


def _words(text: str) -> list[bytes]:
    return analysis.words(re.sub(r"[“”‘’—…\u00a0]", " ", text).encode())


def _is_identifier(word: bytes) -> bool:
    return word.isascii() and (len(analysis.parts(word)) > 1 or b"_" in word)


def _terms_of(word: bytes, weight: float) -> Iterator[QueryTerm]:
    """A word's stems. An identifier, or a number or hash that has no stems, counts whole as well."""
    has_stems = False
    for part in analysis.parts(word)[:16]:
        for stem in analysis.stems_of_part(part)[:64]:
            has_stems = True
            share = TERM_WEIGHTS["weak"] if stem in WEAK_STEMS or part.lower() in STOP_WORDS else 1
            yield QueryTerm(Field.STEM, stem, weight * share, spelled=part.lower())
    if _is_identifier(word) or not has_stems:
        whole = analysis.fold(word)
        yield QueryTerm(Field.WORD, whole, weight * TERM_WEIGHTS["identifier"], is_name=has_stems, spelled=whole)


def terms_of_text(text: str) -> list[QueryTerm]:
    """The terms of every word, with none left out and none added."""
    return [term for word in _words(text) for term in _terms_of(word, 1)]


def _short_terms(words: list[bytes], name: bytes, is_a_name: Callable[[bytes, bool], bool]) -> tuple[QueryTerm, ...]:
    names = {word for word in words if word.lower() in POSSIBLE_NAMES and is_a_name(word, len(words) <= _MOST_TERSE)}
    telling = [word for word in words if word.lower() not in STOP_WORDS or word == name or word in names] or words
    terms = [replace(term, weight=1) if word in names else term for word in telling for term in _terms_of(word, 1)]
    if name:
        terms.insert(0, QueryTerm(Field.WORD, analysis.fold(name), is_name=True, spelled=analysis.fold(name)))
    stems = [term for term in terms if term.field is Field.STEM]
    return distinct([*terms, *_joins(stems), *(() if name else _stand_ins(stems))])[:_MOST_TERMS]


def _joins(stems: list[QueryTerm]) -> Iterator[QueryTerm]:
    """`thread pool` is also written `threadpool`."""
    for first, second in pairwise(stems):
        joined = first.spelled + second.spelled
        if joined.isalpha():
            for stem in analysis.stems_of_part(joined):
                yield QueryTerm(Field.STEM, stem, TERM_WEIGHTS["join"], (first.text, second.text), spelled=joined)


def _stand_ins(stems: list[QueryTerm]) -> Iterator[QueryTerm]:
    for term in stems:
        for other in (*SYNONYMS.get(term.text, ()), *_doer_or_deed(term.spelled)):
            yield QueryTerm(Field.STEM, other, TERM_WEIGHTS["synonym"], (term.text,), spelled=other)
    for term in stems:
        for other in RELATED.get(term.text, ()):
            yield QueryTerm(Field.STEM, other, TERM_WEIGHTS["related"], (term.text,), spelled=other)


def _doer_or_deed(word: bytes) -> list[bytes]:
    """The stemmer keeps `parser` and `parse` apart, though a `parser` is what code calls the thing that parses."""
    base = re.sub(rb"(?:ers?|ing|ed|es?|s)$", b"", word)
    if len(base) < 3 or not word.isalpha():
        return []
    if word.rstrip(b"s").endswith(b"er"):
        return analysis.stems(base + b"ing")
    if re.fullmatch(rb"[^aeiou]+[aeiou][bdgmnpt]", word):  # `scan` gives `scanner`
        base += base[-1:]
    return analysis.stems(base + b"er")


def distinct(terms: Iterable[QueryTerm]) -> tuple[QueryTerm, ...]:
    first: dict[tuple[Field, bytes], QueryTerm] = {}
    for term in terms:
        first.setdefault((term.field, term.text), term)
    return tuple(first.values())


def _long_terms(text: str) -> tuple[QueryTerm, ...]:
    """The terms that a report stresses: those of its first line, its identifiers, and those that it repeats."""
    title, _, body = text.partition("\n")
    stress: dict[bytes, float] = {}
    for part, weight, shortest in ((title, TERM_WEIGHTS["title"] ** 2, 2), (body, 1, 3)):
        for word in _words(part):
            if len(word) >= shortest and word.lower() not in REPORT_STOP_WORDS and not word[:1].isdigit():
                stress[word] = stress.get(word, 0) + weight
    as_code = {word.encode() for word in _CALLED.findall(text) + _CAPITALISED.findall(title)}
    merged: dict[tuple[Field, bytes], QueryTerm] = {}
    for word, amount in sorted(stress.items(), key=lambda item: -item[1])[: 8 * _MOST_TERMS]:
        terms = list(_terms_of(word, amount))
        if word in as_code and not _is_identifier(word):
            weight = amount * TERM_WEIGHTS["called"] ** 2
            terms.append(QueryTerm(Field.WORD, word.lower(), weight, is_name=True, spelled=word.lower()))
        for term in terms:
            known = merged.get((term.field, term.text))
            merged[term.field, term.text] = replace(known, weight=known.weight + term.weight) if known else term
    ordered = sorted(merged.values(), key=lambda term: -term.weight * (3 if term.is_name else 1))[:_MOST_TERMS]
    return tuple(replace(term, weight=math.sqrt(term.weight)) for term in ordered)
