"""The tool `find_symbol`."""

from typing import TYPE_CHECKING

from pydantic import Field

from acdc_mcp.tools.tool import ANY_REPO, EXTENSION, LONGEST_TEXT, PATHS, Tool, number_field, text_field

if TYPE_CHECKING:
    from acdc_mcp.library.call import Call
    from acdc_mcp.replies.reply import Reply


class FindSymbol(Tool):
    tool = "find_symbol"
    description = (
        "Finds where a function, method, class, type or constant is defined, across all repositories, with its kind, "
        "container, signature and line range. Then shows who uses the name in each repository. Letter case matters. "
        "Use read_file with `symbol` for the body, and search_code when you do not know the name."
    )
    name: str = Field(max_length=LONGEST_TEXT, description="Bare or qualified: send, Session.send, Foo::bar, Foo#bar.")
    repo: str = text_field(ANY_REPO)
    extension: str = text_field(EXTENSION)
    path: str = text_field(PATHS)
    limit: int = number_field(10, "Files with definitions to show.", 1, 100)
    offset: int = number_field(0, "Files to skip, for the next page.")

    def answer(self, call: "Call") -> "Reply":
        from acdc_mcp.replies.symbol_list import symbol_reply
        from acdc_mcp.search.navigation.lookup import find_symbol
        from acdc_mcp.search.results import Page

        scope, page = call.scope(self.repo, self.extension, self.path), Page(self.offset, self.limit)
        symbol = find_symbol(scope, self.name, page, call.budget)
        notes = call.budget.omissions + ([] if symbol.total else scope.why_nothing())
        return symbol_reply(symbol, page, notes, call.reply_size)
