"""Which repositories a living leader has taken on, so that other instances neither repeat its work nor wait for it.

A claim only saves work. Nothing goes wrong if one is missed, or if the disk has no room for it.
"""

import os
import secrets
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from acdc_mcp import system
from acdc_mcp.sources.scratch import is_held, make_private_folder
from acdc_mcp.sync.locking.lock import PAUSED_SECONDS, heartbeat
from acdc_mcp.sync.repository import Repository
from acdc_mcp.sync.usage import listed
from acdc_mcp.system.stamps import seconds_since_change

_PREFIX = ".acdc-claims-"


class Claims:
    """A held file in the top index folder, which lasts as long as the `with` block. Enter it under the sync lock."""

    def __init__(self, index_dir: Path) -> None:
        self._path = index_dir / f"{_PREFIX}{secrets.token_hex(8)}.{os.getpid()}"
        self._held = ExitStack()

    def __enter__(self) -> "Claims":
        with suppress(OSError):
            make_private_folder(self._path.parent)
            for path in _files(self._path.parent):
                if not is_held(path):
                    path.unlink()
        with suppress(OSError):
            self._held.callback(os.close, system.hold(self._path))
            self._held.enter_context(heartbeat(self._path))
            self._append("\n")
        return self

    def __exit__(self, *exception: object) -> None:
        self._held.close()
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
    """The names of the repositories' folders that a leader is working on. A paused one's claims do not count."""
    names: set[str] = set()
    for path in _held_files(index_dir):
        with suppress(OSError):
            if seconds_since_change(path) < PAUSED_SECONDS:
                names |= listed(path)
    return names


def paused_leader(index_dir: Path) -> str:
    """Its process id, if there is a leader and none is running. Otherwise empty."""
    paths = _held_files(index_dir)
    if not paths or any(seconds_since_change(path) < PAUSED_SECONDS for path in paths):
        return ""
    return min(paths, key=seconds_since_change).suffix.lstrip(".")


def _held_files(index_dir: Path) -> list[Path]:
    held = []
    for path in _files(index_dir):
        with suppress(OSError):
            if path.stat().st_size and is_held(path):  # an empty one is about to be held
                held.append(path)
    return held


def _files(index_dir: Path) -> list[Path]:
    try:
        return [index_dir / name for name in os.listdir(index_dir) if name.startswith(_PREFIX)]
    except OSError:
        return []
