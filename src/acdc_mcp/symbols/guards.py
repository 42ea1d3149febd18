"""Keeps from the parser the shapes of text that it cannot be interrupted on.

If a text ends deep inside an ambiguous construct, tree-sitter unwinds every reading of it in one step that never
checks the clock. Four kilobytes of `a /* a /* a` cost Python's grammar 300 MB that way, and the cost is quadratic.
"""

import re

_MAX_OPEN_BRACKETS = 3000
_STRAY_BRACKETS_PER_CHUNK = 32
"""Comparisons, strings and comments leave some open in any long file."""
_MAX_CHAIN = 120
_OPERATORS = b"*&<|^?:!~+-/%@="
_CHAIN_ENDS = b"\n,;"
_ONLY_CHAINS = (
    bytes.maketrans(_OPERATORS, b"*" * len(_OPERATORS)),
    bytes(set(range(256)) - set(_OPERATORS + _CHAIN_ENDS)),
)
_NO_OPERATORS = bytes.maketrans(_OPERATORS, b" " * len(_OPERATORS))
_LONG_STRETCH = re.compile(rb"(?<![^\n,;])[^\n,;]{%d,}+" % (2 * _MAX_CHAIN))


class BracketDepth:
    """A rough count of the brackets left open by the chunks seen so far."""

    def __init__(self) -> None:
        self._open = [0, 0]

    def too_deep_after(self, chunk: bytes) -> bool:
        brackets = sum(map(chunk.count, b"([{")) - sum(map(chunk.count, b")]}"))
        angles = chunk.count(b"<") - 2 * chunk.count(b"<<") - chunk.count(b">")
        for index, surplus in enumerate((brackets, angles)):
            self._open[index] = max(self._open[index] + surplus - _STRAY_BRACKETS_PER_CHUNK, 0)
        return max(self._open) > _MAX_OPEN_BRACKETS


def without_long_chains(text: bytes) -> bytes:
    """Blanks the middle operators of endless expressions. In a string or comment that changes nothing."""
    if b"*" * (2 * _MAX_CHAIN) not in text.translate(*_ONLY_CHAINS):
        return text
    return _LONG_STRETCH.sub(_thin_out, text)


def _thin_out(stretch: re.Match[bytes]) -> bytes:
    text = stretch[0]
    if len(text.translate(*_ONLY_CHAINS)) < 2 * _MAX_CHAIN:
        return text
    return text[:_MAX_CHAIN] + text[_MAX_CHAIN:-_MAX_CHAIN].translate(_NO_OPERATORS) + text[-_MAX_CHAIN:]
