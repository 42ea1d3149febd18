"""The reply of `search_code`."""

from collections.abc import Sequence

from acdc_mcp.replies.layout import fit_notes, lay_out, paging, size
from acdc_mcp.replies.reply import Reply, page_facts
from acdc_mcp.search.results import Page, Results

_HEADLINE_BYTES = 100


def search_reply(results: Results, page: Page, notes: Sequence[str], reply_size: int) -> Reply:
    shown_notes = fit_notes([*notes, *results.notes], reply_size)
    layout = lay_out(results.hits, reply_size - _HEADLINE_BYTES - sum(map(size, shown_notes)))
    count = "1 file matches" if results.total == 1 else f"{results.total} files match"
    return Reply(
        headline=count + paging(page.offset, len(layout.hits), results.total),
        notes=[*shown_notes, *(f"Note: {note}" for note in layout.notes)],
        hits=layout.hits,
        facts=page_facts(page.offset, len(layout.hits), results.total),
        is_empty=not results.total,
    )
