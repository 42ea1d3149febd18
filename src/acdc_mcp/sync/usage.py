"""Tells `prune` what is in use, and when each thing was last used.

A thing is a repository's index folder, or an item: `<index or cache folder>/.<kind>/<item>`. Its file `used` has the
time. A process lists what it uses in one `HeldSet`, so thousands of things cost one descriptor.
"""

import threading
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from acdc_mcp.settings import Settings
from acdc_mcp.sources.scratch import make_private_folder
from acdc_mcp.sync.locking.held_sets import HeldSet, held_sets
from acdc_mcp.system import disk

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
    _holdings(settings.index_dir).hold(folder, name)


def let_go(settings: Settings, folder: Path) -> None:
    _holdings(settings.index_dir).let_go(folder)


def renew(settings: Settings) -> None:
    """Keeps the times of all that is held recent, and holds it again if the cache was deleted."""
    _holdings(settings.index_dir).renew()


def last_use(folder: Path) -> float:
    return disk.changed_at(folder / USE_MARK) or disk.changed_at(folder)


def key_of(folder: Path) -> str:
    """How other processes know the folder. An item that has a folder in both halves of the cache is one item."""
    is_item = folder.parent.name in (f".{kind}" for kind in KINDS)
    return f"{folder.parent.name}/{folder.name}" if is_item else folder.name


def leased(settings: Settings) -> set[str]:
    """The keys of all that living processes hold."""
    return set().union(*held_sets(settings.index_dir / _LEASES).values())


class _Holdings:
    """What this process holds in one cache."""

    def __init__(self, index_dir: Path) -> None:
        self._folder = index_dir / _LEASES
        self._keys: HeldSet | None = None
        self._names: dict[Path, str] = {}
        self._marked_at: dict[Path, float] = {}
        self._listed: set[Path] = set()
        self._lock = threading.RLock()

    def hold(self, folder: Path, name: str) -> None:
        with self._lock, suppress(OSError):  # a read-only cache cannot be pruned either
            self._names[folder] = name
            if abs(time.time() - self._marked_at.get(folder, 0)) < _RENEW_EVERY:
                return
            self._keys = self._keys or HeldSet(self._folder)
            if folder not in self._listed:
                self._keys.add([key_of(folder)])
                self._listed.add(folder)
            if key_of(folder) == folder.name:  # a repository, whose folder is not published by a rename
                make_private_folder(folder)
            with (folder / USE_MARK).open("a+b") as mark:  # to rewrite a file is slow, and a command holds hundreds
                mark.seek(0)
                if name and mark.read() != (text := name.encode(errors="replace")):
                    mark.truncate(0)
                    mark.write(text)
            (folder / USE_MARK).touch()
            self._marked_at[folder] = time.time()

    def let_go(self, folder: Path) -> None:
        with self._lock:
            self._names.pop(folder, None)
            self._marked_at.pop(folder, None)
            if self._keys and folder in self._listed:
                self._listed.remove(folder)
                self._keys.remove(key_of(folder))

    def renew(self) -> None:
        with self._lock:
            if self._keys and self._keys.is_deleted:  # with the whole cache
                self._keys.close()
                self._keys, self._listed, self._marked_at = None, set(), {}
            for folder, name in self._names.items():
                self.hold(folder, name)


@cache
def _holdings(index_dir: Path) -> _Holdings:
    return _Holdings(index_dir)
