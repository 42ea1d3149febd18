"""The library as a command sees it. No updater runs beside a command, so it syncs what it needs by itself."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError
from acdc_mcp.library import catalog
from acdc_mcp.library.catalog import Library
from acdc_mcp.library.request import Request
from acdc_mcp.names import Kind
from acdc_mcp.settings import Settings
from acdc_mcp.sources.entries import Entry
from acdc_mcp.sync.repository import Repository
from acdc_mcp.sync.repository_list import RepositoryList, cached_repositories
from acdc_mcp.terminal import output


def repositories(settings: Settings, repo: str, *, only_usable: bool) -> RepositoryList:
    """Those that the settings name. If they name no source, those in the cache: in a checkout, only for a `repo`."""
    if settings.names_a_source and not settings.is_workspace_implied:
        return RepositoryList.configured(settings)
    if settings.is_workspace_implied and not re.search(r"(?:^|,)\s*[^!,\s]", repo):
        return RepositoryList(())
    cached = cached_repositories(settings)
    return RepositoryList(each for each in cached if not only_usable or each.has_index() or each.clone_dir.exists())


@contextmanager
def open_library(settings: Settings, listed: RepositoryList) -> Iterator[Library]:
    for repository in listed.current:
        repository.known_since = 0  # so that no request waits for an updater to try a failed one again
    with catalog.open_library(settings, listed) as library:
        yield library


def selected(library: Library, repo: str) -> list[Entry]:
    """For a version that is yet to be fetched, its repository. An unknown name is left for the tool to explain."""
    for text in (repo, re.sub(r"(?<=[^/,])@[^,]*", "", repo)):
        with suppress(UsageError):
            return Request(library, Budget()).matching(text)
    return []


def among(listed: RepositoryList, entries: Sequence[Entry]) -> list[Repository]:
    names = {each.name for each in entries}
    return [each for each in listed.current if each.remote.name in names]


def settled(library: Library, *, with_packages: bool = True) -> Request:
    """A request that has waited until the workspaces are indexed, and their packages indexed or at least listed."""

    def pending() -> str:
        current = library.current()
        awaited = [name for name, entry in current.entries.items() if entry.is_awaited]
        awaited = [name for name in awaited if with_packages or name.kind is not Kind.PACKAGE]
        return current.pending or (f"Indexing {awaited[0]}" if awaited else "")

    with output.spinner() as show:
        request = Request(library, Budget(), math.inf, lambda seconds, message: show(message))
        request.wait(pending)
    request.catalog()
    return request
