"""The commands. Each returns its exit status."""

import logging
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

import anyio

from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError
from acdc_mcp.logs import configure_logs, flush_logs
from acdc_mcp.replies.notes import word
from acdc_mcp.settings import NO_REPOSITORIES, Settings
from acdc_mcp.sources.failures import as_sync_error
from acdc_mcp.sync import prune as pruning
from acdc_mcp.sync.repository import Repository
from acdc_mcp.sync.repository_list import RepositoryList, cached_repositories
from acdc_mcp.sync.updater import sync_briefly, sync_once
from acdc_mcp.terminal import output, status_table
from acdc_mcp.terminal.progress import SyncDisplay
from acdc_mcp.tools.arguments.list_repos import ListRepos

if TYPE_CHECKING:
    from acdc_mcp.library.catalog import Library
    from acdc_mcp.library.request import Request
    from acdc_mcp.sources.entries import Entry
    from acdc_mcp.tools import Tool


def sync(settings: Settings) -> int:
    """Shows bars on a terminal, and elsewhere the same logs as a server."""
    if not settings.urls and not settings.workspace:
        raise UsageError(NO_REPOSITORIES)
    is_logged = not output.console().is_terminal
    if is_logged:
        configure_logs(settings.log_level)
    else:
        logging.disable()
    listed = RepositoryList.configured(settings)
    with output.spinner("Listing repositories"):
        anyio.run(listed.refresh)
    if listed.current:
        _sync(settings, listed.current, stderr=False)
    has_failed = bool(listed.notes) or any(each.failures for each in listed.current)
    notes = [word(each) for each in (*listed.notes, *listed.remarks)]
    if settings.workspace:
        with _library(settings, RepositoryList(())) as library:
            request = _settled(library)
            reports = request.reports("")
        status_table.as_outcomes(reports)
        has_failed |= any(each.error for each in reports)
        notes += map(word, request.catalog().notes)
    _purge(settings)
    flush_logs()
    status_table.print_notes(notes)
    return int(has_failed)


def ask(settings: Settings, asked: "Tool", *, as_json: bool, explain: bool = False) -> int:
    """First indexes what the tool will need, however long that takes."""
    from acdc_mcp.library.request import Request

    logging.disable()
    listed = _repositories(settings, only_usable=True)
    if listed.pending:
        with output.spinner(listed.pending):
            anyio.run(listed.refresh_pending)
    with _library(settings, listed) as library:
        selected = _selected(library, getattr(asked, "repo", ""))
        for repository in _among(listed, selected):
            repository.mark_use()
        if missing := _among(listed, [each for each in selected if not each.snapshot]):
            _sync(settings, missing, has_others=any(each.snapshot for each in selected))
        with output.spinner() as show:
            request = Request(library, Budget(), math.inf, lambda seconds, message: show(message))
            reply = asked.answer(request)
    (output.reply_as_json if as_json else output.reply_as_text)(reply, explain)
    if not reply.is_empty:
        return 0
    return 2 if request.has_unsearched or listed.notes else 1


def status(settings: Settings, asked: ListRepos, *, as_json: bool) -> int:
    """It reaches no remote unless it is asked to refresh."""
    logging.disable()
    arguments = asdict(asked)
    listed = _repositories(settings, only_usable=False)
    if arguments.get("refresh"):
        with output.spinner("Listing repositories"):
            anyio.run(listed.refresh)
        with _library(settings, listed) as library:
            _sync(settings, _among(listed, _selected(library, arguments["repo"])))
    if arguments.get("versions"):
        return ask(settings, replace(asked, refresh=False), as_json=as_json)
    with _library(settings, RepositoryList(listed.current)) as library:
        request = _settled(library)
        reports = request.reports(arguments["repo"])[arguments.get("offset", 0) :]
    catalog, names = request.catalog(), {each.name for each in reports}
    sizes = {str(name): _sizes(settings, each) for name, each in catalog.entries.items() if str(name) in names}
    in_repositories = sum(sum(sizes.get(each.name, ())) for each in listed.current)
    on_disk = {"repositories": in_repositories, **pruning.disk_use_by_kind(settings)}
    unlisted = [f"{listed.pending} has not been done yet. acdc-mcp sync does it."] if listed.pending else []
    notes = [word(each) for each in (*unlisted, *listed.notes, *catalog.notes, *listed.remarks, *catalog.remarks)]
    if as_json:
        status_table.as_json(reports, sizes, on_disk, notes)
    else:
        status_table.as_text(reports, sizes, on_disk, notes, with_packages=bool(arguments["repo"]))
    return 0


