"""Compares a commit with a workspace's files on disk.

`git status` says which files differ from HEAD, since only git knows all that a checkout may convert or leave out. Their
text comes from the workspace's snapshot, so what the index refuses to hold, such as an untracked key, is never read.
"""

import hashlib
import os
import re
from contextlib import suppress
from dataclasses import replace
from itertools import product
from pathlib import Path

from acdc_mcp.history.diff.comparisons import Change, Comparison, FileVersion, diff_trees, needed_blobs, with_renames
from acdc_mcp.history.diff.status import ABSENT, LINK, Repository, Status, statuses_within
from acdc_mcp.history.objects import Objects
from acdc_mcp.index.documents import Document
from acdc_mcp.index.snapshot import Snapshot
from acdc_mcp.printable import path_bytes
from acdc_mcp.search.filters import unicode_forms
from acdc_mcp.sources.local_files import Folder

_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\noid sha256:(\w+)\n")


def from_commit_to_disk(
    objects: Objects, base: str | None, head: str | None, snapshot: Snapshot, top: Path
) -> Comparison:
    """`head` is the commit that is checked out, in the repository at `top`. Both are None before the first commit.

    The files in a submodule are compared with the commit that is checked out there.
    """
    statuses, object_folders = statuses_within(Repository(top, objects.prefix, b"", objects.budget))
    objects = replace(objects, folders=[*objects.folders, *object_folders])
    changes = _committed_changes(objects, base, head)
    folder, doubtful = Folder(top / os.fsdecode(objects.prefix)), []
    for status in statuses:
        old = changes[status.path].old if status.path in changes else _committed(status)
        new = None if status.mode == ABSENT else _on_disk(status, snapshot)
        changes[status.path] = Change(old, new)
        if old and new and _is_changed_back(old, status, folder):
            del changes[status.path]
        elif old and new and status.mode == old.mode:
            doubtful.append(Change(old, None))
    objects.require(needed_blobs(changes.values()))
    for change, (content, _) in zip(doubtful, Comparison(objects).read(doubtful), strict=True):
        # With the filters off, git takes a touched file in Git LFS for a changed one. The pointer holds its hash.
        pointer = _LFS_POINTER.match(content.document.text)
        if pointer and _hash_file(folder, change.path, "sha256") == pointer[1].decode():
            del changes[change.path]
    return with_renames(objects, [change for change in changes.values() if change.old or change.new])


def from_commit_to_index(
    objects: Objects, base: str | None, head: str | None, snapshot: Snapshot, top: Path, index_file: str
) -> tuple[Comparison, dict[str, Document | None]]:
    """What a commit would change now. With it come the files that it would hold otherwise than the disk does.

    A file with an unresolved conflict is not staged in any one state, so it counts as it is on disk.
    """
    changes = _committed_changes(objects, base, head)
    unstaged: dict[str, FileVersion | None] = {}
    for status in Repository(top, objects.prefix, b"", objects.budget, index_file).statuses():
        new = None
        if status.is_conflicted and status.mode != ABSENT:
            new = _on_disk(status, snapshot)
        elif status.staged_mode != ABSENT:
            new = FileVersion(status.path, status.staged_blob, status.staged_mode)
        changes[status.path] = Change(changes[status.path].old if status.path in changes else _committed(status), new)
        if not (status.is_as_staged or status.is_conflicted):
            unstaged[status.path] = new
    differing = [change for change in changes.values() if change.old != change.new]
    objects.require(needed_blobs(differing))
    held = [Change(None, file) for file in unstaged.values() if file]
    texts = {change.path: new.document for change, (_, new) in zip(held, Comparison(objects).read(held), strict=True)}
    return with_renames(objects, differing), {path: texts.get(path) for path in unstaged}


def _committed_changes(objects: Objects, base: str | None, head: str | None) -> dict[str, Change]:
    changes = diff_trees(objects, objects.tree(base), objects.tree(head)) if base != head else []
    return {change.path: change for change in changes}


def _is_changed_back(old: FileVersion, status: Status, folder: Folder) -> bool:
    """Whether the file is on disk as it is in the base, though a later commit or git's index has it otherwise."""
    if status.is_as_staged or status.staged_blob == old.blob:
        return status.is_as_staged and (status.staged_blob, status.mode) == (old.blob, old.mode)
    algorithm, place = "sha256" if len(old.blob) == 64 else "sha1", folder.root / os.fsdecode(path_bytes(status.path))
    with suppress(OSError):
        stats = place.lstat()
        header = b"blob %d\0" % stats.st_size
        if place.is_symlink():
            blob = hashlib.new(algorithm, header + os.readlink(bytes(place))).hexdigest()
            return old.mode == LINK and blob == old.blob
        mode = status.mode or ("100755" if stats.st_mode & 0o100 else "100644")
        return mode == old.mode and _hash_file(folder, status.path, algorithm, header) == old.blob
    return False


def _committed(status: Status) -> FileVersion | None:
    return FileVersion(status.path, *status.committed) if status.committed else None


def _on_disk(status: Status, snapshot: Snapshot) -> FileVersion:
    """On macOS, git may spell a name's accents otherwise than the disk does."""
    for path, (part, is_current) in product(unicode_forms(status.path), snapshot.parts):
        for doc in part.docs_at(path):
            if is_current[doc]:
                return FileVersion(status.path, mode=status.mode, place=(part, doc))
    return FileVersion(status.path, mode=status.mode)


def _hash_file(folder: Folder, path: str, algorithm: str, header: bytes = b"") -> str:
    digest = hashlib.new(algorithm, header)
    with suppress(OSError), folder.open(path) as stream:
        while chunk := stream.read(1 << 20):
            digest.update(chunk)
    return digest.hexdigest()
