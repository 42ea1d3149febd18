"""A remote's place in the cache, and what this process knows of its health."""

import os
import time
from contextlib import suppress
from dataclasses import replace

from acdc_mcp.index.folder import RULES, latest_generation
from acdc_mcp.settings import Settings
from acdc_mcp.sources.failures import SyncError
from acdc_mcp.sources.git.urls import Remote
from acdc_mcp.sources.scratch import make_private_folder
from acdc_mcp.sync import changes, usage
from acdc_mcp.sync.status import STATUS_FILE, Status, read_status, write_status

__all__ = ["Repository", "make_private_folder"]


class Repository:
    def __init__(self, remote: Remote, settings: Settings) -> None:
        self.remote = remote
        self.name = str(remote.name)
        self.clone_dir = settings.cache_dir / remote.folder
        self.index_dir = settings.index_dir / remote.folder
        self.known_since = time.time()
        self.damaged_at = 0.0
        """When a reader first could not open the index. The sync that looks into it sets this back to 0."""
        self.failures = 0
        """This process's, in a row. They are not shared, since another instance's URL or token may work."""
        self.failed_at = 0.0
        self._failure = SyncError(remote.problem) if remote.problem else None
        self._status_file = str(self.index_dir / STATUS_FILE)
        self._stored: tuple[tuple[int, int] | None, Status] = (None, Status())
        self._settings = settings
        self._asks = 0
        self._asks_answered = 0
        self._asks_at_start = 0

    def ask_for_check(self) -> None:
        """Has this process's updater check the remote now, even with auto-update off. Any thread may call it."""
        self._asks += 1
        changes.wake_updater()

    @property
    def is_check_pending(self) -> bool:
        """True until a check that began after the last `ask_for_check` has succeeded or failed."""
        return self._asks > self._asks_answered and not self.remote.problem

    def has_index(self) -> bool:
        return not self.damaged_at and latest_generation(self.index_dir) is not None

    def status(self) -> Status:
        """The shared status, with this process's last failure even if the disk would not take it."""
        if self.remote.problem:
            return Status(error=self.remote.problem, failed_at=time.time())
        status = self._stored_status()
        if self._failure and self.failed_at > max(status.checked_at, status.failed_at):
            return replace(status, failed_at=self.failed_at, error=self._failure.reason, cure=self._failure.cure)
        return status

    def _stored_status(self) -> Status:
        try:
            file = os.stat(self._status_file)
        except OSError:
            return Status()
        stamp, status = self._stored
        # An inode can be reused within one tick of the file system's clock, so a young file is always read.
        if stamp != (file.st_ino, file.st_mtime_ns):
            status = read_status(self.index_dir)
            is_settled = abs(time.time() - file.st_mtime) > 2
            self._stored = ((file.st_ino, file.st_mtime_ns) if is_settled else None, status)
        return status

    def record_damage(self, *, is_damaged: bool) -> None:
        if is_damaged != bool(self.damaged_at):
            self.damaged_at = time.time() if is_damaged else 0.0
            changes.count_own_change()
            if is_damaged:
                changes.wake_updater()

    def record_start(self) -> None:
        self._asks_at_start = self._asks
        make_private_folder(self.index_dir)
        with suppress(OSError):  # the disk may be full of remains that this very sync clears away
            self._store(replace(self._stored_status(), is_syncing=True))

    def record_index(self) -> None:
        """The index matches the clone and follows today's rules, whether or not the remote can be reached."""
        status = self._stored_status()
        if status.rules < RULES:
            with suppress(OSError):
                self._store(replace(status, rules=RULES))

    def record_success(self, branch: str, max_file_size: int, *, verified: bool) -> None:
        before, now = self._stored_status(), time.time()
        verified_at = now if verified else before.verified_at
        limit = max(max_file_size, before.max_file_size)  # as the index keeps the highest limit of any instance
        self._store(
            Status(branch=branch, checked_at=now, verified_at=verified_at, max_file_size=limit, rules=before.rules)
        )
        self.failures, self._failure = 0, None
        changes.count_own_change()
        self._asks_answered = self._asks_at_start

    def record_failure(self, error: SyncError, *, holds_lock: bool) -> None:
        self.failures += 1
        self.failed_at, self._failure = time.time(), error
        if holds_lock:
            with suppress(OSError):
                self._store(replace(self.status(), is_syncing=False))
        changes.count_own_change()
        self._asks_answered = self._asks_at_start if holds_lock else self._asks

    def _store(self, status: Status) -> None:
        write_status(self.index_dir, replace(status, name=self.name, url=self.remote.url, ref=self.remote.ref))
        changes.announce(self._settings.index_dir)

    def mark_use(self) -> None:
        """Stops `prune` from deleting the repository while this process lives."""
        if not self.remote.problem:
            usage.hold(self._settings, self.index_dir)
