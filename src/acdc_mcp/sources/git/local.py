"""Looks into a repository on this machine by its files alone, which costs far less than starting git."""

import os
import re
from contextlib import suppress
from pathlib import Path

from acdc_mcp.sources.failures import Cause, SyncError
from acdc_mcp.sources.git.urls import Remote
from acdc_mcp.system.disk import read_text
from acdc_mcp.system.stamps import stamp_at


def symbolic_head(git_dir: Path) -> str:
    """The full name of the branch that is checked out, or `HEAD` if none is."""
    head = read_text(git_dir / "HEAD")
    return head.removeprefix("ref: ") if head.startswith("ref: ") else "HEAD"


def read_ref(git_dir: Path, ref: str) -> str | None:
    """The object that a ref names. None also for a repository that keeps its refs in a reftable."""
    if loose := read_text(git_dir / ref):
        return loose if re.fullmatch("[0-9a-f]{40,64}", loose) else None
    packed = re.search(rf"^([0-9a-f]{{40,64}}) {re.escape(ref)}$", read_text(git_dir / "packed-refs"), re.MULTILINE)
    return packed[1] if packed else None


class RefWatch:
    """Notices when the ref that a local remote follows may have moved. A look costs two or three `stat` calls."""

    def __init__(self, path: Path, ref: str) -> None:
        self._path = path
        self._ref = ref
        self._files: list[str] = []
        self._stamps: list[int] = []
        self._aim()

    def has_moved(self) -> bool:
        if list(map(stamp_at, self._files)) == self._stamps:
            return False
        self._aim()
        return True

    def _aim(self) -> None:
        git_dir = self._path / ".git"
        if link := read_text(git_dir):  # a linked work tree, or a submodule
            git_dir = self._path / link.removeprefix("gitdir: ")
        elif (self._path / "HEAD").exists():
            git_dir = self._path
        common = git_dir / read_text(git_dir / "commondir")
        if (common / "reftable").is_dir():
            files = list({git_dir / "reftable/tables.list", common / "reftable/tables.list"})
        else:
            refs = [f"{prefix}{self._ref}" for prefix in ("", "refs/heads/", "refs/tags/")]
            loose = [common / ref for ref in (refs if self._ref else [symbolic_head(git_dir)])]
            files = [git_dir / "HEAD", *loose, *([] if any(map(os.path.exists, loose)) else [common / "packed-refs"])]
        self._files = list(map(str, files))
        self._stamps = list(map(stamp_at, self._files))


def explain(remote: Remote, failure: SyncError) -> SyncError:
    """A better account of a failure, where a look at the local path gives one."""
    path = remote.local_path
    if path is None or failure.cause not in (Cause.NOT_FOUND, Cause.UNKNOWN):
        return failure
    with suppress(OSError):
        if path.is_file():
            return SyncError(
                f"{path} is a file and not a repository",
                "If it is a git bundle, run `git clone` on it, and list the folder that this makes.",
            )
        if not path.exists():
            return SyncError(failure.reason, "Check the URL or path: no such folder exists.")
        if not (path / ".git").exists() and not (path / "HEAD").exists():
            if top := next((parent for parent in path.parents if (parent / ".git").exists()), None):
                return SyncError(
                    f"{path} is a subfolder of the repository {top}",
                    f"List {top} instead and filter searches by path, or give the subfolder as --workspace.",
                )
            return SyncError(
                failure.reason,
                "Search a plain folder with --workspace, or add /* to list the repositories that are in it.",
            )
    return failure
