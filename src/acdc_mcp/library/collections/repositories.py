"""The user's git repositories, as the updater of any instance has left them in the cache."""

import time
from collections.abc import Iterator, Sequence, Set
from itertools import cycle, islice

from acdc_mcp.index.watcher import IndexWatcher
from acdc_mcp.names import Name
from acdc_mcp.settings import Settings
from acdc_mcp.sources.entries import Collection, Entry, Listing, State
from acdc_mcp.sources.git.commit import Commit
from acdc_mcp.sync import changes
from acdc_mcp.sync.repository import Repository
from acdc_mcp.sync.repository_list import RepositoryList
from acdc_mcp.system.disk import changed_at

_SLACK_SECONDS = 600
_LOOKS_A_CALL = 32
_FULL_LOOK_EVERY = 300


class Repositories(Collection):
    """Looking at thousands of folders would take longer than a search. So while nothing signals a change, each call
    looks only at the next few."""

    def __init__(self, settings: Settings, repositories: RepositoryList) -> None:
        self._settings = settings
        self._repositories = repositories
        self._listed: Sequence[Repository] | None = None
        self._watchers: dict[Repository, IndexWatcher] = {}
        self._stand_ins: dict[Repository, IndexWatcher] = {}
        self._entries: dict[Repository, Entry] = {}
        self._in_turn: Iterator[Repository] = iter(())
        self._signals: tuple[float, ...] = ()
        self._listing = Listing()

    def listing(self) -> Listing:
        source = self._repositories
        about = (source.notes, source.remarks, source.pending, source.pending_places)  # read before `current`
        known = self._listing
        has_changed = about != (known.notes, known.remarks, known.pending, known.pending_places)
        if source.current is not self._listed:
            self._take(source.current)
            has_changed = True
        for repository in self._due():
            entry = self._entry(repository, self._watchers[repository])
            has_changed |= entry != self._entries.get(repository)
            self._entries[repository] = entry
        if has_changed:
            self._listing = Listing(list(self._entries.values()), *about)
        return self._listing

    def recheck(self) -> None:
        self._signals = ()

    def ask_for_check(self, names: Set[Name], *, lists_too: bool = False) -> list[Repository]:
        """Has the updater sync these before all others, and returns them."""
        if lists_too:
            self._repositories.ask_again()
        asked = [each for each in self._repositories.current if each.remote.name in names]
        for repository in asked:
            repository.ask_for_check()
        return asked

    def _take(self, listed: Sequence[Repository]) -> None:
        self._listed, self._in_turn, self._signals = listed, cycle(listed), ()
        self._watchers = {each: self._watchers.get(each) or IndexWatcher(each.index_dir) for each in listed}
        self._entries = {}

    def _due(self) -> list[Repository]:
        """The repositories to look at. An instance that changes one also changes the time of one of these folders."""
        folders = (self._settings.index_dir, self._settings.cache_dir)
        signals = (changes.own_changes(), int(time.time() // _FULL_LOOK_EVERY), *map(changed_at, folders))
        is_quiet, self._signals = signals == self._signals, signals
        if is_quiet and len(self._watchers) > _LOOKS_A_CALL:
            return list(islice(self._in_turn, _LOOKS_A_CALL))
        return list(self._watchers)

    def _entry(self, repository: Repository, watcher: IndexWatcher) -> Entry:
        had_problem = bool(watcher.problem)
        snapshot = None if repository.remote.problem else watcher.look()
        if had_problem or watcher.problem:
            repository.record_damage(is_damaged=bool(watcher.problem))  # which is how the updater hears of it
        status, served = repository.status(), repository
        if snapshot is None and repository.stand_in:
            served = repository.stand_in
            snapshot = self._stand_ins.setdefault(served, IndexWatcher(served.index_dir)).look()
        if snapshot is None:
            state = State.FAILED if status.error else State.INDEXING
        else:
            state = State.STALE if status.error or self._is_overdue(status.checked_at) else State.READY
        # A failure from before this instance started may have come from settings that are now mended.
        is_awaited = snapshot is None and status.failed_at < repository.known_since
        error = status.error or watcher.problem
        source = Commit(served.clone_dir, snapshot.revision) if snapshot else None
        folders = (served.clone_dir, served.index_dir)
        facts = (status.branch, status.checked_at, error, status.cure)
        remote = repository.remote
        return Entry(remote.name, state, snapshot, is_awaited, *facts, source, folders, origin=remote)

    def _is_overdue(self, checked_at: float) -> bool:
        overdue_at = checked_at + 2 * self._settings.update_interval + _SLACK_SECONDS
        return self._settings.auto_update and checked_at > 0 and time.time() > overdue_at
