"""Reads Protobuf, GraphQL and SQL without a grammar.

Their definitions all start with a keyword. The first two have no grammar from their maintainers on every platform, and
SQL's fails on most dialects.
"""

import re
from collections.abc import Iterator

from acdc_mcp.syntax.blanking import closing_brackets, only_code
from acdc_mcp.syntax.definitions import Extent
from acdc_mcp.syntax.time_limit import STOP_READING, TimeLimit

_PROTOBUF = re.compile(
    rb"\b(?:(?P<block>message|enum|service)\s++(?P<type>\w++)\s*+(?=\{)"
    rb"|rpc\s++(?P<method>\w++)\s*+\([^;{}]{0,500}+"
    rb"|package\s++(?P<module>[\w.]++)\s*+(?=;)"
    rb"|option\b[^;{]{0,500}+"
    rb"|(?P<typed>(?:(?:repeated|optional|required)\s++)?(?:map\s*+<[^>;]{0,200}+>\s*+|[\w.]{1,200}+\s++))?"
    rb"(?P<value>\w++)\s*+=\s*+-?\d[^;{}]{0,500}+)"
)
_GRAPHQL = re.compile(
    rb"\b(?:extend\s++)?(type|interface|input|enum|union|scalar|directive|query|mutation|subscription|fragment)"
    rb"\s++@?(\w++)|\{"
)
_GRAPHQL_HEAD = re.compile(
    rb"(?:\((?:[^()]|\([^()]*+\)){0,5000}+\)|\n(?=\s*+(?:[{|&=@]|implements\b))|[^\n{(]){0,5000}+"
)
_GRAPHQL_MEMBER = re.compile(
    rb"(\w++)(?:\s*+\((?:[^()]|\([^()]*+\)){0,5000}+\))?(?:\s*+:\s*+[\w\[\]!]++(?: *+= *+(?:[\w.-]++|\[[^\]]*+\]))?)?"
    rb"(?:\s*+@\w++(?:\([^()]*+\))?)*+"
)
_GRAPHQL_KINDS = {b"type": "type", b"input": "type", b"union": "type", b"scalar": "type"}
_SQL_NAME = rb"""(?:[\w$\x80-\xff]++|"[^"\n]{1,128}"|`[^`\n]{1,128}`|\[[^\]\n]{1,128}\])"""
_SQL = re.compile(
    rb"\b(?:create\s++(?:[\w=@`.%%]++\s++){0,5}?"
    rb"(?P<kind>table|view|function|procedure|proc|index|trigger|type|domain|sequence|schema|policy)"
    rb"|alter\s++table(?:\s++only)?)\s++(?:concurrently\s++)?(?:if\s++(?:not\s++)?exists\s++)?"
    rb"(?!on\b)(?P<name>%s(?:\.%s){0,3})" % (_SQL_NAME, _SQL_NAME),
    re.IGNORECASE,
)
_SQL_COLUMN = (
    rb"\s*+(?!(?:constraint|primary|foreign|unique|check|exclude|like|fulltext)\b|(?:key|index)\s++\S*\s*\()(%s)\s++\w"
) % _SQL_NAME
_SQL_FIRST_COLUMN = re.compile(_SQL_COLUMN, re.IGNORECASE)
_SQL_ADDED_COLUMN = re.compile(rb"\badd\s++(?:column\s++)?+(?:if not exists\s++)?+" + _SQL_COLUMN, re.IGNORECASE)
_SQL_ITEM = re.compile(rb"(?:[^(),]++|\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\))++")
_SQL_BODY = re.compile(rb"(\$\w*+\$)|\b(begin)\b|;|\ngo\b", re.IGNORECASE)
_SQL_END = re.compile(rb"(?s:.*?)\nend\b(?! (?:if|loop|while|case)\b);?|(?s:.*)\bend\b;?", re.IGNORECASE)
_SQL_HEAD_END = re.compile(rb"\s(?:as|begin)\s", re.IGNORECASE)


