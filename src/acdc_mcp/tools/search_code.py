"""The tool `search_code`."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from acdc_mcp.errors import UsageError
from acdc_mcp.tools.tool import ANY_REPO, EXTENSION, PATHS, Tool, number_field, text_field
from acdc_mcp.zoekt.needs import Boolean, Exact

if TYPE_CHECKING:
    from acdc_mcp.library.request import Request
    from acdc_mcp.replies.reply import Reply
    from acdc_mcp.search.results import Page, Results
    from acdc_mcp.search.scope import Scope

LONGEST_QUERY = 32_768
_EXACT = ("literal", "regex")
_FILES_A_PAGE = 100


class SearchCode(Tool):
    tool = "search_code"
    description = (
        "Searches across multiple git repositories for code patterns, documentation, and logic. Supports filtering by "
        "repository or file extension. The default mode, ranked, takes an identifier, keywords, a question, a log line "
        'or a whole bug report, and puts the best files first; "quoted text" must occur. Modes literal and regex (RE2; '
        "\\n matches across lines) are exact like grep, and count every matching file. Mode boolean finds files by "
        "their words: retry AND (kafka OR sqs) NOT test*. For a known name's definition and callers, find_symbol is "
        "better."
    )
    query: str = Field(max_length=LONGEST_QUERY, description="What to look for.")
    repo: str = text_field(ANY_REPO)
    extension: str = text_field(EXTENSION)
    path: str = text_field(PATHS)
    mode: Literal["ranked", "literal", "regex", "boolean"] = Field("ranked", description="How the query is read.")
    case_sensitive: bool = Field(False, description="For literal and regex.")
    limit: int = number_field(10, "Files to show.", 1, 100)
    offset: int = number_field(0, "Files to skip, for the next page.")
    context_lines: int = number_field(1, "Lines before and after each match.", 0, 20)
    output: Literal["lines", "files"] = Field("lines", description="files gives only paths, up to 100 by default.")
    large_files: bool = Field(False, description="For literal and regex: also read the files over the size limit.")

    def answer(self, request: "Request") -> "Reply":
        from acdc_mcp.replies.hit_list import files_reply, search_reply
        from acdc_mcp.search.results import Page
        from acdc_mcp.search.skipped_files import note_skipped

        if not self.query.strip("\r\n" if self.mode in _EXACT else None):
            raise UsageError("`query` is blank. Give an identifier, some words, or a pattern.")
        if self.large_files and self.mode not in _EXACT:
            raise UsageError('`large_files` needs mode="literal" or mode="regex", since those files are in no index.')
        is_paths_only = self.output == "files"
        limit = _FILES_A_PAGE if is_paths_only and "limit" not in self.model_fields_set else self.limit
        page = Page(self.offset, limit, self.context_lines)
        scope, results = (self._ranked if self.mode == "ranked" else self._complete)(request, page)
        note_skipped(scope, request.budget, has_hits=results.total > 0, has_read_large_files=self.large_files)
        reply = (files_reply if is_paths_only else search_reply)(
            results, page, request.budget.omissions, request.reply_size
        )
        return reply if scope.has_index else replace(reply, headline="Nothing was searched.")

    def _ranked(self, request: "Request", page: "Page") -> tuple["Scope", "Results"]:
        from acdc_mcp.library.query_filters import obey_filters
        from acdc_mcp.search.ranked.ranker import search_ranked

        query, scope = obey_filters(request, self.query, self.repo, self.extension, self.path)
        return scope, search_ranked(scope, query, page, request.budget)

    def _complete(self, request: "Request", page: "Page") -> tuple["Scope", "Results"]:
        """The modes that find every matching file."""
        from acdc_mcp.search.own_code_first import own_code_first

        search = self._exact(request, page) if self.mode in _EXACT else self._boolean(request, page)
        need = (
            Exact(self.query, self.mode == "regex", self.case_sensitive) if self.mode in _EXACT else Boolean(self.query)
        )
        scope = request.scope(self.repo, self.extension, self.path, need)
        return scope, own_code_first(scope, search)

    def _exact(self, request: "Request", page: "Page") -> Callable[["Scope"], "Results"]:
        from acdc_mcp.search.exact.grep import search_exact
        from acdc_mcp.search.exact.pattern import literal_pattern, regex_pattern
        from acdc_mcp.search.large_files import add_large_files

        make_pattern = literal_pattern if self.mode == "literal" else regex_pattern
        pattern = make_pattern(self.query, case_sensitive=self.case_sensitive)

        def search(scope: "Scope") -> "Results":
            found = search_exact(scope, pattern, page, request.budget, explains=not scope.has_only_joined)
            return (
                add_large_files(found, scope, pattern, page, request.open, request.budget)
                if self.large_files
                else found
            )

        return search

    def _boolean(self, request: "Request", page: "Page") -> Callable[["Scope"], "Results"]:
        from acdc_mcp.search.boolean.searcher import search_boolean

        return lambda scope: search_boolean(scope, self.query, page, request.budget)
