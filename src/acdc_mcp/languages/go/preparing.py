"""Since Go 1.26 `new` takes a value as well as a type, which the grammar does not know."""

import re

from acdc_mcp.languages.go import GO
from acdc_mcp.syntax.blanking import BRACES, BRACKETS, only_code

_NAME = rb"(?!\d|(?:true|false)\b)\w++(?:\.\w++)?(?:\[(?!\d)[^():\n]*\])?\s*+\)"
_TYPE = rb"\s*+(?:\*?%s|\*[\[*]|<-\s*+chan\b|(?:chan|func|struct|interface)\b)" % _NAME
_NEW_OF_VALUE = re.compile(rb"new\((?<![\w.]new\()(?!%s|\w++ [-<*\[\].]*+\w)" % _TYPE)
"""It passes over the declaration of a function that is named `new`, whose parameter has a name and a type."""
_ONE_ARGUMENT = re.compile(rf"(?:[^(){{}},]++|{BRACKETS}|{BRACES})++\)".encode())
_CONTAINER_TYPE = re.compile(rb"(?s)\s*+(?:map)?\[(?:[^{(]*+|.*\bfunc\(.*|.*\b(?:struct|interface) ?\{[^{}]*+\}\))")
"""A slice, an array or a map, with no literal or conversion after it."""


def as_the_grammar_likes(text: bytes) -> bytes:
    """Rewrites `new("a")` as `&("a")`, which has the same type."""
    if not _NEW_OF_VALUE.search(text):
        return text
    code, rewritten = only_code(GO.tokens, text), bytearray(text)
    for found in _NEW_OF_VALUE.finditer(code):
        argument = _ONE_ARGUMENT.match(code, found.end())
        if argument and not _CONTAINER_TYPE.fullmatch(argument[0]):
            rewritten[found.start() : found.end()] = b"  &("
    return bytes(rewritten)
