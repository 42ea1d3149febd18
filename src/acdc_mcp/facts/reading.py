"""From a text to its `Facts`, through its language's reader."""

import hashlib
import importlib.metadata
from functools import cache
from pathlib import Path

from acdc_mcp.facts.model import Facts
from acdc_mcp.facts.reader import Reader
from acdc_mcp.syntax.grammars import parser_language
from acdc_mcp.syntax.language import FOLDER, Language, load
from acdc_mcp.syntax.parsing import parse
from acdc_mcp.syntax.preparing import markup_in, prepare
from acdc_mcp.syntax.time_limit import STOP_READING, TimeLimit

_SHAPING = ("records.py", "facts/*.py", "syntax/*.py", "languages/__init__.py")
_SHAPING_IN_A_LANGUAGE = ("__init__.py", "reader.py", "preparing.py")


def read_facts(language: Language, text: bytes) -> Facts:
    """A text that does not parse is tried in the language's dialect too, and the reading that covers more is kept."""
    time_limit = TimeLimit(len(text))
    facts = _read(language, text, time_limit)
    if facts.unread and language.dialect and not time_limit.past(STOP_READING / 3):
        return min(facts, _read(language.dialect, text, time_limit), key=_unread_bytes)
    return facts


def _read(language: Language, text: bytes, time_limit: TimeLimit) -> Facts:
    reader: Reader = load(language.reader)(prepare(language, text))
    root = parse(parser_language(language), reader.source, time_limit)
    if root is None:
        return Facts("", reader.scopes, [], reader.exprs, [(0, len(text))])
    if language.is_markup:
        reader.unread += markup_in(text)
    if not time_limit.complete:
        reader.unread.append((root.end_byte, len(text)))
    return reader.facts(root)


def _unread_bytes(facts: Facts) -> int:
    return sum(end - start + 1 for start, end in set(facts.unread))


@cache
def reader_version(language: Language) -> bytes:
    """Changes whenever the same text could give other facts."""
    grammars = [each.grammar.partition(".")[0] for each in (language, language.dialect) if each]
    versions = [language.name, *map(importlib.metadata.version, grammars)]
    return hashlib.sha256(" ".join(versions).encode() + _digest_of_modules()).digest()


@cache
def _digest_of_modules() -> bytes:
    return hashlib.sha256(b"\0".join(each.read_bytes() for each in modules_that_shape_facts())).digest()


def modules_that_shape_facts() -> list[Path]:
    """A test holds that no reader imports any other."""
    patterns = (*_SHAPING, *(f"languages/*/{name}" for name in _SHAPING_IN_A_LANGUAGE))
    return sorted(each for pattern in patterns for each in FOLDER.parent.glob(pattern))
