"""Linux and macOS."""

import ctypes
import fcntl
import mmap
import os
import resource
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

assert sys.platform != "win32"

EXIT_SIGNALS: tuple[signal.Signals, ...] = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
START_APART: dict[str, Any] = {"start_new_session": True}
"""How to start a child so that it has no terminal to prompt on, and can be ended with all that it starts."""
_MAP_FIXED = 0x10  # on Linux and macOS alike
_libc_mmap = ctypes.CDLL(None, use_errno=True).mmap
_libc_mmap.restype = ctypes.c_void_p
_libc_mmap.argtypes = (ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_long)
_GRACE_SECONDS = 0.1
_GUARD = f"""
exec 3<&0 </dev/null
trap : TERM  # stay, to kill what ignores it
(trap '' TERM; read -r _ <&3; kill -TERM 0; sleep {_GRACE_SECONDS}; kill -KILL 0) >/dev/null 2>&1 &
"$@" 3<&-
status=$?
exec 2>/dev/null  # an old bash, which is the sh of macOS, would add "Killed" to the command's errors
[ $status -le 129 ] || kill -KILL 0  # the command was signalled, and its helpers may live on
kill -KILL $!
wait $!
exit $status
"""


def raise_open_file_limit() -> None:
    """Each running git takes several descriptors, and macOS starts a process with 256."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in (65536, hard, 10240):  # macOS reports no hard limit, yet may refuse more than the last
        with suppress(ValueError, OSError):
            if wanted > soft:
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
                return


def map_file(path: Path) -> mmap.mmap:
    """A read-only map that keeps no descriptor open, so that thousands fit under any limit."""
    with path.open("rb") as stream:
        # For every map of a file, Python keeps a descriptor (until 3.13), and on macOS first flushes the drive's cache.
        # It does neither for an anonymous map. So this makes one, and has the system put the file in its place.
        size = os.fstat(stream.fileno()).st_size
        if not size:
            raise ValueError("cannot map an empty file")
        region = mmap.mmap(-1, size)
        address = ctypes.addressof(ctypes.c_char.from_buffer(region))
        if _libc_mmap(address, size, mmap.PROT_READ, mmap.MAP_SHARED | _MAP_FIXED, stream.fileno(), 0) != address:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), str(path))
        return region


def guarded(argv: Sequence[str]) -> list[str]:
    """A command that runs this one, and ends it with all its children as soon as stdin closes.

    It must be started in a session of its own. A shell does this job because it starts far sooner than Python.
    """
    return ["/bin/sh", "-c", _GUARD, "acdc-mcp", *argv]


def bind_children() -> None:
    """A child that was started apart calls this first, so that what it starts can be ended with it.

    Here its session already does that.
    """


def end_process_tree(pid: int, *, force: bool) -> None:
    """Signals a child that leads its own session, and everything that it started."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL if force else signal.SIGTERM)


def end_own_process_tree() -> None:
    """Ends this session leader and all that it started. SIGTERM comes first, so that git removes its lock files."""
    end_process_tree(os.getpid(), force=False)
    time.sleep(_GRACE_SECONDS)
    end_process_tree(os.getpid(), force=True)


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def hold(path: Path) -> int:
    """Opens a file, creating it, so that `is_held` says so until the descriptor is closed or the process dies."""
    descriptor = os.open(path, os.O_RDONLY | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError:
        os.close(descriptor)
        raise
    return descriptor


def is_held(path: Path) -> bool:
    """Whether a living process has the file from `hold`. It writes nothing, so it works on a full or read-only disk."""
    try:
        with suppress(FileNotFoundError), path.open("rb") as stream:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    return False
