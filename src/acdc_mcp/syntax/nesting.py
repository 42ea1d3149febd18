"""Works out from the extents' ranges what contains what, and lists the definitions."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from acdc_mcp.syntax.definitions import CODE_KINDS, LOCAL, SCOPE, TYPE_KINDS, Definition, Extent
from acdc_mcp.syntax.source_text import SourceText, shorten
from acdc_mcp.syntax.time_limit import STOP_LISTING, TimeLimit

_VALUES = frozenset({"variable", "constant", "field", "property", "prototype"})
_CODE = CODE_KINDS | {LOCAL}
_TYPES = TYPE_KINDS | {SCOPE}
_NOT_CONTAINERS = frozenset({"prototype", "this", "exports"})
_MAX_CONTAINERS = 32


class _Enclosure(NamedTuple):
    extent: Extent
    names: tuple[str, ...]
    depth: int


def nest(extents: list[Extent], source: SourceText, wanted: str | None, time_limit: TimeLimit) -> Iterator[Definition]:
    """Lists every definition, or only those named `wanted`. The stack holds the extents around the current one."""
    stack = [_Enclosure(Extent("file", (), -1, -1, -1, -1, len(source.text) + 1), (), 0)]
    for extent in _close_open_ends(sorted(extents, key=_outermost_first), source):
        if time_limit.past(STOP_LISTING):
            return
        while not _encloses(stack[-1].extent, extent):
            stack.pop()
        outer = stack[-2] if extent.is_member and stack[-1].extent.kind in _CODE else stack[-1]
        if extent.kind in _VALUES and outer.extent.kind in _CODE:
            continue
        listed = extent.kind not in (SCOPE, LOCAL)
        names = _full_name(extent, outer)
        if listed and wanted in (None, names[-1]):
            yield _definition(extent, names, outer, source)
        stack.append(_Enclosure(extent, names, outer.depth + 1 if listed else outer.depth))


def _outermost_first(extent: Extent) -> tuple[int, int, bool, int]:
    return extent.start, -extent.end, extent.kind == LOCAL, extent.name_at


def _encloses(outer: Extent, extent: Extent) -> bool:
    # `int a, b;` and `typedef struct c { ... } d;` declare neighbours, although the ranges overlap.
    if extent.name_at < outer.name_at and (outer.kind in _VALUES or extent.kind in _TYPES):
        return False
    return extent.end <= outer.end and (extent.kind == LOCAL or (extent.start, extent.end) != (outer.start, outer.end))


def _close_open_ends(extents: list[Extent], source: SourceText) -> list[Extent]:
    """Stretches each `namespace A;` to the next one, or to the file's end."""
    end = len(source.text)
    for index in reversed(range(len(extents))):
        if extents[index].open_ended:
            extents[index], end = replace(extents[index], end=end), extents[index].start
    return extents


def _full_name(extent: Extent, outer: _Enclosure) -> tuple[str, ...]:
    # C's macros ignore what they stand in.
    if extent.kind == "macro" and outer.extent.kind not in ("module", "interface"):
        return extent.names
    qualifiers = extent.names[:-1]
    if extent.names[:2] == ("module", "exports"):
        qualifiers = qualifiers[2:]
    own = (*(name for name in qualifiers if name not in _NOT_CONTAINERS), *extent.names[-1:])
    return (*outer.names, *own)[-_MAX_CONTAINERS:]


def _definition(extent: Extent, names: tuple[str, ...], outer: _Enclosure, source: SourceText) -> Definition:
    has_qualifier = len(names) > len(outer.names) + 1 and not source.is_schema
    is_method = extent.kind == "function" and (outer.extent.kind in _TYPES or has_qualifier)
    signature, start = source.signature(extent), source.start_of_comments(extent.first)
    return Definition(
        name=names[-1],
        kind="method" if is_method else extent.kind,
        container=".".join(names[:-1]),
        signature=shorten(signature),
        line=source.line_at(extent.name_at),
        first_line=source.line_at(start),
        last_line=source.last_line(extent),
        depth=outer.depth,
        whole_signature=signature,
        span=(start, extent.end),
        name_span=(extent.name_at + 1 - extent.name_length, extent.name_at + 1),
    )
