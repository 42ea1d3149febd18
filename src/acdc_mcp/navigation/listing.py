"""The answers of `find_symbol`, as plain data: lines, grouped by file, the certain ones first."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from acdc_mcp.facts.definitions import names_around
from acdc_mcp.facts.model import NONE, Use
from acdc_mcp.index.documents import FileKind
from acdc_mcp.index.notebooks import cell_lines
from acdc_mcp.index.roles import Role
from acdc_mcp.languages.outlines import definitions_around
from acdc_mcp.navigation.callees import Callees
from acdc_mcp.navigation.hierarchy import Subtypes
from acdc_mcp.navigation.occurrences import Mentions, Occurrence
from acdc_mcp.navigation.subject import Subject, Target
from acdc_mcp.navigation.uses import LeftOut, Mention, Uses
from acdc_mcp.navigation.verdicts import Verdict
from acdc_mcp.notes import Note
from acdc_mcp.records import Record
from acdc_mcp.search.excerpts import in_cells
from acdc_mcp.search.results import Line, Page
from acdc_mcp.search.scope import Scope
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import is_function
from acdc_mcp.syntax import Definition
from acdc_mcp.syntax.definitions import CODE_KINDS, TYPE_KINDS

_MOST_LINES_OF_A_CALL = 7
_FEWEST_SAMPLES, _MOST_SAMPLES = 3, 5
_SAMPLE_ORDER = (Use.CALL, Use.SUPERTYPE, Use.READ, Use.WRITE, Use.TYPE, Use.IMPORT)


class Row(NamedTuple):
    lines: list[Line]
    """The line with the name, and the rest of its call."""
    within: str | None = None
    """The definition around it: empty at the top of a file, and None if that is not known."""
    definition: Definition | None = None
    """What the line defines."""
    through: tuple[str, ...] = ()
    """For a subtype, the types in between."""
    called_at: Sequence[int] = ()
    """For a callee, the lines that call it."""
    remark: str = ""
    """For a namesake, what more is known of it."""


class FileRows(NamedTuple):
    repo: str
    path: str
    is_utf8: bool
    rows: list[Row]
    pin: str = ""


@dataclass
class Findings:
    """One page. A file that has both certain and possible lines is two of its `total` entries."""

    entries: list[FileRows]
    total: int
    files: int
    certain: int = 0
    possible: int = 0
    use: Use | None = None
    """For uses, the one kind that is listed."""
    mentions: Mentions = field(default_factory=Mentions)
    """For uses, those that could be uses follow the code, and the others are counted."""
    others: Counter[Use] = field(default_factory=Counter)
    left_out: LeftOut = field(default_factory=LeftOut)
    unread: int = 0
    is_late: bool = False
    passed_at: Sequence[tuple[str, int]] = ()
    """For a function that nothing calls by name, the paths and lines that use it otherwise."""
    notes: list[Note] = field(default_factory=list)
    """They say what the name was taken to mean."""
    condition: str = ""
    """What the calls were filtered by, as it follows their noun."""
    defined_at: Sequence[tuple[str, int]] = ()


class UseSummary(Record):
    files_by_repo: Counter[str]
    certain: Counter[Use]
    possible: Counter[Use]
    samples: list[FileRows]
    mentions: Mentions
    left_out: LeftOut
    unread: int


def file_rows(file: File, rows: list[Row]) -> FileRows:
    return FileRows(str(file.source), file.path, file.document.kind is FileKind.TEXT, rows, file.pin)


def _paged(rows: Iterable[tuple[File, Row]], page: Page) -> Findings:
    groups: dict[tuple[File, bool | None], list[Row]] = {}
    counts = Counter[bool | None]()
    for file, row in rows:
        groups.setdefault((file, row.lines[0].certain), []).append(row)
        counts[row.lines[0].certain] += 1
    keys = sorted(groups, key=lambda key: key[1] is False)
    entries = [file_rows(key[0], groups[key]) for key in keys[page.offset : page.end]]
    return Findings(entries, len(keys), len({file for file, _ in keys}), counts[True], counts[False])


def _defining_line(target: Target, is_certain: bool | None) -> Line:
    text, name = target.file.line_text(target.definition.line).decode(), target.definition.name
    column = max(0, text.find(name))
    return Line(target.definition.line, text, (column, column + len(name)), certain=is_certain)


def list_definitions(subject: Subject, page: Page) -> Findings:
    rows: dict[tuple[File, int], tuple[File, Row]] = {}
    for each in subject.targets:
        row = Row([_defining_line(each, subject.is_certain)], definition=each.definition)
        rows.setdefault((each.file, each.definition.line), (each.file, row))
    return replace(_paged(rows.values(), page), unread=subject.unparsed)


def list_implementations(subtypes: Subtypes, scope: Scope, page: Page) -> Findings:
    """Those in packages are only counted, unless own code has none."""
    shown = [each for each in subtypes.found if each.target.file.project.is_in(scope.own, each.target.file)]
    shown = shown or [each for each in subtypes.found if each.target.file.project.is_in(scope, each.target.file)]
    shown.sort(key=lambda it: (it.target.file.roles != 0, it.target.file.path, it.target.definition.line))
    rows = []
    for target, name, through, is_certain in shown:
        rows.append((target.file, Row([_unindented(_defining_line(target, is_certain))], name, through=through)))
    left_out = LeftOut(in_packages=len(subtypes.found) - len(shown))
    return replace(_paged(rows, page), left_out=left_out, unread=subtypes.unread, is_late=subtypes.unread > 0)


def list_callees(callees: Callees, page: Page) -> Findings:
    rows = []
    for each in callees.found:
        line = _unindented(_defining_line(each.target, each.is_certain))
        row = Row([line], definition=each.target.definition, through=each.through, called_at=each.lines)
        rows.append((each.target.file, row))
    return _paged(rows, page)


def list_uses(uses: Uses, mentions: Mentions, subject: Subject, page: Page, *, only_calls: bool) -> Findings:
    """What is no function and is never called, such as a constant, has its other uses listed as its callers."""
    found, left_out = [*uses.mentions, *mentions.keywords], uses.left_out
    if not only_calls:
        found += uses.through_common_types
        left_out = replace(left_out, through_common_types=0)
    use = Use.CALL if only_calls and is_called(found, subject) else None
    wanted = [it for it in found if (it.use is use if use else it.use is not Use.IMPORT or not only_calls)]
    groups: dict[tuple[File, bool], list[Mention]] = {}
    owners = {each.definition.owner.lower() for each in subject.targets[:5]} - {""}
    for each in sorted(one_a_line(wanted), key=lambda it: _order(it, owners)):
        groups.setdefault((each.file, each.is_certain), []).append(each)
    entries = [file_rows(file, rows_of(its)) for (file, _), its in list(groups.items())[page.offset : page.end]]
    texts = _by_kind_and_file(each for each in mentions.lines if each.could_be_use)
    entries += map(_mention_rows, texts[max(page.offset - len(groups), 0) : max(page.end - len(groups), 0)])
    certain, possible = (sum(len(groups[key]) for key in groups if key[1] is it) for it in (True, False))
    listed = {id(each) for each in wanted}
    others = Counter(each.use for each in found if id(each) not in listed)
    counts = (len(groups) + len(texts), len({file for file, _ in groups}), certain, possible)
    passed = [(it.file.label, it.file.line_at(it.at)) for it in found if not wanted and it.use is not Use.IMPORT]
    return Findings(entries, *counts, use, mentions, others, left_out, uses.unread, uses.is_late, passed)


def is_called(uses: Sequence[Mention], subject: Subject) -> bool:
    symbols = subject.symbols
    return any(each.use is Use.CALL for each in uses) or (bool(symbols) and all(map(is_function, symbols)))


def list_mentions(uses: Uses, mentions: Mentions, page: Page) -> Findings:
    groups = _by_kind_and_file(mentions.lines)
    entries = [_mention_rows(each, certain=None) for each in groups[page.offset : page.end]]
    found = Findings(entries, len(groups), len({each.file for each in mentions.lines}), mentions=mentions)
    found.others.update(each.use for each in [*uses.mentions, *uses.through_common_types, *mentions.keywords])
    found.unread = max(uses.unread, mentions.unread)
    found.is_late = found.unread > 0
    return found


def _by_kind_and_file(occurrences: Iterable[Occurrence]) -> list[list[Occurrence]]:
    groups: dict[tuple[str, File], list[Occurrence]] = {}
    for each in sorted(occurrences, key=lambda it: it.rank):
        groups.setdefault((each.kind, each.file), []).append(each)
    return list(groups.values())


def _mention_rows(occurrences: list[Occurrence], certain: bool | None = False) -> FileRows:
    """They are all of one file."""
    occurrences = sorted(occurrences, key=lambda it: it.at)
    rows = rows_of([Mention(it.file, it.at, it.name, Use.READ, Verdict.POSSIBLE) for it in occurrences])
    for number, (row, each) in enumerate(zip(rows, occurrences, strict=True)):
        line = row.lines[0]._replace(certain=certain, kind=each.kind)
        within = None if each.file.traits.kind == "prose" or row.within == each.name else row.within
        rows[number] = Row([line], within, remark=each.namesake or "")
    return file_rows(occurrences[0].file, rows)


def one_a_line(mentions: Iterable[Mention]) -> list[Mention]:
    """The surest of each line."""
    best: dict[tuple[File, int], Mention] = {}
    for each in mentions:
        key = (each.file, each.file.line_at(each.at))
        if key not in best or each.verdict > best[key].verdict:
            best[key] = each
    return list(best.values())


def _order(mention: Mention, owners: set[str]) -> tuple[bool, bool, int, bool]:
    """A receiver whose name is like the class's, as `till` is like `Till`, only moves a possible use up."""
    before = mention.file.text[max(mention.at - 30, 0) : mention.at].decode(errors="ignore").lower().replace("_", "")
    is_alike = mention.is_certain or any(each in before.rpartition("\n")[2] for each in owners)
    return not mention.is_certain, bool(mention.file.roles & Role.GENERATED), -mention.verdict, not is_alike


