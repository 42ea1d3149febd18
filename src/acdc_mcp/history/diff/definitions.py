"""What happened to the definitions in the files that changed."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import cached_property
from typing import Literal, NamedTuple

from rapidfuzz import fuzz

from acdc_mcp import syntax
from acdc_mcp.history.diff.comparisons import Change, Comparison, Contents
from acdc_mcp.history.diff.signatures import parameter_names, signature_change
from acdc_mcp.index.documents import Document, FileKind
from acdc_mcp.index.roles import Role, roles_of
from acdc_mcp.notes.history import MovesNotTraced
from acdc_mcp.syntax import Definition
from acdc_mcp.syntax.outlines import outline

What = Literal[
    "removed", "moved out", "new signature", "added", "moved in", "new annotations", "changed inside", "reordered"
]
"""What happened to a definition, from what matters most to its users to what matters least."""

_LATER_ROLES = (
    Role.HEADER,
    Role.EXAMPLE,
    Role.TEST,
    Role.DOC | Role.HISTORY,
    Role.DATA,
    Role.GENERATED | Role.VENDORED,
)
_WORD = re.compile(rb"\w+")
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
        return self.definition.full_name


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
        """Whether parameters came, went or were renamed. New types or defaults for the same ones do not count."""
        old, new = (parameter_names(each.definition) if each else [] for each in (self.old, self.new))
        return old != new

    @property
    def has_new_signature(self) -> bool:
        """One that was moved may have a new signature as well."""
        if not (self.old and self.new):
            return False
        return signature_change(self.other_path, self.old.definition, self.new.definition) == "new signature"


@dataclass(frozen=True)
class FileSummary:
    change: Change
    kind: FileKind = FileKind.TEXT
    """If either side is not text, what that side is."""
    text_change: Literal["none", "spacing", "order", "lines"] = "lines"
    lines_added: int = 0
    lines_removed: int = 0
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


def describe_text(change: Change, contents: Contents) -> FileSummary:
    """All that can be said without parsing."""
    if kinds := [each.document.kind for each in contents if not each.is_text]:
        return FileSummary(change, kinds[0])
    old, new = (each.document.text.split(b"\n")[:-1] for each in contents)
    added, removed = (Counter(new) - Counter(old)).total(), (Counter(old) - Counter(new)).total()
    summary = FileSummary(change, lines_added=added, lines_removed=removed)
    if old == new:
        return replace(summary, text_change="none")
    if [line.rstrip() for line in old if line.strip()] == [line.rstrip() for line in new if line.strip()]:
        return replace(summary, text_change="spacing")
    return summary if added or removed else replace(summary, text_change="order")


def summarise(change: Change, contents: Contents) -> FileSummary:
    summary, documents = describe_text(change, contents), [each.document for each in contents]
    if summary.kind is not FileKind.TEXT or summary.text_change == "none":
        return summary
    outlines = [outline(each.typed_path, each.text) if each.text else None for each in documents]
    if any(each.text and outline is None for each, outline in zip(documents, outlines, strict=True)):
        return summary
    olds, news = (
        _own_lines(each, outline.definitions if outline else ())
        for each, outline in zip(documents, outlines, strict=True)
    )
    pairs = pair_up(olds, news)
    displaced = _displaced([(old, new) for old, new in pairs if old and new])
    differences = [Difference(what, *pair) for pair in pairs if (what := _what_happened(change.path, *pair, displaced))]
    differences.sort(key=lambda each: _line(each.piece))
    is_complete = all(each.complete for each in outlines if each)
    return replace(summary, differences=differences, is_parsed=True, is_complete=is_complete)


def _displaced(pairs: Sequence[tuple[Piece, Piece]]) -> dict[str, set[Definition]]:
    """By the name of their container, the definitions that changed places in it. The top of the file is ""."""
    siblings = defaultdict(list)
    for old, new in sorted(pairs, key=lambda pair: _line(pair[0])):
        if new.definition.depth == old.definition.depth:
            siblings[new.definition.container if new.definition.depth else ""].append(new.definition)
    displaced = {}
    for container, before in siblings.items():
        if before != (after := sorted(before, key=lambda each: each.line)):
            runs = SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
            displaced[container] = set(before).difference(*(before[run.a : run.a + run.size] for run in runs))
    return displaced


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


def _what_happened(
    path: str, old: Piece | None, new: Piece | None, displaced: dict[str, set[Definition]]
) -> What | None:
    if not (old and new):
        return "added" if new else "removed"
    if what := signature_change(path, old.definition, new.definition):
        return what
    if old.text != new.text or new.name in displaced:
        return "changed inside"
    return "reordered" if new.definition in displaced.get("", ()) else None


class DefinitionChanges:
    """Parses only the files that are asked for, and those that one of their definitions may have moved to or from."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._budget = comparison.objects.budget
        self._differences: dict[Change, list[Difference]] = {}

    def summary(self, change: Change, contents: Contents) -> FileSummary:
        summary = summarise(change, contents)
        self._differences[change] = summary.differences
        differences = [self._as_move(change, each) or each for each in summary.differences]
        return replace(summary, differences=_without_members(differences))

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
                self._budget.omit(MovesNotTraced())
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
        if each.what in ("added", "removed", "moved in", "moved out") and not each.has_new_signature:
            container = kept[outer[fate]].piece.definition if fate in outer else None
            if container and container.depth < definition.depth and definition.last_line <= container.last_line:
                kept[outer[fate]] = replace(kept[outer[fate]], members=kept[outer[fate]].members + 1)
                continue
            outer[fate] = len(kept)
        kept.append(each)
    return kept
