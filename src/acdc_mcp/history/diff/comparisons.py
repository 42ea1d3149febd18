"""The files that differ between two states, each of which is a commit or a snapshot."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import field, replace
from posixpath import splitext
from typing import NamedTuple

import numpy as np

from acdc_mcp.history.diff.moves import Likeness, plain_moves
from acdc_mcp.history.diff.status import LINK, SUBMODULE
from acdc_mcp.history.objects import Objects, can_name
from acdc_mcp.index.documents import Document, FileKind, has_lone_returns, read_document
from acdc_mcp.index.segment import Segment
from acdc_mcp.index.snapshot import Snapshot
from acdc_mcp.printable import path_bytes, printable_path, some
from acdc_mcp.records import Record
from acdc_mcp.search.filters import passes, path_rules, unicode_forms

_KIND_BY_MODE = {LINK: FileKind.LINK, SUBMODULE: FileKind.SUBMODULE}
_EXPANDED_IDENT = re.compile(rb"\$Id: [0-9a-f]{40,64} \$")
_MOST_RENAME_PAIRS = 1000**2


class FileVersion(Record):
    """One side of a change: a blob in git, or a file in a segment. One that is neither cannot be read."""

    path: str
    blob: str = ""
    mode: str = ""
    place: tuple[Segment, int] | None = None

    @property
    def needs_blob(self) -> bool:
        return bool(self.blob) and self.mode not in _KIND_BY_MODE


class Change(NamedTuple):
    old: FileVersion | None
    new: FileVersion | None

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

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self if file]

    def is_named_by(self, path: str) -> bool:
        return any(form in self.paths for form in unicode_forms(path.lstrip("/")))


def needed_blobs(changes: Iterable[Change]) -> list[str]:
    """The ids of the blobs that reading these changes takes, the older side of each first."""
    return [file.blob for change in changes for file in change if file and file.needs_blob]


class Content(NamedTuple):
    document: Document
    exact: bytes | None = None
    """The bytes in git, with their own line ends. A snapshot does not keep them."""

    @property
    def is_text(self) -> bool:
        return self.document.kind <= FileKind.NOT_UTF8

    @property
    def has_gits_lines(self) -> bool:
        """False where the text is not line for line what git stores: a notebook, UTF-16, or lone CRs for line ends."""
        exact = self.exact or b""
        return not (self.document.has_cells or b"\0" in exact or has_lone_returns(exact))

    @property
    def is_unread(self) -> bool:
        """Whether it may be text that is not at hand."""
        return self.document.kind in (FileKind.TOO_LARGE, FileKind.UNREADABLE)


class Contents(NamedTuple):
    """A file that is not on one side is empty there."""

    old: Content
    new: Content


class Comparison(Record):
    """The files that differ, with their renames. No text is read until `read` is asked for it."""

    objects: Objects
    changes: list[Change] = field(default_factory=list)

    def within(self, path: str) -> list[Change]:
        """Those that pass a `path` filter, by their old or their new path."""
        if exact := [change for change in self.changes if change.is_named_by(path)]:
            return exact
        rules = path_rules(path, lambda text: any(text in each for change in self.changes for each in change.paths))
        return [change for change in self.changes if any(passes(rules, each) for each in change.paths)]

    def read(self, changes: Sequence[Change]) -> Iterator[Contents]:
        """The old and the new content of each change in turn. One git process serves them all."""
        blobs = self.objects.blobs(needed_blobs(changes))
        for change in changes:
            old, new = _content(change.path, change.old, blobs), _content(change.path, change.new, blobs)
            if new.exact is None and b"$Id$" in old.document.text:  # git's `ident` attribute fills this in on disk
                new = Content(replace(new.document, text=_EXPANDED_IDENT.sub(b"$Id$", new.document.text)))
            yield Contents(old, new)


def _content(path: str, file: FileVersion | None, blobs: Iterator[bytes | None]) -> Content:
    if file is None:
        return Content(read_document(path, b""), b"")
    if file.mode in _KIND_BY_MODE:
        return Content(Document(file.path, 0, _KIND_BY_MODE[file.mode]))
    if file.place:
        return Content(_document(file))
    if not file.blob or (data := next(blobs)) is None:
        return Content(Document(file.path, 0, FileKind.UNREADABLE))
    return Content(read_document(file.path, data), data)


def between_commits(objects: Objects, base: str | None, head: str, likely_file: str = "") -> Comparison:
    """With no base, every file is new. If `likely_file` was changed in place, it is all that is listed."""
    trees = (objects.tree(base), objects.tree(head))
    changes = []
    if can_name(likely_file):
        changes = diff_trees(objects, *trees, "--", b":(literal)" + path_bytes(likely_file))
    if [(change.path, change.status) for change in changes] != [(likely_file, "changed")]:
        changes = diff_trees(objects, *trees)
    has_blobs = objects.require(needed_blobs(changes))
    if has_blobs and _may_hold_moves(objects, changes):
        changes = diff_trees(objects, "-M", "-l0", *trees)
    elif not has_blobs or len(changes) > 1:
        changes = _with_moves(changes, _same_blobs(changes))
    return Comparison(objects, _with_plain_moves(objects, changes) if has_blobs else changes)


def diff_trees(objects: Objects, *arguments: str | bytes) -> list[Change]:
    output = iter(objects.run("diff-tree", "-r", "-z", "--ignore-submodules=none", *arguments).split(b"\0")[:-1])
    changes = []
    for facts in output:
        old_mode, new_mode, old_blob, new_blob, status = facts.decode().lstrip(":").split()
        old_path = printable_path(next(output))
        new_path = printable_path(next(output)) if status.startswith("R") else old_path
        old = None if status == "A" else FileVersion(old_path, old_blob, old_mode)
        changes.append(Change(old, None if status == "D" else FileVersion(new_path, new_blob, new_mode)))
    return changes


def _may_hold_moves(objects: Objects, changes: Sequence[Change]) -> bool:
    """Git compares each removed file with each added one, so there is a limit."""
    added, removed = sum(not each.old for each in changes), sum(not each.new for each in changes)
    identical = len(_same_blobs(changes))
    if (added - identical) * (removed - identical) <= _MOST_RENAME_PAIRS:
        return bool(added and removed)
    objects.budget.omit(
        "Too many files were added and removed to match them all: one that was moved and also edited may be listed "
        "as both. Compare closer versions."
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


def _with_plain_moves(objects: Objects, changes: list[Change]) -> list[Change]:
    lone = [change for change in changes if not (change.old and change.new)]
    old_kinds, new_kinds = ({splitext(each.path)[1] for each in lone if each[side]} for side in (0, 1))
    shared = old_kinds & new_kinds
    lone = [each for each in lone if splitext(each.path)[1] in shared]
    removed: dict[str, Likeness] = {}
    added: dict[str, Likeness] = {}
    for change, (old, new) in zip(lone, Comparison(objects).read(lone), strict=True):
        found, content = (removed, old) if change.old else (added, new)
        if content.is_text:
            found[change.path] = Likeness.of(change.path, content.document.text)
    return _with_moves(changes, plain_moves(removed, added))


def with_renames(objects: Objects, changes: list[Change]) -> Comparison:
    """Finds renames among files that git has no blobs for. It is shown the texts of those that are not plain."""
    changes = _with_plain_moves(objects, changes)
    if not _may_hold_moves(objects, changes):
        return Comparison(objects, changes)
    lone = [change for change in changes if not (change.old and change.new)]
    texts = ((old.document.text, new.document.text) for old, new in Comparison(objects).read(lone))
    output = objects.diff_texts(texts, "-M", "-l0", "--name-status", "--diff-filter=R", "-z").split(b"\0")
    paths = [lone[int(os.path.basename(name))].path for place, name in enumerate(output[:-1]) if place % 3]
    return Comparison(objects, _with_moves(changes, dict(zip(paths[1::2], paths[::2], strict=True))))


def _files_in(snapshot: Snapshot) -> dict[str, FileVersion]:
    files: dict[str, FileVersion] = {}
    for segment, is_current in snapshot.parts:
        paths = segment.paths()
        for doc in np.flatnonzero(is_current).tolist():
            files[paths[doc]] = FileVersion(paths[doc], place=(segment, doc))
    return files


def _document(file: FileVersion) -> Document:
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
    if unknown:
        objects.budget.omit(
            "Binary or large files have the same size in both versions, and were not compared further: "
            f"{some(unknown, 3)}."
        )
    return with_renames(objects, changes)
