"""The tool `list_files`."""

from typing import TYPE_CHECKING

from acdc_mcp.printable import printable
from acdc_mcp.tools.tool import ONE_REPO, Tool, number_field, text_field

if TYPE_CHECKING:
    from acdc_mcp.library.call import Call
    from acdc_mcp.replies.reply import Reply


class ListFiles(Tool):
    tool = "list_files"
    description = (
        "Lists a folder's entries with file counts, or the files that match a glob. Given one file, returns its "
        "outline: each definition or heading with its line range, which costs far less than reading the file."
    )
    repo: str = text_field(ONE_REPO)
    path: str = text_field("A folder, a glob such as *.proto, or a file. The repository's top if omitted.")
    offset: int = number_field(0, "Entries to skip, for the next page.")

    def answer(self, call: "Call") -> "Reply":
        from acdc_mcp.replies.file_list import entries_reply, outline_reply
        from acdc_mcp.search import files

        entry, scope = call.one(self.repo)
        notes = call.budget.omissions
        if document := files.file_at(scope.corpus, entry.name, self.path):
            return outline_reply(str(entry.name), document, self.offset, notes, call.reply_size)
        listed = files.list_entries(scope.corpus, entry.name, self.path)
        title = f"{entry.name}: {printable(self.path.strip()) or '/'}"
        return entries_reply(scope.corpus, title, listed, self.offset, notes, call.reply_size)
