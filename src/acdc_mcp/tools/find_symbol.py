"""The tool `find_symbol`."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from acdc_mcp.analysis.mentions import find_mentions, other_spellings
from acdc_mcp.errors import UsageError
from acdc_mcp.facts.model import Use
from acdc_mcp.library.links import Links
from acdc_mcp.library.provided_paths import with_provided
from acdc_mcp.library.request import Request
from acdc_mcp.navigation import listing
from acdc_mcp.navigation.arguments import Passing, calls_passing
from acdc_mcp.navigation.callees import find_callees
from acdc_mcp.navigation.hierarchy import find_implementations, is_type, owner_of
from acdc_mcp.navigation.linked_uses import find_all_uses
from acdc_mcp.navigation.listing import Findings
from acdc_mcp.navigation.occurrences import Mentions
from acdc_mcp.navigation.opening import view_of
from acdc_mcp.navigation.routes import REQUEST, below, built_at_run_time, look_up_route, routes_in
from acdc_mcp.navigation.states import kept_states
from acdc_mcp.navigation.subject import Subject, look_up, look_up_at
from acdc_mcp.navigation.suggestions import suggestions, which_definitions
from acdc_mcp.navigation.uses import Limits
from acdc_mcp.notes import DefinitionsMissed, OutOfTime, PackagesUnread
from acdc_mcp.printable import printable, quoted
from acdc_mcp.replies import symbol_list
from acdc_mcp.replies.reply import Reply
from acdc_mcp.replies.route_table import as_route_reply, table_reply
from acdc_mcp.search.definitions import parse_name
from acdc_mcp.search.exact.pattern import word_pattern
from acdc_mcp.search.external import Names
from acdc_mcp.search.results import Page
from acdc_mcp.search.scope import Scope
from acdc_mcp.search.skipped_files import is_source, is_written, note_skipped
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.tools.arguments import FindSymbol

_MOST_TARGET_FILES = 50
_MOST_ROUTES = 1000
_MOST_NAMES = 20
_FILES_OF_MENTIONS = 30
_SECONDS = 3.5
"""A server then answers with what it has. The facts that it has read are cached, so the next call gets further."""
_FEWEST_FILES = 30
_SUMMARY = Limits(seconds=1, text_bytes=1_000_000, enough_files=_FEWEST_FILES)


def answer(asked: FindSymbol, request: Request) -> Reply:
    if asked.passing:
        if asked.show not in ("all", "callers"):
            raise UsageError('`passing` goes only with show="callers".')
        asked = replace(asked, show="callers")
    if len(names := _names_in(asked.name)) == 1:
        if asked.show == "mentions" and "limit" not in asked.given:
            asked = replace(asked, limit=_FILES_OF_MENTIONS)
        asked = replace(asked, name=names[0])
        return _one(asked, request, *_opened(asked, request))[1]
    if len(names) > _MOST_NAMES:
        raise UsageError(f"`name` may have {_MOST_NAMES} names, and has {len(names)}.")
    return _several(names, replace(asked, show="references" if asked.show == "all" else asked.show), request)


def _several(names: list[str], asked: FindSymbol, request: Request) -> Reply:
    """They share what is resolved, unless pins or other servers make the code depend on the name."""
    answers, shared = {}, None
    for each in (replace(asked, name=name) for name in names):
        if request.budget.is_spent():
            answers[each.name] = Findings([], 0, 0), Reply(f"{quoted(each.name, 60)} was not searched.")
            continue
        scope, resolvers = shared or _opened(each, request)
        if not (scope.external or resolvers.project.links):
            shared = scope, resolvers
        answers[each.name] = _one(each, request, scope, resolvers)
    return symbol_list.several_reply(answers, request.budget.omissions, request.reply_size)


def _names_in(text: str) -> list[str]:
    """A comma inside brackets belongs to an overload, and one in a route's path or in `operator,` to that."""
    names, depth = [""], 0
    for at, character in enumerate(text):
        depth = max(depth + (character in "(<[{") - (character in ")>]}"), 0)
        if character == "," and not depth and not _goes_on(names[-1].strip(), text[at + 1 :].strip()):
            names.append("")
        else:
            names[-1] += character
    return list(dict.fromkeys(filter(None, map(str.strip, names)))) or [text]


