"""The tool `find_symbol`."""

from dataclasses import replace

from acdc_mcp.library.request import Request
from acdc_mcp.replies.reply import Reply
from acdc_mcp.replies.symbol_list import findings_reply, symbol_reply
from acdc_mcp.search.external import Names
from acdc_mcp.search.navigation.callers import find_callers, find_implementations
from acdc_mcp.search.navigation.lookup import parse_name
from acdc_mcp.search.navigation.symbol import Symbol, look_up, suggestions, summarise_uses, which_definitions
from acdc_mcp.search.results import Page
from acdc_mcp.search.scope import Scope
from acdc_mcp.search.skipped_files import note_skipped
from acdc_mcp.tools.arguments.find_symbol import FindSymbol

_MOST_ROUNDS = 5
_MOST_TARGET_FILES = 50


def answer(asked: FindSymbol, request: Request) -> Reply:
    """Zoekt gives the files that hold a name. Subtypes and supertypes lead to more names, so it is asked again."""
    names = {parse_name(asked.name).name}
    for _ in range(_MOST_ROUNDS):
        scope = request.scope(asked.repo, asked.extension, asked.path, Names(tuple(sorted(names))))
        symbol, reply = (_definitions if asked.show in ("all", "definitions") else _users)(asked, request, scope)
        leads_on = asked.show == "implementations" or not symbol.found.by_doc
        more = {*symbol.name.qualifiers[-1:], *symbol.files.names_asked} - names
        if not (scope.external and leads_on and more):
            break
        names |= more
    else:
        reply = replace(reply, notes=[*reply.notes, f"Note: On Zoekt, types are followed {_MOST_ROUNDS} steps."])
    return reply if scope.has_index else replace(reply, headline="Nothing was searched.")


def _definitions(asked: FindSymbol, request: Request, scope: Scope) -> tuple[Symbol, Reply]:
    page = Page(asked.offset, asked.limit)
    symbol = look_up(scope, request.around(scope), asked.name, page, request.budget)
    is_found = bool(symbol.found.by_doc)
    symbol.notes += [] if is_found else suggestions(symbol)
    uses = summarise_uses(symbol) if asked.show == "all" and not asked.offset else None
    note_skipped(scope, request.budget, has_hits=is_found, only_code=is_found)
    return symbol, symbol_reply(symbol, uses, page, request.budget.omissions, request.reply_size)


def _users(asked: FindSymbol, request: Request, scope: Scope) -> tuple[Symbol, Reply]:
    everything, page, many = request.around(scope), Page(asked.offset, asked.limit), Page(limit=_MOST_TARGET_FILES)
    symbol = look_up(scope, everything, asked.name, many, request.budget)
    if not symbol.found.by_doc:  # then the filters are meant for the users alone
        symbol = replace(look_up(everything, everything, asked.name, many, request.budget), scope=scope)
    found = (find_callers if asked.show == "callers" else find_implementations)(symbol, page)
    found.notes[:0] = [*symbol.notes, *which_definitions(symbol)]
    note_skipped(scope, request.budget, has_hits=found.count > 0, only_code=True)
    return symbol, findings_reply(asked.name, found, page, request.budget.omissions, request.reply_size)
