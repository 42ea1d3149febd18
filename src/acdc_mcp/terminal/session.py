"""The library as a command sees it. No updater runs beside a command, so it syncs what it needs by itself."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError
from acdc_mcp.library import catalog
from acdc_mcp.library.catalog import Library
from acdc_mcp.library.request import Request
from acdc_mcp.library.selection import Selector
from acdc_mcp.names import Name, SourceKind
from acdc_mcp.settings import Settings
from acdc_mcp.sources.entries import Entry, State
from acdc_mcp.sync.repository import Repository
from acdc_mcp.sync.repository_list import RepositoryList, cached_repositories
from acdc_mcp.terminal import output

_REF = re.compile(r"(?<=[^/,])@[^,]*")


def sources(settings: Settings, repo: str, *, only_usable: bool) -> tuple[Settings, RepositoryList]:
    """What the settings name. If they name nothing: the whole cache, or in a checkout what `repo` names of it.

    The checkout is left out if `repo` clearly means cached repositories alone, so that it is not indexed in vain.
    """
    if settings.names_a_source and not settings.is_workspace_implied:
        return settings, RepositoryList.configured(settings)
    items = [item for each in _REF.sub("", repo).split(",") if (item := each.strip()) and not item.startswith("!")]
    cached = cached_repositories(settings) if items or not settings.workspace else []
    cached = [each for each in cached if not only_usable or each.has_index() or each.clone_dir.exists()]
    if not settings.workspace:
        return settings, RepositoryList(cached)
    selector = Selector({each.remote.name: Entry(each.remote.name, State.READY) for each in cached})
    named, needs_checkout = set[Name](), not items
    for item in items:
        found: Sequence[Name] = ()
        with suppress(UsageError):
            found = selector.several(item).names
        named.update(found)
        is_whole_name = any(f"/{name.base}".lower().endswith(f"/{item.lstrip('=').lower()}") for name in found)
        needs_checkout |= not is_whole_name or item.lower() in f"workspace/{settings.workspace[0].name}".lower()
    if not needs_checkout:
        settings = replace(settings, workspace=(), is_workspace_implied=False)
    return settings, RepositoryList(each for each in cached if each.remote.name in named)


@contextmanager
def open_library(settings: Settings, listed: RepositoryList) -> Iterator[Library]:
    for repository in listed.current:
        repository.known_since = 0  # so that no request waits for an updater to try a failed one again
    with catalog.open_library(settings, listed) as library:
        yield library


def selected(library: Library, repo: str) -> list[Entry]:
    """For a version that is yet to be fetched, its repository. An unknown name is left for the tool to explain."""
    for text in (repo, _REF.sub("", repo)):
        with suppress(UsageError):
            return Request(library, Budget()).matching(text)
    return []


def among(listed: RepositoryList, entries: Sequence[Entry]) -> list[Repository]:
    names = {each.name for each in entries}
    return [each for each in listed.current if each.remote.name in names]


def settled(library: Library, *, with_packages: bool = True) -> Request:
    """A request that has waited until the workspaces are indexed, and their packages indexed or at least listed."""
    with output.spinner() as show:
        request = Request(library, Budget(), math.inf, lambda seconds, message: show(message))
        request.wait(lambda: pending(library, with_packages=with_packages))
    request.catalog()
    return request


def pending(library: Library, *, with_packages: bool = True) -> str:
    """What is still being listed or indexed, as a message."""
    current = library.current()
    awaited = [name for name, entry in current.entries.items() if entry.is_awaited]
    awaited = [name for name in awaited if with_packages or name.kind is not SourceKind.PACKAGE]
    return current.pending or (f"Indexing {awaited[0]}" if awaited else "")
