"""The steps from a text to its outline: prepare, parse, query, nest."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from acdc_mcp.syntax.c_bodies import hide_annotations, hide_bodies
from acdc_mcp.syntax.captures import extents_of, item_spans
from acdc_mcp.syntax.definitions import Extent, Outline
from acdc_mcp.syntax.grammars import Grammar, grammar_of
from acdc_mcp.syntax.headings import headings
from acdc_mcp.syntax.languages import FLOW, PROSE, SCHEMAS, Language, language_for
from acdc_mcp.syntax.nesting import nest
from acdc_mcp.syntax.parsing import all_matches, matches_around, parse
from acdc_mcp.syntax.preprocessor import hide_directives, hide_groups
from acdc_mcp.syntax.schemas import schema_extents
from acdc_mcp.syntax.source_text import SourceText
from acdc_mcp.syntax.time_limit import STOP_READING, TimeLimit

_MAX_BYTES = 4 << 20
"""More than could be parsed in the time allowed. It bounds the steps that cannot be interrupted."""
_MAX_ITEM_LEVELS = 4
_SCRIPT = re.compile(
    rb"""<script\b(?:[^<>"']|"[^"]{0,500}+"|'[^']{0,500}+'){0,500}+>(.*?)(?:</script>|\Z)""", re.DOTALL
)


def outline(path: str, text: bytes) -> Outline | None:
    """Every definition in `text`, which is UTF-8 with "\\n" line ends. None if the language is not supported."""
    return _outline(path, text, None)


def definitions_named(path: str, text: bytes, name: str) -> Outline | None:
    """The definitions of `outline` whose bare name is `name`, found with less work.

    Text that cannot hold one may go unparsed, and its syntax errors then do not count against `complete`.
    """
    return _outline(path, text, name)


def definitions_around(path: str, text: bytes, offsets: Sequence[int]) -> Outline | None:
    """At least those definitions of `outline` that enclose one of the offsets, found with less work."""
    return _outline(path, text, None, offsets)


def _outline(path: str, text: bytes, name: str | None, offsets: Sequence[int] = ()) -> Outline | None:
    language = language_for(path, text)
    if language is None:
        return None
    whole = len(text) <= _MAX_BYTES
    text = text[:_MAX_BYTES]
    if language.grammar:
        grammar = grammar_of(language)
        is_unspelled = any(name == settings.get("name") for settings in grammar.settings)
        word = b"" if is_unspelled else _word_to_find(name)
        if name == "" or word not in text:
            return Outline(language.name, (), whole)
    time_limit = TimeLimit()
    if language.name in PROSE:
        found = tuple(each for each in headings(language.name, text, time_limit) if name in (None, each.name))
    else:
        is_schema = language.name in SCHEMAS
        if is_schema:
            extents = schema_extents(language.name, text, time_limit)
        else:
            extents = _extents(language, text, word, time_limit, offsets)
        found = tuple(nest(list(extents), SourceText(text, language.comment, is_schema=is_schema), name, time_limit))
    return Outline(language.name, found, whole and time_limit.complete)


def _word_to_find(name: str | None) -> bytes:
    """The name's first word, since the source may space `operator ==` or `~ Foo` otherwise. Empty to find all."""
    word = re.search(r"\w+", name or "", re.ASCII)
    return word[0].encode() if word else b""


def _extents(
    language: Language, text: bytes, word: bytes, time_limit: TimeLimit, offsets: Sequence[int]
) -> Iterator[Extent]:
    """With a `word` or `offsets`, the extents of the definitions around them, and perhaps others. Without, all."""
    grammar = grammar_of(language)
    if language.misread:
        text = hide_groups(re.compile(language.misread), text)
    if language.is_markup:
        for script in _SCRIPT.finditer(text):
            yield from _parsed_extents(grammar, script[1], script.start(1), word, time_limit)
        return
    if language.name == "javascript":
        extents = list(_parsed_extents(grammar, text, 0, word, time_limit, offsets))
        if not time_limit.complete and not time_limit.past(STOP_READING / 3):
            time_limit.complete = True
            extents = list(_extents(FLOW, text, word, time_limit, offsets))
        yield from extents
        return
    if not language.preprocessor:
        yield from _parsed_extents(grammar, text, 0, word, time_limit, offsets)
        return
    code, macros = hide_directives(text, time_limit, word)
    yield from macros
    if language.preprocessor == "conditionals":
        yield from _parsed_extents(grammar, bytes(code), 0, word, time_limit, offsets)
        return
    cuts, functions = hide_bodies(code, time_limit)
    yield from functions
    # A macro's depth depends on the piece around it, where its name is hidden.
    places = [macro.name_at for macro in macros] if word else offsets
    for start, end in pairwise([0, *(cuts if language.flat else ()), len(code)]):
        inside = [at - start for at in places if start <= at < end]
        if (inside or (not offsets and code.find(word, start, end) >= 0)) and not time_limit.past(STOP_READING):
            yield from _parsed_extents(
                grammar, hide_annotations(bytes(code[start:end])), start, word, time_limit, inside
            )


def _parsed_extents(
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
    for start, end in item_spans(matches) if level < _MAX_ITEM_LEVELS else ():
        if time_limit.past(STOP_READING):
            return
        # What a macro takes need not be valid code, so errors in it are not the file's.
        complete = time_limit.complete
        yield from _parsed_extents(grammar, text[start:end], offset + start, word, time_limit, level=level + 1)
        time_limit.complete = complete and not time_limit.past(STOP_READING)


def _occurrences(word: bytes, text: bytes) -> list[int]:
    # With the word first, the regex engine can search for it as a literal.
    return [match.start() for match in re.finditer(rb"%s\b(?<!\w%s)" % (word, word), text)]
