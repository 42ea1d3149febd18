"""What every tool answers with: one value, with one rendering as text and one as data."""

from collections.abc import Mapping, Sequence
from dataclasses import field
from typing import Any

from acdc_mcp.records import Record
from acdc_mcp.replies.layout import ShownHit
from acdc_mcp.search.results import Line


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
