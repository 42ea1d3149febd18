"""The work of a leader: syncs repositories side by side, the most useful first, each failing alone."""

import time
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import partial

import anyio

from acdc_mcp.logs import get_logger
from acdc_mcp.settings import Settings
from acdc_mcp.sources.failures import SyncError, as_sync_error
from acdc_mcp.sources.git.local import explain
from acdc_mcp.sources.git.program import find_git
from acdc_mcp.sources.scratch import remove_abandoned
from acdc_mcp.sync.locking.claims import Claims
from acdc_mcp.sync.locking.lease import Lease, Place
from acdc_mcp.sync.refresh import Refresh
from acdc_mcp.sync.repository import Repository
from acdc_mcp.sync.turns import PLACES, Turns, host_of
from acdc_mcp.workers.pool import WorkerPool

Observer = Callable[[str, str, int, int], None]
"""Takes a repository's name, then what a `Progress` takes. The last stage is `done` or `failed`."""
More = Callable[[Collection[Repository]], Iterable[Repository]]
"""Takes the repositories that a leader has in hand, and gives others that have fallen due."""

_MOST_AT_WORK = PLACES + 8
"""With more, cloning would run far ahead of indexing, and the first results would come late."""
_REVIEW_EVERY = 0.1
_DAY = 24 * 3600


def in_order(repositories: Iterable[Repository]) -> list[Repository]:
    """What was asked for comes first and what has been failing last. Between, small and recently pushed ones lead.

    Hosts take turns, so that one which is down delays no other.
    """
    now = time.time()

    def cost(repository: Repository) -> float:
        days_unchanged = max(0, now - repository.remote.pushed_at) / _DAY
        return (repository.remote.size + (1 << 20)) * (days_unchanged + 30)

    ranks, ahead = {}, Counter[str]()
    for repository in sorted(repositories, key=cost):
        host = host_of(repository.remote)
        ranks[repository] = (not repository.is_check_pending, repository.failures > 0, ahead[host])
        ahead[host] += 1
    return sorted(ranks, key=ranks.__getitem__)


class Leader:
    def __init__(self, settings: Settings, lease: Lease, workers: WorkerPool, observer: Observer) -> None:
        self._settings = settings
        self._lease = lease
        self._workers = workers
        self._observer = observer
        self._turns = Turns()
        self._in_hand: set[Repository] = set()
        self._queue: deque[Repository] = deque()
        self._has_room = anyio.Event()

    async def run(self, due: Iterable[Repository], more: More = lambda in_hand: ()) -> None:
        """Call it with the lock taken. It returns when nothing is left to do."""
        with Claims(self._settings.index_dir) as claims:
            self._take_on(due, claims)
            await anyio.to_thread.run_sync(self._prepare, abandon_on_cancel=True)
            next_review = 0.0
            async with anyio.create_task_group() as tasks:
                while self._in_hand:
                    if anyio.current_time() >= next_review:
                        next_review = anyio.current_time() + _REVIEW_EVERY
                        self._take_on(more(self._in_hand), claims)
                        self._lease.review()
                        self._turns.review(more_will_come=bool(self._queue))
                    while self._queue and self._at_work() < _MOST_AT_WORK:
                        tasks.start_soon(self._see_to, self._queue.popleft(), claims)
                    self._has_room = anyio.Event()
                    with anyio.move_on_after(next_review - anyio.current_time()):
                        await self._has_room.wait()

    def _prepare(self) -> None:
        remove_abandoned(self._settings.cache_dir)
        with suppress(SyncError):  # each repository reports it
            find_git(afresh=True)

    def _take_on(self, repositories: Iterable[Repository], claims: Claims) -> None:
        if new := in_order(repositories):
            claims.add(new)
            self._in_hand.update(new)
            self._queue.extend(new)
        if asked := [each for each in self._queue if each.is_check_pending]:
            self._queue = deque([*asked, *(each for each in self._queue if not each.is_check_pending)])

    def _at_work(self) -> int:
        return len(self._in_hand) - len(self._queue) - self._turns.set_aside

    async def _see_to(self, repository: Repository, claims: Claims) -> None:
        await self._sync(repository)
        claims.remove(repository)
        self._in_hand.remove(repository)
        self._has_room.set()

    async def _sync(self, repository: Repository) -> None:
        """Never raises. The outcome goes to the repository's status, the log and the observer."""
        log, progress = get_logger(repo=repository.name), partial(self._observer, repository.name)
        place = Place(self._lease)
        refresh = Refresh(repository, self._settings, place, self._turns, self._workers, progress)
        started = time.monotonic()
        try:
            commit = await refresh.run()
        except Exception as error:
            failure = explain(repository.remote, as_sync_error(error))
            repository.record_failure(failure)
            is_foreseen = isinstance(error, SyncError | OSError)
            if not repository.remote.problem:
                with suppress(OSError):
                    async with place:
                        repository.share_failure()
            log.warning("sync failed", error=failure.reason, cure=failure.cure, exc_info=not is_foreseen)
            progress("failed", 0, 0)
        else:
            duration_ms = round((time.monotonic() - started) * 1000)
            log.info("synced", commit=commit, duration_ms=duration_ms, **refresh.outcome.counts)
            progress("done", refresh.outcome.files_indexed, refresh.outcome.files_indexed)


async def lead(
    settings: Settings, lease: Lease, due: Iterable[Repository], observer: Observer, more: More = lambda in_hand: ()
) -> None:
    """Call it with the lock taken. The workers end, and then the lock is released."""
    try:
        async with WorkerPool(settings.timeout) as workers:
            await Leader(settings, lease, workers, observer).run(due, more)
    finally:
        lease.release()