def _goes_on(name: str, rest: str) -> bool:
    return name.endswith("::operator") or bool(REQUEST.fullmatch(name) and not REQUEST.match(rest))


def _one(asked: FindSymbol, request: Request, scope: Scope, resolvers: Resolvers) -> tuple[Findings, Reply]:
    if REQUEST.fullmatch(asked.name) and asked.name.endswith("*"):
        routes, page = below(routes_in(resolvers, scope), asked.name), Page(asked.offset, _MOST_ROUTES)
        page = replace(page, limit=asked.limit) if "limit" in asked.given else page
        notes = [*request.budget.omissions, *built_at_run_time(routes)]
        return Findings([], 0, 0), table_reply(asked.name, routes, page, notes, request.reply_size)
    if REQUEST.fullmatch(asked.name) and (asked.show == "mentions" or asked.passing):
        raise UsageError('A route has no mentions or parameters. show="callers" lists its clients.')
    ask = _definitions if asked.show in ("all", "definitions") else _relations
    found, reply = ask(asked, request, resolvers, scope)
    return found, reply if scope.has_index else replace(reply, headline="Nothing was searched.", brief="")


def _opened(asked: FindSymbol, request: Request) -> tuple[Scope, Resolvers]:
    """A question that starts in a repository's code gets the other repositories at the versions that it pins."""
    name, links = parse_name("route" if REQUEST.fullmatch(asked.name) else asked.name), Links(request)
    select = partial(request.scope, asked.repo, asked.extension, asked.path, Names((name.name, *name.qualifiers[-1:])))
    states = request.cleanups.enter_context(kept_states())
    while True:
        scope = with_provided(request, select(), select, [re.sub(r"(:\d+)+$", "", asked.at.strip())])
        resolvers = states.newer(view_of(request, scope, asked.repo, links), {})
        if resolvers.project.links and (asked.at or asked.show == "callees"):
            subject = _subject(asked, resolvers, scope, Page())
            if asked.show == "callees":
                find_callees(resolvers, [each for each in subject.in_code if each.file.has_facts], asked.depth)
        if not links.follow():
            return scope, resolvers


def _subject(asked: FindSymbol, resolvers: Resolvers, scope: Scope, page: Page) -> Subject:
    if REQUEST.fullmatch(asked.name):
        return look_up_route(resolvers, scope, asked.name)
    if asked.at:
        return look_up_at(resolvers, scope, asked.name, asked.at, page)
    return look_up(resolvers, scope, asked.name, page)


def _note_skipped(asked: FindSymbol, request: Request, scope: Scope, subject: Subject, *, has_hits: bool) -> None:
    """What own code defines has no uses in a package or in a bundled script. Only own code has routes."""
    budget, files = request.budget, [each.file for each in subject.in_code]
    is_own = any(it.project.is_in(scope.own, it) and not it.source.is_package for it in files)
    if (is_own or subject.links is not None) and asked.show != "callees":
        budget.gaps, scope = [each for each in budget.gaps if not isinstance(each, PackagesUnread)], scope.own
    could_matter: Callable[[str], bool] = is_source if has_hits else is_written
    if asked.show == "mentions" or not (has_hits or files):
        could_matter = bool
    sought = (word_pattern(subject.name.name), request.open) if subject.name.name else None
    note_skipped(scope, budget, has_hits=has_hits, could_matter=could_matter, sought=sought)


