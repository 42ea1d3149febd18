"""Background work that calls start and wait for. It goes on after a call gives up, and the next call joins it."""

import threading
import time
from collections.abc import Awaitable, Callable, Hashable

import anyio

from acdc_mcp.errors import UsageError
from acdc_mcp.sources.failures import SyncError, log_failure
from acdc_mcp.sources.git.connection import Progress
from acdc_mcp.workers.background import Background

Work = Callable[[Progress], Awaitable[None]]


class Job:
    def __init__(self, title: str, owner: str) -> None:
        self.title = title
        self.owner = owner
        self.failure: SyncError | None = None
        self.ended_at = 0.0
        self._stage = ""

    def pending(self) -> str:
        """What it is doing, or nothing once it has ended."""
        return "" if self.ended_at else f"{self.title}{self._stage}"

    @property
    def problem(self) -> str:
        """The failure and its cure as a message, or nothing if there is no failure."""
        if self.failure is None:
            return ""
        return f"{self.title} failed: {self.failure.reason.rstrip('.')}. {self.failure.cure}".strip()

    async def run(self, work: Work) -> None:
        try:
            await work(self._report)
        except Exception as error:
            self.failure = log_failure("fetch failed", error, job=self.title)
        except anyio.get_cancelled_exc_class():
            self.failure = SyncError("the server is shutting down")
            raise
        finally:
            self.ended_at = time.monotonic()

    def _report(self, stage: str, done: int, total: int) -> None:
        self._stage = f" ({stage}, {100 * done // max(total, 1)}%)"


class Jobs:
    def __init__(self, background: Background) -> None:
        self._background = background
        self._jobs: dict[Hashable, Job] = {}
        self._lock = threading.Lock()

    def start(self, key: Hashable, title: str, work: Work, owner: str, most_each: int) -> Job:
        """The job of this key, which is started unless it is running. One owner may run `most_each` at once."""
        with self._lock:
            self._jobs = {each: job for each, job in self._jobs.items() if not job.ended_at}
            if key not in self._jobs:
                if sum(job.owner == owner for job in self._jobs.values()) >= most_each:
                    raise UsageError(f"Too many fetches at once: {most_each} run at a time. Ask again shortly.")
                self._jobs[key] = Job(title, owner)
                self._background.start(self._jobs[key].run, work)
            return self._jobs[key]
