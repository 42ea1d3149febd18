"""Finds commits by their message, their paths, or the text that they added or removed."""

import re
import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import field, replace
from itertools import takewhile
from typing import Literal, NamedTuple

from acdc_mcp.errors import UsageError
from acdc_mcp.history.diff.differences import What
from acdc_mcp.history.diff.status import ABSENT, SUBMODULE
from acdc_mcp.history.objects import Objects, can_name, fields
from acdc_mcp.printable import path_bytes, printable_path, quoted
from acdc_mcp.records import Record
from acdc_mcp.search.filters import path_items, unicode_forms

_FORMAT = "--format=%x01%H%x00%P%x00%aI%x00%an%x00%s%x00%b"
_OPTIONS = ("-z", _FORMAT, "--encoding=UTF-8", "--no-abbrev", "--no-mailmap")
_BLOBS_A_FETCH, _BLOBS_A_READ = 2000, 32
"""A fetch is slow to start, so it takes many. Else a small batch lets a search end as soon as it has enough."""
_SECONDS_A_BATCH = 2

LineRange = tuple[int, int]
"""The first and the last line, counted from 1."""


class FileEdit(NamedTuple):
    """What one commit did to one file. A blob is "" where there is no file."""

    path: str
    olds: tuple[str, ...]
    """One for each parent."""
    new: str
    old_path: str = ""
    """Set only where git was asked to find renames, and found one."""

    @property
    def blobs(self) -> list[str]:
        return [blob for blob in (*self.olds, self.new) if blob]


class Effect(NamedTuple):
    """What a commit did to the text or the symbol that was asked about."""

    what: What | Literal["moved", "changed"]
    path: str
    old_path: str = ""
    names: tuple[str, ...] = ()
    """For a rename, the old name and the new one."""


class LogEntry(Record):
    id: str
    parents: Sequence[str]
    date: str
    author: str
    subject: str
    body: str
    edits: list[FileEdit] = field(default_factory=list)
    effects: Sequence[Effect] = ()
    blamed_lines: Sequence[LineRange] = ()
    """Of the lines that were asked about, those that this commit was the last to change."""


def pathspecs(objects: Objects, commit: str, path: str) -> list[bytes]:
    """The `path` argument in git's terms. What exists as spelled wins; otherwise it is read as a search reads it."""
    plain = re.sub(r"^\.(?:/|$)", "", path.strip()).strip("/")
    if not plain:
        return []
    if can_name(plain) and objects.run("ls-tree", commit, "--", literal(objects, plain)):
        return [literal(objects, plain)]
    specs = [literal(objects, plain)] if can_name(plain) and not re.search(r"(?:^|,)\s*!", plain) else []
    for item in path_items(path):
        specs += _item_pathspecs(objects, item)
    is_only_excluding = all(b"exclude" in spec.partition(b")")[0] for spec in specs)
    return [*_whole_project(objects), *specs] if is_only_excluding else specs


def literal(objects: Objects, path: str) -> bytes:
    return b":(literal)" + objects.prefix + path_bytes(path)


def _whole_project(objects: Objects) -> list[bytes]:
    """A project needs a pathspec only if it is a subfolder of its repository."""
    return [literal(objects, "")] if objects.prefix else []


def _item_pathspecs(objects: Objects, item: str) -> list[bytes]:
    magic = b"exclude," if item.startswith("!") else b""
    pattern = re.sub(r"^\./", "/", item.removeprefix("!"))
    plain = pattern.strip("/")
    if not can_name(plain):
        raise UsageError(f"`path` starts at the repository's top, and stays inside it: {quoted(item)} does not.")
    specs = [b":(%sliteral)%s" % (magic, objects.prefix + path_bytes(form)) for form in unicode_forms(plain)]
    is_anchored = "/" in pattern.rstrip("/")
    if not is_anchored or re.search(r"[*?\[]", plain):
        escaped_prefix = re.sub(rb"[*?\[\\]", rb"\\\g<0>", objects.prefix)
        glob = escaped_prefix + (b"" if is_anchored else b"**/") + plain.encode()
        specs += [b":(%sglob)%s%s" % (magic, glob, ending) for ending in (b"", b"/**")]
    return specs


def walk(
    objects: Objects, commit: str, specs: Sequence[bytes], options: Sequence[str | bytes] = (), *, edits: bool = False
) -> Generator[LogEntry]:
    """The commits as `git log` gives them. This reads no blob, unless an option needs them."""
    specs = specs or _whole_project(objects)
    raw = ("--raw", "-c", "--no-renames") if edits else ()
    with closing(read_log(objects, *raw, *options, commit, "--", *specs)) as entries:
        for entry in entries:
            if not (specs or edits) or not is_cut_off(objects, entry):
                yield entry


def is_cut_off(objects: Objects, entry: LogEntry) -> bool:
    """Whether a shallow history ends at this commit. Git then wrongly takes it to have added every file."""
    return not entry.parents and bool(objects.parents(entry.id))


