"""Obeys the filters inside a ranked query, where they select something."""

from contextlib import suppress

from acdc_mcp.errors import UsageError
from acdc_mcp.library.request import Request
from acdc_mcp.printable import quoted
from acdc_mcp.search.external import Ranked
from acdc_mcp.search.inline_filters import InlineFilter, inline_filters, without
from acdc_mcp.search.scope import Scope


def obey_filters(request: Request, query: str, repo: str, extension: str, path: str) -> tuple[str, Scope]:
    """The query without them, and its scope. An argument that was given beats a filter of its kind."""
    given = {"repo": repo, "extension": extension, "path": path}
    filters = inline_filters(query)
    if not without(query, filters):  # there would be nothing left to search for
        filters = []
    arguments, obeyed = given, []
    for each in filters:
        if not given[each.argument] and (narrower := _with_filter(request, arguments, each)):
            arguments = narrower
            obeyed.append(each)
            request.budget.omit(f"{quoted(each.text)} was read as {each.argument}={quoted(arguments[each.argument])}.")
        else:
            reason = f"`{each.argument}` was given too" if given[each.argument] else "it selects no file"
            request.budget.omit(f"{quoted(each.text)} was searched as words, since {reason}.")
    query = without(query, obeyed) if obeyed else query
    return query, request.scope(arguments["repo"], arguments["extension"], arguments["path"], Ranked(query))


def _with_filter(request: Request, arguments: dict[str, str], wanted: InlineFilter) -> dict[str, str] | None:
    for value in wanted.values:
        joined = ",".join(filter(None, [arguments[wanted.argument], value]))
        with suppress(UsageError):
            if request.selects_something(**(narrower := {**arguments, wanted.argument: joined})):
                return narrower
    return None
