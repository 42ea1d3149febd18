"""Finds commits by their message, their paths, or the text that they added or removed."""

import re
import time
import unicodedata
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from acdc_mcp.errors import UsageError
from acdc_mcp.history.objects import Objects, can_name, fields
from acdc_mcp.printable import path_bytes, printable_path, quoted
from acdc_mcp.search.filters import path_items

_FORMAT = "--format=%x01%H%x00%P%x00%aI%x00%an%x00%s"
_OPTIONS = ("-z", _FORMAT, "--encoding=UTF-8", "--no-abbrev", "--no-mailmap")
_MOST_BLOBS_A_BATCH = 2000
_SECONDS_A_BATCH = 2
_NO_BLOB = ("000000", "160000")
"""The modes of a file that is not there, and of a submodule."""


class Edit(NamedTuple):
    """What one commit did to one file. A blob is "" where there is no file."""

    path: str
    olds: tuple[str, ...]
    """One for each parent."""
    new: str

    @property
    def blobs(self) -> list[str]:
        return [blob for blob in (*self.olds, self.new) if blob]


@dataclass(frozen=True)
class LogEntry:
    id: str
    parents: Sequence[str]
    date: str
    author: str
    subject: str
    edits: list[Edit] = field(default_factory=list)
    effects: Sequence[str] = ()
    """What it did to the text or symbol that was asked about."""


def pathspecs(objects: Objects, commit: str, path: str) -> list[bytes]:
    """The `path` argument in git's terms. What exists as spelled wins; otherwise it is read as a search reads it."""
    plain = re.sub(r"^\.(?:/|$)", "", path.strip()).strip("/")
    if not plain:
        return []
    if can_name(plain) and objects.run("ls-tree", commit, "--", b":(literal)" + objects.prefix + path_bytes(plain)):
        return [literal(objects, plain)]
    specs = [literal(objects, plain)] if can_name(plain) and not re.search(r"(?:^|,)\s*!", plain) else []
    for item in path_items(path):
        specs += _item_pathspecs(objects, item)
    is_only_excluding = all(b"exclude" in spec.partition(b")")[0] for spec in specs)
    return [literal(objects, "")] * (is_only_excluding and bool(objects.prefix)) + specs


def literal(objects: Objects, path: str) -> bytes:
    return b":(literal)" + objects.prefix + path_bytes(path)


def _item_pathspecs(objects: Objects, item: str) -> list[bytes]:
    magic = b"exclude," * item.startswith("!")
    pattern = re.sub(r"^\./", "/", item.removeprefix("!"))
    plain = pattern.strip("/")
    if not can_name(plain):
        raise UsageError(f"`path` starts at the repository's top, and stays inside it: {quoted(item)} does not.")
    forms = dict.fromkeys([plain, unicodedata.normalize("NFC", plain), unicodedata.normalize("NFD", plain)])
    specs = [b":(%sliteral)%s" % (magic, objects.prefix + path_bytes(form)) for form in forms]
    is_anchored = "/" in pattern.rstrip("/")
    if not is_anchored or re.search(r"[*?\[]", plain):
        glob = re.sub(rb"[*?\[\\]", rb"\\\g<0>", objects.prefix) + b"**/" * (not is_anchored) + plain.encode()
        specs += [b":(%sglob)%s%s" % (magic, glob, ending) for ending in (b"", b"/**")]
    return specs


def message_filter(query: str) -> list[bytes]:
    """Each word or "quoted phrase" must occur, in any letter case."""
    words = [phrase or word for phrase, word in re.findall(r'"([^"\n]+)"|(\S+)', query)]
    return [b"--all-match", b"-i", b"-F", *(b"--grep=" + word.encode() for word in words)] if words else []


def walk(
    objects: Objects, commit: str, specs: Sequence[bytes], options: Sequence[str | bytes] = (), *, edits: bool = False
) -> Generator[LogEntry]:
    """As `git log` gives them. It needs no blob."""
    specs = specs or [literal(objects, "")] * bool(objects.prefix)
    raw = ("--raw", "-c", "--no-renames") if edits else ()
    with closing(_log(objects, *raw, *options, commit, "--", *specs)) as entries:
        for entry in entries:
            # Where a history is cut off, git takes the last commit to have added every file.
            if entry.parents or not (specs or edits) or not objects.parents(entry.id):
                yield entry


