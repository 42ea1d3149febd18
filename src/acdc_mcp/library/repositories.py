"""The user's git repositories, as the updater of any instance has left them in the cache."""

import time

from acdc_mcp.index.watcher import IndexWatcher
from acdc_mcp.library.entries import Collection, Entry, Listing, State
from acdc_mcp.settings import Settings
from acdc_mcp.sources.git.commit import Commit
from acdc_mcp.sync.repository import Repository
from acdc_mcp.sync.repository_list import RepositoryList

_SLACK_SECONDS = 600


class Repositories(Collection):
    def __init__(self, settings: Settings, repositories: RepositoryList) -> None:
        self._settings = settings
        self._repositories = repositories
        self._watchers: dict[Repository, IndexWatcher] = {}
        self._listing = Listing()

    def listing(self) -> Listing:
        known = self._watchers
        self._watchers = {each: known.get(each) or IndexWatcher(each.index_dir) for each in self._repositories.current}
        entries = [self._entry(*pair) for pair in self._watchers.items()]
        if entries != self._listing.entries:
            self._listing = Listing(entries)
        return self._listing

    def _entry(self, repository: Repository, watcher: IndexWatcher) -> Entry:
        had_problem = bool(watcher.problem)
        snapshot = None if repository.remote.problem else watcher.look()
        if had_problem or watcher.problem:
            repository.record_damage(is_damaged=bool(watcher.problem))  # which is how the updater hears of it
        status = repository.status()
        if snapshot is None:
            state = State.FAILED if status.error else State.INDEXING
        else:
            state = State.STALE if status.error or self._is_overdue(status.checked_at) else State.READY
        # A failure from before this instance started may have come from settings that are now mended.
        is_awaited = snapshot is None and status.failed_at < repository.known_since
        error = status.error or watcher.problem
        source = Commit(repository.clone_dir, snapshot.revision) if snapshot else None
        folders = (repository.clone_dir, repository.index_dir)
        facts = (status.branch, status.checked_at, error, status.cure)
        return Entry(repository.remote.name, state, snapshot, is_awaited, *facts, source, folders)

    def _is_overdue(self, checked_at: float) -> bool:
        overdue_at = checked_at + 2 * self._settings.update_interval + _SLACK_SECONDS
        return self._settings.auto_update and checked_at > 0 and time.time() > overdue_at
