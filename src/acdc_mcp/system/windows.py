"""Windows. `posix` says what each call is for."""

import ctypes
import mmap
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

assert sys.platform == "win32"

EXIT_SIGNALS: tuple[signal.Signals, ...] = ()  # asyncio cannot receive signals here; a closed stdin ends the server
START_APART: dict[str, Any] = {"creationflags": subprocess.CREATE_NO_WINDOW}
_EXTENDED_LIMITS = 9
_KILL_ON_JOB_CLOSE = 0x2000


class _JobLimits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the flags are set."""

    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", ctypes.c_uint32),
        ("working_set", ctypes.c_size_t * 2),
        ("processes", ctypes.c_uint32),
        ("affinity", ctypes.c_size_t),
        ("priorities", ctypes.c_uint32 * 2),
        ("transfers", ctypes.c_uint64 * 6),
        ("memory", ctypes.c_size_t * 4),
    )


def raise_open_file_limit() -> None:
    """A map keeps a handle and not a descriptor, and handles have no low limit."""


def map_file(path: Path) -> mmap.mmap:
    with path.open("rb") as stream:
        return mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)


def guarded(argv: Sequence[str]) -> list[str]:
    return [sys.executable, "-P", "-m", "acdc_mcp.system.guard", *argv]


def bind_children() -> None:
    """Joins a job whose processes all end when its one handle closes, which happens however this process ends."""
    kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    kernel.CreateJobObjectW.restype = kernel.GetCurrentProcess.restype = ctypes.c_void_p
    job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
    limits = _JobLimits(flags=_KILL_ON_JOB_CLOSE)
    if not (
        kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits))
        and kernel.AssignProcessToJobObject(job, ctypes.c_void_p(kernel.GetCurrentProcess()))
    ):
        raise ctypes.WinError(ctypes.get_last_error())


def end_process_tree(pid: int, *, force: bool) -> None:
    """Console programs cannot be asked to end, so both degrees of force are the same. The child's job does the rest."""
    with suppress(OSError):
        os.kill(pid, signal.SIGTERM)


def end_own_process_tree() -> None:
    os._exit(1)


def sync_folder(folder: Path) -> None:
    """NTFS journals renames, and a folder cannot be opened to sync it."""


def hold(path: Path) -> int:
    return os.open(path, os.O_RDONLY | os.O_CREAT)


def is_held(path: Path) -> bool:
    """A file that any process has open cannot be renamed, even to its own name."""
    try:
        with suppress(FileNotFoundError):
            os.rename(path, path)
    except PermissionError:
        return True
    return False
