"""The reply of `find_symbol`."""

from collections.abc import Sequence
from dataclasses import replace

from acdc_mcp.printable import plural, quoted
from acdc_mcp.replies.hit_list import search_reply
from acdc_mcp.replies.layout import paging, size, window
from acdc_mcp.replies.reply import Reply
from acdc_mcp.search.navigation.lookup import Symbol
from acdc_mcp.search.navigation.uses import Uses
from acdc_mcp.search.results import Page, Results

_MOST_USE_LINES = 12
_USE_WIDTH = 140


def symbol_reply(symbol: Symbol, page: Page, notes: Sequence[str], reply_size: int) -> Reply:
    uses = _uses_text(symbol.uses, reply_size // 3) if page.offset == 0 else ""
    results = Results(symbol.total, symbol.hits, symbol.notes)
    reply = search_reply(results, page, notes, reply_size - size(uses) - 100)
    name = quoted(symbol.name, 60)
    if symbol.total or symbol.unparsed:
        amount = f"at least {symbol.total} files" if symbol.unparsed else plural(symbol.total, "file")
        headline = f"{name} is defined in {amount}" + paging(
            page.offset, len(reply.hits or ()), symbol.total + symbol.unparsed
        )
    else:
        headline = f"No definition of {name} was found."
    return replace(reply, headline=headline, body=uses)


def _uses_text(uses: Sequence[Uses], room: int) -> str:
    """Every repository gets its count before any gets a line, and then the likely users take turns."""
    if not uses:
        return "No uses."
    head = f"Used in {plural(sum(each.files for each in uses), 'file')}, by name."
    tail = 'For every line, use search_code with mode="literal".'
    room -= size(head) + size(tail) + 30
    rows: dict[str, list[str]] = {}
    for each in uses:
        row = f"{each.repo} ({plural(each.files, 'file')}{'' if each.is_likely else ', none with the qualifier'})"
        if size(row) > room:
            tail = f"And in {len(uses) - len(rows)} more repositories. {tail}"
            break
        rows[each.repo], room = [row], room - size(row)
    likely = [each for each in uses[: len(rows)] if each.is_likely]
    for _ in range(max(2, _MOST_USE_LINES // max(len(likely), 1))):
        for each in likely:
            if room > 40 and (sample := next(each.samples, None)):
                path, line = sample
                row = f"  {path}:{line.number}: {window(line, _USE_WIDTH).text.strip()}"
                if size(row) <= room:
                    rows[each.repo].append(row)
                    room -= size(row)
    return "\n".join([f"{head} {tail}", *(row for group in rows.values() for row in group)])
