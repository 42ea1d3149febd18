"""Rewrites a text so that its grammar can read it, for outlines and facts alike. Every offset stays the file's."""

import re

from acdc_mcp.syntax.blanking import SPACES
from acdc_mcp.syntax.language import Language, load

_SCRIPT = re.compile(
    rb"""<script\b(?:[^<>"']|"[^"]{0,500}+"|'[^']{0,500}+'){0,500}+>(.*?)(?:</script\b|\Z)""", re.DOTALL | re.IGNORECASE
)


def prepare(language: Language, text: bytes) -> bytes:
    if language.is_markup:
        code = bytearray(text)
        for start, end in markup_in(text):
            code[start:end] = text[start:end].translate(SPACES)
        text = bytes(code)
    if language.misread:
        text = hide_groups(re.compile(language.misread), text)
    return load(language.prepare)(text) if language.prepare else text


def markup_in(text: bytes) -> list[tuple[int, int]]:
    """The stretches before, between and after the contents of `<script>` elements."""
    bounds = [0, *(at for script in _SCRIPT.finditer(text) for at in script.span(1)), len(text)]
    return list(zip(bounds[::2], bounds[1::2], strict=True))


def hide(code: bytearray, start: int, end: int) -> None:
    code[start:end] = b" " * (end - start)


def hide_groups(pattern: re.Pattern[bytes], text: bytes) -> bytes:
    """Hides the last group of each match."""
    code = bytearray(text)
    for match in pattern.finditer(text):
        hide(code, *match.span(match.lastindex or 0))
    return bytes(code)
