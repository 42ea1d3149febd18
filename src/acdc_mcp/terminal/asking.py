"""Runs one tool as a command. Agents run these often, so this loads only what a search of a ready index needs."""

import logging
import math
import time
from collections.abc import Sequence

import anyio

from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError
from acdc_mcp.library.catalog import Library
from acdc_mcp.library.request import Request
from acdc_mcp.names import OWN_CODE
from acdc_mcp.notes import Note
from acdc_mcp.printable import some
from acdc_mcp.replies.reply import Reply
from acdc_mcp.settings import Settings
from acdc_mcp.sync.repository_list import RepositoryList
from acdc_mcp.terminal import output, session
from acdc_mcp.terminal.places import with_paths_from_top
from acdc_mcp.tools import Tool

_PACKAGE_SECONDS = 2
"""With no settings, a command waits this long for new packages before it answers from the rest."""


def ask(settings: Settings, asked: Tool, *, as_json: bool, explain: bool = False, form: str | None = None) -> int:
    """First indexes what the tool will need. `form` is the value of --format. Returns the exit status."""
    logging.disable()
    started = time.monotonic()
    repo: str = getattr(asked, "repo", "")
    if settings.is_workspace_implied and not repo:
        asked = with_paths_from_top(asked, settings.workspace[0])
    settings, listed = session.sources(settings, repo, only_usable=True)
    if listed.pending:
        with output.spinner(listed.pending):
            anyio.run(listed.refresh_pending)
    with session.open_library(settings, listed) as library:
        library.asked_at = started
        if listed.current:
            _sync_missing(library, listed, repo)
        is_unaimed = not repo and (settings.is_workspace_implied or not settings.names_a_source)
        request, reply = _answer(library, asked, [_searched(library)] if is_unaimed else [])
        if as_json:
            output.print_json(reply.data(with_signals=explain))
        elif form:
            output.reply_in_form(reply, form, request.catalog().entries.values())
        else:
            output.reply_as_text(reply, explain, request.catalog().entries.values())
    if reply.exit_status is not None:
        return reply.exit_status
    if not reply.is_empty:
        return 0
    return 2 if request.has_unsearched or listed.notes else 1


def _sync_missing(library: Library, listed: RepositoryList, repo: str) -> None:
    selected = session.selected(library, repo)
    for repository in session.among(listed, selected):
        repository.mark_use()
    if missing := session.among(listed, [each for each in selected if not each.snapshot]):
        from acdc_mcp.terminal.progress import sync_repositories

        sync_repositories(library.settings, missing, has_others=any(each.snapshot for each in selected))


def _searched(library: Library) -> str:
    """A command with no settings found nothing, and its user may not know where it looked."""
    names = some([name for name in library.current().entries if name.kind in OWN_CODE], 5)
    if library.settings.is_workspace_implied:
        return f"Searched this checkout, {names}, and its packages. Only --repo reaches a cached repository."
    return f"Searched the cache, which holds {names}. For a folder, add --workspace."


def _answer(library: Library, asked: Tool, said_at_zero: Sequence[Note]) -> tuple[Request, Reply]:
    """An answer from own code does not wait long for packages. But no command says "nothing" while they are due."""
    with output.spinner() as show:

        def new_request(package_patience: float) -> Request:
            budget = Budget()
            budget.gaps += said_at_zero
            return Request(library, budget, math.inf, lambda _, text: show(text), package_patience=package_patience)

        if library.settings.is_workspace_implied and not asked.needs_packages:
            request = new_request(_PACKAGE_SECONDS)
            try:
                reply = asked.answer(request)
                if not (reply.is_empty and request.has_left_packages):
                    return request, reply
            except UsageError:
                if not request.has_left_packages:
                    raise
        request = new_request(math.inf)
        return request, asked.answer(request)
