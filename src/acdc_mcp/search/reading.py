"""Picks the lines of one file that a caller wants to read."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from rapidfuzz import fuzz, process

from acdc_mcp import syntax
from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError
from acdc_mcp.index.documents import Document, FileKind
from acdc_mcp.names import Name
from acdc_mcp.printable import printable, quoted
from acdc_mcp.search.definitions import GUESSED, definitions_in
from acdc_mcp.search.large_files import BLOCK_BYTES, Opener, blocks_of


@dataclass(frozen=True)
class Text:
    """A file, or of a large one the block that was asked for."""

    document: Document
    first_line: int
    line_count: int
    """Of the whole file."""


@dataclass(frozen=True)
class Passage:
    text: Text
    numbers: Sequence[int]
    """The lines that are wanted. They may go on beyond the text."""
    columns: Mapping[int, int]
    """For the lines that define the symbol, where in them it is."""


def text_of(document: Document, doc: int, line: int, open_file: Opener, budget: Budget) -> Text:
    if document.kind is not FileKind.TOO_LARGE:
        return Text(document, 1, document.text.count(b"\n"))
    wanted, count = None, 0
    for block in blocks_of(open_file, doc, budget):
        if wanted is None or count < line:
            wanted = block
        count = block.first_line + block.text.count(b"\n") - 1
    if wanted is None:
        return Text(replace(document, kind=FileKind.BINARY), 1, 0)
    return Text(replace(document, kind=FileKind.TEXT, text=wanted.text), wanted.first_line, count)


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
    name = syntax.QualifiedName.parse(symbol)
    if name.name and " " not in symbol and (found := definitions_in(repo, document, name)):
        return found
    outline = syntax.outline(document.typed_path, document.text)
    every = outline.definitions if outline else ()
    title = symbol.lstrip("# ").casefold()
    if headings := [each for each in every if each.kind == "heading" and each.name.casefold() == title]:
        return headings
    if name.name and " " in symbol and (found := definitions_in(repo, document, name)):
        return found
    names = list(dict.fromkeys(f"{each.container}.{each.name}".lstrip(".") for each in every))
    near = [printable(each) for each, _, _ in process.extract(symbol, names, scorer=fuzz.WRatio, processor=str.lower)]
    advice = f"Near names: {', '.join(near)}. " if near else ""
    if outline and not outline.complete:
        advice = f"Parts of it were not parsed, and search_code shows every line with the name. {advice}"
    reason = f"{document.path} has no definition of {quoted(symbol)}. {advice}find_symbol looks in every file."
    raise UsageError(reason, budget.omissions)
