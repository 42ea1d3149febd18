"""Which repositories there are. The updater and the library share one list, and ask for it each time."""

import itertools
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import anyio

from acdc_mcp.notes import ListingNote, Note
from acdc_mcp.printable import plural, some, to_the_minute
from acdc_mcp.settings import Settings
from acdc_mcp.sources.failures import with_cure
from acdc_mcp.sources.forges.finder import Choice, Finder
from acdc_mcp.sources.forges.pasted_page import PastedPage
from acdc_mcp.sources.git.urls import Remote, is_same_source, parse_remote
from acdc_mcp.sync.cached_listings import CachedListing
from acdc_mcp.sync.discovery import Discovery
from acdc_mcp.sync.repository import Repository
from acdc_mcp.sync.status import STATUS_FILE, read_status

if TYPE_CHECKING:
    from acdc_mcp.sources.forges.url_entries import UrlEntries

_LOOK_EVERY = 0.5
_MOST_NOTES = 5


class RepositoryList:
    """A fixed list. In a live one, a change replaces a whole value, so any thread may read it."""

    def __init__(self, repositories: Iterable[Repository]) -> None:
        self.current: Sequence[Repository] = tuple(repositories)
        self.pending = ""
        """While a first listing is under way, says so: `Listing github.com/acme/*`."""
        self.pending_places: tuple[str, ...] = ()
        self.notes: tuple[Note, ...] = ()
        """For every reply: why repositories may be missing, and the cure."""
        self.remarks: tuple[Note, ...] = ()
        """For a list of the repositories: what is left out on purpose, or for want of a token."""

    @staticmethod
    def configured(settings: Settings) -> "RepositoryList":
        """The list that `--git-repos-urls` describes, as last listed. Making it needs no network."""
        return _LiveList(settings)

    async def keep_fresh(self) -> None:
        """Lists each entry whenever it is due. Never raises, and returns only if nothing needs listing."""

    async def refresh(self) -> None:
        """Lists every entry now. Never raises."""

    async def refresh_pending(self) -> None:
        """Lists the entries that `pending` waits for. Never raises."""

    def ask_again(self) -> None:
        """Makes `keep_fresh` list every entry at once. Any thread may call it."""


class _LiveList(RepositoryList):
    def __init__(self, settings: Settings) -> None:
        from acdc_mcp.sources.forges.url_entries import read_entries

        super().__init__(())
        self._settings = settings
        self._entries = _settle_pages(read_entries(settings), settings)
        self._discoveries = [Discovery(finder, settings) for finder in self._entries.finders]
        self._shown: object = None
        self._publish()

    async def keep_fresh(self) -> None:
        async def follow(discovery: Discovery) -> None:
            while True:
                await discovery.keep_up()
                self._publish()
                await anyio.sleep(_LOOK_EVERY)

        async with anyio.create_task_group() as tasks:
            for discovery in self._discoveries:
                tasks.start_soon(follow, discovery)

    async def refresh(self) -> None:
        await self._refresh(self._discoveries)

    async def refresh_pending(self) -> None:
        await self._refresh(self._awaited())

    def ask_again(self) -> None:
        for discovery in self._discoveries:
            discovery.is_asked_for = True

    async def _refresh(self, discoveries: Sequence[Discovery]) -> None:
        async with anyio.create_task_group() as tasks:
            for discovery in discoveries:
                tasks.start_soon(partial(discovery.refresh, is_forced=True))
        self._publish()

    def _awaited(self) -> list[Discovery]:
        """An entry that has failed before is waited for again only if there is nothing else to search."""
        return [
            each
            for each in self._discoveries
            if not (each.has_tried or each.listing.listed_at or (each.listing.error and self.current))
        ]

    def _publish(self) -> None:
        state = [(each.listing.content, bool(each.listing.listed_at), each.has_tried) for each in self._discoveries]
        before, self._shown = self._shown, state
        if state == before:
            return
        choices = [each.finder.choose(each.listing.found) for each in self._discoveries]
        remotes = _one_for_each_name([*self._entries.remotes, *(each for choice in choices for each in choice.remotes)])
        remotes, exclusion_remarks = self._without_excluded(remotes)
        known = {each.remote: each for each in self.current}
        current = tuple(known.get(remote) or Repository(remote, self._settings) for remote in remotes)
        if current != self.current:
            self.current = current
        awaited = self._awaited()
        told = [pair for pair in zip(self._discoveries, choices, strict=True) if pair[0] not in awaited]
        notes: list[Note] = [
            ListingNote(trouble, each.finder.label)
            for each, choice in told
            if (trouble := _trouble(each.finder, each.listing, choice))
        ]
        if len(notes) > _MOST_NOTES:
            notes[_MOST_NOTES:] = [
                f"{plural(len(notes) - _MOST_NOTES, 'other entry')} could not be listed. See the log."
            ]
        if not (current or notes or awaited) and self._entries.exclusions:
            notes = ["The ! entries of --git-repos-urls leave no repository to search."]
        remarks = [
            _with_left_out(f"{each.finder.label}:", each.listing, choice)
            for each, choice in told
            if choice.remotes and (each.listing.caveat or choice.left_out)
        ]
        self.notes, self.remarks = tuple(notes), (*remarks, *([] if awaited else exclusion_remarks))
        self.pending_places = tuple(each.finder.label for each in awaited)
        self.pending = f"Listing {some(self.pending_places, 1)}" if awaited else ""

    def _without_excluded(self, remotes: list[Remote]) -> tuple[list[Remote], list[Note]]:
        excluded, remarks = set(), list[Note]()
        for exclusion in self._entries.exclusions:
            matched = set(filter(exclusion.matches, remotes))
            excluded |= matched
            hint = "" if matched else " It must match a whole name, as in !github.com/acme/legacy-* or !*/legacy-*."
            remarks.append(f"{exclusion.label} leaves out {plural(len(matched), 'repository')}.{hint}")
        return [each for each in remotes if each not in excluded], remarks


