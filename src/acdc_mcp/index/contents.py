"""Whoosh's table of contents: the one file whose appearance publishes a generation."""

import os
import zlib
from collections.abc import Iterable
from pathlib import Path

from whoosh.filedb.filestore import FileStorage
from whoosh.index import TOC

from acdc_mcp import system
from acdc_mcp.index.codec import SegmentRecord, schema
from acdc_mcp.index.folder import FORMAT, DamagedIndexError

_SCHEMA = schema()


class Manifest(list[SegmentRecord]):
    """Whoosh's list of segments, carrying what they were built from, so that both appear in one atomic step.

    It is pickled: its module, name and attributes are format.
    """

    def __init__(self, records: Iterable[SegmentRecord], commit: str, max_file_size: int) -> None:
        super().__init__(records)
        self.commit = commit
        self.max_file_size = max_file_size
        self.seal = self.checksum()

    def checksum(self) -> int:
        records = [(each.segid, each.docs, sorted(each.deleted), each.size, each.checksum) for each in self]
        return zlib.crc32(repr((self.commit, self.max_file_size, records)).encode())


class _DurableStorage(FileStorage):
    """Whoosh never syncs, so a power cut could leave a published table of contents empty."""

    def rename_file(self, oldname: str, newname: str, safe: bool = False) -> None:
        with Path(self.folder, oldname).open("r+b") as stream:
            os.fsync(stream.fileno())
        system.sync_folder(self.folder)
        super().rename_file(oldname, newname, safe)
        system.sync_folder(self.folder)


def contents_name(generation: int) -> str:
    return f"_{FORMAT}_{generation}.toc"


def read_manifest(folder: Path, generation: int) -> Manifest:
    try:
        manifest: Manifest = TOC.read(FileStorage(folder, readonly=True), FORMAT, generation, _SCHEMA).segments
        is_whole = manifest.seal == manifest.checksum()
    except OSError:
        raise
    except Exception as error:  # a broken pickle can raise anything
        raise DamagedIndexError("its table of contents is unreadable") from error
    if not is_whole:
        raise DamagedIndexError("its table of contents fails its checksum")
    return manifest


def write_manifest(folder: Path, generation: int, manifest: Manifest) -> None:
    TOC(_SCHEMA, manifest, generation).write(_DurableStorage(folder), FORMAT)
