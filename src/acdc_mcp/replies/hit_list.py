"""The reply of `search_code`."""

from collections.abc import Sequence
from dataclasses import replace

from acdc_mcp.notes import Note
from acdc_mcp.replies.layout import ShownHit, fit_notes, fitting, lay_out, paging, size
from acdc_mcp.replies.reply import Reply, page_facts
from acdc_mcp.search.results import Page, Results

_HEADLINE_BYTES = 100


def search_reply(results: Results, page: Page, notes: Sequence[Note | str], reply_size: int) -> Reply:
    shown_notes, note_count = fit_notes([*notes, *results.notes], reply_size), len(notes)
    layout = lay_out(results.hits, reply_size - _HEADLINE_BYTES - sum(map(size, shown_notes)))
    reply = _reply(results, page, shown_notes + [f"Note: {note}" for note in layout.notes], layout.hits)
    if late_notes := notes[note_count:]:  # excerpts are found while they are laid out, and that too may meet a limit
        reply = replace(reply, notes=[*reply.notes, *fit_notes(late_notes, reply_size // 2)])
        while layout.hits and size(reply.text()) > reply_size:
            layout.hits.pop()
            reply = _reply(results, page, list(reply.notes), layout.hits)
    return reply


def files_reply(results: Results, page: Page, notes: Sequence[Note | str], reply_size: int) -> Reply:
    """Only the hits' headers."""
    shown_notes = fit_notes([*notes, *results.notes], reply_size)
    hits = [ShownHit(replace(hit, is_utf8=True)) for hit in results.hits]
    rows = fitting((hit.text() for hit in hits), reply_size - _HEADLINE_BYTES - sum(map(size, shown_notes)))
    return replace(_reply(results, page, shown_notes, hits[: len(rows)]), is_compact=True)


def _reply(results: Results, page: Page, notes: list[str], hits: list[ShownHit]) -> Reply:
    count = "1 file matches" if results.total == 1 else f"{results.total} files match"
    headline = count + paging(page.offset, len(hits), results.total)
    facts = page_facts(page.offset, len(hits), results.total)
    return Reply(headline, notes, hits, facts=facts, is_empty=not results.total)
