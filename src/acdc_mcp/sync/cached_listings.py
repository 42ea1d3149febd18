"""The last listing of an entry, in a file that instances with the same entry and credentials share."""

import hashlib
import json
import os
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path

from acdc_mcp.records import Record
from acdc_mcp.sources.forges.finder import ListedRepository
from acdc_mcp.sync.locking.lock import build_lock
from acdc_mcp.system import disk
from acdc_mcp.system.stamps import stamp_at

_FOLDER = ".lists"
_KEPT_SECONDS = 7 * 24 * 3600
"""How long the listing of a credential helper's earlier token stays. Some helpers make a new one every hour."""


class CachedListing(Record):
    """Times are seconds since the epoch, and 0 for never."""

    found: tuple[ListedRepository, ...] = ()
    listed_at: float = 0.0
    """When the last whole listing began."""
    caveat: str = ""
    error: str = ""
    cure: str = ""
    wait_until: float = 0.0
    """The end of a rate limit. It binds every instance, while any other failure may be one instance's own."""

    @property
    def content(self) -> object:
        """Everything but the times, for telling whether two listings say the same."""
        return self.found, self.caveat, self.error, self.cure


class ListingFile:
    """Named by two digests: of the entry with its token, and of what a credential helper gave."""

    def __init__(self, index_dir: Path, identity: str) -> None:
        self._folder = index_dir / _FOLDER
        self._stem = _digest(identity)
        self._stamp: int | None = None
        # Asking a helper takes a process, so until that is done, its latest answer is assumed.
        self._path = max(self._siblings(), key=disk.changed_at, default=self._path_for(""))

    def switch_to(self, credential: str) -> bool:
        """Uses the file of this credential from now on. True if it is not the one used so far."""
        before, self._path = self._path, self._path_for(credential)
        return before != self._path

    def read_if_changed(self) -> CachedListing | None:
        """None if the file is unchanged, missing or damaged."""
        with suppress(OSError, ValueError, TypeError, KeyError, RecursionError):
            if (stamp := stamp_at(self._path)) != self._stamp:
                self._stamp = stamp
                return _parse(self._path.read_bytes())
        return None

    def write(self, listing: CachedListing) -> None:
        """Only under the lock. If the disk will not take it, this process alone knows the list."""
        with suppress(OSError):
            draft = self._folder / f"{self._stem}.new"
            with draft.open("w") as file:
                json.dump(vars(listing), file)
                file.flush()
                os.fsync(file.fileno())
            disk.replace(draft, self._path)
            self._stamp = stamp_at(self._path)
            for path in self._siblings():
                if time.time() - disk.changed_at(path) > _KEPT_SECONDS:
                    path.unlink()

    @asynccontextmanager
    async def locked(self) -> AsyncIterator[None]:
        """Keeps instances from listing at once. That only saves requests, so a read-only cache does without."""
        async with AsyncExitStack() as stack:
            with suppress(OSError):
                await stack.enter_async_context(build_lock(self._folder, f"{self._stem}.lock"))
            yield

    def _path_for(self, credential: str) -> Path:
        return self._folder / f"{self._stem}-{_digest(self._stem + credential) if credential else 'given'}.json"

    def _siblings(self) -> list[Path]:
        with suppress(OSError):
            return list(self._folder.glob(f"{self._stem}-*.json"))
        return []


def _digest(secret: str) -> str:
    """It is slow and short, so that a file's name is of little use for guessing a password."""
    return hashlib.pbkdf2_hmac("sha256", secret.encode(errors="backslashreplace"), b"acdc-mcp", 10_000, 8).hex()


def _parse(data: bytes) -> CachedListing:
    stored, blank = json.loads(data), CachedListing()
    facts = {key: stored[key] for key in vars(blank) if key != "found"}
    found = tuple(ListedRepository(*row) for row in stored["found"])
    row_types = list(map(type, ListedRepository("")))
    if any(type(facts[key]) is not type(getattr(blank, key)) for key in facts) or any(
        list(map(type, row)) != row_types for row in found
    ):
        raise ValueError("a field has the wrong type")
    return replace(blank, found=found, **facts)
