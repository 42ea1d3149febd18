"""Finds the commits that changed some lines of a file, with `git log -L` and `git blame`."""

import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Collection, Generator, Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from acdc_mcp.errors import UsageError
from acdc_mcp.history.diff.comparisons import Change, Comparison, FileVersion, needed_blobs
from acdc_mcp.history.diff.patches import hunk_ranges, hunks
from acdc_mcp.history.log.commits import LineRange, LogEntry, blobs_of, is_cut_off, literal, read_log
from acdc_mcp.history.objects import Objects, can_name
from acdc_mcp.printable import path_bytes, quoted, some
from acdc_mcp.search.filters import unicode_forms
from acdc_mcp.sources.failures import StoppedError

IGNORE_FILE = ".git-blame-ignore-revs"
_RANGE = re.compile(r"L?([0-9]{1,9})(?:\s*(?:-|,|:|\.\.|\u2013)\s*L?([0-9]{1,9}))?", re.IGNORECASE)
_BLAMED_LINE = re.compile(rb"^([0-9a-f]{40,64}) \d+ (\d+)", re.MULTILINE)
_LISTED_COMMIT = re.compile(r"^\W*?([0-9a-fA-F]{7,64})\b", re.MULTILINE)


class CommittedLines(NamedTuple):
    """Where the lines that a caller asked about are in the commit that the search starts from."""

    path: str
    numbers: dict[int, int | None]
    """For each line there, its number as the caller sees it. None if an uncommitted edit has replaced it."""


def parse_lines(text: str) -> LineRange:
    if (match := _RANGE.fullmatch(text.strip())) and 1 <= int(match[1]) <= int(match[2] or match[1]):
        return int(match[1]), int(match[2] or match[1])
    raise UsageError(f"`lines` is a line such as 40, or a range such as 40-52, counted from 1: {quoted(text)} is not.")


def locate(comparison: Comparison, commit: str, path: str, lines: LineRange) -> CommittedLines:
    """`comparison` holds a workspace's uncommitted changes, since the caller counts lines in the file on disk."""
    objects, change = comparison.objects, _find_file(comparison, commit, path)
    if not objects.require(needed_blobs([change])):
        raise StoppedError
    ((old, new),) = comparison.read([change])
    if change.old is None and not new.is_text:
        raise UsageError(f"{change.path} is not committed, so it has no history.")
    if not (old.is_text and new.is_text and old.has_gits_lines):
        raise UsageError(
            f"Git cannot follow the lines of {change.path}: it is a notebook, too large, or not plain text. "
            "Ask with `text`, or with `path` alone."
        )
    line_count = new.document.text.count(b"\n")
    ending = f"{change.path} ends at line {line_count}."
    if lines[0] > line_count:
        raise UsageError(f"There is no line {lines[0]}.", [ending])
    if lines[1] > line_count:
        objects.budget.omit(ending)
    wanted = range(lines[0], min(lines[1], line_count) + 1)
    (diff,) = hunks(objects, [(old.document.text, new.document.text)], context=0)
    numbers = _numbers_before(diff, wanted)
    if uncommitted := set(wanted).difference(numbers.values()):
        replaced = " The commits include those for the text that was there before." if None in numbers.values() else ""
        objects.budget.omit(f"Uncommitted: {lines_named(_ranges(uncommitted))}.{replaced}")
    return CommittedLines(change.old.path if change.old else "", numbers)


def _find_file(comparison: Comparison, commit: str, path: str) -> Change:
    objects = comparison.objects
    for form in unicode_forms(path):
        if change := next((each for each in comparison.changes if form in each.paths), None):
            if change.new is None or change.path != form:
                raise UsageError(f"{path} is no longer on disk. For its lines as committed, add @HEAD to `repo`.")
            if change.old and not objects.blob_at(commit, objects.prefix + path_bytes(change.old.path)):
                break  # it is in a submodule
            return change
        if can_name(form) and (blob := objects.blob_at(commit, objects.prefix + path_bytes(form))):
            return Change(FileVersion(form, blob), FileVersion(form, blob))
    raise UsageError(
        f"With `lines`, `path` is one file of this repository, by its whole path: {quoted(path)} is not. "
        "A submodule has a history of its own, so add it as a workspace."
    )


def _numbers_before(diff: Iterable[str], wanted: range) -> dict[int, int | None]:
    """Maps the old number of each wanted line to its new one, given a diff without context."""
    numbers: dict[int, int | None] = {}
    unmapped, shift = wanted.start, 0
    for old, new in hunk_ranges(diff):
        numbers |= {line + shift: line for line in range(unmapped, min(new.start, wanted.stop))}
        if max(new.start, wanted.start) < min(new.stop, wanted.stop):
            is_line_for_line = len(old) == len(new)
            numbers |= {line: None for at, line in enumerate(old) if not is_line_for_line or new[at] in wanted}
        unmapped, shift = max(unmapped, new.stop), old.stop - new.stop
    return numbers | {line + shift: line for line in range(unmapped, wanted.stop)}


