"""The tool `search_history`."""

from collections.abc import Generator
from contextlib import closing, suppress
from functools import partial
from itertools import islice

from acdc_mcp.errors import UsageError
from acdc_mcp.history import commits
from acdc_mcp.history.commits import LogEntry, with_text_effects
from acdc_mcp.history.first_tags import first_tags
from acdc_mcp.history.objects import Objects, OutOfTimeError
from acdc_mcp.history.symbol_history import SymbolHistory
from acdc_mcp.history.timeline import as_usage_errors
from acdc_mcp.library.request import Request
from acdc_mcp.names import Name
from acdc_mcp.printable import quoted
from acdc_mcp.replies.commit_list import MOST_EFFECTS, commits_reply
from acdc_mcp.replies.reply import Reply
from acdc_mcp.search.navigation.lookup import definitions_in, definitions_of, parse_name
from acdc_mcp.tools.arguments.search_history import SearchHistory

_SECONDS_FOR_TAGS = 3
"""Kept back from the search, so that one which runs out of time can still describe what it found."""
_MOST_DEFINING_FILES = 20


def answer(asked: SearchHistory, request: Request) -> Reply:
    if asked.text and asked.symbol:
        raise UsageError("Give `text` or `symbol`, and not both.")
    if "\0" in asked.query + asked.text + asked.path:
        raise UsageError("Git cannot search for a NUL character.")
    notes, (entry, wanted) = request.budget.omissions, request.project(asked.repo)
    found: list[LogEntry] = []
    with as_usage_errors(notes):
        timeline = request.timeline(entry)
        start = timeline.resolve(wanted or "HEAD")
        objects = timeline.history(start)
        request.budget.extend(-_SECONDS_FOR_TAGS)
        with (
            suppress(OutOfTimeError),
            closing(_commits(asked, request, entry.name, objects, start.commit)) as walk,
        ):
            found.extend(islice(walk, asked.offset, asked.offset + asked.limit + 1))
        request.budget.extend(_SECONDS_FOR_TAGS)
        page, tags = found[: asked.limit], None
        with suppress(OutOfTimeError):
            page = with_text_effects(objects, page, asked.text, MOST_EFFECTS) if asked.text else page
            tags = first_tags(objects, timeline.tags(), entry.name.short, [each.id for each in page])
    place = f"{entry.name.base}@{start.name}" if wanted else str(entry.name)
    return commits_reply(place, page, tags, asked.offset, len(found) > asked.limit, notes, request.reply_size)


def _commits(asked: SearchHistory, request: Request, name: Name, objects: Objects, commit: str) -> Generator[LogEntry]:
    specs, options = commits.pathspecs(objects, commit, asked.path), commits.message_filter(asked.query)
    if asked.symbol:
        yield from _changing_symbol(asked, request, name, objects, commit, specs, options)
    elif asked.text:
        yield from commits.changing_text(objects, commit, specs, options, asked.text)
    else:
        last = None
        for last in commits.walk(objects, commit, specs, [*options, f"-{asked.offset + asked.limit + 1}"]):
            yield last
        if last and len(specs) == 1 and (earlier := commits.earlier_path(objects, last, asked.path.strip())):
            request.budget.omit(f"Commit {last.id[:12]} moved this file here. Before that, it was path={earlier}.")


def _changing_symbol(
    asked: SearchHistory,
    request: Request,
    name: Name,
    objects: Objects,
    commit: str,
    specs: list[bytes],
    options: list[bytes],
) -> Generator[LogEntry]:
    symbol = parse_name(asked.symbol)
    history = SymbolHistory(objects, symbol, partial(definitions_in, name, name=symbol))
    scope = request.narrowest(asked.repo if "@" in asked.repo else f"={name}", asked.path).own
    docs = dict.fromkeys(doc for doc, _ in definitions_of(scope, asked.symbol, request.budget, _MOST_DEFINING_FILES))
    paths = [scope.corpus.address(doc)[1] for doc in docs] or history.last_paths(commit, specs)
    if len(paths) >= _MOST_DEFINING_FILES:
        request.budget.omit(f"Only {len(paths)} of the files that define it were followed. Give `path` or a qualifier.")
    if not paths:
        request.budget.omit(f"No definition of {quoted(asked.symbol)} was found, now or earlier. Try `text`.")
    yield from history.commits(commit, paths, options)
