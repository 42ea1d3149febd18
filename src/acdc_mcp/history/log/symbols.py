"""Finds the commits that changed a definition, by parsing each version of the files that hold it."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from acdc_mcp.history.diff.declarations import Declaration, Finder, ParsedText
from acdc_mcp.history.diff.differences import Difference, is_moved, pair_up, what_happened, with_other_names
from acdc_mcp.history.log.commits import Effect, FileEdit, LogEntry, changing_text, edits_of, literal, walk, with_blobs
from acdc_mcp.history.objects import Objects, can_name, versions_not_read
from acdc_mcp.index.documents import read_document
from acdc_mcp.records import Record
from acdc_mcp.syntax.qualified_name import QualifiedName

_MOST_MOVES = 10
_MOST_FILES_OF_A_MOVE = 2000
_READ_AHEAD = 16
"""Commits whose blobs one git process reads."""
_AROUND = 2
"""The lines on either side that must also be unchanged, for a definition to be taken as unchanged without parsing."""


class _Parsed(Record):
    declarations: list[Declaration]
    surroundings: list[bytes]
    """Each definition with the lines around it."""
    mentions: list[int]
    """How often the file holds each part of the name, and of the definitions' containers."""
    words: list[bytes]

    def also_describes(self, text: bytes) -> bool:
        """Whether another version of the file has the same declarations. Most have, and this spares parsing them."""
        has_same_mentions = [text.count(word) for word in self.words] == self.mentions
        return has_same_mentions and all(each in b"\0%s\0" % text for each in self.surroundings)


