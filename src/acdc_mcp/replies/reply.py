"""What every tool answers with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from acdc_mcp.replies.layout import ShownHit


@dataclass(frozen=True)
class Reply:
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
    exit_status: int | None = None
    """A command's, where it is not told by `is_empty`."""

    def text(self) -> str:
        hits = ("\n" if self.is_compact else "\n\n").join(hit.text() for hit in self.hits or ())
        return "\n\n".join(filter(None, ["\n".join([self.headline, *self.notes]), self.lead, hits, self.body]))


def page_facts(offset: int, shown: int, total: int) -> dict[str, Any]:
    return {"total": total, "offset": offset, "next_offset": offset + shown if offset + shown < total else None}
