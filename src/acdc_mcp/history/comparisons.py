"""The files that differ between two states, each of which is a commit or a snapshot."""

import hashlib
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from acdc_mcp.history.objects import Objects, can_name
from acdc_mcp.index.documents import Document, FileKind, read_document
from acdc_mcp.index.segment import Segment
from acdc_mcp.index.snapshot import Snapshot
from acdc_mcp.printable import path_bytes, plural, printable_path
from acdc_mcp.sources.local_files import Folder

_KIND_BY_MODE = {"120000": FileKind.LINK, "160000": FileKind.SUBMODULE}
_MOST_RENAME_PAIRS = 1000**2
_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\noid sha256:(\w+)\n")
_blob_ids: WeakKeyDictionary[Segment, dict[tuple[int, str], str]] = WeakKeyDictionary()


@dataclass(frozen=True)
class File:
    """One side of a change: a blob in git, or a file in a segment."""

    path: str
    blob: str = ""
    mode: str = ""
    place: tuple[Segment, int] | None = None

    @property
    def needs_blob(self) -> bool:
        return bool(self.blob) and self.mode not in _KIND_BY_MODE


class Change(NamedTuple):
    old: File | None
    new: File | None

    @property
    def path(self) -> str:
        file = self.new or self.old
        assert file
        return file.path

    @property
    def status(self) -> str:
        if not (self.old and self.new):
            return "added" if self.new else "removed"
        return "changed" if self.old.path == self.new.path else "moved"


class Content(NamedTuple):
    document: Document
    exact: bytes | None = None
    """The bytes in git, with their own line ends. A snapshot does not keep them."""

    @property
    def is_text(self) -> bool:
        return self.document.kind <= FileKind.NOT_UTF8

    @property
    def is_unread(self) -> bool:
        """Whether it may be text that is not at hand."""
        return self.document.kind in (FileKind.TOO_LARGE, FileKind.UNREADABLE)


class Contents(NamedTuple):
    """A file that is not on one side is empty there."""

    old: Content
    new: Content


@dataclass(frozen=True)
class Comparison:
    objects: Objects
    changes: list[Change] = field(default_factory=list)

    def read(self, changes: Sequence[Change]) -> Iterator[Contents]:
        files = [file or File(change.path) for change in changes for file in change]
        contents = _contents(self.objects, files)
        return map(Contents, contents, contents)


def _contents(objects: Objects, files: Sequence[File]) -> Iterator[Content]:
    ids = [file.blob for file in files if file.needs_blob]
    blobs = objects.blobs(ids)
    for file in files:
        if file.place:
            yield Content(file.place[0].document(file.place[1]))
        elif file.mode in _KIND_BY_MODE:
            yield Content(Document(file.path, 0, _KIND_BY_MODE[file.mode]))
        elif (data := next(blobs) if file.blob else b"") is None:
            yield Content(Document(file.path, 0, FileKind.UNREADABLE))
        else:
            yield Content(read_document(file.path, data), data)


def between_commits(objects: Objects, base: str | None, head: str, likely_file: str = "") -> Comparison:
    """With no base, every file is new. If `likely_file` was changed in place, it is all that is listed."""
    trees = (objects.tree(base) if base else objects.empty_tree(), objects.tree(head))
    changes = (
        _diff_tree(objects, *trees, "--", b":(literal)" + path_bytes(likely_file)) if can_name(likely_file) else []
    )
    if [(change.path, change.status) for change in changes] != [(likely_file, "changed")]:
        changes = _diff_tree(objects, *trees)
    has_blobs = objects.require([file.blob for change in changes for file in change if file and file.needs_blob])
    if has_blobs and _may_hold_moves(objects, changes):
        changes = _diff_tree(objects, "-M", "-l0", *trees)
    elif not has_blobs or len(changes) > 1:
        changes = _with_moves(changes, _same_blobs(changes))
    return Comparison(objects, changes)


def _diff_tree(objects: Objects, *arguments: str | bytes) -> list[Change]:
    output = iter(objects.run("diff-tree", "-r", "-z", "--ignore-submodules=none", *arguments).split(b"\0")[:-1])
    changes = []
    for facts in output:
        old_mode, new_mode, old_blob, new_blob, status = facts.decode().lstrip(":").split()
        old_path = printable_path(next(output))
        new_path = printable_path(next(output)) if status.startswith("R") else old_path
        old = None if status == "A" else File(old_path, old_blob, old_mode)
        changes.append(Change(old, None if status == "D" else File(new_path, new_blob, new_mode)))
    return changes


def _may_hold_moves(objects: Objects, changes: Sequence[Change]) -> bool:
    """Git compares each removed file with each added one, so there is a limit."""
    added, removed = sum(not each.old for each in changes), sum(not each.new for each in changes)
    identical = len(_same_blobs(changes))
    if (added - identical) * (removed - identical) <= _MOST_RENAME_PAIRS:
        return bool(added and removed)
    objects.budget.omit(
        "Too many files were added and removed to match them all: one that was moved and also edited may be listed as "
        "both. Compare closer versions."
    )
    return False


def _same_blobs(changes: Sequence[Change]) -> dict[str, str]:
    """For each added file that is a removed one unchanged, the removed one's path."""
    removed = {old.blob: old.path for old, new in changes if old and old.blob and not new}
    return {new.path: removed.pop(new.blob) for old, new in changes if new and not old and new.blob in removed}


def _with_moves(changes: Sequence[Change], sources: Mapping[str, str]) -> list[Change]:
    olds = {change.path: change.old for change in changes}
    moved = set(sources.values())
    return [
        Change(olds[sources[change.path]], change.new) if change.path in sources else change
        for change in changes
        if change.path not in moved
    ]


