"""The files that one call may read: all own code, and the packages that it has installed."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np

from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError
from acdc_mcp.facts.cache import FactsCache
from acdc_mcp.facts.definitions import BindingsByPlace
from acdc_mcp.facts.header import Header
from acdc_mcp.facts.layout import Layout
from acdc_mcp.facts.model import NONE, Facts, Kind
from acdc_mcp.index import analysis, postings
from acdc_mcp.index.corpus import Docs
from acdc_mcp.index.documents import Document, FileKind, is_typed_by_text, read_document
from acdc_mcp.index.roles import roles_of
from acdc_mcp.index.vocabulary import Field
from acdc_mcp.languages import language_named, language_of
from acdc_mcp.library.links import Links
from acdc_mcp.names import Name, SourceKind
from acdc_mcp.packages.visibility import Place
from acdc_mcp.search import scoring
from acdc_mcp.search.exact.matcher import compile_re2
from acdc_mcp.search.exact.pattern import word_pattern
from acdc_mcp.search.exact.scanning import matching_files
from acdc_mcp.search.large_files import Opener
from acdc_mcp.search.scope import Scope
from acdc_mcp.search.scoring import QueryTerm, TermMatches
from acdc_mcp.semantics.texts import KEPT, TextFacts
from acdc_mcp.syntax import Definition
from acdc_mcp.syntax.language import Language

NO_DOC = -1
BUILT_IN = Name("built-in")
"""The source of the preludes."""
_LARGEST_FILE = 2 << 20
Packages = Callable[[Name, str, str], Mapping[str, tuple[Place, ...]]]
"""Given a source, a path and an ecosystem, this says where each package is that the file may import."""


class File:
    """A project makes one for each path, and reads nothing until it is asked."""

    def __init__(self, project: "Project", source: Name, path: str, doc: int, document: Document | None = None) -> None:
        self.project, self.source, self.path = project, source, path
        self.doc = doc
        """This is its number in the corpus, or NO_DOC if its text came from elsewhere."""
        self.folder, _, self.name = path.rpartition("/")
        self._document = document

    def __repr__(self) -> str:
        return f"{self.source}: {self.path}"

    @cached_property
    def document(self) -> Document:
        return self._document or self.project.document(self.doc)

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
        return int(self.project.corpus.roles[self.doc] if self.doc != NO_DOC else roles_of(self.path, self.text))

    @cached_property
    def has_facts(self) -> bool:
        return self.traits.has_facts

    @cached_property
    def facts(self) -> Facts:
        return self._parsed.facts

    @property
    def header(self) -> Header:
        return self._parsed.header

    @property
    def label(self) -> str:
        """Its path, after its repository if there are several."""
        return repr(self) if self.project.links else self.path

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
        for name in ("document", "facts", "_parsed"):
            vars(self).pop(name, None)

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
    def __init__(
        self,
        everything: Scope,
        budget: Budget,
        facts_cache: FactsCache,
        packages: Packages,
        replaced: Mapping[tuple[Name, str], Document | None] = {},
        fetch: Callable[[str], list[tuple[Name, Document]]] | None = None,
    ) -> None:
        """`replaced` has the files to read otherwise than the index has them, with None for those to leave out.

        Of a source on another server, only some files are here. `fetch` gives those that hold a word.
        """
        self.everything, self.corpus = everything, everything.corpus
        self.budget, self.facts_cache = budget, facts_cache
        self._packages, self._replaced, self._fetch = packages, dict(replaced), fetch
        self._partial = set(everything.names_among(everything.external.is_fetched) if everything.external else ())
        self.versions: dict[str, Name] = {}
        """For a package that another project has in another version, the version here."""
        self.open: Opener | None = None
        """Reads a file that is too large for the index from its source."""
        self.links: Links | None = None
        """It is set where own code has several sources."""
        self._files: dict[tuple[Name, str], File] = {}
        self._by_doc: dict[int, File] = {}
        self._paths: dict[Name, dict[str, int]] = {}
        self._folders: dict[Name, dict[str, list[str]]] = {}
        self._endings: dict[str, list[File]] = {}
        # What follows says only what the index holds, and so is shared with each overlay.
        self._matches: dict[str, TermMatches] = {}
        self._spelling: dict[tuple[str, Scope], Docs] = {}
        self._indexed = cache(self.corpus.paths_in)
        self._texts: dict[int, TextFacts] = {}

    def overlay(self, replaced: Mapping[tuple[Name, str], Document | None]) -> "Project":
        """Gives another state of the same code, in which these files differ. No other file is read a second time."""
        replaced = {**self._replaced, **replaced}
        other = Project(self.everything, self.budget, self.facts_cache, self._packages, replaced, self._fetch)
        other.links = self.links
        other._matches, other._spelling = self._matches, self._spelling
        other._indexed, other._texts = self._indexed, self._texts
        return other

    def parsed(self, file: File) -> TextFacts:
        if not file.has_facts:  # a search may pass through very many of these
            return TextFacts(file.document.typed_path, file.text, self.facts_cache)
        if file.doc == NO_DOC or (file.source, file.path) in self._replaced:
            return KEPT.get(file.document, self.facts_cache)
        if file.doc not in self._texts:
            self._texts[file.doc] = KEPT.get(file.document, self.facts_cache)
        return self._texts[file.doc]

    def release(self) -> None:
        """Ends its use. It is in cycles, so its files and the index would otherwise wait for a full collection."""
        for file in self._files.values():
            file.release()
        vars(self).clear()

    @cached_property
    def sources(self) -> list[Name]:
        return self.everything.names

    def file(self, source: Name, path: str) -> File | None:
        if (source, path) in self._files:
            return self._files[source, path]
        doc = self.paths(source).get(path)
        return None if doc is None else self._file(source, path, doc)

    def counterpart(self, other: File) -> File | None:
        """This project's file at the place of another project's."""
        return self.file(self.versions.get(other.source.base, other.source), other.path)

    def document(self, doc: int) -> Document:
        """No search finds a file over the size limit. It is read all the same when an import or a path leads to it."""
        document = self.corpus.document(doc)
        if self.open and document.kind is FileKind.TOO_LARGE and document.size <= _LARGEST_FILE:
            with suppress(UsageError), self.open(doc) as stream:
                return read_document(document.path, stream.read(_LARGEST_FILE))
        return document

    def of_doc(self, doc: int) -> File:
        if doc not in self._by_doc:
            self._by_doc[doc] = self._file(self.corpus.name_of(doc), self.corpus.path(doc), doc)
        return self._by_doc[doc]

    def _file(self, source: Name, path: str, doc: int) -> File:
        if (source, path) not in self._files:
            self._files[source, path] = File(self, source, path, doc, self._replaced.get((source, path)))
        return self._files[source, path]

    def paths(self, source: Name) -> dict[str, int]:
        """Maps each path of a source that has text to its number in the corpus."""
        if source not in self._paths:
            found = self._paths[source] = dict(self._indexed(source))
            for (name, path), document in self._replaced.items():
                if name == source and document:
                    found.setdefault(path, NO_DOC)
                elif name == source:
                    found.pop(path, None)
        return self._paths[source]

    def folders(self, source: Name) -> dict[str, list[str]]:
        """Maps each folder of a source to the paths of the files that are directly in it. The top is ""."""
        if source not in self._folders:
            found = self._folders[source] = {}
            for path in self.paths(source):
                found.setdefault(path.rpartition("/")[0], []).append(path)
            for folder in list(found):
                while folder and (folder := folder.rpartition("/")[0]) not in found:
                    found[folder] = []
        return self._folders[source]

    def files_in(self, source: Name, folder: str) -> list[File]:
        paths = self.paths(source)
        return [self._file(source, path, paths[path]) for path in self.folders(source).get(folder, ())]

    def ending(self, ending: str) -> list[File]:
        """The files of own code whose path is this, or ends with it after a slash."""
        if ending not in self._endings:
            docs = self.everything.own.docs_ending(ending)
            self._endings[ending] = self._present(docs, lambda it: f"/{it.path}".endswith(f"/{ending}"))
        return self._endings[ending]

    def holding(self, word: str, *, declares: bool = False) -> list[File]:
        """The files anywhere that may hold the word. With `declares`, those where it looks like a declaration."""
        matches = self.matches(word)
        docs = matches.docs[matches.packed & postings.DECLARED != 0] if declares else matches.docs
        return self.with_others(docs.tolist(), word)

    def spelling(self, word: str, scope: Scope) -> Docs:
        """Finds the index's files in the scope that hold exactly this word. Unlike `holding`, it reads their text."""
        if (word, scope) not in self._spelling:
            self._spelling[word, scope] = np.flatnonzero(matching_files(scope, word_pattern(word), self.budget))
        return self._spelling[word, scope]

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
        found = [file for file in map(self.of_doc, docs) if (file.source, file.path) not in self._replaced]
        others = (self.file(*place) for place, it in self._replaced.items() if it and is_wanted(it))
        return [*found, *filter(None, others)]

    def fetch(self, word: str) -> None:
        """Adds the files of other servers that hold the word."""
        if self._fetch is None:
            return
        for source, document in self._fetch(word):
            if document.path not in self.paths(source):
                self._replaced[source, document.path], self.paths(source)[document.path] = document, NO_DOC
                self._partial.add(source)
                self._folders.pop(source, None)

    def is_partial(self, source: Name) -> bool:
        """Whether some of its files are on another server, so that a missing module proves nothing."""
        return source in self._partial

    def is_own(self, file: File) -> bool:
        """Whether it is in own code, and so in no package that only joins in."""
        return self.is_in(self.everything.own, file)

    def is_in(self, scope: Scope, file: File) -> bool:
        """A file that the index does not have is taken to pass any filter, if its source is own code."""
        return bool(scope.is_selected[file.doc]) if file.doc != NO_DOC else file.source.kind is not SourceKind.PACKAGE

    def matches(self, name: str) -> TermMatches:
        """The files that hold the name's longest word, in any letter case."""
        if name not in self._matches:
            word = max(analysis.words(name.encode()), key=len, default=b"")
            self._matches[name] = scoring.gather(self.everything, QueryTerm(Field.WORD, analysis.fold(word)))
        return self._matches[name]

    def packages_for(self, file: File, ecosystem: str) -> Mapping[str, tuple[Place, ...]]:
        """Where the code is that this file gets for each name that it may import."""
        return self._packages(file.source, file.path, ecosystem)

    def nearest(self, file: File, candidates: Iterable[File]) -> list[File]:
        """Narrows the files that could provide a module: to the importer's source, those it requires, or workspaces."""
        found = list(candidates)
        if same := [each for each in found if each.source == file.source]:
            return same
        links = self.links
        required = [it for it in found if links and links.between(file.source, file.path, it.source, it.path)]
        if len({each.source for each in required}) == 1:
            self.is_linked(file, required[0])  # its pin matters even if the rest of the import is not found there
        return required or [each for each in found if each.source.kind is SourceKind.WORKSPACE] or found

    def is_linked(self, user: File, other: File) -> bool:
        """Whether a name in one file can be trusted to lead to the other. Between own sources, one must require it."""
        sources = (user.source, other.source)
        are_own = not any(each.is_package or each == BUILT_IN for each in sources)
        if not self.links or sources[0].base == sources[1].base or not are_own:
            return True
        return self.links.use(user.source, user.path, other.source, other.path)


@lru_cache(maxsize=256)
def _declaration(pattern: bytes, name: str) -> Any:
    """A word boundary knows only ASCII letters, so it is left out beside any other."""
    before, after = (rb"\b" if re.match(rb"\w", each.encode()) else b"" for each in (name[:1], name[-1:]))
    return compile_re2(pattern.replace(b"NAME", before + re.escape(name.encode()) + after), spans_lines=True)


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
