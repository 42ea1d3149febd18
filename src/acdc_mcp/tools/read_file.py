"""The tool `read_file`."""

from typing import TYPE_CHECKING

from pydantic import Field

from acdc_mcp.errors import UsageError
from acdc_mcp.tools.tool import LONGEST_TEXT, ONE_REPO, Tool, number_field, text_field

if TYPE_CHECKING:
    from acdc_mcp.library.call import Call
    from acdc_mcp.replies.reply import Reply


class ReadFile(Tool):
    tool = "read_file"
    description = (
        "Reads numbered lines of a file at the indexed commit. With `symbol`, reads just that definition, whole, with "
        "its doc comment, decorators and overloads. Prefer a symbol or a line range to a whole file."
    )
    repo: str = text_field(ONE_REPO)
    path: str = Field(max_length=LONGEST_TEXT, description="From the repository's top, as a hit shows it.")
    start_line: int = number_field(1, "First line, from 1.")
    end_line: int = number_field(0, "Last line. 0 reads to the end, or as far as fits.")
    symbol: str = text_field("A definition in the file, such as send or Session.send, or a Markdown heading.")

    def answer(self, call: "Call") -> "Reply":
        from acdc_mcp.replies.file_text import Wanted, read_reply
        from acdc_mcp.search import files

        entry, scope = call.one(self.repo)
        document = files.file_at(scope.corpus, entry.name, self.path)
        if document is None:
            files.list_entries(scope.corpus, entry.name, self.path)  # which raises if nothing is there
            raise UsageError("`path` is a folder or a glob, and not one file. list_files shows what it holds.")
        commit = scope.corpus.snapshots[entry.name].revision
        wanted = Wanted(self.start_line, self.end_line, self.symbol)
        return read_reply(entry.name, commit, document, wanted, call.budget.omissions, call.reply_size)