def _trouble(finder: Finder, listing: CachedListing, choice: Choice) -> str:
    """Says why repositories of this entry may be missing. It is empty if none is."""
    if not listing.error:
        is_empty = listing.listed_at and not choice.remotes
        return _with_left_out(f"{finder.label} gives no repository.", listing, choice) if is_empty else ""
    failure = with_cure(listing.error, listing.cure)
    if isinstance(finder, PastedPage):  # once it is understood, its repository's own status says what is wrong
        return "" if choice.remotes else f"{finder.label} is not searched: {failure}"
    if 0 < listing.listed_at < time.time() + 60:
        effect = f"repositories added since {to_the_minute(listing.listed_at)} may be missing"
    elif choice.remotes:
        effect = "some of its repositories may be missing"
    else:
        effect = "none of its repositories is searched"
    return f"Listing {finder.label} failed, so {effect}: {failure}"


def _with_left_out(start: str, listing: CachedListing, choice: Choice) -> str:
    """Adds what the forge did not show for want of a token, and what was left out on purpose."""
    parts = [start, listing.caveat]
    if choice.left_out:
        counts = (plural(count, "fork") if kind == "forks" else f"{count} {kind}" for kind, count in choice.left_out)
        parts.append(f"Left out: {', '.join(counts)}.")
    if kinds := [kind for kind in ("forks", "archived") if kind in dict(choice.left_out)]:
        parts.append(f"--git-repos-include={','.join(kinds)} takes those in.")
    return " ".join(filter(None, parts))


def _settle_pages(entries: "UrlEntries", settings: Settings) -> "UrlEntries":
    """An address that looks like a page's, but has been indexed just as it is, is a repository's."""
    for finder in list(entries.finders):
        if isinstance(finder, PastedPage) and Repository(finder.readings[0], settings).has_index():
            entries.finders.remove(finder)
            entries.remotes.append(finder.readings[0])
    return entries


def _one_for_each_name(remotes: Sequence[Remote]) -> list[Remote]:
    """Of two spellings of a repository, the first usable one is taken. Of two repositories, the later is renamed."""
    chosen: dict[str, Remote] = {}
    spellings: dict[str, list[Remote]] = {}
    for remote in remotes:
        name = str(remote.name)
        if remote.problem:
            chosen.setdefault(name, remote)
            continue
        # A forge ignores case, so the name that it gives may differ in case from the one that the user typed.
        earlier = spellings.setdefault(name.lower(), [])
        if earlier and remote.is_discovered and not remote.local_path:
            continue
        if any(is_same_source(each, remote) for each in earlier):
            continue
        earlier.append(remote)
        endings = itertools.chain(["", ".git" * remote.url.endswith(".git")], (f"~{n}" for n in itertools.count(2)))
        renamed = (remote.renamed(ending) for ending in endings)
        free = next(each for each in renamed if not ((held := chosen.get(str(each.name))) and held.url))
        chosen[str(free.name)] = free
    return list(chosen.values())


def cached_repositories(settings: Settings) -> list[Repository]:
    """Every repository in the cache, whoever put it there. A folder whose status does not name it is not ours."""
    found = []
    for file in sorted(settings.index_dir.glob(f"*/{STATUS_FILE}")):
        status = read_status(file.parent)
        remote = Remote(status.name.removesuffix(f"@{status.ref}"), status.url, status.ref)
        parsed = replace(parse_remote(status.url), ref=status.ref) if "%" in status.url else remote
        if parsed.folder == file.parent.name:  # a folder is named after the URL as it was typed, escapes and all
            remote = parsed
        if status.name and remote.folder == file.parent.name and not file.parent.is_symlink():
            found.append(Repository(remote, settings))
    return found
