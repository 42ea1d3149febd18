"""From a name to its definitions. The index picks the files, and only those are parsed."""

import re
import time
from dataclasses import field
from functools import cache

import numpy as np

from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError
from acdc_mcp.index import analysis, postings
from acdc_mcp.index.corpus import Docs
from acdc_mcp.index.documents import Document
from acdc_mcp.index.postings import Mark
from acdc_mcp.index.vocabulary import Field
from acdc_mcp.languages import language_named, language_of
from acdc_mcp.names import Name
from acdc_mcp.notes import DefinitionsMissed
from acdc_mcp.packages.projects import ecosystem_of
from acdc_mcp.printable import plural, quoted
from acdc_mcp.records import Record
from acdc_mcp.search import scoring
from acdc_mcp.search.exact.pattern import word_pattern
from acdc_mcp.search.exact.scanning import matching_files
from acdc_mcp.search.ranked.passages import declarations_of
from acdc_mcp.search.results import Page, line_at
from acdc_mcp.search.scope import Scope
from acdc_mcp.search.scoring import QueryTerm
from acdc_mcp.syntax import Definition
from acdc_mcp.syntax.mentions import may_define
from acdc_mcp.syntax.qualified_name import QualifiedName

GUESSED = "word match"
"""The kind of a definition that no parser confirmed."""

# Bytes to parse, at about 3 MB a second.
_AFTER_A_FULL_PAGE = 300_000
_UNMARKED_BESIDE_A_FIND = 1_000_000
_MOST = 10_000_000
_SKIMMING_SPEED = 40
"""How much faster than parsing a file is seen to hold no definition."""
_SECONDS_FOR_LARGE = 0.4
"""After this, a large file that declares no such name is passed over. One that is no real code parses very slowly."""
_MOST_PACKAGE_FILES = 300


def parse_name(text: str) -> QualifiedName:
    name = QualifiedName.parse(text)
    if not name.name or len(name.name) > 300:
        raise UsageError(f"{quoted(text)} is not a name. Give one such as send, Session.send or Foo::bar.")
    return name


def definitions_in(
    repo: Name, document: Document, name: QualifiedName, budget: Budget | None = None
) -> list[Definition]:
    """Where no parser can tell, a line that looks like a declaration of the name stands in."""
    from acdc_mcp.languages.outlines import definitions_named

    outline = definitions_named(document.typed_path, document.text, name.name)
    is_in_doubt = outline and not outline.complete and not outline.definitions
    if budget and is_in_doubt and len(document.text) > _AFTER_A_FULL_PAGE:
        note = f"A large file that holds the name did not parse whole, and may define it: {document.path}."
        budget.omit(DefinitionsMissed(note))
    place = f"{repo.base}/{document.path}"  # the repository's name often stands for the package
    if outline and (outline.definitions or outline.complete):
        found = [each for each in outline.definitions if name.matches(each, place)]
        if language_named(outline.language).has_overloads:
            found = name.overloads_among(found)
        return [each for each in found if each.kind != "prototype"] or found
    if not all(qualifier.encode() in document.text for qualifier in name.qualifiers):
        return []
    return [_guess(name.name, document.text, at) for at in declarations_of(document, name.name.encode())]


def _guess(name: str, text: bytes, at: int) -> Definition:
    """Its extent is judged by indentation: the deeper lines that follow, and one that closes them."""
    start, end = line_at(text, at)
    indent = text[start:end].removesuffix(text[start:end].lstrip())
    block = re.compile(rb"(?:\n++%s(?:[ \t]|\{$)[^\n]*+)*+(?:\n++%s(?:end\b|[})]))?" % (indent, indent), re.MULTILINE)
    line = text.count(b"\n", 0, at) + 1
    length = match[0].count(b"\n") if (match := block.match(text, end)) else 0
    return Definition(name, GUESSED, "", "", line, line, line + length, 0)


class Definitions(Record, frozen=False):
    by_doc: dict[int, list[Definition]] = field(default_factory=dict)
    """Each file's definitions. The likeliest file is first, in an order that does not depend on the page."""
    unparsed: int = 0
    """How many files seem to define the name, and were not parsed."""


def definitions_of(scope: Scope, text: str, budget: Budget, most: int = 10) -> list[tuple[int, Definition]]:
    """A name's definitions, each with its file, likeliest first. They come from at least `most` files, if so many."""
    found = find_definitions(scope, parse_name(text), Page(limit=most), budget)
    return [(doc, each) for doc, definitions in found.by_doc.items() for each in definitions]


def find_definitions(scope: Scope, name: QualifiedName, page: Page, budget: Budget) -> Definitions:
    """Own code's come before those of the packages that only join in."""
    docs = np.flatnonzero(matching_files(scope, word_pattern(name.name), budget))
    is_joined = scope.is_joined[docs] if scope.is_joined is not None else np.zeros(len(docs), np.bool_)
    found = Definitions()
    for group, users in ((docs[~is_joined], None), (docs[is_joined], docs[~is_joined])):
        marked, unmarked = _candidates(scope, name, group, users)
        found.unparsed += len(marked) if found.unparsed else _parse_marked(scope, name, marked, found, page, budget)
        if not found.unparsed and (users is None or not found.by_doc):
            _parse_unmarked(scope, name, unmarked, found, budget)
    for qualifier in name.qualifiers[-1:]:
        _prefer_members(scope, qualifier, found)
    return found


