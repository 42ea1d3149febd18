"""The files that one call may read: all own code, and the packages that it has installed."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator, KeysView, Mapping, Sequence
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import Any

from acdc_mcp.facts.definitions import BindingsByPlace
from acdc_mcp.facts.header import Header
from acdc_mcp.facts.layout import Layout
from acdc_mcp.facts.model import NONE, Facts, Kind
from acdc_mcp.index import postings
from acdc_mcp.index.corpus import Corpus, Docs
from acdc_mcp.index.documents import Document, is_typed_by_text
from acdc_mcp.index.roles import roles_of
from acdc_mcp.languages import language_named, language_of
from acdc_mcp.library.links import Links
from acdc_mcp.memoized import memoized, note_outside_read, start_revision
from acdc_mcp.names import Name, SourceKind
from acdc_mcp.packages.visibility import Place
from acdc_mcp.search.exact.matcher import compile_re2
from acdc_mcp.search.scope import Scope
from acdc_mcp.search.scoring import TermMatches
from acdc_mcp.semantics.index_view import IndexView
from acdc_mcp.semantics.texts import KEPT, TextFacts
from acdc_mcp.syntax import Definition
from acdc_mcp.syntax.language import Language

NO_DOC = -1
BUILT_IN = Name("built-in")
"""The source of the preludes."""
_BY_PLACE = attrgetter("source.base", "path")
Replaced = Mapping[tuple[Name, str], Document | None]
"""The files to read otherwise than the index has them, with None for those to leave out."""


class File:
    """A project makes one for each path, and reads nothing until it is asked."""

    def __init__(self, project: "Project", source: Name, path: str, doc: int, document: Document | None = None) -> None:
        self.project, self.source, self.path = project, source, path
        self.doc = doc
        """This is its number in the corpus, or NO_DOC if its text came from elsewhere."""
        self.folder, _, self.name = path.rpartition("/")
        self._document, self._is_released = document, False

    def __repr__(self) -> str:
        return f"{self.source}: {self.path}"

    @cached_property
    def document(self) -> Document:
        return self._read()

    def _read(self) -> Document:
        return self._document or self.project.view.document(self.doc)

    @property
    def text(self) -> bytes:
        return self.document.text

    @cached_property
    def _parsed(self) -> TextFacts:
        return self.project.parsed(self)

    @property
    def grammar(self) -> Language | None:
        return self._parsed.grammar

    @cached_property
    def language(self) -> str:
        return language_of(self.document.typed_path if is_typed_by_text(self.path) else self.path) or ""

    @cached_property
    def traits(self) -> Language:
        """What its language says of itself. Unlike `grammar`, this seldom needs the text."""
        return language_named(self.language)

    @property
    def family(self) -> str:
        """Files of one family can use each other's names."""
        return self.traits.family or self.language

    @property
    def stem(self) -> str:
        """Its name up to the first dot."""
        return self.name.partition(".")[0]

    @cached_property
    def roles(self) -> int:
        """The bits of `Role`."""
        return self._find_roles()

    def _find_roles(self) -> int:
        if self.doc == NO_DOC:
            return int(roles_of(self.path, self.text))
        return int(self.project.view.everything.corpus.roles[self.doc])

    @cached_property
    def has_facts(self) -> bool:
        return self.traits.has_facts

    @cached_property
    def facts(self) -> Facts:
        self.project.parsed_bytes += len(self.text)
        return self._parsed.facts

    @cached_property
    def header(self) -> Header:
        return self._parsed.header

    @property
    def label(self) -> str:
        """Its path, after its repository if there are several."""
        return repr(self) if self.project.has_links else self.path

    @property
    def pin(self) -> str:
        """What its repository requires of the one that the call is about, such as `paylib 1.0`."""
        return self.project.links.pin_of(self.source, self.path) if self.project.links else ""

    def above(self, name: str) -> Iterator["File"]:
        """Finds the files of this name in its folder and in those that hold that, nearest first."""
        return filter(None, (self.project.file(self.source, join(each, name)) for each in folders_above(self.folder)))

    def may_hide(self, name: str) -> bool:
        """Whether a stretch that could not be read may declare this name."""
        return bool(self.facts.unread) and name.encode() in self.text

    def is_class_body(self, scope: int) -> bool:
        owner = self.facts.scopes[scope].binding
        return owner != NONE and self.facts.bindings[owner].kind is Kind.CLASS

    @property
    def bindings_by_place(self) -> BindingsByPlace:
        return self._parsed.bindings_by_place

    @property
    def layout(self) -> Layout:
        return self._parsed.layout

    def definitions_named(self, name: str) -> Sequence[Definition]:
        """Finds the definitions of this name in the file's outline."""
        return self._parsed.definitions_named(name)

    def release(self) -> None:
        """Lets go of what is large. It is read again if it is asked for."""
        for name in ("document", "facts", "header", "_parsed"):
            vars(self).pop(name, None)
        self._is_released = True

    def moves_to(self, doc: int, document: Document | None) -> bool:
        """Takes over the file's new place in the index. Returns whether all that was read of it is still true."""
        self.doc, self._document = doc, document
        if self.source.is_package:
            return True
        if "document" in vars(self) and self.document != self._read():
            return False
        return not self._is_released and ("roles" not in vars(self) or self.roles == self._find_roles())

    def line_at(self, at: int) -> int:
        return bisect_left(self._parsed.line_ends, at) + 1

    def span_of_line(self, line: int) -> tuple[int, int]:
        """Gives where a line starts, and where its newline stands."""
        ends = self._parsed.line_ends
        return ends[line - 2] + 1 if line > 1 else 0, ends[line - 1]

    def line_text(self, line: int) -> bytes:
        return self.text[slice(*self.span_of_line(line))]

    @property
    def line_count(self) -> int:
        return len(self._parsed.line_ends)


