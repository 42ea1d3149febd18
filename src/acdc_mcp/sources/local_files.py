"""Files in a folder as a source. No link is followed, so nothing outside the folder is ever read."""

import os
import stat
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import IO

from acdc_mcp.index.documents import Document, FileKind, is_too_large, read_document
from acdc_mcp.printable import path_bytes
from acdc_mcp.sources.source import SourceFile

_CAREFULLY = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
"""A link or a pipe may take a file's place at any moment, and opening a pipe would block."""


@dataclass(frozen=True)
class Folder:
    root: Path
    """Resolved, so that it holds no link itself."""
    revision: str = ""
    paths: Collection[str] = field(default=(), repr=False)
    """As `printable_path` spells them."""
    changes: Mapping[str, set[str]] = field(default_factory=dict, repr=False)
    """For each earlier revision that is known, the paths that differ from it."""

    def changes_since(self, revision: str) -> set[str] | None:
        return self.changes.get(revision)

    def files(self, max_file_size: int, among: Collection[str] | None = None) -> list[SourceFile]:
        """Less those that have gone."""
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
                    found.append(
                        SourceFile(path, os.fsencode(place), status.st_size, _skipped_as(path, status, max_file_size))
                    )
        return found

    def documents(self, files: Sequence[SourceFile]) -> Iterator[Document]:
        for file in files:
            if file.skipped_as is not None:
                yield Document(file.path, file.size, file.skipped_as)
                continue
            try:
                with _open(file.key) as stream:
                    yield read_document(file.path, stream.read(file.size))
            except OSError:
                yield Document(file.path, file.size, FileKind.UNREADABLE)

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
