"""Works out from the marks' ranges what contains what, and lists the definitions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from acdc_mcp.syntax.definitions import CODE_KINDS, LOCAL, SCOPE, TYPE_KINDS, Definition, Mark
from acdc_mcp.syntax.source_text import Source, shorten
from acdc_mcp.syntax.time_limit import STOP_LISTING, TimeLimit

_VALUES = frozenset({"variable", "constant", "field", "property", "prototype"})
_CODE = CODE_KINDS | {LOCAL}
_TYPES = TYPE_KINDS | {SCOPE}
_NOT_CONTAINERS = frozenset({"prototype", "this", "exports"})
_MAX_CONTAINERS = 32


@dataclass(frozen=True, slots=True)
class _Enclosure:
    kind: str
    names: tuple[str, ...]
    name_at: int
    start: int
    end: int
    depth: int


def nest(marks: list[Mark], source: Source, wanted: str | None, time_limit: TimeLimit) -> Iterator[Definition]:
    """Every definition, or only those named `wanted`. The stack holds the marks around the current one."""
    stack = [_Enclosure("file", (), -1, -1, len(source.text) + 1, 0)]
    for mark in _close_open_ends(sorted(marks, key=_outermost_first), source):
        if time_limit.past(STOP_LISTING):
            return
        while not _encloses(stack[-1], mark):
            stack.pop()
        outer = stack[-2] if mark.is_member and stack[-1].kind in _CODE else stack[-1]
        if mark.kind in _VALUES and outer.kind in _CODE:
            continue
        listed = mark.kind not in (SCOPE, LOCAL)
        names = _full_name(mark, outer)
        if listed and wanted in (None, names[-1]):
            yield _definition(mark, names, outer, source)
        depth = outer.depth + 1 if listed else outer.depth
        stack.append(_Enclosure(mark.kind, names, mark.name_at, mark.start, mark.end, depth))


def _outermost_first(mark: Mark) -> tuple[int, int, bool, int]:
    return mark.start, -mark.end, mark.kind == LOCAL, mark.name_at


def _encloses(outer: _Enclosure, mark: Mark) -> bool:
    # `int a, b;` and `typedef struct c { ... } d;` declare neighbours, although the ranges overlap.
    if mark.name_at < outer.name_at and (outer.kind in _VALUES or mark.kind in _TYPES):
        return False
    return mark.end <= outer.end and (mark.kind == LOCAL or (mark.start, mark.end) != (outer.start, outer.end))


def _close_open_ends(marks: list[Mark], source: Source) -> list[Mark]:
    """Stretches each `namespace A;` to the next one, or to the file's end."""
    end = len(source.text)
    for index in reversed(range(len(marks))):
        if marks[index].open_ended:
            marks[index], end = replace(marks[index], end=end), marks[index].start
    return marks


def _full_name(mark: Mark, outer: _Enclosure) -> tuple[str, ...]:
    # C's macros ignore what they stand in.
    if mark.kind == "macro" and outer.kind not in ("module", "interface"):
        return mark.names
    qualifiers = mark.names[:-1]
    if mark.names[:2] == ("module", "exports"):
        qualifiers = qualifiers[2:]
    own = (*(name for name in qualifiers if name not in _NOT_CONTAINERS), *mark.names[-1:])
    return (*outer.names, *own)[-_MAX_CONTAINERS:]


def _definition(mark: Mark, names: tuple[str, ...], outer: _Enclosure, source: Source) -> Definition:
    has_qualifier = len(names) > len(outer.names) + 1 and not source.is_schema
    is_method = mark.kind == "function" and (outer.kind in _TYPES or has_qualifier)
    signature = source.signature(mark)
    return Definition(
        name=names[-1],
        kind="method" if is_method else mark.kind,
        container=".".join(names[:-1]),
        signature=shorten(signature),
        line=source.line_at(mark.name_at),
        first_line=source.line_at(source.start_of_comments(mark.first)),
        last_line=source.last_line(mark),
        depth=outer.depth,
        whole_signature=signature,
    )