class Project:
    """One state of the code. What it looks up in the index is noted, so that answers can be kept: see `memoized.py`."""

    def __init__(self, view: IndexView, replaced: Replaced) -> None:
        self.versions: dict[str, Name] = {}
        """For a package that another project has in another version, the version here."""
        self.parsed_bytes = 0
        self._files: dict[tuple[Name, str], File] = {}
        self.advance(view, replaced)

    def advance(self, view: IndexView, replaced: Replaced) -> None:
        """Moves on to a later state of the same sources and packages. A file that differs is made anew."""
        self.view, self._replaced = view, dict(replaced)
        """Only a file may use the view directly, since nothing notes that."""
        everything = view.everything
        self.budget, self.sources, self._own_sources = view.budget, everything.names, set(everything.own.names)
        self.has_links, self.is_on_other_servers = view.links is not None, bool(view.fetch or everything.external)
        self._partial = set(everything.names_among(everything.external.is_fetched) if everything.external else ())
        self._by_doc: dict[int, File] = {}
        self._docs: dict[Name, dict[str, int]] = {}
        for (source, path), file in list(self._files.items()):
            doc = self._docs_of(source).get(path)
            if doc is None or not file.moves_to(doc, self._replaced.get((source, path))):
                del self._files[source, path]

    def rest(self) -> None:
        """Lets go of the call and its index, until it advances."""
        vars(self).pop("view", None)

    def release(self) -> None:
        """Ends its use. It is in cycles, so its files and the index would otherwise wait for a full collection."""
        for file in self._files.values():
            file.release()
        vars(self).clear()

    # What the index says now

    @property
    def everything(self) -> Scope:
        note_outside_read()
        return self.view.everything

    @property
    def corpus(self) -> Corpus:
        return self.everything.corpus

    @property
    def links(self) -> Links | None:
        note_outside_read()
        return self.view.links

    def matches(self, name: str, scope: Scope | None = None) -> TermMatches:
        """Finds the files that hold the name's longest word, in any letter case. The scope is by default everything."""
        note_outside_read()
        return self.view.matches(name, scope or self.view.everything)

    def spelling(self, word: str, scope: Scope) -> Docs:
        """Finds the index's files in the scope that hold exactly this word. Unlike `holding`, it reads their text."""
        note_outside_read()
        return self.view.spelling(word, scope)

    def _docs_of(self, source: Name) -> dict[str, int]:
        if source not in self._docs:
            found = self._docs[source] = dict(self.view.paths_in(source))
            for (name, path), document in self._replaced.items():
                if name == source and document:
                    found.setdefault(path, NO_DOC)
                elif name == source:
                    found.pop(path, None)
        return self._docs[source]

    def _docs_now(self, source: Name) -> dict[str, int]:
        """A package stays as it is for as long as the project lasts."""
        if not source.is_package:
            note_outside_read()
        return self._docs_of(source)

    # Files

    def parsed(self, file: File) -> TextFacts:
        if not file.has_facts:  # a search may pass through very many of these
            return TextFacts(file.document.typed_path, file.text, self.view.facts_cache)
        if file.doc == NO_DOC or (file.source, file.path) in self._replaced:
            return KEPT.get(file.document, self.view.facts_cache)
        return self.view.parsed(file.doc, file.document)

    @memoized
    def file(self, source: Name, path: str) -> File | None:
        doc = self._docs_now(source).get(path)
        return None if doc is None else self._file(source, path, doc)

    def counterpart(self, other: File) -> File | None:
        """This project's file at the place of another project's."""
        return self.file(self.versions.get(other.source.base, other.source), other.path)

    def of_doc(self, doc: int) -> File:
        if doc not in self._by_doc:
            corpus = self.view.everything.corpus
            self._by_doc[doc] = self._file(corpus.name_of(doc), corpus.path(doc), doc)
        return self._by_doc[doc]

    def _file(self, source: Name, path: str, doc: int) -> File:
        if (source, path) not in self._files:
            self._files[source, path] = File(self, source, path, doc, self._replaced.get((source, path)))
        return self._files[source, path]

    @memoized
    def paths(self, source: Name) -> KeysView[str]:
        """Lists the files of a source that have text, in the order of their paths."""
        return dict.fromkeys(sorted(self._docs_now(source))).keys()

    @memoized
    def folders(self, source: Name) -> dict[str, list[str]]:
        """Maps each folder of a source to the paths of the files that are directly in it. The top is ""."""
        found: dict[str, list[str]] = {}
        for path in self.paths(source):
            found.setdefault(path.rpartition("/")[0], []).append(path)
        for folder in list(found):
            while folder and (folder := folder.rpartition("/")[0]) not in found:
                found[folder] = []
        return found

    @memoized
    def files_in(self, source: Name, folder: str) -> list[File]:
        docs = self._docs_now(source)
        return [self._file(source, path, docs[path]) for path in self.folders(source).get(folder, ())]

    @memoized
    def ending(self, ending: str) -> list[File]:
        """The files of own code whose path is this, or ends with it after a slash."""
        docs = self.everything.own.docs_ending(ending)
        return self._present(docs, lambda it: f"/{it.path}".endswith(f"/{ending}"))

    def holding(self, word: str, *, declares: bool = False) -> list[File]:
        """The files anywhere that may hold the word. With `declares`, those where it looks like a declaration."""
        return self._holding(word, declares)

    @memoized
    def _holding(self, word: str, declares: bool) -> list[File]:
        matches = self.matches(word)
        docs = matches.docs[matches.packed & postings.DECLARED != 0] if declares else matches.docs
        return self.with_others(docs.tolist(), word)

    @memoized
    def own_holding(self, word: str, source: Name | None = None) -> list[File]:
        """The files of own code, or of one source in it, that may hold the word."""
        if source:
            return [each for each in self.own_holding(word) if each.source == source]
        files = self.with_others(self.matches(word, self.everything.own).docs.tolist(), word)
        return sorted(files, key=_BY_PLACE)  # an edit moves a file in the index

    def declaring(
        self, name: str, pattern: bytes, language: str, among: Iterable[File] | None = None
    ) -> Iterator[File]:
        """Finds the files in a language that may declare the name, so that only those need be parsed.

        In the regex `pattern`, `NAME` stands for the name as a whole word. `among` narrows the search to some files.
        It ends early when the call's time is up.
        """
        regex, word = _declaration(pattern, name), name.encode()
        files = self.holding(name) if among is None else among
        for each in files:
            if each.language == language and word in each.text and regex.search(each.text):
                if self.budget.is_spent():
                    return
                yield each

    def with_others(self, docs: Iterable[int], word: str) -> list[File]:
        """The index's files for a word, and the replaced ones that hold it."""
        return self._present(docs, lambda it: word.encode() in it.text)

    def _present(self, docs: Iterable[int], is_wanted: Callable[[Document], bool]) -> list[File]:
        note_outside_read()
        known = self._by_doc.get
        found = [known(doc) or self.of_doc(doc) for doc in docs]
        if self._replaced:
            found = [file for file in found if (file.source, file.path) not in self._replaced]
        others = (self.file(*place) for place, it in self._replaced.items() if it and is_wanted(it))
        return [*found, *filter(None, others)]

    def fetch(self, word: str) -> None:
        """Adds the files of other servers that hold the word."""
        if self.view.fetch is None:
            return
        for source, document in self.view.fetch(word):
            if document.path not in self._docs_of(source):
                self._replaced[source, document.path], self._docs[source][document.path] = document, NO_DOC
                self._partial.add(source)
                start_revision()

    def is_partial(self, source: Name) -> bool:
        """Whether some of its files are on another server, so that a missing module proves nothing."""
        return source in self._partial

    def is_own(self, file: File) -> bool:
        """Whether it is in own code, and so in no package that only joins in."""
        return file.source in self._own_sources if file.doc != NO_DOC else not file.source.is_package

    def is_in(self, scope: Scope, file: File) -> bool:
        """A file that the index does not have is taken to pass any filter, if its source is own code."""
        return bool(scope.is_selected[file.doc]) if file.doc != NO_DOC else file.source.kind is not SourceKind.PACKAGE

    def packages_for(self, file: File, ecosystem: str) -> Mapping[str, tuple[Place, ...]]:
        """Where the code is that this file gets for each name that it may import."""
        return self.view.packages(file.source, file.path, ecosystem)

    def nearest(self, file: File, candidates: Iterable[File]) -> list[File]:
        """Narrows the files that could provide a module: to the importer's source, those it requires, or workspaces."""
        found = list(candidates)
        if same := [each for each in found if each.source == file.source]:
            return same
        links = self.links if found and self.has_links else None
        required = [it for it in found if links and links.between(file.source, file.path, it.source, it.path)]
        if len({each.source for each in required}) == 1:
            self.is_linked(file, required[0])  # its pin matters even if the rest of the import is not found there
        return required or [each for each in found if each.source.kind is SourceKind.WORKSPACE] or found

    def is_linked(self, user: File, other: File) -> bool:
        """Whether a name in one file can be trusted to lead to the other. Between own sources, one must require it."""
        sources = (user.source, other.source)
        are_own = not any(each.is_package or each == BUILT_IN for each in sources)
        return not (self.has_links and are_own) or sources[0].base == sources[1].base or self._use_link(user, other)

    @memoized
    def _use_link(self, user: File, other: File) -> bool:
        assert self.links
        return self.links.use(user.source, user.path, other.source, other.path)


@lru_cache(maxsize=256)
def _declaration(pattern: bytes, name: str) -> Any:
    """A word boundary knows only ASCII letters, so it is left out beside any other."""
    before, after = (rb"\b" if re.match(rb"\w", each.encode()) else b"" for each in (name[:1], name[-1:]))
    return compile_re2(pattern.replace(b"NAME", before + re.escape(name.encode()) + after), spans_lines=True)


def by_folder(file: File, *others: Hashable) -> Hashable:
    """Is the key of an answer that all the files in a folder share."""
    return file.source, file.folder, others


def folders_above(folder: str) -> list[str]:
    """The folder and each that holds it, nearest first, down to the top's ""."""
    names = folder.split("/") if folder else []
    return ["/".join(names[:count]) for count in range(len(names), -1, -1)]


def join(*pieces: str) -> str:
    return "/".join(filter(None, pieces))


def normalized(*pieces: str) -> str:
    """Joins them, and resolves each `.` and `..`. The top is ""."""
    path = posixpath.normpath(join(*pieces))
    return "" if path == "." else path
