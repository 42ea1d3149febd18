"""The versions that calls have named. A process lists the last few; the cache keeps more, for every process."""

import threading
from dataclasses import replace

from acdc_mcp.history.store import MOST_HELD, Holds
from acdc_mcp.index.watcher import IndexWatcher
from acdc_mcp.names import Name
from acdc_mcp.settings import Settings
from acdc_mcp.sources.entries import Collection, Entry, Listing
from acdc_mcp.workers.background import Background
from acdc_mcp.workers.jobs import Jobs


class NamedVersions(Collection):
    """Lists the last few that were added. One that has gone from the cache is got again when a call next names it."""

    def __init__(self, settings: Settings, background: Background) -> None:
        self.settings = settings
        self.jobs = Jobs(background)
        self._known: dict[Name, tuple[Entry, IndexWatcher]] = {}
        """The last used come last."""
        self._listing = Listing()
        self._lock = threading.Lock()

    def add(self, entry: Entry) -> bool:
        """The entry needs no snapshot, since its last folder is its index. Returns False if that is damaged."""
        with self._lock:
            known = self._known.pop(entry.name, None)
            self._known[entry.name] = known if known and known[0] == entry else (entry, IndexWatcher(entry.folders[-1]))
            for oldest in list(self._known)[:-MOST_HELD]:
                del self._known[oldest]
            return self._entry(entry.name) is not None

    def listing(self) -> Listing:
        with self._lock:
            entries = [entry for name in sorted(self._known) if self._is_listed(name) and (entry := self._entry(name))]
        if entries != list(self._listing.entries):
            self._listing = Listing(entries)
        return self._listing

    def _is_listed(self, name: Name) -> bool:
        return True

    def _entry(self, name: Name) -> Entry | None:
        entry, watcher = self._known[name]
        snapshot = watcher.look()
        if snapshot is None or (entry.source and snapshot.revision != entry.source.revision):
            return None
        return replace(entry, snapshot=snapshot)


class Versions(NamedVersions):
    """Those of repositories and workspaces."""

    def __init__(self, settings: Settings, background: Background) -> None:
        super().__init__(settings, background)
        self.holds = Holds(settings)
        self.unreachable: dict[str, tuple[float, str]] = {}
        """For each repository whose refs could not be listed: when that was, and why."""
