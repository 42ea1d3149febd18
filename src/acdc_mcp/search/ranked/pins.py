"""Places that a query points at directly: the frames of its traceback, and the line that printed its message."""

from collections.abc import Mapping
from typing import NamedTuple

from acdc_mcp.names import SourceKind
from acdc_mcp.search.results import Span, line_at
from acdc_mcp.search.scope import Scope


class Pin(NamedTuple):
    value: float
    """For the `pinned` signal, from 0 to 1."""
    places: tuple[Span, ...]
    rank: int | None = None
    """The file's place in the results, if no score decides it."""


def with_frames(scope: Scope, emitters: Mapping[int, Pin], lines_by_doc: Mapping[int, list[int]]) -> dict[int, Pin]:
    """Own code's frames come first, then its lines that printed the message, and then the frames in packages."""
    pins = dict(emitters)
    for doc, numbers in lines_by_doc.items():
        text = scope.corpus.document(doc).text
        places = tuple(_line(text, number) for number in numbers)
        pins[doc] = Pin(1, places + (emitters[doc].places if doc in emitters else ()))
    own = [doc for doc in (*lines_by_doc, *emitters) if scope.corpus.name_of(doc).kind is not SourceKind.PACKAGE]
    for rank, doc in enumerate(dict.fromkeys([*own, *lines_by_doc])):
        pins[doc] = pins[doc]._replace(rank=rank)
    return pins


def _line(text: bytes, number: int) -> Span:
    """Where the line's text is, after its indentation."""
    rest = text.split(b"\n", number - 1)[-1]
    start, end = line_at(text, len(text) - len(rest))
    return end - len(text[start:end].lstrip()), end
