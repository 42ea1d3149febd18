"""Snowball's English stemmer, in one version only.

Versions differ on words such as `internal`, and an index that is searched with other stems than it was built with loses
files without a sign. So both packages are pinned, and moving the pins means raising `folder.RULES`.
"""

import threading
from contextlib import suppress
from functools import lru_cache
from typing import Any

VERSION = "3.1.0"


def _load() -> Any:
    """PyStemmer is many times as fast, but not every Python has it, and there another program may bring any version."""
    with suppress(ImportError):
        import Stemmer

        if Stemmer.version() == VERSION:
            return Stemmer.Stemmer("english", 0).stemWord  # its cache costs more than it saves

    # `snowballstemmer.stemmer` would hand over to PyStemmer, whatever its version.
    from snowballstemmer.english_stemmer import EnglishStemmer

    stemmer = EnglishStemmer()
    return lru_cache(maxsize=100_000)(lambda word: stemmer.stemWord(word.decode()).encode())


_stem = _load()
_lock = threading.Lock()


def stem_all(words: list[bytes]) -> list[bytes]:
    """Takes lower-case UTF-8."""
    with _lock:  # a stemmer keeps its word in itself
        return list(map(_stem, words))
