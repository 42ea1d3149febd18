"""The work of a leader: syncs repositories side by side, each failing alone."""

import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial

import anyio

from acdc_mcp.index.folder import DamagedIndexError
from acdc_mcp.logs import get_logger
from acdc_mcp.settings import Settings
from acdc_mcp.sync.clone import Clone, remove_scratch_folders
from acdc_mcp.sync.failures import GitError, SyncError, as_sync_error
from acdc_mcp.sync.indexing import Order, Outcome, update_index
from acdc_mcp.sync.repository import Repository
from acdc_mcp.sync.upstream import Progress, Tip, Upstream
from acdc_mcp.sync.workers import Workers

Observer = Callable[[str, str, int, int], None]
"""Takes a repository's name, then what a `Progress` takes. The last stage is `done` or `failed`."""

_AT_A_TIME = 4
_FIRST_WORD_SECONDS = 1.5
_VERIFY_EVERY = 7 * 24 * 3600


class Session:
    def __init__(self, settings: Settings, workers: Workers, observer: Observer) -> None:
        self._settings = settings
        self._workers = workers
        self._observer = observer
        self._questions = anyio.Semaphore(_AT_A_TIME)
        self._transfers = anyio.Semaphore(_AT_A_TIME)

    async def sync(self, repository: Repository) -> None:
        """Never raises. The outcome goes to the repository's status, the log and the observer."""
        log, progress = get_logger(repo=repository.name), partial(self._observer, repository.name)
        started = time.monotonic()
        try:
            if repository.remote.problem:
                raise SyncError(repository.remote.problem)
            repository.record_start()
            commit, outcome = await self._sync(repository, progress)
        except Exception as error:
            failure = as_sync_error(error)
            repository.record_failure(failure, holds_lock=not repository.remote.problem)
            is_foreseen = isinstance(error, SyncError | OSError)
            log.warning("sync failed", error=failure.reason, cure=failure.cure, exc_info=not is_foreseen)
            progress("failed", 0, 0)
        else:
            log.info("synced", commit=commit, duration_ms=_milliseconds_since(started), **vars(outcome))
            progress("done", outcome.files_indexed, outcome.files_indexed)

    async def _sync(self, repository: Repository, progress: Progress) -> tuple[str, Outcome]:
        clone = Clone(repository.clone_dir)
        upstream = Upstream(repository.remote, self._settings.cache_dir, self._settings.timeout, progress)
        verify = abs(time.time() - repository.status().verified_at) > _VERIFY_EVERY
        before, repaired = await clone.head(), Outcome()
        if before:
            # First what needs no network: a damaged or missing index, or an update that a killed leader began.
            try:
                repaired = await self._index(repository, before, progress, verify=verify)
            except GitError:
                before = None
        tip = await self._ask(upstream)
        commit, outcome = tip.commit, Outcome()
        if before != tip.commit:
            try:
                commit, outcome = await self._follow(repository, upstream, tip if before else None, progress)
            except _BrokenCloneError:
                commit, outcome = await self._follow(repository, upstream, None, progress)
            await clone.compact()
        repository.record_success(tip.branch, self._settings.max_file_size, verified=verify)
        return commit, Outcome(
            repaired.files_indexed + outcome.files_indexed, repaired.files_removed + outcome.files_removed
        )

    async def _ask(self, upstream: Upstream) -> Tip:
        """Asks for the remote's commit. A remote that stays silent gives up its turn, and waits beside the others."""
        await self._questions.acquire()
        async with anyio.create_task_group() as timer:
            timer.start_soon(self._end_turn)
            try:
                return await upstream.tip()
            except SyncError as error:
                failure = error  # raised outside, where no exception group wraps it
            finally:
                timer.cancel_scope.cancel()
        raise failure

    async def _end_turn(self) -> None:
        try:
            await anyio.sleep(_FIRST_WORD_SECONDS)
        finally:
            self._questions.release()

    async def _follow(
        self, repository: Repository, upstream: Upstream, tip: Tip | None, progress: Progress
    ) -> tuple[str, Outcome]:
        """Moves the clone to the tip, or without one makes a new clone, and indexes the result."""
        clone = Clone(repository.clone_dir)
        async with self._transfers:
            await (clone.advance(upstream, tip) if tip else clone.replace(upstream))
        try:
            commit = await clone.head()
            if commit is None:
                raise GitError("the clone has no commit")
            return commit, await self._index(repository, commit, progress, verify=False)
        except GitError as error:
            raise _BrokenCloneError(error.reason) if tip else error from None

    async def _index(self, repository: Repository, commit: str, progress: Progress, *, verify: bool) -> Outcome:
        started = time.monotonic()
        order = partial(Order, repository.clone_dir, repository.index_dir, commit, self._settings.max_file_size)
        try:
            outcome = await update_index(self._workers, order(verify, self._workers.size), progress)
        except DamagedIndexError:
            outcome = await update_index(self._workers, order(True, self._workers.size), progress)
        repository.is_damaged = False
        if outcome != Outcome():
            log = get_logger(repo=repository.name)
            log.info("index updated", commit=commit, duration_ms=_milliseconds_since(started), **vars(outcome))
        return outcome


class _BrokenCloneError(SyncError):
    """An updated clone cannot give the content of its own commit."""


@asynccontextmanager
async def open_session(settings: Settings, observer: Observer) -> AsyncIterator[Session]:
    """Only under the sync lock."""
    with suppress(OSError):
        await remove_scratch_folders(settings.cache_dir)
    async with Workers() as workers:
        yield Session(settings, workers, observer)


def _milliseconds_since(start: float) -> int:
    return round((time.monotonic() - start) * 1000)
