"""The reply of `search_code`."""

from collections.abc import Sequence
from dataclasses import replace

from acdc_mcp.notes import Note
from acdc_mcp.printable import plural
from acdc_mcp.replies.layout import ShownHit, fit_notes, fitting, lay_out, paging, size
from acdc_mcp.replies.reply import Reply, page_facts
from acdc_mcp.search.results import Page, Results

_HEADLINE_BYTES = 120


def search_reply(results: Results, page: Page, notes: Sequence[Note], reply_size: int) -> Reply:
    shown_notes = fit_notes([*notes, *results.notes], reply_size)
    layout = lay_out(results.hits, reply_size - _HEADLINE_BYTES - sum(map(size, shown_notes)))
    return _reply(results, page, shown_notes + [f"Note: {note}" for note in layout.notes], layout.hits)


def files_reply(results: Results, page: Page, notes: Sequence[Note], reply_size: int) -> Reply:
    """Only the hits' headers."""
    shown_notes = fit_notes([*notes, *results.notes], reply_size)
    hits = [ShownHit(replace(hit, is_utf8=True)) for hit in results.hits]
    rows = fitting((hit.text() for hit in hits), reply_size - _HEADLINE_BYTES - sum(map(size, shown_notes)))
    return replace(_reply(results, page, shown_notes, hits[: len(rows)]), is_compact=True)


def repos_reply(files: int, results: Results, page: Page, notes: Sequence[Note], reply_size: int) -> Reply:
    """The results hold one hit for each repository."""
    reply = search_reply(results, page, notes, reply_size - _HEADLINE_BYTES // 2)
    count = f"{'1 file matches' if files == 1 else f'{files} files match'} in {plural(results.total, 'repository')}"
    headline = count + paging(page.offset, len(reply.hits or ()), results.total)
    return replace(reply, headline=headline).with_facts(total_files=files)


def _reply(results: Results, page: Page, notes: list[str], hits: list[ShownHit]) -> Reply:
    count = "1 file matches" if results.total == 1 else f"{results.total} files match"
    facts = page_facts(page.offset, len(hits), results.total)
    headline = count + paging(page.offset, len(hits), results.total)
    if results.lines is not None:
        facts["total_lines"] = results.lines
    if results.lines:
        headline += f" {plural(results.lines, 'line')} in all."
    return Reply(headline, notes, hits, facts=facts, is_empty=not results.total)
