"""The definitions that a diff changes, and the code on either side of it."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from acdc_mcp.analysis.changes.bundles import is_bundle
from acdc_mcp.analysis.changes.lines import LineMap
from acdc_mcp.facts.model import TOP, Use
from acdc_mcp.history.api import Pair
from acdc_mcp.history.diff.declarations import IMPORT, Declaration, ParsedText
from acdc_mcp.history.diff.differences import differences
from acdc_mcp.history.diff.patches import hunks
from acdc_mcp.history.diff.summaries import reading_order
from acdc_mcp.history.objects import Objects
from acdc_mcp.index.documents import Document, FileKind, read_document
from acdc_mcp.names import Name
from acdc_mcp.navigation.subject import Target
from acdc_mcp.records import Record
from acdc_mcp.semantics.project import File, Replaced
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.semantics.values import Symbol

REMOVED, RENAMED, ADDED, ASKED = "removed", "renamed", "added", "asked about"
NEW_SIGNATURE = "new signature"
MOVED = "moved"
"""Its file is now in another package."""
Opener = Callable[[Replaced], tuple[Resolvers, Resolvers]]
"""Given the files that were otherwise before a change, this opens the older state and the newer one."""


class Changed(Record):
    change: str
    """What happened to it, in the words of `compare_versions`."""
    old: Target | None
    new: Target | None
    is_visible: bool = True
    """False if only its body was edited, so that no use of it can have broken."""

    @property
    def target(self) -> Target:
        target = self.new or self.old
        assert target
        return target

    @property
    def bindings(self) -> tuple[Symbol | None, Symbol | None]:
        """The first binding of its older state, and that of its newer one."""
        old, new = (each.symbols[0] if each and each.symbols else None for each in (self.old, self.new))
        return old, new


def module_word(file: File) -> str:
    """The word by which other files name it: its own name, or its folder's if it stands for that."""
    return path_word(file.path)


def module_words(file: File) -> set[str]:
    """All the words by which an import can name it: `lib.rs` stands for its folder, but `lib.py` does not."""
    return {module_word(file), file.stem} - {""}


def path_word(path: str) -> str:
    folder, _, name = path.rpartition("/")
    stem = name.partition(".")[0]
    return folder.rpartition("/")[2] if folder and stem in ("__init__", "index", "mod", "lib") else stem


def has_left_package(old: File, new: File) -> bool:
    """Where a file names its package, other code finds its names by that package or by its folder."""
    if not (old.has_facts and new.has_facts):
        return False
    return old.facts.package != new.facts.package or bool(old.facts.package and old.folder != new.folder)


class FilePair(NamedTuple):
    old: File | None
    new: File | None


@dataclass
class ChangeSet:
    source: Name
    """The repository that changed. For a `symbol`, that of its first definition."""
    before: Resolvers
    after: Resolvers
    changed: list[Changed] = field(default_factory=list)
    files: list[FilePair] = field(default_factory=list)
    """The changed files that were read, but for bundles."""
    not_analysed: list[str] = field(default_factory=list)
    """The paths of those that are no code, or whose names are not resolved, or that do not parse."""
    run_on_import: list[str] = field(default_factory=list)
    """The paths in which a call changed outside any definition."""
    unread: int = 0
    """How many changed files there was no time for."""
    total: int = 0
    line_maps: dict[File, LineMap] = field(default_factory=dict)
    """Under both states of each changed file."""
    pair: Pair | None = None
    """The two states in git, if the change is a diff."""

    @cached_property
    def edited(self) -> dict[File, File | None]:
        """For the older state of each changed file, the newer one."""
        return {old: new for old, new in self.files if old}

    @cached_property
    def _older(self) -> dict[File, File | None]:
        return {new: old for old, new in self.files if new}

    @property
    def renames(self) -> list[Changed]:
        return [each for each in self.changed if each.change == RENAMED]

    @cached_property
    def new_names(self) -> dict[str, str]:
        """For the old name of each renamed definition, the new one."""
        return {each.old.definition.name: each.target.definition.name for each in self.renames if each.old}

    def lines(self, file: File) -> LineMap:
        """For either state of any file."""
        return self.line_maps.get(file) or LineMap()

    def earlier(self, new: File) -> File | None:
        """What a file was before. None if it was added."""
        return self._older[new] if new in self._older else self.before.project.file(new.source, new.path)

    def now(self, old: File) -> File | None:
        """What has become of a file."""
        return self.edited.get(old) or self.after.project.file(old.source, old.path)

    def is_hidden(self, old: File, line: int, name: str) -> bool:
        """Whether a declaration still stands, in a file of which more is now unread. So it only seems to be gone."""
        new = self.edited.get(old)
        if not (new and new.has_facts and old.has_facts and len(new.facts.unread) > len(old.facts.unread)):
            return False
        newer = self.lines(old).newer(line)
        return bool(newer and name in re.findall(r"\w+", new.line_text(newer).decode()))

    def differences(self, old: File | None, new: File | None) -> list[Changed]:
        return self.after.kept(_differences, old, new)

    def is_late(self) -> bool:
        return self.after.project.budget.is_spent()


