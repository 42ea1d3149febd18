"""The tool `search_code`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from acdc_mcp.errors import UsageError
from acdc_mcp.tools.tool import ANY_REPO, EXTENSION, PATHS, Tool, number_field, text_field

if TYPE_CHECKING:
    from acdc_mcp.library.call import Call
    from acdc_mcp.replies.reply import Reply

LONGEST_QUERY = 32_768


class SearchCode(Tool):
    tool = "search_code"
    description = (
        "Searches across multiple git repositories for code patterns, documentation, and logic. Supports filtering by "
        "repository or file extension. The default mode, ranked, takes an identifier, keywords, a question, a line of "
        'code or a whole bug report, and puts the best files first; its only syntax is "quoted text", which must '
        "occur. "
        "Modes literal and regex (RE2, line by line) are exact and complete like grep, and count every matching file. "
        "Returns numbered lines. For a known name's definition and callers, find_symbol is better."
    )
    query: str = Field(max_length=LONGEST_QUERY, description="What to look for.")
    repo: str = text_field(ANY_REPO)
    extension: str = text_field(EXTENSION)
    path: str = text_field(PATHS)
    mode: Literal["ranked", "literal", "regex"] = Field("ranked", description="How the query is read.")
    case_sensitive: bool = Field(False, description="For literal and regex.")
    limit: int = number_field(10, "Files to show.", 1, 100)
    offset: int = number_field(0, "Files to skip, for the next page.")
    context_lines: int = number_field(1, "Lines before and after each match.", 0, 20)

    def answer(self, call: "Call") -> "Reply":
        from acdc_mcp.replies.hit_list import search_reply
        from acdc_mcp.search.exact.grep import search_exact
        from acdc_mcp.search.exact.pattern import literal_pattern, regex_pattern
        from acdc_mcp.search.ranked.ranker import search_ranked
        from acdc_mcp.search.results import Page

        if not self.query.strip("\r\n" if self.mode != "ranked" else None):
            raise UsageError("`query` is blank. Give an identifier, some words, or a pattern.")
        page = Page(self.offset, self.limit, self.context_lines)
        if self.mode == "ranked":
            scope = call.scope(self.repo, self.extension, self.path)
            results = search_ranked(scope, self.query, page, call.budget)
        else:
            make_pattern = literal_pattern if self.mode == "literal" else regex_pattern
            pattern = make_pattern(self.query, case_sensitive=self.case_sensitive)
            scope = call.scope(self.repo, self.extension, self.path)
            results = search_exact(scope, pattern, page, call.budget)
        notes = call.budget.omissions + ([] if results.total else scope.why_nothing())
        reply = search_reply(results, page, notes, call.reply_size)
        return reply if scope.has_index else replace(reply, headline="Nothing was searched.")
