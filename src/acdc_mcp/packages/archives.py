"""A package inside a zip file, as a source. Nothing is unpacked to disk, so a member's name never becomes a path."""

import stat
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

from acdc_mcp.index.documents import Document, FileKind, is_too_large, read_document
from acdc_mcp.packages.survey import MOST_METADATA_BYTES
from acdc_mcp.printable import path_bytes, printable_path
from acdc_mcp.records import Record
from acdc_mcp.sources.source import SourceFile

if TYPE_CHECKING:
    import zipfile

_METHODS = (0, 8)
"""Stored and deflated. Package managers write no others, and Python unpacks the others without a bound on memory."""


class Archive(Record):
    file: Path
    folder: str
    """Where in the zip the package is, with a slash at the end. Empty for all of it."""
    revision: str = ""

    def changes_since(self, revision: str) -> set[str] | None:
        return None

    def files(self, max_file_size: int, among: Collection[str] | None = None) -> list[SourceFile]:
        found = {}
        with _opened(self.file) as archive:
            for member in archive.infolist():
                inside = member.filename.removeprefix(self.folder)
                is_inside = member.filename.startswith(self.folder)
                if is_inside and all(part[:1] not in ("", ".") for part in inside.split("/")):
                    path, skipped_as = printable_path(inside.encode()), _skipped_as(member, max_file_size)
                    found[path] = SourceFile(path, member.filename.encode(), member.file_size, skipped_as)
        return [found[path] for path in sorted(found) if among is None or path in among]

    def documents(self, files: Sequence[SourceFile]) -> Iterator[Document]:
        with _opened(self.file) as archive:
            for file in files:
                if file.skipped_as is not None:
                    yield Document(file.path, file.size, file.skipped_as)
                else:
                    with _member(archive, file.key.decode()) as stream:
                        yield read_document(file.path, stream.read(file.size))

    def open(self, path: str) -> IO[bytes]:
        with _opened(self.file) as archive:  # the file stays open until the member is closed
            return _member(archive, self.folder + path_bytes(path).decode())


def read_member(file: Path, name: str) -> bytes:
    with _opened(file) as archive, _member(archive, name) as stream:
        return stream.read(MOST_METADATA_BYTES)


def _skipped_as(member: "zipfile.ZipInfo", max_file_size: int) -> FileKind | None:
    if stat.S_ISLNK(member.external_attr >> 16):
        return FileKind.LINK
    return FileKind.TOO_LARGE if is_too_large(member.filename, member.file_size, max_file_size) else None


def _member(archive: "zipfile.ZipFile", name: str) -> IO[bytes]:
    if archive.getinfo(name).compress_type not in _METHODS:
        raise NotImplementedError
    return archive.open(name)


@contextmanager
def _opened(file: Path) -> Iterator["zipfile.ZipFile"]:
    import zipfile

    try:
        with zipfile.ZipFile(file) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError, OverflowError) as error:
        raise OSError(0, "its zip file is damaged, or is compressed in an unusual way") from error
