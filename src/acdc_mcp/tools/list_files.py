"""The tool `list_files`."""

from acdc_mcp.errors import UsageError
from acdc_mcp.library.request import Request
from acdc_mcp.printable import plural
from acdc_mcp.replies.file_list import entries_reply, outline_reply
from acdc_mcp.replies.reply import Reply
from acdc_mcp.search import files
from acdc_mcp.search.external import Paths
from acdc_mcp.search.reading import text_of
from acdc_mcp.tools.arguments.list_files import ListFiles


def answer(asked: ListFiles, request: Request) -> Reply:
    notes, scope = request.budget.omissions, request.narrowest(asked.repo, need=Paths(asked.path))
    names = scope.names_among(scope.own.is_selected)
    docs = files.files_at(scope.own, asked.path) or files.files_at(scope, asked.path)
    if len(docs) == 1 and (len(names) == 1 or not asked.repo):
        text = text_of(scope.corpus.document(docs[0]), docs[0], 1, request.open, request.budget)
        repo = str(scope.corpus.name_of(docs[0]))
        return outline_reply(repo, text.document, text.line_count, asked.offset, notes, request.reply_size)
    if len(names) == 1 and (entries := files.entries_in(scope.own, asked.path)):
        return entries_reply(scope.corpus, str(names[0]), asked.path, entries, asked.offset, notes, request.reply_size)
    if not files.is_glob(asked.path):
        request.one(asked.repo)  # only a glob spans repositories, and this says which there are
    elif (matching := request.narrowest(asked.repo, asked.path.strip(), Paths(asked.path))).is_selected.any():
        if matching.joined and (count := int(matching.joined.is_selected.sum())):
            request.budget.omit(f'It also matches {plural(count, "file")} of installed packages. Use repo="pkg:".')
        entries = files.every_entry(matching.own)
        return entries_reply(matching.corpus, "", asked.path, entries, asked.offset, notes, request.reply_size)
    if asked.path.strip("./"):
        raise UsageError(str(files.not_found(scope, asked.path)), notes)
    return entries_reply(scope.corpus, "", asked.path, [], 0, notes, request.reply_size)
