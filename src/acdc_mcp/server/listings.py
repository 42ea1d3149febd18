"""The replies of `list_files` and `list_repos`."""

from collections.abc import Iterable, Sequence
from itertools import islice

from acdc_mcp import symbols
from acdc_mcp.index.corpus import Corpus
from acdc_mcp.index.declarations import declaring_lines
from acdc_mcp.index.documents import Content, Document
from acdc_mcp.printable import clipped, printable
from acdc_mcp.search.files import Entry
from acdc_mcp.server.health import Report, State
from acdc_mcp.server.layout import fit_notes, paging, plural, size

ONLY_COMMITS = "Only commits are indexed: a local repository's uncommitted edits are not."
_HEADLINE_BYTES = 150
_MOST_ROWS = 200
_SKIP_REASONS = {Content.BINARY: "binary", Content.LINK: "a symbolic link", Content.SUBMODULE: "a submodule"}


def skip_reason(document: Document) -> str:
    if document.content is Content.TOO_LARGE:
        return f"too large ({document.size} bytes, over --git-repos-max-file-size)"
    return _SKIP_REASONS.get(document.content, "")


def _fitting(rows: Iterable[str], room: int) -> list[str]:
    kept: list[str] = []
    for row in rows:
        if size(row) > room:
            return kept or [clipped(row, max(room, 40))]
        kept.append(row)
        room -= size(row)
    return kept


def _page(
    count: str, title: str, rows: Iterable[str], offset: int, total: int, notes: Sequence[str], reply_size: int
) -> str:
    """`rows` start at `offset`."""
    top = [*fit_notes(notes, reply_size), "", f"## {title}"]
    shown = _fitting(islice(rows, _MOST_ROWS), reply_size - _HEADLINE_BYTES - sum(map(size, top)))
    return "\n".join([count + paging(offset, len(shown), total), *top, *shown])


def entries_reply(
    corpus: Corpus, title: str, entries: Sequence[Entry], offset: int, notes: Sequence[str], reply_size: int
) -> str:
    def row(entry: Entry) -> str:
        path = f"./{entry.path}" if entry.path.startswith("#") else entry.path  # so that it cannot pass for a header
        if entry.doc is None:
            return f"{path} ({plural(entry.files, 'file')})"
        document = corpus.document(entry.doc)
        reason = skip_reason(document)
        return f"{path} (skipped: {reason})" if reason else f"{path} ({plural(document.text.count(10), 'line')})"

    return _page(
        plural(len(entries), "entry"), title, map(row, entries[offset:]), offset, len(entries), notes, reply_size
    )


def outline_reply(repo: str, document: Document, offset: int, notes: Sequence[str], reply_size: int) -> str:
    if reason := skip_reason(document):
        return f"{document.path} is skipped: {reason}."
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


def repos_reply(reports: Sequence[Report], reply_size: int) -> str:
    troubled_first = sorted(reports, key=lambda report: report.state is State.READY)
    shown = _fitting(map(_repo_text, troubled_first), reply_size - _HEADLINE_BYTES - size(ONLY_COMMITS))
    more = f"; showing {len(shown)}. Narrow with `repo` for the others." if len(shown) < len(reports) else "."
    return "\n".join([f"{plural(len(reports), 'repository')}{more} {ONLY_COMMITS}", "", *shown])


def _repo_text(report: Report) -> str:
    facts = [str(report.state)]
    if report.commit:
        facts += [
            f"{report.branch or 'HEAD'} at {report.commit[:12]}",
            f"{plural(report.files_indexed, 'file')} indexed, {report.files_skipped} skipped",
        ]
    facts.append(f"last good check {report.last_check or 'never'}")
    trouble = [f"  {label}: {text}" for label, text in (("Error", report.error), ("Cure", report.cure)) if text]
    return "\n".join([f"{report.name}: {'; '.join(facts)}", *trouble])