def read_log(objects: Objects, *arguments: str | bytes, request: Iterable[str] = ()) -> Generator[LogEntry]:
    """Runs `git log` with these arguments, and parses its output as it comes."""
    entry = None
    with objects.stream("log", *_OPTIONS, *arguments, request=request) as output:
        stream = fields(output)
        for each in stream:
            record = each.lstrip(b"\n")
            if record.startswith(b"\x01"):
                if entry:
                    yield entry
                parents, date, author, subject, body = (next(stream, b"").decode(errors="replace") for _ in range(5))
                entry = LogEntry(record[1:].decode(), parents.split(), date, author, subject, body.strip())
            elif entry and record.startswith(b":"):
                entry.edits.append(_edit(record, stream, objects.prefix))
        if entry:
            yield entry


def _edit(record: bytes, stream: Iterator[bytes], prefix: bytes) -> FileEdit:
    """One file of `--raw` output: its modes, its blobs and a status, and then in `stream` its path, or two paths."""
    *facts, status = record.decode().lstrip(":").split()
    old_path = printable_path(next(stream, b"").removeprefix(prefix)) if status.startswith("R") else ""
    path = printable_path(next(stream, b"").removeprefix(prefix))
    modes, ids = facts[: len(facts) // 2], facts[len(facts) // 2 :]
    *olds, new = ("" if mode in (ABSENT, SUBMODULE) else blob for mode, blob in zip(modes, ids, strict=True))
    return FileEdit(path, tuple(olds), new, old_path)


def edits_of(objects: Objects, commit: str) -> list[FileEdit]:
    """Every file that the commit changed."""
    entries = read_log(objects, "--raw", "--no-renames", "--no-walk", commit, "--", *_whole_project(objects))
    return [edit for entry in entries for edit in entry.edits]


def with_blobs(objects: Objects, entries: Iterable[LogEntry]) -> Iterator[list[LogEntry]]:
    """The commits in batches whose blobs are here. It stops at the first commit whose blobs cannot be had."""
    remaining, most = iter(entries), _BLOBS_A_FETCH if objects.may_lack_blobs else _BLOBS_A_READ
    for first in remaining:
        batch, started = [first], time.monotonic()
        blobs = set(blobs_of([first]))
        for entry in remaining:
            batch.append(entry)
            blobs.update(blobs_of([entry]))
            if len(blobs) >= most or time.monotonic() - started > _SECONDS_A_BATCH:
                break
        missing = set() if objects.require(blobs) else objects.missing(blobs)
        whole = list(takewhile(lambda entry: missing.isdisjoint(blobs_of([entry])), batch))  # noqa: B023
        if whole:
            yield whole
        if unread := batch[len(whole) :]:
            objects.budget.omit(
                f"Commit {unread[0].id[:12]} of {unread[0].date[:10]} and those before it were not searched."
            )
            return


def blobs_of(entries: Iterable[LogEntry]) -> list[str]:
    return [blob for entry in entries for edit in entry.edits for blob in edit.blobs]


def changing_text(
    objects: Objects, commit: str, specs: Sequence[bytes], options: Sequence[str | bytes], text: str, most: int = -1
) -> Generator[LogEntry]:
    """The commits that changed how often the text occurs in a file, as `git log -S` finds them.

    Git need not look beyond the first `most`.
    """
    specs, options = specs or _whole_project(objects), [*options, "--no-merges"]
    pickaxe = (b"--raw", b"-M", b"-S" + text.encode())
    if not objects.may_lack_blobs:
        yield from walk(objects, commit, specs, [*options, *pickaxe, f"--max-count={most}"], edits=True)
        return
    with closing(walk(objects, commit, specs, options, edits=True)) as entries:
        for batch in with_blobs(objects, entries):
            ids = [entry.id for entry in batch]
            yield from read_log(objects, "--no-walk=unsorted", "--stdin", *pickaxe, "--", *specs, request=ids)


def with_text_effects(objects: Objects, entries: Sequence[LogEntry], text: str, most: int) -> list[LogEntry]:
    """Says of each commit's first files whether the text came or went. The blobs were fetched to find the commits."""
    ids = [blob for entry in entries for edit in entry.edits[:most] for blob in edit.blobs]
    counts = {"": 0} | {
        blob: data.count(text.encode()) for blob, data in zip(ids, objects.blobs(ids), strict=True) if data is not None
    }

    def effect(edit: FileEdit) -> Effect:
        if edit.new not in counts or edit.olds[0] not in counts:
            return Effect("changed", edit.path)
        return Effect("added" if counts[edit.new] > counts[edit.olds[0]] else "removed", edit.path)

    return [replace(entry, effects=list(map(effect, entry.edits))) for entry in entries]


def earlier_path(objects: Objects, entry: LogEntry, path: str) -> str:
    """If the commit added this file, the file that it removed with the same content or name. This reads no blob."""
    edits = edits_of(objects, entry.id) if len(entry.parents) == 1 else []
    added = next((edit for edit in edits if edit.path == path and not any(edit.olds)), None)
    if added is None:
        return ""
    removed = [edit for edit in edits if not edit.new]
    same = [edit for edit in removed if edit.olds == (added.new,)]
    namesakes = [edit for edit in removed if edit.path.rpartition("/")[2] == added.path.rpartition("/")[2]]
    return next((edit.path for edit in (*same, *namesakes)), "")