def prune(settings: Settings, older_than: float, *, dry_run: bool) -> int:
    display = SyncDisplay([], output.console(stderr=True))
    output.pruned(anyio.run(pruning.prune, settings, older_than, dry_run, display.say_waiting), dry_run)
    if not dry_run:
        configure_logs(settings.log_level)
        _purge(settings)
        flush_logs()
    return 0


def _purge(settings: Settings) -> None:
    if (settings.index_dir / ".workspaces").exists():
        from acdc_mcp.sync.workspace_purge import purge_all

        anyio.run(purge_all, settings)


def _repositories(settings: Settings, *, only_usable: bool) -> RepositoryList:
    """Those that the settings name, or if they name nothing at all, those in the cache."""
    if settings.urls or settings.workspace or settings.zoekt_urls:
        return RepositoryList.configured(settings)
    cached = cached_repositories(settings)
    return RepositoryList(each for each in cached if not only_usable or each.has_index() or each.clone_dir.exists())


@contextmanager
def _library(settings: Settings, listed: RepositoryList) -> Iterator["Library"]:
    from acdc_mcp.library.catalog import open_library

    for repository in listed.current:
        repository.known_since = 0  # no updater runs beside a command, so a call must not wait for one
    with open_library(settings, listed) as library:
        yield library


def _selected(library: "Library", repo: str) -> list["Entry"]:
    """For a version that is yet to be fetched, its repository. An unknown name is left for the tool to explain."""
    from acdc_mcp.library.request import Request

    for text in (repo, re.sub(r"(?<=[^/,])@[^,]*", "", repo)):
        with suppress(UsageError):
            return Request(library, Budget()).matching(text)
    return []


def _among(listed: RepositoryList, entries: Sequence["Entry"]) -> list[Repository]:
    names = {each.name for each in entries}
    return [each for each in listed.current if each.remote.name in names]


def _sync(
    settings: Settings, repositories: Sequence[Repository], *, stderr: bool = True, has_others: bool = False
) -> None:
    """With `has_others` to answer from, a command does not wait for a silent remote or for another instance."""
    for repository in repositories:
        repository.mark_use()
    with SyncDisplay(repositories, output.console(stderr=stderr)) as display:
        try:
            anyio.run(
                sync_briefly if has_others else sync_once, settings, repositories, display.update, display.say_waiting
            )
        except OSError as error:
            for repository in repositories:
                repository.record_failure(as_sync_error(error))
                display.update(repository.name, "failed", 0, 0)


def _settled(library: "Library") -> "Request":
    """A call that has waited until workspaces and their packages are indexed."""
    from acdc_mcp.library.request import Request

    def pending() -> str:
        catalog = library.current()
        awaited = (f"Indexing {name}" for name, entry in catalog.entries.items() if entry.is_awaited)
        return catalog.pending or next(awaited, "")

    with output.spinner() as show:
        request = Request(library, Budget(), math.inf, lambda seconds, message: show(message))
        request.wait(pending)
    return request


def _sizes(settings: Settings, entry: "Entry") -> tuple[int, int]:
    """The bytes of its clone and of its index."""
    clone = sum(pruning.disk_use(each) for each in entry.folders if each.parent == settings.cache_dir)
    return clone, sum(pruning.disk_use(each) for each in entry.folders if each.parent != settings.cache_dir)
