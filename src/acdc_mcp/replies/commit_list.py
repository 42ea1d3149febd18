"""The reply of `search_history`."""

from collections.abc import Mapping, Sequence

from acdc_mcp.history.commits import LogEntry
from acdc_mcp.notes import Note
from acdc_mcp.printable import plural, printable
from acdc_mcp.replies.layout import fit_notes, fitting, size
from acdc_mcp.replies.reply import Reply

MOST_EFFECTS = 4

_HEADLINE_BYTES = 120


def commits_reply(
    place: str,
    entries: Sequence[LogEntry],
    tags: Mapping[str, str] | None,
    offset: int,
    has_more: bool,
    notes: Sequence[Note | str],
    reply_size: int,
) -> Reply:
    """`entries` start at `offset`. `tags` is None if they could not be worked out."""
    shown_notes = fit_notes(notes, reply_size)
    room = reply_size - _HEADLINE_BYTES - size(place) - sum(map(size, shown_notes))
    shown = fitting((_row(each, tags) for each in entries), room)
    end = offset + len(shown)
    has_more |= len(shown) < len(entries)
    if not shown:
        headline = f"No commit {f'at offset={offset}' if offset else 'was found'} in {place}."
    elif has_more or offset:
        headline = f"Commits {offset + 1}-{end} in {place}, newest first." + f" More: offset={end}." * has_more
    else:
        headline = f"{plural(len(shown), 'commit')} in {place}, newest first."
    commits = [
        {
            "commit": each.id,
            "date": each.date,
            "author": each.author,
            "subject": each.subject,
            "first_tag": (tags or {}).get(each.id),
            "effects": list(each.effects),
        }
        for each in entries[: len(shown)]
    ]
    facts = {"offset": offset, "next_offset": end if has_more else None, "commits": commits}
    return Reply(headline, shown_notes, body="\n".join(shown), facts=facts, is_empty=not shown)


def _row(entry: LogEntry, tags: Mapping[str, str] | None) -> str:
    tag = "" if tags is None else f" (first in {tags[entry.id]})" if entry.id in tags else " (in no tag)"
    rows = [printable(f"{entry.id[:12]} {entry.date[:10]} {entry.author[:60]}: {entry.subject[:200]}{tag}")]
    rows += [f"  {effect}" for effect in entry.effects[:MOST_EFFECTS]]
    if others := entry.effects[MOST_EFFECTS:]:
        rows.append(f"  and {plural(len(others), 'more file')}")
    return "\n".join(rows)
