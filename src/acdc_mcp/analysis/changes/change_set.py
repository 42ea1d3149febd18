"""The definitions that a diff changes, and the code on either side of it."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from acdc_mcp.facts.model import TOP, Use
from acdc_mcp.history.api import Pair
from acdc_mcp.history.diff.comparisons import Change, Contents
from acdc_mcp.history.diff.definitions import Difference, reading_order, summarise
from acdc_mcp.index.documents import Document
from acdc_mcp.names import Name
from acdc_mcp.navigation.subject import Target, target_of
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.semantics.values import Symbol
from acdc_mcp.syntax.languages import DATA, PROSE

REMOVED, NEW_SIGNATURE, ADDED, ASKED = "removed", "new signature", "added", "asked about"
NEW_ANNOTATIONS = "new annotations"
Opener = Callable[[Mapping[tuple[Name, str], Document | None]], Resolvers]


@dataclass(frozen=True)
class Changed:
    change: str
    """What happened to it, in the words of `compare_versions`."""
    old: Target | None
    new: Target | None

    @property
    def target(self) -> Target:
        target = self.new or self.old
        assert target
        return target


def module_word(file: File) -> str:
    """The word by which other files name it: its own name, or its folder's if it stands for that."""
    stem = file.name.partition(".")[0]
    return file.folder.rpartition("/")[2] if stem in ("__init__", "index", "mod", "lib") else stem


def has_left_package(old: File, new: File) -> bool:
    """In Go and Java, files are not imported. The folder or the package that holds them is."""
    has_other_folder = old.language == "go" and old.folder != new.folder
    return old.language in ("go", "java") and (has_other_folder or old.facts.package != new.facts.package)


class FilePair(NamedTuple):
    old: File | None
    new: File | None


@dataclass
class ChangeSet:
    before: Resolvers
    after: Resolvers
    changed: list[Changed] = field(default_factory=list)
    files: list[FilePair] = field(default_factory=list)
    """The changed files that were read."""
    not_analysed: list[str] = field(default_factory=list)
    """The paths of those that are no code, or whose names are not resolved, or that do not parse."""
    run_on_import: list[str] = field(default_factory=list)
    """The paths in which a call changed outside any definition."""
    unread: int = 0
    """How many changed files there was no time for."""
    total: int = 0

    @cached_property
    def edited(self) -> dict[File, File | None]:
        """For the older state of each changed file, the newer one."""
        return {old: new for old, new in self.files if old}

    def now(self, old: File) -> File | None:
        """What has become of a file."""
        return self.edited.get(old) or self.after.project.file(old.source, old.path)

    def formerly(self, target: Target) -> list[Target]:
        """The definitions of the older state that have this one's file and full name."""
        old = next((each.old for each in self.files if target.file in each), None)
        return _namesakes(old, target)

    def currently(self, target: Target) -> list[Target]:
        """The same, for the newer state."""
        file = self.now(target.file)
        if file and file.text == target.file.text:
            return [Target(file, target.definition, Symbol(file, target.resolved.number) if target.resolved else None)]
        return _namesakes(file, target)

    def is_late(self) -> bool:
        return self.after.project.budget.is_spent()


def _namesakes(file: File | None, target: Target) -> list[Target]:
    if file is None:
        return []
    named = file.definitions_named(target.definition.name)
    return [Target(file, each) for each in named if each.full_name == target.definition.full_name]


def read_changes(pair: Pair, source: Name, open_with: Opener, seconds: float) -> ChangeSet:
    """`source` has the newer state. Source code comes first. The seconds are for comparing, and as many for facts."""
    changes, start = sorted(pair.comparison.changes, key=reading_order), time.monotonic()
    read: list[tuple[Change, list[Difference] | None]] = []
    replaced: dict[tuple[Name, str], Document | None] = {}
    for change, contents in zip(changes, pair.comparison.read(changes), strict=True):
        if time.monotonic() > start + seconds:
            break
        read.append((change, _differences(change, contents)))
        if change.new:
            replaced.setdefault((source, change.new.path), None)
        if change.old:
            replaced[source, change.old.path] = contents.old.document
    result = ChangeSet(open_with(replaced), open_with({}), unread=len(changes) - len(read), total=len(changes))
    for change, differences in read:
        old = result.before.project.file(source, change.old.path) if change.old else None
        new = result.after.project.file(source, change.new.path) if change.new else None
        result.files.append(FilePair(old, new))
        if time.monotonic() > start + 2 * seconds:
            result.unread += 1
            continue
        present = [each for each in (old, new) if each]
        if differences is None or not present or not all(it.has_facts and not it.facts.unread for it in present):
            result.not_analysed.append(change.path)
        if present and present[0].language not in (*PROSE, *DATA):
            result.changed += _changed(result, old, new, differences or [])
        if old and new and old.has_facts and new.has_facts and _calls_at_top(old) != _calls_at_top(new):
            result.run_on_import.append(change.path)
    return result


def _differences(change: Change, contents: Contents) -> list[Difference] | None:
    summary = summarise(change, contents)
    return summary.differences if summary.is_parsed or summary.text_change == "none" else None


def _changed(
    changes: ChangeSet, old: File | None, new: File | None, differences: list[Difference]
) -> Iterator[Changed]:
    """The members of a removed type are left out, since the type stands for them."""
    removed = {each.piece.name for each in differences if each.what == REMOVED}
    for each in differences:
        if each.what != "reordered" and not (each.what == REMOVED and each.piece.definition.container in removed):
            before = Target(old, each.old.definition) if old and each.old else None
            after = Target(new, each.new.definition) if new and each.new else None
            if before or after:
                yield Changed(each.what, before, after)
    if old and new and old.has_facts and new.has_facts:
        for symbol in _lost_names(changes.before, old, new):
            if symbol.binding.name not in removed:
                yield Changed(REMOVED, target_of(symbol), None)


def _lost_names(before: Resolvers, old: File, new: File) -> Iterator[Symbol]:
    """An import or an export that is gone, which no outline shows, or every name of a file that left its package."""
    kept = {} if has_left_package(old, new) else new.facts.scopes[TOP].names
    for key, numbers in old.facts.scopes[TOP].names.items():
        symbol = Symbol(old, numbers[-1])
        if key not in kept and not before(old).members.owner(symbol) and before(old).names.is_exported(symbol):
            yield symbol


def _calls_at_top(file: File) -> list[bytes]:
    """The statements that only call something, when the file is loaded."""
    calls = [it for it in file.facts.exprs if it.scope == TOP and it.use is Use.CALL and it.call > 0]
    bound = {each.value for each in file.facts.bindings}
    starts = {file.span_of_line(file.line_at(each.at))[0]: each for each in calls if each.call not in bound}
    texts = (file.text[start : file.facts.exprs[each.call].number] for start, each in starts.items())
    return [b"".join(each.split()) for each in texts if not each.startswith(b"@")]
