"""The work of a leader: syncs repositories side by side, the most useful first, each failing alone."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import anyio

from acdc_mcp.logs import get_logger
from acdc_mcp.settings import Settings
from acdc_mcp.sources.failures import SyncError, as_sync_error
from acdc_mcp.sources.git.local import explain
from acdc_mcp.sources.git.program import find_git
from acdc_mcp.sources.scratch import remove_abandoned
from acdc_mcp.sync.locking.claims import open_claims
from acdc_mcp.sync.locking.held_sets import HeldSet
from acdc_mcp.sync.locking.lease import Lease
from acdc_mcp.sync.refresh import Refresh
from acdc_mcp.sync.repository import Repository
from acdc_mcp.workers.pool import WorkerPool

Observer = Callable[[str, str, int, int], None]
"""Takes a repository's name, then what a `Progress` takes. The last stage is `done` or `failed`."""
More = Callable[[Collection[Repository]], Iterable[Repository]]
"""Takes the repositories that a leader has taken on, and gives others that have fallen due."""

_MOST_AT_WORK = 24
"""With more, cloning would run far ahead of indexing, and the first results would come late."""
_MOST_FOR_A_HOST = 16
"""The rest is left for other hosts, so that one which is down delays no other."""
_MOST_OVER_SSH = 8
"""By default, an ssh server drops connections once ten are logging in."""
_REVIEW_EVERY = 0.1
_DAY = 24 * 3600


def in_order(repositories: Iterable[Repository]) -> list[Repository]:
    """What has been failing comes last. Before that, small and recently pushed ones lead."""
    now = time.time()

    def rank(repository: Repository) -> tuple[bool, float]:
        days_unchanged = max(0, now - repository.remote.pushed_at) / _DAY
        return repository.failures > 0, (repository.remote.size + (1 << 20)) * (days_unchanged + 30)

    return sorted(repositories, key=rank)


@dataclass(eq=False)
class _HostQueue:
    waiting: deque[Repository] = field(default_factory=deque)
    at_work: int = 0

    def can_start(self) -> bool:
        if not self.waiting:
            return False
        is_ssh = not self.waiting[0].remote.url.startswith(("http://", "https://", "git://", "file:"))
        most = _MOST_OVER_SSH if is_ssh else _MOST_FOR_A_HOST
        return self.at_work < most + self.waiting[0].is_check_pending  # a call's own request gets one more place


class Leader:
    def __init__(self, settings: Settings, lease: Lease, workers: WorkerPool, observer: Observer) -> None:
        self._settings = settings
        self._lease = lease
        self._workers = workers
        self._observer = observer
        self._claims: HeldSet | None = None
        self._taken_on: set[Repository] = set()
        self._queues: dict[str, _HostQueue] = defaultdict(_HostQueue)
        self._has_room = anyio.Event()

    async def run(self, due: Iterable[Repository], more: More = lambda taken_on: ()) -> None:
        """Call it with the lock taken. It returns when nothing is left to do."""
        with open_claims(self._settings.index_dir) as self._claims:
            self._take_on(due)
            await anyio.to_thread.run_sync(self._prepare, abandon_on_cancel=True)
            next_review = 0.0
            async with anyio.create_task_group() as tasks:
                while self._taken_on:
                    if anyio.current_time() >= next_review:
                        next_review = anyio.current_time() + _REVIEW_EVERY
                        self._take_on(more(self._taken_on))
                        self._lease.review()
                    while queue := self._next_queue():
                        queue.at_work += 1
                        tasks.start_soon(self._sync_and_release, queue.waiting.popleft(), queue)
                    self._has_room = anyio.Event()
                    with anyio.move_on_after(next_review - anyio.current_time()):
                        await self._has_room.wait()

    def _prepare(self) -> None:
        remove_abandoned(self._settings.cache_dir)
        with suppress(SyncError):  # each repository reports it
            find_git(afresh=True)

    def _take_on(self, repositories: Iterable[Repository]) -> None:
        new = in_order(repositories)
        self._taken_on.update(new)
        if new and self._claims:
            self._claims.add(each.folder for each in new)
        for repository in new:
            is_local = repository.remote.url.startswith("file:")
            self._queues["" if is_local else repository.remote.base.partition("/")[0]].waiting.append(repository)
        for queue in self._queues.values():
            queue.waiting = deque(sorted(queue.waiting, key=lambda each: not each.is_check_pending))

    def _next_queue(self) -> _HostQueue | None:
        """The host with the least at work, among those that have room for more."""
        if sum(queue.at_work for queue in self._queues.values()) >= _MOST_AT_WORK:
            return None
        return min(filter(_HostQueue.can_start, self._queues.values()), key=lambda queue: queue.at_work, default=None)

    async def _sync_and_release(self, repository: Repository, queue: _HostQueue) -> None:
        await self._sync(repository)
        queue.at_work -= 1
        if self._claims:
            self._claims.remove(repository.folder)
        self._taken_on.remove(repository)
        self._has_room.set()

    async def _sync(self, repository: Repository) -> None:
        """Never raises. The outcome goes to the repository's status, the log and the observer."""
        log, progress = get_logger(repo=repository.name), partial(self._observer, repository.name)
        refresh = Refresh(repository, self._settings, self._lease, self._workers, progress)
        started = time.monotonic()
        try:
            commit = await refresh.run()
        except Exception as error:
            failure = explain(repository.remote, as_sync_error(error))
            repository.record_failure(failure)
            is_foreseen = isinstance(error, SyncError | OSError)
            if not repository.remote.problem:
                with suppress(OSError):
                    async with self._lease.writing():
                        repository.share_failure()
            log.warning("sync failed", error=failure.reason, cure=failure.cure, exc_info=not is_foreseen)
            progress("failed", 0, 0)
        else:
            duration_ms = round((time.monotonic() - started) * 1000)
            log.info("synced", commit=commit, duration_ms=duration_ms, **refresh.outcome.counts)
            progress("done", refresh.outcome.files_indexed, refresh.outcome.files_indexed)


async def lead(
    settings: Settings, lease: Lease, due: Iterable[Repository], observer: Observer, more: More = lambda taken_on: ()
) -> None:
    """Call it with the lock taken. The workers end, and then the lock is released."""
    try:
        async with WorkerPool(settings.timeout) as workers:
            await Leader(settings, lease, workers, observer).run(due, more)
    finally:
        lease.release()
