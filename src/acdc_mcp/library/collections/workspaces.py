"""The folders that the user is working in. Each call looks at their files, so no edit is ever missed."""

import os
import threading
import time
from collections import Counter
from collections.abc import Sequence, Set
from concurrent.futures import Future
from pathlib import Path

import anyio
from anyio.from_thread import BlockingPortal

from acdc_mcp.library.collections.workspace_store import SavedTree
from acdc_mcp.logs import get_logger
from acdc_mcp.names import Kind, Name
from acdc_mcp.printable import plural, printable, printable_path
from acdc_mcp.settings import Settings
from acdc_mcp.sources.entries import Collection, Entry, Listing, State
from acdc_mcp.sources.failures import SyncError, as_sync_error
from acdc_mcp.sources.local_files import Folder
from acdc_mcp.sync.indexing import IndexRequest, update_index
from acdc_mcp.sync.locking.lock import wait_for_lock
from acdc_mcp.workers.pool import WorkerPool

_MOST_FILES_FOR_EACH_CALL = 20_000
_LAG_SECONDS = 2
"""How old the last look at a larger workspace may be."""
_RETRY_SECONDS = 5
_NO_PATHS: frozenset[str] = frozenset()


class Workspaces(Collection):
    def __init__(self, settings: Settings, portal: BlockingPortal) -> None:
        names = _names_of(settings.workspace)
        self.all = [Workspace(root, names[root], settings, portal) for root in settings.workspace]
        self._listing = Listing()

    def listing(self) -> Listing:
        entries = [workspace.entry() for workspace in self.all]
        if entries != self._listing.entries:
            self._listing = Listing(entries)
        return self._listing


def _names_of(roots: Sequence[Path]) -> dict[Path, Name]:
    """Each folder's own name, with as many of those above it as it takes to tell it from the others."""
    names: dict[Path, Name] = {}
    for depth in range(1, max((len(root.parts) for root in roots), default=0) + 1):
        endings = {root: "/".join(root.parts[-depth:]).lstrip("/") for root in roots}
        counts = Counter(endings.values())
        for root, ending in endings.items():
            if counts[ending] == 1:
                names.setdefault(root, Name(f"workspace/{printable_path(os.fsencode(ending))}", kind=Kind.WORKSPACE))
    return names


class Workspace:
    """Saving takes a lock in the index's own folder, so it never waits for a sync of repositories."""

    def __init__(self, root: Path, name: Name, settings: Settings, portal: BlockingPortal) -> None:
        self.root = root
        self.name = name
        self.is_ready = False
        """Whether the first attempt to index it has ended."""
        self._settings = settings
        self._portal = portal
        self._lock = threading.Lock()
        self._saved: SavedTree | None = None
        self._failure: SyncError | None = None
        self._looked_at = self._failed_at = 0.0
        self._saving: Future[None] = portal.start_task_soon(self._save)

    def paths(self) -> Set[str]:
        """Its files, as of the last look. It is the same object until one comes or goes."""
        return self._saved.tree.paths if self._saved else _NO_PATHS

    def entry(self) -> Entry:
        if not self.is_ready:
            return Entry(self.name, State.INDEXING, is_awaited=True)
        with self._lock:
            try:
                self._look()
            except (SyncError, OSError) as error:
                return self._failed(as_sync_error(error))
            finally:
                self._save_if_due()
            assert self._saved
            return self._entry_of(self._saved)

    def _look(self) -> None:
        if not self.root.is_dir():
            raise SyncError("its folder is gone", "It is searched again as soon as the folder is back.")
        if self._saved is None:
            raise self._failure or SyncError("it could not be opened")
        if not self._saved.checkout.is_current():
            self._saved = SavedTree(self.root, self._settings)
        elif len(self.paths()) > _MOST_FILES_FOR_EACH_CALL and time.monotonic() - self._looked_at < _LAG_SECONDS:
            return
        self._looked_at = time.monotonic()
        self._saved.look()

    def _entry_of(self, saved: SavedTree) -> Entry:
        tree, failure = saved.tree, self._failure
        error = cure = ""
        if tree.unindexed:
            error = f"{plural(len(tree.unindexed), 'new or changed file')} not indexed yet, and not searched"
            error, cure = (f"{error}: {failure.reason}", failure.cure) if failure else (error, "Ask again shortly.")
        return Entry(
            self.name,
            State.STALE if tree.unindexed else State.READY,
            tree.snapshot,
            is_awaited=bool(tree.unindexed) and not failure,
            branch=printable(saved.checkout.branch()),
            error=error,
            cure=cure,
            source=Folder(self.root),
            folders=(saved.index_dir,),
            hides=saved.origins,
            origin=saved.checkout,
        )

    def _failed(self, failure: SyncError) -> Entry:
        return Entry(self.name, State.FAILED, error=failure.reason, cure=failure.cure)

    def _save_if_due(self) -> None:
        is_due = self._saved is None or self._saved.tree.is_worth_saving
        if is_due and self._saving.done() and time.monotonic() - self._failed_at > _RETRY_SECONDS:
            self._saving = self._portal.start_task_soon(self._save)

    async def _save(self) -> None:
        """Never raises. The workers index what differs from the saved index, unless that is little."""
        try:
            saved = await anyio.to_thread.run_sync(self._load_newest)
            if saved.needs_saving():
                self.is_ready = self.is_ready or not saved.tree.unindexed
                async with wait_for_lock(saved.index_dir, lambda: None), WorkerPool() as workers:
                    saved = await anyio.to_thread.run_sync(self._load_newest)  # the last holder may have done the work
                    if saved.needs_saving():
                        request = await anyio.to_thread.run_sync(self._request, saved)
                        outcome = await update_index(workers, request, lambda *progress: None)
                        get_logger(repo=str(self.name)).info("index updated", **outcome.counts)
                await anyio.to_thread.run_sync(self._load_newest)
            self._failure = None
        except Exception as error:
            self._failure, self._failed_at = as_sync_error(error), time.monotonic()
            is_foreseen = isinstance(error, SyncError | OSError)
            log = get_logger(repo=str(self.name))
            log.warning("sync failed", error=self._failure.reason, cure=self._failure.cure, exc_info=not is_foreseen)
        self.is_ready = True

    def _load_newest(self) -> SavedTree:
        with self._lock:
            self._saved = self._saved or SavedTree(self.root, self._settings)
            self._saved.load_newest()
            return self._saved

    def _request(self, saved: SavedTree) -> IndexRequest:
        with self._lock:
            is_retry = self._failure is not None
            return IndexRequest(saved.tree.source(), saved.index_dir, self._settings.max_file_size, verify=is_retry)
