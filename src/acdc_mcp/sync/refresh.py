"""One sync of one repository: the steps in their order, and what is tried when a step fails.

Whenever a step is not within `self._lease.writing()`, another instance may hold the lock and sync this repository.
"""

import time
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial

import anyio

from acdc_mcp.index.folder import DamagedIndexError, OvertakenError, latest_generation
from acdc_mcp.logs import get_logger
from acdc_mcp.settings import Settings
from acdc_mcp.sources.failures import Cause, EmptyRemoteError, GitError, StalledError, SyncError
from acdc_mcp.sources.git.clone import Clone
from acdc_mcp.sources.git.commit import NO_COMMIT, Commit
from acdc_mcp.sources.git.connection import Connection, Progress, Tip
from acdc_mcp.sources.scratch import scratch_folder
from acdc_mcp.sync import changes
from acdc_mcp.sync.indexing import IndexRequest, Outcome, update_index
from acdc_mcp.sync.locking.lease import Lease
from acdc_mcp.sync.repository import Repository
from acdc_mcp.workers.pool import WorkerPool
from acdc_mcp.workers.tasks import beside

_VERIFY_EVERY = 7 * 24 * 3600
_QUICK_PULL_SECONDS = 2
_MOST_RESTARTS = 3


class Refresh:
    def __init__(
        self, repository: Repository, settings: Settings, lease: Lease, workers: WorkerPool, progress: Progress
    ) -> None:
        self.outcome = Outcome()
        self._repository = repository
        self._settings = settings
        self._lease = lease
        self._workers = workers
        self._progress = progress
        self._clone = Clone(repository.clone_dir)
        self._connection = Connection(repository.remote, settings.cache_dir, settings.timeout, progress)
        self._may_lend_lock = True
        self._verifies = False
        self._seen_head: str | None = None
        self._seen_generation = 0

    async def run(self) -> str:
        """Returns the commit that is now indexed."""
        if self._repository.remote.problem:
            raise SyncError(self._repository.remote.problem)
        for _ in range(_MOST_RESTARTS):
            with suppress(OvertakenError):
                return await self._attempt()
            self._may_lend_lock = False
        return await self._attempt()

    async def _attempt(self) -> str:
        repository = self._repository
        async with self._lease.writing():
            repository.record_start()
            self._seen_head, self._seen_generation = self._now_there()
            self._verifies = abs(time.time() - repository.status().verified_at) > _VERIFY_EVERY
            is_sound = not self._verifies and repository.is_unchanged_since_sync()
            commit = repository.status().commit if is_sound else await self._resume()
        try:
            if commit in (None, NO_COMMIT):
                return await self._start_afresh()
            tip = await self._connection.tip()
        except EmptyRemoteError:
            if not repository.remote.is_discovered:  # nobody chose it, so it is no mistake
                raise
            async with self._lease.writing():
                return await self._finish(Tip(NO_COMMIT, "HEAD", ""))
        try:
            if commit != tip.commit:
                return await self._advance(tip)
            async with self._lease.writing():
                return await self._finish(tip)
        except GitError as error:
            if not error.may_be_damage:
                raise
        return await self._start_afresh()

    async def _resume(self) -> str | None:
        """Does what needs no network: mends a damaged or missing index, or ends an update that a killed leader began.

        Returns the clone's commit, if the clone is sound. Another failure must not end the sync, since the remote's
        next commit may be the cure.
        """
        self._repository.record_work()
        self._clone.clear_remains()
        commit = await self._clone.head()
        if commit is None:
            return None
        try:
            # An index that did not come from this clone may be ahead of it.
            await self._index(commit, only_from=self._clone.pinned() or commit)
        except GitError:
            return None
        except OvertakenError:
            raise
        except Exception as error:
            if isinstance(error, StalledError):  # a second try would keep the lock as long again
                raise
            get_logger(repo=self._repository.name).debug("cannot index the clone", error=str(error))
        return commit

    async def _start_afresh(self) -> str:
        repository, remote = self._repository, self._repository.remote
        # A clone that works needs no question first. The question settles how to log in, and explains most failures.
        status = repository.status()
        if remote.ref or (remote.username and not remote.password) or status.error or status.commit == NO_COMMIT:
            await self._connection.tip()
        with scratch_folder(self._settings.cache_dir) as scratch:
            fresh = Clone(scratch / "new")
            try:
                tip = await fresh.create(self._connection)
            except GitError as error:
                if error.may_be_damage:
                    await self._connection.tip()
                raise
            return await self._install(fresh, tip)

    async def _advance(self, tip: Tip) -> str:
        """Pulls into the clone. If that is slow and others are waiting, it pulls into a copy instead."""
        async with self._lease.writing():
            self._check_not_overtaken()
            self._repository.record_work()
            self._clone.clear_remains()
            with anyio.CancelScope() as pull:
                try:
                    async with beside(partial(self._cancel_if_in_the_way, pull)):
                        await self._clone.advance(self._connection, tip)
                finally:
                    self._seen_head = self._clone.stored_head()
            if not pull.cancelled_caught:
                return await self._finish(await self._with_head_of(self._clone, tip))
        with scratch_folder(self._settings.cache_dir) as scratch:
            copy = Clone(scratch / "new")
            async with self._lease.writing():
                self._clone.clear_remains()
                await self._clone.copy_to(copy)
            await copy.advance(self._connection, tip)
            return await self._install(copy, await self._with_head_of(copy, tip))

    async def _cancel_if_in_the_way(self, pull: anyio.CancelScope) -> None:
        await anyio.sleep(_QUICK_PULL_SECONDS)
        while not self._lease.is_wanted:
            await anyio.sleep(0.1)
        pull.cancel()

    @staticmethod
    async def _with_head_of(clone: Clone, tip: Tip) -> Tip:
        """The tip at the commit that was really fetched, since the remote may have moved after it was asked."""
        commit = await clone.head()
        if commit is None:
            raise GitError("the clone has no commit")
        return replace(tip, commit=commit)

    async def _install(self, fresh: Clone, tip: Tip) -> str:
        async with self._lease.writing():
            self._check_not_overtaken()
            self._repository.record_work()
            fresh.take_place_of(self._clone)
            self._seen_head = self._clone.stored_head()
            return await self._finish(tip)

    async def _finish(self, tip: Tip) -> str:
        """Brings the index to the commit at which the clone and the remote now are."""
        self._check_not_overtaken()
        repository = self._repository
        if self._verifies or repository.status().commit != tip.commit or not repository.is_unchanged_since_sync():
            repository.record_work()
            await self._index(tip.commit)
            await self._clone.compact()
        repository.record_success(tip.commit, tip.branch)
        return tip.commit

    def _now_there(self) -> tuple[str | None, int]:
        return self._clone.stored_head(), latest_generation(self._repository.index_dir) or 0

    def _check_not_overtaken(self) -> None:
        """What this sync has fetched may be older than what another one has published meanwhile."""
        if self._now_there() != (self._seen_head, self._seen_generation):
            raise OvertakenError

    async def _index(self, commit: str, only_from: str | None = None) -> None:
        repository, started = self._repository, time.monotonic()
        request = IndexRequest(
            Commit(repository.clone_dir, commit),
            repository.index_dir,
            self._settings.max_file_size,
            self._verifies,
            generation=self._seen_generation,
            only_from=only_from,
        )
        try:
            outcome = await self._update(request)
        except DamagedIndexError:
            outcome = await self._update(replace(request, verify=True))
        if outcome.is_published:
            self._seen_generation += 1
            changes.announce(self._settings.index_dir)
        self._check_not_overtaken()
        if outcome.is_current and commit != NO_COMMIT:
            await self._clone.pin(commit)
        repository.record_index(verified=self._verifies)
        self._verifies = False
        self.outcome += outcome
        if outcome.files_indexed or outcome.files_removed:
            duration_ms = round((time.monotonic() - started) * 1000)
            log = get_logger(repo=repository.name)
            log.info("index updated", commit=commit, duration_ms=duration_ms, **outcome.counts)

    async def _update(self, request: IndexRequest) -> Outcome:
        times_lent = self._lease.times_lent
        try:
            while_building = self._lease.not_writing if self._may_lend_lock else nullcontext
            return await update_index(self._workers, request, self._progress, while_building)
        except Exception as error:
            # An instance that had the lock meanwhile may have deleted the new segments, or replaced the clone.
            if self._lease.times_lent != times_lent:
                raise OvertakenError from error
            if isinstance(error, GitError):  # git only read the clone, whatever its words suggest
                raise GitError(error.reason, cause=Cause.UNKNOWN) from None
            raise
