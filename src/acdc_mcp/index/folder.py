"""The versions of an index, and the names of the files in its folder."""

import os
import re
from pathlib import Path

FORMAT = "v1"
"""The format version, which is Whoosh's `indexname`. Files of other versions may share the folder."""

RULES = 3
"""Raise it with any change to what a segment says of a file: its roles, declarations or terms, or whether it is binary.

Segments with a lower number go on serving while the next sync builds them again.
"""

SEGMENT_SUFFIX = ".flat"
_CONTENTS = re.compile(rf"_{FORMAT}_([0-9]+)\.toc")
_OF_ANY_VERSION = re.compile(r"_v[0-9]+_[0-9]+\.toc[.0-9]*|v[0-9]+_[0-9a-z]+\.flat|v[0-9]+_WRITELOCK")


class DamagedIndexError(Exception):
    """The index cannot be trusted, and must be rebuilt from the clone."""


class OvertakenError(OSError):
    def __str__(self) -> str:
        return "another process changed this index during the update"


def latest_generation(folder: Path) -> int | None:
    """The number of the newest table of contents, or None where there is no index of this format."""
    try:
        names = os.listdir(folder)
    except OSError:
        return None
    return max((int(match[1]) for name in names if (match := _CONTENTS.fullmatch(name))), default=None)


def is_index_file(name: str) -> bool:
    """Whether some version of the product wrote a file of this name."""
    return _OF_ANY_VERSION.fullmatch(name) is not None
