"""The definitions of Prisma, found by pattern."""

import re
from collections.abc import Iterator

from acdc_mcp.languages.shared.schemas import schema_extent
from acdc_mcp.syntax.definitions import Extent

_BLOCK = re.compile(rb"(?m)^(model|view|type|enum) ++(\w++) *+\{([^{}]*+)\}")
_MEMBER = re.compile(rb"(?m)^[ \t]++(\w++).*")


def extents(code: bytes) -> Iterator[Extent]:
    """A field's head is only its name, since a new type or attribute breaks few of the lines that spell that."""
    for block in _BLOCK.finditer(code):
        kind, member_kind = ("enum", "constant") if block[1] == b"enum" else ("type", "field")
        yield schema_extent(kind, block[2], block.start(2), block.start(), block.end(2), block.end())
        for each in _MEMBER.finditer(code, *block.span(3)):
            yield schema_extent(member_kind, each[1], each.start(1), each.start(1), each.end(1), each.end())
