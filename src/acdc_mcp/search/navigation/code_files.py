"""The files that one call reads, each with what has been worked out about it so far."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from acdc_mcp import syntax
from acdc_mcp.budget import Budget
from acdc_mcp.index import analysis, postings
from acdc_mcp.index.corpus import Corpus, Docs
from acdc_mcp.index.declarations import declared_at
from acdc_mcp.index.postings import Mark
from acdc_mcp.index.vocabulary import Field
from acdc_mcp.search import scoring
from acdc_mcp.search.scope import Scope
from acdc_mcp.search.scoring import QueryTerm, TermMatches
from acdc_mcp.syntax import Definition
from acdc_mcp.syntax.blanking import only_code
from acdc_mcp.syntax.definitions import CODE_KINDS, TYPE_KINDS
from acdc_mcp.syntax.imports import Import, imports_in, package_in
from acdc_mcp.syntax.languages import language_for
from acdc_mcp.syntax.mentions import occurrences
from acdc_mcp.syntax.supertypes import Head, heads_in

_MOST_KEPT_BYTES = 16 << 20
_MEMBER_KINDS = ("method", "field", "property", "variable", "constant")


class CodeFile:
    def __init__(self, corpus: Corpus, doc: int) -> None:
        self.doc = doc
        self.source = corpus.name_of(doc)
        self.document = corpus.document(doc)
        self.path, self.text = self.document.path, self.document.text
        self.folder = self.path.rpartition("/")[0]
        language = language_for(self.document.typed_path, self.text)
        self.language = language.name if language else ""
        self._definitions: dict[str, Sequence[Definition]] = {}
        self._declaring: dict[str, list[tuple[Mark, bytes]]] = {}

    @cached_property
    def code(self) -> bytes:
        return only_code(self.language, self.text)

    @cached_property
    def imports(self) -> list[Import]:
        return imports_in(self.language, self.text, self.code)

    @cached_property
    def package(self) -> str:
        return package_in(self.code)

    @cached_property
    def heads(self) -> list[Head]:
        return heads_in(self.language, self.code)

    def definitions_named(self, name: str) -> Sequence[Definition]:
        if name not in self._definitions:
            outline = syntax.definitions_named(self.document.typed_path, self.text, name)
            self._definitions[name] = outline.definitions if outline else ()
        return self._definitions[name]

    def is_beside(self, other: "CodeFile") -> bool:
        return (self.source, self.folder) == (other.source, other.folder)

    def line_number(self, at: int) -> int:
        return self.text.count(b"\n", 0, at) + 1

    def declaring_lines(self, name: str) -> list[tuple[Mark, bytes]]:
        """The lines that seem to declare the name. This parses nothing."""
        if name in self._declaring:
            return self._declaring[name]
        found = self._declaring[name] = []
        for start in dict.fromkeys(self.text.rfind(b"\n", 0, at) + 1 for at in occurrences(self.text, name)):
            declared = declared_at(self.document.typed_path, self.text, start)
            if declared and declared[1] == name.encode():
                found.append((declared[0], self.code[start : self.code.find(b"\n", start)]))
        return found


class Target(NamedTuple):
    """A definition that was asked about."""

    file: CodeFile
    definition: Definition

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def owner(self) -> str:
        return self.definition.container.rpartition(".")[2]

    @property
    def is_member(self) -> bool:
        """Whether it is reached through a type or an object, and not through a module."""
        if self.file.language in ("c", "cpp") and self.definition.kind == "constant":  # an enumerator stands alone
            return False
        return bool(self.owner) and self.definition.kind in _MEMBER_KINDS and self.owner not in ("M", "_M")

    @property
    def is_type(self) -> bool:
        return self.definition.kind in (*TYPE_KINDS, "type", "module")

    @property
    def is_callable(self) -> bool:
        return self.definition.kind in (*CODE_KINDS, "prototype")


class CodeFiles:
    def __init__(self, everything: Scope, budget: Budget) -> None:
        """Imports and supertypes may lead anywhere in `everything`, whatever the call's filters."""
        self.everything = everything
        self.corpus = everything.corpus
        self.budget = budget
        self._files: dict[int, CodeFile] = {}
        self._kept_bytes = 0
        self._matches: dict[str, TermMatches] = {}

    def __getitem__(self, doc: int) -> CodeFile:
        if doc not in self._files:
            if self._kept_bytes > _MOST_KEPT_BYTES:
                self._files, self._kept_bytes = {}, 0
            self._files[doc] = CodeFile(self.corpus, doc)
            self._kept_bytes += len(self._files[doc].text)
        return self._files[doc]

    def matches(self, name: str) -> TermMatches:
        """The files that hold the name's longest word, in any letter case."""
        if name not in self._matches:
            word = max(analysis.words(name.encode()), key=len, default=b"")
            self._matches[name] = scoring.gather(self.everything, QueryTerm(Field.WORD, analysis.fold(word)))
        return self._matches[name]

    @property
    def names_asked(self) -> list[str]:
        return list(filter(None, self._matches))

    def declaring(self, name: str, marks: int = postings.DECLARED) -> Docs:
        """The files that the index marks as declaring the name."""
        matches = self.matches(name)
        marked: Docs = matches.docs[matches.packed & int(marks) != 0]
        return marked

    def in_source_of(self, file: CodeFile, docs: Docs) -> Docs:
        numbers = self.corpus.name_numbers
        inside: Docs = docs[numbers[docs] == numbers[file.doc]]
        return inside

    def path(self, doc: int) -> str:
        return self.corpus.address(doc)[1]


def folded(name: str) -> str:
    """The same for `my-lib`, `my_lib` and `MyLib`."""
    return re.sub(r"[-_]", "", name.lower())
