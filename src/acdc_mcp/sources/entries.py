"""What the library lists, and what it asks of a collection."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path

from acdc_mcp.index.snapshot import Snapshot
from acdc_mcp.names import Name
from acdc_mcp.notes import Note
from acdc_mcp.sources.git.urls import Remote
from acdc_mcp.sources.source import Source
from acdc_mcp.sources.workspace.checkout import Checkout


class State(StrEnum):
    FAILED = "failed"
    INDEXING = "indexing"
    STALE = "stale"
    READY = "ready"


@dataclass(frozen=True)
class Entry:
    """One thing that can be searched, as it is at one moment."""

    name: Name
    state: State
    snapshot: Snapshot | None = None
    is_awaited: bool = False
    """Whether an index that it lacks is on its way, so that a call should wait for it."""
    branch: str = ""
    checked_at: float = 0.0
    error: str = ""
    cure: str = ""
    source: Source | None = None
    """Where the files that are too large for the index can be read."""
    folders: tuple[Path, ...] = ()
    """What it takes up in the cache."""
    hides: frozenset[Name] = frozenset()
    """The repositories that it stands in for, unless a call names them."""
    origin: Remote | Checkout | None = None
    """Where its other versions and its history are."""
    on_zoekt: tuple[int, int] | None = None
    """For a repository on a Zoekt server, how many files are indexed there, and how many skipped."""

    @property
    def last_check(self) -> str:
        return f"{datetime.fromtimestamp(self.checked_at, UTC):%Y-%m-%dT%H:%M:%SZ}" if self.checked_at else ""

    @property
    def note(self) -> str:
        """What a reply says of an entry that is not ready. It tells "no match" from "not searched"."""
        trouble = f"{self.error.rstrip('.')}. {self.cure}".rstrip()
        if self.state is State.INDEXING:
            return f"{self.name} is still being indexed and was not searched" + (f": {trouble}" if self.error else ".")
        if self.state is State.FAILED:
            return f"{self.name} failed to sync and was not searched: {trouble}"
        since = f" (last good check {self.last_check})" if self.last_check else ""
        return f"{self.name} is stale{since}: {trouble if self.error else 'its sync is overdue.'}"


@dataclass(frozen=True)
class Listing:
    entries: Sequence[Entry] = ()
    notes: Sequence[Note | str] = ()
    """What may be missing from the list, and the cure. Every search says this."""
    remarks: Sequence[Note | str] = ()
    """What only `list_repos` needs to say."""
    pending: str = ""
    """What is being done to learn the first entries, such as "Listing github.com/acme/*"."""


class Collection(ABC):
    @abstractmethod
    def listing(self) -> Listing:
        """What it holds now. Every call asks this, so while nothing changes it returns the same object, cheaply.

        It runs in a call's thread, and never twice at once.
        """
