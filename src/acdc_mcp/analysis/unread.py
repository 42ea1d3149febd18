"""The files of a project that its index lacks. A change can break them like any other.

Those that git or the disk has are read, and join the project as its `replaced` documents: large files, those outside a
sparse checkout, and unreadable ones that git tracks. The others are `unread`, if they could hold a break.
"""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import field, replace
from functools import cached_property, partial
from typing import NamedTuple

from acdc_mcp.analysis.changes.bundles import is_minified
from acdc_mcp.errors import UsageError
from acdc_mcp.history.diff.comparisons import Change, Comparison, Content, Contents
from acdc_mcp.history.objects import LARGEST_BLOB, Objects
from acdc_mcp.index.documents import Document, FileKind, read_document
from acdc_mcp.index.roles import Role, roles_of
from acdc_mcp.languages import family_of, language_named, language_of
from acdc_mcp.library.request import Request
from acdc_mcp.names import Name, SourceKind
from acdc_mcp.printable import printable_path, some
from acdc_mcp.search.large_files import Opener, blocks_of
from acdc_mcp.search.scope import Scope, select
from acdc_mcp.search.skipped_files import is_code, is_source, note_skipped
from acdc_mcp.sources.entries import Entry
from acdc_mcp.sources.local_files import Folder
from acdc_mcp.sources.workspace.checkout import Checkout
from acdc_mcp.syntax.mentions import may_define, occurrences

_Address = tuple[Name, str]

TOO_LARGE = "it is too large to analyse"
UNREADABLE = "it cannot be opened"
NOT_IN_GIT = "it is not on disk, and this clone lacks its text"
WITHHELD = "it holds a private key, and git does not track it"

_MOST_KEPT_BYTES = 16 << 20
"""Once this much has been read, a further file joins the project only if it holds a changed name."""
_MOST_NULS = 10
_FEW_NAMES = 30
_WORD = re.compile(rb"[\w\x80-\xff]+")


class Unread(NamedTuple):
    repo: str
    path: str
    reason: str


class _WithTexts(Comparison):
    texts: Mapping[str, Document] = field(default_factory=dict)
    """The newer text of some files, by path."""

    def read(self, changes: Sequence[Change]) -> Iterator[Contents]:
        for change, contents in zip(changes, super().read(changes), strict=True):
            text = self.texts.get(change.path)
            yield contents._replace(new=Content(text)) if text else contents


