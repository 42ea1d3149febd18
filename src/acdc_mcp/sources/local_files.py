"""Files in a folder as a source. No link is followed, so nothing outside the folder is ever read."""

import os
import stat
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence, Set
from contextlib import ExitStack
from dataclasses import field
from functools import cache
from pathlib import Path
from typing import IO

from acdc_mcp.index.documents import Document, FileKind, is_binary, is_too_large, read_document
from acdc_mcp.printable import path_bytes
from acdc_mcp.records import Record
from acdc_mcp.sources.secret_files import has_secret_name, holds_private_key, streams_private_key
from acdc_mcp.sources.source import SourceFile

_CAREFULLY = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
"""A link or a pipe may take a file's place at any moment, and opening a pipe would block."""
_START_BYTES, _CHUNK_BYTES = 8 << 10, 1 << 20
_MOST_JUDGED_AHEAD = 16 << 20
"""A larger file is searched for a private key only when it is opened, since a growing log would slow every call."""


class WithheldError(PermissionError):
    """The file is a key or an env file that git does not track."""


class Folder(Record):
    root: Path
    """Resolved, so that it holds no link itself."""
    revision: str = ""
    paths: Collection[str] = field(default=(), repr=False)
    """As `printable_path` spells them."""
    changes: Mapping[str, set[str]] = field(default_factory=dict, repr=False)
    """For each earlier revision that is known, the paths that differ from it."""
    untracked: Set[str] | None = field(default=frozenset(), repr=False)
    """The paths that are in somebody's working folder and not in git. Keys and env files among them yield no text.

    None if any path may be one.
    """
    is_late: Callable[[], bool] = field(default=bool, repr=False, compare=False)
    """Tells `open` to give up its search for a key, and to refuse the file."""

    def changes_since(self, revision: str) -> set[str] | None:
        return self.changes.get(revision)

    def files(self, max_file_size: int, among: Collection[str] | None = None) -> list[SourceFile]:
        """A file that has gone since it was listed, or that is behind a link, is left out."""
        is_real_folder = cache(_holds_no_link)
        found = []
        for path in self.paths:
            if among is None or path in among:
                try:
                    place = os.path.join(self.root, os.fsdecode(path_bytes(path)))
                    status = os.lstat(place)
                except OSError:
                    continue
                if is_real_folder(os.path.dirname(place)):
                    is_secret = self._is_untracked(path) and has_secret_name(path)
                    kind = FileKind.SECRET if is_secret else _skipped_as(path, status, max_file_size)
                    found.append(SourceFile(path, os.fsencode(place), status.st_size, kind))
        return found

    def documents(self, files: Sequence[SourceFile]) -> Iterator[Document]:
        for file in files:
            try:
                yield self._read(file)
            except OSError:
                yield Document(file.path, file.size, FileKind.UNREADABLE)

    def _read(self, file: SourceFile) -> Document:
        is_untracked, kind = self._is_untracked(file.path), file.skipped_as
        if kind is None:
            with _open(file.key) as stream:
                document = read_document(file.path, stream.read(file.size))
            if not (is_untracked and holds_private_key(document.text)):
                return document
            kind = FileKind.SECRET
        elif kind is FileKind.TOO_LARGE:
            with _open(file.key) as stream:
                if is_binary(stream.read(_START_BYTES)):  # it holds no answer, so no note should call it unsearched
                    kind = FileKind.BINARY
                elif is_untracked and file.size <= _MOST_JUDGED_AHEAD and self._holds_key(stream):
                    kind = FileKind.SECRET
        return Document(file.path, file.size, kind)

    def open(self, path: str) -> IO[bytes]:
        """The whole text is judged again, since the file may have changed after it was indexed."""
        place = os.path.join(self.root, os.fsdecode(path_bytes(path)))
        if not _holds_no_link(place):
            raise FileNotFoundError(f"{path} is behind a link")
        with ExitStack() as closing:
            stream = closing.enter_context(_open(os.fsencode(place)))
            if self._is_untracked(path) and (has_secret_name(path) or self._holds_key(stream)):
                raise WithheldError(path)
            closing.pop_all()
        return stream

    def _is_untracked(self, path: str) -> bool:
        return self.untracked is None or path in self.untracked

    def _holds_key(self, stream: IO[bytes]) -> bool:
        """It reads the whole file, and leaves the stream at its start."""

        def chunks() -> Iterator[bytes]:
            while chunk := stream.read(_CHUNK_BYTES):
                if self.is_late():
                    raise TimeoutError("there was no time to check it for keys")
                yield chunk

        stream.seek(0)
        has_key = streams_private_key(chunks())
        stream.seek(0)
        return has_key


def _holds_no_link(place: str) -> bool:
    return os.path.realpath(place) == os.path.normpath(place)


def _skipped_as(path: str, status: os.stat_result, max_file_size: int) -> FileKind | None:
    if stat.S_ISLNK(status.st_mode):
        return FileKind.LINK
    if stat.S_ISDIR(status.st_mode):
        return FileKind.SUBMODULE
    if not stat.S_ISREG(status.st_mode):
        return FileKind.BINARY
    return FileKind.TOO_LARGE if is_too_large(path, status.st_size, max_file_size) else None


def _open(place: bytes) -> IO[bytes]:
    return open(place, "rb", opener=lambda name, flags: os.open(name, flags | _CAREFULLY))
