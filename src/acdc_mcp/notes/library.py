"""Notes on which sources a request searched, and which it could not."""

import time

from acdc_mcp.names import Name
from acdc_mcp.notes import Note
from acdc_mcp.printable import plural, quoted, some


class Unready(Note):
    """A source that has no index or a stale one. It tells "no match" from "not searched"."""

    name: Name
    state: str
    error: str
    cure: str
    last_check: str

    def sentence(self) -> str:
        trouble = _trouble(self.error, self.cure)
        if self.state == "indexing":
            return f"{self.name} is still being indexed and was not searched" + (f": {trouble}" if self.error else ".")
        if self.state == "failed":
            return f"{self.name} failed to sync and was not searched: {trouble}"
        since = f" (last good check {self.last_check})" if self.last_check else ""
        return f"{self.name} is stale{since}: {trouble if self.error else 'its sync is overdue.'}"


class ManyIndexing(Note):
    names: tuple[Name, ...]
    selected: int

    def sentence(self) -> str:
        return (
            f"{len(self.names)} of {self.selected} sources are still being indexed and were not searched: "
            f"{some(self.names, 3)}. Ask again shortly, or name one in `repo` to wait for it."
        )


class AlsoUnready(Note):
    """More sources in one state than get a note each."""

    state: str
    names: tuple[Name, ...]

    def sentence(self) -> str:
        return f"Also {self.state}: {some(self.names, 10)}. See list_repos."


class Unfinished(Note):
    """Sources were still being looked for. `task` is the progress message."""

    task: str

    def sentence(self) -> str:
        return f"{self.task}, so what that finds was not searched."


class PackagesLeft(Note):
    """A command is about to end, and with it the indexing of these packages."""

    names: tuple[Name, ...]

    def sentence(self) -> str:
        return (
            f"Installed packages that are still being indexed were not searched: {some(self.names, 3)}. "
            "Each command indexes more of them, and `acdc-mcp sync` all."
        )


class CheckUnfinished(Note):
    repositories: int

    def sentence(self) -> str:
        count = plural(self.repositories, "repository")
        return f"Checking {count} is not finished, and goes on. Call list_repos again for the outcome."


class LongerNamesSelected(Note):
    typed: str
    others: tuple[Name, ...]

    def sentence(self) -> str:
        return f'`repo` also selects longer names, such as {some(self.others, 5)}. "={self.typed}" selects it alone.'


class RefReadAsPrefix(Note):
    ref: str
    pinned: tuple[Name, ...]

    def sentence(self) -> str:
        return f"{quoted(self.ref)} could not be fetched. It was read as the start of {some(self.pinned, 10)}."


class FilterObeyed(Note):
    """A filter inside a ranked query, such as `lang:go`."""

    typed: str
    argument: str
    value: str

    def sentence(self) -> str:
        return f"{quoted(self.typed)} was read as {self.argument}={quoted(self.value)}."


class FilterSearched(Note):
    """Such a filter was taken for words. `overridden_by` is the argument that beat it, if one did."""

    typed: str
    overridden_by: str

    def sentence(self) -> str:
        reason = f"`{self.overridden_by}` was given too" if self.overridden_by else "it selects no file"
        return f"{quoted(self.typed)} was searched as words, since {reason}."


class RegexRanked(Note):
    """A habit from grep: a pattern was given, and no mode."""

    def sentence(self) -> str:
        return (
            'The query looks like a regex, but its words were ranked. For every match of a pattern, set mode="regex".'
        )


class SearchedOnly(Note):
    """A command with no settings found nothing, and its user may not know where it looked."""

    names: tuple[Name, ...]
    is_cache: bool

    def sentence(self) -> str:
        if self.is_cache:
            return f"Searched the cache, which holds {some(self.names, 5)}. For a folder, add --workspace."
        return (
            f"Searched this checkout, {some(self.names, 5)}, and its packages. Only --repo reaches a cached repository."
        )


class ListingNote(Note):
    """About one entry of --git-repos-urls that needs a listing. `place` is that entry: `github.com/acme/*`."""

    place: str


class ListingFailed(ListingNote):
    error: str
    cure: str
    listed_at: float
    """When it last worked, or 0."""
    has_repositories: bool

    def sentence(self) -> str:
        if 0 < self.listed_at < time.time() + 60:
            when = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(self.listed_at))
            effect = f"repositories added since {when} may be missing"
        elif self.has_repositories:
            effect = "some of its repositories may be missing"
        else:
            effect = "none of its repositories is searched"
        return f"Listing {self.place} failed, so {effect}: {_trouble(self.error, self.cure)}"


class PageUnreadable(ListingNote):
    error: str
    cure: str

    def sentence(self) -> str:
        return f"{self.place} is not searched: {_trouble(self.error, self.cure)}"


class ListingLeftOut(ListingNote):
    has_repositories: bool
    caveat: str
    """What the forge's client could not see, as the cache stores it."""
    counts: tuple[tuple[str, int], ...]
    """How many repositories were left out as "archived", "empty" or "forks"."""

    def sentence(self) -> str:
        parts = [f"{self.place}:" if self.has_repositories else f"{self.place} gives no repository.", self.caveat]
        if self.counts:
            counts = (plural(count, "fork") if kind == "forks" else f"{count} {kind}" for kind, count in self.counts)
            parts.append(f"Left out: {', '.join(counts)}.")
        if kinds := [kind for kind in ("forks", "archived") if kind in dict(self.counts)]:
            parts.append(f"--git-repos-include={','.join(kinds)} takes those in.")
        return " ".join(filter(None, parts))


class MoreListingsFailed(Note):
    count: int

    def sentence(self) -> str:
        return f"{plural(self.count, 'other entry')} could not be listed. See the log."


class HiddenListingFailed(Note):
    """All that a principal who does not see every repository is told of a `ListingNote`."""

    def sentence(self) -> str:
        return "Listing a forge failed, so repositories may be missing. The server's log has the cause."


class Excluded(Note):
    pattern: str
    count: int

    def sentence(self) -> str:
        hint = "" if self.count else " It must match a whole name, as in !github.com/acme/legacy-* or !*/legacy-*."
        return f"{self.pattern} leaves out {plural(self.count, 'repository')}.{hint}"


class AllExcluded(Note):
    def sentence(self) -> str:
        return "The ! entries of --git-repos-urls leave no repository to search."


def _trouble(error: str, cure: str) -> str:
    return f"{error.rstrip('.')}. {cure}".rstrip()
