"""The reply of `search_history`."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from acdc_mcp.history.log.commits import Effect, LogEntry
from acdc_mcp.history.log.lines import lines_named
from acdc_mcp.history.log.search import MOST_EFFECTS, CommitPage
from acdc_mcp.notes import Note
from acdc_mcp.printable import clipped, plural, printable
from acdc_mcp.replies.layout import fit_notes, fitting, size
from acdc_mcp.replies.reply import Reply

_HEADLINE_BYTES = 120
_FEW_COMMITS = 3
_LONG_BODY, _SHORT_BODY = 1500, 240
"""Bytes of a body in a list of many: for the first commit and those that lines are blamed on, and for the others."""
_TRAILER = re.compile(r"^(?:[\w-]+-by|Cc|Change-Id):.*\n?", re.IGNORECASE | re.MULTILINE)


def commits_reply(page: CommitPage, notes: Sequence[Note], reply_size: int) -> Reply:
    shown_notes = fit_notes(notes, reply_size)
    room = reply_size - _HEADLINE_BYTES - size(page.place) - sum(map(size, shown_notes))
    heads = fitting((_head(entry, page.first_tags) for entry in page.commits), room)
    commits = page.commits[: len(heads)]
    bodies = _bodies(commits, room - sum(map(size, heads)))
    end = page.offset + len(commits)
    has_more = page.has_more or len(commits) < len(page.commits)
    place = f"the part of the history of {page.place} that was read" if page.is_partial else page.place
    if not commits:
        headline = f"No commit {f'at offset={page.offset}' if page.offset else 'was found'} in {place}."
    elif has_more or page.offset:
        more = f" More: offset={end}." if has_more else ""
        headline = f"Commits {page.offset + 1}-{end} in {place}, newest first.{more}"
    else:
        headline = f"{plural(len(commits), 'commit')} in {place}, newest first."
    facts = {
        "offset": page.offset,
        "next_offset": end if has_more else None,
        "commits": [_facts(entry, page.first_tags or {}) for entry in commits],
    }
    body = "\n".join(f"{head}\n{body}" if body else head for head, body in zip(heads, bodies, strict=True))
    return Reply(headline, shown_notes, body=body, facts=facts, is_empty=not commits)


def _head(entry: LogEntry, tags: Mapping[str, str] | None) -> str:
    tag = "" if tags is None else f" (first in {tags[entry.id]})" if entry.id in tags else " (in no tag)"
    rows = [printable(f"{entry.id[:12]} {entry.date[:10]} {entry.author[:60]}: {entry.subject[:200]}{tag}")]
    if entry.blamed_lines:
        rows.append(f"  last changed {lines_named(entry.blamed_lines)}")
    rows += [f"  {_worded(effect)}" for effect in entry.effects[:MOST_EFFECTS]]
    if others := entry.effects[MOST_EFFECTS:]:
        rows.append(f"  and {plural(len(others), 'more file')}")
    return "\n".join(rows)


def _worded(effect: Effect) -> str:
    if effect.names:
        return f"renamed from {' to '.join(effect.names)} in {effect.path}"
    preposition = {"added": "to", "removed": "from", "moved": f"from {effect.old_path} to"}.get(effect.what, "in")
    return f"{effect.what} {preposition} {effect.path}"


def _bodies(commits: Sequence[LogEntry], room: int) -> list[str]:
    """Each body's lines are quoted, so that none can pass for a line of the reply. Sign-offs give no reason, and go."""
    bodies = []
    for place, entry in enumerate(commits):
        share = room // (len(commits) - place)
        if len(commits) > _FEW_COMMITS:
            share = min(_LONG_BODY, room // 3) if place == 0 or entry.blamed_lines else min(_SHORT_BODY, share)
        lines = [line.rstrip() for line in _TRAILER.sub("", entry.body).split("\n")]
        body = "\n".join(f"  > {printable(line)}" for line in lines if line)
        bodies.append(clipped(body, share - 1) if share > 20 else "")
        room -= size(bodies[-1])
    return bodies


def _facts(entry: LogEntry, tags: Mapping[str, str]) -> dict[str, Any]:
    return {
        "commit": entry.id,
        **{key: getattr(entry, key) for key in ("date", "author", "subject", "body")},
        "first_tag": tags.get(entry.id),
        "effects": list(map(_worded, entry.effects)),
        "blamed_lines": list(map(list, entry.blamed_lines)),
    }
