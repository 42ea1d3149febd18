"""Finds the text of a string literal, in any grammar: what is left without its quotes, escapes and interpolations."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from acdc_mcp.facts.model import UNKNOWN, ExprId

_OPENING = re.compile(rb"""[A-Za-z@$:]{0,3}(#*)(\"\"\"|'''|["'`])""")
MAY_BE_CUT = re.compile(rb"[\\{}$#]")
_ESCAPES = {b"\\n": b"\n", b"\\t": b"\t", b"\\r": b"\r", b"\\\n": b"", b"{{": b"{", b"}}": b"}"}
_ESCAPES |= {b"\\" + each: each for each in (b"\\", b'"', b"'", b"`", b"$", b"/")}
_TEXTS = ("content", "fragment", "nowdoc_string", "character_reference")
_DELIMITERS = ("_start", "_end", "_brace", "_quote", "_encoding")
_HOLES = ("interpolation", "substitution")


class Cut(NamedTuple):
    """A stretch of a string literal that does not stand for itself."""

    start: int
    end: int
    content: bytes | ExprId
    """What an escape stands for, or the expression that fills a hole."""


def text_span(source: bytes, node: Node) -> tuple[int, int]:
    """Where the text between a literal's delimiters starts and ends."""
    start, end = node.start_byte, node.end_byte
    if not node.type.endswith(("_body", "bare_string")) and (opening := _OPENING.match(source, start, end)):
        closing = source.rfind(opening[2], opening.end(), end)
        return opening.end(), end if closing < 0 else closing
    inner = [each for each in node.named_children if not each.type.endswith(_DELIMITERS)]
    return (inner[0].start_byte, inner[-1].end_byte) if inner else (end, end)


def cuts_in(source: bytes, node: Node, start: int, end: int, read: Callable[[Node], ExprId]) -> Iterator[Cut]:
    """The escapes and holes of a literal's text, in order. An escape such as `\\u00e9` is kept as it is written."""
    for each in node.children:
        kind, span = each.type, (each.start_byte, each.end_byte)
        if span[0] < start or span[1] > end or kind.endswith(_DELIMITERS):
            continue
        if kind.startswith("escape_"):
            if (meant := _ESCAPES.get(source[span[0] : span[1]])) is not None:
                yield Cut(*span, meant)
        elif kind.endswith((*_TEXTS, "_body")):
            yield from cuts_in(source, each, *span, read)
        elif kind.endswith(_HOLES):
            inner = (it for it in each.named_children if not it.type.endswith(_DELIMITERS))
            values = [read(it) for it in inner]
            yield Cut(*span, values[0] if values else UNKNOWN)
        elif each.is_named:  # PHP has no node around a hole
            yield Cut(*span, read(each))
        elif kind in ("{", "}"):
            yield Cut(*span, b"")


def flattened(spans: Iterable[tuple[int, int]]) -> list[int]:
    """The bounds of the spans in one ascending list, without the spans that are empty or overlap an earlier one."""
    bounds: list[int] = []
    for start, end in sorted(spans):
        if start < end and (not bounds or start >= bounds[-1]):
            bounds += start, end
    return bounds
