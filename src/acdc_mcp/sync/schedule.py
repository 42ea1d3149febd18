"""Which repositories are due. With thousands of them, asking must cost next to nothing."""

import math
import time
from collections.abc import Collection, Iterator, Sequence

from acdc_mcp.index.folder import RULES
from acdc_mcp.logs import get_logger
from acdc_mcp.settings import Settings
from acdc_mcp.sources.git.local import RefWatch
from acdc_mcp.sync import changes, usage
from acdc_mcp.sync.locking.claims import claimed
from acdc_mcp.sync.repository import Repository
from acdc_mcp.sync.repository_list import RepositoryList

_CLOCK_SLACK = 60
"""A check that seems to lie further ahead than this shows that the clock was set back."""

# How often the disk is looked at, in seconds. Each pause grows with the list, so that its cost does not.
_SURVEY_EVERY, _SURVEY_PAUSE_EACH = 3.0, 0.06
_WATCH_EVERY, _WATCH_PAUSE_EACH = 1.0, 0.006
_CLAIMS_PAUSE_EACH = 0.002


def due_at(repository: Repository, settings: Settings, now: float) -> float:
    """On the wall clock, which runs on while a laptop sleeps. Timers do not."""
    if repository.is_check_pending or repository.has_moved:
        return 0
    back_off = repository.back_off
    if now < back_off.retry_at and back_off.failed_at > repository.damaged_at:  # new damage needs no network
        return back_off.retry_at
    status = repository.status()
    checked_at = status.checked_at if status.checked_at < now + _CLOCK_SLACK else 0
    is_owed = checked_at < repository.known_since and not repository.has_succeeded  # the pull at start
    is_unfinished = status.is_syncing or (back_off.failures and back_off.failed_at > checked_at)
    if is_owed or is_unfinished or status.rules < RULES or not repository.has_index():
        return 0
    if not settings.auto_update:
        return math.inf
    return 0 if status.error or status.max_file_size < settings.max_file_size else checked_at + settings.update_interval


class Schedule:
    """Remembers when each repository falls due, and reads its status again only then, or at a rare survey of all."""

    def __init__(self, settings: Settings, repositories: RepositoryList) -> None:
        self._settings = settings
        self._repositories = repositories
        self._known: Sequence[Repository] = ()
        self._due_at: dict[Repository, float] = {}
        self._watches: dict[Repository, RefWatch] = {}
        self._claimed: set[str] = set()
        self._wake_ups = changes.wake_ups()
        self._next_survey = self._next_watch = self._next_claims = 0.0

    def due(self, taken_on: Collection[Repository] = (), *, afresh: bool = False) -> Iterator[Repository]:
        """Those that no leader has taken on. `afresh` reads the claims even if they were read a moment ago."""
        self._follow_list()
        self._notice_changes()
        now = time.time()
        maybe = [each for each, at in self._due_at.items() if at <= now and each not in taken_on]
        if maybe and (afresh or time.monotonic() >= self._next_claims):
            self._claimed = claimed(self._settings.index_dir)
            self._next_claims = time.monotonic() + len(self._due_at) * _CLAIMS_PAUSE_EACH
        for repository in maybe:
            if repository.folder in self._claimed and not (repository.is_check_pending and repository.has_index()):
                self._due_at[repository] = now + self._next_claims - time.monotonic()
                continue
            self._due_at[repository] = due_at(repository, self._settings, now)
            if self._due_at[repository] <= now:
                yield repository

    def _follow_list(self) -> None:
        current = self._repositories.current
        if current is self._known:
            return
        folders = {each.index_dir for each in current}
        for repository in self._due_at:
            if repository.index_dir not in folders:
                usage.let_go(self._settings, repository.index_dir)
        for repository in set(current).difference(self._known):
            repository.mark_use()
            if repository.remote.problem:
                get_logger(repo=repository.name).warning("bad URL", error=repository.remote.problem)
            elif self._settings.auto_update and (path := repository.remote.local_path):
                self._watches[repository] = RefWatch(path, repository.remote.ref)
        self._known = current
        self._due_at = {each: self._due_at.get(each, 0) for each in current if not each.remote.problem}
        self._watches = {each: watch for each, watch in self._watches.items() if each in self._due_at}

    def _notice_changes(self) -> None:
        now = time.monotonic()
        if (wake_ups := changes.wake_ups()) != self._wake_ups:
            self._wake_ups = wake_ups
            self._due_at.update((each, 0) for each in self._due_at if each.is_check_pending or each.damaged_at)
        if now >= self._next_watch:
            self._next_watch = now + max(_WATCH_EVERY, len(self._watches) * _WATCH_PAUSE_EACH)
            for repository, watch in self._watches.items():
                if watch.has_moved():
                    repository.has_moved, self._due_at[repository] = True, 0
        if now >= self._next_survey:  # for what other instances have done: died at work, or deleted the cache
            least = min(_SURVEY_EVERY, self._settings.update_interval / 4)
            self._next_survey = now + max(least, len(self._due_at) * _SURVEY_PAUSE_EACH)
            self._due_at = dict.fromkeys(self._due_at, 0)
            usage.renew(self._settings)
