"""Tells where a line stands: under which definition, heading or key path.

Snippets go by indentation and parse nothing, which is cheap enough for every line of every hit. That finds only the
line that opens a definition. For its whole extent, `definition_around` asks the parser.
"""

import re
from functools import lru_cache

from acdc_mcp import syntax
from acdc_mcp.index.declarations import declared_at, has_declarations
from acdc_mcp.index.documents import Document
from acdc_mcp.index.postings import Mark
from acdc_mcp.search.results import line_at
from acdc_mcp.syntax.definitions import CODE_KINDS

_LOOK_BACK = 200_000
_DEEPEST = 200
# Directives, comments, labels and the ends of signatures, whose indentation says nothing.
_NO_BLOCK_START = re.compile(rb"[#{)]|/[/*]|\w+:\n|where\n")
# The patterns that start with `(?s:.*)` find the last such line, since the engine backs up from the end.
_LAST_HEADING = re.compile(rb"(?s:.*)^(#{1,6}) ", re.MULTILINE)
_LAST_TABLE = re.compile(rb"""(?s:.*)^[ \t]*+\[\[?([\w"'][^\]\n,]{0,200})\]\]?[ \t]*+(?:#|$)""", re.MULTILINE)
_KEY = re.compile(rb"""(?:- ++)*+(?:"([^"\n]{1,100})"|'([^'\n]{1,100})'|([^\s#"'{\[][^\n:]{0,100})) *:(?:\s|[{\[])""")
_NAMED_ITEM = re.compile(rb"""- ++(?:name|id): ++["']?([^\n"'#]{1,60})""")


def definition_around(document: Document, line: int) -> syntax.Definition | None:
    """The innermost one. A field or a key of a single line gives way to what holds it."""
    from acdc_mcp.languages import outlines

    outline = outlines.outline(document.typed_path, document.text)
    if outline is None:
        return None
    around = [each for each in outline.definitions if each.first_line <= line <= each.last_line]
    holders = [each for each in around if each.kind in CODE_KINDS or each.line < each.last_line]
    return max(holders, key=lambda each: each.depth, default=None)


def opening_line(document: Document, start: int) -> int | None:
    """Takes the start of a line, and gives that of the line which opens its definition or its section of prose."""
    if document.path.lower().endswith((".md", ".mdx")):
        return _heading(document.text, start)
    return _definition(document, start) if has_declarations(document.typed_path) else None


def key_path(document: Document, start: int) -> str:
    """In a data file, the keys that lead to the line that starts here."""
    path = document.path.lower()
    if path.endswith(".toml"):
        return _table(document.text, start)
    return _keys_above(document.text, start) if path.endswith((".yaml", ".yml", ".json", ".jsonc")) else ""


def _definition(document: Document, start: int) -> int | None:
    """Where the nearest line starts that is above, is indented less, and declares a type or a function."""
    text, floor = document.text, max(0, start - _LOOK_BACK)
    depth = _indent(text, start)
    while depth and (line := _last_line_within(depth).match(text, floor, start)):
        start, first = line.span(1)
        if not _NO_BLOCK_START.match(text, first):
            if (declared := declared_at(document.typed_path, text, start)) and declared[0] is not Mark.VALUE:
                return start
            depth = first - start
    return None


def _heading(text: bytes, start: int) -> int | None:
    heading = _LAST_HEADING.match(text, max(0, start - _LOOK_BACK), line_at(text, start)[1])
    while heading and text.count(b"```", 0, heading.start(1)) % 2:  # a comment in fenced code
        heading = _LAST_HEADING.match(text, max(0, start - _LOOK_BACK), text.rfind(b"```", 0, heading.start(1)))
    return heading.start(1) if heading else None


def _table(text: bytes, start: int) -> str:
    table = _LAST_TABLE.match(text, max(0, start - _LOOK_BACK), line_at(text, start)[1])
    return table[1].decode() if table and table.start(1) < start else ""


def _keys_above(text: bytes, start: int) -> str:
    """Such as `spec.containers[web].resources`. A list's item is named if its first key is `name` or `id`."""
    keys: list[str] = []
    depth = _indent(text, start)
    # A list may stand in the same column as its key. From an item, that column is searched too, less the other items.
    is_item = text.startswith(b"- ", start + depth)
    while depth or is_item:
        line = _last_line_within(depth + 1 if is_item else depth, is_item).match(text, 0, start)
        if line is None:
            break
        start, first = line.span(1)
        if text.startswith(b"#", first):
            continue
        key, is_item = _KEY.match(text, first), text.startswith(b"- ", first)
        if key and (not is_item or first - start + len(b"- ") < depth):
            keys.append("." + key[key.lastindex or 0].decode().strip())
        elif item := _NAMED_ITEM.match(text, first):
            keys.append(f"[{item[1].decode(errors='ignore').strip()}]")
        depth = first - start
    return "".join(reversed(keys)).removeprefix(".")


@lru_cache(maxsize=_DEEPEST)
def _last_line_within(depth: int, skips_items: bool = False) -> re.Pattern[bytes]:
    """Finds the last line that is indented by less than `depth`. The group is its indentation."""
    most = min(depth, _DEEPEST) - 1
    no_item = rb"(?! {%d}- )" % most if skips_items else b""
    return re.compile(rb"(?:(?s:.*)\n|\A)%s([ \t]{0,%d}+)\S" % (no_item, most))


def _indent(text: bytes, start: int) -> int:
    head = text[start : start + _DEEPEST]
    return len(head) - len(head.lstrip(b" \t"))
