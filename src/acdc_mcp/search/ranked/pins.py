"""Places that a query points at directly: the line that printed its message, or a frame of its traceback."""

import re
from typing import NamedTuple

from acdc_mcp.names import Kind
from acdc_mcp.search.files import files_ending
from acdc_mcp.search.results import line_at
from acdc_mcp.search.scope import Scope

_FRAME = re.compile(
    r"""(?:site-packages|dist-packages|node_modules|registry[/\\]src|pkg[/\\]mod)[/\\][^\s"':()]{1,300}+"""
    r"""(?:", line |:)(?P<line>\d{1,7})"""
)
_PATH_START = re.compile(r"""[^\s"'(]{0,300}\Z""")
_MOST_FRAMES = 6


class Pin(NamedTuple):
    value: float
    """From 0 to 1."""
    places: tuple[tuple[int, int], ...]


def package_frames(scope: Scope, query: str) -> dict[int, Pin]:
    """The innermost first. Python prints that one last."""
    found = list(_FRAME.finditer(query))
    pins: dict[int, Pin] = {}
    for frame in (found[::-1] if '", line ' in query else found)[:_MOST_FRAMES]:
        start = _PATH_START.search(query, max(0, frame.start() - 300), frame.start())
        path = re.sub(r'(?:", line |:)\d+$', "", f"{start[0] if start else ''}{frame[0]}").removeprefix("file://")
        for doc in files_ending(scope, path):
            if scope.corpus.name_of(doc).kind is Kind.PACKAGE and scope.mask[doc] and doc not in pins:
                place = _line(scope.corpus.document(doc).text, int(frame["line"]))
                pins[doc] = Pin(0.8 ** (1 + len(pins)), (place,))
    return pins


def _line(text: bytes, number: int) -> tuple[int, int]:
    """The last one, if the file is shorter."""
    rest = text[:-1].split(b"\n", max(number - 1, 0))[-1]
    return line_at(text, len(text) - 1 - len(rest)) if text else (0, 0)