def rows_of(mentions: Sequence[Mention]) -> list[Row]:
    """Of one file, in its order."""
    file, mentions = mentions[0].file, sorted(mentions, key=lambda each: each.at)
    unresolved = [each.at for each in mentions if each.reference == NONE]
    outline = definitions_around(file.document.typed_path, file.text, unresolved) if unresolved else None
    rows = []
    for each in mentions:
        lines, within = _lines_of(each), None
        if each.reference != NONE:
            within = ".".join(names_around(file.facts, file.facts.exprs[each.reference].scope))
        elif outline:
            around = [it for it in outline.definitions if it.first_line <= lines[0].number <= it.last_line]
            inner = [it for it in around if it.kind in (*CODE_KINDS, *TYPE_KINDS)] or around
            within = inner[-1].full_name if inner else ""
        rows.append(Row(lines, within))
    return rows


def _lines_of(mention: Mention) -> list[Line]:
    file, number = mention.file, mention.file.line_at(mention.at)
    start, end = file.span_of_line(number)
    column = len(file.text[start : mention.at].decode(errors="ignore"))
    whole = Line(
        number, file.text[start:end].decode(), (column, column + len(mention.name)), certain=mention.is_certain
    )
    lines, call = [_unindented(whole)], file.facts.exprs[mention.reference].call if mention.reference != NONE else NONE
    last = file.line_at(file.facts.exprs[call].end - 1) if call != NONE else number
    indent = len(whole.text) - len(lines[0].text)
    for each in range(number + 1, min(last + 1, number + _MOST_LINES_OF_A_CALL)):
        text = file.line_text(each).decode()
        lines.append(Line(each, text[:indent].lstrip() + text[indent:]))
    return in_cells(lines, cell_lines(file.text)) if file.document.has_cells else lines