def read_changes(pair: Pair, source: Name, open_with: Opener, seconds: float) -> ChangeSet:
    """`source` has the newer state. Source code comes first. The seconds are for reading, and as many for comparing."""
    changes, start = sorted(pair.comparison.changes, key=reading_order), time.monotonic()
    read, budget = [], pair.comparison.objects.budget
    replaced: dict[tuple[Name, str], Document | None] = {}
    for change, contents in zip(changes, pair.comparison.read(changes), strict=True):
        if time.monotonic() > start + seconds or budget.is_spent():
            break
        read.append(change)
        if change.new:
            replaced.setdefault((source, change.new.path), None)
        if change.old:
            replaced[source, change.old.path] = contents.old.document
    result = ChangeSet(source, *open_with(replaced), unread=len(changes) - len(read), total=len(changes))
    for change in read:
        old = result.before.project.file(source, change.old.path) if change.old else None
        new = result.after.project.file(source, change.new.path) if change.new else None
        present = [each for each in (old, new) if each]
        if present and all(map(is_bundle, present)):
            result.not_analysed.append(change.path)
            continue
        result.files.append(FilePair(old, new))
        if time.monotonic() > start + 2 * seconds or budget.is_spent():
            result.unread += 1
            continue
        is_text = len(present) == len(change.paths) and all(it.document.kind <= FileKind.NOT_UTF8 for it in present)
        if not (is_text and all(each.has_facts and not each.facts.unread for each in present)):
            result.not_analysed.append(change.path)
        if is_text and present[0].traits.kind not in ("prose", "data"):
            result.changed += (each for each in result.differences(old, new) if _can_be_used(result, each))
        if old and new and old.has_facts and new.has_facts and _calls_at_top(old) != _calls_at_top(new):
            result.run_on_import.append(change.path)
    result.pair, result.line_maps = pair, _line_maps(pair.comparison.objects, result.files)
    result.changed = [each for each in result.changed if not _only_seems_removed(result, each)]
    return result


def _only_seems_removed(changes: ChangeSet, changed: Changed) -> bool:
    old = changed.old if changed.change == REMOVED else None
    return bool(old and changes.is_hidden(old.file, old.definition.line, old.definition.name))


def _line_maps(objects: Objects, files: list[FilePair]) -> dict[File, LineMap]:
    texts = [(old.text if old else b"", new.text if new else b"") for old, new in files]
    maps = (LineMap(*pair, diff) for pair, diff in zip(texts, hunks(objects, texts, context=0), strict=True))
    return {file: each for pair, each in zip(files, maps, strict=True) for file in pair if file}


def _differences(_: Resolvers, old: File | None, new: File | None) -> list[Changed]:
    """The members of a removed type are left out, since it stands for them. So is a removed definition's export."""
    before, after = parsed(old), parsed(new)
    is_moved = bool(old and new and has_left_package(old, new))
    if not (before.outline and after.outline) or (before.text == after.text and not is_moved):
        return []
    found = differences(before, after, with_unlisted=True)
    removed = {each.declaration.name for each in found if each.what == REMOVED}
    lost = (each.old for each in found if each.what in (REMOVED, RENAMED))
    gone = {each.name for each in lost if each and each.definition.kind != IMPORT}
    changed = []
    for each in found:
        definition = each.declaration.definition
        goes_with_other = definition.container in removed or (definition.kind == IMPORT and definition.name in gone)
        if each.what != "reordered" and not (each.what == REMOVED and goes_with_other):
            changed.append(Changed(each.what, _target(old, each.old), _target(new, each.new), each.is_visible))
    if is_moved:
        was, now = _in_package(old, before), _in_package(new, after)
        changed += (Changed(MOVED, _target(old, was[name]), _target(new, now[name])) for name in was if name in now)
    return changed


def _in_package(file: File | None, text: ParsedText) -> dict[str, Declaration]:
    """Finds the outermost declarations. C#'s outline puts them inside the namespace that the file names."""
    containers = ("", file.facts.package if file else "")
    return {each.definition.name: each for each in text.listed if each.definition.container in containers}


def parsed(file: File | None) -> ParsedText:
    return ParsedText(file.document, lambda: file.facts) if file else ParsedText(read_document("", b""))


def _target(file: File | None, declaration: Declaration | None) -> Target | None:
    if not (file and declaration):
        return None
    symbol = None if declaration.unlisted is None else Symbol(file, declaration.unlisted)
    return Target(file, declaration.definition, symbol)


def _can_be_used(changes: ChangeSet, changed: Changed) -> bool:
    """An import counts only if other files could get the name through it."""
    if changed.target.definition.kind != IMPORT:
        return True
    symbol = changed.old.resolved if changed.old else None
    return bool(symbol and changes.before(symbol.file).names.is_exported(symbol))


def _calls_at_top(file: File) -> list[bytes]:
    """The statements that only call something, when the file is loaded."""
    calls = [it for it in file.facts.exprs if it.scope == TOP and it.use is Use.CALL and it.call > 0]
    bound = {each.value for each in file.facts.bindings}
    starts = {file.span_of_line(file.line_at(each.at))[0]: each for each in calls if each.call not in bound}
    texts = (file.text[start : file.facts.exprs[each.call].end] for start, each in starts.items())
    return [b"".join(each.split()) for each in texts if not each.startswith(b"@")]
