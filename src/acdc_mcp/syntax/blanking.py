"""Overwrites a text's comments and strings with spaces, so that what is left is code, at the same offsets.

This needs no parser and is about twenty times as fast as one. Code that is interpolated into a string stays.
A closing quote is always optional in these patterns: one that could fail late would make a scan quadratic.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

SPACES = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_DEEPEST_INTERPOLATION = 4

BRACES = r"\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\}"
LINE_BRACES = BRACES.replace("[^{}]", r"[^{}\n]")
BRACKETS = r"\((?:[^()\n]++|\((?:[^()\n]++|\([^()\n]*+\))*+\))*+\)"
BLOCK = r"/\*[^*]*+(?:\*(?!/)[^*]*+)*+(?:\*/)?"
SLASHES = rf"//[^\n]*+|{BLOCK}"
HASH = r"#[^\n]*+"
DOUBLE = r'"(?:[^"\\\n]++|\\.)*+"?'
SINGLE = r"'(?:[^'\\\n]++|\\.)*+'?"
LONG_DOUBLE = r'"(?:[^"\\]++|\\.)*+"?'
LONG_SINGLE = r"'(?:[^'\\]++|\\.)*+'?"
TRIPLE = r'"""(?:[^"\\]++|\\.|"(?!""))*+(?:""")?'
RAW_TRIPLE = r'""".*?(?:"""++|\Z)'
CHARACTER = r"'(?:[^'\\\n][\x80-\xbf]{0,3}|\\[^\n][^'\n]{0,9})'"
REGEX = (
    r"/(?:(?<=[(,=:\[!&|?]/)|(?<=[(,=:\[!&|?;{>~] /)|(?<=return /)|(?<=  /)|(?<=\t/))(?![*/> =])"
    r"(?:[^/\\\n\[]|\\[^\n]|\[(?:[^\]\\\n]|\\[^\n]){0,100}+\]){1,300}+/"
)
HEREDOC = r"""<<[<~-]?['"]?(?P<end>[A-Z_]{2,30}+)['"]?(?=[\n.,) ]).*?(?:\n[ \t]*+(?P=end)\b|\Z)"""
HASH_STRING = rf'"(?:[^"\\#]++|\\.|#{LINE_BRACES}|#)*+"?'


class Tokens(NamedTuple):
    """How to find a language's comments and strings. Each language builds its own from the patterns above."""

    pattern: str
    """A regex for any one comment or string."""
    interpolation: str = ""
    """A regex for the code that a string may hold, whose first group is that code."""
    prefixes: tuple[bytes, ...] = (b"",)
    """A string holds code only if it has one of these before its quote."""
    before_code: bytes = b""
    """A regex for what stands just before a string that is all code, as in Vue's `@click="save(draft)"`."""


COMMON_TOKENS = Tokens(rf"{SLASHES}|#(?<!\S#) [^\n]*+|{DOUBLE}|'(?<!\w'){SINGLE[1:]}")
"""They serve a language that has none of its own."""


def only_code(tokens: Tokens, text: bytes, depth: int = 0) -> bytes:
    """A string keeps its quotes, so that one can still see where it stood."""
    pattern, interpolation = _compiled(tokens)

    def blank(token: re.Match[bytes]) -> bytes:
        found = token[0]
        spaces = found.translate(SPACES)
        if found[0] not in b"\"'`<" or len(found) < 2:
            return spaces
        start = token.start()
        if tokens.before_code and re.search(tokens.before_code, text[max(0, start - 64) : start]):
            return found
        kept = bytearray(spaces if found[0] == ord("<") else found[:1] + spaces[1:-1] + found[-1:])
        if interpolation and depth < _DEEPEST_INTERPOLATION and text.endswith(tokens.prefixes, 0, start):
            for inside in interpolation.finditer(found):
                if inside[1]:
                    kept[inside.start(1) : inside.end(1)] = only_code(tokens, inside[1], depth + 1)
        return bytes(kept)

    return pattern.sub(blank, text)


def strings_and_comments(tokens: Tokens, text: bytes) -> Iterator[re.Match[bytes]]:
    return _compiled(tokens)[0].finditer(text)


@cache
def _compiled(tokens: Tokens) -> tuple[re.Pattern[bytes], re.Pattern[bytes] | None]:
    interpolation = re.compile(tokens.interpolation.encode()) if tokens.interpolation else None
    return re.compile(tokens.pattern.encode(), re.DOTALL), interpolation


def closing_brackets(code: bytes, pair: bytes = b"{}") -> dict[int, int]:
    """Maps the offset of each opening bracket to the offset just after its partner, or to the text's end."""
    ends: dict[int, int] = {}
    opened: list[int] = []
    for bracket in re.finditer(b"[%s]" % re.escape(pair), code):
        if bracket[0] == pair[:1]:
            opened.append(bracket.start())
        elif opened:
            ends[opened.pop()] = bracket.end()
    return ends | dict.fromkeys(opened, len(code))
