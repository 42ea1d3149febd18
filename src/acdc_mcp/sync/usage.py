"""Tells `prune` what is in use, and when each thing was last used.

A thing is a repository's index folder, or an item: `<index or cache folder>/.<kind>/<item>`. Its file `used` has the
time. A process holds one lease file open, which lists what it uses, so a kill frees all of it and thousands of things
cost one descriptor.
"""

import os
import secrets
import threading
import time
from contextlib import suppress
from pathlib import Path

from acdc_mcp import system
from acdc_mcp.settings import Settings
from acdc_mcp.sources.scratch import is_held, make_private_folder

KINDS = ("workspaces", "bundles", "packages", "versions")
USE_MARK = "used"
LINK_MARK = "linked"
"""In a package's item, the path of the working folder that it was made from."""
_LEASES = ".leases"
_RENEW_EVERY = 3600


def hold(settings: Settings, folder: Path, name: str = "") -> None:
    """Keeps `prune` from the folder until `let_go` or the end of this process. `name` is what `prune` calls it.

    Any thread may call it, as often as it likes, and it never raises. The folder need not exist yet.
    """
    _lease(settings.index_dir).hold(folder, name)


def let_go(settings: Settings, folder: Path) -> None:
    _lease(settings.index_dir).let_go(folder)


def renew(settings: Settings) -> None:
    """Keeps the times of all that is held recent, and holds it again if the cache was deleted."""
    _lease(settings.index_dir).renew()


def key_of(folder: Path) -> str:
    """How a lease names the folder. An item that has a folder in both halves of the cache is one item."""
    is_item = folder.parent.name in (f".{kind}" for kind in KINDS)
    return f"{folder.parent.name}/{folder.name}" if is_item else folder.name


def leased(settings: Settings) -> set[str]:
    """The keys in the leases of living processes."""
    keys: set[str] = set()
    for path in (settings.index_dir / _LEASES).glob("*"):
        with suppress(FileNotFoundError):
            if path.stat().st_size and is_held(path):
                keys.update(listed(path))
    return keys


def listed(log: Path) -> set[str]:
    """What remains of a log in which `+key` adds and `-key` removes."""
    signs = {line[1:]: line[:1] for line in log.read_bytes().decode(errors="replace").splitlines()}
    return {key for key, sign in signs.items() if sign == "+"}


class _Lease:
    def __init__(self, index_dir: Path) -> None:
        self._path = index_dir / _LEASES / secrets.token_hex(8)
        self._descriptor: int | None = None
        self._names: dict[Path, str] = {}
        self._marked_at: dict[Path, float] = {}
        self._listed: set[Path] = set()
        self._renewed_at = time.time()
        self._lock = threading.RLock()

    def hold(self, folder: Path, name: str) -> None:
        with self._lock, suppress(OSError):  # a read-only cache cannot be pruned either
            self._names[folder] = name
            if abs(time.time() - self._marked_at.get(folder, 0)) < _RENEW_EVERY:
                return
            if folder not in self._listed:
                self._append(f"+{key_of(folder)}")
                self._listed.add(folder)
            if key_of(folder) == folder.name:  # a repository, whose folder is not published by a rename
                make_private_folder(folder)
            if name:
                (folder / USE_MARK).write_bytes(name.encode(errors="replace"))
            (folder / USE_MARK).touch()
            self._marked_at[folder] = time.time()

    def let_go(self, folder: Path) -> None:
        with self._lock, suppress(OSError):
            self._names.pop(folder, None)
            self._marked_at.pop(folder, None)
            if folder in self._listed:
                self._listed.remove(folder)
                self._append(f"-{key_of(folder)}")

    def renew(self) -> None:
        with self._lock:
            if self._descriptor is not None and not os.fstat(self._descriptor).st_nlink:  # the cache was deleted
                os.close(self._descriptor)
                self._descriptor, self._listed, self._marked_at = None, set(), {}
                self._path = self._path.with_name(secrets.token_hex(8))
            elif len(self._marked_at) == len(self._names) and abs(time.time() - self._renewed_at) < _RENEW_EVERY:
                return
            else:
                self._renewed_at = min(self._marked_at.values(), default=time.time())
            for folder, name in self._names.items():
                self.hold(folder, name)

    def _append(self, line: str) -> None:
        if self._descriptor is None:
            make_private_folder(self._path.parent)
            self._remove_dead_leases()
            self._descriptor = system.hold(self._path)
        with self._path.open("ab") as stream:
            stream.write(f"{line}\n".encode(errors="replace"))

    def _remove_dead_leases(self) -> None:
        for path in self._path.parent.iterdir():
            with suppress(OSError):
                if path.stat().st_size and not is_held(path):  # an empty one is about to be held
                    path.unlink()


_leases: dict[Path, _Lease] = {}


def _lease(index_dir: Path) -> _Lease:
    return _leases.get(index_dir) or _leases.setdefault(index_dir, _Lease(index_dir))
