"""The versions that calls have named. A process lists the last few; the cache keeps more, for every process."""

import threading
from pathlib import Path

from acdc_mcp.history.store import MOST_HELD, Holds
from acdc_mcp.index.watcher import IndexWatcher
from acdc_mcp.names import Name
from acdc_mcp.settings import Settings
from acdc_mcp.sources.entries import Collection, Entry, Listing, State
from acdc_mcp.sources.git.commit import Commit
from acdc_mcp.workers.background import Background
from acdc_mcp.workers.jobs import Jobs


class Versions(Collection):
    def __init__(self, settings: Settings, background: Background) -> None:
        self.settings = settings
        self.jobs = Jobs(background)
        self.holds = Holds(settings)
        self.unreachable: dict[str, tuple[float, str]] = {}
        """For each repository whose refs could not be listed: when that was, and why."""
        self._known: dict[Name, tuple[Commit, Path, IndexWatcher]] = {}
        """The last used come last."""
        self._listing = Listing()
        self._lock = threading.Lock()

    def add(self, name: Name, source: Commit, index_dir: Path) -> bool:
        """Lists a version that has been indexed. Returns False if its index is damaged."""
        with self._lock:
            known = self._known.pop(name, None)
            self._known[name] = known if known and known[0] == source else (source, index_dir, IndexWatcher(index_dir))
            for oldest in list(self._known)[:-MOST_HELD]:
                del self._known[oldest]
            return self._entry(name) is not None

    def listing(self) -> Listing:
        with self._lock:
            entries = [entry for name in sorted(self._known) if (entry := self._entry(name))]
        if entries != list(self._listing.entries):
            self._listing = Listing(entries)
        return self._listing

    def _entry(self, name: Name) -> Entry | None:
        """None if the version has gone from the cache. It is fetched again when a call next names it."""
        source, index_dir, watcher = self._known[name]
        snapshot = watcher.look()
        if snapshot is None or snapshot.revision != source.revision:
            return None
        return Entry(name, State.READY, snapshot, branch=name.version, source=source, folders=(source.clone, index_dir))
