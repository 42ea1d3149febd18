"""From a name to its definitions and its uses. The index picks the files, and only those are parsed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from acdc_mcp import symbols
from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError
from acdc_mcp.index import analysis, postings
from acdc_mcp.index.corpus import Docs
from acdc_mcp.index.documents import Document, FileKind
from acdc_mcp.index.postings import Mark
from acdc_mcp.index.vocabulary import Field
from acdc_mcp.names import Name
from acdc_mcp.printable import quoted
from acdc_mcp.search import scoring
from acdc_mcp.search.exact.pattern import word_pattern
from acdc_mcp.search.exact.scanning import matching_files
from acdc_mcp.search.navigation.uses import Users, Uses, uses_by_repo
from acdc_mcp.search.ranked.passages import declarations_of
from acdc_mcp.search.ranked.spelling import near_words
from acdc_mcp.search.results import Hit, Line, Page, line_at
from acdc_mcp.search.scope import Scope
from acdc_mcp.search.scoring import QueryTerm
from acdc_mcp.search.weights import role_factors
from acdc_mcp.symbols import Definition, QualifiedName

GUESSED = "word match"
"""The kind of a definition that no parser confirmed."""

# Bytes to parse, at about 3 MB a second.
_AFTER_A_FULL_PAGE = 300_000
_UNMARKED_BESIDE_A_FIND = 200_000
_UNMARKED_FOR_A_FIRST_FIND = 2_000_000
_MOST = 10_000_000
_MOST_CANDIDATES = 2000


@dataclass(frozen=True)
class Symbol:
    name: str
    total: int
    """The files with a definition, among those parsed."""
    hits: list[Hit]
    unparsed: int
    """The files that seem to have one, and were not parsed."""
    uses: list[Uses]
    notes: list[str] = field(default_factory=list)


def parse_name(text: str) -> QualifiedName:
    name = QualifiedName.parse(text)
    if not name.name or len(name.name) > 300:
        raise UsageError(f"{quoted(text)} is not a name. Give one such as send, Session.send or Foo::bar.")
    return name


def definitions_in(repo: Name, document: Document, name: QualifiedName) -> list[Definition]:
    """Where no parser can tell, a line that looks like a declaration of the name stands in."""
    outline = symbols.definitions_named(document.typed_path, document.text, name.name)
    place = f"{repo.base}/{document.path}"  # the repository's name often stands for the package
    if outline and (outline.definitions or outline.complete):
        found = [each for each in outline.definitions if name.matches(each, place)]
        return [each for each in found if each.kind != "prototype"] or found
    if not all(qualifier.encode() in document.text for qualifier in name.qualifiers):
        return []
    return [_guess(name.name, document.text, at) for at in declarations_of(document, name.name.encode())]


def _guess(name: str, text: bytes, at: int) -> Definition:
    line = text.count(b"\n", 0, at) + 1
    return Definition(name, GUESSED, "", "", line, line, line + _block_length(text, at), 0)


def _block_length(text: bytes, at: int) -> int:
    """How many lines follow a declaration, judged by indentation: the deeper ones, and one that closes them."""
    start, end = line_at(text, at)
    indent = text[start:end].removesuffix(text[start:end].lstrip())
    block = re.compile(rb"(?:\n++%s(?:[ \t]|\{$)[^\n]*+)*+(?:\n++%s(?:end\b|[})]))?" % (indent, indent), re.MULTILINE)
    return match[0].count(b"\n") if (match := block.match(text, end)) else 0


def definitions_of(scope: Scope, text: str, budget: Budget, most: int = 10) -> list[tuple[int, Definition]]:
    """A name's definitions, each with its file, likeliest first. They come from at least `most` files, if so many."""
    name = parse_name(text)
    docs = np.flatnonzero(matching_files(scope, word_pattern(name.name), budget))
    packed = _postings(scope, name.name, docs)
    outer = _postings(scope, name.qualifiers[-1], docs) if name.qualifiers else np.zeros_like(packed)
    marked, unmarked = _candidates(scope, name, docs, packed, outer)
    found: dict[int, list[Definition]] = {}
    if not _parse_marked(scope, name, marked, found, Page(limit=most), budget):
        _parse_unmarked(scope, name, unmarked, found, budget)
    return [(doc, each) for doc, definitions in found.items() for each in definitions]


def find_symbol(scope: Scope, text: str, page: Page, budget: Budget) -> Symbol:
    name = parse_name(text)
    pattern = word_pattern(name.name)
    docs = np.flatnonzero(matching_files(scope, pattern, budget))
    packed = _postings(scope, name.name, docs)
    outer = _postings(scope, name.qualifiers[-1], docs) if name.qualifiers else np.zeros_like(packed)
    marked, unmarked = _candidates(scope, name, docs, packed, outer)
    found: dict[int, list[Definition]] = {}
    unparsed = _parse_marked(scope, name, marked, found, page, budget)
    if not unparsed:
        _parse_unmarked(scope, name, unmarked, found, budget)
    if not found and not unparsed and (bare := name.name.strip("$!?")) not in ("", name.name):
        # Rust calls a macro with `!` and PHP writes a field with `$`, and both define them without.
        plain = find_symbol(scope, ".".join([*name.qualifiers, bare]), page, budget)
        if plain.total:
            return plain
    hits = [_hit(scope, doc, definitions) for doc, definitions in list(found.items())[page.offset : page.end]]
    lines_by_doc = {doc: {each.line for each in definitions} for doc, definitions in found.items()}
    uses = (
        uses_by_repo(scope, pattern, _users(scope, name, docs, packed, outer), lines_by_doc) if page.offset == 0 else []
    )
    notes = [] if found else _suggestions(scope, name, budget)
    if any(each.kind == GUESSED for definitions in found.values() for each in definitions):
        notes.append(f'A "{GUESSED}" looks like a definition, in a file that has no parser here or does not parse.')
    return Symbol(name.name, len(found), hits, unparsed, uses, notes)


