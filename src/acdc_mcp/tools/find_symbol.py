"""The tool `find_symbol`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from acdc_mcp.tools.tool import ANY_REPO, EXTENSION, LONGEST_TEXT, PATHS, Tool, number_field, text_field

if TYPE_CHECKING:
    from acdc_mcp.library.call import Call
    from acdc_mcp.replies.reply import Reply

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

    def answer(self, call: "Call") -> "Reply":
        from acdc_mcp.replies.symbol_list import findings_reply, symbol_reply
        from acdc_mcp.search.gaps import note_skipped
        from acdc_mcp.search.navigation import symbol as navigation
        from acdc_mcp.search.navigation.callers import find_callers, find_implementations
        from acdc_mcp.search.results import Page

        scope, page = call.scope(self.repo, self.extension, self.path), Page(self.offset, self.limit)
        everything, notes = call.around(scope), call.budget.omissions
        if self.show in ("all", "definitions"):
            symbol = navigation.look_up(scope, everything, self.name, page, call.budget)
            symbol.notes += [] if symbol.found.by_doc else navigation.suggestions(symbol)
            uses = navigation.summarise_uses(symbol) if self.show == "all" and not self.offset else None
            note_skipped(scope, call.budget, has_hits=bool(symbol.found.by_doc), only_code=bool(symbol.found.by_doc))
            reply = symbol_reply(symbol, uses, page, notes, call.reply_size)
        else:
            symbol = navigation.look_up(scope, everything, self.name, Page(limit=_MOST_TARGET_FILES), call.budget)
            if not symbol.found.by_doc:  # the filters are meant for the users
                symbol = navigation.look_up(
                    everything, everything, self.name, Page(limit=_MOST_TARGET_FILES), call.budget
                )
                symbol.scope = scope
            found = (find_callers if self.show == "callers" else find_implementations)(symbol, page)
            found.notes[:0] = [*symbol.notes, *navigation.which_definitions(symbol)]
            note_skipped(scope, call.budget, has_hits=found.count > 0, only_code=True)
            reply = findings_reply(self.name, found, page, notes, call.reply_size)
        return reply if scope.has_index else replace(reply, headline="Nothing was searched.")
