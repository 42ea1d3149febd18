"""The definitions of SQL, found by pattern."""

import re
from collections.abc import Iterator

from acdc_mcp.languages.shared.schemas import schema_extent
from acdc_mcp.syntax.blanking import closing_brackets
from acdc_mcp.syntax.definitions import Extent

_NAME = rb"""(?:[\w$\x80-\xff]++|"[^"\n]{1,128}"|`[^`\n]{1,128}`|\[[^\]\n]{1,128}\])"""
_DEFINITION = re.compile(
    rb"\b(?:create\s++(?:[\w=@`.%%]++\s++){0,5}?"
    rb"(?P<kind>table|view|function|procedure|proc|index|trigger|type|domain|sequence|schema|policy)"
    rb"|alter\s++table(?:\s++only)?)\s++(?:concurrently\s++)?(?:if\s++(?:not\s++)?exists\s++)?"
    rb"(?!on\b)(?P<name>%s(?:\.%s){0,3})" % (_NAME, _NAME),
    re.IGNORECASE,
)
_COLUMN = (
    rb"\s*+(?!(?:constraint|primary|foreign|unique|check|exclude|like|fulltext)\b|(?:key|index)\s++\S*\s*\()(%s)\s++\w"
) % _NAME
_FIRST_COLUMN = re.compile(_COLUMN, re.IGNORECASE)
_ADDED_COLUMN = re.compile(rb"\badd\s++(?:column\s++)?+(?:if not exists\s++)?+" + _COLUMN, re.IGNORECASE)
_ITEM = re.compile(rb"(?:[^(),]++|\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\))++")
_BODY = re.compile(rb"(\$\w*+\$)|\b(begin)\b|;|\ngo\b", re.IGNORECASE)
_END = re.compile(rb"(?s:.*?)\nend\b(?! (?:if|loop|while|case)\b);?|(?s:.*)\bend\b;?", re.IGNORECASE)
_HEAD_END = re.compile(rb"\s(?:as|begin)\s", re.IGNORECASE)


def extents(code: bytes) -> Iterator[Extent]:
    ends, following = closing_brackets(code, b"()"), _DEFINITION.search(code)
    while found := following:
        following = _DEFINITION.search(code, found.end())
        end = _statement_end(code, found.end(), following.start() if following else len(code))
        if not found["kind"]:
            for column in _ADDED_COLUMN.finditer(code, found.end(), end):
                name = found["name"] + b"." + column[1]
                yield schema_extent("field", name, column.start(1), column.start(), end, end)
            continue
        kind = found["kind"].decode().lower()
        opening = code.find(b"(", found.end(), end)
        has_columns = kind == "table" and opening >= 0 and not code[found.end() : opening].strip()
        body = _HEAD_END.search(code, found.end(), end)
        head_end = opening if has_columns else body.start() if body else end
        yield schema_extent(
            "procedure" if kind == "proc" else kind, found["name"], found.end() - 1, found.start(), head_end, end
        )
        if not has_columns:
            continue
        for item in _ITEM.finditer(code, opening + 1, min(ends[opening], end)):
            if first := _FIRST_COLUMN.match(code, *item.span()):
                last = item.start() + len(item[0].rstrip())
                yield schema_extent("field", first[1], first.start(1), first.start(1), last, last)


def _statement_end(code: bytes, start: int, limit: int) -> int:
    """A routine's body holds semicolons of its own. `limit` is where the next definition starts."""
    found = _BODY.search(code, start, limit)
    if found and found[1]:
        closing = code.find(found[1], found.end())
        return closing + len(found[1]) if closing >= 0 else limit
    if found and found[2]:
        found = _END.match(code, found.end(), limit)
    return found.end() if found else limit
