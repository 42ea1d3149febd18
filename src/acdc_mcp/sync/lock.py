"""`sync.lock`: whoever holds it is the only writer of the cache. The file exists only meanwhile."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

import anyio
from filelock import FileLock, Timeout

from acdc_mcp.sources.scratch import make_private_folder

RETRY_SECONDS = 0.2


@contextmanager
def try_lock(cache_dir: Path) -> Iterator[bool]:
    """Whether the lock was free. A file left by a killed holder means nothing: only the system's lock counts."""
    make_private_folder(cache_dir)
    path = cache_dir / "sync.lock"
    lock = FileLock(path, thread_local=False)  # a fresh one each time, since one object is re-entrant
    try:
        lock.acquire(blocking=False)
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        # In the other order, a process that has just locked this file would overlap one that creates the next.
        with suppress(OSError):
            path.unlink()
        lock.release()


@asynccontextmanager
async def wait_for_lock(cache_dir: Path, on_wait: Callable[[], None]) -> AsyncIterator[None]:
    while True:
        with try_lock(cache_dir) as is_held:
            if is_held:
                yield
                return
        on_wait()
        await anyio.sleep(RETRY_SECONDS)