def lines_named(ranges: Iterable[LineRange]) -> str:
    """Such as "line 4", or "lines 4, 7-9"."""
    spans = [str(first) if first == last else f"{first}-{last}" for first, last in ranges]
    return f"line {spans[0]}" if len(spans) == 1 and spans[0].isdigit() else f"lines {some(spans, 8)}"


def _ranges(numbers: Collection[int]) -> tuple[LineRange, ...]:
    firsts = sorted(each for each in numbers if each - 1 not in numbers)
    lasts = sorted(each for each in numbers if each + 1 not in numbers)
    return tuple(zip(firsts, lasts, strict=True))


def ignored_commits(objects: Objects, commit: str, on_disk: Path | None) -> set[str]:
    """The commits that the project asks blame to look past. A workspace's list is read `on_disk`, if it is there."""
    data = None
    if on_disk and not on_disk.is_symlink():
        with suppress(OSError):
            data = on_disk.read_bytes()
    if data is None and (blob := objects.blob_at(commit, IGNORE_FILE.encode())) and objects.require([blob]):
        (data,) = objects.blobs([blob])
    listed = _LISTED_COMMIT.findall(re.sub("#.*", "", (data or b"").decode(errors="replace")))
    if not listed:
        return set()
    return set(objects.run("rev-list", "--no-walk", "--ignore-missing", "--stdin", request=listed).decode().split())


def changing_lines(objects: Objects, commit: str, lines: CommittedLines, ignored: set[str]) -> Generator[LogEntry]:
    path, ranges = objects.prefix + path_bytes(lines.path), _ranges(lines.numbers)
    if objects.fetch and not _fetch_versions(objects, commit, lines.path):
        return
    blamed: dict[str, set[int]] = defaultdict(set)
    with suppress(StoppedError):  # in a partial clone, the log still finds the newest commits
        for blamed_commit, line in _blame(objects, commit, path, ranges, ignored):
            blamed[blamed_commit].update(filter(None, [lines.numbers[line]]))
    skipped: list[str] = []
    has_found = False
    options = [b"-L%d,%d:%s" % (first, last, path) for first, last in ranges]
    try:
        with closing(read_log(objects, "--no-ext-diff", "--no-patch", "-M", *options, commit)) as entries:
            for entry in entries:
                if entry.id in ignored and entry.id not in blamed:
                    skipped.append(entry.id)
                # A reformatting widens the range to its whole hunk, and so lets in commits to neighbouring lines.
                elif (has_found or not skipped or entry.id in blamed or not blamed) and not is_cut_off(objects, entry):
                    has_found = True
                    yield replace(entry, blamed_lines=_ranges(blamed.get(entry.id, ())))
    finally:
        if skipped:
            objects.budget.omit(
                f"Left out, as .git-blame-ignore-revs asks: {some([each[:12] for each in skipped], 3)}."
            )


def _blame(
    objects: Objects, commit: str, path: bytes, ranges: Sequence[LineRange], ignored: Collection[str]
) -> list[tuple[str, int]]:
    """The commit that last changed each line, with the line's number."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "ignored").write_bytes("\n".join(ignored).encode())
        options = [f"--ignore-revs-file={Path(scratch, 'ignored')}", *(f"-L{first},{last}" for first, last in ranges)]
        output = objects.run("blame", "--porcelain", *options, commit, "--", path)
    return [(blamed.decode(), int(line)) for blamed, line in _BLAMED_LINE.findall(output)]


def _fetch_versions(objects: Objects, commit: str, path: str) -> bool:
    """Fetches what git reads to follow a file: each of its versions, and each file that it may have been renamed from.

    Git fetches nothing itself, and would otherwise stop at the first blob that is missing.
    """
    seen, paths = {path}, {path}
    while paths:
        specs = [literal(objects, each) for each in paths]
        versions = list(read_log(objects, "--full-history", "-m", "--raw", "--no-renames", commit, "--", *specs))
        adding = {entry.id for entry in versions if any(not edit.olds[0] for edit in entry.edits)}
        each_parent = ("--no-walk", "--stdin", "-m", "--raw")
        removals = list(read_log(objects, *each_parent, "--no-renames", "--diff-filter=D", request=adding))
        if not objects.require(blobs_of([*versions, *removals])):
            return False
        candidates = paths | {edit.path for entry in removals for edit in entry.edits}
        literals = (f":(literal){os.fsdecode(path_bytes(each))}" for each in candidates if "\\n" not in each)
        request = [*adding, "--", *literals]
        renames = read_log(objects, *each_parent, "-M", "--diff-filter=R", request=request) if removals else ()
        paths = {edit.old_path for entry in renames for edit in entry.edits if edit.path in paths} - seen
        seen |= paths
    return True