def _find_moves(objects: Objects, changes: list[Change]) -> Comparison:
    """Git decides what has moved in a snapshot too. It is shown the files under numbers, in a folder of ours."""
    if not _may_hold_moves(objects, changes):
        return Comparison(objects, changes)
    lone = [change for change in changes if not (change.old and change.new)]
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, "old"), Path(scratch, "new")]
        for folder in folders:
            folder.mkdir()
        for number, contents in enumerate(Comparison(objects).read(lone)):
            for folder, content in zip(folders, contents, strict=True):
                if content.document.text:
                    (folder / str(number)).write_bytes(content.document.text)
        options = ("--no-index", "-M", "-l0", "--name-status", "--diff-filter=R", "-z")
        output = objects.run("diff", *options, "--", *map(str, folders), ok=1).split(b"\0")
    paths = [lone[int(os.path.basename(name))].path for place, name in enumerate(output[:-1]) if place % 3]
    return Comparison(objects, _with_moves(changes, dict(zip(paths[1::2], paths[::2], strict=True))))


def _files_in(snapshot: Snapshot) -> dict[str, File]:
    files: dict[str, File] = {}
    for segment, is_current in snapshot.parts:
        paths = segment.paths()
        files |= {paths[doc]: File(paths[doc], place=(segment, doc)) for doc in np.flatnonzero(is_current).tolist()}
    return files


def _document(file: File) -> Document:
    assert file.place
    return file.place[0].document(file.place[1])


def between_snapshots(objects: Objects, base: Snapshot, head: Snapshot) -> Comparison:
    olds, news = _files_in(base), _files_in(head)
    changes, unknown = [], []
    for path in sorted(olds.keys() | news.keys()):
        old, new = olds.get(path), news.get(path)
        if not (old and new) or (document := _document(old)) != _document(new):
            changes.append(Change(old, new))
        elif document.kind > FileKind.NOT_UTF8:
            unknown.append(path)
    _omit(objects, unknown, "Binary or large files have the same size in both versions, and were not compared further")
    return _find_moves(objects, changes)


def from_commit_to_disk(objects: Objects, base: str | None, head: Snapshot, folder: Folder) -> Comparison:
    """Line ends and a byte-order mark count for nothing, since a checkout may convert them."""
    listed = _diff_tree(objects, objects.empty_tree(), objects.tree(base)) if base else []
    olds, news = {file.path: file for _, file in listed if file}, _files_in(head)
    submodules = tuple(f"{path}/" for path, file in olds.items() if file.mode == "160000")
    algorithm = "sha256" if len(base or "") == 64 else "sha1"
    changes, doubtful, unseen = [], [], []
    for path in sorted(olds.keys() | news.keys()):
        old, new = olds.get(path), news.get(path)
        if f"{path}/".startswith(submodules):
            continue
        if old and new:
            if objects.budget.is_spent():
                break
            if _blob_id(new, folder, algorithm) != old.blob:
                doubtful.append(Change(old, new))
        elif old and _is_on_disk(folder, path):
            unseen.append(path)
        else:
            changes.append(Change(old, new))
    _omit(objects, unseen, "Some files are on disk but not in the workspace's index, and were not compared")
    objects.require([old.blob for old, _ in (*changes, *doubtful) if old and old.needs_blob])
    pairs = zip(doubtful, Comparison(objects).read(doubtful), strict=True)
    changes += [change for change, contents in pairs if not _is_same(contents, change, folder)]
    return _find_moves(objects, changes)


def _is_on_disk(folder: Folder, path: str) -> bool:
    place = os.path.join(folder.root, os.fsdecode(path_bytes(path)))
    return os.path.isfile(place) and os.path.basename(place) in os.listdir(os.path.dirname(place))


def _blob_id(file: File, folder: Folder, algorithm: str) -> str:
    """What git would call the text in the snapshot, or the file on disk if the snapshot has no text for it."""
    assert file.place
    known = _blob_ids.setdefault(file.place[0], {})
    if blob := known.get((file.place[1], algorithm)):
        return blob
    document = _document(file)
    if document.kind <= FileKind.NOT_UTF8:
        blob = known[file.place[1], algorithm] = _hash(document.text, algorithm)
        return blob
    with suppress(OSError):
        if document.kind is FileKind.LINK:
            return _hash(os.readlink(os.path.join(bytes(folder.root), path_bytes(file.path))), algorithm)
        return _hash_file(folder, file.path, algorithm, b"blob %d\0" % document.size)
    return ""


def _hash(data: bytes, algorithm: str) -> str:
    return hashlib.new(algorithm, b"blob %d\0%s" % (len(data), data)).hexdigest()


def _hash_file(folder: Folder, path: str, algorithm: str, header: bytes = b"") -> str:
    digest = hashlib.new(algorithm, header)
    with folder.open(path) as stream:
        while chunk := stream.read(1 << 20):
            digest.update(chunk)
    return digest.hexdigest()


def _is_same(contents: Contents, change: Change, folder: Folder) -> bool:
    """For a file whose hash differs. Git LFS keeps a pointer in the commit, and the content on disk."""
    old, new = contents
    if (pointer := _LFS_POINTER.match(old.document.text)) and not _LFS_POINTER.match(new.document.text):
        with suppress(OSError):
            return _hash_file(folder, change.path, "sha256") == pointer[1].decode()
    return old.is_text and new.is_text and old.document.text == new.document.text


def _omit(objects: Objects, paths: Iterable[str], reason: str) -> None:
    if paths := list(paths):
        more = f" and {plural(len(paths) - 3, 'other')}" if paths[3:] else ""
        objects.budget.omit(f"{reason}: {', '.join(paths[:3])}{more}.")
