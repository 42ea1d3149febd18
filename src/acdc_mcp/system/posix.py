"""Linux and macOS."""

import fcntl
import os
import resource
import signal
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

EXIT_SIGNALS: tuple[signal.Signals, ...] = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
_GRACE_SECONDS = 0.1
_GUARD = f"""
exec 3<&0 </dev/null
trap : TERM  # stay, to kill what ignores it
(trap '' TERM; read -r _ <&3; kill -TERM 0; sleep {_GRACE_SECONDS}; kill -KILL 0) >/dev/null 2>&1 &
"$@" 3<&-
status=$?
[ $status -le 129 ] || kill -KILL 0  # the command was signalled, and its helpers may live on
kill -KILL $!
wait $! 2>/dev/null
exit $status
"""


def raise_open_file_limit() -> None:
    """Each mapped segment keeps a descriptor, and macOS starts a process with 256."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in (65536, hard, 10240):  # macOS reports no hard limit, yet may refuse more than the last
        with suppress(ValueError, OSError):
            if wanted > soft:
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
                return


def guarded(argv: Sequence[str]) -> list[str]:
    """A command that runs this one, and ends it with all its children as soon as stdin closes.

    It must be started in a session of its own. A shell does this job because it starts far sooner than Python.
    """
    return ["/bin/sh", "-c", _GUARD, "acdc-mcp", *argv]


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
