"""From a text to its `Facts`: see `model.py`. A language is one module here, and one row of `_READERS`."""

import hashlib
import importlib
import importlib.metadata
from functools import cache
from pathlib import Path

from acdc_mcp.facts.model import Facts
from acdc_mcp.facts.reader import Reader
from acdc_mcp.languages.csharp.reader import CSharpReader
from acdc_mcp.languages.go.reader import GoReader
from acdc_mcp.languages.java.reader import JavaReader
from acdc_mcp.languages.kotlin.reader import KotlinReader
from acdc_mcp.languages.php.reader import PhpReader
from acdc_mcp.languages.python.reader import PythonReader
from acdc_mcp.languages.ruby.reader import RubyReader
from acdc_mcp.languages.rust.reader import RustReader
from acdc_mcp.languages.typescript.javascript_reader import JavaScriptReader
from acdc_mcp.languages.typescript.reader import ComponentReader, TypeScriptReader
from acdc_mcp.syntax.grammars import parser_language
from acdc_mcp.syntax.languages import Language
from acdc_mcp.syntax.parsing import parse
from acdc_mcp.syntax.time_limit import TimeLimit

_READERS: dict[str, type[Reader]] = {
    "go": GoReader,
    "java": JavaReader,
    "ruby": RubyReader,
    "php": PhpReader,
    "kotlin": KotlinReader,
    "csharp": CSharpReader,
    "rust": RustReader,
    "python": PythonReader,
    "javascript": JavaScriptReader,
    "typescript": TypeScriptReader,
    "tsx": TypeScriptReader,
    "vue": ComponentReader,
    "svelte": ComponentReader,
}


def has_facts(language: str) -> bool:
    return language in _READERS


def read_facts(language: Language, text: bytes) -> Facts:
    reader, time_limit = _READERS[language.name](text), TimeLimit()
    root = parse(parser_language(language), reader.source, time_limit)
    if root is None:
        return Facts("", reader.scopes, [], reader.exprs, [(0, len(text))])
    if not time_limit.complete:
        reader.unread.append((root.end_byte, len(text)))
    return reader.facts(root)


@cache
def reader_version(language: Language) -> bytes:
    """Changes whenever the same text could give other facts."""
    own = {
        __name__,
        "acdc_mcp.facts.strings",
        Facts.__module__,
        parse.__module__,
        *(each.__module__ for each in _READERS[language.name].__mro__),
    }
    sources = [Path(importlib.import_module(name).__file__ or "").read_bytes() for name in sorted(own - {"builtins"})]
    grammar = importlib.metadata.version(language.grammar.partition(".")[0])
    return hashlib.sha256(b"\0".join([language.name.encode(), grammar.encode(), *sources])).digest()
