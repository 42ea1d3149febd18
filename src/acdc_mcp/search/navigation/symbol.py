"""Everything that `find_symbol` can say of a name, as plain data."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from acdc_mcp.budget import Budget
from acdc_mcp.index import analysis, postings
from acdc_mcp.index.documents import FileKind
from acdc_mcp.printable import plural
from acdc_mcp.search.navigation.binding import Verdict
from acdc_mcp.search.navigation.code_files import CodeFile, CodeFiles, Target
from acdc_mcp.search.navigation.inheritance import inherited
from acdc_mcp.search.navigation.lookup import GUESSED, Definitions, describe, find_definitions, parse_name
from acdc_mcp.search.navigation.modules import Modules
from acdc_mcp.search.navigation.uses import FileUses, LeftOut, Place, UseFinder
from acdc_mcp.search.ranked.spelling import near_words
from acdc_mcp.search.results import Hit, Line, Page, excerpts_at
from acdc_mcp.search.scope import Scope
from acdc_mcp.syntax import Definition, QualifiedName
from acdc_mcp.syntax.mentions import Use

_BYTES_FOR_A_SUMMARY = 500_000
_FEWEST_SAMPLES, _MOST_SAMPLES = 3, 5
_MOST_BARE = 8
_SAMPLE_ORDER = (Use.CALL, Use.SUBTYPE, Use.OTHER, Use.IMPORT)


class Sample(NamedTuple):
    repo: str
    path: str
    line: Line


@dataclass(frozen=True)
class UseSummary:
    files_by_repo: Counter[str]
    counts: Counter[Use]
    samples: list[Sample]
    left_out: LeftOut
    unread: int


@dataclass
class Symbol:
    """A name and its definitions."""

    name: QualifiedName
    scope: Scope
    files: CodeFiles
    modules: Modules
    found: Definitions
    notes: list[str] = field(default_factory=list)
    lineage: str = ""
    """For an inherited member, how it is inherited."""

    @property
    def targets(self) -> list[Target]:
        """A constructor's users name its class, and a heading or a key stands aside for code."""
        every = [Target(self.files[doc], each) for doc, found in self.found.by_doc.items() for each in found]
        return [each for each in every if each.definition.kind not in ("constructor", "key", "heading")] or every

    def use_finder(self) -> UseFinder:
        own, holders = self.scope.own, self.found.holders
        finder = UseFinder(self.files, self.modules, own, self.name.name, self.targets, holders)
        joined = holders[self.scope.mask[holders] & ~own.mask[holders]]
        finder.left_out.in_packages = len(set(joined.tolist()) - self.found.by_doc.keys())
        return finder

    def hits(self, page: Page) -> list[Hit]:
        return [_hit(self.files[doc], each) for doc, each in list(self.found.by_doc.items())[page.offset : page.end]]


def look_up(scope: Scope, everything: Scope, text: str, page: Page, budget: Budget) -> Symbol:
    """`everything` is where imports and supertypes may lead."""
    name, files = parse_name(text), CodeFiles(everything, budget)
    symbol = Symbol(name, scope, files, Modules(files), find_definitions(scope, name, page, budget))
    if not symbol.found.by_doc and not symbol.found.unparsed:
        # Rust calls a macro with `!` and PHP writes a field with `$`, and both define them without.
        if (bare := name.name.strip("$!?")) not in ("", name.name):
            plain = look_up(scope, everything, ".".join([*name.qualifiers, bare]), page, budget)
            if plain.found.by_doc:
                return plain
        members, symbol.lineage = inherited(files, symbol.modules, scope, name) if name.qualifiers else ([], "")
        for each in members:
            symbol.found.by_doc.setdefault(each.file.doc, []).append(each.definition)
        symbol.notes += [symbol.lineage] * bool(members)
    if any(each.kind == GUESSED for definitions in symbol.found.by_doc.values() for each in definitions):
        symbol.notes.append(f'A "{GUESSED}" looks like a definition, in a file that has no parser or does not parse.')
    return symbol


