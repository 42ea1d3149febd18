"""Linux and macOS."""

import fcntl
import os
import resource
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

EXIT_SIGNALS: tuple[signal.Signals, ...] = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
_GRACE_SECONDS = 0.1


def raise_open_file_limit() -> None:
    """Each mapped segment keeps a descriptor, and macOS starts a process with 256."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in (65536, hard, 10240):  # macOS reports no hard limit, yet may refuse more than the last
        with suppress(ValueError, OSError):
            if wanted > soft:
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
                return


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
    """Opens a file, creating it, so that `seize` fails until the descriptor is closed or the process dies."""
    descriptor = os.open(path, os.O_RDONLY | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError:
        os.close(descriptor)
        raise
    return descriptor


@contextmanager
def seize(path: Path) -> Iterator[bool]:
    """Whether no process holds the file."""
    with path.open("ab") as stream:
        try:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            yield False
        else:
            yield True
