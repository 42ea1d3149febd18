"""Obeys the filters inside a ranked query, where they select something."""

from contextlib import suppress

from acdc_mcp.errors import UsageError
from acdc_mcp.library.call import Call
from acdc_mcp.printable import quoted
from acdc_mcp.search.inline_filters import InlineFilter, inline_filters, without
from acdc_mcp.search.scope import Scope


def obey_filters(call: Call, query: str, repo: str, extension: str, path: str) -> tuple[str, Scope]:
    """The query without them, and its scope. An argument that was given beats a filter of its kind."""
    given = {"repo": repo, "extension": extension, "path": path}
    filters = inline_filters(query)
    arguments, obeyed = given, []
    for each in filters if without(query, filters) else ():
        if not given[each.argument] and (narrower := _with_filter(call, arguments, each)):
            arguments = narrower
            obeyed.append(each)
            call.budget.omit(f"{quoted(each.text)} was read as {each.argument}={quoted(arguments[each.argument])}.")
        else:
            reason = f"`{each.argument}` was given too" if given[each.argument] else "it selects no file"
            call.budget.omit(f"{quoted(each.text)} was searched as words, since {reason}.")
    return without(query, obeyed) if obeyed else query, call.scope(**arguments)


def _with_filter(call: Call, arguments: dict[str, str], wanted: InlineFilter) -> dict[str, str] | None:
    for value in wanted.values:
        joined = ",".join(filter(None, [arguments[wanted.argument], value]))
        with suppress(UsageError):
            if call.preview(**(narrower := {**arguments, wanted.argument: joined})).size:
                return narrower
    return None
