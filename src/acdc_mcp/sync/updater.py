"""Decides when each repository is synced, and by which of the instances that share a cache."""

import time
from collections.abc import Callable, Sequence

import anyio

from acdc_mcp.index.folder import RULES
from acdc_mcp.logs import get_logger
from acdc_mcp.settings import Settings
from acdc_mcp.sources.failures import as_sync_error
from acdc_mcp.sync import changes, usage
from acdc_mcp.sync.leader import Observer, lead
from acdc_mcp.sync.lock import RETRY_SECONDS, try_lock, wait_for_lock
from acdc_mcp.sync.repository import Repository
from acdc_mcp.sync.repository_list import RepositoryList

_LONGEST_NAP = 3.0
"""Due times are on the wall clock, which runs on while a laptop sleeps; timers do not. So the loop looks often."""
_LONGEST_BACK_OFF = 600
_LONGEST_LEAD = 120
"""After this many seconds a leader starts nothing new, so that instances with other lists get their turn."""


def is_due(repository: Repository, settings: Settings, now: float) -> bool:
    if repository.remote.problem:
        return False
    if repository.is_check_pending:
        return True
    if repository.failures and repository.failed_at > repository.damaged_at:  # new damage is mended without the network
        back_off = min(2.0 ** min(repository.failures, 20), _LONGEST_BACK_OFF, max(1, settings.update_interval / 2))
        if 0 <= now - repository.failed_at < back_off:
            return False
    status = repository.status()
    if status.is_syncing or status.rules < RULES or not repository.has_index():
        return True
    is_recent = -60 < now - status.checked_at < settings.update_interval  # a clock may have been set back
    return settings.auto_update and (
        not is_recent or bool(status.error) or status.max_file_size < settings.max_file_size
    )


class Updater:
    def __init__(self, settings: Settings, repositories: RepositoryList) -> None:
        self._settings = settings
        self.repositories = repositories

    async def run(self) -> None:
        """Never returns, and never raises."""
        for repository in self.repositories.current:
            if repository.remote.problem:
                get_logger(repo=repository.name).warning("bad URL", error=repository.remote.problem)
        is_starting = True
        while True:
            wake_ups = changes.wake_ups()
            try:
                is_waiting = await self._try_to_lead(is_starting)
            except Exception as error:
                is_waiting = False
                self._fail_all(error, is_starting)
            is_starting = False
            with anyio.move_on_after(
                RETRY_SECONDS if is_waiting else min(_LONGEST_NAP, self._settings.update_interval / 4)
            ):
                while changes.wake_ups() == wake_ups:
                    await anyio.sleep(0.1)

    def _due(self, is_starting: bool) -> list[Repository]:
        now = time.time()
        usable = (each for each in self.repositories.current if not each.remote.problem)
        return [each for each in usable if is_starting or is_due(each, self._settings, now)]

    async def _try_to_lead(self, is_starting: bool) -> bool:
        """Whether something is due while another instance holds the lock."""
        for repository in self.repositories.current:
            repository.mark_use()
        usage.renew(self._settings)
        if not self._due(is_starting):
            return False
        with try_lock(self._settings.cache_dir) as is_held:
            if is_starting:
                get_logger().info("started", role="leader" if is_held else "searcher")
            if is_held:
                await self._lead(self._due(is_starting))  # the last leader may have done some meanwhile
        return not is_held

    async def _lead(self, due: list[Repository]) -> None:
        """While slow repositories keep the lock held, the others that fall due join in."""
        running: set[Repository] = set()
        is_finished = anyio.Event()
        last_call = anyio.current_time() + _LONGEST_LEAD

        async def sync(repository: Repository) -> None:
            await leader.sync(repository)
            running.remove(repository)
            if not running:
                is_finished.set()

        async with lead(self._settings, lambda *progress: None) as leader, anyio.create_task_group() as tasks:
            while due or running:
                for repository in due:
                    running.add(repository)
                    tasks.start_soon(sync, repository)
                with anyio.move_on_after(0.5):
                    await is_finished.wait()
                is_open = running and anyio.current_time() < last_call
                due = [each for each in self._due(False) if each not in running] if is_open else []

    def _fail_all(self, error: Exception, is_starting: bool) -> None:
        failure = as_sync_error(error)
        for repository in self._due(is_starting):
            repository.record_failure(failure, holds_lock=False)
        is_foreseen = isinstance(error, OSError)
        get_logger().error("cannot sync", error=failure.reason, cure=failure.cure, exc_info=not is_foreseen)


async def sync_once(
    settings: Settings, repositories: Sequence[Repository], observer: Observer, on_wait: Callable[[], None]
) -> None:
    """Syncs these repositories whether or not they are due, waiting for the lock."""
    async with (
        wait_for_lock(settings.cache_dir, on_wait),
        lead(settings, observer) as leader,
        anyio.create_task_group() as tasks,
    ):
        for repository in repositories:
            tasks.start_soon(leader.sync, repository)
