"""The facts of every text that has been read, on disk, for all servers, versions and packages.

The SHA-512 of the reader's version and the text gives a file's name, `.facts/<two digits>/<the rest>`, and its key.
The file holds `Facts` as MessagePack, compressed by zlib, whose checksum tells a damaged one. That is masked with the
key, so that nothing of a file that was deleted or ignored can be read here. It is published by a rename.
The text's `Header` is kept beside it in the same way. Any of them may be deleted at any time.
"""

import hashlib
import os
import secrets
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np

from acdc_mcp.facts.header import Header, header_of
from acdc_mcp.facts.model import Facts
from acdc_mcp.facts.reading import read_facts, reader_version
from acdc_mcp.syntax.language import Language
from acdc_mcp.system import disk

_MOST_BYTES = 512 << 20
_FOLDERS = 256
_TRIMS_EVERY = 16
_DAY = 24 * 3600
_FACTS, _HEADER = msgspec.msgpack.Decoder(Facts), msgspec.msgpack.Decoder(Header)
_OF_HEADER = "-header"
_Kept = TypeVar("_Kept", Facts, Header)


class FactsCache:
    def __init__(self, index_dir: Path) -> None:
        self._folder = index_dir / ".facts"

    def fill(self, language: Language, text: bytes) -> None:
        """Makes a text's facts and its header, unless they are here."""
        if not os.path.exists(self._path_and_key(language, text)[0] + _OF_HEADER):
            self.header(language, text, lambda: self.get(language, text))

    def get(self, language: Language, text: bytes) -> Facts:
        return self._kept(_FACTS, *self._path_and_key(language, text), lambda: read_facts(language, text))

    def header(self, language: Language, text: bytes, facts: Callable[[], Facts]) -> Header:
        """`facts` is called only if the header has not been made yet."""
        path, key = self._path_and_key(language, text)
        path, key = path + _OF_HEADER, key + _OF_HEADER.encode()
        return self._kept(_HEADER, path, key, lambda: header_of(facts(), text, language.is_markup))

    def _kept(
        self, decoder: "msgspec.msgpack.Decoder[_Kept]", path: str, key: bytes, make: Callable[[], _Kept]
    ) -> _Kept:
        with suppress(OSError, zlib.error, msgspec.DecodeError), open(path, "rb") as file:
            found = decoder.decode(zlib.decompress(_masked(file.read(), key)))
            if os.fstat(file.fileno()).st_mtime < time.time() - _DAY:
                os.utime(path)
            return found
        found = make()
        with suppress(OSError):  # on a full or read-only disk it is made again next time
            _store(Path(path), _masked(zlib.compress(msgspec.msgpack.encode(found), 1), key))
        return found

    def _path_and_key(self, language: Language, text: bytes) -> tuple[str, bytes]:
        digest = hashlib.sha512(reader_version(language) + text).digest()
        return os.path.join(self._folder, digest[:1].hex(), digest[1:24].hex()), digest[32:]


def _masked(data: bytes, key: bytes) -> bytes:
    """Doing it twice gives the data back."""
    mask = hashlib.shake_128(key).digest(len(data))
    return (np.frombuffer(data, np.uint8) ^ np.frombuffer(mask, np.uint8)).tobytes()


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
