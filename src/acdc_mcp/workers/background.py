"""Runs async work for the threads that answer calls."""

import threading
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from concurrent.futures import Future

    from anyio.from_thread import BlockingPortal


class Background:
    """A server gives the portal to its event loop. A command has none, and starts a loop only once there is work.

    Most commands find every index ready, and importing asyncio would add a fifth to their time.
    """

    def __init__(self, portal: "BlockingPortal | None" = None) -> None:
        self.is_lasting = portal is not None
        """Whether the process stays for more calls, so that upkeep and watching for changes are worth starting."""
        self._portal = portal
        self._own_loop = ExitStack()
        self._lock = threading.Lock()

    def start(self, work: Callable[..., Awaitable[None]], *arguments: Any) -> "Future[None]":
        with self._lock:
            if self._portal is None:
                from anyio.from_thread import start_blocking_portal

                self._portal = self._own_loop.enter_context(start_blocking_portal())
                self._own_loop.callback(self._portal.call, self._portal.stop, True)
        return self._portal.start_task_soon(work, *arguments)

    def part(self) -> "tuple[Background, Callable[[], object]]":
        """A background for work that may have to end before the rest, and the function that ends it."""
        if not (self.is_lasting and self._portal):
            return self, lambda: None
        task, portal = self._portal.start_task(_lend_portal)
        return Background(portal), task.cancel

    def close(self) -> None:
        """Cancels the work of a loop that was started here."""
        self._own_loop.close()


async def _lend_portal(*, task_status: Any) -> None:
    from anyio.from_thread import BlockingPortal

    async with BlockingPortal() as portal:
        task_status.started(portal)
        await portal.sleep_until_stopped()
