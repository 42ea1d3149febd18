"""The outline of one file, as `list_files` shows it."""

from bisect import bisect_right
from dataclasses import field

from acdc_mcp import syntax
from acdc_mcp.index import notebooks
from acdc_mcp.index.declarations import declaring_lines
from acdc_mcp.index.documents import Document
from acdc_mcp.notes import Note
from acdc_mcp.records import Record


class FileOutline(Record):
    definitions: list[syntax.Definition]
    """In a notebook, the headings of its prose are among them."""
    guesses: list[tuple[int, str]]
    """Where no parser can tell: the number and text of each line that looks like a definition."""
    caveat: Note | None
    cell_lines: list[int] = field(default_factory=list)

    def cell_of(self, line: int) -> int | None:
        return bisect_right(self.cell_lines, line) or None


def outline_of(document: Document, *, is_whole_file: bool = True) -> FileOutline:
    from acdc_mcp.languages import outlines

    parsed = outlines.outline(document.typed_path, document.text)
    prose = outlines.outline("prose.md", notebooks.prose_of(document.text)) if document.has_cells else None
    found = [each for outline in (parsed, prose) if outline for each in outline.definitions]
    if prose:  # nearly every line of a notebook sets a global variable, and those would bury the rest
        found = sorted((each for each in found if each.kind != "variable"), key=lambda each: each.first_line)
    cell_lines = notebooks.cell_lines(document.text) if document.has_cells else []
    if parsed and (parsed.definitions or parsed.complete):
        note = "Parts of this file do not parse or were not reached, so definitions may be missing."
        return FileOutline(found, [], None if parsed.complete and is_whole_file else note, cell_lines)
    guesses = list(declaring_lines(document.typed_path, document.text))
    problem = "This language has no parser here" if parsed is None else "This file does not parse"
    note = f"{problem}, so these are word matches: lines that look like definitions."
    return FileOutline(found, guesses, note, cell_lines)
