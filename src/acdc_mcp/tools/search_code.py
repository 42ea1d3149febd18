"""The tool `search_code`."""

import re
from dataclasses import replace
from functools import partial

from acdc_mcp.errors import UsageError
from acdc_mcp.library.request import Request
from acdc_mcp.replies.hit_list import files_reply, repos_reply, search_reply
from acdc_mcp.replies.reply import Reply
from acdc_mcp.search.by_repo import Search, search_by_repo
from acdc_mcp.search.exact.grep import search_exact
from acdc_mcp.search.exact.pattern import Pattern, literal_pattern, regex_pattern
from acdc_mcp.search.external import Boolean, Exact
from acdc_mcp.search.large_files import add_large_files
from acdc_mcp.search.own_code_first import own_code_first
from acdc_mcp.search.results import Page, Results
from acdc_mcp.search.scope import Scope
from acdc_mcp.search.skipped_files import is_written, note_skipped
from acdc_mcp.tools.arguments import SearchCode

_EXACT = ("literal", "regex")
_FILES_A_PAGE = 100
_REGEX_SIGNS = re.compile(r"^[\w.]+(?:\\?\|[\w.]+)+$|\\[(.|]|\\[sdw][*+]|^\\b|\w\.\*\w|^\^\w")
_LONGEST_PATTERN = 120


def answer(asked: SearchCode, request: Request) -> Reply:
    if not asked.query.strip("\r\n" if asked.mode in _EXACT else None):
        raise UsageError("`query` is blank. Give an identifier, some words, or a pattern.")
    if asked.large_files and asked.mode not in _EXACT:
        raise UsageError('`large_files` needs mode="literal" or mode="regex", since those files are in no index.')
    is_paths_only = asked.output == "files"
    limit = _FILES_A_PAGE if is_paths_only and "limit" not in asked.given else asked.limit
    text_bytes = 0 if is_paths_only else request.reply_size
    page = Page(asked.offset, limit, asked.context_lines, text_bytes, "limit" in asked.given)
    scope, search = (_ranked if asked.mode == "ranked" else _complete)(asked, request)
    if asked.output == "repos":
        results, files = search_by_repo(scope, page, search, request.budget)
        make_reply = partial(repos_reply, files)
    else:
        results = search(scope, page)
        make_reply = partial(files_reply if is_paths_only else search_reply)
    _note_skipped(asked, request, scope, has_hits=results.total > 0)
    reply = make_reply(results, page, request.budget.omissions, request.reply_size)
    return reply if scope.has_index else replace(reply, headline="Nothing was searched.")


def _note_skipped(asked: SearchCode, request: Request, scope: Scope, *, has_hits: bool) -> None:
    """Beside hits, a large file is worth a note only if it could be one too. No ranking puts a bundle first."""
    note = partial(note_skipped, scope, request.budget, has_hits=has_hits)
    if asked.large_files:
        note(could_matter=lambda path: False)
    elif not (has_hits and scope.own.large_texts):
        note()
    elif asked.mode in _EXACT:
        note(sought=(_pattern(asked), request.open))
    else:
        longest = max(re.findall(r"\w+", asked.query), key=len, default=asked.query)
        note(could_matter=is_written, sought=(literal_pattern(longest), request.open))


def _pattern(asked: SearchCode) -> Pattern:
    make_pattern = literal_pattern if asked.mode == "literal" else regex_pattern
    return make_pattern(asked.query, case_sensitive=asked.case_sensitive)


def _ranked(asked: SearchCode, request: Request) -> tuple[Scope, Search]:
    from acdc_mcp.library.query_filters import obey_filters
    from acdc_mcp.search.ranked.searcher import search_ranked
    from acdc_mcp.search.tracebacks.frames import read_traceback

    if "mode" not in asked.given and len(asked.query) < _LONGEST_PATTERN and _REGEX_SIGNS.search(asked.query):
        request.budget.omit(
            'The query looks like a regex, but its words were ranked. For every match of a pattern, set mode="regex".'
        )
    select = partial(obey_filters, request, asked.query, asked.repo, asked.extension, asked.path)
    query, scope = select()
    if paths := list(dict.fromkeys(each.path for each in read_traceback(query).frames)):
        from acdc_mcp.library.provided_paths import with_provided

        scope = with_provided(request, scope, lambda: select()[1], paths)
    return scope, lambda scope, page: search_ranked(scope, query, page, request.budget)


def _complete(asked: SearchCode, request: Request) -> tuple[Scope, Search]:
    """The modes that find every matching file."""
    if asked.mode == "boolean":
        from acdc_mcp.search.boolean.searcher import search_boolean

        scope = request.scope(asked.repo, asked.extension, asked.path, Boolean(asked.query))
        return scope, partial(own_code_first, search=partial(search_boolean, asked.query, request.budget))
    pattern = _pattern(asked)

    def search(scope: Scope, page: Page) -> Results:
        found = search_exact(scope, pattern, page, request.budget, explains=not scope.has_only_joined)
        if asked.large_files:
            return add_large_files(found, scope, pattern, page, request.open, request.budget)
        return found

    need = Exact(asked.query, pattern.is_regex, asked.case_sensitive)
    scope = request.scope(asked.repo, asked.extension, asked.path, need)
    return scope, partial(own_code_first, search=search)
