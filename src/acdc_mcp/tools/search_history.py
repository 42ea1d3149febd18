"""The tool `search_history`."""

from functools import partial

from acdc_mcp.errors import UsageError
from acdc_mcp.history.api import as_usage_errors
from acdc_mcp.history.log.search import FollowedDefinition, Question, search_commits
from acdc_mcp.library.request import Request
from acdc_mcp.names import Name
from acdc_mcp.replies.commit_list import commits_reply
from acdc_mcp.replies.reply import Reply
from acdc_mcp.search.definitions import definitions_in, definitions_of, parse_name
from acdc_mcp.tools.arguments import SearchHistory

_MOST_DEFINING_FILES = 20


def answer(asked: SearchHistory, request: Request) -> Reply:
    if len(asked.given & {"text", "symbol", "lines"}) > 1:
        raise UsageError("Give only one of `text`, `symbol` and `lines`.")
    if "\0" in asked.query + asked.text + asked.path + asked.author:
        raise UsageError("Git cannot search for a NUL character.")
    entry, ref = request.project(asked.repo)
    symbol = None
    if asked.symbol:
        name = parse_name(asked.symbol)
        find = partial(definitions_in, entry.name, name=name)
        symbol = FollowedDefinition(name, find, partial(_defining_paths, asked, request, entry.name))
    question = Question(
        asked.query, asked.author, asked.since, asked.path, asked.text, symbol, asked.lines, asked.offset, asked.limit
    )
    with as_usage_errors(request.budget.omissions):
        page = search_commits(request.timeline(entry), ref, question)
    return commits_reply(page, request.budget.omissions, request.reply_size)


def _defining_paths(asked: SearchHistory, request: Request, name: Name) -> list[str]:
    scope = request.narrowest(asked.repo if "@" in asked.repo else f"={name}", asked.path).own
    docs = dict.fromkeys(doc for doc, _ in definitions_of(scope, asked.symbol, request.budget, _MOST_DEFINING_FILES))
    if len(docs) >= _MOST_DEFINING_FILES:
        request.budget.omit(f"Only {len(docs)} of the files that define it were followed. Give `path` or a qualifier.")
    return [scope.corpus.path(doc) for doc in docs]
