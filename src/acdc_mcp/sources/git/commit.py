"""A commit as a source. Text comes from git's objects, so no path of a repository ever reaches the file system."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import IO

from acdc_mcp.index.documents import Document, FileKind, is_too_large, read_document
from acdc_mcp.printable import path_bytes, printable_path
from acdc_mcp.records import Record
from acdc_mcp.sources.failures import GitError
from acdc_mcp.sources.git.command import git_command
from acdc_mcp.sources.git.output import reading
from acdc_mcp.sources.source import SourceFile

NO_COMMIT = "0" * 40
"""The revision of an empty repository, as git writes it."""

_MOST_NAMED_BYTES = 16_000
"""Longer lists of paths would overflow a command line on some systems."""
_KIND_BY_MODE = {b"120000": FileKind.LINK, b"160000": FileKind.SUBMODULE}


class Commit(Record):
    clone: Path
    revision: str

    def changes_since(self, revision: str) -> set[str] | None:
        options = ("--name-only", "-z", "--no-renames", "--no-relative", "--ignore-submodules=none")
        try:
            output = self._git("diff", *options, revision, self.revision, "--")
        except GitError:  # the clone no longer has that commit
            return None
        return set(map(printable_path, output.split(b"\0")[:-1]))

    def files(self, max_file_size: int, among: Collection[str] | None = None) -> list[SourceFile]:
        if self.revision == NO_COMMIT:
            return []
        paths = [path_bytes(path) for path in among or ()]
        named = paths if _can_be_named(paths) else []  # which saves listing a large tree
        output = self._git("ls-tree", "-r", "-l", "-z", "--full-tree", self.revision, "--", *named)
        return [file for file in parse_tree(output, max_file_size) if among is None or file.path in among]

    def documents(self, files: Sequence[SourceFile]) -> Iterator[Document]:
        request = [file.key.decode() for file in files if file.skipped_as is None]
        argv = git_command(self.clone, "-c", "core.packedGitLimit=128m", "cat-file", "--batch", "--buffer")
        with reading(argv, request=request) as output:
            for file in files:
                if file.skipped_as is not None:
                    yield Document(file.path, file.size, file.skipped_as)
                    continue
                is_found = output.readline() == b"%s blob %d\n" % (file.key, file.size)
                data = output.read(file.size) if is_found else b""
                if not is_found or output.read(1) != b"\n":
                    raise GitError(f"the clone lacks the content of {file.path}")
                yield read_document(file.path, data)

    def open(self, path: str) -> AbstractContextManager[IO[bytes]]:
        """One file as a stream, however large."""
        found = self.files(0, {path})
        if not found:
            raise GitError(f"the clone lacks {path}")
        small = ("-c", "core.bigFileThreshold=1m", "-c", "core.packedGitLimit=32m", "-c", "core.packedGitWindowSize=8m")
        return reading(git_command(self.clone, *small, "cat-file", "blob", found[0].key.decode()))

    def _git(self, *arguments: str | bytes) -> bytes:
        with reading([*git_command(self.clone), *arguments]) as output:
            return output.read()


def _can_be_named(paths: Collection[bytes]) -> bool:
    return sum(len(path) + 1 for path in paths) < _MOST_NAMED_BYTES and all(map(_survives_as_argument, paths))


def _survives_as_argument(path: bytes) -> bool:
    """Git resolves `.` and `..`, which a malformed tree can hold as names. On Windows it also reads `\\` and `:` as
    parts of a path, and an argument must be UTF-8."""
    is_plain = path.decode(errors="ignore").encode() == path and b"\\" not in path and b":" not in path
    return is_plain and {b"", b".", b".."}.isdisjoint(path.split(b"/"))


def parse_tree(output: bytes, max_file_size: int) -> list[SourceFile]:
    files = {}  # by path, since a malformed tree can hold one twice
    for record in output.split(b"\0")[:-1]:
        facts, _, path = record.partition(b"\t")
        try:
            mode, _, object_id, size_text = facts.split()
            size = 0 if size_text == b"-" else int(size_text)
        except ValueError:
            raise GitError(f"the clone lacks the content of {printable_path(path)}") from None
        printed = printable_path(path)
        skipped_as = _KIND_BY_MODE.get(mode, FileKind.TOO_LARGE if is_too_large(printed, size, max_file_size) else None)
        files[path] = SourceFile(printed, object_id, size, skipped_as)
    return list(files.values())
