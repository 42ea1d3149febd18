"""Notes on which sources a request searched, and which it could not."""

from dataclasses import dataclass

from acdc_mcp.names import Name
from acdc_mcp.notes import Note


@dataclass(frozen=True)
class Unready(Note):
    """A source that has no index or a stale one. It tells "no match" from "not searched"."""

    name: Name
    state: str
    error: str
    cure: str
    last_check: str


@dataclass(frozen=True)
class ManyIndexing(Note):
    names: tuple[Name, ...]
    selected: int


@dataclass(frozen=True)
class AlsoUnready(Note):
    """More sources in one state than get a note each."""

    state: str
    names: tuple[Name, ...]


@dataclass(frozen=True)
class Unfinished(Note):
    """Sources were still being looked for. `task` is the progress message."""

    task: str


@dataclass(frozen=True)
class PackagesLeft(Note):
    """A command is about to end, and with it the indexing of packages."""


@dataclass(frozen=True)
class CheckUnfinished(Note):
    repositories: int


@dataclass(frozen=True)
class LongerNamesSelected(Note):
    typed: str
    others: tuple[Name, ...]


@dataclass(frozen=True)
class RefReadAsPrefix(Note):
    ref: str
    pinned: tuple[Name, ...]


@dataclass(frozen=True)
class FilterObeyed(Note):
    """A filter inside a ranked query, such as `lang:go`."""

    typed: str
    argument: str
    value: str


@dataclass(frozen=True)
class FilterSearched(Note):
    """Such a filter was taken for words. `overridden_by` is the argument that beat it, if one did."""

    typed: str
    overridden_by: str


@dataclass(frozen=True)
class SearchedOnly(Note):
    """A command with no settings found nothing, and its user may not know where it looked."""

    names: tuple[Name, ...]
    is_cache: bool


@dataclass(frozen=True)
class ListingNote(Note):
    """About one entry of --git-repos-urls that needs a listing. `place` is that entry: `github.com/acme/*`."""

    place: str


@dataclass(frozen=True)
class ListingFailed(ListingNote):
    error: str
    cure: str
    listed_at: float
    """When it last worked, or 0."""
    has_repositories: bool


@dataclass(frozen=True)
class PageUnreadable(ListingNote):
    error: str
    cure: str


@dataclass(frozen=True)
class ListingLeftOut(ListingNote):
    has_repositories: bool
    caveat: str
    """What the forge's client could not see, as the cache stores it."""
    counts: tuple[tuple[str, int], ...]
    """How many repositories were left out as "archived", "empty" or "forks"."""


@dataclass(frozen=True)
class MoreListingsFailed(Note):
    count: int


@dataclass(frozen=True)
class HiddenListingFailed(Note):
    """All that a principal who does not see every repository is told of a `ListingNote`."""


@dataclass(frozen=True)
class Excluded(Note):
    pattern: str
    count: int


@dataclass(frozen=True)
class AllExcluded(Note):
    pass
