"""Compares a commit with a workspace's files on disk.

`git status` says which files differ from HEAD, since only git knows all that a checkout may convert or leave out. Their
text comes from the workspace's snapshot, so what the index refuses to hold, such as an untracked key, is never read.
"""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import NamedTuple

from acdc_mcp.budget import Budget
from acdc_mcp.history.diff.comparisons import LINK, SUBMODULE, Change, Comparison, FileVersion, diff_trees, with_renames
from acdc_mcp.history.objects import Objects, reading
from acdc_mcp.index.documents import Document
from acdc_mcp.index.snapshot import Snapshot
from acdc_mcp.notes.history import FilesNotCompared
from acdc_mcp.printable import path_bytes, printable_path
from acdc_mcp.search.filters import unicode_forms
from acdc_mcp.sources.failures import GitError
from acdc_mcp.sources.git.program import find_git
from acdc_mcp.sources.local_files import Folder
from acdc_mcp.sources.workspace.checkout import Checkout
from acdc_mcp.sources.workspace.worktrees import other_worktrees

_ABSENT = "000000"
_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\noid sha256:(\w+)\n")
_FILTER_OFF = {"clean": "", "process": "", "required": "false"}


class _Status(NamedTuple):
    """One file that `git status` names."""

    path: str
    committed: FileVersion | None
    mode: str = ""
    """On disk. Git gives none for an untracked file."""
    staged_blob: str = ""
    is_as_staged: bool = False
    staged_mode: str = _ABSENT
    is_conflicted: bool = False


