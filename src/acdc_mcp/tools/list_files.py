"""The tool `list_files`."""

import re
from dataclasses import replace

import numpy as np

from acdc_mcp.errors import UsageError
from acdc_mcp.library.request import Request
from acdc_mcp.names import SourceKind
from acdc_mcp.printable import plural
from acdc_mcp.replies.file_list import entries_reply, outline_reply, skip_reason, skipped_reply
from acdc_mcp.replies.reply import Reply
from acdc_mcp.search import files
from acdc_mcp.search.external import Paths
from acdc_mcp.search.outlining import outline_of
from acdc_mcp.search.paths import files_at
from acdc_mcp.search.reading import note_broken_notebook, text_of
from acdc_mcp.tools.arguments import ListFiles


def answer(asked: ListFiles, request: Request) -> Reply:
    if asked.overview:
        return _overview(asked, request)
    notes, scope = request.budget.omissions, request.narrowest(asked.repo, need=Paths(asked.path))
    names = scope.own.names
    docs = files_at(scope.own, asked.path) or files_at(scope, asked.path)
    if len(docs) == 1 and (len(names) == 1 or not asked.repo):
        text = text_of(scope.corpus.document(docs[0]), docs[0], 1, request.open, request.budget)
        if skip_reason(text.document):
            return skipped_reply(text.document)
        note_broken_notebook(text, request.budget)
        outline = outline_of(text.document, is_whole_file=text.line_count == text.document.text.count(b"\n"))
        title = ": ".join(scope.corpus.address(docs[0]))
        return outline_reply(title, outline, text.line_count, asked.offset, notes, request.reply_size)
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
        raise files.not_found(scope, asked.path, notes)
    return entries_reply(scope.corpus, "", asked.path, [], 0, notes, request.reply_size)


def _overview(asked: ListFiles, request: Request) -> Reply:
    workspaces = [each.name for each in request.matching("") if each.name.kind is SourceKind.WORKSPACE]
    entry, whole = request.one(asked.repo or (f"={workspaces[0]}" if len(workspaces) == 1 else ""))
    if entry.external:
        raise UsageError(f"{entry.name} is on a Zoekt server, so it has no overview. list_files shows its folders.")
    entries = files.entries_in(whole, asked.path)
    if not entries and asked.path.strip("./ "):
        if files_at(whole, asked.path) or files.is_glob(asked.path):
            raise UsageError("An overview is of a repository or a folder. For a file or a glob, leave out `overview`.")
        raise files.not_found(whole, asked.path, request.budget.omissions)
    folder = re.sub(r"[^/]+/?$", "", entries[0].path) if entries else ""
    is_inside = np.zeros_like(whole.is_selected)
    is_inside[[doc for path, doc in whole.files() if path.startswith(folder)]] = True
    from acdc_mcp.analysis.overview import overview_of

    overview = overview_of(request, replace(whole, is_selected=is_inside), folder)
    title = f"{entry.name}: {folder}" if folder else str(entry.name)
    from acdc_mcp.replies.overview_text import overview_reply

    return overview_reply(title, overview, request.budget.omissions, request.reply_size)
