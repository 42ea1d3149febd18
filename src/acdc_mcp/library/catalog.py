"""Joins the collections into one list and one corpus."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from operator import is_
from pathlib import Path

from acdc_mcp.access import OWNER, Principal
from acdc_mcp.history.versions import Versions
from acdc_mcp.index.corpus import Corpus
from acdc_mcp.index.segment import Segment
from acdc_mcp.index.snapshot import Snapshot
from acdc_mcp.index.verification import verify_in_background
from acdc_mcp.library.bundler import Bundler
from acdc_mcp.library.collections.other_versions import OtherVersions
from acdc_mcp.library.collections.packages import Packages
from acdc_mcp.library.collections.repositories import Repositories
from acdc_mcp.library.collections.workspaces import Workspaces, names_of
from acdc_mcp.library.worktrees import Tree
from acdc_mcp.names import Name
from acdc_mcp.notes import ListingNote
from acdc_mcp.search.external import ExternalIndex
from acdc_mcp.search.scope import Scope, select
from acdc_mcp.settings import Settings
from acdc_mcp.sources.entries import Listing
from acdc_mcp.sync.repository_list import RepositoryList
from acdc_mcp.workers.background import Background

_REMEMBERED_SCOPES = 8
_REMEMBERED_VIEWS = 32
_REMEMBERED_WORKTREES = 12
_FEW_SOURCES = 40


class Catalog:
    """Everything that can be searched at one moment. It never changes."""

    def __init__(self, listings: Sequence[Listing], join: Callable[[dict[Name, Snapshot]], Corpus]) -> None:
        self.listings = listings
        every = sorted((entry for listing in listings for entry in listing.entries), key=lambda entry: str(entry.name))
        local = {str(entry.name).lower() for entry in every if not entry.external}
        every = [entry for entry in every if not (entry.external and str(entry.name).lower() in local)]
        self.entries = {entry.name: entry for entry in every}
        self.corpus = join({entry.name: entry.snapshot for entry in every if entry.snapshot})
        self.is_indexing = any(entry.is_awaited for entry in every)
        self.pending = next((listing.pending for listing in listings if listing.pending), "")
        self.notes = [note for listing in listings for note in listing.notes]
        self.notes += [f"{each.pending}, so what that finds was not searched." for each in listings if each.pending]
        self.remarks = [remark for listing in listings for remark in listing.remarks]
        self._scopes = lru_cache(_REMEMBERED_SCOPES)(partial(select, self.corpus))

    def scope(
        self, names: tuple[Name, ...], extension: str = "", path: str = "", joined: tuple[Name, ...] = ()
    ) -> Scope:
        """The last few are remembered, since an agent repeats its filters."""
        return self._scopes(names, extension, path, joined)


class Library:
    def __init__(
        self,
        settings: Settings,
        repositories: RepositoryList,
        background: Background,
        names: Mapping[Path, Name] | None = None,
    ) -> None:
        """It is made and used in threads other than the event loop's. `names` are the workspaces'."""
        self.settings = settings
        self._names = names or names_of(settings.workspace)
        self._listed, self._background = repositories, background
        self._worktrees: dict[Tree, tuple[Library, Callable[[], object]]] = {}
        """The libraries of other worktrees, each with what ends its background work. The last was used last."""
        self.was_waited_for: set[Name] = set()
        self.repositories = Repositories(settings, repositories)
        self.versions = Versions(settings, background)
        self.asked_at: float | None = None
        """A command sets this to when it started, so that one look at a workspace serves all of its steps."""
        verify_in_background()
        self._workspaces = Workspaces(settings, background, self._names)
        packages = Packages(settings, self._workspaces, background)
        self.other_versions = OtherVersions(settings, packages.installs, background)
        self._collections = [self.repositories, self._workspaces, packages, self.versions, self.other_versions]
        self.external: ExternalIndex | None = None
        if settings.zoekt_urls:
            from acdc_mcp.zoekt.fleet import Fleet

            self.external = Fleet(settings, background)
            self._collections.append(self.external)
        self._views: dict[tuple[str, ...], tuple[Catalog, Catalog]] = {}
        """By a principal's globs: a whole catalog, and what such a principal sees of it."""
        self._bundler = Bundler(settings, background)
        self._catalog = Catalog([], lambda snapshots: Corpus(snapshots, settings.max_file_size))
        self._lock = threading.Lock()

    @property
    def has_indexed_a_workspace(self) -> bool:
        return any(each.was_indexed for each in self._workspaces.all)

    def current(self, principal: Principal = OWNER) -> Catalog:
        asked_at = self.asked_at or time.monotonic()
        with self._lock:
            self._workspaces.asked_at = asked_at
            listings, known = [each.listing() for each in self._collections], self._catalog.listings
            has_changed = len(listings) != len(known) or not all(map(is_, listings, known))
            if has_changed or self._bundler.is_outdated() or any(map(Segment.is_damaged, self._catalog.corpus.loose)):
                self._catalog = Catalog(self._without_damage(listings), self._join)
            self._bundler.improve(self._catalog.corpus, is_indexing=self._catalog.is_indexing)
            return self._catalog if principal.sees_all else self._view(principal)

    def with_worktree(self, tree: Tree) -> "Library":
        """The library that has this worktree in its workspace's place."""
        with self._lock:
            if tree not in self._worktrees:
                background, end = self._background.part()
                names = {folder: name for folder, name in self._names.items() if folder != tree.workspace}
                names = {tree.folder: tree.name, **names}
                settings = replace(self.settings, workspace=tuple(names))
                self._worktrees[tree] = Library(settings, self._listed, background, names), end
            library, _ = self._worktrees[tree] = self._worktrees.pop(tree)
            for number, other in enumerate(reversed(list(self._worktrees))):
                if other != tree and (number >= _REMEMBERED_WORKTREES or not other.folder.is_dir()):
                    self._worktrees.pop(other)[1]()
        library.asked_at = self.asked_at
        return library

    def _without_damage(self, listings: list[Listing]) -> list[Listing]:
        """Each segment is looked at before a call reads it, since one that has shrunk would kill the process."""
        snapshots = (entry.snapshot for listing in listings for entry in listing.entries if entry.snapshot)
        if not any(segment.is_damaged() for snapshot in snapshots for segment, _ in snapshot.parts):
            return listings
        for collection in self._collections:
            collection.recheck()
        return [each.listing() for each in self._collections]

    def _view(self, principal: Principal) -> Catalog:
        """It has its own corpus, so that no count, suggestion or spelling draws on what the principal may not see."""
        whole, view = self._views.pop(principal.globs, (None, None))
        if view is None or whole is not self._catalog:
            older = view.corpus if view else None
            listings = [_visible(listing, principal) for listing in self._catalog.listings]
            view = Catalog(listings, partial(self._join_view, older))
        self._views[principal.globs] = (self._catalog, view)
        for globs in list(self._views)[:-_REMEMBERED_VIEWS]:
            del self._views[globs]
        return view

    def _join_view(self, older: Corpus | None, snapshots: dict[Name, Snapshot]) -> Corpus:
        bundles = self._catalog.corpus.bundles if len(snapshots) > _FEW_SOURCES else ()
        if older and (older.snapshots, older.bundles) == (snapshots, bundles):
            return older
        return Corpus(snapshots, self.settings.max_file_size, bundles)

    def _join(self, snapshots: dict[Name, Snapshot]) -> Corpus:
        if snapshots == self._catalog.corpus.snapshots and not self._bundler.is_outdated():
            return self._catalog.corpus
        bundles = self._bundler.choose([segment for each in snapshots.values() for segment, _ in each.parts])
        return Corpus(snapshots, self.settings.max_file_size, bundles)


def _visible(listing: Listing, principal: Principal) -> Listing:
    """What a principal may know of a listing. Notes and progress could name sources that it does not see."""
    entries = [entry for entry in listing.entries if principal.sees(entry.name)]
    if listing.is_public:
        return Listing(entries, listing.notes)
    is_missing_some = any(isinstance(it, ListingNote) and principal.may_see_into(it.place) for it in listing.notes)
    pending = "Listing repositories" if any(map(principal.may_see_into, listing.pending_places)) else ""
    note = ListingNote("Listing a forge failed, so repositories may be missing. The server's log has the cause.")
    return Listing(entries, [note] if is_missing_some else [], pending=pending)


@contextmanager
def open_library(settings: Settings, repositories: RepositoryList) -> Iterator[Library]:
    """For a command, which asks once. Background work is cancelled at the end."""
    with closing(Background()) as background:
        yield Library(settings, repositories, background)
