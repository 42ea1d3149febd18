"""Bounds how many calls run at once, and with that the memory and the cores that they can take."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TypeVar

import anyio

from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError

_Result = TypeVar("_Result")
_QUEUE_SECONDS = 5
_STEP_SECONDS = 0.1


class Limiter:
    """Calls get threads of their own, so that the protocol's threads are always free to answer a ping."""

    def __init__(self, running: int = 6, admitted: int = 64, shared: threading.Semaphore | None = None) -> None:
        """With `shared`, a call also needs one of the places that several callers have together."""
        self._refusal = f"Too many calls at once: {running} run at a time. Wait for the others to end, and ask again."
        self._semaphores = [threading.Semaphore(running), *filter(None, [shared])]
        self._threads = anyio.CapacityLimiter(admitted)
        self._room = admitted

    async def run(self, work: Callable[[], _Result], budget: Budget) -> _Result:
        """A call is refused at once if the queue is full, and after a few seconds if it gets no slot."""
        if not self._room:
            raise UsageError(self._refusal)
        self._room -= 1
        try:
            return await anyio.to_thread.run_sync(
                self._in_slot, work, budget, abandon_on_cancel=True, limiter=self._threads
            )
        finally:
            self._room += 1
            budget.cancel()  # a cancelled call leaves its thread behind, and this ends it

    @contextmanager
    def lent(self) -> Iterator[None]:
        """Lets another call use this one's slot, while this one only waits."""
        for each in self._semaphores:
            each.release()
        try:
            yield
        finally:
            for each in self._semaphores:
                each.acquire()

    def _in_slot(self, work: Callable[[], _Result], budget: Budget) -> _Result:
        waited = 0.0
        with ExitStack() as held:
            for each in self._semaphores:
                while not each.acquire(timeout=_STEP_SECONDS):
                    waited += _STEP_SECONDS
                    if waited >= _QUEUE_SECONDS or budget.is_cancelled:
                        raise UsageError(self._refusal)
                held.callback(each.release)
            return work()
