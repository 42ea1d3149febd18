"""The steps from a text to its outline: prepare, parse, query, nest.

A language's `outline` hook takes the place of the first three. What it is given depends on the language's kind:
code gets the arguments of `_extents`, a schema its text without comments and strings, data its text, and prose those
of `find` in `headings.py`.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from acdc_mcp.syntax.blanking import only_code
from acdc_mcp.syntax.captures import extents_of, item_spans
from acdc_mcp.syntax.definitions import Extent, Outline
from acdc_mcp.syntax.grammars import Grammar, grammar_of
from acdc_mcp.syntax.headings import headings
from acdc_mcp.syntax.language import Language, load
from acdc_mcp.syntax.nesting import nest
from acdc_mcp.syntax.parsing import all_matches, matches_around, parse
from acdc_mcp.syntax.preparing import prepare
from acdc_mcp.syntax.source_text import SourceText
from acdc_mcp.syntax.time_limit import STOP_READING, TimeLimit

_MAX_BYTES = 4 << 20
"""This is more than could be parsed in the time allowed. It bounds the steps that cannot be interrupted."""
_MAX_ITEM_LEVELS = 4


class Wanted(NamedTuple):
    """The definitions around a word or around some offsets. If both are empty, all definitions are wanted."""

    word: bytes
    offsets: Sequence[int]


def outline_in(language: Language, text: bytes, name: str | None, offsets: Sequence[int]) -> Outline:
    """Finds the definitions that have this name, or at least those around the offsets, or else all."""
    whole = len(text) <= _MAX_BYTES
    text = text[:_MAX_BYTES]
    word = b""
    if language.grammar:
        grammar = grammar_of(language)
        is_unspelled = any(name == settings.get("name") for settings in grammar.settings)
        word = b"" if is_unspelled else _word_to_find(name)
        if name == "" or word not in text:
            return Outline(language.name, (), whole)
    time_limit = TimeLimit(len(text))
    if language.kind == "prose":
        found = tuple(each for each in headings(load(language.outline), text, time_limit) if name in (None, each.name))
    else:
        is_schema = language.kind == "schema"
        if not language.grammar:
            listed = load(language.outline)(only_code(language.tokens, text) if is_schema else text)
            extents = list(takewhile(lambda _: not time_limit.past(STOP_READING), listed))
        else:
            extents = _extents(language, text, Wanted(word, offsets), time_limit)
        found = tuple(nest(extents, SourceText(text, language.comment, is_schema=is_schema), name, time_limit))
    return Outline(language.name, found, whole and time_limit.complete)


def _word_to_find(name: str | None) -> bytes:
    """Gives the name's first word, since the source may space `operator ==` otherwise. No word finds all."""
    word = re.search(r"\w+", name or "", re.ASCII)
    return word[0].encode() if word else b""


def _extents(language: Language, text: bytes, wanted: Wanted, time_limit: TimeLimit) -> list[Extent]:
    """Finds the wanted extents, and perhaps others."""
    code = prepare(language, text)
    if language.outline:
        return list(load(language.outline)(language, code, wanted, time_limit))
    extents = list(parsed_extents(grammar_of(language), code, 0, wanted.word, time_limit, wanted.offsets))
    if language.dialect and not time_limit.complete and not time_limit.past(STOP_READING / 3):
        time_limit.complete = True
        return _extents(language.dialect, text, wanted, time_limit)
    return extents


def parsed_extents(
    grammar: Grammar,
    text: bytes,
    offset: int,
    word: bytes,
    time_limit: TimeLimit,
    also_at: Sequence[int] = (),
    level: int = 0,
) -> Iterator[Extent]:
    """Parses `text`, which lies at `offset` in the file. `also_at` are more places whose surroundings are wanted."""
    places = sorted([*(_occurrences(word, text) if word else ()), *also_at])
    if (word and not places) or (root := parse(grammar.syntax, text, time_limit)) is None:
        return
    time_limit.complete &= not root.has_error
    matches = (
        list(matches_around(grammar, root, time_limit, places)) if places else all_matches(grammar, root, time_limit)
    )
    yield from extents_of(matches, grammar, text, offset, root.has_error, time_limit)
    if level == _MAX_ITEM_LEVELS:
        return
    for start, end in item_spans(matches):
        if time_limit.past(STOP_READING):
            return
        # What a macro takes need not be valid code, so errors in it are not the file's.
        complete = time_limit.complete
        yield from parsed_extents(grammar, text[start:end], offset + start, word, time_limit, level=level + 1)
        time_limit.complete = complete and not time_limit.past(STOP_READING)


def _occurrences(word: bytes, text: bytes) -> list[int]:
    # With the word first, the regex engine can search for it as a literal.
    return [match.start() for match in re.finditer(rb"%s\b(?<!\w%s)" % (word, word), text)]
