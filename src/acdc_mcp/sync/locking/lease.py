"""A leader's hold on `sync.lock`, which its tasks share, and which it lends to any instance that asks.

A task is a *writer* while it changes a published clone, index or status. It does its slow work without being one:
waiting for a remote, cloning into a scratch folder, building large segments. When another instance asks for the lock,
no more writers are admitted, and the lock is released once the last has finished.
"""

from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

import anyio

from acdc_mcp.sync.locking.lock import RETRY_SECONDS, ask_for_lock, last_asked, try_lock

_MOST_WRITERS = 8
_SHORTEST_HOLD = 1.0
"""Two busy leaders would otherwise spend their time handing over."""
_HANDOVER_SECONDS = 2 * RETRY_SECONDS


class Lease:
    def __init__(self, cache_dir: Path) -> None:
        self.times_lent = 0
        self._cache_dir = cache_dir
        self._lock: ExitStack | None = None
        self._writers: set[int] = set()
        """Their tasks' ids."""
        self._limiter = anyio.Semaphore(_MOST_WRITERS, fast_acquire=True)
        self._changed_at = 0.0
        """When the lock was last taken or lent."""
        self._asked_at_taking = 0.0
        self._admits_writers = True
        self._error: OSError | None = None
        self._has_retried = anyio.Event()

    def try_take(self) -> bool:
        with ExitStack() as stack:
            if not stack.enter_context(try_lock(self._cache_dir)):
                return False
            self._lock = stack.pop_all()
        self._changed_at, self._asked_at_taking = anyio.current_time(), last_asked(self._cache_dir)
        self._admits_writers = True
        return True

    def release(self) -> None:
        if self._lock:
            self._lock.close()
        self._lock, self._admits_writers = None, False

    @property
    def is_wanted(self) -> bool:
        """Whether another instance or task is waiting for the writers to finish."""
        return not self._admits_writers or self._limiter.statistics().tasks_waiting > 0

    def review(self) -> None:
        """Lends the lock, or takes it back. The leader calls this several times a second."""
        seconds = anyio.current_time() - self._changed_at
        if self._lock:
            if seconds > _SHORTEST_HOLD and last_asked(self._cache_dir) != self._asked_at_taking:
                self._admits_writers = False
            if not self._admits_writers and not self._writers:
                self.release()
                self._changed_at = anyio.current_time()
                self.times_lent += 1
        elif self._has_retried.statistics().tasks_waiting and seconds > _HANDOVER_SECONDS:
            try:
                self._error = None
                if not self.try_take():
                    ask_for_lock(self._cache_dir)
            except OSError as error:
                self._error = error
            self._has_retried.set()
            self._has_retried = anyio.Event()

    @asynccontextmanager
    async def writing(self) -> AsyncIterator[None]:
        """The lock is held for the length of this block, except during `not_writing`."""
        await self._enter()
        try:
            yield
        finally:
            self._leave()

    @asynccontextmanager
    async def not_writing(self) -> AsyncIterator[None]:
        self._leave()
        try:
            yield
        finally:
            await self._enter()

    async def _enter(self) -> None:
        await self._limiter.acquire()
        try:
            while not self._admits_writers:
                await self._has_retried.wait()
                if self._error:
                    raise self._error
        except BaseException:
            self._limiter.release()
            raise
        self._writers.add(anyio.get_current_task().id)

    def _leave(self) -> None:
        if (task := anyio.get_current_task().id) in self._writers:
            self._writers.remove(task)
            self._limiter.release()
