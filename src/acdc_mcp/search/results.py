"""What searches return."""

from collections.abc import Mapping, Sequence
from dataclasses import field
from typing import NamedTuple

from acdc_mcp.index.corpus import Docs
from acdc_mcp.notes import Note
from acdc_mcp.records import Record

Span = tuple[int, int]
"""The start and end of some bytes in a text."""

LINE_WIDTH = 240
"""The most characters that are shown of one line."""


class Line(NamedTuple):
    number: int
    text: str
    match: tuple[int, int] | None = None
    """The characters that matched, or None for a line of context."""
    label: str = ""
    """For a definition: its kind, container and lines."""
    certain: bool | None = None
    """For a use of a name: whether it surely means the definition that was asked about."""
    distance: int | None = None
    """For a dependant of a change: the steps from caller to caller that lead to it."""
    cell: int | None = None
    """In a notebook: the number of its cell, from 1."""
    kind: str | None = None
    """For a mention of a name: template, config, string, docs, comment or namesake."""


Excerpt = list[Line]
"""One matching line and the lines that explain it."""


class Hit(Record):
    repo: str
    path: str
    is_utf8: bool
    excerpts: Sequence[Excerpt]
    """The file's matches with their context, best first."""
    signals: Mapping[str, float] = field(default_factory=dict)
    doc: int = -1
    also_in: tuple[str, ...] = ()
    """The other versions that hold this very file."""
    more_from: int | None = None
    """The first matching line that is in none of the excerpts."""
    files: int | None = None
    """Where it stands for its repository: how many files match there."""
    pin: str = ""
    """For a use of another repository's code: what its own repository requires of that, such as `paylib 1.0`."""


class Page(Record):
    offset: int = 0
    limit: int = 10
    context_lines: int = 1
    text_bytes: int = 8000
    """The most text of lines that could be shown. With 0, hits have no excerpts."""
    is_limit_given: bool = True
    """If not, a search may show fewer files where the others would add little."""

    @property
    def end(self) -> int:
        return self.offset + self.limit


class Results(Record):
    total: int
    hits: list[Hit]
    notes: Sequence[Note] = field(default_factory=list)
    docs: Docs | None = None
    """Every matching file, unless there is none."""
    lines: int | None = None
    """How many lines match in all, where counting them was cheap."""


def line_at(text: bytes, offset: int) -> Span:
    """Where the line around this offset starts, and where its newline is."""
    return text.rfind(b"\n", 0, offset) + 1, text.find(b"\n", offset)
