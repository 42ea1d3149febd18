"""Fits hits into a reply. Snippets shrink before any file is dropped, and what is left out is said."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from acdc_mcp.notes import Note
from acdc_mcp.printable import clipped, plural, printable, some
from acdc_mcp.records import Record
from acdc_mcp.search.results import LINE_WIDTH, Excerpt, Hit, Line

NOT_UTF8 = "This file is not UTF-8: \ufffd stands for bytes that could not be read."
_SHAPES = ((True, LINE_WIDTH), (False, LINE_WIDTH), (False, 80), (False, 40))
"""Whether context is kept, and how many characters of a line, from the most generous down."""
_REMARK_BYTES = 26
CUT_NOTE = "… marks where a long line is cut; read_file shows more of it."
_SHORTENED_NOTE = "Snippets were shortened to fit. For more, ask for fewer files, or use read_file."


def size(text: str) -> int:
    """Bytes in a reply, newline included."""
    return len(text.encode()) + 1


def paging(offset: int, shown: int, total: int) -> str:
    """What follows the count in a reply's first line."""
    if shown == total:
        return "."
    if not shown:
        return f"; none at offset={offset}."
    more = f" More: offset={offset + shown}." if offset + shown < total else ""
    return f"; showing {offset + 1}-{offset + shown}.{more}"


def fit_notes(notes: Sequence[Note], reply_size: int) -> list[str]:
    """Notes get at most half of a reply."""
    if sum(size(note) + 6 for note in notes) <= reply_size // 2:
        return [f"Note: {note}" for note in notes]
    return [clipped(f"Note: {note}", reply_size // 2 // len(notes) - 1) for note in notes]


def fitting(rows: Iterable[str], room: int) -> list[str]:
    """The first rows that fit, and at least the start of one."""
    kept: list[str] = []
    for row in rows:
        if size(row) > room:
            return kept or [clipped(row, max(room, 40))]
        kept.append(row)
        room -= size(row)
    return kept


def window(line: Line, width: int) -> Line:
    """The line made harmless, and if it is long cut to the part around its match."""
    if len(line.text) <= width and not line.label and printable(line.text) == line.text:
        return line
    text, (first, last) = line.text, line.match or (0, 0)
    start = 0
    if len(text) > width:
        start = max(0, min(first - max(0, width - (last - first)) // 2, len(text) - width))
    end = start + width
    last = min(last, end)
    before = ("…" if start else "") + printable(text[start:first])
    matched = printable(text[first:last])
    after = printable(text[last:end]) + ("…" if end < len(text) else "")
    span = (len(before), len(before) + len(matched)) if line.match else None
    return line._replace(text=before + matched + after, match=span, label=printable(line.label)[: 2 * width])


def line_text(line: Line) -> str:
    return f"{line.number}{':' if line.match else '-'} {line.text}"


@dataclass
class ShownHit:
    hit: Hit
    lines: dict[int, Line] = field(default_factory=dict)
    more_from: int | None = None
    """The first matching line that did not fit."""
    is_cut: bool = False

    @property
    def header(self) -> str:
        return f"## {self.hit.repo}: {self.hit.path}"

    def rows(self) -> Iterator[Line | str]:
        """The lines, with the separators and remarks between them."""
        if not self.hit.is_utf8:
            yield f"({NOT_UTF8})"
        if self.hit.files is not None:
            yield f"(the best of {plural(self.hit.files, 'matching file')})"
        if self.hit.pin:
            yield f"(requires {printable(self.hit.pin)})"
        if others := self.hit.also_in:
            yield f"(the same file is in {some(others, 3)})"
        previous = cell = None
        for number, line in sorted(self.lines.items()):
            if line.cell not in (None, cell):
                yield f"(cell {line.cell})"
                previous, cell = None, line.cell
            if line.label:
                yield f"({line.label})"
            elif previous is not None and number > previous + 1:
                yield "--"
            yield line
            previous = number
        if self.more_from:
            yield f"(more from line {self.more_from})"

    def text(self) -> str:
        return "\n".join([self.header, *(row if isinstance(row, str) else line_text(row) for row in self.rows())])

    def take(self, excerpt: Excerpt, shape: tuple[bool, int], room: int) -> int | None:
        """Adds an excerpt if it fits, and returns the bytes that it took."""
        has_context, width = shape
        cut, cost, is_cut = [], 3, False
        for line in excerpt:
            if line.match or (has_context and line.number not in self.lines):
                is_cut |= len(line.text) > width
                cut.append(shown := window(line, width))
                cost += size(line_text(shown)) + (size(shown.label) + 2 if shown.label else 0)
        cost += sum(size(f"(cell {cell})") for cell in {line.cell for line in cut} if cell)
        if cost + 3 > room:
            return None
        self.lines |= {line.number: line for line in cut}
        self.is_cut |= is_cut
        has_gap = len(cut) > 1 and cut[0].number + 1 != cut[1].number
        return cost + size("--") if has_gap else cost


class FittedHits(Record):
    hits: list[ShownHit]
    notes: list[str]


def lay_out(hits: Sequence[Hit], room: int) -> FittedHits:
    """Gives every hit its best excerpt, and then each in turn one more, while there is room."""
    room -= size(CUT_NOTE) + size(_SHORTENED_NOTE) + 12
    firsts = [hit.excerpts[0] if hit.excerpts else [] for hit in hits]
    for shape in _SHAPES:
        shown, left = _place_firsts(hits, firsts, shape, room)
        if len(shown) == len(hits):
            break
    if hits and not shown:
        shown = [ShownHit(hits[0], more_from=firsts[0][0].number if firsts[0] else None)]
    growing, turn = [each for each in shown if each.more_from is None], 0
    while growing:
        turn += 1
        for each in list(growing):
            excerpt = each.hit.excerpts[turn] if turn < len(each.hit.excerpts) else None
            cost = each.take(excerpt, shape, left) if excerpt else None
            if cost is None:
                each.more_from = next((line.number for line in excerpt or () if line.match), each.hit.more_from)
                growing.remove(each)
            left -= cost or 0
    is_shortened = shape != _SHAPES[0] or any(each.more_from for each in shown)
    notes = [_SHORTENED_NOTE] if is_shortened else []
    if any(each.is_cut for each in shown):
        notes.append(CUT_NOTE)
    return FittedHits(shown, notes)


def _place_firsts(
    hits: Sequence[Hit], firsts: Sequence[Excerpt], shape: tuple[bool, int], room: int
) -> tuple[list[ShownHit], int]:
    shown = []
    for hit, excerpt in zip(hits, firsts, strict=True):
        each = ShownHit(hit)
        frame = size(each.text()) + 1 + _REMARK_BYTES
        cost = each.take(excerpt, shape, room - frame)
        if cost is None:
            break
        shown.append(each)
        room -= frame + cost
    return shown, room
