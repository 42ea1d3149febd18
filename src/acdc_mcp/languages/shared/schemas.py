"""What the outlines of the schemas share. Their definitions start with a keyword, and need no grammar.

Protobuf and GraphQL have no grammar from their maintainers on every platform, and SQL's fails on most dialects.
"""

from acdc_mcp.syntax.definitions import Extent


def schema_extent(
    kind: str, name: bytes, name_at: int, start: int, head_end: int, end: int, first: int | None = None
) -> Extent:
    names = tuple(part.strip('"`[]') for part in name.decode(errors="replace").split("."))
    first = start if first is None else first
    return Extent(kind, names, name_at, first, start, head_end, end, open_ended=kind == "module")
