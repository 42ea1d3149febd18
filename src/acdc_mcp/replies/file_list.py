"""The replies of `list_files`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from acdc_mcp import syntax
from acdc_mcp.index.corpus import Corpus
from acdc_mcp.index.documents import Document, FileKind
from acdc_mcp.notes import Note
from acdc_mcp.printable import plural, printable
from acdc_mcp.replies.reply import Reply, rows_reply
from acdc_mcp.search.files import Listed
from acdc_mcp.search.outlining import FileOutline

_MOST_ROWS = 200
_SKIP_REASONS = {
    FileKind.UNREADABLE: "not readable, or too large for Zoekt",
    FileKind.BINARY: "binary",
    FileKind.LINK: "a symbolic link",
    FileKind.SUBMODULE: "a submodule",
    FileKind.SECRET: "a key or env file that git does not track",
}


class _Row(NamedTuple):
    title: str
    """What it stands under."""
    text: str
    facts: dict[str, Any]


def skip_reason(document: Document) -> str:
    if document.kind is FileKind.TOO_LARGE:
        return f"too large for the index, {document.size} bytes; read_file reads it"
    if document.is_in_lfs:
        return "its content is in Git LFS, which is not downloaded"
    return _SKIP_REASONS.get(document.kind, "")


def _titled(rows: Iterable[_Row]) -> Iterator[tuple[str, dict[str, Any]]]:
    previous = None
    for title, text, facts in islice(rows, _MOST_ROWS):
        yield text if title == previous else f"## {title}\n{text}", facts
        previous = title


def entries_reply(
    corpus: Corpus,
    repo: str,
    path: str,
    entries: Sequence[Listed],
    offset: int,
    notes: Sequence[Note],
    reply_size: int,
) -> Reply:
    """`repo` is that of the folders among the entries. Files know their own."""

    def row(entry: Listed) -> _Row:
        facts: dict[str, Any] = {"repo": repo, "path": entry.path}
        if entry.doc is None:
            facts["files"], remark = entry.files, plural(entry.files, "file")
        elif corpus.is_unread is not None and corpus.is_unread[entry.doc]:
            facts["repo"], remark = str(corpus.name_of(entry.doc)), "on Zoekt"
        else:
            document = corpus.document(entry.doc)
            lines, reason = document.text.count(b"\n"), skip_reason(document)
            facts |= {"repo": str(corpus.name_of(entry.doc)), "lines": lines, "skipped": reason}
            remark = f"skipped: {reason}" if reason else plural(lines, "line")
        shown = f"./{entry.path}" if entry.path.startswith("#") else entry.path  # so that it cannot pass for a header
        return _Row(f"{facts['repo']}: {printable(path.strip()) or '/'}", f"{shown} ({remark})", facts)

    rows = _titled(map(row, entries[offset:]))
    return rows_reply(plural(len(entries), "entry"), "entries", rows, offset, len(entries), notes, reply_size)


def skipped_reply(document: Document) -> Reply:
    reason = skip_reason(document)
    return Reply(f"{document.path} is skipped: {reason}.", facts={"skipped": reason}, is_empty=True)


def outline_reply(
    title: str, outline: FileOutline, line_count: int, offset: int, notes: Sequence[Note], reply_size: int
) -> Reply:
    rows = [_definition_row(title, each, outline.cell_of(each.line)) for each in outline.definitions]
    for number, line in outline.guesses:
        text = printable(line[:200].rstrip())
        rows.append(_Row(title, f"{number} {text}", {"line": number, "signature": text}))
    count = f"{plural(line_count, 'line')}, {plural(len(rows), 'definition')}"
    notes = [*notes, outline.caveat] if outline.caveat else notes
    reply = rows_reply(count, "definitions", _titled(rows[offset:]), offset, len(rows), notes, reply_size)
    return replace(reply, body=reply.body or f"## {title}", is_empty=False)


def _definition_row(title: str, definition: syntax.Definition, cell: int | None) -> _Row:
    keys = ("name", "kind", "container", "signature", "line", "first_line", "last_line")
    facts = {key: getattr(definition, key) for key in keys}
    text = f"{definition.first_line}-{definition.last_line} {'  ' * min(definition.depth, 8)}{definition.signature}"
    if cell:
        text, facts["cell"] = f"{text} (cell {cell})", cell
    return _Row(title, printable(text), facts)
