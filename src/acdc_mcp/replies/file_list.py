"""The replies of `list_files`."""

from collections.abc import Iterable, Sequence
from itertools import islice

from acdc_mcp import symbols
from acdc_mcp.index.corpus import Corpus
from acdc_mcp.index.declarations import declaring_lines
from acdc_mcp.index.documents import Document, FileKind
from acdc_mcp.printable import plural, printable
from acdc_mcp.replies.layout import fit_notes, fitting, paging, size
from acdc_mcp.replies.reply import Reply
from acdc_mcp.search.files import Listed

_HEADLINE_BYTES = 150
_MOST_ROWS = 200
_SKIP_REASONS = {
    FileKind.UNREADABLE: "not readable",
    FileKind.BINARY: "binary",
    FileKind.LINK: "a symbolic link",
    FileKind.SUBMODULE: "a submodule",
}


def skip_reason(document: Document) -> str:
    if document.kind is FileKind.TOO_LARGE:
        return f"too large ({document.size} bytes, over --git-repos-max-file-size)"
    return _SKIP_REASONS.get(document.kind, "")


def _page(
    count: str, title: str, rows: Iterable[str], offset: int, total: int, notes: Sequence[str], reply_size: int
) -> Reply:
    """`rows` start at `offset`."""
    shown_notes, header = fit_notes(notes, reply_size), f"## {title}"
    shown = fitting(islice(rows, _MOST_ROWS), reply_size - _HEADLINE_BYTES - sum(map(size, [*shown_notes, "", header])))
    return Reply(count + paging(offset, len(shown), total), shown_notes, body="\n".join([header, *shown]))


def entries_reply(
    corpus: Corpus, title: str, entries: Sequence[Listed], offset: int, notes: Sequence[str], reply_size: int
) -> Reply:
    def row(entry: Listed) -> str:
        path = f"./{entry.path}" if entry.path.startswith("#") else entry.path  # so that it cannot pass for a header
        if entry.doc is None:
            return f"{path} ({plural(entry.files, 'file')})"
        document = corpus.document(entry.doc)
        reason = skip_reason(document)
        return f"{path} (skipped: {reason})" if reason else f"{path} ({plural(document.text.count(10), 'line')})"

    return _page(
        plural(len(entries), "entry"), title, map(row, entries[offset:]), offset, len(entries), notes, reply_size
    )


def outline_reply(repo: str, document: Document, offset: int, notes: Sequence[str], reply_size: int) -> Reply:
    if reason := skip_reason(document):
        return Reply(f"{document.path} is skipped: {reason}.")
    outline = symbols.outline(document.typed_path, document.text)
    if outline and (outline.definitions or outline.complete):
        rows = [
            f"{each.first_line}-{each.last_line} {'  ' * min(each.depth, 8)}{each.signature}"
            for each in outline.definitions
        ]
        caveat = "" if outline.complete else "Parts of this file do not parse, so definitions may be missing."
    else:
        rows = [
            f"{number} {text[:200].rstrip()}" for number, text in declaring_lines(document.typed_path, document.text)
        ]
        problem = "This file does not parse" if outline else "This language has no parser here"
        caveat = f"{problem}, so these are word matches: lines that look like definitions."
    count = f"{plural(document.text.count(10), 'line')}, {plural(len(rows), 'definition')}"
    notes = [*notes, *filter(None, [caveat])]
    return _page(count, f"{repo}: {document.path}", map(printable, rows[offset:]), offset, len(rows), notes, reply_size)
