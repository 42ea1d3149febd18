"""The keys of a file of `key=value` lines. A value goes on after a line that ends in a backslash."""

import re
from collections.abc import Iterator

from acdc_mcp.syntax.definitions import Extent

_PAIR = re.compile(rb"(?m)^[ \t]*+(?:export )?(\w[\w.\[\]-]*+)[ \t]*+[=:](?:\\\n|.)*+")


def extents(text: bytes) -> Iterator[Extent]:
    for pair in _PAIR.finditer(text):
        names, start, end = tuple(pair[1].decode().split(".")), pair.start(1), pair.end()
        yield Extent("key", names, pair.end(1) - 1, start, start, end, end, name_length=len(names[-1]))
