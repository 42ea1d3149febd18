"""The facts of every text that has been read, on disk, for all servers, versions and packages.

A file is `facts/<two digits>/<hash>`, named by the SHA-256 of the reader's version and the text. It holds `Facts` as
MessagePack, compressed by zlib, whose checksum tells a damaged file. It is written aside and published by a rename.
Any of them may be deleted at any time.
"""

import hashlib
import os
import secrets
import time
import zlib
from contextlib import suppress
from pathlib import Path

import msgspec

from acdc_mcp.syntax.facts import read_facts, reader_version
from acdc_mcp.syntax.facts.model import Facts
from acdc_mcp.syntax.languages import Language
from acdc_mcp.system import disk

_MOST_BYTES = 512 << 20
_FOLDERS = 256
_TRIMS_EVERY = 16
_DAY = 24 * 3600
_DECODER = msgspec.msgpack.Decoder(Facts)


class FactsCache:
    def __init__(self, cache_folder: Path) -> None:
        self._folder = cache_folder / "facts"

    def has(self, language: Language, text: bytes) -> bool:
        return os.path.exists(self._path(language, text))

    def get(self, language: Language, text: bytes) -> Facts:
        path = self._path(language, text)
        with suppress(OSError, zlib.error, msgspec.DecodeError), open(path, "rb") as file:
            facts = _DECODER.decode(zlib.decompress(file.read()))
            if os.fstat(file.fileno()).st_mtime < time.time() - _DAY:
                os.utime(path)
            return facts
        facts = read_facts(language, text)
        with suppress(OSError):  # on a full or read-only disk they are read again next time
            _store(Path(path), zlib.compress(msgspec.msgpack.encode(facts), 1))
        return facts

    def _path(self, language: Language, text: bytes) -> str:
        key = hashlib.sha256(reader_version(language) + text).hexdigest()
        return os.path.join(self._folder, key[:2], key[2:])


def _store(path: Path, data: bytes) -> None:
    path.parent.parent.mkdir(0o700, exist_ok=True)
    path.parent.mkdir(0o700, exist_ok=True)
    aside = path.with_suffix(f".{secrets.token_hex(4)}")
    try:
        aside.write_bytes(data)
        disk.replace(aside, path)
    finally:
        aside.unlink(missing_ok=True)
    if int(path.name[:2], 16) % _TRIMS_EVERY == 0:
        _trim(path.parent)


def _trim(folder: Path) -> None:
    """Hashes fill the folders evenly, so each keeps to its own share, and drops what was used longest ago."""
    room = _MOST_BYTES // _FOLDERS
    for status, entry in sorted(((each.stat(), each) for each in os.scandir(folder)), key=lambda it: -it[0].st_mtime):
        room -= status.st_size
        if room < 0:
            os.unlink(entry)
