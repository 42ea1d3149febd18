"""What every tool answers with: one value, with one rendering as text and one as data."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import field, replace
from itertools import islice, tee
from typing import Any

from acdc_mcp.notes import Note
from acdc_mcp.records import Record
from acdc_mcp.replies.layout import ShownHit, fit_notes, fitting, paging, size
from acdc_mcp.search.results import Line

_PAGING_BYTES = 60


class Reply(Record):
    headline: str
    notes: Sequence[str] = ()
    """As `fit_notes` returns them."""
    hits: Sequence[ShownHit] | None = None
    """None for a reply of a kind that has none."""
    body: str = ""
    """What follows the hits."""
    facts: Mapping[str, Any] = field(default_factory=dict)
    """The same answer as data, for `--json`, less the notes and hits. Its keys are public."""
    is_empty: bool = False
    """Whether nothing was found, which a command tells by its exit status."""
    is_compact: bool = False
    """Whether the hits follow each other without an empty line."""
    lead: str = ""
    """What precedes the hits."""
    counted_hits: Sequence[ShownHit] = ()
    """Hits that the text only counts, and that `--json` lists."""
    exit_status: int | None = None
    """A command's, where it is not told by `is_empty`."""
    brief: str = ""
    """The headline without its paging, for a reply that joins several."""

    def with_facts(self, **facts: Any) -> "Reply":
        return replace(self, facts={**self.facts, **facts})

    def text(self) -> str:
        hits = ("\n" if self.is_compact else "\n\n").join(hit.text() for hit in self.hits or ())
        return "\n\n".join(filter(None, ["\n".join([self.headline, *self.notes]), self.lead, hits, self.body]))

    def data(self, *, with_signals: bool = False) -> dict[str, Any]:
        """The same answer for `--json`."""
        data = {**self.facts, "notes": [note.removeprefix("Note: ") for note in self.notes]}
        if self.hits is not None:
            data["hits"] = [_hit_data(shown, with_signals) for shown in (*self.hits, *self.counted_hits)]
        return data


def _hit_data(shown: ShownHit, with_signals: bool) -> dict[str, Any]:
    hit, lines = shown.hit, [_line_data(line) for _, line in sorted(shown.lines.items())]
    data = {"repo": hit.repo, "path": hit.path, "utf8": hit.is_utf8, "lines": lines, "more_from": shown.more_from}
    data |= {key: value for key, value in (("also_in", hit.also_in), ("files", hit.files), ("pin", hit.pin)) if value}
    return {**data, "signals": hit.signals} if with_signals else data


def _line_data(line: Line) -> dict[str, Any]:
    optional = {"label": line.label or None, "certain": line.certain, "distance": line.distance, "cell": line.cell}
    optional["kind"] = line.kind
    data = {"number": line.number, "text": line.text, "match": bool(line.match)}
    return data | {key: value for key, value in optional.items() if value is not None}


def page_facts(offset: int, shown: int, total: int) -> dict[str, Any]:
    return {"total": total, "offset": offset, "next_offset": offset + shown if offset + shown < total else None}


def rows_reply(
    headline: str, key: str, rows: Iterable[tuple[str, Any]], offset: int, total: int, notes: Sequence[Note], room: int
) -> Reply:
    """Makes a page of the rows that fit. They start at `offset`, and each is a text with its data.

    The data goes under `key` in the facts. The paging goes after the headline, or in place of a newline in it.
    """
    (count, _, ending), shown_notes, (texts, data) = headline.partition("\n"), fit_notes(notes, room), tee(rows)
    shown = fitting((text for text, _ in texts), room - _PAGING_BYTES - sum(map(size, [headline, *shown_notes])))
    facts = page_facts(offset, len(shown), total) | {key: [each for _, each in islice(data, len(shown))]}
    headline = f"{count}{paging(offset, len(shown), total)} {ending}".rstrip()
    return Reply(headline, shown_notes, body="\n".join(shown), facts=facts, is_empty=not total)
