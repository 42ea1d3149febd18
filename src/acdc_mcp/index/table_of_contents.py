"""Whoosh's table of contents: the one file whose appearance publishes a generation.

Whoosh writes it. It is read here without Whoosh, which takes a command as long to import as numpy.
"""

import io
import pickle
from pathlib import Path

from acdc_mcp.index.contents import Manifest, SegmentInfo
from acdc_mcp.index.folder import FORMAT, DamagedIndexError

_HEADER_BYTES = 14
"""The sizes of three number types, a byte-order mark, and the versions of the file and of Whoosh."""
_ALLOWED_CLASSES: dict[tuple[str, str], type] = {
    (Manifest.__module__, "Manifest"): Manifest,
    ("acdc_mcp.index.codec", "SegmentRecord"): SegmentInfo,
    ("__builtin__", "set"): set,  # as pickle's protocol 2 spells it
}


def contents_name(generation: int) -> str:
    return f"_{FORMAT}_{generation}.toc"


class _ManifestUnpickler(pickle.Unpickler):
    """A pickle runs whatever it names, so this one may name only what a manifest is made of."""

    def find_class(self, module: str, name: str) -> type:
        if (module, name) not in _ALLOWED_CLASSES:
            raise pickle.UnpicklingError(f"{module}.{name} is no part of a table of contents")
        return _ALLOWED_CLASSES[module, name]


def _varint(stream: io.BytesIO) -> int:
    """Seven bits a byte, the lowest first. The top bit says that more follow."""
    (byte,) = stream.read(1)
    return byte if byte < 0x80 else byte & 0x7F | _varint(stream) << 7


def _load(data: bytes) -> Manifest:
    """Whoosh's own reader unpickles without restriction, so its header is stepped over here."""
    stream = io.BytesIO(data)
    stream.seek(_HEADER_BYTES)
    stream.seek(_varint(stream), io.SEEK_CUR)  # the schema, which is always the same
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
