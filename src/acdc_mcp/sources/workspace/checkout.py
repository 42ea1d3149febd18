"""Asks git which files of a folder belong to the project. Nothing in the folder is written, and nothing in it is run.

Only commands that never read a file's content are used, since reading would run the filters in the folder's config.
Workspaces and linked packages both get their files here, so this is the one place where ignore rules are applied.
"""

import os
import re
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from acdc_mcp.printable import path_bytes
from acdc_mcp.records import Record
from acdc_mcp.sources.failures import GitError, SyncError
from acdc_mcp.sources.git.command import READ_ONLY, git_command, git_environment
from acdc_mcp.system.stamps import settled_stamp_at

_PATIENCE = 15
_NO_PROJECT_FILES = (".*", "node_modules", "site-packages", "__pycache__")
_MARKS_OF_INSTALLS = (b"/pyvenv.cfg", b"/CACHEDIR.TAG")
"""A folder with one of these was filled by a tool, as a Python environment or Cargo's `target` is."""
_UNREADABLE = re.compile(rb"could not open directory '(.*)': ")
_PATHS_A_COMMAND = 100
_ANY_FILE = "\1"
"""A name that only a rule for everything in a folder matches."""


class Checkout(Record):
    folder: Path
    top: Path
    """The top of the repository that the folder is in."""
    git_dir: Path
    is_repository: bool = True
    """If not, `git_dir` is an empty one of ours, so that git still reads the folder's `.gitignore` files."""

    @classmethod
    def around(cls, folder: Path) -> "Checkout | None":
        """None if the folder is in no repository, or in one that ignores the folder itself."""
        checkout = cls.nearest(folder)
        return None if checkout is None or checkout._is_ignored() else checkout

    @classmethod
    def nearest(cls, folder: Path) -> "Checkout | None":
        top = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)
        return cls(folder, top, top / ".git") if top else None

    @classmethod
    def plain(cls, folder: Path, empty_git_dir: Path) -> "Checkout":
        if not (empty_git_dir / "HEAD").exists():
            for name in ("objects", "refs"):
                (empty_git_dir / name).mkdir(parents=True, exist_ok=True)
            (empty_git_dir / "HEAD").write_bytes(b"ref: refs/heads/none\n")
        return cls(folder, folder, empty_git_dir, is_repository=False)

    @property
    def prefix(self) -> bytes:
        """The way from the top to the folder, with a slash after it. It is empty at the top."""
        return b"".join(os.fsencode(f"{part}/") for part in self.folder.relative_to(self.top).parts)

    def is_current(self) -> bool:
        """False once the folder has become a repository, or has ceased to be one."""
        is_top = self.is_repository and self.folder == self.top
        return self.git_dir.exists() and is_top == (self.folder / ".git").exists()

    @cached_property
    def common_dir(self) -> Path:
        """What the worktrees of one repository share."""
        return self.git_dir.resolve() if self.git_dir.is_dir() else self._ask_for_dir("--git-common-dir")

    @cached_property
    def _own_dir(self) -> Path:
        """What this worktree has to itself. Git is asked only where `.git` is a file that points elsewhere."""
        return self.git_dir if self.git_dir.is_dir() else self._ask_for_dir("--git-dir")

    def _ask_for_dir(self, option: str) -> Path:
        return (self.folder / os.fsdecode(self.run("rev-parse", option).rstrip(b"\r\n"))).resolve()

    def branch(self) -> str:
        """Empty if none is checked out."""
        with suppress(OSError):
            head = (self._own_dir / "HEAD").read_bytes().decode(errors="replace").strip()
            if self.is_repository and head.startswith("ref: refs/heads/") and not head.endswith("/.invalid"):
                return head.removeprefix("ref: refs/heads/")
        return ""

    def origin(self) -> str:
        """The URL as configured, or nothing."""
        with suppress(GitError):
            return self.run("config", "--default=", "--get", "remote.origin.url").decode(errors="replace").strip()
        return ""

    def list_refs(self) -> bytes:
        """`HEAD`, the branches and the tags, in the form of `ls-remote`."""
        with suppress(GitError):  # which is also how git says that there are none
            return self.run("show-ref", "--head", "--dereference").replace(b" ", b"\t")
        return b""

    def index_stamp(self) -> int | None:
        """The answer of `list_tracked` stays the same for as long as this does, unless it is None."""
        return settled_stamp_at(self._own_dir / "index")

    def list_tracked(self) -> list[bytes]:
        """A submodule is one path. A file may be missing from the disk."""
        return _split(_finish(self.start_listing_tracked())) if self.is_repository else []

    def start_listing_tracked(self) -> "subprocess.Popen[bytes]":
        return self._start("ls-files", "-z", "--deduplicate")

    def start_listing_untracked(self) -> "subprocess.Popen[bytes]":
        """Git works while the caller does something else. `finish_listing_untracked` gives the result."""
        excluded = () if self.is_repository else (f"--exclude={name}" for name in _NO_PROJECT_FILES)
        return self._start("ls-files", "-z", "--others", "--exclude-standard", *excluded)

    def list_untracked(self) -> list[bytes]:
        """Those that git does not ignore. Another repository inside this one is one path."""
        return self.finish_listing_untracked(self.start_listing_untracked())[0]

    def finish_listing_untracked(self, git: "subprocess.Popen[bytes]") -> tuple[list[bytes], list[bytes]]:
        """The untracked files, and the folders in which git could not look for any."""
        listing, warnings = _output_and_warnings(git)
        paths, unreadable = [path.rstrip(b"/") for path in _split(listing)], _UNREADABLE.findall(warnings)
        if self.is_repository:
            return paths, unreadable
        installs = tuple(path[: path.rfind(b"/") + 1] for path in paths if path.endswith(_MARKS_OF_INSTALLS))
        paths = [path for path in paths if not path.startswith(installs)]
        outer = self.nearest(self.folder.parent)
        return outer._without_ignored(self.folder, paths) if outer else paths, unreadable

    def list_ignored(self) -> tuple[list[bytes], list[bytes]]:
        """The outermost files and folders that git ignores, and the folders that it may not open. Those end in `/`."""
        git = self._start("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        listing, warnings = _output_and_warnings(git)
        return _split(listing), _UNREADABLE.findall(warnings)

    def list_submodules(self) -> list[bytes]:
        if not (self.is_repository and (self.top / ".gitmodules").exists()):
            return []
        return [line.partition(b"\t")[2] for line in _split(self.run("ls-files", "-z", "-s")) if line[:6] == b"160000"]

    def list_not_checked_out(self) -> list[bytes]:
        """The tracked files that a sparse checkout leaves off the disk."""
        if not (self._own_dir / "info/sparse-checkout").exists():
            return []
        marked = (line[2:] for line in _split(self.run("ls-files", "-z", "-t")) if line.startswith(b"S"))
        return [path for path in marked if not os.path.lexists(os.path.join(self.folder, os.fsdecode(path)))]

    def list_blobs(self) -> Iterator[tuple[bytes, str, bool]]:
        """Each plain file in git's index, with its blob, and whether git is told to leave it off the disk."""
        for line in _split(self.run("ls-files", "-z", "-t", "--stage")):
            facts, _, path = line.partition(b"\t")
            tag, mode, blob, _ = facts.split()
            if mode.startswith(b"100"):
                yield path, blob.decode(), tag == b"S"

    def ignored_on_disk(self, paths: Iterable[str]) -> set[str]:
        """Those of the paths that are still there, though git ignores them."""
        places = {os.path.join(self.folder, os.fsdecode(path_bytes(path))): path for path in paths}
        present, ignored = [place for place in places if os.path.isfile(place)], set[str]()
        for start in range(0, len(present), _PATHS_A_COMMAND):
            some = present[start : start + _PATHS_A_COMMAND]
            with suppress(GitError):  # which is how git says that it ignores none
                lines = self.run("--no-literal-pathspecs", "check-ignore", "--verbose", "--non-matching", "--", *some)
                rules = (line.partition(b"\t")[0] for line in lines.split(b"\n"))
                matches = (re.match(rb".+:\d+:[^!]", rule) for rule in rules)
                ignored.update(places[place] for place, match in zip(some, matches, strict=False) if match)
        return ignored

    def _is_ignored(self) -> bool:
        if self.folder == self.top or self.list_tracked():
            return False
        with suppress(GitError):  # which is how git says no
            return bool(self.run("--no-literal-pathspecs", "check-ignore", "--no-index", "--", str(self.folder)))
        return False

    def _without_ignored(self, folder: Path, paths: list[bytes]) -> list[bytes]:
        """Applies this repository's ignore rules to the files of a folder that it ignores as a whole.

        To name such a folder sets aside the rules that ignore all of it, such as the `*` of a repository that keeps the
        settings in a home folder. Every other rule still holds, but git never looks inside to apply them.
        """
        files = [(self.top, self.common_dir / "info/exclude")]
        files += [(each, each / ".gitignore") for each in folder.parents if each.is_relative_to(self.top)]
        for base, file in files:
            prefix = f"{folder.relative_to(base).as_posix()}/"
            with suppress(FileNotFoundError):
                from pathspec import GitIgnoreSpec

                lines = file.read_bytes().decode("utf-8-sig", "replace").splitlines()
                rules = GitIgnoreSpec.from_lines(line for line in lines if _is_partial_rule(line, prefix))
                paths = [path for path in paths if not rules.match_file(prefix + os.fsdecode(path))]
        return paths

    def _start(self, *arguments: str) -> "subprocess.Popen[bytes]":
        # Naming the work tree overrides a `core.worktree` that points elsewhere.
        place = ("-C", str(self.folder), f"--git-dir={self.git_dir}", f"--work-tree={self.top}")
        argv, env = git_command(None, *place, *arguments), git_environment(READ_ONLY)
        return subprocess.Popen(argv, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def run(self, *arguments: str) -> bytes:
        return _finish(self._start(*arguments))


def _is_partial_rule(line: str, prefix: str) -> bool:
    """Whether a line of an ignore file is valid, and neither ignores nor brings back all that is under the prefix."""
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines([line]).check_file(prefix + _ANY_FILE).include is None
    except ValueError:
        return False


def _split(listing: bytes) -> list[bytes]:
    return listing.split(b"\0")[:-1]


def _finish(git: "subprocess.Popen[bytes]") -> bytes:
    return _output_and_warnings(git)[0]


def _output_and_warnings(git: "subprocess.Popen[bytes]") -> tuple[bytes, bytes]:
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
    return output, errors
