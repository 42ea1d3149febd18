"""What happened to the definitions in the files that changed."""

import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

from rapidfuzz import fuzz

from acdc_mcp import syntax
from acdc_mcp.history.comparisons import Change, Comparison, Contents
from acdc_mcp.index.documents import Document
from acdc_mcp.index.roles import Role, roles_of
from acdc_mcp.syntax import Definition

What = Literal["removed", "moved out", "new signature", "added", "moved in", "changed inside"]

_LATER_ROLES = (
    Role.HEADER,
    Role.EXAMPLE,
    Role.TEST,
    Role.DOC | Role.HISTORY,
    Role.DATA,
    Role.GENERATED | Role.VENDORED,
)
_VALUES = ("variable", "constant", "field", "key")
_WORD = re.compile(rb"\w+")
_PARAMETER = re.compile(r"[(,] ?\**(\w+)\??(?=[:=,)]| [=\w*])")
_MOST_BYTES_FOR_MOVES = 128 << 20
_MOST_PLACES_A_NAME = 30
_ALIKE = 60
"""How much of a definition's text, in percent, must arrive in another file for it to count as moved."""
_COMPARED_BYTES = 4000


class Piece(NamedTuple):
    """A definition and its lines."""

    definition: Definition
    text: bytes

    @property
    def name(self) -> str:
        container = self.definition.container
        return f"{container}.{self.definition.name}" if container else self.definition.name


@dataclass(frozen=True)
class Difference:
    what: What
    old: Piece | None
    new: Piece | None
    other_path: str = ""
    """Where it was moved to, or from."""
    members: int = 0
    """The definitions inside it that share its fate, and are not listed."""

    @property
    def piece(self) -> Piece:
        piece = (self.old if self.what == "moved out" else self.new) or self.old
        assert piece
        return piece

    @property
    def has_new_parameters(self) -> bool:
        """As opposed to new types or defaults for the same ones."""
        old, new = (_PARAMETER.findall(each.definition.signature) if each else [] for each in (self.old, self.new))
        return old != new

    @property
    def has_new_signature(self) -> bool:
        """One that was moved may have a new signature as well."""
        return bool(self.old and self.new and _signatures_differ(self.old, self.new))


@dataclass(frozen=True)
class FileSummary:
    change: Change
    contents: Contents
    differences: list[Difference] = field(default_factory=list)
    is_parsed: bool = False
    is_complete: bool = True
    """False if a side has syntax errors, so that a definition may be missed, or wrongly called added or removed."""


def reading_order(change: Change) -> tuple[int, bool, str]:
    """Source first, and within each role the files that have a parser."""
    roles = roles_of(change.path, b"")
    roles &= ~Role.HEADER if change.path.endswith(".h") else roles  # in C, the headers are the API
    rank = max((rank for rank, role in enumerate(_LATER_ROLES, 1) if roles & role), default=0)
    has_parser = syntax.language_of(change.path) is not None and not change.path.startswith(".")
    return rank or (0 if has_parser else _LATER_ROLES.index(Role.DATA) + 1), not has_parser, change.path


def pair_up(olds: Sequence[Piece], news: Sequence[Piece]) -> list[tuple[Piece | None, Piece | None]]:
    """Matches definitions by name. Overloads with the same text go together, and then those with one signature."""
    keys: tuple[Callable[[Piece], Hashable], ...] = (
        lambda piece: (piece.name, piece.text),
        lambda piece: (piece.name, piece.definition.signature),
        lambda piece: (piece.name, piece.definition.kind),
        lambda piece: piece.name,
    )
    pairs: list[tuple[Piece | None, Piece | None]] = []
    for key in keys:
        waiting: dict[Hashable, list[Piece]] = defaultdict(list)
        for old in reversed(olds):
            waiting[key(old)].append(old)
        unmatched = []
        for new in news:
            if waiting[key(new)]:
                pairs.append((waiting[key(new)].pop(), new))
            else:
                unmatched.append(new)
        olds, news = sorted((old for rest in waiting.values() for old in rest), key=_line), unmatched
    return [*pairs, *((old, None) for old in olds), *((None, new) for new in news)]


def _line(piece: Piece) -> int:
    return piece.definition.line


def summarise(change: Change, contents: Contents) -> FileSummary:
    old, new = contents.old.document, contents.new.document
    if not (contents.old.is_text and contents.new.is_text) or old.text == new.text:
        return FileSummary(change, contents)
    outlines = [syntax.outline(each.typed_path, each.text) if each.text else None for each in (old, new)]
    if any(each.text and outline is None for each, outline in zip((old, new), outlines, strict=True)):
        return FileSummary(change, contents)
    olds, news = (
        _own_lines(each, outline.definitions if outline else ())
        for each, outline in zip((old, new), outlines, strict=True)
    )
    differences = [Difference(what, *pair) for pair in pair_up(olds, news) if (what := _what_happened(*pair))]
    differences.sort(key=lambda each: _line(each.piece))
    return FileSummary(change, contents, differences, True, all(each.complete for each in outlines if each))


