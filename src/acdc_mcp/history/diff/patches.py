"""Unified diffs, of a file or of one definition. Git makes them, so they are the ones that `git diff` shows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from acdc_mcp.history.diff.comparisons import Change, Comparison, Contents
from acdc_mcp.history.diff.declarations import Declaration, Finder, ParsedText
from acdc_mcp.history.diff.differences import is_moved, pair_up, with_other_names
from acdc_mcp.history.diff.summaries import FileSummary
from acdc_mcp.history.objects import Objects, versions_not_read

HUNK = re.compile(r"@@ -(\d+)(,\d+)? \+(\d+)(,\d+)? @@")
_FILES_A_BATCH = 100
_FILE_HEADER = re.compile(rb'(?:^|\n)diff --git [^\n]*/(\d+)"?\n(?:[^@\n][^\n]*\n)*')


_Paired = tuple[Change, Declaration | None, Declaration | None]
"""The older and the newer state of a definition, with the change that holds them."""


class Patch(NamedTuple):
    change: Change
    lines: list[str]
    """The hunks. There are none if the two sides are the same, or are not text."""

    def counted_in(self, summary: FileSummary) -> FileSummary:
        """The summary with git's own counts of the lines that were added and removed."""
        signs = [line[0] for line in self.lines]
        return replace(summary, lines_added=signs.count("+"), lines_removed=signs.count("-"))


def file_patches(objects: Objects, files: Iterable[tuple[Change, Contents]]) -> Iterator[tuple[Patch, Contents]]:
    """The patch of each change in turn, with the contents that it was made from."""
    remaining = iter(files)
    while batch := list(islice(remaining, _FILES_A_BATCH)):
        texts = [_texts_to_compare(contents) for _, contents in batch]
        for (change, contents), pair, lines in zip(batch, texts, hunks(objects, texts), strict=True):
            has_crlf_throughout = all(b"\r\n" in text or not text for text in pair)
            yield Patch(change, [line.removesuffix("\r") for line in lines] if has_crlf_throughout else lines), contents


def _texts_to_compare(contents: Contents) -> tuple[bytes, bytes]:
    """The exact bytes, where both sides have them and their lines are those that other tools show."""
    old, new = contents
    if not (old.is_text and new.is_text):
        return b"", b""
    if old.exact is not None and new.exact is not None and old.has_gits_lines and new.has_gits_lines:
        return old.exact, new.exact
    return old.document.text, new.document.text


def hunks(objects: Objects, pairs: Sequence[tuple[bytes, bytes]], context: int = 3) -> list[list[str]]:
    """For each pair of an old and a new text, the lines of its diff. One git process makes them all."""
    if all(old == new for old, new in pairs):
        return [[] for _ in pairs]
    output = objects.diff_texts(pairs, "--text", "--no-renames", f"--unified={context}")
    _, *parts = _FILE_HEADER.split(output.removesuffix(b"\n"))
    diffs = dict(zip(map(int, parts[::2]), parts[1::2], strict=True))
    return [diffs[each].decode(errors="replace").split("\n") if each in diffs else [] for each in range(len(pairs))]


def hunk_ranges(diff: Iterable[str]) -> list[tuple[range, range]]:
    """For each hunk, the numbers of its old lines and of its new ones. Either may be empty."""
    return [(_range(it[1], it[2]), _range(it[3], it[4])) for it in map(HUNK.match, diff) if it]


def _range(start: str, comma_count: str | None) -> range:
    """Git names an empty stretch by the line before it."""
    length = int(comma_count[1:]) if comma_count else 1
    first = int(start) if length else int(start) + 1
    return range(first, first + length)


def symbol_patches(comparison: Comparison, changes: Sequence[Change], word: str, find: Finder) -> list[Patch]:
    """One for each definition of the name in these files, with the file's own line numbers."""
    budget = comparison.objects.budget
    pairs: list[_Paired] = []
    for change, contents in zip(changes, comparison.read(changes), strict=True):
        if budget.is_spent():
            break
        if any(each.is_unread for each in contents):
            budget.omit(versions_not_read(word))
        elif any(word.encode() in each.document.text for each in contents):
            old, new = (ParsedText(each.document) for each in contents)
            found = pair_up(old.found_by(find), new.found_by(find))
            pairs += [(change, *pair) for pair in with_other_names(found, old, new)]
    pairs = _with_moves_joined(pairs)
    texts = [(old.text if old else b"", new.text if new else b"") for _, old, new in pairs]
    return [
        Patch(change, _with_line_numbers(lines, old, new))
        for (change, old, new), lines in zip(pairs, hunks(comparison.objects, texts), strict=True)
    ]


def _with_moves_joined(pairs: Sequence[_Paired]) -> list[_Paired]:
    removed = [(change, old) for change, old, new in pairs if old and not new]
    joined: list[_Paired] = []
    for change, old, new in pairs:
        if new and not old and (source := next((each for each in removed if is_moved(each[1], new)), None)):
            removed.remove(source)
            joined.append((Change(source[0].old, change.new), source[1], new))
        elif new:
            joined.append((change if old else Change(None, change.new), old, new))
    return [*((Change(change.old, None), old, None) for change, old in removed), *joined]


def _with_line_numbers(lines: Sequence[str], old: Declaration | None, new: Declaration | None) -> list[str]:
    """The hunks count lines from the top of each definition, and are made to count from the top of its file."""
    old_shift, new_shift = (each.definition.first_line - 1 if each else 0 for each in (old, new))

    def shifted(line: str) -> str:
        if hunk := HUNK.match(line):
            return f"@@ -{int(hunk[1]) + old_shift}{hunk[2] or ''} +{int(hunk[3]) + new_shift}{hunk[4] or ''} @@"
        return line

    return list(map(shifted, lines))
