"""Windows. `posix` says what each call is for."""

import mmap
import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

EXIT_SIGNALS: tuple[signal.Signals, ...] = ()  # asyncio cannot receive signals here; a closed stdin ends the server


def raise_open_file_limit() -> None:
    """A map keeps a handle and not a descriptor, and handles have no low limit."""


def map_file(path: Path) -> mmap.mmap:
    with path.open("rb") as stream:
        return mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)


def guarded(argv: Sequence[str]) -> list[str]:
    return [sys.executable, "-P", "-m", "acdc_mcp.system.guard", *argv]


def end_process_tree(pid: int, *, force: bool) -> None:
    """Console programs cannot be asked to end, so both degrees of force are the same."""
    subprocess.run(["taskkill", "/T", "/F", "/PID", str(pid)], stdin=subprocess.DEVNULL, capture_output=True)


def end_own_process_tree() -> None:
    end_process_tree(os.getpid(), force=True)


def sync_folder(folder: Path) -> None:
    """NTFS journals renames, and a folder cannot be opened to sync it."""


def hold(path: Path) -> int:
    return os.open(path, os.O_RDONLY | os.O_CREAT)


@contextmanager
def seize(path: Path) -> Iterator[bool]:
    """A file that any process has open cannot be renamed, even to its own name."""
    try:
        os.rename(path, path)
    except PermissionError:
        yield False
    except FileNotFoundError:
        yield True
    else:
        yield True