def _unindented(line: Line) -> Line:
    first, last = line.match or (0, 0)
    shift = min(first, len(line.text) - len(line.text.lstrip())) if first else 0
    return line._replace(text=line.text[shift:], match=(first - shift, last - shift))


def summarise(uses: Uses, mentions: Mentions) -> UseSummary:
    """Each repository gets a sample before any gets a second."""
    found = [*uses.mentions, *mentions.keywords]
    best: dict[File, Mention] = {}
    for each in sorted(found, key=lambda it: (not it.is_certain, _SAMPLE_ORDER.index(it.use))):
        best.setdefault(each.file, each)
    files_by_repo, ranked = Counter[str](), []
    for place, (file, each) in enumerate(best.items()):
        ranked.append((not each.is_certain, files_by_repo[str(file.source)], place, each))
        files_by_repo[str(file.source)] += 1
    chosen = sorted(ranked)[: min(max(_FEWEST_SAMPLES, len(files_by_repo)), _MOST_SAMPLES)]
    samples = [file_rows(each.file, [Row(_lines_of(each)[:1])]) for *_, each in chosen]
    texts = _by_kind_and_file(each for each in mentions.lines if each.could_be_use)
    samples += (_mention_rows(each[:1]) for each in texts[: max(_FEWEST_SAMPLES - len(samples), 1)])
    lines = one_a_line(found)
    certain, possible = (Counter(each.use for each in lines if each.is_certain is it) for it in (True, False))
    return UseSummary(files_by_repo, certain, possible, samples, mentions, uses.left_out, uses.unread)
