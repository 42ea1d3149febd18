"""Asks git which files of a folder belong to the project. Nothing in the folder is written, and nothing in it is run.

Only commands that never read a file's content are used, since reading would run the filters in the folder's config.
"""

import os
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from acdc_mcp.sources.failures import GitError, SyncError
from acdc_mcp.sources.git.command import git_command, git_environment

_PATIENCE = 15
_READ_ONLY = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_NO_PROJECT_FILES = (".*", "node_modules", "site-packages", "__pycache__")
_MARKS_OF_INSTALLS = (b"/pyvenv.cfg", b"/CACHEDIR.TAG")
"""A folder with one of these was filled by a tool, as a Python environment or Cargo's `target` is."""


@dataclass(frozen=True)
class Checkout:
    folder: Path
    top: Path
    """The top of the repository that the folder is in."""
    git_dir: Path
    is_repository: bool = True
    """If not, `git_dir` is an empty one of ours, so that git still reads the folder's `.gitignore` files."""

    @classmethod
    def around(cls, folder: Path) -> "Checkout | None":
        """None if the folder is in no repository, or in one that ignores it."""
        top = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)
        if top is None:
            return None
        checkout = cls(folder, top, top / ".git")
        return checkout if top == folder or not checkout._is_ignored() else None

    @classmethod
    def plain(cls, folder: Path, empty_git_dir: Path) -> "Checkout":
        if not (empty_git_dir / "HEAD").exists():
            for name in ("objects", "refs"):
                (empty_git_dir / name).mkdir(parents=True, exist_ok=True)
            (empty_git_dir / "HEAD").write_bytes(b"ref: refs/heads/none\n")
        return cls(folder, folder, empty_git_dir, is_repository=False)

    def is_current(self) -> bool:
        """False once the folder has become a repository, or has ceased to be one."""
        return self.git_dir.exists() and (self.is_repository or not (self.folder / ".git").exists())

    @cached_property
    def common_dir(self) -> Path:
        """What the worktrees of one repository share."""
        return self._own_dir("--git-common-dir")

    @cached_property
    def _head_file(self) -> Path:
        return self._own_dir("--git-dir") / "HEAD"

    def _own_dir(self, option: str) -> Path:
        return (self.folder / os.fsdecode(self._run("rev-parse", option).rstrip(b"\r\n"))).resolve()

    def branch(self) -> str:
        """Empty if none is checked out."""
        with suppress(OSError):
            head = self._head_file.read_bytes().decode(errors="replace").strip()
            if self.is_repository and head.startswith("ref: refs/heads/") and not head.endswith("/.invalid"):
                return head.removeprefix("ref: refs/heads/")
        return ""

    def origin(self) -> str:
        """The URL as configured, or nothing."""
        with suppress(GitError):
            return self._run("config", "--get", "remote.origin.url").decode(errors="replace").strip()
        return ""

    def list_refs(self) -> bytes:
        """`HEAD`, the branches and the tags, in the form of `ls-remote`."""
        with suppress(GitError):  # which is also how git says that there are none
            return self._run("show-ref", "--head", "--dereference").replace(b" ", b"\t")
        return b""

    def _is_ignored(self) -> bool:
        """Whether the repository has nothing here, as when it only keeps the settings in a home folder."""
        return not finish(self.start_listing())

    def start_listing(self) -> "subprocess.Popen[bytes]":
        """Git works while the caller does something else. `finish` gives the output, which `paths_in` reads."""
        excluded = () if self.is_repository else (f"--exclude={name}" for name in _NO_PROJECT_FILES)
        return self._start("ls-files", "-z", "--cached", "--others", "--exclude-standard", *excluded)

    def paths_in(self, listing: bytes) -> list[bytes]:
        """A submodule, or another repository inside this one, is one path."""
        paths = list(dict.fromkeys(path.rstrip(b"/") for path in listing.split(b"\0")[:-1]))
        if self.is_repository:
            return paths
        installs = tuple(path[: path.rfind(b"/") + 1] for path in paths if path.endswith(_MARKS_OF_INSTALLS))
        return [path for path in paths if not path.startswith(installs)]

    def _start(self, *arguments: str) -> "subprocess.Popen[bytes]":
        # Naming the work tree overrides a `core.worktree` that points elsewhere.
        place = ("-C", str(self.folder), f"--git-dir={self.git_dir}", f"--work-tree={self.top}")
        argv, env = git_command(None, *place, *arguments), git_environment(_READ_ONLY)
        return subprocess.Popen(argv, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def _run(self, *arguments: str) -> bytes:
        return finish(self._start(*arguments))


def finish(git: "subprocess.Popen[bytes]") -> bytes:
    with git:
        try:
            output, errors = git.communicate(timeout=_PATIENCE)
        except subprocess.TimeoutExpired:
            git.kill()
            raise SyncError(
                f"git took over {_PATIENCE}s to list its files", "Put large folders in .gitignore."
            ) from None
    if git.returncode:
        raise GitError.from_output(errors)
    return output
