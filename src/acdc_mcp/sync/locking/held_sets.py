"""A set of names that one process writes and the others read, and that counts only for as long as its writer lives.

It is a file that the writer holds open, so a kill frees all of it. A line `+name` adds, and `-name` removes.
"""

import os
import secrets
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from acdc_mcp import system
from acdc_mcp.sources.scratch import make_private_folder


class HeldSet:
    def __init__(self, folder: Path, prefix: str = "") -> None:
        """It also deletes the sets of processes that have ended. The file's name ends with this one's id."""
        make_private_folder(folder)
        for path in folder.glob(f"{prefix}*"):
            with suppress(OSError):
                if path.stat().st_size and not system.is_held(path):  # an empty one is about to be held
                    path.unlink()
        self.path = folder / f"{prefix}{secrets.token_hex(8)}.{os.getpid()}"
        self._descriptor = system.hold(self.path)
        self._append("\n")

    @property
    def is_deleted(self) -> bool:
        return not os.fstat(self._descriptor).st_nlink

    def add(self, names: Iterable[str]) -> None:
        self._append("".join(f"+{name}\n" for name in names))

    def remove(self, name: str) -> None:
        self._append(f"-{name}\n")

    def close(self) -> None:
        os.close(self._descriptor)
        with suppress(OSError):
            self.path.unlink()

    def _append(self, lines: str) -> None:
        with suppress(OSError), self.path.open("ab") as stream:  # a full disk must not stop the work that frees it
            stream.write(lines.encode(errors="replace"))


def held_sets(folder: Path, prefix: str = "") -> dict[Path, set[str]]:
    """The sets of the processes that are alive, by their files."""
    sets = {}
    for path in folder.glob(f"{prefix}*"):
        with suppress(OSError):
            if path.stat().st_size and system.is_held(path):
                signs = {line[1:]: line[:1] for line in path.read_bytes().decode(errors="replace").splitlines()}
                sets[path] = {name for name, sign in signs.items() if sign == "+"}
    return sets
