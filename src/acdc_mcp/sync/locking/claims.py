"""Which repositories a living leader has taken on, so that other instances neither repeat its work nor wait for it.

A claim only saves work. Nothing goes wrong if one is missed, or if the disk has no room for it.
"""

import os
import secrets
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from acdc_mcp import system
from acdc_mcp.sources.scratch import is_held, make_private_folder
from acdc_mcp.sync.repository import Repository
from acdc_mcp.sync.usage import listed

_PREFIX = ".acdc-claims-"


class Claims:
    """A held file in the top index folder, which lasts as long as the `with` block. Enter it under the sync lock."""

    def __init__(self, index_dir: Path) -> None:
        self._path = index_dir / f"{_PREFIX}{secrets.token_hex(8)}"
        self._descriptor: int | None = None

    def __enter__(self) -> "Claims":
        with suppress(OSError):
            make_private_folder(self._path.parent)
            for path in _files(self._path.parent):
                if not is_held(path):
                    path.unlink()
        with suppress(OSError):
            self._descriptor = system.hold(self._path)
        return self

    def __exit__(self, *exception: object) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
        with suppress(OSError):
            self._path.unlink()

    def add(self, repositories: Iterable[Repository]) -> None:
        self._append("".join(f"+{each.index_dir.name}\n" for each in repositories))

    def remove(self, repository: Repository) -> None:
        self._append(f"-{repository.index_dir.name}\n")

    def _append(self, lines: str) -> None:
        with suppress(OSError), self._path.open("ab") as stream:
            stream.write(lines.encode())


def claimed(index_dir: Path) -> set[str]:
    """The names of the claimed repositories' folders."""
    names: set[str] = set()
    for path in _files(index_dir):
        with suppress(OSError):
            if path.stat().st_size and is_held(path):  # an empty one is about to be held
                names |= listed(path)
    return names


def _files(index_dir: Path) -> list[Path]:
    try:
        return [index_dir / name for name in os.listdir(index_dir) if name.startswith(_PREFIX)]
    except OSError:
        return []
