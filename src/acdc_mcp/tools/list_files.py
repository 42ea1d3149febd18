"""The tool `list_files`."""

from typing import TYPE_CHECKING

from acdc_mcp.errors import UsageError
from acdc_mcp.printable import plural
from acdc_mcp.tools.tool import ONE_REPO, Tool, number_field, text_field
from acdc_mcp.zoekt.needs import Paths

if TYPE_CHECKING:
    from acdc_mcp.library.request import Request
    from acdc_mcp.replies.reply import Reply


class ListFiles(Tool):
    tool = "list_files"
    description = (
        "Lists a folder's entries with file counts, or the files that match a glob, across repositories. Given one "
        "file, returns its outline: each definition or heading with its line range, for far less than reading it."
    )
    repo: str = text_field(ONE_REPO)
    path: str = text_field("A folder, a glob such as *.proto, or a file. The repository's top if omitted.")
    offset: int = number_field(0, "Entries to skip, for the next page.")

    def answer(self, request: "Request") -> "Reply":
        from acdc_mcp.replies.file_list import entries_reply, outline_reply
        from acdc_mcp.search import files
        from acdc_mcp.search.reading import text_of

        notes, scope = request.budget.omissions, request.narrowest(self.repo, need=Paths(self.path))
        names = scope.names_among(scope.own.is_selected)
        docs = files.files_at(scope.own, self.path) or files.files_at(scope, self.path)
        if len(docs) == 1 and (len(names) == 1 or not self.repo):
            text = text_of(scope.corpus.document(docs[0]), docs[0], 1, request.open, request.budget)
            repo = str(scope.corpus.name_of(docs[0]))
            return outline_reply(repo, text.document, text.line_count, self.offset, notes, request.reply_size)
        if len(names) == 1 and (entries := files.entries_in(scope.own, self.path)):
            return entries_reply(
                scope.corpus, str(names[0]), self.path, entries, self.offset, notes, request.reply_size
            )
        if not files.is_glob(self.path):
            request.one(self.repo)  # only a glob spans repositories, and this says which there are
        elif (matching := request.narrowest(self.repo, self.path.strip(), Paths(self.path))).is_selected.any():
            if matching.joined and (count := int(matching.joined.is_selected.sum())):
                request.budget.omit(f'It also matches {plural(count, "file")} of installed packages. Use repo="pkg:".')
            entries = files.every_entry(matching.own)
            return entries_reply(matching.corpus, "", self.path, entries, self.offset, notes, request.reply_size)
        if self.path.strip("./"):
            raise UsageError(str(files.not_found(scope, self.path)), notes)
        return entries_reply(scope.corpus, "", self.path, [], 0, notes, request.reply_size)
