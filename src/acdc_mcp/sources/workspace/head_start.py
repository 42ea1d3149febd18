"""Stamps a large checkout's tracked files on another core, while a command is still importing its modules."""

import subprocess
import sys
import zlib
from array import array
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from acdc_mcp.sources.failures import SyncError
from acdc_mcp.sources.workspace.checkout import Checkout
from acdc_mcp.system import stamps

_LARGE_INDEX_BYTES = 1 << 20
"""Git's index has this size at about 10,000 files."""

_running: dict[Path, "subprocess.Popen[bytes]"] = {}


def begin(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError, SyncError):  # the scan then does the work itself, and reports any trouble
            if (folder / ".git/index").stat().st_size > _LARGE_INDEX_BYTES:
                git = Checkout(folder, folder, folder / ".git").start_listing_tracked()
                argv = [sys.executable, "-I", "-S", stamps.__file__]
                _running[folder] = subprocess.Popen(
                    argv, cwd=folder, stdin=git.stdout, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
                )


def take(folder: Path, paths: list[bytes]) -> "array[int] | None":
    """The stamps of these paths as they were when the command started. Only the first scan gets them."""
    if (process := _running.pop(folder, None)) is None:
        return None
    output, _ = process.communicate()
    if process.returncode:
        return None
    numbers = array("q", output)
    return numbers[1:] if numbers[0] == zlib.crc32(b"\0".join([*paths, b""])) else None