class UnindexedFiles:
    """Use it within `history.api.as_usage_errors`."""

    def __init__(self, request: Request, scope: Scope, sources: Sequence[Name]) -> None:
        self.documents: dict[_Address, Document | None] = {}
        """To be read in place of what the index has. None leaves a file out."""
        self._request, self._budget = request, request.budget
        self._kept_bytes = 0
        self._unknown: dict[_Address, str] = {}
        """The files and folders of whose text nothing is known, each with the reason."""
        self._changed_unknown: set[_Address] = set()
        self._streamed: dict[_Address, tuple[str, Callable[[], Iterable[bytes]]]] = {}
        """The files that can be searched for a name but not analysed, each with the reason and its blocks of text."""
        self._set_aside: list[tuple[Name, Objects, dict[str, str]]] = []
        """The blobs, by path, for which there was no room."""
        self._sources = sources
        for name in sources:
            self._read_source(request.catalog().entries[name], scope)

    @classmethod
    def of_workspaces(cls, request: Request, scope: Scope) -> "UnindexedFiles":
        return cls(request, scope, [it for it in scope.own.names if it.kind is SourceKind.WORKSPACE])

    def note_other_sources(self, everything: Scope) -> None:
        """Notes the large and unreadable files of the other own code, which are not read."""
        others = [each for each in everything.own.names if each not in self._sources]
        if others:
            note_skipped(select(everything.corpus, others), self._budget, has_hits=True, could_matter=is_source)

    def _read_source(self, entry: Entry, scope: Scope) -> None:
        def of_kind(kind: FileKind) -> dict[str, int]:
            docs = [doc for doc in scope.of_kind(kind).tolist() if scope.corpus.name_of(doc) == entry.name]
            return {scope.corpus.path(doc): doc for doc in docs}

        for path, doc in of_kind(FileKind.TOO_LARGE).items():
            if is_code(path) and not self._budget.is_spent():
                self._read_large((entry.name, path), doc, scope.corpus.document(doc).size)
        for path, doc in of_kind(FileKind.BINARY).items():
            if _has_facts(path) and scope.corpus.document(doc).size <= scope.corpus.max_file_size:
                self._read_with_nuls((entry.name, path), doc)
        if isinstance(entry.source, Folder):
            open_withheld = partial(_open_path, Folder(entry.source.root))
            for path, doc in of_kind(FileKind.SECRET).items():
                self._streamed[entry.name, path] = WITHHELD, partial(self._blocks, open_withheld(path), doc, path)
        sizes = {path: scope.corpus.document(doc).size for path, doc in of_kind(FileKind.UNREADABLE).items()}
        self._unknown |= {(entry.name, path): UNREADABLE for path in sizes}
        if entry.off_disk:
            self._read_from_git(entry, sizes)

    def _read_large(self, place: _Address, doc: int, size: int) -> None:
        path = place[1]
        if size > LARGEST_BLOB or self._kept_bytes > 4 * _MOST_KEPT_BYTES:
            if not _is_built(path):
                self._streamed[place] = TOO_LARGE, partial(self._blocks, self._request.open, doc, path)
            return
        try:
            with self._request.open(doc) as stream:
                document = read_document(path, stream.read(LARGEST_BLOB))
        except UsageError:
            self._unknown[place] = UNREADABLE
        else:
            if not (_is_built(path) and is_minified(document.text)):
                self._keep(place, document)

    def _read_with_nuls(self, place: _Address, doc: int) -> None:
        """One NUL in a string makes source code a binary file to git. A video that ends in `.ts` has many."""
        with suppress(UsageError), self._request.open(doc) as stream:
            data = stream.read(LARGEST_BLOB)
            if data.count(b"\0") <= _MOST_NULS:
                self._keep(place, read_document(place[1], data.replace(b"\0", b" ")))

    def _read_from_git(self, entry: Entry, unreadable_sizes: Mapping[str, int]) -> None:
        """Git's text stands for an unreadable file of the same size, with either kind of line end."""
        assert entry.off_disk
        found = entry.off_disk(unreadable_sizes.keys())
        self._unknown |= {(entry.name, folder): UNREADABLE for folder in found.unreadable_folders}
        for note in found.notes:
            self._budget.omit(note)
        if not found.blobs:
            return
        objects = self._request.timeline(entry).objects()
        objects = replace(objects, folders=[*objects.folders, *found.object_folders])
        waiting = dict(sorted(found.blobs.items(), key=lambda item: not is_code(item[0])))
        for path, data in _read_blobs(objects, dict(waiting)):
            if self._kept_bytes > _MOST_KEPT_BYTES:
                break
            del waiting[path]
            if data is None:
                self._unknown.setdefault((entry.name, path), NOT_IN_GIT)
            elif unreadable_sizes.get(path) in (None, len(data), len(data) + data.count(b"\n")):
                self._keep((entry.name, path), read_document(path, data))
        self._set_aside.append((entry.name, objects, {path: blob for path, blob in waiting.items() if is_code(path)}))

    def _keep(self, place: _Address, document: Document) -> None:
        self._kept_bytes += document.size
        self._unknown.pop(place, None)
        if document.kind <= FileKind.NOT_UTF8:
            self.documents[place] = document

    def _blocks(self, open_file: Opener, doc: int, path: str) -> Iterator[bytes]:
        return (block.text for block in blocks_of(open_file, doc, path, self._budget))

    def as_staged(self, source: Name, documents: Mapping[str, Document | None]) -> None:
        """Takes the files that a commit would hold otherwise than the disk does, with None for those it would lack."""
        for path, document in documents.items():
            self.documents[source, path] = document
            self._streamed.pop((source, path), None)
            self._unknown.pop((source, path), None)
        self._unknown = {place: reason for place, reason in self._unknown.items() if not place[1].endswith("/")}

    def completed(self, entry: Entry, comparison: Comparison) -> Comparison:
        """The same changes, with the text that was read here.

        A file that is still there but cannot be read is no deletion. It is left out, and keeps its older text.
        """
        removed = [change.path for change in comparison.changes if not change.new]
        ignored = entry.origin.ignored_on_disk(removed) if isinstance(entry.origin, Checkout) else set()
        changes, unchanged, texts = [], [], {}
        for change in comparison.changes:
            place, is_on_disk = (entry.name, change.path), change.new and not change.new.blob
            if is_on_disk and (document := self.documents.get(place)):
                changes.append(change)
                texts[change.path] = document
            elif is_on_disk and _has_facts(change.path) and (place in self._unknown or place in self._streamed):
                reason = self._unknown.get(place) or self._streamed[place][0]
                if change.old or reason != WITHHELD:
                    self._unknown[place] = reason
                    self._changed_unknown.add(place)
                else:
                    self._budget.omit(
                        f"{change.path} holds a private key and is untracked, so it was not analysed. "
                        "`git add` it if it is code."
                    )
                unchanged.append(change)
            elif change.path in ignored:
                unchanged.append(change)
            else:
                changes.append(change)
        for change, contents in zip(unchanged, comparison.read(unchanged), strict=True):
            if change.old and contents.old.is_text:
                self.documents[entry.name, change.old.path] = contents.old.document
        if ignored:
            self._budget.omit(
                f"Still on disk but now ignored by git, so taken to be as they were: {some(sorted(ignored), 5)}."
            )
        return _WithTexts(comparison.objects, changes, texts)

    def add_those_holding(self, names: Collection[str]) -> bool:
        """Of the files that were set aside, adds those that hold a name. Returns whether there were any."""
        if not names:
            return False
        count = len(self.documents)
        for source, objects, blobs in self._set_aside:
            for path, data in _read_blobs(objects, blobs):
                if data is None:
                    self._unknown[source, path] = NOT_IN_GIT
                elif (source, path) not in self.documents and holds_any(data, names):
                    self._keep((source, path), read_document(path, data))
        return len(self.documents) > count

    def unread(self, names: Collection[str], languages: Collection[str]) -> list[Unread]:
        """Those that could hold a break: they changed themselves, or could use these names of these languages."""
        families = {each for language in languages for each in family_of(language)} if names else set()
        found = {}
        for place, reason in self._unknown.items():
            language = language_of(place[1]) or ""
            could_use = language in families or (bool(families) and place[1].endswith("/"))
            if could_use or place in self._changed_unknown:
                found[place] = reason
        for place, (reason, blocks) in self._streamed.items():
            if language_of(place[1]) in families and _any_block(blocks, partial(holds_any, names=names)):
                found[place] = reason
        return sorted(Unread(str(source), path, reason) for (source, path), reason in found.items())

    def may_supply(self, name: str, language: str) -> bool:
        """Whether a file that was not analysed could define this name, or be this module."""
        family = family_of(language)
        unseen = [path for _, path in (*self._unknown, *self._streamed)]
        unseen += [path for _, _, blobs in self._set_aside for path in blobs]
        if any(name in re.split(r"[/.]", path)[-3:] for path in unseen if language_of(path) in family):
            return True
        if any(language_of(path) in family for _, path in self._changed_unknown):
            return True
        defines = partial(may_define, language_named(language), name=name)
        streamed = (blocks for (_, path), (_, blocks) in self._streamed.items() if language_of(path) in family)
        return any(_any_block(blocks, defines) for blocks in streamed)

    def may_be_ignored(self, words: Collection[str], user: str) -> bool:
        """Whether what the file `user` refers to by these words could be generated code, which git ignores.

        That is a module or folder named by one of the words, or any file of its language beside it.
        """
        family, folder = family_of(language_of(user) or ""), posixpath.dirname(user)
        for path in self._ignored:
            is_code_file = language_of(path) in family
            stem = posixpath.basename(path.rstrip("/")).partition(".")[0]
            if stem in words and (is_code_file or path.endswith("/")):
                return True
            if is_code_file and posixpath.dirname(path) == folder:
                return True
        return False

    @cached_property
    def _ignored(self) -> list[str]:
        checkouts = (self._request.catalog().entries[name].origin for name in self._sources)
        return [printable_path(path) for it in checkouts if isinstance(it, Checkout) for path in it.list_ignored()[0]]


def _has_facts(path: str) -> bool:
    return language_named(language_of(path)).has_facts


def _is_built(path: str) -> bool:
    return bool(roles_of(path, b"") & (Role.GENERATED | Role.VENDORED))


def _open_path(folder: Folder, path: str) -> Opener:
    return lambda _: folder.open(path)


def _read_blobs(objects: Objects, blobs: Mapping[str, str]) -> Iterator[tuple[str, bytes | None]]:
    return zip(blobs, objects.blobs(list(blobs.values())), strict=True)


def holds_any(text: bytes, names: Collection[str]) -> bool:
    if len(names) > _FEW_NAMES:  # one pass over the text is then quicker than one for each name
        words = set(_WORD.findall(text))
        return any(words.issuperset(_WORD.findall(name.encode())) for name in names)
    return any(next(occurrences(text, name), None) is not None for name in names)


def _any_block(blocks: Callable[[], Iterable[bytes]], test: Callable[[bytes], bool]) -> bool:
    """A file that can no longer be read may hold anything."""
    with suppress(UsageError, OSError):
        return any(map(test, blocks()))
    return True
