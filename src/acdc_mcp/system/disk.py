"""File operations that need more care on Windows than the standard library's plain forms take."""

import os
import shutil
import stat
import sys
import time
from contextlib import suppress
from pathlib import Path

_IS_WINDOWS = sys.platform == "win32"
_BUSY_SECONDS = 2


def find_program(name: str) -> str | None:
    """Its full path. `shutil.which` would look in the current folder too, which may be anybody's project."""
    file = f"{name}.exe" if _IS_WINDOWS else name
    paths = (os.path.join(folder, file) for folder in os.get_exec_path() if os.path.isabs(folder))
    return next(filter(shutil.which, paths), None)


def read_text(path: Path) -> str:
    """The text of a small file, without the spaces around it. It is empty if the file cannot be read."""
    try:
        return path.read_bytes().decode(errors="surrogateescape").strip()
    except (OSError, ValueError):
        return ""


def changed_at(path: Path) -> float:
    """When a file or a folder was last changed, or 0 if it is not there."""
    try:
        return path.stat().st_mtime
    except OSError:
        return 0


def replace(source: Path, target: Path) -> None:
    """Renames a file or folder. Windows refuses while a reader or a virus scanner has either open, so it waits."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while _IS_WINDOWS and time.monotonic() < deadline:
        with suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(0.01)
    return os.replace(source, target)


def remove_file(path: Path) -> None:
    """It may be missing. It may be read-only, as git's packs are, which on Windows stops a plain delete."""
    try:
        path.unlink(missing_ok=True)
    except PermissionError:
        if not _IS_WINDOWS:
            raise
        path.chmod(stat.S_IWRITE)
        path.unlink()


def remove_tree(path: Path) -> None:
    """Deletes as much as it can, read-only files too, and raises nothing."""

    def try_again(failed: object, name: str, error: object) -> None:
        if failed is os.unlink:
            with suppress(OSError):
                remove_file(Path(name))

    shutil.rmtree(path, onerror=try_again)
