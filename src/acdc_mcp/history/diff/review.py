"""What a reviewer reads of a comparison, as plain data: its files' definitions, or its diff."""

import re
from collections.abc import Sequence
from contextlib import suppress

from acdc_mcp.history.diff.comparisons import Change, Comparison, Contents
from acdc_mcp.history.diff.patches import file_patches
from acdc_mcp.history.diff.summaries import DefinitionChanges, FileSummary, describe_text
from acdc_mcp.index.roles import Role, roles_of
from acdc_mcp.records import Record
from acdc_mcp.sources.failures import StoppedError

_HEADER_BYTES, _MOST_BYTES_OF_NAMES = 30, 400
"""For a low estimate of the room that a file takes in a reply."""
_LINES_COUNTED_AHEAD = 50_000
"""How far past the page's start a diff is made, to tell its length."""
_OTHER_LOCK_FILES = re.compile(r"(?:\.lockfile|\.lock\.\w+|shrinkwrap\.\w+|Package\.resolved|go\.work\.sum)$")


class FileDiff(Record):
    summary: FileSummary
    lines: Sequence[str] = ()
    is_generated: bool = False
    """If so, its lines are left out, and only counted in the summary."""


class Diff(Record):
    files: Sequence[FileDiff]
    is_whole: bool = True
    """False if later files were not reached."""


def summaries(comparison: Comparison, changes: Sequence[Change], room: int) -> list[FileSummary]:
    """Those of the first changes. Parsing stops once the names alone fill `room` bytes, or when time runs out."""
    found, seen, definitions = [], set(), DefinitionChanges(comparison)
    with suppress(StoppedError):
        for change, contents in zip(changes, comparison.read(changes), strict=True):
            found.append(summary := definitions.summary(change, contents))
            room -= len(change.path)
            if not summary.changed_keys or summary.changed_keys not in seen:
                names = sum(len(each.declaration.name) + 2 for each in summary.differences)
                room -= _HEADER_BYTES + min(names, _MOST_BYTES_OF_NAMES)
            seen.add(summary.changed_keys)
            if room < 0 or comparison.objects.budget.is_spent():
                break
    return found


def diff_of_file(comparison: Comparison, change: Change) -> Diff:
    ((patch, contents),) = file_patches(comparison.objects, zip([change], comparison.read([change]), strict=True))
    summary = DefinitionChanges(comparison).summary(change, contents)
    return Diff([FileDiff(patch.counted_in(summary), patch.lines)])


def diff_of_files(comparison: Comparison, changes: Sequence[Change], offset: int) -> Diff:
    """`offset` is the first line that will be shown."""
    files, line_count = [], 0
    with suppress(StoppedError):
        for patch, contents in file_patches(comparison.objects, zip(changes, comparison.read(changes), strict=True)):
            summary = patch.counted_in(describe_text(patch.change, contents))
            is_generated = bool(patch.lines) and _is_generated(patch.change, contents)
            files.append(FileDiff(summary, () if is_generated else patch.lines, is_generated))
            line_count += len(files[-1].lines)
            if line_count > offset + _LINES_COUNTED_AHEAD or comparison.objects.budget.is_spent():
                break
    return Diff(files, len(files) == len(changes))


def _is_generated(change: Change, contents: Contents) -> bool:
    """Both sides must be, or a change could hide itself by adding a generator's marker."""
    documents = [content.document for file, content in zip(change, contents, strict=True) if file]
    return all(
        roles_of(each.path, each.text) & Role.GENERATED or _OTHER_LOCK_FILES.search(each.path) for each in documents
    )
