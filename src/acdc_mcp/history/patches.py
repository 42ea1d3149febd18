"""Unified diffs, of a file or of one definition. Git makes them, so they are the ones that `git diff` shows."""

import re
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from acdc_mcp.history.api_changes import Piece, is_moved, pair_up
from acdc_mcp.history.comparisons import Change, Comparison, Contents
from acdc_mcp.history.objects import Objects
from acdc_mcp.index.documents import Document
from acdc_mcp.printable import quoted
from acdc_mcp.syntax import Definition

Finder = Callable[[Document], Sequence[Definition]]
"""Gives the definitions of one name in a file."""

_HUNK = re.compile(r"@@ -(\d+)(,\d+)? \+(\d+)(,\d+)? @@")


class Patch(NamedTuple):
    change: Change
    lines: list[str]
    """The hunks. There are none if the two sides are the same."""


def file_patch(objects: Objects, change: Change, contents: Contents) -> Patch:
    """Of the exact bytes, where both sides have them and git would take them for text."""
    exact = [each.exact for each in contents if each.exact is not None and b"\0" not in each.exact]
    old, new = exact if len(exact) == 2 else (each.document.text for each in contents)
    lines = _hunks(objects, old, new)
    if all(b"\r\n" in each or not each for each in (old, new)):  # otherwise the line ends are part of the change
        lines = [line.removesuffix("\r") for line in lines]
    return Patch(change, lines)


def _hunks(objects: Objects, old: bytes, new: bytes) -> list[str]:
    if old == new:
        return []
    with tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch, "old"), Path(scratch, "new")]
        for file, text in zip(files, (old, new), strict=True):
            file.write_bytes(text)
        output = objects.run("diff", "--no-index", "--text", "--no-color", "--", *map(str, files), ok=1)
    return output[output.index(b"\n@@ ") + 1 : -1].decode(errors="replace").split("\n")


def pieces_in(document: Document, find: Finder) -> list[Piece]:
    """Each definition whole, with its members."""
    definitions = find(document)
    lines = document.text.split(b"\n") if definitions else []
    return [Piece(each, b"\n".join([*lines[each.first_line - 1 : each.last_line], b""])) for each in definitions]


def symbol_patches(comparison: Comparison, changes: Sequence[Change], word: str, find: Finder) -> list[Patch]:
    """One for each definition of the name in these files, with the file's own line numbers."""
    budget = comparison.objects.budget
    pairs: list[tuple[Change, Piece | None, Piece | None]] = []
    for change, contents in zip(changes, comparison.read(changes), strict=True):
        if budget.is_spent():
            break
        if any(each.is_unread for each in contents):
            budget.omit(f"Some files that changed are too large or could not be read, and may define {quoted(word)}.")
        elif any(word.encode() in each.document.text for each in contents):
            olds, news = (pieces_in(each.document, find) for each in contents)
            pairs += [(change, *pair) for pair in pair_up(olds, news)]
    return [
        Patch(change, _piece_hunks(comparison.objects, old, new))
        for change, old, new in _with_moves_joined(pairs)
        if not budget.is_spent()
    ]


def _with_moves_joined(
    pairs: Sequence[tuple[Change, Piece | None, Piece | None]],
) -> list[tuple[Change, Piece | None, Piece | None]]:
    removed = [(change, old) for change, old, new in pairs if old and not new]
    joined: list[tuple[Change, Piece | None, Piece | None]] = []
    for change, old, new in pairs:
        if new and not old and (source := next((each for each in removed if is_moved(each[1], new)), None)):
            removed.remove(source)
            joined.append((Change(source[0].old, change.new), source[1], new))
        elif new:
            joined.append((change if old else Change(None, change.new), old, new))
    return [*((Change(change.old, None), old, None) for change, old in removed), *joined]


def _piece_hunks(objects: Objects, old: Piece | None, new: Piece | None) -> list[str]:
    old_shift, new_shift = (each.definition.first_line - 1 if each else 0 for each in (old, new))

    def shifted(line: str) -> str:
        if hunk := _HUNK.match(line):
            return f"@@ -{int(hunk[1]) + old_shift}{hunk[2] or ''} +{int(hunk[3]) + new_shift}{hunk[4] or ''} @@"
        return line

    return list(map(shifted, _hunks(objects, old.text if old else b"", new.text if new else b"")))
