"""The work of a leader: syncs repositories side by side, each failing alone."""

import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial

import anyio

from acdc_mcp.logs import get_logger
from acdc_mcp.settings import Settings
from acdc_mcp.sources.failures import SyncError, as_sync_error
from acdc_mcp.sources.scratch import remove_abandoned
from acdc_mcp.sync.pool import WorkerPool
from acdc_mcp.sync.queues import Queues
from acdc_mcp.sync.refresh import Refresh
from acdc_mcp.sync.repository import Repository

Observer = Callable[[str, str, int, int], None]
"""Takes a repository's name, then what a `Progress` takes. The last stage is `done` or `failed`."""


class Leader:
    def __init__(self, settings: Settings, workers: WorkerPool, observer: Observer) -> None:
        self._settings = settings
        self._workers = workers
        self._observer = observer
        self._queues = Queues()

    async def sync(self, repository: Repository) -> None:
        """Never raises. The outcome goes to the repository's status, the log and the observer."""
        log, progress = get_logger(repo=repository.name), partial(self._observer, repository.name)
        refresh = Refresh(repository, self._settings, self._workers, self._queues, progress)
        started = time.monotonic()
        try:
            commit = await refresh.run()
        except Exception as error:
            failure = as_sync_error(error)
            repository.record_failure(failure, holds_lock=not repository.remote.problem)
            is_foreseen = isinstance(error, SyncError | OSError)
            log.warning("sync failed", error=failure.reason, cure=failure.cure, exc_info=not is_foreseen)
            progress("failed", 0, 0)
        else:
            duration_ms = round((time.monotonic() - started) * 1000)
            log.info("synced", commit=commit, duration_ms=duration_ms, **refresh.outcome.counts)
            progress("done", refresh.outcome.files_indexed, refresh.outcome.files_indexed)


@asynccontextmanager
async def lead(settings: Settings, observer: Observer) -> AsyncIterator[Leader]:
    """Only under the sync lock."""
    with suppress(OSError):
        await anyio.to_thread.run_sync(remove_abandoned, settings.cache_dir, abandon_on_cancel=True)
    async with WorkerPool() as workers:
        yield Leader(settings, workers, observer)
