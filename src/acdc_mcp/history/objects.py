"""Reads git's objects, wherever they are kept.

Git runs in an empty repository of ours that borrows them. So it never sees the configuration, attributes or remotes of
the repository that they belong to: nothing there is run or written, and a missing object is never fetched.
"""

import os
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from acdc_mcp.budget import Budget
from acdc_mcp.notes import Note
from acdc_mcp.printable import path_bytes, quoted
from acdc_mcp.records import Record
from acdc_mcp.sources.failures import GitError, StoppedError
from acdc_mcp.sources.git.command import git_command
from acdc_mcp.sources.git.output import reading

LARGEST_BLOB = 8 << 20
_NO_SETTINGS = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_COUNT": "0",
    "GIT_CONFIG_PARAMETERS": "",
    "GIT_ATTR_NOSYSTEM": "1",
}


class Objects(Record):
    blank: Path
    """A folder whose `.git` is empty."""
    folders: Sequence[Path]
    """Each is the `objects` of some repository."""
    budget: Budget
    shallow: Path | None = None
    """Git's list of the commits whose parents are not there."""
    prefix: bytes = b""
    """For a workspace that is a subfolder of its repository, that folder with a slash after it."""
    fetch: Callable[[Sequence[str]], bool] | None = None
    """Given where blobs may be missing. It brings them, or returns False and leaves a note in the budget."""
    why_incomplete: Note | None = None
    """Given where objects may be missing and must not be fetched, as in a workspace that is a partial clone."""

    @contextmanager
    def stream(self, *arguments: str | bytes, request: Iterable[str] = (), ok: int = 0) -> Iterator[IO[bytes]]:
        """Git's output, as `reading` gives it."""
        variables = {
            **_NO_SETTINGS,
            "HOME": str(self.blank),  # git before 2.32 ignores GIT_CONFIG_GLOBAL, and reads the config in these two
            "XDG_CONFIG_HOME": str(self.blank),
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": os.pathsep.join(map(_c_quoted, self.folders)),
            "GIT_SHALLOW_FILE": str(self.shallow or self.blank / "none"),
            "GIT_LITERAL_PATHSPECS": "0",
            "GIT_DIFF_OPTS": "",
            "LC_ALL": "C.UTF-8",  # or a search of messages would ignore the case of ASCII letters alone
        }
        command = [*git_command(self.blank, "-c", f"core.attributesFile={os.devnull}"), *arguments]
        try:
            with reading(command, variables, self.budget, request, ok) as output:
                yield output
        except GitError:
            if self.why_incomplete is None:
                raise
            self.budget.omit(self.why_incomplete)
            raise StoppedError from None

    def run(self, *arguments: str | bytes, request: Iterable[str] = (), ok: int = 0) -> bytes:
        with self.stream(*arguments, request=request, ok=ok) as output:
            return output.read()

    def kinds(self, names: Sequence[str]) -> list[str]:
        """For each name: `commit`, `tree`, `blob`, `missing` or `ambiguous`."""
        output = self.run("cat-file", "--batch-check=%(objecttype)", "--buffer", request=names) if names else b""
        return [line.rpartition(b" ")[2].decode() for line in output.split(b"\n")[:-1]]

    def has(self, commit: str) -> bool:
        return self.kinds([commit]) == ["commit"]

    def missing(self, ids: Collection[str]) -> set[str]:
        distinct = list(set(ids))
        return {each for each, kind in zip(distinct, self.kinds(distinct), strict=True) if kind == "missing"}

    @property
    def may_lack_blobs(self) -> bool:
        return bool(self.fetch or self.why_incomplete)

    def require(self, blobs: Collection[str]) -> bool:
        """Fetches the missing blobs in one batch. Returns False, and leaves a note, if some are still missing."""
        if not self.may_lack_blobs or not (missing := self.missing(blobs)):
            return True
        if self.why_incomplete:
            self.budget.omit(self.why_incomplete)
        return self.fetch is not None and self.fetch(sorted(missing))

    def blob_at(self, commit: str, path: bytes) -> str:
        """The id of the file at this path from the repository's top, or "" if there is none."""
        words = self.run("ls-tree", "-z", commit, "--", b":(literal)" + path).split(maxsplit=3)
        return words[2].decode() if words[1:2] == [b"blob"] else ""

    def merge_base(self, one: str, other: str) -> str:
        """Empty if the two commits share no ancestor."""
        return self.run("merge-base", one, other, ok=1).decode().strip()

    def count_commits(self, start: str, end: str) -> int:
        """How many commits `end` has that `start` lacks."""
        return int(self.run("rev-list", "--count", end, f"^{start}"))

    def diff_texts(self, pairs: Iterable[tuple[bytes, bytes]], *options: str) -> bytes:
        """What `git diff` prints for old and new texts, as files named by their number. An empty text is no file."""
        with tempfile.TemporaryDirectory() as scratch:
            folders = [Path(scratch, "old"), Path(scratch, "new")]
            for folder in folders:
                folder.mkdir()
            for number, pair in enumerate(pairs):
                for folder, text in zip(folders, pair, strict=True):
                    if text:
                        (folder / str(number)).write_bytes(text)
            plain = ("--no-index", "--no-ext-diff", "--no-textconv", "--no-color")
            return self.run("diff", *plain, *options, "--", *map(str, folders), ok=1)

    def commits_starting(self, digits: str) -> list[str]:
        ids = self.run("rev-parse", f"--disambiguate={digits}").decode().split()
        return [each for each, kind in zip(ids, self.kinds(ids), strict=True) if kind == "commit"]

    def parents(self, commit: str) -> list[str]:
        """As the commit names them, whether or not they are here."""
        header = self.run("cat-file", "commit", commit).partition(b"\n\n")[0]
        return [line[7:].decode() for line in header.split(b"\n") if line.startswith(b"parent ")]

    def tree(self, commit: str | None) -> str:
        """A name by which git finds the project's top folder at this commit. With no commit, the folder is empty."""
        if commit and not self.prefix:
            return commit
        if commit and self.kinds([folder := f"{commit}:{os.fsdecode(self.prefix)}"]) == ["tree"]:
            return folder
        return self.run("hash-object", "-t", "tree", "--stdin").decode().strip()

    def blobs(self, ids: Sequence[str]) -> Iterator[bytes | None]:
        """Each one's content in turn. None for one that is missing, or larger than `LARGEST_BLOB`."""
        if not ids:
            return
        with self.stream("cat-file", "--batch=%(objectsize)", request=ids) as output:
            for _ in ids:
                header = output.readline().strip()
                if not header:
                    break
                if not header.isdigit():
                    yield None
                elif (size := int(header)) > LARGEST_BLOB:
                    for done in range(0, size + 1, LARGEST_BLOB):
                        output.read(min(LARGEST_BLOB, size + 1 - done))
                    yield None
                elif len(data := output.read(size + 1)) > size:
                    yield data[:-1]


def fields(output: IO[bytes]) -> Iterator[bytes]:
    """The output of a command that was given `-z`, as it comes."""
    rest = b""
    while chunk := os.read(output.fileno(), 1 << 16):
        *whole, rest = (rest + chunk).split(b"\0")
        yield from whole


def _c_quoted(folder: Path) -> str:
    """So that the path may hold the list's separator."""
    return '"' + str(folder).replace("\\", "\\\\").replace('"', '\\"') + '"'


def can_name(path: str) -> bool:
    """Whether git takes the path as a pathspec. It refuses one that leaves the repository."""
    return {"", ".", ".."}.isdisjoint(path.split("/")) and b"\0" not in path_bytes(path)


def versions_not_read(symbol: str) -> str:
    """The note for when `Objects.blobs` did not give a file that may define the symbol."""
    return f"Some files are too large or could not be read, so a change to {quoted(symbol)} in one is missed."
