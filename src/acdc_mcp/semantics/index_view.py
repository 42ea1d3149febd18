"""What the index and the package managers say during one call. Both states of a change look through the same view."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache

import numpy as np

from acdc_mcp.errors import UsageError
from acdc_mcp.facts.cache import FactsCache
from acdc_mcp.index import analysis
from acdc_mcp.index.corpus import Docs
from acdc_mcp.index.documents import Document, FileKind, read_document
from acdc_mcp.index.vocabulary import Field
from acdc_mcp.library.links import Links
from acdc_mcp.library.request import Request
from acdc_mcp.names import Name
from acdc_mcp.packages.visibility import Place
from acdc_mcp.search import scoring
from acdc_mcp.search.exact.pattern import word_pattern
from acdc_mcp.search.exact.scanning import matching_files
from acdc_mcp.search.scope import Scope
from acdc_mcp.search.scoring import QueryTerm, TermMatches
from acdc_mcp.semantics.texts import KEPT, TextFacts

_LARGEST_FILE = 2 << 20
Packages = Callable[[Name, str, str], Mapping[str, tuple[Place, ...]]]
"""Given a source, a path and an ecosystem, this says where each package is that the file may import."""


class IndexView:
    def __init__(self, request: Request, everything: Scope, packages: Packages) -> None:
        self.everything, self.packages, self.budget = everything, packages, request.budget
        self.facts_cache = FactsCache(request.settings.index_dir)
        self.links: Links | None = None
        """It is set where own code has several sources."""
        self.fetch: Callable[[str], list[tuple[Name, Document]]] | None = None
        """Of a source on another server, only some files are here. This gives those that hold a word."""
        self.paths_in = cache(everything.corpus.paths_in)
        self._open = request.open
        self._matches: dict[tuple[str, Scope], TermMatches] = {}
        self._spelling: dict[tuple[str, Scope], Docs] = {}
        self._texts: dict[int, TextFacts] = {}

    def document(self, doc: int) -> Document:
        """No search finds a file over the size limit. It is read all the same when an import or a path leads to it."""
        document = self.everything.corpus.document(doc)
        if document.kind is FileKind.TOO_LARGE and document.size <= _LARGEST_FILE:
            with suppress(UsageError), self._open(doc) as stream:
                return read_document(document.path, stream.read(_LARGEST_FILE))
        return document

    def parsed(self, doc: int, document: Document) -> TextFacts:
        if doc not in self._texts:
            self._texts[doc] = KEPT.get(document, self.facts_cache)
        return self._texts[doc]

    def matches(self, name: str, scope: Scope) -> TermMatches:
        if (name, scope) not in self._matches:
            word = max(analysis.words(name.encode()), key=len, default=b"")
            self._matches[name, scope] = scoring.gather(scope, QueryTerm(Field.WORD, analysis.fold(word)))
        return self._matches[name, scope]

    def spelling(self, word: str, scope: Scope) -> Docs:
        if (word, scope) not in self._spelling:
            self._spelling[word, scope] = np.flatnonzero(matching_files(scope, word_pattern(word), self.budget))
        return self._spelling[word, scope]
