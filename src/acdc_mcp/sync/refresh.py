"""One sync of one repository: the steps in their order, and what is tried when a step fails."""

import time
from contextlib import suppress
from dataclasses import replace

from acdc_mcp.index.folder import DamagedIndexError
from acdc_mcp.logs import get_logger
from acdc_mcp.settings import Settings
from acdc_mcp.sources.failures import GitError, SyncError
from acdc_mcp.sources.git.clone import Clone
from acdc_mcp.sources.git.commit import Commit
from acdc_mcp.sources.git.connection import Connection, Progress, Tip
from acdc_mcp.sync import changes
from acdc_mcp.sync.indexing import IndexRequest, Outcome, update_index
from acdc_mcp.sync.pool import WorkerPool
from acdc_mcp.sync.queues import Queues
from acdc_mcp.sync.repository import Repository

_VERIFY_EVERY = 7 * 24 * 3600


class Refresh:
    def __init__(
        self, repository: Repository, settings: Settings, workers: WorkerPool, queues: Queues, progress: Progress
    ) -> None:
        self.outcome = Outcome()
        self._repository = repository
        self._max_file_size = settings.max_file_size
        self._workers = workers
        self._queues = queues
        self._progress = progress
        self._clone = Clone(repository.clone_dir)
        self._connection = Connection(repository.remote, settings.cache_dir, settings.timeout, progress)

    async def run(self) -> str:
        """Returns the commit that is now indexed."""
        if self._repository.remote.problem:
            raise SyncError(self._repository.remote.problem)
        self._repository.record_start()
        verify = abs(time.time() - self._repository.status().verified_at) > _VERIFY_EVERY
        commit, failure = await self._resume(verify)
        tip = await self._queues.ask(self._connection)
        if commit != tip.commit:
            commit = await (self._advance(tip) if commit else self._start_afresh())
        elif failure:
            raise failure
        self._repository.record_success(tip.branch, self._max_file_size, verified=verify and not failure)
        return commit

    async def _resume(self, verify: bool) -> tuple[str | None, Exception | None]:
        """Does what needs no network: mends a damaged or missing index, or ends an update that a killed leader began.

        Returns the clone's commit, if the clone is sound, and why that could not be indexed. Such a failure must not
        end the sync, since the remote's next commit may be the cure.
        """
        async with self._queues.inspections:
            self._clone.clear_remains()
            await self._clone.shrink()
            commit = await self._clone.head()
        try:
            return await self._index(commit, verify=verify), None
        except GitError:
            return None, None
        except Exception as error:
            return commit, error

    async def _advance(self, tip: Tip) -> str:
        async with self._queues.transfers:
            await self._clone.advance(self._connection, tip)
            commit = await self._clone.head()
        with suppress(GitError):  # the clone is damaged
            commit = await self._index(commit)
            async with self._queues.transfers:
                await self._clone.compact()
            return commit
        return await self._start_afresh()

    async def _start_afresh(self) -> str:
        async with self._queues.transfers:
            await self._clone.replace(self._connection)
            commit = await self._clone.head()
        return await self._index(commit)

    async def _index(self, commit: str | None, *, verify: bool = False) -> str:
        if commit is None:
            raise GitError("the clone has no commit")
        repository, started = self._repository, time.monotonic()
        request = IndexRequest(Commit(repository.clone_dir, commit), repository.index_dir, self._max_file_size, verify)
        try:
            outcome = await update_index(self._workers, request, self._progress)
        except DamagedIndexError:
            outcome = await update_index(self._workers, replace(request, verify=True), self._progress)
        if outcome.is_published:
            changes.announce(repository.index_dir.parent)
            await self._clone.pin(commit)
        repository.record_index()
        repository.record_damage(is_damaged=False)
        self.outcome += outcome
        if outcome.files_indexed or outcome.files_removed:
            duration_ms = round((time.monotonic() - started) * 1000)
            log = get_logger(repo=repository.name)
            log.info("index updated", commit=commit, duration_ms=duration_ms, **outcome.counts)
        return commit
