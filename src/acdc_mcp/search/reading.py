"""Picks the lines of one file that a caller wants to read."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz import fuzz, process

from acdc_mcp import syntax
from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError
from acdc_mcp.index.documents import Document, FileKind
from acdc_mcp.index.notebooks import cell_lines, is_notebook
from acdc_mcp.languages import language_of
from acdc_mcp.names import Name
from acdc_mcp.printable import printable, quoted
from acdc_mcp.records import Record
from acdc_mcp.search.definitions import GUESSED, definitions_in
from acdc_mcp.search.enclosing import definition_around
from acdc_mcp.search.large_files import BLOCK_BYTES, Opener, blocks_of
from acdc_mcp.search.outlining import outline_of
from acdc_mcp.syntax.qualified_name import QualifiedName

_WINDOW_LINES = 10
"""Shown on either side of a line that no definition holds."""
_LONGEST_DEFINITION = 120
"""A longer definition is not shown whole, since the reply might end before the line that was asked for."""
_LOCATION = re.compile(
    r"(?P<path>.+?)(?::(?:line )?|#L|\(|\"?, line )(?P<first>[0-9]{1,9})(?:-L?(?P<last>[0-9]{1,9})|[:,C][0-9]+)?\)?:?"
)


class Location(NamedTuple):
    """A path with lines after it, as tools and forges write them: `a.py:42:7`, `a.ts(42,7)` or `a.py#L40-L52`."""

    path: str
    first_line: int
    last_line: int | None

    @classmethod
    def parse(cls, text: str) -> "Location | None":
        match = _LOCATION.fullmatch(text.strip())
        return match and cls(match["path"], int(match["first"]), int(match["last"]) if match["last"] else None)


class Text(Record):
    """A file, or of a large one the block that was asked for."""

    document: Document
    first_line: int
    line_count: int
    """The lines of the whole file, also where only one block of it is here."""


class Passage(Record):
    text: Text
    numbers: Sequence[int]
    """The lines that are wanted. They may go on beyond the text."""
    columns: Mapping[int, int]
    """For the lines that define the symbol, where in them it is."""


def text_of(document: Document, doc: int, line: int, open_file: Opener, budget: Budget) -> Text:
    if document.kind is not FileKind.TOO_LARGE:
        return Text(document, 1, document.text.count(b"\n"))
    wanted, count = None, 0
    for block in blocks_of(open_file, doc, document.path, budget):
        if wanted is None or count < line:
            wanted = block
        count = block.first_line + block.text.count(b"\n") - 1
    if wanted is None:
        return Text(replace(document, kind=FileKind.BINARY), 1, 0)
    return Text(replace(document, kind=FileKind.TEXT, text=wanted.text), wanted.first_line, count)


def note_broken_notebook(text: Text, budget: Budget) -> None:
    document = text.document
    if is_notebook(document.path) and text.first_line == 1 and not document.has_cells:
        budget.omit(f"{document.path} is not a valid notebook, so it is read as plain text and not as cells.")


def passage_around(text: Text, line: int, budget: Budget) -> Passage:
    """The definition that holds a line. Where there is none: its cell of a notebook, or else a window."""
    if not 1 <= line <= text.line_count:
        raise UsageError(f"There is no line {line}: {text.document.path} has {text.line_count} lines.")
    shift, document = text.first_line - 1, text.document
    window = range(max(text.first_line, line - _WINDOW_LINES), min(text.line_count, line + _WINDOW_LINES) + 1)
    definition = definition_around(document, line - shift)
    if definition is None:
        starts = [*cell_lines(document.text), text.line_count + 1] if document.has_cells else []
        cell = next((range(*edges) for edges in pairwise(starts) if line < edges[1]), window)
        return Passage(text, cell if len(cell) <= _LONGEST_DEFINITION else window, {})
    whole = range(definition.first_line + shift, definition.last_line + shift + 1)
    if len(whole) <= _LONGEST_DEFINITION:
        return Passage(text, whole, {})
    budget.omit(f"{printable(definition.full_name)} spans lines {whole[0]}-{whole[-1]}, so only a part of it is shown.")
    return Passage(text, sorted({definition.line + shift, *(number for number in window if number in whole)}), {})


def passage_of(repo: Name, text: Text, start_line: int, end_line: int, symbol: str, budget: Budget) -> Passage:
    first, count, document = max(start_line, 1), text.line_count, text.document
    if first > max(count, 1):
        raise UsageError(f"`start_line` is past the end: {document.path} has {count} lines.")
    if 0 < end_line < first:
        raise UsageError("`end_line` comes before `start_line`. Swap them, or omit `end_line` to read on.")
    in_range = range(first, min(end_line or count, count) + 1)
    if not symbol:
        return Passage(text, in_range, {})
    if count > document.text.count(b"\n"):
        budget.omit(f"Definitions were looked for only in the {BLOCK_BYTES >> 20} MB around `start_line`.")
    found, shift = _definitions(repo, document, symbol, budget), text.first_line - 1
    if any(each.kind == GUESSED for each in found):
        budget.omit("No parser confirmed this definition: it is a word match, and its end is judged by indentation.")
    numbers = sorted({n + shift for each in found for n in range(each.first_line, each.last_line + 1)})
    if not (numbers := [number for number in numbers if number in in_range]):
        raise UsageError(f"{quoted(symbol)} is at line {found[0].line + shift}, outside the range. Omit the range.")
    lines = document.text.split(b"\n")
    columns = {each.line + shift: _column(lines[each.line - 1].decode(), each) for each in reversed(found[:20])}
    return Passage(text, numbers, columns)


def _column(line: str, definition: syntax.Definition) -> int:
    """A minified line may use the name long before it defines it, so the signature is looked for first."""
    name = re.escape(definition.name)
    signature = r"\s*".join(map(re.escape, definition.signature[:60].rstrip("…").split()))
    for pattern in (signature, rf"\b(?:function|class|def|var|let|const)\W{{1,3}}{name}\b", rf"\b{name}\b"):
        if pattern and (match := re.search(pattern, line)):
            return match.start()
    return 0


def _definitions(repo: Name, document: Document, symbol: str, budget: Budget) -> list[syntax.Definition]:
    name = QualifiedName.parse(symbol)
    if name.name and " " not in symbol and (found := definitions_in(repo, document, name)):
        return found
    outline = outline_of(document)
    every = outline.definitions
    title = symbol.lstrip("# ").casefold()
    if headings := [each for each in every if each.kind == "heading" and each.name.casefold() == title]:
        return headings
    if name.name and " " in symbol and (found := definitions_in(repo, document, name)):
        return found
    names = list(dict.fromkeys(each.full_name.lstrip(".") for each in every))
    near = [printable(each) for each, _, _ in process.extract(symbol, names, scorer=fuzz.WRatio, processor=str.lower)]
    advice = f"Near names: {', '.join(near)}. " if near else ""
    if outline.caveat and language_of(document.typed_path):
        advice = f"Parts of it were not parsed, and search_code shows every line with the name. {advice}"
    reason = f"{document.path} has no definition of {quoted(symbol)}. {advice}find_symbol looks in every file."
    raise UsageError(reason, budget.omissions)