def schema_extents(language: str, text: bytes, time_limit: TimeLimit) -> Iterator[Extent]:
    read = {"protobuf": _protobuf, "graphql": _graphql, "sql": _sql}[language]
    for extent in read(only_code(language, text)):
        if time_limit.past(STOP_READING):
            return
        yield extent


def _extent(
    kind: str, name: bytes, name_at: int, start: int, head_end: int, end: int, first: int | None = None
) -> Extent:
    names = tuple(part.strip('"`[]') for part in name.decode(errors="replace").split("."))
    first = start if first is None else first
    return Extent(kind, names, name_at, first, start, head_end, end, open_ended=kind == "module")


def _protobuf(code: bytes) -> Iterator[Extent]:
    ends = closing_brackets(code)
    for found in _PROTOBUF.finditer(code):
        if group := found.lastgroup:
            if group == "type":
                kind = found["block"].decode()
            elif group == "value":
                kind = "field" if found["typed"] else "constant"
            else:
                kind = group
            end = ends.get(found.end(), found.end())
            yield _extent(kind, found[group], found.start(group), found.start(), found.end(), end)


def _graphql(code: bytes) -> Iterator[Extent]:
    ends, at = closing_brackets(code), 0
    while found := _GRAPHQL.search(code, at):
        if not found[1]:  # a query without a name
            at = ends[found.start()]
            continue
        head = _GRAPHQL_HEAD.match(code, found.end())
        head_end = head.end() if head else found.end()
        at = ends.get(head_end, head_end)
        kind, first = _GRAPHQL_KINDS.get(found[1], found[1].decode()), _description(code, found.start())
        yield _extent(kind, found[2], found.start(2), found.start(), head_end, at, first)
        if found[1] in (b"type", b"interface", b"input", b"enum"):
            for member in _GRAPHQL_MEMBER.finditer(code, head_end, at):
                kind, (start, end) = "constant" if found[1] == b"enum" else "field", member.span()
                yield _extent(kind, member[1], start, start, end, end, _description(code, start))


def _description(code: bytes, start: int) -> int:
    """Where the string starts that describes a GraphQL definition, or `start` without one."""
    floor = max(0, start - 5000)
    before = code[floor:start].rstrip()
    return floor + max(before.rfind(b'"', 0, -1), 0) if before.endswith(b'"') else start


def _sql(code: bytes) -> Iterator[Extent]:
    ends, following = closing_brackets(code, b"()"), _SQL.search(code)
    while found := following:
        following = _SQL.search(code, found.end())
        end = _statement_end(code, found.end(), following.start() if following else len(code))
        if not found["kind"]:
            for column in _SQL_ADDED_COLUMN.finditer(code, found.end(), end):
                name = found["name"] + b"." + column[1]
                yield _extent("field", name, column.start(1), column.start(), end, end)
            continue
        kind = found["kind"].decode().lower()
        opening = code.find(b"(", found.end(), end)
        has_columns = kind == "table" and opening >= 0 and not code[found.end() : opening].strip()
        body = _SQL_HEAD_END.search(code, found.end(), end)
        head_end = opening if has_columns else body.start() if body else end
        yield _extent(
            "procedure" if kind == "proc" else kind, found["name"], found.end() - 1, found.start(), head_end, end
        )
        for item in _SQL_ITEM.finditer(code, opening + 1, min(ends[opening], end)) if has_columns else ():
            if first := _SQL_FIRST_COLUMN.match(code, *item.span()):
                last = item.start() + len(item[0].rstrip())
                yield _extent("field", first[1], first.start(1), first.start(1), last, last)


def _statement_end(code: bytes, start: int, limit: int) -> int:
    """A routine's body holds semicolons of its own. `limit` is where the next definition starts."""
    found = _SQL_BODY.search(code, start, limit)
    if found and found[1]:
        closing = code.find(found[1], found.end())
        return closing + len(found[1]) if closing >= 0 else limit
    if found and found[2]:
        found = _SQL_END.match(code, found.end(), limit)
    return found.end() if found else limit