def _definitions(asked: FindSymbol, request: Request, resolvers: Resolvers, scope: Scope) -> tuple[Findings, Reply]:
    page, budget = Page(asked.offset, asked.limit), request.budget
    subject = _subject(asked, resolvers, scope, page)
    is_found = bool(subject.targets)
    if not (is_found or asked.at) and subject.links is None:
        subject.notes += suggestions(scope, subject.name, budget)
    summary = None
    if asked.show == "all" and not asked.offset and subject.links != []:
        uses = find_all_uses(resolvers, scope, subject, _SUMMARY)
        mentions = find_mentions(resolvers, scope, subject, uses, _SUMMARY.seconds)
        summary = listing.summarise(uses, mentions)
    _note_skipped(asked, request, scope, subject, has_hits=is_found)
    found, notes = listing.list_definitions(subject, page), [*subject.notes, *budget.omissions]
    found.is_late = not is_found and any(isinstance(it, OutOfTime | DefinitionsMissed) for it in notes)
    found.notes = subject.notes
    reply = symbol_list.definitions_reply(asked.name, found, summary, page, notes, request.reply_size)
    return found, reply if subject.links is None else as_route_reply(asked.name, reply, subject)


def _relations(asked: FindSymbol, request: Request, resolvers: Resolvers, scope: Scope) -> tuple[Findings, Reply]:
    page, budget, everything = Page(asked.offset, asked.limit), request.budget, resolvers.project.everything
    passing = Passing.parse(asked.passing) if asked.passing else None
    subject = _subject(asked, resolvers, scope, Page(limit=_MOST_TARGET_FILES))
    if not subject.targets and not asked.at:  # then the filters are meant for the users alone
        subject = _subject(asked, resolvers, everything, Page(limit=_MOST_TARGET_FILES))
    if not asked.at:
        subject.prefer_own_code(scope)
    if links := resolvers.project.links:
        links.libraries = {each.file.source for each in subject.in_code}
    about = [*subject.notes, *which_definitions(subject)]
    if not (subject.targets or subject.foreign) and subject.links is None and not budget.is_spent():
        about += ["No definition was found, so these go by the name alone.", *suggestions(scope, subject.name, budget)]
    seconds = _SECONDS if request.patience < math.inf else math.inf

    make_reply: Callable[..., Reply]
    if asked.show == "callees":
        callees = find_callees(resolvers, [each for each in subject.in_code if each.file.has_facts], asked.depth)
        found, make_reply = listing.list_callees(callees, page), partial(symbol_list.callees_reply, callees)
    elif asked.show == "implementations":
        if subject.targets and not any(is_type(each) or owner_of(resolvers, each) for each in subject.targets):
            about.append('Only a type or a method has implementations. Use show="callers" or show="definitions".')
        found = listing.list_implementations(find_implementations(resolvers, scope, subject, seconds), scope, page)
        make_reply = symbol_list.implementations_reply
    elif asked.show == "mentions":
        uses = find_all_uses(resolvers, scope, subject, Limits(seconds))
        found = listing.list_mentions(uses, find_mentions(resolvers, scope, subject, uses, seconds, whole=True), page)
        about += other_spellings(resolvers.project, scope, subject.name.name)
        make_reply = symbol_list.mentions_reply
    else:
        enough = math.inf if passing else max(_FEWEST_FILES, page.end + 1)
        uses, mentions = find_all_uses(resolvers, scope, subject, Limits(seconds, enough_files=enough)), Mentions()
        if passing:
            uses, filtered = calls_passing(resolvers, subject, uses, passing)
            about.append(filtered)
        else:
            if asked.show == "callers" and listing.is_called(uses.mentions, subject):
                # A file that only names it, as a mapper's XML does, then follows the calls as a mention.
                uses.mentions = [it for it in uses.mentions if it.use is Use.CALL or it.file.traits.is_code]
            mentions = find_mentions(resolvers, scope, subject, uses, seconds / 2)
        found = listing.list_uses(uses, mentions, subject, page, only_calls=asked.show == "callers")
        if passing:
            found.use, found.condition = Use.CALL, f" passing `{printable(asked.passing.strip()[:60])}`"
        make_reply = symbol_list.uses_reply
    found.is_late |= any(isinstance(each, OutOfTime) for each in budget.omissions)
    found.notes, found.defined_at = about, [(each.file.label, each.definition.line) for each in subject.in_code]
    _note_skipped(asked, request, scope, subject, has_hits=found.total > 0)
    return found, make_reply(asked.name, found, page, [*budget.omissions, *about], request.reply_size)
