"""Notes on which sources a request searched, and which it could not."""

from acdc_mcp.names import Name
from acdc_mcp.notes import Note


class Unready(Note):
    """A source that has no index or a stale one. It tells "no match" from "not searched"."""

    name: Name
    state: str
    error: str
    cure: str
    last_check: str


class ManyIndexing(Note):
    names: tuple[Name, ...]
    selected: int


class AlsoUnready(Note):
    """More sources in one state than get a note each."""

    state: str
    names: tuple[Name, ...]


class Unfinished(Note):
    """Sources were still being looked for. `task` is the progress message."""

    task: str


class PackagesLeft(Note):
    """A command is about to end, and with it the indexing of these packages."""

    names: tuple[Name, ...]


class CheckUnfinished(Note):
    repositories: int


class LongerNamesSelected(Note):
    typed: str
    others: tuple[Name, ...]


class RefReadAsPrefix(Note):
    ref: str
    pinned: tuple[Name, ...]


class FilterObeyed(Note):
    """A filter inside a ranked query, such as `lang:go`."""

    typed: str
    argument: str
    value: str


class FilterSearched(Note):
    """Such a filter was taken for words. `overridden_by` is the argument that beat it, if one did."""

    typed: str
    overridden_by: str


class RegexRanked(Note):
    """A habit from grep: a pattern was given, and no mode."""


class SearchedOnly(Note):
    """A command with no settings found nothing, and its user may not know where it looked."""

    names: tuple[Name, ...]
    is_cache: bool


class ListingNote(Note):
    """About one entry of --git-repos-urls that needs a listing. `place` is that entry: `github.com/acme/*`."""

    place: str


class ListingFailed(ListingNote):
    error: str
    cure: str
    listed_at: float
    """When it last worked, or 0."""
    has_repositories: bool


class PageUnreadable(ListingNote):
    error: str
    cure: str


class ListingLeftOut(ListingNote):
    has_repositories: bool
    caveat: str
    """What the forge's client could not see, as the cache stores it."""
    counts: tuple[tuple[str, int], ...]
    """How many repositories were left out as "archived", "empty" or "forks"."""


class MoreListingsFailed(Note):
    count: int


class HiddenListingFailed(Note):
    """All that a principal who does not see every repository is told of a `ListingNote`."""


class Excluded(Note):
    pattern: str
    count: int


class AllExcluded(Note):
    pass
