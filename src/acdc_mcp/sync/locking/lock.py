"""`sync.lock`: whoever holds it is the only writer of the cache. The file exists only meanwhile."""

import threading
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

import anyio

from acdc_mcp.sources.scratch import make_private_folder
from acdc_mcp.system.disk import changed_at
from acdc_mcp.system.stamps import seconds_since_change, touch

RETRY_SECONDS = 0.2
PAUSED_SECONDS = 4
"""A process that has given no sign of life for this long is taken to be paused."""
_LOCK_FILE = "sync.lock"


@contextmanager
def try_lock(cache_dir: Path, name: str = _LOCK_FILE) -> Iterator[bool]:
    """Whether the lock was free. A file left by a killed holder means nothing: only the system's lock counts."""
    import filelock

    make_private_folder(cache_dir)
    path = cache_dir / name
    lock = filelock.FileLock(path, thread_local=False)  # a fresh one each time, since one object is re-entrant
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        yield False
        return
    try:
        yield True
    finally:
        # In the other order, a process that has just locked this file would overlap one that creates the next.
        with suppress(OSError):
            path.unlink()
        lock.release()


def ask_for_lock(cache_dir: Path) -> None:
    """Asks the holder to lend the lock, by changing the time of its file."""
    touch(cache_dir / _LOCK_FILE)


def last_asked(cache_dir: Path) -> float:
    """0 if the file has gone with the cache. That counts as being asked, since the lock then keeps nobody out."""
    return changed_at(cache_dir / _LOCK_FILE)


@asynccontextmanager
async def wait_for_lock(cache_dir: Path, on_wait: Callable[[], None] = lambda: None) -> AsyncIterator[None]:
    while True:
        with try_lock(cache_dir) as is_held:
            if is_held:
                yield
                return
        ask_for_lock(cache_dir)
        on_wait()
        await anyio.sleep(RETRY_SECONDS)


@asynccontextmanager
async def build_lock(folder: Path, name: str = _LOCK_FILE) -> AsyncIterator[None]:
    """Keeps two instances from doing the same work, unless the one that began is paused.

    It only saves effort, so use it only for work that is built aside and published in one step.
    """
    while True:
        with try_lock(folder, name) as is_held:
            if is_held or seconds_since_change(folder / name) > PAUSED_SECONDS:
                with heartbeat(folder / name):
                    yield
                return
        await anyio.sleep(RETRY_SECONDS)


@contextmanager
def heartbeat(path: Path) -> Iterator[None]:
    """Keeps the file's time recent for the length of the block, by which others see that this process is not paused."""
    is_over = threading.Event()

    def beat() -> None:
        while not is_over.wait(PAUSED_SECONDS / 8):
            touch(path)

    touch(path)
    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        is_over.set()
