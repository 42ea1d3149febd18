"""The tool `search_code`."""

from collections.abc import Callable
from dataclasses import replace

from acdc_mcp.errors import UsageError
from acdc_mcp.library.query_filters import obey_filters
from acdc_mcp.library.request import Request
from acdc_mcp.replies.hit_list import files_reply, search_reply
from acdc_mcp.replies.reply import Reply
from acdc_mcp.search.boolean.searcher import search_boolean
from acdc_mcp.search.exact.grep import search_exact
from acdc_mcp.search.exact.pattern import literal_pattern, regex_pattern
from acdc_mcp.search.external import Boolean, Exact
from acdc_mcp.search.large_files import add_large_files
from acdc_mcp.search.own_code_first import own_code_first
from acdc_mcp.search.ranked.ranker import search_ranked
from acdc_mcp.search.results import Page, Results
from acdc_mcp.search.scope import Scope
from acdc_mcp.search.skipped_files import note_skipped
from acdc_mcp.tools.arguments.search_code import SearchCode

_EXACT = ("literal", "regex")
_FILES_A_PAGE = 100


def answer(asked: SearchCode, request: Request) -> Reply:
    if not asked.query.strip("\r\n" if asked.mode in _EXACT else None):
        raise UsageError("`query` is blank. Give an identifier, some words, or a pattern.")
    if asked.large_files and asked.mode not in _EXACT:
        raise UsageError('`large_files` needs mode="literal" or mode="regex", since those files are in no index.')
    is_paths_only = asked.output == "files"
    limit = _FILES_A_PAGE if is_paths_only and "limit" not in asked.given else asked.limit
    page = Page(asked.offset, limit, asked.context_lines)
    scope, results = (_ranked if asked.mode == "ranked" else _complete)(asked, request, page)
    note_skipped(scope, request.budget, has_hits=results.total > 0, has_read_large_files=asked.large_files)
    reply = (files_reply if is_paths_only else search_reply)(
        results, page, request.budget.omissions, request.reply_size
    )
    return reply if scope.has_index else replace(reply, headline="Nothing was searched.")


def _ranked(asked: SearchCode, request: Request, page: Page) -> tuple[Scope, Results]:
    query, scope = obey_filters(request, asked.query, asked.repo, asked.extension, asked.path)
    return scope, search_ranked(scope, query, page, request.budget)


def _complete(asked: SearchCode, request: Request, page: Page) -> tuple[Scope, Results]:
    """The modes that find every matching file."""
    need: Exact | Boolean
    if asked.mode in _EXACT:
        search, need = _exact(asked, request, page), Exact(asked.query, asked.mode == "regex", asked.case_sensitive)
    else:
        search, need = _boolean(asked, request, page), Boolean(asked.query)
    scope = request.scope(asked.repo, asked.extension, asked.path, need)
    return scope, own_code_first(scope, search)


def _exact(asked: SearchCode, request: Request, page: Page) -> Callable[[Scope], Results]:
    make_pattern = literal_pattern if asked.mode == "literal" else regex_pattern
    pattern = make_pattern(asked.query, case_sensitive=asked.case_sensitive)

    def search(scope: Scope) -> Results:
        found = search_exact(scope, pattern, page, request.budget, explains=not scope.has_only_joined)
        return (
            add_large_files(found, scope, pattern, page, request.open, request.budget) if asked.large_files else found
        )

    return search


def _boolean(asked: SearchCode, request: Request, page: Page) -> Callable[[Scope], Results]:
    return lambda scope: search_boolean(scope, asked.query, page, request.budget)
