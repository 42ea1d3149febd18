"""The packages that the workspaces have installed. Work goes on in the background; a call takes the last list."""

import threading
import time
from collections import deque
from collections.abc import Set
from contextlib import suppress
from dataclasses import replace
from operator import is_

import anyio

from acdc_mcp.library.collections.workspaces import Workspaces
from acdc_mcp.logs import get_logger
from acdc_mcp.packages.installs import Install, Installs, ManifestPaths
from acdc_mcp.packages.listing import PackageListing, listing_of
from acdc_mcp.packages.projects import manifests_among
from acdc_mcp.packages.store import Stored
from acdc_mcp.settings import Settings
from acdc_mcp.sources.entries import Collection, Listing
from acdc_mcp.sources.failures import SyncError, as_sync_error
from acdc_mcp.sources.scratch import remove_abandoned
from acdc_mcp.workers.background import Background
from acdc_mcp.workers.pool import WorkerPool

_TICK_SECONDS = 0.5
_IDLE_SHARE = 0.002
"""The share of a core for watching what the package managers write. The sweep over all files gets as much again."""
_CALL_PATIENCE = 2
"""Seconds that one call waits to learn the packages of a project that is new to us."""
_RETRY_SECONDS = 30
_PENDING = "Looking for installed packages"


class Packages(Collection):
    def __init__(self, settings: Settings, workspaces: Workspaces, background: Background) -> None:
        self._workspaces = workspaces.all if settings.workspace_dependencies else []
        self.installs = Installs(settings)
        self._paths: list[Set[str]] = []
        self._manifests: ManifestPaths = {}
        self._surveyed: ManifestPaths = self._manifests
        """The manifests that the listing is of."""
        self._listing = PackageListing()
        self._pending = PackageListing(pending=_PENDING)
        self._awaited: ManifestPaths = {}
        self._listed_changes = 0
        self._has_listed = threading.Condition()
        self._is_wanted = threading.Event()
        self._touched: deque[Install] = deque()
        self._poll_at = self._sweep_at = 0.0
        self._is_indexing = False
        self._background = background
        self._is_following = False
        if self._workspaces and background.is_lasting:
            self._start_following()

    def listing(self) -> Listing:
        if not self._find_projects():
            return self._pending
        if self._workspaces and not self._is_following:
            self._look_at_once()
        if self._surveyed is not self._manifests and self._awaited is not self._manifests:
            self._awaited = self._manifests
            self._is_wanted.set()
            with self._has_listed:
                self._has_listed.wait_for(lambda: self._surveyed is self._manifests, _CALL_PATIENCE)
        return self._listing if self._surveyed is self._manifests else self._pending

    def _look_at_once(self) -> None:
        """A command looks by itself, and follows the installs in the background only if some need indexing."""
        with suppress(Exception):  # the background meets the same trouble, and reports it
            if self._surveyed is not self._manifests:
                self.installs.survey(self._manifests)
                self._publish(self._manifests)
            if not self.installs.due():
                return
        self._start_following()

    def _start_following(self) -> None:
        self._is_following = True
        self._background.start(self._run)

    def recheck(self) -> None:
        self.installs.check_indexes()
        self._publish()

    def _find_projects(self) -> bool:
        """False until the user's own code has been indexed, which comes first."""
        if not all(workspace.is_ready for workspace in self._workspaces):
            return False
        with self._has_listed:
            paths = [workspace.paths() for workspace in self._workspaces]
            if len(paths) != len(self._paths) or not all(map(is_, paths, self._paths)):
                roots = [workspace.root for workspace in self._workspaces]
                manifests: ManifestPaths = dict(zip(roots, map(manifests_among, paths), strict=True))
                self._paths = paths
                self._manifests = self._manifests if manifests == self._manifests else manifests
        return True

    async def _run(self) -> None:
        """Never raises, since that would end the server."""
        while True:
            try:
                await self._follow()
            except Exception as error:
                get_logger().warning("following the installed packages failed", exc_info=True)
                cause = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
                note = f"Installed packages may be missing or out of date: {as_sync_error(cause).reason}."
                self._show(replace(self._listing, notes=[note]), self._manifests)
                await anyio.sleep(_RETRY_SECONDS)
                self.installs.reset()

    async def _follow(self) -> None:
        """Looks for changes for ever. Indexing and listening for events go on beside that."""
        listening, heard_changes = anyio.CancelScope(), 0
        async with anyio.create_task_group() as tasks:
            while True:
                changes = self.installs.changes
                await anyio.to_thread.run_sync(self._look, abandon_on_cancel=True)
                if not self._is_indexing and self.installs.due():
                    self._is_indexing = True
                    tasks.start_soon(self._index)
                if heard_changes != changes == self.installs.changes and not self._is_indexing:
                    listening.cancel()  # since folders may have come and gone
                    listening, heard_changes = anyio.CancelScope(), changes
                    tasks.start_soon(self._listen, listening)

    def _look(self) -> None:
        installs = self.installs
        self._is_wanted.wait(_TICK_SECONDS if self._surveyed else _TICK_SECONDS / 10)
        self._is_wanted.clear()
        if not self._surveyed and not self._find_projects():
            return
        manifests = self._manifests
        if manifests is not self._surveyed or self._is_survey_outdated():
            installs.survey(manifests)
        installs.check({self._touched.popleft() for _ in range(len(self._touched))})
        self._sweep()
        self._publish(manifests)

    def _is_survey_outdated(self) -> bool:
        if time.monotonic() < self._poll_at:
            return False
        started = time.thread_time()
        is_outdated = self.installs.is_outdated()
        self._poll_at = time.monotonic() + (time.thread_time() - started) / _IDLE_SHARE
        return is_outdated

    def _sweep(self) -> None:
        self._sweep_at = max(self._sweep_at, time.monotonic() - _TICK_SECONDS)
        while (started := time.monotonic()) > self._sweep_at and (install := self.installs.next_to_sweep()):
            if self.installs.check({install}):
                break  # that was work, and no idle look
            self._sweep_at += (time.monotonic() - started) / _IDLE_SHARE

    def _publish(self, manifests: ManifestPaths | None = None) -> None:
        with self.installs.lock:
            if self._listed_changes != self.installs.changes:
                self._listed_changes = self.installs.changes
                names = {workspace.root: workspace.name for workspace in self._workspaces}
                self._show(listing_of(self.installs, names), manifests or self._surveyed)

    def _show(self, listing: PackageListing, manifests: ManifestPaths) -> None:
        with self._has_listed:
            if listing != self._listing:
                self._listing, self._pending = listing, replace(listing, pending=_PENDING)
            self._surveyed = manifests
            self._has_listed.notify_all()

    async def _listen(self, scope: "anyio.CancelScope") -> None:
        from acdc_mcp.packages.events import touched_installs

        with scope:
            try:
                async for installs in touched_installs(list(self.installs.all.values())):
                    self._touched.extend(installs)
            except (OSError, RuntimeError) as error:
                get_logger().info("no file events, so a patched package is noticed later", error=str(error))

    async def _index(self) -> None:
        built = reused = 0

        async def work(workers: WorkerPool) -> None:
            nonlocal built, reused
            while batch := await anyio.to_thread.run_sync(self.installs.take_batch):
                outcomes = await self._store(workers, batch)
                built += sum(isinstance(each, Stored) and each.is_new for each in outcomes)
                reused += sum(isinstance(each, Stored) and not each.is_new for each in outcomes)
                await anyio.to_thread.run_sync(self.installs.record, batch, outcomes)
                await anyio.to_thread.run_sync(self._publish)

        try:
            await anyio.to_thread.run_sync(remove_abandoned, self.installs.store.folder)
            async with WorkerPool() as workers, anyio.create_task_group() as tasks:
                for _ in range(workers.size):
                    tasks.start_soon(work, workers)
        finally:
            self._is_indexing = False
        get_logger().info("packages indexed", built=built, reused=reused)

    async def _store(self, workers: WorkerPool, batch: list[Install]) -> list[Stored | SyncError]:
        job, packages = "acdc_mcp.packages.store:store_packages", [install.package for install in batch]
        try:
            outcomes: list[Stored | SyncError] = await workers.call(job, self.installs.store, packages)
        except Exception as error:
            get_logger().warning("indexing packages failed", exc_info=True)
            return [as_sync_error(error)] * len(batch)
        return outcomes
