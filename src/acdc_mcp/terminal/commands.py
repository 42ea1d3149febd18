"""The commands. Each returns its exit status."""

import logging
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

import anyio

from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError
from acdc_mcp.logs import configure_logs, flush_logs
from acdc_mcp.settings import NO_REPOSITORIES, Settings
from acdc_mcp.sources.failures import as_sync_error
from acdc_mcp.sync import prune as pruning
from acdc_mcp.sync.repository import Repository
from acdc_mcp.sync.repository_list import RepositoryList, cached_repositories, configured_repositories
from acdc_mcp.sync.updater import sync_once
from acdc_mcp.terminal import output, status_table
from acdc_mcp.terminal.progress import SyncDisplay

if TYPE_CHECKING:
    from acdc_mcp.library.call import Call
    from acdc_mcp.tools import Tool


def sync(settings: Settings) -> int:
    repositories = configured_repositories(settings)
    if not repositories:
        raise UsageError(NO_REPOSITORIES)
    _sync(settings, repositories, is_logged=True)
    return int(any(repository.failures for repository in repositories))


def _sync(settings: Settings, repositories: Sequence[Repository], *, is_logged: bool) -> None:
    """Bars on a terminal. Elsewhere, the same logs as a server's."""
    for repository in repositories:
        repository.mark_use()
    with SyncDisplay(repositories, output.console(stderr=not is_logged)) as display:
        if is_logged and not display.has_bars:
            configure_logs(settings.log_level)
        else:
            logging.disable()
        try:
            anyio.run(sync_once, settings, repositories, display.update, display.say_waiting)
        except OSError as error:
            for repository in repositories:
                repository.record_failure(as_sync_error(error), holds_lock=False)
                display.update(repository.name, "failed", 0, 0)
    flush_logs()


def _call(settings: Settings, repositories: Sequence[Repository]) -> "Call":
    from acdc_mcp.library.call import Call
    from acdc_mcp.library.catalog import Library

    return Call(Library(settings, RepositoryList(repositories)), Budget(), patience=0)


def ask(settings: Settings, asked: "Tool", *, as_json: bool, explain: bool) -> int:
    repo = getattr(asked, "repo", "")
    repositories = configured_repositories(settings) or [
        each for each in cached_repositories(settings) if each.has_index() or each.clone_dir.exists()
    ]
    call = _call(settings, repositories)
    reports = {report.name: report for report in call.reports(repo)}
    wanted = [each for each in repositories if each.name in reports]
    for repository in wanted:
        repository.mark_use()
    if missing := [each for each in wanted if not reports[each.name].commit]:
        started = time.monotonic()
        _sync(settings, missing, is_logged=False)
        call.budget.extend(time.monotonic() - started)
    reply = asked.answer(call)
    (output.reply_as_json if as_json else output.reply_as_text)(reply, explain)
    if not reply.is_empty:
        return 0
    return 1 if all(report.commit for report in call.reports(repo)) else 2


def status(settings: Settings, asked: "Tool", *, as_json: bool) -> int:
    repositories = configured_repositories(settings) or cached_repositories(settings)
    reports = _call(settings, repositories).reports(getattr(asked, "repo", ""))
    sizes = {each.name: (pruning.disk_use(each.clone_dir), pruning.disk_use(each.index_dir)) for each in repositories}
    (status_table.as_json if as_json else status_table.as_text)(reports, sizes)
    return 0


def prune(settings: Settings, older_than: float, *, dry_run: bool) -> int:
    display = SyncDisplay([], output.console(stderr=True))
    output.pruned(anyio.run(pruning.prune, settings, older_than, dry_run, display.say_waiting), dry_run)
    return 0