@dataclass(frozen=True)
class _Repository:
    """The workspace's own repository, or one of its submodules."""

    top: Path
    inside: bytes
    """The workspace's folder in it, with a slash after it, or nothing."""
    outside: bytes
    """Its own folder in the workspace, likewise."""
    budget: Budget
    index_file: str = ""
    """Where git's index is, if not in its usual place."""

    def statuses(self) -> Iterator[_Status]:
        options = ("--porcelain=v2", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=dirty")
        variables = self._without_filters() | ({"GIT_INDEX_FILE": self.index_file} if self.index_file else {})
        output = self._run("status", *options, "--", self.inside or b".", variables=variables)
        for record in output.split(b"\0"):
            if record.startswith(b"? "):
                if record.endswith(b"/") and self.top / os.fsdecode(record[2:]) in self._worktrees:
                    continue
                yield _Status(self._path(record[2:].rstrip(b"/")), None, SUBMODULE if record.endswith(b"/") else "")
            elif record.startswith(b"1 "):
                *words, name = record.split(b" ", 8)
                _, states, _, head_mode, staged_mode, mode, head_blob, staged_blob = map(bytes.decode, words)
                committed = None if head_mode == _ABSENT else FileVersion(self._path(name), head_blob, head_mode)
                yield _Status(self._path(name), committed, mode, staged_blob, states[1] == ".", staged_mode)
            elif record.startswith(b"u "):  # a conflict, in which HEAD's side is the second of three
                *words, name = record.split(b" ", 10)
                head_mode, mode, head_blob = (words[at].decode() for at in (4, 6, 8))
                committed = None if head_mode == _ABSENT else FileVersion(self._path(name), head_blob, head_mode)
                yield _Status(self._path(name), committed, mode, is_conflicted=True)

    def submodules(self) -> Iterator["_Repository"]:
        """Those that are checked out."""
        listing = b"\0" + self._run("ls-files", "-z", "--stage", "--", self.inside or b".")
        for name in dict.fromkeys(re.findall(rb"\x00160000 \w+ \d\t([^\0]+)", listing)):
            folder = self.top / os.fsdecode(name)
            if (folder / ".git").exists() and folder.resolve() == folder:
                yield _Repository(folder, b"", self.outside + name.removeprefix(self.inside) + b"/", self.budget)

    def objects_folder(self) -> Path:
        return self.top / os.fsdecode(self._run("rev-parse", "--git-path", "objects").rstrip(b"\r\n"))

    @cached_property
    def _worktrees(self) -> set[Path]:
        """Agents keep them inside the checkout, where git takes each for an untracked folder."""
        return {each.top for each in other_worktrees(Checkout(self.top, self.top, self.top / ".git"))}

    def _without_filters(self) -> dict[str, str]:
        """Git would run the programs that the user's config names as filters. These variables turn each one off."""
        keys = self._run("config", "-z", "--name-only", "--get-regexp", r"^filter\.", ok=1).split(b"\0")[:-1]
        filters = {os.fsdecode(key).rpartition(".")[0] for key in keys}
        settings = [(f"{name}.{key}", value) for name in filters for key, value in _FILTER_OFF.items()]
        inherited = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        variables = {"GIT_CONFIG_COUNT": str(inherited + len(settings))}
        for number, (key, value) in enumerate(settings, inherited):
            variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        return variables

    def _path(self, name: bytes) -> str:
        return printable_path(self.outside + name.removeprefix(self.inside))

    def _run(self, *arguments: str | bytes, variables: dict[str, str] | None = None, ok: int = 0) -> bytes:
        """Unlike our other commands, these keep the user's config, which says how files are checked out."""
        place = ("-C", str(self.top), f"--git-dir={self.top / '.git'}", f"--work-tree={self.top}")
        command = [find_git().path, *place, "-c", "core.fsmonitor=false", *arguments]
        with reading(command, variables or {}, self.budget, ok=ok) as output:
            return output.read()


def from_commit_to_disk(
    objects: Objects, base: str | None, head: str | None, snapshot: Snapshot, top: Path
) -> Comparison:
    """`head` is the commit that is checked out, in the repository at `top`. Both are None before the first commit.

    The files in a submodule are compared with the commit that is checked out there.
    """
    statuses, object_folders = _statuses_within(_Repository(top, objects.prefix, b"", objects.budget))
    objects = replace(objects, folders=[*objects.folders, *object_folders])
    committed = diff_trees(objects, objects.tree(base), objects.tree(head)) if base != head else []
    changes = {change.path: change for change in committed}
    folder, doubtful = Folder(top / os.fsdecode(objects.prefix)), []
    for status in statuses:
        old = changes[status.path].old if status.path in changes else status.committed
        new = None if status.mode == _ABSENT else _on_disk(status, snapshot)
        changes[status.path] = Change(old, new)
        if old and new and _is_changed_back(old, status, folder):
            del changes[status.path]
        elif old and new and status.mode == old.mode:
            doubtful.append(Change(old, None))
    objects.require([file.blob for change in changes.values() for file in change if file and file.needs_blob])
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
    committed = diff_trees(objects, objects.tree(base), objects.tree(head)) if base != head else []
    changes = {change.path: change for change in committed}
    unstaged: dict[str, FileVersion | None] = {}
    for status in _Repository(top, objects.prefix, b"", objects.budget, index_file).statuses():
        new = None
        if status.is_conflicted and status.mode != _ABSENT:
            new = _on_disk(status, snapshot)
        elif status.staged_mode != _ABSENT:
            new = FileVersion(status.path, status.staged_blob, status.staged_mode)
        changes[status.path] = Change(changes[status.path].old if status.path in changes else status.committed, new)
        if not (status.is_as_staged or status.is_conflicted):
            unstaged[status.path] = new
    differing = [change for change in changes.values() if change.old != change.new]
    objects.require([file.blob for change in differing for file in change if file and file.needs_blob])
    held = [Change(None, file) for file in unstaged.values() if file]
    texts = {change.path: new.document for change, (_, new) in zip(held, Comparison(objects).read(held), strict=True)}
    return with_renames(objects, differing), {path: texts.get(path) for path in unstaged}


def uncommitted_paths(checkout: Checkout, budget: Budget) -> list[str]:
    """In the whole checkout and its submodules. The untracked ones come last."""
    statuses, _ = _statuses_within(_Repository(checkout.top, b"", b"", budget))
    return [status.path for status in sorted(statuses, key=lambda each: not each.mode)]


def has_uncommitted_work(checkout: Checkout, budget: Budget) -> bool:
    inside = b"" if checkout.folder == checkout.top else os.fsencode(f"{checkout.folder.relative_to(checkout.top)}/")
    with suppress(GitError):
        return any(_Repository(checkout.top, inside, b"", budget).statuses())
    return False


def _is_changed_back(old: FileVersion, status: _Status, folder: Folder) -> bool:
    """Whether the file is on disk as it is in the base, though a later commit or git's index has it otherwise."""
    if status.is_as_staged or status.staged_blob == old.blob:
        return status.is_as_staged and (status.staged_blob, status.mode) == (old.blob, old.mode)
    algorithm, place = "sha256" if len(old.blob) == 64 else "sha1", folder.root / os.fsdecode(path_bytes(status.path))
    with suppress(OSError):
        stats = place.lstat()
        header = b"blob %d\0" % stats.st_size
        if place.is_symlink():
            return (
                old.mode == LINK and hashlib.new(algorithm, header + os.readlink(bytes(place))).hexdigest() == old.blob
            )
        mode = status.mode or ("100755" if stats.st_mode & 0o100 else "100644")
        return mode == old.mode and _hash_file(folder, status.path, algorithm, header) == old.blob
    return False


def _statuses_within(repository: _Repository) -> tuple[list[_Status], list[Path]]:
    """What `git status` names there and in each submodule, and where those submodules keep their objects."""
    statuses, folders = list(repository.statuses()), []
    for submodule in repository.submodules():
        try:
            inner_statuses, inner_folders = _statuses_within(submodule)
            if inner_statuses:
                folders += [submodule.objects_folder(), *inner_folders]
                statuses += inner_statuses
        except GitError:
            repository.budget.omit(FilesNotCompared((printable_path(submodule.outside),), "broken submodule"))
    return statuses, folders


def _on_disk(status: _Status, snapshot: Snapshot) -> FileVersion:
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