def _own_lines(document: Document, definitions: Sequence[Definition]) -> list[Piece]:
    """Each definition without blank lines or its members, so that a change in a method is not also its class's."""
    lines = [_shortened(line.rstrip()) for line in document.text.split(b"\n")]
    owners: list[Definition | None] = [None] * (len(lines) + 1)
    for each in sorted(definitions, key=lambda each: each.depth):
        owners[each.first_line : each.last_line + 1] = [each] * (each.last_line + 1 - each.first_line)

    def text(definition: Definition) -> bytes:
        numbers = range(definition.first_line, min(definition.last_line, len(lines)) + 1)
        own = (
            n for n in numbers if n == definition.line or not (owner := owners[n]) or owner.depth <= definition.depth
        )
        return b"\n".join(line for n in own if (line := lines[n - 1]))

    return [Piece(each, text(each)) for each in definitions]


def _shortened(line: bytes) -> bytes:
    """Thousands of definitions may share the one line of a minified file."""
    return line if len(line) < _COMPARED_BYTES else b"%s%d" % (line[:80], zlib.crc32(line))


def _what_happened(old: Piece | None, new: Piece | None) -> What | None:
    if not (old and new):
        return "added" if new else "removed"
    if _signatures_differ(old, new):
        return "new signature"
    return "changed inside" if old.text != new.text else None


def _signatures_differ(old: Piece, new: Piece) -> bool:
    """A formatter may wrap a signature anew, and add a comma at the end of its list. A value has none."""
    if old.definition.kind in _VALUES and new.definition.kind in _VALUES:
        return False
    before, after = (re.sub(r"\s+|,\s*(?=[)>\]])", "", each.definition.signature) for each in (old, new))
    return before != after


class ApiChanges:
    """Parses only the files that are asked for, and those that may have traded a definition with them."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._budget = comparison.objects.budget
        self._differences: dict[Change, list[Difference]] = {}

    def summaries(self, changes: Sequence[Change]) -> Iterator[FileSummary]:
        for change, contents in zip(changes, self._comparison.read(changes), strict=True):
            summary = summarise(change, contents)
            self._differences[change] = summary.differences
            differences = [self._as_move(change, each) or each for each in summary.differences]
            yield replace(summary, differences=_without_members(differences))

    def _as_move(self, change: Change, difference: Difference) -> Difference | None:
        if difference.what not in ("added", "removed") or len(self._comparison.changes) < 2:
            return None
        piece, is_removed = difference.piece, difference.what == "removed"
        places = self._changes_by_word[is_removed]
        words = _WORD.findall(piece.name.encode())
        candidates = min((places.get(word, []) for word in words), key=len, default=[])
        extension = change.path.rpartition(".")[2]
        others = sorted((each for each in candidates if each != change), key=lambda it: not it.path.endswith(extension))
        for other in others[:_MOST_PLACES_A_NAME]:
            for twin in self._differences_in(other):
                if twin.what == ("added" if is_removed else "removed") and is_moved(piece, twin.piece):
                    if is_removed:
                        return Difference("moved out", piece, twin.piece, other.path)
                    return Difference("moved in", twin.piece, piece, (other.old or other).path)
        return None

    def _differences_in(self, change: Change) -> list[Difference]:
        if change not in self._differences and not self._budget.is_spent():
            (contents,) = self._comparison.read([change])
            self._differences[change] = summarise(change, contents).differences
        return self._differences.get(change, [])

    @cached_property
    def _changes_by_word(self) -> dict[bool, dict[bytes, list[Change]]]:
        """Under True, the changes whose added lines hold each word. Under False, the same for removed lines."""
        found: dict[bool, dict[bytes, list[Change]]] = {True: defaultdict(list), False: defaultdict(list)}
        changes = sorted(self._comparison.changes, key=reading_order)
        changes = [each for each in changes if syntax.language_of(each.path)]
        size = 0
        for change, contents in zip(changes, self._comparison.read(changes), strict=True):
            size += sum(len(each.document.text) for each in contents)
            if size > _MOST_BYTES_FOR_MOVES:
                self._budget.omit(
                    "Too much changed to trace every move: a definition that is listed as removed may be in another "
                    "file now. Ask with `symbol`, or compare closer versions."
                )
                break
            old, new = (set(each.document.text.split(b"\n")) for each in contents)
            for is_added, lines in ((True, new - old), (False, old - new)):
                for word in set(_WORD.findall(b"\n".join(lines))):
                    found[is_added][word].append(change)
        return found


def is_moved(one: Piece, other: Piece) -> bool:
    """Whether a definition that left one file is the one that appeared in another."""
    if (one.name, one.definition.kind) != (other.name, other.definition.kind):
        return False
    return fuzz.ratio(one.text[:_COMPARED_BYTES], other.text[:_COMPARED_BYTES]) >= _ALIKE


def _without_members(differences: Sequence[Difference]) -> list[Difference]:
    """A class that was added, removed or moved stands for those of its members that went with it."""
    kept: list[Difference] = []
    outer: dict[tuple[What, str], int] = {}
    for each in differences:
        fate, definition = (each.what, each.other_path), each.piece.definition
        if each.what != "changed inside" and not each.has_new_signature:
            container = kept[outer[fate]].piece.definition if fate in outer else None
            if container and container.depth < definition.depth and definition.last_line <= container.last_line:
                kept[outer[fate]] = replace(kept[outer[fate]], members=kept[outer[fate]].members + 1)
                continue
            outer[fate] = len(kept)
        kept.append(each)
    return kept
