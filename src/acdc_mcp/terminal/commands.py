"""The commands that look after the cache: `sync`, `status` and `prune`. Each returns its exit status."""

import logging
from dataclasses import replace

import anyio

from acdc_mcp.errors import UsageError
from acdc_mcp.logs import configure_logs, flush_logs
from acdc_mcp.printable import plural
from acdc_mcp.settings import NO_REPOSITORIES, Settings
from acdc_mcp.sources.entries import Entry
from acdc_mcp.sync import prune as pruning
from acdc_mcp.sync.repository_list import RepositoryList, cached_repositories
from acdc_mcp.terminal import output, session, status_table
from acdc_mcp.terminal.progress import SyncDisplay, console, sync_repositories
from acdc_mcp.tools.arguments import ListRepos


def sync(settings: Settings) -> int:
    """Shows bars on a terminal, and elsewhere the same logs as a server."""
    if not settings.urls and not settings.workspace:
        raise UsageError(NO_REPOSITORIES)
    is_logged = not console().is_terminal
    if is_logged:
        configure_logs(settings.log_level)
    else:
        logging.disable()
    listed = RepositoryList.configured(settings)
    with output.spinner("Listing repositories"):
        anyio.run(listed.refresh)
    if listed.current:
        sync_repositories(settings, listed.current, stderr=False)
    has_failed = bool(listed.notes) or any(each.failures for each in listed.current)
    notes = [*listed.notes, *listed.remarks]
    if settings.workspace:
        with session.open_library(settings, RepositoryList(())) as library:
            request = session.settled(library)
            reports = request.reports("")
        status_table.as_outcomes(reports)
        has_failed |= any(each.error for each in reports)
        notes += request.catalog().notes
    _purge(settings)
    flush_logs()
    status_table.print_notes(notes)
    return int(has_failed)


def status(settings: Settings, asked: ListRepos, *, as_json: bool) -> int:
    """It reaches no remote unless it is asked to refresh."""
    logging.disable()
    settings, listed = session.sources(settings, asked.repo, only_usable=False)
    if asked.refresh:
        with output.spinner("Listing repositories"):
            anyio.run(listed.refresh)
        with session.open_library(settings, listed) as library:
            sync_repositories(settings, session.among(listed, session.selected(library, asked.repo)))
    if asked.versions or asked.depends_on:
        from acdc_mcp.terminal.asking import ask

        return ask(settings, replace(asked, refresh=False), as_json=as_json)
    with session.open_library(settings, RepositoryList(listed.current)) as library:
        request = session.settled(library, with_packages=not settings.is_workspace_implied)
        repo = request.aim(asked.repo, ())
        request.wait(lambda: "Indexing" if repo != asked.repo and request.matching(repo)[0].is_awaited else "")
        reports = request.reports(repo)[asked.offset :]
    catalog, names = request.catalog(), {each.name for each in reports}
    sizes = {str(name): _sizes(settings, each) for name, each in catalog.entries.items() if str(name) in names}
    in_repositories = sum(sum(sizes.get(each.name, ())) for each in listed.current)
    on_disk = {"repositories": in_repositories, **pruning.disk_use_by_kind(settings)}
    notes = [f"{listed.pending} has not been done yet. acdc-mcp sync does it."] if listed.pending else []
    notes += [*listed.notes, *catalog.notes, *listed.remarks, *catalog.remarks]
    if settings.is_workspace_implied and not asked.repo and (cached := cached_repositories(settings)):
        on_disk["repositories"] = sum(
            pruning.disk_use(it) for each in cached for it in (each.clone_dir, each.index_dir)
        )
        notes.append(f"The cache also holds {plural(len(cached), 'repository')}. --repo / lists everything.")
    if as_json:
        status_table.as_json(reports, sizes, on_disk, notes)
    else:
        status_table.as_text(reports, sizes, on_disk, notes, with_packages=bool(asked.repo))
    return 0


def prune(settings: Settings, older_than: float, *, dry_run: bool) -> int:
    display = SyncDisplay([], console(stderr=True))
    status_table.pruned(anyio.run(pruning.prune, settings, older_than, dry_run, display.say_waiting), dry_run)
    if not dry_run:
        configure_logs(settings.log_level)
        _purge(settings)
        flush_logs()
    return 0


def _purge(settings: Settings) -> None:
    if (settings.index_dir / ".workspaces").exists():
        from acdc_mcp.sync.workspace_purge import purge_all

        anyio.run(purge_all, settings)


def _sizes(settings: Settings, entry: Entry) -> tuple[int, int]:
    """The bytes of its clone and of its index."""
    clone = sum(pruning.disk_use(each) for each in entry.folders if each.parent == settings.cache_dir)
    return clone, sum(pruning.disk_use(each) for each in entry.folders if each.parent != settings.cache_dir)
