"""A leader's hold on `sync.lock`, which its tasks share, and which it lends to any instance that knocks.

A task is *inside* while it changes a published clone, index or status. It does its slow work outside: waiting for a
remote, cloning into a scratch folder, building large segments. At a knock, no more tasks are let in, and the lock is
let go once the last has left.
"""

from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

import anyio

from acdc_mcp.sync.locking.lock import RETRY_SECONDS, knock, last_knock, try_lock

_MOST_INSIDE = 8
_SHORTEST_HOLD = 1.0
"""Two busy leaders would otherwise spend their time handing over."""
_LONGEST_HOLD = 120
"""After this the lock is lent unasked, since version 0.1 does not knock."""
_HANDOVER_SECONDS = 2 * RETRY_SECONDS


class Lease:
    def __init__(self, cache_dir: Path) -> None:
        self.times_lent = 0
        self.inside: set[object] = set()
        self.places = anyio.Semaphore(_MOST_INSIDE, fast_acquire=True)
        self._cache_dir = cache_dir
        self._lock: ExitStack | None = None
        self._changed_at = 0.0
        """When the lock was last taken or lent."""
        self._knock_at_taking = 0
        self._is_closed = False
        self._error: OSError | None = None
        self._turn_of_events = anyio.Event()

    def try_take(self) -> bool:
        with ExitStack() as stack:
            if not stack.enter_context(try_lock(self._cache_dir)):
                return False
            self._lock = stack.pop_all()
        self._changed_at, self._knock_at_taking = anyio.current_time(), last_knock(self._cache_dir)
        self._is_closed = False
        return True

    def release(self) -> None:
        if self._lock:
            self._lock.close()
        self._lock, self._is_closed = None, True

    @property
    def is_wanted(self) -> bool:
        """Whether another instance or task is waiting for those inside."""
        return self._is_closed or self.places.statistics().tasks_waiting > 0

    def review(self) -> None:
        """The leader calls this several times a second."""
        seconds = anyio.current_time() - self._changed_at
        if self._lock:
            self._is_closed |= seconds > _SHORTEST_HOLD and last_knock(self._cache_dir) != self._knock_at_taking
            self._is_closed |= seconds > _LONGEST_HOLD
            if self._is_closed and not self.inside:
                self.release()
                self._changed_at = anyio.current_time()
                self.times_lent += 1
        elif self._turn_of_events.statistics().tasks_waiting and seconds > _HANDOVER_SECONDS:
            try:
                self._error = None
                if not self.try_take():
                    knock(self._cache_dir)
            except OSError as error:
                self._error = error
            self._turn_of_events.set()
            self._turn_of_events = anyio.Event()

    async def wait_until_open(self) -> None:
        while self._is_closed:
            await self._turn_of_events.wait()
            if self._error:
                raise self._error


class Place:
    """One task's way in. The lock is held within `async with`, except during `aside`."""

    def __init__(self, lease: Lease) -> None:
        self.lease = lease

    async def __aenter__(self) -> None:
        await self.lease.places.acquire()
        try:
            await self.lease.wait_until_open()
        except BaseException:
            self.lease.places.release()
            raise
        self.lease.inside.add(self)

    async def __aexit__(self, *exception: object) -> None:
        if self in self.lease.inside:
            self.lease.inside.remove(self)
            self.lease.places.release()

    @asynccontextmanager
    async def aside(self) -> AsyncIterator[None]:
        await self.__aexit__()
        try:
            yield
        finally:
            await self.__aenter__()
