"""A definition's callers and implementations, as hits that name the definition around each."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from acdc_mcp import syntax
from acdc_mcp.index.documents import FileKind
from acdc_mcp.search.navigation.binding import Verdict
from acdc_mcp.search.navigation.code_files import CodeFile, Target
from acdc_mcp.search.navigation.go_interfaces import GoInterfaces
from acdc_mcp.search.navigation.subtypes import Subtype, Subtypes, overrides_in, owner_of
from acdc_mcp.search.navigation.symbol import Symbol
from acdc_mcp.search.navigation.uses import FileUses, LeftOut, Place
from acdc_mcp.search.results import Excerpt, Hit, Line, Page, excerpts_at
from acdc_mcp.syntax.definitions import CODE_KINDS, TYPE_KINDS
from acdc_mcp.syntax.mentions import Use

_BATCH_BYTES = 3_000_000
"""Files are ordered within a batch, so that a later page never changes an earlier one."""
_DOUBT = "may mean another definition"


@dataclass(frozen=True)
class Findings:
    noun: str
    """What was counted, such as "call"."""
    count: int
    files: int
    hits: list[Hit]
    unread: int = 0
    """The files that hold the name, and were not looked at."""
    others: Counter[Use] = field(default_factory=Counter)
    left_out: LeftOut = field(default_factory=LeftOut)
    notes: list[str] = field(default_factory=list)


class _Row(NamedTuple):
    line: int
    label: str


def find_callers(symbol: Symbol, page: Page) -> Findings:
    """What cannot be called, such as a constant or an interface, has its other mentions listed."""
    finder = symbol.use_finder()
    batch = finder.next_batch(_BATCH_BYTES)
    has_calls = any(place.use is Use.CALL for each in batch for place in each.places)
    wanted = (Use.CALL,) if has_calls else (Use.CALL, Use.OTHER, Use.SUBTYPE)
    found: list[FileUses] = []
    others: Counter[Use] = Counter()
    while True:
        others.update(place.use for each in batch for place in each.places if place.use not in wanted)
        kept = (FileUses(each.doc, [it for it in each.places if it.use in wanted]) for each in batch)
        found += sorted((each for each in kept if each.places), key=lambda each: -max(it.verdict for it in each.places))
        if len(found) > page.end or not finder.unread or symbol.files.budget.is_spent():
            break
        batch = finder.next_batch(_BATCH_BYTES)
    has_doubt = bool(symbol.targets)
    hits = [
        _hit(symbol.files[each.doc], _calls(symbol.files[each.doc], each.places, has_doubt))
        for each in found[page.offset : page.end]
    ]
    count = sum(len(each.places) for each in found)
    return Findings("call" if has_calls else "use", count, len(found), hits, finder.unread, others, finder.left_out)


def _hit(file: CodeFile, excerpts: Iterator[Excerpt]) -> Hit:
    return Hit(str(file.source), file.path, file.document.kind is FileKind.TEXT, excerpts)


def _calls(file: CodeFile, places: Sequence[Place], has_doubt: bool) -> Iterator[Excerpt]:
    """The surest first. Of the lines in one definition, only the first names it."""
    outline = syntax.definitions_around(file.document.typed_path, file.text, [each.at for each in places])
    definitions = outline.definitions if outline else ()
    by_line = {file.line_number(each.at): each for each in sorted(places, key=lambda each: (each.verdict, -each.at))}
    previous, rows = None, []
    for number, place in sorted(by_line.items()):
        around = [each for each in definitions if each.first_line <= number <= each.last_line]
        inner = [each for each in around if each.kind in (*CODE_KINDS, *TYPE_KINDS)] or around
        label = f"in {inner[-1].full_name}" if inner else "at top level" if outline else ""
        if has_doubt and place.verdict < Verdict.LIKELY:
            label = "; ".join(filter(None, [label, _DOUBT]))
        rows.append((place.verdict < Verdict.LIKELY, place, "" if label == previous else label))
        previous = label
    for _, place, label in sorted(rows):
        ((line,),) = excerpts_at(file.text, [(place.at, place.at + place.length)], 0)
        yield [_unindented(line)._replace(label=label)]


def _unindented(line: Line) -> Line:
    text = line.text.lstrip()
    first, last = line.match or (0, 0)
    shift = min(first, len(line.text) - len(text))
    return Line(line.number, line.text[shift:], (first - shift, last - shift))


def find_implementations(symbol: Symbol, page: Page) -> Findings:
    subtypes, interfaces = Subtypes(symbol.files, symbol.modules, math.inf), GoInterfaces(symbol.files, symbol.modules)
    targets = symbol.targets
    rows: dict[int, dict[int, _Row]] = {}
    for each, lines in _implementations(targets, subtypes, interfaces):
        for number in lines:
            rows.setdefault(each.file.doc, {}).setdefault(number, _Row(number, _label(each, targets)))
    corpus, own = symbol.scope.corpus, symbol.scope.own.is_selected
    docs = [doc for doc in rows if own[doc]]
    docs.sort(key=lambda doc: (all(_DOUBT in row.label for row in rows[doc].values()), corpus.roles.item(doc) != 0))
    hits = [
        _hit(symbol.files[doc], _lines(symbol.files[doc], rows[doc].values())) for doc in docs[page.offset : page.end]
    ]
    notes = []
    if outside := sum(len(rows[doc]) for doc in rows if not own[doc]):
        notes.append(f'{outside} more are in installed packages, or outside the filters. repo="pkg:" shows the first.')
    if interfaces.unresolved:
        names = ", ".join(sorted(interfaces.unresolved))
        notes.append(f"The interface embeds {names}, whose methods are not known here and were not checked.")
    if targets and not any(each.is_type or each.is_member for each in targets):
        notes.append('Only a type or a method has implementations. Use show="callers" or show="definitions".')
    count = sum(len(rows[doc]) for doc in docs)
    return Findings(
        "implementation", count, len(docs), hits, left_out=LeftOut(namesakes=subtypes.namesakes), notes=notes
    )


def _implementations(
    targets: Sequence[Target], subtypes: Subtypes, interfaces: GoInterfaces
) -> Iterator[tuple[Subtype, list[int]]]:
    """Each with the lines to show."""
    for target in targets:
        if not (target.is_type or target.is_member):
            continue
        root, method = (owner_of(target), target.name) if target.is_member else (target, "")
        if target.file.language == "go":
            found = list(interfaces.implementations(root, method)) or ([] if method else list(subtypes.of([root])))
            yield from ((each, [each.file.line_number(each.at)]) for each in found)
        else:
            for each in subtypes.of([root]):
                yield each, overrides_in(each, method) if method else [each.file.line_number(each.at)]


def _label(subtype: Subtype, targets: Sequence[Target]) -> str:
    through = f", through {', '.join(subtype.through)}" if subtype.through else ""
    doubt = f"; {_DOUBT}" if subtype.verdict < Verdict.LIKELY else ""
    return f"{'in ' * targets[0].is_member}{subtype.name}{through}{doubt}"


def _lines(file: CodeFile, rows: Iterable[_Row]) -> Iterator[Excerpt]:
    lines = file.text.split(b"\n")
    for row in sorted(rows):
        text = lines[row.line - 1].decode().strip()
        yield [Line(row.line, text, (0, 0), "" if row.label in text else row.label)]
