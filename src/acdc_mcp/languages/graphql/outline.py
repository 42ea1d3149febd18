"""The definitions of GraphQL, found by pattern."""

import re
from collections.abc import Iterator

from acdc_mcp.languages.shared.schemas import schema_extent
from acdc_mcp.syntax.blanking import closing_brackets
from acdc_mcp.syntax.definitions import Extent

_DEFINITION = re.compile(
    rb"\b(?:extend\s++)?(type|interface|input|enum|union|scalar|directive|query|mutation|subscription|fragment)"
    rb"\s++@?(\w++)|\{"
)
_HEAD = re.compile(rb"(?:\((?:[^()]|\([^()]*+\)){0,5000}+\)|\n(?=\s*+(?:[{|&=@]|implements\b))|[^\n{(]){0,5000}+")
_MEMBER = re.compile(
    rb"(\w++)(?:\s*+\((?:[^()]|\([^()]*+\)){0,5000}+\))?(?:\s*+:\s*+[\w\[\]!]++(?: *+= *+(?:[\w.-]++|\[[^\]]*+\]))?)?"
    rb"(?:\s*+@\w++(?:\([^()]*+\))?)*+"
)
_KINDS = {b"type": "type", b"input": "type", b"union": "type", b"scalar": "type"}


def extents(code: bytes) -> Iterator[Extent]:
    ends, at = closing_brackets(code), 0
    while found := _DEFINITION.search(code, at):
        if not found[1]:  # a query without a name
            at = ends[found.start()]
            continue
        head = _HEAD.match(code, found.end())
        head_end = head.end() if head else found.end()
        at = ends.get(head_end, head_end)
        kind, first = _KINDS.get(found[1], found[1].decode()), _description(code, found.start())
        yield schema_extent(kind, found[2], found.start(2), found.start(), head_end, at, first)
        if found[1] in (b"type", b"interface", b"input", b"enum"):
            for member in _MEMBER.finditer(code, head_end, at):
                kind, (start, end) = "constant" if found[1] == b"enum" else "field", member.span()
                yield schema_extent(kind, member[1], start, start, end, end, _description(code, start))


def _description(code: bytes, start: int) -> int:
    """Finds where the string starts that describes a definition. Without one it gives `start`."""
    floor = max(0, start - 5000)
    before = code[floor:start].rstrip()
    return floor + max(before.rfind(b'"', 0, -1), 0) if before.endswith(b'"') else start