def _postings(scope: Scope, name: str, docs: Docs) -> postings.Packed:
    word = max(analysis.words(name.encode()), key=len, default=b"")
    return scoring.gather(scope, QueryTerm(Field.WORD, analysis.fold(word))).of(docs)


def _candidates(
    scope: Scope, name: QualifiedName, docs: Docs, packed: postings.Packed, outer: postings.Packed
) -> tuple[list[int], list[int]]:
    """The files that the index marks as declaring the name, and the others that hold it, each likeliest first.

    `packed` and `outer` are the postings of the name and of its last qualifier in `docs`.
    """
    scores = 1 + scoring.STRENGTH_BY_MARKS[packed & postings.ALL_MARKS] + (packed & Mark.FILE_NAME != 0)
    scores += scoring.saturation(packed, scope.relative_lengths[docs]) / 4
    is_possible = np.ones(len(docs), np.bool_)
    for qualifier in name.qualifiers[-1:]:
        is_possible = (outer != 0) | scope.is_in_repo_named(qualifier, docs)
        scores += outer & postings.ALL_MARKS != 0
    scores *= role_factors(0)[scope.corpus.roles[docs]]
    is_marked = packed & postings.DECLARED != 0
    marked, unmarked = is_possible & is_marked, is_possible & ~is_marked
    return (
        scoring.best(scope.corpus, docs[marked], scores[marked], _MOST_CANDIDATES),
        scoring.best(scope.corpus, docs[unmarked], scores[unmarked], _MOST_CANDIDATES // 10),
    )


def _parse_marked(
    scope: Scope,
    name: QualifiedName,
    docs: list[int],
    found: dict[int, list[Definition]],
    page: Page,
    budget: Budget,
) -> int:
    """Adds to `found` in a fixed order, which keeps pages stable. Returns how many files were left."""
    parsed = 0
    for done, doc in enumerate(docs):
        if (
            parsed > (_AFTER_A_FULL_PAGE if len(found) >= page.end else _MOST * page.end // page.limit)
            or budget.is_spent()
        ):
            return len(docs) - done
        document = scope.corpus.document(doc)
        parsed += len(document.text)
        if definitions := definitions_in(scope.corpus.name_of(doc), document, name):
            found[doc] = definitions
    return 0


def _parse_unmarked(
    scope: Scope, name: QualifiedName, docs: list[int], found: dict[int, list[Definition]], budget: Budget
) -> None:
    """The index's marks are a guess, so the files that only seem to use the name get some time as well."""
    parsed = 0
    for doc in docs:
        document = scope.corpus.document(doc)
        if symbols.language_of(document.typed_path) and not document.path.endswith(".md"):
            parsed += len(document.text)
            if parsed > (_UNMARKED_BESIDE_A_FIND if found else _UNMARKED_FOR_A_FIRST_FIND) or budget.is_spent():
                return
            if definitions := definitions_in(scope.corpus.name_of(doc), document, name):
                found[doc] = definitions


def _users(scope: Scope, name: QualifiedName, docs: Docs, packed: postings.Packed, outer: postings.Packed) -> Users:
    """The files that hold the name's qualifier too come first."""
    qualifier, has_qualifier = "".join(name.qualifiers[-1:]), outer != 0
    scores = 1 + scoring.saturation(packed, scope.relative_lengths[docs]) + 4 * has_qualifier
    return Users(docs, scores * role_factors(0)[scope.corpus.roles[docs]], qualifier, has_qualifier)


def _hit(scope: Scope, doc: int, definitions: Sequence[Definition]) -> Hit:
    document = scope.corpus.document(doc)
    lines = document.text.split(b"\n", max(each.line for each in definitions))

    def excerpts() -> Iterator[list[Line]]:
        for number, (definition, *_) in groupby(definitions, key=lambda each: each.line):
            text = lines[number - 1].decode()
            column = max(0, text.find(definition.name))
            is_shown = definition.signature.replace(" ", "") in "".join(text.split())
            label = describe(definition) + ("" if is_shown else f": {definition.signature}")
            yield [Line(number, text, (column, column + len(definition.name)), label)]

    return Hit(*scope.corpus.address(doc), document.kind is FileKind.TEXT, excerpts())


def describe(definition: Definition) -> str:
    container = f" in {definition.container}" if definition.container else ""
    return f"{definition.kind}{container}, lines {definition.first_line}-{definition.last_line}"


def _suggestions(scope: Scope, name: QualifiedName, budget: Budget) -> list[str]:
    if name.qualifiers:
        bare = find_symbol(scope, name.name, Page(limit=5), budget)
        labels = [f"{excerpt[0].label.partition(',')[0]} ({hit.path})" for hit in bare.hits for excerpt in hit.excerpts]
        if labels:
            return [f"Without its qualifier, {name.name} is defined as: {'; '.join(labels[:8])}."]
    near: list[bytes] = []
    for each in near_words(scope, name.name.encode(), edits=1 + len(name.name) // 5):
        if len(near) < 5 and len(declaring := each.docs[each.packed & postings.DECLARED != 0]):
            text = scope.corpus.document(min(declaring.tolist(), key=scope.corpus.address)).text
            spellings = {word for word in analysis.words(text) if word.lower() == each.term.text} - {name.name.encode()}
            near += sorted(spellings)[:1]
    return [f"Near names: {b', '.join(near).decode()}."] if near else []
