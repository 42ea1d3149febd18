"""Reads commits from a clone's objects. No path of a repository ever reaches the file system. Runs in workers."""

import subprocess
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from acdc_mcp.index.documents import Content, Document, read_document
from acdc_mcp.index.folder import FORMAT
from acdc_mcp.printable import printable_path
from acdc_mcp.sync import git
from acdc_mcp.sync.failures import GitError

_MOST_NAMED_BYTES = 16_000
"""Longer lists of paths would overflow a command line on some systems."""
_CONTENT_BY_MODE = {b"120000": Content.LINK, b"160000": Content.SUBMODULE}


class Entry(NamedTuple):
    path: str
    object_id: bytes
    size: int
    skipped_as: Content | None


def _run(clone: Path, *arguments: str | bytes) -> bytes:
    result = subprocess.run([*git.command(clone), *arguments], stdin=subprocess.DEVNULL, capture_output=True)
    if result.returncode:
        raise GitError.from_output(result.stderr)
    return result.stdout


def changed_paths(clone: Path, old: str, new: str) -> list[bytes] | None:
    """None if the clone no longer has the old commit."""
    options = ("--name-only", "-z", "--no-renames", "--no-relative", "--ignore-submodules=none")
    try:
        return _run(clone, "diff", *options, old, new, "--").split(b"\0")[:-1]
    except GitError:
        return None


def list_entries(clone: Path, commit: str, max_file_size: int, among: Collection[bytes] | None = None) -> list[Entry]:
    """The files of a commit. `among` is a hint that saves listing a large tree: the result may hold others."""
    names = among if among is not None and _can_be_named(among) else ()
    return parse_tree(_run(clone, "ls-tree", "-r", "-l", "-z", "--full-tree", commit, "--", *names), max_file_size)


def _can_be_named(paths: Collection[bytes]) -> bool:
    """Git resolves `.` and `..` in an argument, though a malformed tree can hold them as names."""
    is_short = sum(len(path) + 1 for path in paths) < _MOST_NAMED_BYTES
    return is_short and all({b"", b".", b".."}.isdisjoint(path.split(b"/")) for path in paths)


def parse_tree(output: bytes, max_file_size: int) -> list[Entry]:
    entries = {}  # by path, since a malformed tree can hold one twice
    for record in output.split(b"\0")[:-1]:
        facts, _, path = record.partition(b"\t")
        try:
            mode, _, object_id, size_text = facts.split()
            size = 0 if size_text == b"-" else int(size_text)
        except ValueError:
            raise GitError(f"the clone lacks the content of {printable_path(path)}") from None
        skipped_as = _CONTENT_BY_MODE.get(mode, Content.TOO_LARGE if size > max_file_size else None)
        entries[path] = Entry(printable_path(path), object_id, size, skipped_as)
    return list(entries.values())


def read_documents(clone: Path, entries: Sequence[Entry]) -> Iterator[Document]:
    request = b"".join(entry.object_id + b"\n" for entry in entries if entry.skipped_as is None)
    argv = git.command(clone, "-c", "core.packedGitLimit=128m", "cat-file", "--batch", "--buffer")
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdin and process.stdout
        threading.Thread(target=_send, args=(process.stdin, request), daemon=True).start()
        for entry in entries:
            if entry.skipped_as is not None:
                yield Document(entry.path, entry.size, entry.skipped_as)
                continue
            is_found = process.stdout.readline() == b"%s blob %d\n" % (entry.object_id, entry.size)
            data = process.stdout.read(entry.size) if is_found else b""
            if not is_found or process.stdout.read(1) != b"\n":
                raise GitError(f"the clone lacks the content of {entry.path}")
            yield read_document(entry.path, data)


def _send(stream: IO[bytes], request: bytes) -> None:
    with suppress(OSError, ValueError), stream:  # the reading side reports a git that has gone
        stream.write(request)


def pin(clone: Path, commit: str) -> None:
    """Keeps the indexed commit through `gc`, for the next diff. Without it, that update is only slower."""
    with suppress(GitError):
        _run(clone, "update-ref", f"refs/acdc-mcp/{FORMAT}", commit)