def _log(objects: Objects, *arguments: str | bytes, request: Iterable[str] = ()) -> Generator[LogEntry]:
    entry = None
    with objects.stream("log", *_OPTIONS, *arguments, request=request) as output:
        stream = fields(output)
        for each in stream:
            start = each.lstrip(b"\n")
            if start.startswith(b"\x01"):
                if entry:
                    yield entry
                parents, date, author, subject = (next(stream, b"").decode(errors="replace") for _ in range(4))
                entry = LogEntry(start[1:].decode(), parents.split(), date, author, subject)
            elif entry and start.startswith(b":"):
                *facts, status = start.decode().lstrip(":").split()
                paths = [next(stream, b"") for _ in range(1 + status.startswith("R"))]
                modes, ids = facts[: len(facts) // 2], facts[len(facts) // 2 :]
                *olds, new = ("" if mode in _NO_BLOB else blob for mode, blob in zip(modes, ids, strict=True))
                entry.edits.append(Edit(printable_path(paths[-1].removeprefix(objects.prefix)), tuple(olds), new))
    if entry:
        yield entry


def edits_of(objects: Objects, commit: str) -> list[Edit]:
    """All that the commit changed."""
    inside = [literal(objects, "")] * bool(objects.prefix)
    entries = _log(objects, "--raw", "--no-renames", "--no-walk", commit, "--", *inside)
    return [edit for entry in entries for edit in entry.edits]


def with_blobs(objects: Objects, entries: Iterable[LogEntry]) -> Iterator[list[LogEntry]]:
    """The commits in batches whose blobs are here. It stops at the first batch that cannot be fetched."""
    remaining = iter(entries)
    for first in remaining:
        batch, started = [first], time.monotonic()
        blobs = {blob for edit in first.edits for blob in edit.blobs}
        for entry in remaining:
            batch.append(entry)
            blobs.update(blob for edit in entry.edits for blob in edit.blobs)
            if len(blobs) >= _MOST_BLOBS_A_BATCH or time.monotonic() - started > _SECONDS_A_BATCH:
                break
        if not objects.require(blobs):
            objects.budget.omit(f"Commit {first.id[:12]} of {first.date[:10]} and those before it were not searched.")
            return
        yield batch


def changing_text(
    objects: Objects, commit: str, specs: Sequence[bytes], options: Sequence[str | bytes], text: str
) -> Generator[LogEntry]:
    """Those that changed how often the text occurs in a file, as `git log -S` finds them."""
    specs = specs or [literal(objects, "")] * bool(objects.prefix)
    pickaxe: tuple[str | bytes, ...] = (
        "--no-walk=unsorted",
        "--stdin",
        "--raw",
        "-M",
        b"-S" + text.encode(),
        "--",
        *specs,
    )
    with closing(walk(objects, commit, specs, [*options, "--no-merges"], edits=True)) as entries:
        for batch in with_blobs(objects, entries):
            yield from _log(objects, *pickaxe, request=[entry.id for entry in batch])


def with_text_effects(objects: Objects, entries: Sequence[LogEntry], text: str, most: int) -> list[LogEntry]:
    """Says of each commit's first files whether the text came or went. The blobs were fetched to find the commits."""
    ids = [blob for entry in entries for edit in entry.edits[:most] for blob in edit.blobs]
    counts = {"": 0} | {
        blob: data.count(text.encode()) for blob, data in zip(ids, objects.blobs(ids), strict=True) if data is not None
    }

    def effect(edit: Edit) -> str:
        if edit.new not in counts or edit.olds[0] not in counts:
            return f"changed in {edit.path}"
        return f"{'added to' if counts[edit.new] > counts[edit.olds[0]] else 'removed from'} {edit.path}"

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
