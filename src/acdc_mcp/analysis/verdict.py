"""Decides whether an impact answer is a pass. Only this module does, for a change and for an upgrade alike."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from acdc_mcp.analysis.changes.bundles import is_minified
from acdc_mcp.analysis.changes.change_set import ADDED, ASKED, ChangeSet, module_words
from acdc_mcp.analysis.checks.lines import BrokenLine
from acdc_mcp.analysis.syntax_errors import conflict_lines, new_error_line
from acdc_mcp.analysis.unread import NOT_IN_GIT, TOO_LARGE, UnindexedFiles, Unread, holds_any
from acdc_mcp.index.corpus import Corpus
from acdc_mcp.index.documents import FileKind
from acdc_mcp.languages import language_of
from acdc_mcp.library.request import Request
from acdc_mcp.names import Name
from acdc_mcp.notes import ListingNote
from acdc_mcp.semantics.project import File, Project

_SURELY_PARSED_BYTES = 100_000
_NO_OLDER_TEXT = "this clone lacks its older text, or that is too large"


@dataclass
class Verdict:
    has_certain_break: bool
    is_late: bool
    unsearched: Sequence[str]
    """The sources that had no index, or one that lacks some of their files."""
    unread: Sequence[Unread] = ()
    """The files of this repository that could hold a break, and were not read."""

    @property
    def is_whole(self) -> bool:
        return not (self.is_late or self.unsearched or self.unread)

    @property
    def exit_status(self) -> int:
        if self.has_certain_break:
            return 1
        return 0 if self.is_whole else 2


def unsearched_sources(request: Request) -> list[str]:
    found = sorted(map(str, request.incomplete))
    if any(isinstance(note, ListingNote) for note in request.catalog().notes):
        found.append("a list of repositories")
    return found


def changed_names(changes: ChangeSet) -> set[str]:
    """A file that holds none of these cannot be broken by the change. A member counts with the type that has it."""
    names = set()
    for each in changes.changed:
        if each.is_visible and each.change != ASKED and each.target.file.has_facts:
            for target in filter(None, (each.old, each.new)):
                names.add(target.definition.owner)
                names.add("" if each.change == ADDED else target.definition.name)
    for old, new in changes.files:
        if old and old.has_facts and (new is None or new.path != old.path):
            names |= module_words(old)
    return names - {""}


def unread_in_change(changes: ChangeSet, files: UnindexedFiles) -> list[Unread]:
    names = changed_names(changes)
    languages = {file.language for pair in changes.files for file in pair if file and file.has_facts}
    found = [*files.unread(names, languages), *cut_short(changes.after.project, files, names)]
    for old, new in changes.files:
        for file in filter(None, (old, new)):
            if not changes.is_late() and _end_of_reading(file) is not None:
                found.append(Unread(str(file.source), file.path, TOO_LARGE))
            if file.has_facts and file.document.kind in (FileKind.UNREADABLE, FileKind.TOO_LARGE):
                reason = _NO_OLDER_TEXT if file is old else NOT_IN_GIT
                found.append(Unread(str(file.source), file.path, reason))
        if new is None or not new.has_facts or (old and old.text == new.text) or changes.is_late():
            continue
        if line := changes.after.kept(new_error_line, old, new):
            found.append(Unread(str(new.source), new.path, f"it has a new syntax error near line {line}"))
    return list({each[:2]: each for each in found}.values())


def cut_short(project: Project, files: UnindexedFiles, names: Collection[str]) -> Iterator[Unread]:
    """The large files whose parse ran out of time before it came to one of the names."""
    for (source, path), document in files.documents.items():
        if not document or len(document.text) <= _SURELY_PARSED_BYTES or project.budget.is_spent():
            continue
        file = project.file(source, path) if holds_any(document.text, names) else None
        end = _end_of_reading(file) if file else None
        if end is not None and holds_any(document.text[end:], names):
            yield Unread(str(source), path, TOO_LARGE)


def _end_of_reading(file: File) -> int | None:
    """Where the parse of a large file stopped for lack of time. None if it did not, or if the file is a bundle."""
    if not file.has_facts or file.traits.is_markup or len(file.text) <= _SURELY_PARSED_BYTES or is_minified(file.text):
        return None
    return min((start for start, end in file.facts.unread if end == len(file.text)), default=None)


def settled_breaks(breaks: Sequence[BrokenLine], changes: ChangeSet, files: UnindexedFiles) -> list[BrokenLine]:
    """Adds the conflict markers. A name that an unread file could supply is no longer certainly gone."""
    found = []
    for old, new in changes.files:
        if new is None:
            continue
        for line in conflict_lines(old, new):
            text = new.line_text(line).decode()
            found.append(BrokenLine(str(new.source), new.path, line, text, True, "a merge conflict is not resolved"))
    names, may_supply = changed_names(changes), cache(files.may_supply)
    for each in breaks:
        words = re.findall(r"[\w$-]+", each.name)
        if each.is_certain and each.is_absence and words:
            # What the change itself took away is gone, whatever an old build has left in an ignored folder.
            is_generated = names.isdisjoint(words) and files.may_be_ignored(words, each.path)
            if is_generated or may_supply(words[-1], language_of(each.path) or ""):
                each = each._replace(is_certain=False)
        found.append(each)
    return sorted(found, key=lambda each: not each.is_certain)


def package_words(corpus: Corpus, package: Name) -> set[str]:
    """A file that uses the package holds one of these: its name, or that of a module or folder at its top."""
    tops = {re.split(r"[/.]", path)[0] for path in corpus.paths_in(package) if language_of(path)}
    return {package.short, package.short.replace("-", "_"), *tops} - {""}
