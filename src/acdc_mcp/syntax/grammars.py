"""Loads a language's grammar and compiles its query, once, on first use."""

import importlib
import re
import threading
from functools import cache

import tree_sitter

from acdc_mcp.syntax.language import FOLDER, Language


class Grammar:
    """Threads share it. Parsers and query cursors hold state, so each call makes its own."""

    def __init__(self, language: Language) -> None:
        self.syntax = parser_language(language)
        files = [FOLDER / each for each in (language.queries or f"{language.name}/outline.scm").split()]
        self.query = tree_sitter.Query(self.syntax, "\n".join(file.read_text(encoding="utf-8") for file in files))
        self.settings = [self.query.pattern_settings(pattern) for pattern in range(self.query.pattern_count)]
        """What each of the query's patterns sets with `#set!`."""
        self.has_open_ends = any("open-ended" in each for each in self.settings)
        self.wrappers, self.decorators = language.wrappers.split(), language.decorators.split()
        self.decorator_start = re.compile(language.decorator_start)


_loaded, _loading = cache(Grammar), threading.Lock()


def grammar_of(language: Language) -> Grammar:
    with _loading:
        return _loaded(language)


@cache
def parser_language(language: Language) -> tree_sitter.Language:
    """All that parsing needs. It loads far more quickly than a query compiles."""
    module, _, function = language.grammar.partition(".")
    return tree_sitter.Language(getattr(importlib.import_module(module), function)())
