"""Files in a folder as a source. No link is followed, so nothing outside the folder is ever read."""

import os
import stat
from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import IO

from acdc_mcp.index.documents import Document, FileKind, is_binary, is_too_large, read_document
from acdc_mcp.printable import path_bytes
from acdc_mcp.sources.secret_files import has_secret_name, holds_private_key
from acdc_mcp.sources.source import SourceFile

_CAREFULLY = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
"""A link or a pipe may take a file's place at any moment, and opening a pipe would block."""
_KEY_BYTES = 64 << 10
"""How much of a file over the size limit is searched for a private key."""


@dataclass(frozen=True)
class Folder:
    root: Path
    """Resolved, so that it holds no link itself."""
    revision: str = ""
    paths: Collection[str] = field(default=(), repr=False)
    """As `printable_path` spells them."""
    changes: Mapping[str, set[str]] = field(default_factory=dict, repr=False)
    """For each earlier revision that is known, the paths that differ from it."""
    untracked: Set[str] = field(default=frozenset(), repr=False)
    """The paths that are in somebody's working folder and not in git. Keys and env files among them yield no text."""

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
                    is_secret = path in self.untracked and has_secret_name(path)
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
        is_untracked = file.path in self.untracked
        if file.skipped_as is None:
            with _open(file.key) as stream:
                document = read_document(file.path, stream.read(file.size))
            text = document.text
        else:
            document, text = Document(file.path, file.size, file.skipped_as), b""
            if file.skipped_as is FileKind.TOO_LARGE:  # a call could still have it read from disk
                with _open(file.key) as stream:
                    text = stream.read(_KEY_BYTES)
                if is_binary(text):  # it holds no answer, so no note should say that it went unsearched
                    document = Document(file.path, file.size, FileKind.BINARY)
        return Document(file.path, file.size, FileKind.SECRET) if is_untracked and holds_private_key(text) else document

    def open(self, path: str) -> IO[bytes]:
        place = os.path.join(self.root, os.fsdecode(path_bytes(path)))
        if not _holds_no_link(place):
            raise FileNotFoundError(f"{path} is behind a link")
        return _open(os.fsencode(place))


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
