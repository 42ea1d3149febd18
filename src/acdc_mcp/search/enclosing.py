"""Tells where a line stands: under which definition, heading or key path, and in which cell of a notebook.

Snippets go by indentation and parse nothing, which is cheap enough for every line of every hit. That finds only the
line that opens a definition. For its whole extent, `definition_around` asks the parser.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np

from acdc_mcp import syntax
from acdc_mcp.index import notebooks
from acdc_mcp.index.declarations import declared_at
from acdc_mcp.index.documents import Document
from acdc_mcp.index.postings import Mark
from acdc_mcp.search.results import Excerpt, Line, line_at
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
    outline = syntax.outline(document.typed_path, document.text)
    around = [each for each in (outline.definitions if outline else ()) if each.first_line <= line <= each.last_line]
    holders = [each for each in around if each.kind in CODE_KINDS or each.line < each.last_line]
    return max(holders, key=lambda each: each.depth, default=None)


def with_enclosing(document: Document, excerpts: Iterable[Excerpt]) -> Iterator[Excerpt]:
    """Adds to each excerpt the line that opens its definition or section. In a data file, labels it with its keys."""
    return with_cells(document, _with_openings(document, excerpts))


def with_cells(document: Document, excerpts: Iterable[Excerpt]) -> Iterator[Excerpt]:
    """In a notebook, gives each line its cell's number, and drops the context that is not in a matching line's cell."""
    if not document.has_cells:
        yield from excerpts
        return
    first_lines = notebooks.cell_lines(document.text)
    for excerpt in excerpts:
        lines = [line._replace(cell=bisect_right(first_lines, line.number)) for line in excerpt]
        cells = {line.cell for line in lines if line.match} or {1}
        yield [line for line in lines if line.match or (line.cell in cells and line.number not in first_lines)]


def _with_openings(document: Document, excerpts: Iterable[Excerpt]) -> Iterator[Excerpt]:
    text, extension = document.text, document.path.rpartition(".")[2].lower()
    line_ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
    for excerpt in excerpts:
        if match := next((line for line in excerpt if line.match), None):
            start = line_ends.item(match.number - 2) + 1 if match.number > 1 else 0
            if extension in ("yaml", "yml", "json", "jsonc", "toml"):
                keys = _table(text, start) if extension == "toml" else _keys_above(text, start)
                labelled = match._replace(label=f"in {keys}") if keys else match
                excerpt = [labelled if line is match else line for line in excerpt]
            else:
                opening = _heading(text, start) if extension in ("md", "mdx") else _definition(document, start)
                if opening is not None:
                    number = int(line_ends.searchsorted(opening)) + 1
                    if all(line.number != number for line in excerpt):
                        excerpt = [Line(number, text[opening : line_ends.item(number - 1)].decode()), *excerpt]
        yield excerpt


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
    while (depth or is_item) and (line := _last_line_within(depth + is_item, is_item).match(text, 0, start)):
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
