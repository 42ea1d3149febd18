"""What the library lists, and what it asks of a collection."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence, Set
from dataclasses import field
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from acdc_mcp.index.snapshot import Snapshot
from acdc_mcp.names import OWN_CODE, Name, SourceKind
from acdc_mcp.notes import Note
from acdc_mcp.records import Record
from acdc_mcp.sources.failures import with_cure
from acdc_mcp.sources.git.urls import Remote
from acdc_mcp.sources.source import Source
from acdc_mcp.sources.workspace.checkout import Checkout
from acdc_mcp.sources.workspace.off_disk import OffDisk


class State(StrEnum):
    FAILED = "failed"
    INDEXING = "indexing"
    STALE = "stale"
    READY = "ready"


class FileCounts(NamedTuple):
    indexed: int
    skipped: int


class Entry(Record):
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
    hides: Callable[[], frozenset[Name]] = field(default=frozenset, compare=False)
    """The repositories that it stands in for, unless a call names them."""
    origin: Remote | Checkout | None = None
    """Where its other versions and its history are."""
    external: FileCounts | None = None
    """Set for a repository in an external index, such as Zoekt's. Its snapshot is then empty."""
    off_disk: Callable[[Set[str]], OffDisk] | None = field(default=None, compare=False)
    """For a workspace. Given its unreadable files, it finds what git has of those and of the ones not on disk."""

    @property
    def is_incomplete(self) -> bool:
        """Whether it lacks files that it should have. A package that cannot be had is as one that is not installed."""
        if self.snapshot is None:
            return self.name.kind in OWN_CODE or self.is_awaited
        return self.name.kind is SourceKind.WORKSPACE and self.state is State.STALE

    @property
    def last_check(self) -> str:
        return f"{datetime.fromtimestamp(self.checked_at, UTC):%Y-%m-%dT%H:%M:%SZ}" if self.checked_at else ""

    @property
    def note(self) -> str:
        """What a reply says of an entry that is not ready. It tells "no match" from "not searched"."""
        trouble = with_cure(self.error, self.cure)
        if self.state is State.INDEXING:
            return f"{self.name} is still being indexed and was not searched" + (f": {trouble}" if self.error else ".")
        if self.state is State.FAILED:
            return f"{self.name} failed to sync and was not searched: {trouble}"
        since = f" (last good check {self.last_check})" if self.last_check else ""
        return f"{self.name} is stale{since}: {trouble if self.error else 'its sync is overdue.'}"


class Listing(Record):
    entries: Sequence[Entry] = ()
    notes: Sequence[Note] = ()
    """What may be missing from the list, and the cure. Every search says this."""
    remarks: Sequence[Note] = ()
    """What only `list_repos` needs to say."""
    pending: str = ""
    """What is being done to learn the first entries, such as "Listing github.com/acme/*"."""
    pending_places: Sequence[str] = ()
    """The entries of --git-repos-urls that are being listed."""
    is_public: bool = False
    """Whether its notes name no source, so that a principal who sees only some sources may read them."""


class Collection(ABC):
    @abstractmethod
    def listing(self) -> Listing:
        """What it holds now. Every call asks this, so while nothing changes it returns the same object, cheaply.

        It runs in a call's thread, and never twice at once.
        """

    def recheck(self) -> None:  # noqa: B027
        """A segment in its last listing is damaged. The next listing must not hold that segment."""
