"""The definitions of a file in any language. These are pure functions, safe to call from several threads."""

from collections.abc import Sequence
from functools import lru_cache

from acdc_mcp.languages import language_for
from acdc_mcp.syntax.definitions import Outline
from acdc_mcp.syntax.outlining import outline_in

_KEPT_OUTLINES = 32
"""An agent asks about one change again and again, and most of its texts stay the same."""


@lru_cache(maxsize=_KEPT_OUTLINES)
def outline(path: str, text: bytes) -> Outline | None:
    """Every definition in `text`, which is UTF-8 with "\\n" line ends. None if the language is not supported."""
    return _outline(path, text, None)


def definitions_named(path: str, text: bytes, name: str) -> Outline | None:
    """The definitions of `outline` whose bare name is `name`, found with less work.

    Text that cannot hold one may go unparsed, and its syntax errors then do not count against `complete`.
    """
    return _outline(path, text, name)


def definitions_around(path: str, text: bytes, offsets: Sequence[int]) -> Outline | None:
    """Finds at least those definitions of `outline` that enclose one of the offsets, with less work."""
    return _outline(path, text, None, offsets)


def _outline(path: str, text: bytes, name: str | None, offsets: Sequence[int] = ()) -> Outline | None:
    language = language_for(path, text)
    return outline_in(language, text, name, offsets) if language else None
