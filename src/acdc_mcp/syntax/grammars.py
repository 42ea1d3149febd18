"""Loads a language's grammar and compiles its query, once, on first use."""

import importlib
import re
import threading
from functools import cache

import tree_sitter

from acdc_mcp.records import Record
from acdc_mcp.syntax.language import FOLDER, Language


class Grammar(Record):
    """Shared between threads. Parsers and query cursors hold state, so each call makes its own."""

    syntax: tree_sitter.Language
    query: tree_sitter.Query
    settings: list[dict[str, str | None]]
    """What each of the query's patterns sets with `#set!`."""
    has_open_ends: bool
    wrappers: frozenset[str]
    decorators: frozenset[str]
    decorator_start: re.Pattern[bytes]


_loaded: dict[str, Grammar] = {}
_loading = threading.Lock()


def grammar_of(language: Language) -> Grammar:
    with _loading:
        if language.name not in _loaded:
            _loaded[language.name] = _load(language)
        return _loaded[language.name]


@cache
def parser_language(language: Language) -> tree_sitter.Language:
    """All that parsing needs. It loads far more quickly than a query compiles."""
    module, _, function = language.grammar.partition(".")
    return tree_sitter.Language(getattr(importlib.import_module(module), function)())


def _load(language: Language) -> Grammar:
    syntax = parser_language(language)
    files = [FOLDER / each for each in (language.queries or f"{language.name}/outline.scm").split()]
    query = tree_sitter.Query(syntax, "\n".join(file.read_text(encoding="utf-8") for file in files))
    settings = [query.pattern_settings(pattern) for pattern in range(query.pattern_count)]
    return Grammar(
        syntax=syntax,
        query=query,
        settings=settings,
        has_open_ends=any("open-ended" in each for each in settings),
        wrappers=frozenset(language.wrappers.split()),
        decorators=frozenset(language.decorators.split()),
        decorator_start=re.compile(language.decorator_start),
    )
