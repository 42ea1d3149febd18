"""A remote's place in the cache, and what this process knows of its health."""

import os
import time
import zlib
from contextlib import suppress
from dataclasses import replace
from typing import Any

from acdc_mcp.index.folder import FORMAT, RULES, latest_generation
from acdc_mcp.settings import Settings
from acdc_mcp.sources.failures import SyncError
from acdc_mcp.sources.git.clone import Clone
from acdc_mcp.sources.git.urls import Remote
from acdc_mcp.sources.scratch import make_private_folder
from acdc_mcp.sync import changes, usage
from acdc_mcp.sync.status import STATUS_FILE, Status, read_status, write_status
from acdc_mcp.system.stamps import settled_stamp_at
from acdc_mcp.workers.back_off import BackOff

_TAIL_BYTES = 4096
"""A table of contents, and the part of a segment that says where its other parts are."""


class Repository:
    def __init__(self, remote: Remote, settings: Settings) -> None:
        self.remote = remote
        self.name = str(remote.name)
        self.folder = remote.folder
        self.clone_dir = settings.cache_dir / self.folder
        self.index_dir = settings.index_dir / self.folder
        self.known_since = time.time()
        self.damaged_at = 0.0
        """When a reader first could not open the index. The sync that looks into it sets this back to 0."""
        self.back_off = BackOff(first=2, longest=min(600, max(1, settings.update_interval / 2)))
        """After this process's own failures. They are not shared, since another instance's URL or token may work."""
        self.stand_in: Repository | None = None
        """A copy of this process's own, made while the leader that should have indexed it was paused."""
        self.has_succeeded = False
        self.has_moved = False
        """Whether a local remote's ref has changed since this process last began a check."""
        self._failure = SyncError(remote.problem) if remote.problem else None
        self._status_file = str(self.index_dir / STATUS_FILE)
        self._stored: tuple[int | None, Status] = (None, Status())
        self._settings = settings
        self._indexed: dict[str, Any] = {}
        """What the next write of the status is to say of the index."""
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

    @property
    def failures(self) -> int:
        return self.back_off.failures

    def has_index(self) -> bool:
        return not self.damaged_at and latest_generation(self.index_dir) is not None

    def status(self) -> Status:
        """The shared status, with this process's last failure even if the disk would not take it."""
        if self.remote.problem:
            return Status(error=self.remote.problem, failed_at=time.time())
        status = self._stored_status()
        if self._failure and self.back_off.failed_at > max(status.checked_at, status.failed_at):
            return replace(
                status, failed_at=self.back_off.failed_at, error=self._failure.reason, cure=self._failure.cure
            )
        return status

    def _stored_status(self) -> Status:
        stamp = settled_stamp_at(self._status_file)
        if stamp is None or stamp != self._stored[0]:
            self._stored = (stamp, read_status(self.index_dir))
        return self._stored[1]

    def record_damage(self, *, is_damaged: bool) -> None:
        if is_damaged != bool(self.damaged_at):
            self.damaged_at = time.time() if is_damaged else 0.0
            changes.count_own_change()
            if is_damaged:
                changes.wake_updater()

    def is_unchanged_since_sync(self) -> bool:
        """Whether the clone and the index are untouched since a sync found them sound, so that git need not look."""
        status = self._stored_status()
        is_enough = status.rules >= RULES and status.max_file_size >= self._settings.max_file_size
        return is_enough and not (status.is_syncing or self.damaged_at) and status.fingerprint == self._fingerprint()

    def _fingerprint(self) -> int:
        clone = Clone(self.clone_dir)
        facts: list[object] = [clone.stored_head()]
        with suppress(OSError):
            for name in sorted(os.listdir(self.index_dir)):
                if name.lstrip("_").startswith(f"{FORMAT}_") and not name.endswith("LOCK"):
                    with open(os.path.join(self.index_dir, name), "rb", buffering=0) as stream:
                        file = os.fstat(stream.fileno())
                        stream.seek(max(0, file.st_size - _TAIL_BYTES))
                        facts += (name, file.st_size, file.st_mtime_ns, zlib.crc32(stream.read()))
            facts += sorted((pack.name, pack.stat().st_size) for pack in os.scandir(clone.packs))
        return zlib.crc32(repr(facts).encode())

    def record_start(self) -> None:
        self._asks_at_start, self.has_moved = self._asks, False

    def record_work(self) -> None:
        """Call this before the clone or the index changes, so that a kill midway is noticed and cleared up."""
        make_private_folder(self.index_dir)
        if not (status := self._stored_status()).is_syncing:
            with suppress(OSError):  # the disk may be full of remains that this very sync clears away
                self._store(replace(status, is_syncing=True, fingerprint=0))

    def record_index(self, *, verified: bool) -> None:
        """The index is sound and follows today's rules, whether or not the remote can be reached."""
        self.record_damage(is_damaged=False)
        self._indexed = {"rules": RULES, "verified_at": time.time()} if verified else self._indexed | {"rules": RULES}

    def record_success(self, commit: str, branch: str) -> None:
        before = self._stored_status()
        now = replace(before, commit=commit, branch=branch, checked_at=time.time(), fingerprint=self._fingerprint())
        # The index keeps the highest limit of any instance.
        limit = max(self._settings.max_file_size, before.max_file_size)
        self._store(replace(now, max_file_size=limit, is_syncing=False, failed_at=0.0, error="", cure=""))
        self.back_off.reset()
        self._failure, self.has_succeeded = None, True
        changes.count_own_change()
        self._asks_answered = self._asks_at_start

    def record_failure(self, error: SyncError) -> None:
        self.back_off.fail()
        self._failure = error
        changes.count_own_change()
        self._asks_answered = self._asks_at_start

    def share_failure(self) -> None:
        """Only under the sync lock."""
        with suppress(OSError):
            self._store(replace(self.status(), is_syncing=False))

    def _store(self, status: Status) -> None:
        named = replace(status, name=self.name, url=self.remote.url, ref=self.remote.ref, **self._indexed)
        write_status(self.index_dir, named)
        self._indexed = {}
        changes.announce(self._settings.index_dir)

    def mark_use(self) -> None:
        """Stops `prune` from deleting the repository while this process lives."""
        if not self.remote.problem:
            usage.hold(self._settings, self.index_dir)
