"""Remembers a checkout as it was at one moment, uncommitted work included, and later makes a commit of that state.

The commit is made in a repository of ours, and nothing in the checkout is written.
"""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from acdc_mcp.budget import Budget
from acdc_mcp.history.diff.status import uncommitted_paths
from acdc_mcp.history.objects import LARGEST_BLOB, Objects
from acdc_mcp.printable import path_bytes, printable_path
from acdc_mcp.sources.failures import GitError
from acdc_mcp.sources.local_files import Folder
from acdc_mcp.sources.scratch import make_private_folder, scratch_folder
from acdc_mcp.sources.workspace.checkout import Checkout
from acdc_mcp.system.stamps import NO_FILE, settled_stamp_at

MOST_COPIED_BYTES = 2 << 20
MOST_FILES = 2000
_DISK_BLOCK = 4096
_MERGE = re.compile(r"commit \(merge\)|[^:]*: Merge made")
_NEW_COMMIT = re.compile(r"(?:commit|cherry-pick|revert|am)\b|[^:]*\((?:pick|continue|squash|fixup|reword|edit)\):")
"""How git's reflog words a commit that was made here, as against one that was pulled or checked out."""


class State(NamedTuple):
    commit: str
    """Empty before the first."""
    stamps: dict[str, int | None]
    """Of the files that differ from the commit, the tracked ones first. None for one that was only just written."""

    @classmethod
    def of(cls, checkout: Checkout, budget: Budget) -> "State":
        commit = ""
        with suppress(GitError):  # which is how git says that there is none
            commit = checkout.run("rev-parse", "--verify", "--quiet", "HEAD").decode().strip()
        paths = uncommitted_paths(checkout, budget)
        return cls(commit, {path: settled_stamp_at(_place(checkout, path)) for path in paths})

    def digest(self) -> str:
        """Two states with one digest hold the same text. It is empty if that cannot be told."""
        return "" if None in self.stamps.values() else hashlib.sha256(repr(self).encode()).hexdigest()


class Base(NamedTuple):
    """What the work since the start is to be compared with."""

    commit: str
    has_merge: bool = False
    """Whether other people's commits have been merged in since."""


def remember(checkout: Checkout, state: State, copies: Path) -> State:
    """Copies the uncommitted files, as far as the limits allow. Returns the part of the state that is to be kept."""
    kept = State(state.commit, dict(list(state.stamps.items())[:MOST_FILES]))
    room = MOST_COPIED_BYTES
    make_private_folder(copies)
    for path in kept.stamps:
        if room > 0 and (text := _read(checkout, path, room)) is not None:
            _copy_of(path, copies).write_bytes(text)
            room -= max(len(text), _DISK_BLOCK)
    return kept


def base_of(checkout: Checkout, now: State, start: State | None, started_at: int) -> Base:
    """The commit on which the work since then stands.

    That is the start's own, unless HEAD has since moved to other history, as by a pull, a rebase or a checkout. It is
    then the newest commit there that was not written in this checkout since the start.
    """
    if not now.commit:
        return Base("")
    entries = _log(checkout, "--walk-reflogs", "--max-count=1000", "--date=unix", "--format=%H %gd %gs")
    recent = [(commit, action) for commit, when, action in entries if int(re.sub(r"\D", "", when)) >= started_at]
    merges = {commit for commit, action in recent if _MERGE.match(action)}
    written = merges | {commit for commit, action in recent if _NEW_COMMIT.match(action)}
    visited = {commit for commit, action in recent if not action.startswith("reset: moving to HEAD")}
    if start and visited <= {*written, start.commit}:
        return Base(start.commit, bool(merges))
    line = _log(checkout, "--first-parent", f"--max-count={len(written) + 1}", "--format=%H %at %P")
    for commit, authored_at, _ in line:
        if commit not in written or int(authored_at) < started_at or (start and commit == start.commit):
            return Base(commit, bool(merges))
    return Base("")


@contextmanager
def starting_commit(
    checkout: Checkout, base: str, start: State, now: State, copies: Path, budget: Budget
) -> Iterator[tuple[str, Path]]:
    """A commit of `base` with the work that was uncommitted at the start, and the folder that holds its objects."""
    from acdc_mcp.history.diff.comparisons import diff_trees
    from acdc_mcp.history.store import create_repository

    with scratch_folder(copies.parent) as scratch:
        create_repository(scratch, base or now.commit)
        objects = Objects(scratch, [checkout.common_dir / "objects"], budget, checkout.common_dir / "shallow")
        stamps = start.stamps
        if base != start.commit:  # some of that work may have stayed behind, on its branch or in the stash
            committed = diff_trees(objects, objects.tree(base or None), objects.tree(now.commit or None))
            carried = {*now.stamps, *(change.path for change in committed)}
            stamps = {path: stamp for path, stamp in stamps.items() if path in carried}
        listed = {*now.stamps, *map(printable_path, checkout.list_tracked())}
        # A file that git has begun to ignore would look deleted.
        ignored = {path for path in stamps if path not in listed and _place(checkout, path).exists()}
        files = {path: file for path, file in _texts(checkout, stamps, now, copies) if path not in ignored}
        places = [_quoted(os.fsencode(each)) for each in files.values()]
        blobs = objects.run("hash-object", "-w", "--no-filters", "--stdin-paths", request=places).decode().split()
        script = ["commit refs/heads/start", "committer acdc-mcp <> 0 +0000", "data 0"]
        if base:
            script.append(f"from {base}")
        script += [f"D {_quoted(path_bytes(path))}" for path, stamp in stamps.items() if stamp == NO_FILE]
        script += [f"M 100644 {blob} {_quoted(path_bytes(path))}" for path, blob in zip(files, blobs, strict=True)]
        objects.run("fast-import", "--quiet", request=script)
        yield objects.run("rev-parse", "refs/heads/start").decode().strip(), scratch / ".git/objects"


def _texts(
    checkout: Checkout, stamps: Mapping[str, int | None], now: State, copies: Path
) -> Iterator[tuple[str, Path]]:
    """Where each file's text of that time is. One that was not copied is still on disk, unless it has been edited."""
    for path, stamp in stamps.items():
        if (copy := _copy_of(path, copies)).exists():
            yield path, copy
        elif stamp and stamp == now.stamps.get(path) and _read(checkout, path, LARGEST_BLOB) is not None:
            yield path, _place(checkout, path)


def _read(checkout: Checkout, path: str, most_bytes: int) -> bytes | None:
    """None for what is larger, or is no plain file, or is a key or an env file, even one that git tracks."""
    place = _place(checkout, path)
    with suppress(OSError):
        if place.is_file() and place.stat().st_size <= most_bytes:
            with Folder(checkout.top, untracked=None).open(path) as stream:
                return stream.read(most_bytes)
    return None


def _log(checkout: Checkout, *options: str) -> list[list[str]]:
    """Two words and the rest, for each line."""
    output = checkout.run("log", "-z", "--no-show-signature", "--encoding=UTF-8", *options, "HEAD", "--")
    return [line.split(" ", 2) for line in output.decode(errors="replace").split("\0") if line]


def _place(checkout: Checkout, path: str) -> Path:
    return checkout.top / os.fsdecode(path_bytes(path))


def _copy_of(path: str, copies: Path) -> Path:
    return copies / hashlib.sha256(path.encode()).hexdigest()[:32]


def _quoted(path: bytes) -> str:
    """As git quotes a path, so that any byte may stand in a line."""
    return '"' + "".join(f"\\{byte:03o}" for byte in path) + '"'
