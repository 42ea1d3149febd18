"""Snowball's English stemmer. The library runs it in C wherever PyStemmer has wheels.

Versions differ on words such as `internal`, and an index that is searched with other stems than it was built with loses
files without a sign. So the version is pinned, and moving the pin means raising `folder.RULES`.
"""

import threading

import snowballstemmer

_stemmer = snowballstemmer.stemmer("english")
_stemmer.maxCacheSize = 0  # the cache costs more than it saves
_lock = threading.Lock()


def stem_all(words: list[bytes]) -> list[bytes]:
    """The stem of each word, which must be lower-case UTF-8."""
    with _lock:  # a stemmer keeps its word in itself
        return list(map(str.encode, _stemmer.stemWords(map(bytes.decode, words))))
