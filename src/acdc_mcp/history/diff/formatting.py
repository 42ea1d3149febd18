"""Reduces code to what a formatter leaves alone, so that two layouts of it compare as equal."""

import re

from acdc_mcp.syntax.blanking import COMMON_TOKENS, strings_and_comments
from acdc_mcp.syntax.language import Language

QUOTES = b"\"'`"
_TOKEN = re.compile(rb"\n\s*|[\w\x80-\xff]+|\S")
_SPACED_TOKEN = re.compile(rb"\n\s*|\S+")
_OPENING, _CLOSING = (b"(", b"[", b"{"), (b")", b"]", b"}")


def unformatted(language: Language | None, text: bytes) -> list[bytes]:
    """Its tokens. Outside brackets a line break is one too, with the rank of its indentation among all of them."""
    tokens = _tokens(language, text.strip())
    kept: list[bytes] = []
    depth = 0
    for token, following in zip(tokens, [*tokens[1:], b""], strict=False):
        if token[:1] != b"\n":
            depth = max(depth + (token in _OPENING) - (token in _CLOSING), 0)
            kept.append(token)
        elif following in _CLOSING and kept[-1:] == [b","]:
            kept.pop()
        elif not depth and following not in (b"{", b".") and kept[-1:] not in ([b"="], [b">"]):
            kept.append(token[token.rindex(b"\n") :])
    breaks = sorted({each for each in kept if each[:1] == b"\n"}, key=len)
    ranks = {each: b"\n%d" % rank for rank, each in enumerate(breaks)}
    return [ranks.get(each, each) for each in kept]


def _tokens(language: Language | None, text: bytes) -> list[bytes]:
    """A string is one token as it stands, and a comment is one with single spaces."""
    token = _SPACED_TOKEN if language is None or language.spaces_matter else _TOKEN
    tokens, end = [], 0
    for each in strings_and_comments(language.tokens if language else COMMON_TOKENS, text):
        tokens += token.findall(text, end, each.start())
        tokens.append(each[0] if each[0][0] in b"<" + QUOTES else b" ".join(each[0].split()))
        end = each.end()
    return tokens + token.findall(text, end)
