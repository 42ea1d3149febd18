"""The tool `find_symbol`."""

import math
import re
from dataclasses import replace
from functools import partial

from acdc_mcp.library.links import Links
from acdc_mcp.library.provided_paths import with_provided
from acdc_mcp.library.request import Request
from acdc_mcp.navigation import listing
from acdc_mcp.navigation.callees import find_callees
from acdc_mcp.navigation.hierarchy import find_implementations, is_type, owner_of
from acdc_mcp.navigation.linked_uses import find_all_uses
from acdc_mcp.navigation.opening import resolvers_for
from acdc_mcp.navigation.routes import REQUEST, below, built_at_run_time, look_up_route, routes_in
from acdc_mcp.navigation.subject import Subject, look_up, look_up_at
from acdc_mcp.navigation.suggestions import suggestions, which_definitions
from acdc_mcp.navigation.uses import Limits
from acdc_mcp.notes import Note, OutOfTime
from acdc_mcp.notes.navigation import ByNameAlone, NothingToImplement, PartlyParsed, UnlikelyFilesLeft
from acdc_mcp.replies import symbol_list
from acdc_mcp.replies.reply import Reply
from acdc_mcp.replies.route_table import table_reply
from acdc_mcp.search.definitions import parse_name
from acdc_mcp.search.external import Names
from acdc_mcp.search.results import Page
from acdc_mcp.search.scope import Scope
from acdc_mcp.search.skipped_files import note_skipped
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.tools.arguments.find_symbol import FindSymbol

_MOST_TARGET_FILES = 50
_MOST_ROUTES = 1000
_SECONDS = 3.5
"""A server then answers with what it has. The facts that it has read are cached, so the next call gets further."""
_FEWEST_FILES = 30
_SUMMARY = Limits(seconds=1, text_bytes=1_000_000, enough_files=_FEWEST_FILES)


def answer(asked: FindSymbol, request: Request) -> Reply:
    scope, resolvers = _opened(asked, request)
    if REQUEST.fullmatch(asked.name) and asked.name.endswith("*"):
        routes, page = below(routes_in(resolvers, scope), asked.name), Page(asked.offset, _MOST_ROUTES)
        page = replace(page, limit=asked.limit) if "limit" in asked.given else page
        notes = [*request.budget.omissions, *built_at_run_time(routes)]
        return table_reply(asked.name, routes, page, notes, request.reply_size)
    reply = (_definitions if asked.show in ("all", "definitions") else _relations)(asked, request, resolvers, scope)
    return reply if scope.has_index else replace(reply, headline="Nothing was searched.")


def _opened(asked: FindSymbol, request: Request) -> tuple[Scope, Resolvers]:
    """A question that starts in a repository's code gets the other repositories at the versions that it pins."""
    name, links = parse_name("route" if REQUEST.fullmatch(asked.name) else asked.name), Links(request)
    select = partial(request.scope, asked.repo, asked.extension, asked.path, Names((name.name, *name.qualifiers[-1:])))
    while True:
        scope = with_provided(request, select(), select, [re.sub(r"(:\d+)+$", "", asked.at.strip())])
        resolvers = resolvers_for(request, scope, asked.repo, links=links)
        if resolvers.project.links and (asked.at or asked.show == "callees"):
            subject = _subject(asked, resolvers, scope, Page())
            if asked.show == "callees":
                find_callees(resolvers, [each for each in subject.in_code if each.file.has_facts])
        if not links.follow():
            return scope, resolvers


def _subject(asked: FindSymbol, resolvers: Resolvers, scope: Scope, page: Page) -> Subject:
    if REQUEST.fullmatch(asked.name):
        return look_up_route(resolvers, scope, asked.name)
    if asked.at:
        return look_up_at(resolvers, scope, asked.name, asked.at, page)
    return look_up(resolvers, scope, asked.name, page)


def _definitions(asked: FindSymbol, request: Request, resolvers: Resolvers, scope: Scope) -> Reply:
    page, budget = Page(asked.offset, asked.limit), request.budget
    subject = _subject(asked, resolvers, scope, page)
    is_found = bool(subject.targets)
    subject.notes += (
        [] if is_found or asked.at or subject.links is not None else suggestions(scope, subject.name, budget)
    )
    has_summary = asked.show == "all" and not asked.offset
    uses = listing.summarise(find_all_uses(resolvers, scope, subject, _SUMMARY)) if has_summary else None
    note_skipped(scope, budget, has_hits=is_found, only_code=is_found)
    found, notes = listing.list_definitions(subject, page), [*subject.notes, *budget.omissions]
    found.is_late = not is_found and any(isinstance(it, OutOfTime | UnlikelyFilesLeft | PartlyParsed) for it in notes)
    return symbol_list.definitions_reply(asked.name, found, uses, page, notes, request.reply_size)


def _relations(asked: FindSymbol, request: Request, resolvers: Resolvers, scope: Scope) -> Reply:
    page, budget, everything = Page(asked.offset, asked.limit), request.budget, resolvers.project.everything
    subject = _subject(asked, resolvers, scope, Page(limit=_MOST_TARGET_FILES))
    if not subject.targets and not asked.at:  # then the filters are meant for the users alone
        subject = _subject(asked, resolvers, everything, Page(limit=_MOST_TARGET_FILES))
    if not asked.at:
        subject.prefer_own_code(scope)
    if links := resolvers.project.links:
        links.libraries = {each.file.source for each in subject.in_code}
    about = [*subject.notes, *which_definitions(subject)]
    if not (subject.targets or subject.foreign) and subject.links is None:
        about += [ByNameAlone(), *suggestions(scope, subject.name, budget)]
    seconds = _SECONDS if request.patience < math.inf else math.inf

    def notes(found: listing.Findings) -> list[Note]:
        found.is_late |= any(isinstance(each, OutOfTime) for each in budget.omissions)
        note_skipped(scope, budget, has_hits=found.total > 0, only_code=True)
        return [*budget.omissions, *about]

    if asked.show == "callees":
        callees = find_callees(resolvers, [each for each in subject.in_code if each.file.has_facts])
        found = listing.list_callees(callees, page)
        return symbol_list.callees_reply(asked.name, found, callees, page, notes(found), request.reply_size)
    if asked.show == "implementations":
        if subject.targets and not any(is_type(each) or owner_of(resolvers, each) for each in subject.targets):
            about.append(NothingToImplement())
        found = listing.list_implementations(find_implementations(resolvers, scope, subject, seconds), scope, page)
        return symbol_list.implementations_reply(asked.name, found, page, notes(found), request.reply_size)
    uses = find_all_uses(resolvers, scope, subject, Limits(seconds, enough_files=max(_FEWEST_FILES, page.end + 1)))
    found = listing.list_uses(uses, subject, page, only_calls=asked.show == "callers")
    return symbol_list.uses_reply(asked.name, found, page, notes(found), request.reply_size)