class SymbolHistory:
    def __init__(self, objects: Objects, name: QualifiedName, find: Finder) -> None:
        self._objects = objects
        self._name = name
        self._find = find
        self._declarations: dict[tuple[str, str], list[Declaration]] = {}
        self._last_parsed: dict[str, _Parsed] = {}
        self._unread: set[str] = set()

    def last_paths(self, commit: str, specs: Sequence[bytes]) -> list[str]:
        """For a name that is gone: the files that defined it before the newest commit to remove it."""
        with closing(changing_text(self._objects, commit, specs, (), self._name.name)) as entries:
            for entry in entries:
                self._read(entry.edits)
                if paths := [edit.path for edit in entry.edits if any(self._in(edit, each) for each in edit.blobs)]:
                    return paths
        return []

    def commits(self, commit: str, paths: Sequence[str], options: Sequence[str | bytes]) -> Generator[LogEntry]:
        """Where the definition came from another file, the search goes on in that one too."""
        known, seen = list(paths), set()
        for _ in range(_MOST_MOVES):
            count = len(known)
            specs = [literal(self._objects, path) for path in known if can_name(path)]
            if not specs:
                return
            with closing(walk(self._objects, commit, specs, options, edits=True)) as entries:
                for entry in self._with_declarations(entries):
                    if entry.id not in seen and (effects := self._effects(entry, known)):
                        seen.add(entry.id)
                        yield replace(entry, effects=effects)
                    if len(known) > count:
                        break
                else:
                    return
        self._objects.budget.omit(f"It was followed through {_MOST_MOVES} moves. For more, ask with path={known[-1]}.")

    def _with_declarations(self, entries: Iterator[LogEntry]) -> Iterator[LogEntry]:
        for batch in with_blobs(self._objects, entries):
            for start in range(0, len(batch), _READ_AHEAD):
                if self._objects.budget.is_spent():
                    return
                some = batch[start : start + _READ_AHEAD]
                self._read([edit for entry in some for edit in entry.edits])
                yield from some

    def _effects(self, entry: LogEntry, known: list[str]) -> list[Effect]:
        """Adds to `known` the files that the definition is found to have come from."""
        changes = [(edit.path, each) for edit in entry.edits for each in self._differences(edit)]
        removed = [(path, each.declaration) for path, each in changes if each.what == "removed"]
        elsewhere = self._removed_elsewhere(entry, known) if any(each.what == "added" for _, each in changes) else []
        effects = []
        for path, each in changes:
            if each.what in ("changed inside", "new signature", "new annotations"):
                effects.append(Effect(each.what, path))
            elif each.old and each.new:
                effects.append(Effect("renamed", path, names=(each.old.name, each.new.name)))
            elif each.what == "added":
                source = next((one for one in (*removed, *elsewhere) if is_moved(one[1], each.declaration)), None)
                effects.append(Effect("moved", path, source[0]) if source else Effect("added", path))
                removed = [one for one in removed if one != source]
                if source and source[0] not in known:
                    known.append(source[0])
        return list(dict.fromkeys([*(Effect("removed", path) for path, _ in removed), *effects]))

    def _differences(self, edit: FileEdit) -> list[Difference]:
        """A merge counts only where it made something that none of its parents had."""
        if self._unread.intersection(edit.blobs):
            return []
        news = self._in(edit, edit.new)
        texts = sorted(each.text for each in news)
        if any(sorted(each.text for each in self._in(edit, old)) == texts for old in edit.olds):
            return []
        pairs = pair_up(self._in(edit, edit.olds[0]), news)
        if edit.olds[0] and edit.new and not all(map(all, pairs)):
            blobs = self._objects.blobs([edit.olds[0], edit.new])
            old, new = (ParsedText(read_document(edit.path, each or b"")) for each in blobs)
            pairs = with_other_names(pair_up(old.found_by(self._find), new.found_by(self._find)), old, new)
        found = []
        for before, after in pairs:
            is_renamed = before and after and before.name != after.name
            if what := "renamed" if is_renamed else what_happened(before, after):
                found.append(Difference(what, before, after))
        return found

    def _removed_elsewhere(self, entry: LogEntry, known: Sequence[str]) -> list[tuple[str, Declaration]]:
        if len(entry.parents) != 1:
            return []
        edits = [edit for edit in edits_of(self._objects, entry.id) if edit.olds[0] and edit.path not in known]
        endings = {path.rpartition(".")[2] for path in known}
        edits.sort(key=lambda edit: (edit.path.rpartition(".")[2] not in endings, bool(edit.new)))
        if len(edits) > _MOST_FILES_OF_A_MOVE:
            self._objects.budget.omit(f"Commit {entry.id[:12]} is too large to be sure that it moved nothing here.")
        edits = edits[:_MOST_FILES_OF_A_MOVE]
        if not self._objects.require([blob for edit in edits for blob in edit.blobs]):
            return []
        self._read(edits)
        found = ((edit.path, each) for edit in edits for each in self._differences(edit))
        return [(path, each.declaration) for path, each in found if each.what == "removed"]

    def _in(self, edit: FileEdit, blob: str) -> list[Declaration]:
        return self._declarations.get((edit.path, blob), [])

    def _read(self, edits: Sequence[FileEdit]) -> None:
        wanted = [(edit.path, blob) for edit in edits for blob in reversed(edit.blobs)]
        wanted = [key for key in dict.fromkeys(wanted) if key not in self._declarations]
        for (path, blob), data in zip(wanted, self._objects.blobs([blob for _, blob in wanted]), strict=True):
            if data is None:
                self._unread.add(blob)
                self._objects.budget.omit(versions_not_read(self._name.name))
            self._declarations[path, blob] = self._parse(path, data or b"")

    def _parse(self, path: str, data: bytes) -> list[Declaration]:
        document = read_document(path, data)
        if self._name.name.encode() not in document.text:
            return []
        last = self._last_parsed.get(path)
        if last and last.declarations and last.also_describes(document.text):
            return last.declarations
        declarations = ParsedText(document).found_by(self._find)
        parts = {self._name.name, *(part for each in declarations for part in each.definition.container.split("."))}
        words = [part.encode() for part in parts if part]
        lines = (b"\0%s\0" % document.text).split(b"\n")
        surroundings = [_with_surroundings(lines, each) for each in declarations]
        mentions = [document.text.count(word) for word in words]
        self._last_parsed[path] = _Parsed(declarations, surroundings, mentions, words)
        return declarations


def _with_surroundings(lines: Sequence[bytes], declaration: Declaration) -> bytes:
    """Blank lines do not count, and a NUL stands for either end of the file."""
    start, end = declaration.definition.first_line - 1, declaration.definition.last_line
    before = [number for number in range(start) if lines[number].strip()][-_AROUND:]
    after = [number for number in range(end, len(lines)) if lines[number].strip()][:_AROUND]
    return b"\n".join(lines[min(before, default=0) : max(after, default=len(lines)) + 1])
