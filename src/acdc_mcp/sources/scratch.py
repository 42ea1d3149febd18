"""Folders in which something is built before one rename publishes it."""

import os
import secrets
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from acdc_mcp import system
from acdc_mcp.system.disk import remove_tree, replace

_TRASH_PREFIX = ".acdc-scratch-"
"""A folder of such a name is on its way out, so anybody may delete it."""
_PREFIX = ".acdc-aside-"
_HELD, _BEGUN = "held", "begun"
_SETUP_SECONDS = 60


def make_private_folder(path: Path) -> None:
    """Makes the folder and its parents for this account alone, since the cache holds private code."""
    if not path.is_dir():
        make_private_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A folder that nobody deletes while the block runs, with or without the sync lock. Build in a subfolder of it."""
    make_private_folder(parent)
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
    try:
        descriptor = system.hold(folder / _HELD)
        try:
            (folder / _BEGUN).touch()
            yield folder
        finally:
            os.close(descriptor)
    finally:
        remove_tree(folder)


def remove_abandoned(parent: Path) -> None:
    """Deletes what killed processes left in the folder. For the folder of the clones, only under the sync lock."""
    for folder in _named(parent, _TRASH_PREFIX):
        remove_tree(folder)
    for folder in _named(parent, _PREFIX):
        if not _is_in_use(folder):
            remove_tree(folder)


def _named(parent: Path, prefix: str) -> list[Path]:
    try:
        return [parent / name for name in os.listdir(parent) if name.startswith(prefix)]
    except OSError:
        return []


def _is_in_use(folder: Path) -> bool:
    """A new folder counts as in use until its owner has locked it, since testing the lock could make that fail."""
    try:
        if (folder / _BEGUN).exists():
            return system.is_held(folder / _HELD)
        return abs(time.time() - folder.stat().st_mtime) < _SETUP_SECONDS
    except OSError:
        return False


def discard(folder: Path) -> None:
    """Deletes a published folder so that nobody finds half of it. This needs no free space and no free inode."""
    with suppress(FileNotFoundError):
        trash = folder.with_name(_TRASH_PREFIX + secrets.token_hex(6))
        replace(folder, trash)
        remove_tree(trash)


def publish(built: Path, folder: Path) -> None:
    """Renames a finished folder into place. If another process has put the same there first, that is as good."""
    try:
        replace(built, folder)
    except OSError:
        if not folder.exists():
            raise
