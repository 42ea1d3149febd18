"""The folders that the user is working in. Each call looks at their files, so no edit is ever missed."""

import os
import threading
import time
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import anyio

from acdc_mcp.index.folder import OvertakenError, latest_generation
from acdc_mcp.logs import get_logger
from acdc_mcp.names import Name, SourceKind
from acdc_mcp.printable import plural, printable, printable_path
from acdc_mcp.settings import Settings
from acdc_mcp.sources.entries import Collection, Entry, Listing, State
from acdc_mcp.sources.failures import SyncError, as_sync_error, log_failure
from acdc_mcp.sources.local_files import Folder
from acdc_mcp.sources.workspace.off_disk import off_disk
from acdc_mcp.sync import usage
from acdc_mcp.sync.indexing import IndexRequest, update_index
from acdc_mcp.sync.locking.lock import build_lock
from acdc_mcp.sync.workspace_index import SavedTree
from acdc_mcp.workers.back_off import BackOff
from acdc_mcp.workers.background import Background
from acdc_mcp.workers.pool import WorkerPool

_FIRST_PURGE_SECONDS, _PURGE_EVERY = 60, 1800
_FACTS_EVERY, _FEWEST_FILES_AHEAD = 15, 50
_FILL_FACTS = "acdc_mcp.sync.workspace_facts:fill"
_NO_PATHS: frozenset[str] = frozenset()


class Workspaces(Collection):
    def __init__(self, settings: Settings, background: Background, names: Mapping[Path, Name]) -> None:
        self.all = [Workspace(root, names[root], settings, background) for root in settings.workspace]
        self.asked_at: float | None = None
        """When the call arrived, by `time.monotonic`. A look at the files that began later need not be repeated."""
        self._listing = Listing()

    def listing(self) -> Listing:
        entries = [workspace.entry(self.asked_at or time.monotonic()) for workspace in self.all]
        if entries != self._listing.entries:
            self._listing = Listing(entries)
        return self._listing


def names_of(roots: Sequence[Path]) -> dict[Path, Name]:
    """Each folder's own name, with as many of those above it as it takes to tell it from the others."""
    names: dict[Path, Name] = {}
    for depth in range(1, max((len(root.parts) for root in roots), default=0) + 1):
        endings = {root: "/".join(root.parts[-depth:]).lstrip("/") for root in roots}
        counts = Counter(endings.values())
        for root, ending in endings.items():
            if counts[ending] == 1:
                base = f"workspace/{printable_path(os.fsencode(ending))}"
                names.setdefault(root, Name(base, kind=SourceKind.WORKSPACE))
    return names


