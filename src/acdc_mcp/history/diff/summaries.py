"""What happened in each changed file, for a reviewer: to its lines and its declarations, with moves between files."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import field, replace
from functools import cached_property
from typing import Literal

from acdc_mcp.history.diff.comparisons import Change, Comparison, Contents
from acdc_mcp.history.diff.declarations import Declaration, ParsedText
from acdc_mcp.history.diff.differences import Difference, What, differences, is_moved
from acdc_mcp.history.diff.formatting import unformatted
from acdc_mcp.history.diff.renames import WORD
from acdc_mcp.index.documents import FileKind
from acdc_mcp.index.roles import Role, roles_of
from acdc_mcp.languages import language_of
from acdc_mcp.records import Record

_LATER_ROLES = (
    Role.HEADER,
    Role.EXAMPLE,
    Role.TEST,
    Role.DOC | Role.HISTORY,
    Role.DATA,
    Role.GENERATED | Role.VENDORED,
)
_MOST_BYTES_FOR_MOVES = 128 << 20
_MOST_PLACES_A_NAME = 30


class FileSummary(Record):
    change: Change
    kind: FileKind = FileKind.TEXT
    """If either side is not text, what that side is."""
    text_change: Literal["none", "spacing", "layout", "order", "lines"] = "lines"
    lines_added: int = 0
    lines_removed: int = 0
    differences: list[Difference] = field(default_factory=list)
    is_parsed: bool = False
    is_complete: bool = True
    """False if a side has syntax errors, so that a definition may be missed, or wrongly called added or removed."""

    @cached_property
    def changed_keys(self) -> frozenset[tuple[What, str]]:
        """What happened to each key, in an edited file where only keys changed. Else it is empty."""
        is_data = all(each.declaration.definition.kind == "key" for each in self.differences)
        if not (is_data and self.is_complete and self.change.status == "changed"):
            return frozenset()
        return frozenset((each.what, each.declaration.name) for each in self.differences)


def reading_order(change: Change) -> tuple[int, bool, str]:
    """Source first, and within each role the files that have a parser."""
    roles = roles_of(change.path, b"")
    roles &= ~Role.HEADER if change.path.endswith(".h") else roles  # in C, the headers are the API
    rank = max((rank for rank, role in enumerate(_LATER_ROLES, 1) if roles & role), default=0)
    has_parser = language_of(change.path) is not None and not change.path.startswith(".")
    return rank or (0 if has_parser else _LATER_ROLES.index(Role.DATA) + 1), not has_parser, change.path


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
    summary = describe_text(change, contents)
    old, new = (ParsedText(each.document) for each in contents)
    if summary.kind is not FileKind.TEXT or summary.text_change == "none" or not (old.outline and new.outline):
        return summary
    found = differences(old, new)
    is_open = not found and summary.text_change == "lines"
    if is_open and unformatted(old.language, old.text) == unformatted(new.language, new.text):
        summary = replace(summary, text_change="layout")
    is_complete = old.outline.complete and new.outline.complete
    return replace(summary, differences=found, is_parsed=True, is_complete=is_complete)


class DefinitionChanges:
    """Parses only the files that are asked for, and those that one of their definitions may have moved to or from."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._budget = comparison.objects.budget
        self._lone: dict[Change, dict[tuple[What, str], list[Declaration]]] = {}
        """For each file that was parsed, what was added to it and removed from it, by name."""

    def summary(self, change: Change, contents: Contents) -> FileSummary:
        summary = summarise(change, contents)
        self._remember(summary)
        found = [self._as_move(change, each) or each for each in summary.differences]
        return replace(summary, differences=_without_members(found))

    def _as_move(self, change: Change, difference: Difference) -> Difference | None:
        if difference.what not in ("added", "removed") or len(self._comparison.changes) < 2:
            return None
        moved, is_removed = difference.declaration, difference.what == "removed"
        places = self._changes_by_word[is_removed]
        candidates = min((places.get(word, []) for word in WORD.findall(moved.name.encode())), key=len, default=[])
        extension = change.path.rpartition(".")[2]
        others = sorted((each for each in candidates if each != change), key=lambda it: not it.path.endswith(extension))
        for other in others[:_MOST_PLACES_A_NAME]:
            if other not in self._lone and not self._budget.is_spent():
                (contents,) = self._comparison.read([other])
                self._remember(summarise(other, contents))
            for namesake in self._lone.get(other, {}).get(("added" if is_removed else "removed", moved.name), ()):
                if is_moved(moved, namesake):
                    if is_removed:
                        return Difference("moved out", moved, namesake, other.path)
                    return Difference("moved in", namesake, moved, (other.old or other).path)
        return None

    def _remember(self, summary: FileSummary) -> None:
        lone = self._lone[summary.change] = defaultdict(list)
        for each in summary.differences:
            lone[each.what, each.declaration.name].append(each.declaration)

    @cached_property
    def _changes_by_word(self) -> dict[bool, dict[bytes, list[Change]]]:
        """Under True, the changes whose added lines hold each word. Under False, the same for removed lines."""
        found: dict[bool, dict[bytes, list[Change]]] = {True: defaultdict(list), False: defaultdict(list)}
        changes = sorted(self._comparison.changes, key=reading_order)
        changes = [each for each in changes if language_of(each.path)]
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
                for word in set(WORD.findall(b"\n".join(lines))):
                    found[is_added][word].append(change)
        return found


def _without_members(found: Sequence[Difference]) -> list[Difference]:
    """A class that was added, removed or moved stands for those of its members that went with it."""
    kept: list[Difference] = []
    outer: dict[tuple[What, str], int] = {}
    for each in found:
        fate, definition = (each.what, each.other_path), each.declaration.definition
        if each.what in ("added", "removed", "moved in", "moved out") and not each.has_new_signature:
            container = kept[outer[fate]].declaration.definition if fate in outer else None
            if container and container.depth < definition.depth and definition.last_line <= container.last_line:
                kept[outer[fate]] = replace(kept[outer[fate]], members=kept[outer[fate]].members + 1)
                continue
            outer[fate] = len(kept)
        kept.append(each)
    return kept