def _prefer_members(scope: Scope, qualifier: str, found: Definitions) -> None:
    """Where the class `Flask` has a `url_for`, `Flask.url_for` is not also the function in the folder `flask`."""
    members = {doc: [it for it in each if it.container.endswith(qualifier)] for doc, each in found.by_doc.items()}
    if any(members.values()):
        spelled = {doc: each for doc, each in found.by_doc.items() if qualifier in scope.corpus.path(doc)}
        found.by_doc = {doc: each for doc, each in (members | spelled).items() if each}


def _postings(scope: Scope, name: str, docs: Docs) -> postings.Packed:
    word = max(analysis.words(name.encode()), key=len, default=b"")
    return scoring.gather(scope, QueryTerm(Field.WORD, analysis.fold(word))).of(docs)


def _candidates(scope: Scope, name: QualifiedName, docs: Docs, users: Docs | None) -> tuple[list[int], list[int]]:
    """The files that the index marks as declaring the name, and the others that hold it, each likeliest first.

    A package gains if one of the `users` names it.
    """
    if not len(docs):
        return [], []
    packed = _postings(scope, name.name, docs)
    scores = 1 + scoring.STRENGTH_BY_MARKS[packed & postings.ALL_MARKS]
    scores[packed & Mark.FILE_NAME != 0] += 1
    scores += scoring.saturation(packed, scope.relative_lengths[docs]) / 4
    is_possible = np.ones(len(docs), np.bool_)
    for qualifier in name.qualifiers[-1:]:
        outer = _postings(scope, qualifier, docs)
        is_possible = (outer != 0) | scope.is_in_repo_named(qualifier, docs)
        scores[outer & postings.ALL_MARKS != 0] += 1
    is_marked = packed & postings.DECLARED != 0
    if users is not None and len(users):
        is_named = cache(lambda word: bool(_postings(scope.own, word, users).any()))
        for place in np.flatnonzero(is_marked)[:_MOST_PACKAGE_FILES].tolist():
            package, path = scope.corpus.name_of(docs[place]), scope.corpus.path(docs[place])
            if any(map(is_named, ecosystem_of(package).import_words(package.package or package.short, [path]))):
                scores[place] += 4
    scores *= scope.role_factors(0, docs) * scope.dependency_factors(docs)
    marked, unmarked = is_possible & is_marked, is_possible & ~is_marked
    return (
        scoring.best(scope.corpus, docs[marked], scores[marked], len(docs)),
        scoring.best(scope.corpus, docs[unmarked], scores[unmarked], len(docs)),
    )


def _parse_marked(
    scope: Scope, name: QualifiedName, docs: list[int], found: Definitions, page: Page, budget: Budget
) -> int:
    """Adds to `found` in a fixed order, which keeps pages stable. Returns how many files were left."""
    parsed = 0
    for done, doc in enumerate(docs):
        most = _AFTER_A_FULL_PAGE if len(found.by_doc) >= page.end else _MOST * page.end // page.limit
        if parsed > most or budget.is_spent():
            return len(docs) - done
        document = scope.corpus.document(doc)
        parsed += len(document.text)
        if definitions := definitions_in(scope.corpus.name_of(doc), document, name, budget):
            found.by_doc[doc] = definitions
    return 0


def _parse_unmarked(scope: Scope, name: QualifiedName, docs: list[int], found: Definitions, budget: Budget) -> None:
    """The index's marks are a guess. So the other files are parsed too, unless they plainly only use the name."""
    cost, left, end_for_large = 0, 0, time.thread_time() + _SECONDS_FOR_LARGE
    for done, doc in enumerate(docs):
        if cost > (_UNMARKED_BESIDE_A_FIND if found.by_doc else _MOST) or budget.is_spent():
            left += len(docs) - done
            break
        document = scope.corpus.document(doc)
        language = language_named(language_of(document.typed_path))
        # A heading or a key of a common word would bury the code, so those count only where no code defines it.
        kinds = (each[0].kind for each in found.by_doc.values())
        if language.kind in ("", "prose") or (language.kind == "data" and any(kind != "key" for kind in kinds)):
            continue
        cost += len(document.text) // _SKIMMING_SPEED
        if language.kind == "code" and not may_define(language, document.text, name.name):
            continue
        if len(document.text) > _AFTER_A_FULL_PAGE and time.thread_time() > end_for_large:
            left += 1
            continue
        cost += len(document.text)
        if definitions := definitions_in(scope.corpus.name_of(doc), document, name, budget):
            found.by_doc[doc] = definitions
    if left:
        note = f"{plural(left, 'more file')} with the name did not look like defining it, and were not parsed."
        budget.omit(DefinitionsMissed(f"{note} To be sure, narrow `path`."))