class Workspace:
    """Saving takes a lock in the index's own folder, so it never waits for a sync of repositories."""

    def __init__(self, root: Path, name: Name, settings: Settings, background: Background) -> None:
        self.root = root
        self.name = name
        self.was_indexed = False
        """Whether this process has had to build or update its index."""
        self.is_ready = False
        """Whether the first attempt to index it has ended."""
        self._settings = settings
        self._background = background
        self._lock = threading.RLock()
        self._saved: SavedTree | None = None
        self._failure: SyncError | None = None
        self._back_off = BackOff(first=5, longest=60)
        self._saving = background.start(self._save) if background.is_lasting or not self._open_at_once() else None
        if background.is_lasting:
            background.start(self._purge_now_and_then)
            background.start(self._read_facts_ahead)

    def paths(self) -> Set[str]:
        """Its files, as of the last look. It is the same object until one comes or goes."""
        return self._saved.tree.paths if self._saved else _NO_PATHS

    def entry(self, asked_at: float) -> Entry:
        if not self.is_ready:
            return Entry(self.name, State.INDEXING, is_awaited=True)
        with self._lock:
            try:
                return self._entry_of(self._look(asked_at))
            except (SyncError, OSError) as error:
                failure = as_sync_error(error)
                return Entry(self.name, State.FAILED, error=failure.reason, cure=failure.cure)
            finally:
                is_due = self._saved is None or self._saved.tree.is_worth_saving
                if is_due and (self._saving is None or self._saving.done()) and self._back_off.is_over():
                    self._saving = self._background.start(self._save)

    def _look(self, asked_at: float) -> SavedTree:
        if not self.root.is_dir():
            raise SyncError("its folder is gone", "It is searched again as soon as the folder is back.")
        if self._saved is None:
            raise self._failure or SyncError("it could not be opened")
        if not self._saved.checkout.is_current():
            self._saved = None
            return self._load_newest()
        self._saved.look(asked_at)
        return self._saved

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
            source=Folder(self.root, untracked=tree.scan.untracked),
            folders=(saved.index_dir,),
            hides=saved.origins,
            origin=saved.checkout,
            off_disk=partial(off_disk, saved.scanner),
        )

    def _open_at_once(self) -> bool:
        """A command has nothing else to do, so it opens the index itself. False if there is work for the workers."""
        try:
            saved = self._load_newest()
            saved.save_if_quick()
        except Exception as error:
            self._fail(error)
            return True
        self.is_ready = not saved.tree.unindexed
        return not saved.needs_saving()

    def _fail(self, error: Exception) -> None:
        self._failure, self.is_ready = as_sync_error(error), True
        self._back_off.fail()
        log_failure("sync failed", error, repo=str(self.name))

    async def _save(self) -> None:
        """Never raises. The workers index what differs from the saved index, unless that is little."""
        try:
            saved = await anyio.to_thread.run_sync(self._load_newest)
            if not self.is_ready:
                await anyio.to_thread.run_sync(saved.save_if_quick)
            if saved.needs_saving():
                self.is_ready = self.is_ready or not saved.tree.unindexed
                await self._save_by_workers(saved.index_dir)
            self._failure = None
            self._back_off.reset()
        except Exception as error:
            self._fail(error)
        self.is_ready = True

    async def _save_by_workers(self, index_dir: Path) -> None:
        async with build_lock(index_dir), WorkerPool() as workers:
            saved = await anyio.to_thread.run_sync(self._load_newest)  # the last holder may have done the work
            if saved.needs_saving():
                request = await anyio.to_thread.run_sync(self._request, saved)
                with suppress(OvertakenError):  # by an instance that took this one to be paused
                    self.was_indexed = True
                    outcome = await update_index(workers, request)
                    get_logger(repo=str(self.name)).info("index updated", **outcome.counts)
                await anyio.to_thread.run_sync(self._load_newest)

    async def _purge_now_and_then(self) -> None:
        from acdc_mcp.sync.workspace_purge import purge

        await anyio.sleep(_FIRST_PURGE_SECONDS)
        while True:
            if (saved := self._saved) and await purge(self._settings, [saved.index_dir]):
                with suppress(SyncError, OSError):  # the next call reports it
                    # The disk keeps a file for as long as it is mapped.
                    await anyio.to_thread.run_sync(self._load_newest)
            await anyio.sleep(_PURGE_EVERY)

    async def _read_facts_ahead(self) -> None:
        """Whenever the saved index is new, and large enough for a first call to feel the wait."""
        done = None
        while True:
            await anyio.sleep(_FACTS_EVERY)
            saved = self._saved
            if saved and len(saved.tree.paths) > _FEWEST_FILES_AHEAD and done != latest_generation(saved.index_dir):
                done = latest_generation(saved.index_dir)
                try:
                    async with WorkerPool() as workers:
                        await workers.call(_FILL_FACTS, self._settings.index_dir, saved.index_dir)
                except Exception as error:
                    log_failure("reading facts failed", error, repo=str(self.name))

    def _load_newest(self) -> SavedTree:
        with self._lock:
            saved = self._saved or SavedTree(self.root, self._settings)
            usage.hold(self._settings, saved.index_dir, str(self.name))
            self._saved = saved
            saved.load_newest()
            return saved

    def _request(self, saved: SavedTree) -> IndexRequest:
        with self._lock:
            return replace(saved.request(), verify=self._failure is not None)