def _hit(file: CodeFile, definitions: Sequence[Definition]) -> Hit:
    lines = file.text.split(b"\n", max(each.line for each in definitions))

    def excerpts() -> Iterator[list[Line]]:
        for number, (definition, *_) in groupby(definitions, key=lambda each: each.line):
            text = lines[number - 1].decode()
            column = max(0, text.find(definition.name))
            is_shown = definition.signature.replace(" ", "") in "".join(text.split())
            label = describe(definition) + ("" if is_shown else f": {definition.signature}")
            yield [Line(number, text, (column, column + len(definition.name)), label)]

    return Hit(str(file.source), file.path, file.document.kind is FileKind.TEXT, excerpts())


def summarise_uses(symbol: Symbol) -> UseSummary:
    """Each repository gets a line before any gets a second."""
    finder, corpus = symbol.use_finder(), symbol.scope.corpus
    found = finder.next_batch(_BYTES_FOR_A_SUMMARY)
    files_by_repo: Counter[str] = Counter()
    ranked: list[tuple[bool, int, int, FileUses]] = []
    for each in sorted(found, key=lambda each: _sample_key(_best_place(each))):
        repo = str(corpus.name_of(each.doc))
        ranked.append((_best_place(each).verdict < Verdict.LIKELY, files_by_repo[repo], len(ranked), each))
        files_by_repo[repo] += 1
    samples = []
    for *_, each in sorted(ranked)[: min(max(_FEWEST_SAMPLES, len(files_by_repo)), _MOST_SAMPLES)]:
        file, place = symbol.files[each.doc], _best_place(each)
        ((line,),) = excerpts_at(file.text, [(place.at, place.at + place.length)], 0)
        samples.append(Sample(str(file.source), file.path, line))
    counts = Counter(place.use for each in found for place in each.places)
    return UseSummary(files_by_repo, counts, samples, finder.left_out, finder.unread)


def _best_place(uses: FileUses) -> Place:
    return min(uses.places, key=_sample_key)


def _sample_key(place: Place) -> tuple[bool, int]:
    return place.verdict < Verdict.LIKELY, _SAMPLE_ORDER.index(place.use)


def suggestions(symbol: Symbol) -> list[str]:
    """For a name without a definition."""
    scope, name = symbol.scope, symbol.name
    if name.qualifiers:
        bare = find_definitions(scope, QualifiedName((), name.name), Page(limit=_MOST_BARE), symbol.files.budget)
        labels = [
            f"{describe(each).partition(',')[0]} ({symbol.files.path(doc)})"
            for doc, definitions in bare.by_doc.items()
            for each in definitions
        ]
        if labels:
            others = len(labels[_MOST_BARE:]) + bare.unparsed
            more = f"; and {'about ' * bool(bare.unparsed)}{others} more. Ask for the bare name" if others else ""
            return [f"Without its qualifier, {name.name} is defined as: {'; '.join(labels[:_MOST_BARE])}{more}."]
    near: list[bytes] = []
    for each in near_words(scope, name.name.encode(), edits=1 + len(name.name) // 5):
        if len(near) < 5 and len(declaring := each.docs[each.packed & postings.DECLARED != 0]):
            text = scope.corpus.document(min(declaring.tolist(), key=scope.corpus.address)).text
            spellings = {word for word in analysis.words(text) if word.lower() == each.term.text} - {name.name.encode()}
            near += sorted(spellings)[:1]
    return [f"Near names: {b', '.join(near).decode()}."] if near else []


def which_definitions(symbol: Symbol) -> list[str]:
    """Says what callers and implementations are of, unless that is plain."""
    places = list(dict.fromkeys(f"{each.definition.full_name} ({each.file.path})" for each in symbol.targets))
    if not places:
        return ["No definition was found, so these go by the name alone.", *suggestions(symbol)]
    if len(places) == 1:
        return []
    count = plural(len(places), "definition")
    more = " and others" if places[4:] or symbol.found.unparsed else ""
    return [
        f"These are of {count}: {', '.join(places[:4])}{more}. For one, qualify it with its class or its file's name."
    ]
