"""Whoosh's table of contents: the one file whose appearance publishes a generation."""

import io
import os
import pickle
from pathlib import Path

from whoosh.filedb.filestore import FileStorage
from whoosh.filedb.structfile import StructFile
from whoosh.index import TOC

from acdc_mcp import system
from acdc_mcp.index.codec import SegmentRecord, schema
from acdc_mcp.index.contents import Manifest
from acdc_mcp.index.folder import FORMAT, DamagedIndexError

_SCHEMA = schema()
_HEADER_BYTES = 14
"""The sizes of three number types, a byte-order mark, and the versions of the file and of Whoosh."""
_ALLOWED_CLASSES: dict[tuple[str, str], type] = {
    (Manifest.__module__, "Manifest"): Manifest,
    (SegmentRecord.__module__, "SegmentRecord"): SegmentRecord,
    ("__builtin__", "set"): set,  # as pickle's protocol 2 spells it
}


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


class _ManifestUnpickler(pickle.Unpickler):
    """A pickle runs whatever it names, so this one may name only what a manifest is made of."""

    def find_class(self, module: str, name: str) -> type:
        if (module, name) not in _ALLOWED_CLASSES:
            raise pickle.UnpicklingError(f"{module}.{name} is no part of a table of contents")
        return _ALLOWED_CLASSES[module, name]


def _load(data: bytes) -> Manifest:
    """Whoosh's own reader unpickles without restriction, so its header is stepped over here."""
    stream = io.BytesIO(data)
    stream.seek(_HEADER_BYTES)
    StructFile(stream).skip_string()  # the schema, which is always the same
    stream.seek(8, io.SEEK_CUR)  # the generation, and an unused number
    manifest = _ManifestUnpickler(stream).load()
    if not isinstance(manifest, Manifest):
        raise pickle.UnpicklingError("it holds no manifest")
    return manifest


def read_manifest(folder: Path, generation: int) -> Manifest:
    data = (folder / contents_name(generation)).read_bytes()
    try:
        manifest = _load(data)
        is_whole = manifest.seal == manifest.checksum()
    except Exception as error:  # a broken pickle can raise anything
        raise DamagedIndexError("its table of contents is unreadable") from error
    if not is_whole:
        raise DamagedIndexError("its table of contents fails its checksum")
    return manifest


def write_manifest(folder: Path, generation: int, manifest: Manifest) -> None:
    TOC(_SCHEMA, manifest, generation).write(_DurableStorage(folder), FORMAT)
