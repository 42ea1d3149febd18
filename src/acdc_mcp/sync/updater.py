"""Decides which of the instances that share a cache does the syncing, for a server and for a command."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import anyio

from acdc_mcp.logs import get_logger
from acdc_mcp.settings import Settings
from acdc_mcp.sources.failures import STALLED, as_sync_error
from acdc_mcp.sync.leader import Observer, lead
from acdc_mcp.sync.locking.claims import claimed
from acdc_mcp.sync.locking.lease import Lease
from acdc_mcp.sync.locking.lock import RETRY_SECONDS, ask_for_lock
from acdc_mcp.sync.repository import Repository
from acdc_mcp.sync.repository_list import RepositoryList
from acdc_mcp.sync.schedule import Schedule
from acdc_mcp.sync.stand_ins import work_around_paused_leader

_BRIEF_PATIENCE = 3
_SILENCE_REMEMBERED = 600


class Updater:
    def __init__(self, settings: Settings, repositories: RepositoryList) -> None:
        self._settings = settings
        self.repositories = repositories
        self._schedule = Schedule(settings, repositories)
        self._has_started = False
        self._refusals = 0
        """How often in a row the lock was found taken."""

    async def run(self) -> None:
        """Never returns, and never raises."""
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self.repositories.keep_fresh)
            while True:
                try:
                    await self._try_to_lead()
                except Exception as error:
                    self._fail_all(error)
                await anyio.sleep(RETRY_SECONDS)

    async def _try_to_lead(self) -> None:
        is_any_due = any(self._schedule.due(afresh=self._refusals == 1))  # the holder may have claimed it all
        is_starting = not self._has_started and any(not each.remote.problem for each in self.repositories.current)
        if not (is_any_due or is_starting):
            self._refusals = 0
            return
        self._has_started = True
        lease = Lease(self._settings.cache_dir)
        is_held = lease.try_take()
        self._refusals = 0 if is_held else self._refusals + 1
        try:
            if is_starting:
                get_logger().info("started", role="leader" if is_held else "searcher")
            if not is_held:
                if self._refusals > 1:
                    ask_for_lock(self._settings.cache_dir)
                    await work_around_paused_leader(self._settings, self._schedule.due, lambda *progress: None)
            elif due := list(self._schedule.due(afresh=True)):  # the last leader may have done some meanwhile
                await lead(self._settings, lease, due, lambda *progress: None, self._schedule.due)
        finally:
            lease.release()

    def _fail_all(self, error: Exception) -> None:
        failure = as_sync_error(error)
        for repository in list(self._schedule.due()):
            repository.record_start()
            repository.record_failure(failure)
        is_foreseen = isinstance(error, OSError)
        get_logger().error("cannot sync", error=failure.reason, cure=failure.cure, exc_info=not is_foreseen)


async def sync_once(
    settings: Settings, repositories: Sequence[Repository], observer: Observer, on_wait: Callable[[], None]
) -> None:
    """Syncs these repositories whether or not they are due. It waits for the lock, and for another's work on them."""
    waiting = list(repositories)
    while waiting := await _sync_unclaimed(settings, waiting, observer):
        on_wait()
        await anyio.sleep(RETRY_SECONDS)


async def sync_briefly(
    settings: Settings, missing: Sequence[Repository], observer: Observer, on_wait: Callable[[], None]
) -> None:
    """As `sync_once`, but it waits for no other instance and for no silent remote."""
    brief = replace(settings, timeout=min(settings.timeout, _BRIEF_PATIENCE))
    others_work = claimed(settings.index_dir)
    waiting = [each for each in missing if each.folder not in others_work and not _was_silent(each)]
    last_try = anyio.current_time() + _BRIEF_PATIENCE
    while (waiting := await _sync_unclaimed(brief, waiting, observer)) and anyio.current_time() < last_try:
        await anyio.sleep(RETRY_SECONDS)


def _was_silent(repository: Repository) -> bool:
    status = repository.status()
    return status.error.startswith(STALLED) and abs(time.time() - status.failed_at) < _SILENCE_REMEMBERED


async def _sync_unclaimed(settings: Settings, repositories: list[Repository], observer: Observer) -> list[Repository]:
    """Syncs those that no other leader is working on, if the lock is free. It returns the rest."""
    others_work = claimed(settings.index_dir)
    free = [each for each in repositories if each.folder not in others_work]
    if not free:
        return repositories
    lease = Lease(settings.cache_dir)
    if not lease.try_take():
        ask_for_lock(settings.cache_dir)
        return [] if await work_around_paused_leader(settings, lambda: repositories, observer) else repositories
    await lead(settings, lease, free, observer)
    return [each for each in repositories if each.folder in others_work]
