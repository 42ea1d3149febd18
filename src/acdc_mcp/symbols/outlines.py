"""The steps from a text to its outline: prepare, parse, query, nest."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from acdc_mcp.symbols.c_bodies import hide_annotations, hide_bodies
from acdc_mcp.symbols.captures import item_spans, marks_of
from acdc_mcp.symbols.definitions import Outline
from acdc_mcp.symbols.grammars import Grammar, grammar_of
from acdc_mcp.symbols.languages import MARKDOWN, Language, language_for
from acdc_mcp.symbols.markdown import headings
from acdc_mcp.symbols.marks import Mark
from acdc_mcp.symbols.nesting import nest
from acdc_mcp.symbols.parsing import all_matches, matches_around, parse
from acdc_mcp.symbols.preprocessor import hide_directives, hide_groups
from acdc_mcp.symbols.source_text import Source
from acdc_mcp.symbols.time_limit import STOP_READING, TimeLimit

_MAX_BYTES = 4 << 20
"""More than could be parsed in the time allowed. It bounds the steps that cannot be interrupted."""
_MAX_ITEM_LEVELS = 4


def outline(path: str, text: bytes) -> Outline | None:
    """Every definition in `text`, which is UTF-8 with "\\n" line ends. None if the language is not supported."""
    return _outline(path, text, None)


def definitions_named(path: str, text: bytes, name: str) -> Outline | None:
    """The definitions of `outline` whose bare name is `name`, found with less work.

    Text that cannot hold one may go unparsed, and its syntax errors then do not count against `complete`.
    """
    return _outline(path, text, name)


def _outline(path: str, text: bytes, name: str | None) -> Outline | None:
    language = language_for(path, text)
    if language is None:
        return None
    whole = len(text) <= _MAX_BYTES
    text = text[:_MAX_BYTES]
    if language.name == MARKDOWN:
        time_limit = TimeLimit()
        found = tuple(heading for heading in headings(text, time_limit) if name in (None, heading.name))
        return Outline(language.name, found, whole and time_limit.complete)
    grammar = grammar_of(language)
    word = b"" if name in grammar.fixed_names.values() else _word_to_find(name)
    if name == "" or word not in text:
        return Outline(language.name, (), whole)
    time_limit = TimeLimit()
    marks = list(_marks(language, grammar, text, word, time_limit))
    found = tuple(nest(marks, Source(text, language.comment), name, time_limit))
    return Outline(language.name, found, whole and time_limit.complete)


def _word_to_find(name: str | None) -> bytes:
    """The name's first word, since the source may space `operator ==` or `~ Foo` otherwise. Empty to find all."""
    word = re.search(r"\w+", name or "", re.ASCII)
    return word[0].encode() if word else b""


def _marks(language: Language, grammar: Grammar, text: bytes, word: bytes, time_limit: TimeLimit) -> Iterator[Mark]:
    if language.misread:
        text = hide_groups(re.compile(language.misread), text)
    if not language.preprocessor:
        yield from _parsed_marks(grammar, text, 0, word, time_limit)
        return
    code, macros = hide_directives(text, time_limit, word)
    yield from macros
    if language.preprocessor == "conditionals":
        yield from _parsed_marks(grammar, bytes(code), 0, word, time_limit)
        return
    cuts, functions = hide_bodies(code, time_limit)
    yield from functions
    for start, end in pairwise([0, *(cuts if language.flat else ()), len(code)]):
        # A macro's depth depends on the piece around it, where its name is hidden.
        needed = code.find(word, start, end) >= 0 or (macros and text.find(word, start, end) >= 0)
        if needed and not time_limit.past(STOP_READING):
            inside = [macro.name_at - start for macro in macros if start <= macro.start < end] if word else []
            yield from _parsed_marks(grammar, hide_annotations(bytes(code[start:end])), start, word, time_limit, inside)


def _parsed_marks(
    grammar: Grammar,
    text: bytes,
    offset: int,
    word: bytes,
    time_limit: TimeLimit,
    also_at: Sequence[int] = (),
    level: int = 0,
) -> Iterator[Mark]:
    places = sorted([*_occurrences(word, text), *also_at]) if word else []
    if (word and not places) or (root := parse(grammar, text, time_limit)) is None:
        return
    matches = (
        list(matches_around(grammar, root, time_limit, places)) if word else all_matches(grammar, root, time_limit)
    )
    yield from marks_of(matches, grammar, text, offset, time_limit)
    for start, end in item_spans(matches) if level < _MAX_ITEM_LEVELS else ():
        if time_limit.past(STOP_READING):
            return
        # What a macro takes need not be valid code, so errors in it are not the file's.
        complete = time_limit.complete
        yield from _parsed_marks(grammar, text[start:end], offset + start, word, time_limit, level=level + 1)
        time_limit.complete = complete and not time_limit.past(STOP_READING)


def _occurrences(word: bytes, text: bytes) -> list[int]:
    # With the word first, the regex engine can search for it as a literal.
    return [match.start() for match in re.finditer(rb"%s\b(?<!\w%s)" % (word, word), text)]
