"""The tool `find_symbol`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from acdc_mcp.tools.tool import ANY_REPO, EXTENSION, LONGEST_TEXT, PATHS, Tool, number_field, text_field
from acdc_mcp.zoekt.needs import Names

if TYPE_CHECKING:
    from acdc_mcp.library.request import Request
    from acdc_mcp.replies.reply import Reply
    from acdc_mcp.search.navigation.symbol import Symbol
    from acdc_mcp.search.scope import Scope

_MOST_ROUNDS = 5
_MOST_TARGET_FILES = 50


class FindSymbol(Tool):
    tool = "find_symbol"
    description = (
        "Finds where a function, method, class, type, constant or config key is defined, with its signature and line "
        "range, also in installed packages, and sums up who uses it. Or lists its callers, or the subtypes and "
        "overrides that implement it, following imports. Letter case matters. Use read_file with `symbol` for the "
        "body, and search_code when you do not know the name."
    )

    name: str = Field(max_length=LONGEST_TEXT, description="Bare or qualified: send, Session.send, Foo::bar, Foo#bar.")
    repo: str = text_field(ANY_REPO)
    extension: str = text_field(EXTENSION)
    path: str = text_field(PATHS)
    limit: int = number_field(10, "Files to show.", 1, 100)
    offset: int = number_field(0, "Files to skip, for the next page.")
    show: Literal["all", "definitions", "callers", "implementations"] = Field("all", description="What to list.")

    def answer(self, request: "Request") -> "Reply":
        """Zoekt gives the files that hold a name. Subtypes and supertypes lead to more names, so it is asked again."""
        from acdc_mcp.search.navigation.lookup import parse_name

        names = {parse_name(self.name).name}
        for _ in range(_MOST_ROUNDS):
            scope = request.scope(self.repo, self.extension, self.path, Names(tuple(sorted(names))))
            symbol, reply = (self._definitions if self.show in ("all", "definitions") else self._users)(request, scope)
            leads_on = self.show == "implementations" or not symbol.found.by_doc
            more = {*symbol.name.qualifiers[-1:], *symbol.files.names_asked} - names
            if not (scope.elsewhere and leads_on and more):
                break
            names |= more
        else:
            reply = replace(reply, notes=[*reply.notes, f"Note: On Zoekt, types are followed {_MOST_ROUNDS} steps."])
        return reply if scope.has_index else replace(reply, headline="Nothing was searched.")

    def _definitions(self, request: "Request", scope: "Scope") -> tuple["Symbol", "Reply"]:
        from acdc_mcp.replies.symbol_list import symbol_reply
        from acdc_mcp.search.navigation.symbol import look_up, suggestions, summarise_uses
        from acdc_mcp.search.results import Page
        from acdc_mcp.search.skipped_files import note_skipped

        page = Page(self.offset, self.limit)
        symbol = look_up(scope, request.around(scope), self.name, page, request.budget)
        is_found = bool(symbol.found.by_doc)
        symbol.notes += [] if is_found else suggestions(symbol)
        uses = summarise_uses(symbol) if self.show == "all" and not self.offset else None
        note_skipped(scope, request.budget, has_hits=is_found, only_code=is_found)
        return symbol, symbol_reply(symbol, uses, page, request.budget.omissions, request.reply_size)

    def _users(self, request: "Request", scope: "Scope") -> tuple["Symbol", "Reply"]:
        from acdc_mcp.replies.symbol_list import findings_reply
        from acdc_mcp.search.navigation.callers import find_callers, find_implementations
        from acdc_mcp.search.navigation.symbol import look_up, which_definitions
        from acdc_mcp.search.results import Page
        from acdc_mcp.search.skipped_files import note_skipped

        everything, page, many = request.around(scope), Page(self.offset, self.limit), Page(limit=_MOST_TARGET_FILES)
        symbol = look_up(scope, everything, self.name, many, request.budget)
        if not symbol.found.by_doc:  # then the filters are meant for the users alone
            symbol = replace(look_up(everything, everything, self.name, many, request.budget), scope=scope)
        found = (find_callers if self.show == "callers" else find_implementations)(symbol, page)
        found.notes[:0] = [*symbol.notes, *which_definitions(symbol)]
        note_skipped(scope, request.budget, has_hits=found.count > 0, only_code=True)
        return symbol, findings_reply(self.name, found, page, request.budget.omissions, request.reply_size)
