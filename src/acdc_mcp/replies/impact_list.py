"""The reply of `find_impact`: the lines that break, the tests to run, and the other code that depends on the change."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from acdc_mcp.analysis.changes.change_set import ASKED
from acdc_mcp.analysis.checks.meanings import Reason
from acdc_mcp.analysis.report import BrokenLine, Impact, TestToRun, UpgradeReport
from acdc_mcp.navigation.listing import FileRows
from acdc_mcp.notes import Note
from acdc_mcp.printable import clipped, plural, printable
from acdc_mcp.replies.layout import fit_notes, lay_out, size
from acdc_mcp.replies.reply import Reply, page_facts
from acdc_mcp.search.results import Hit, Page
from acdc_mcp.semantics.arguments import Fault

_HEADLINE_BYTES = 400
_ALL = "narrow it, or use the command with --json"
_CUT_BYTES = 70
_MOST_NAMED = 8
_MOST_TEST_NAMES = 3
_REASONS = {
    Reason.GONE: "{name} is gone",
    Reason.MODULE_GONE: "the module {name} is gone",
    Reason.NOW_PRIVATE: "{name} is now private",
    Reason.NO_LONGER_FITS: "the call does not fit {name}: {faults}",
    Reason.NEW_PARAMETER_TYPE: "the parameter `{detail}` of {name} has another type",
    Reason.NEW_TYPE: "{name} gives another type",
    Reason.NEW_RESULT_COUNT: "{name} gives another number of results",
    Reason.NEW_KIND: "{name} became, or is no longer, async or a property",
    Reason.NOT_CHECKED: "{name} has a new signature, against which this was not checked",
    Reason.LACKS_METHOD: "it lacks {name}, which is now required",
    Reason.OVERRIDE_DIFFERS: "it no longer matches {name}, which it overrides",
    Reason.OVERRIDES_NOTHING: "it overrides {name}, which is gone",
    Reason.OPTION_GONE: "{name} no longer names the option `{detail}`",
    Reason.NEW_TYPE_PARAMETERS: "{name} takes another number of type arguments",
    Reason.DEPRECATED: "{name} is deprecated",
}
_FAULTS = {
    Fault.TOO_MANY: "too many arguments",
    Fault.MISSING: "`{}` is missing",
    Fault.UNKNOWN_KEYWORD: "there is no parameter `{}`",
    Fault.GIVEN_TWICE: "`{}` is given twice",
}


def impact_reply(what: str, impact: Impact, page: Page, notes: Sequence[Note | str], reply_size: int) -> Reply:
    """`what` names the change. It is empty for a `symbol`, whose change is not known."""
    shown_notes = fit_notes([*notes, *_remarks(impact)], reply_size)
    room = reply_size - _HEADLINE_BYTES - sum(map(size, shown_notes))
    sections, break_files, shown_files = _page_of_breaks(impact.breaks, page, room * 3 // 5)
    sections += _fitted(_test_rows(impact.tests, page), (room - sum(map(size, sections))) // 2, _ALL)
    # Where the breaks need pages, both lists move on by the same number of files, so that one offset serves them.
    step = shown_files if page.offset + shown_files < break_files else page.limit
    entries = impact.dependants[page.offset : page.offset + step]
    layout = lay_out(list(map(_hit, entries)), room - sum(map(size, sections)))
    step = len(layout.hits) if len(layout.hits) < len(entries) else step
    facts = page_facts(page.offset, step, max(break_files, len(impact.dependants)))
    if entries:
        sections.append("\nOther code that depends on it, nearest first:")
    more = f" More: offset={facts['next_offset']}." if facts["next_offset"] else ""
    has_certain = any(each.is_certain for each in impact.breaks)
    return Reply(
        _headline(what, impact) + more,
        [*shown_notes, *layout.notes],
        layout.hits,
        lead="\n".join(sections).strip(),
        facts=facts | _facts(impact),
        exit_status=1 if has_certain else 0 if impact.is_whole else 2,
    )


def _page_of_breaks(breaks: Sequence[BrokenLine], page: Page, room: int) -> tuple[list[str], int, int]:
    """Its rows, how many files there are to page through, and how many it shows. All are on the first, if they fit."""
    title = "Lines that break:" if any(each.is_certain for each in breaks) else "Lines that may break:"
    if sum(map(size, rows := list(_break_rows(title, breaks)))) < room:
        return [] if page.offset else rows, 0, 0
    files = [list(lines) for _, lines in groupby(breaks, lambda it: (it.repo, it.path, it.is_certain))]
    rows, shown = [], 0
    for lines in files[page.offset : page.end]:
        longer = [*(rows or [title]), *list(_break_rows(title, lines))[1:]]
        if rows and sum(map(size, longer)) > room - _CUT_BYTES:
            break
        rows, shown = longer, shown + 1
    return _fitted(iter(rows), room, _ALL), len(files), shown


def _headline(what: str, impact: Impact) -> str:
    if what and not impact.changed_files:
        return f"There is no change in {what}."
    certain = sum(each.is_certain for each in impact.breaks)
    lines = [row.lines[0].certain for each in impact.dependants for row in each.rows]
    dependants = f"{lines.count(True)} certain and {lines.count(False)} possible dependent lines"
    rest = f"{plural(len(impact.tests), 'test file')} to run; {dependants}."
    start = "" if impact.is_whole else "The search did not finish, so this is partial. "
    if not what:
        return f"{start}If {clipped(_first(impact.asked_about, 2), 150)} changes: {rest}"
    breaks = f"{certain} certain and {len(impact.breaks) - certain} possible breaks"
    where = " in what was analysed" if impact.not_analysed or not impact.is_whole else ""
    return f"{start}In {printable(what)}: {breaks}{where}; {rest}"


def _remarks(impact: Impact) -> Iterator[str]:
    if impact.unread_files:
        read = impact.changed_files - impact.unread_files
        yield f"There was time for {read} of the {impact.changed_files} changed files, source code first."
    if impact.unchecked_definitions:
        yield f"There was no time for the uses of {plural(impact.unchecked_definitions, 'changed definition')}."
    if impact.not_analysed:
        yield f"Not analysed, so their changes may break anything: {_first(impact.not_analysed)}."
    if impact.run_on_import:
        yield f"Code that runs on import changed, and was not followed: {_first(impact.run_on_import)}."
    if impact.hubs:
        hubs = [f"{name} ({count} uses)" for name, count in impact.hubs.items()]
        yield f"Used too widely to follow further: {_first(hubs)}."
    if changes := [f"{each.name} ({each.change})" for each in impact.changes if each.change != ASKED]:
        yield f"Changed and used: {_first(changes)}."


def _first(names: Sequence[str], most: int = _MOST_NAMED) -> str:
    return printable(", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else ""))


def _fitted(rows: Iterator[str], room: int, advice: str) -> list[str]:
    kept: list[str] = []
    for row in rows:
        if (room := room - size(row)) < _CUT_BYTES:
            return [*kept, f"(more did not fit: {advice})"]
        kept.append(row)
    return kept


def _break_rows(title: str, breaks: Sequence[BrokenLine]) -> Iterator[str]:
    """A cure is given once, at the first line that it is for."""
    header = label = None
    cures = {""}
    yield from [title] if breaks else []
    for each in breaks:
        if header != (each.repo, each.path, each.is_certain):
            header, label = (each.repo, each.path, each.is_certain), None
            yield printable(f"## {each.repo}: {each.path}")
        if label != (label := f"({reason_of(each)}{'' if each.is_certain else '; possible'})"):
            yield label
        yield f"{each.line}: {clipped(printable(each.text), 160)}"
        if (cure := _cure(each)) not in cures:
            cures.add(cure)
            yield f"(cure: {cure})"


def _cure(broken: BrokenLine) -> str:
    moved_to, message, changelog = broken.cure
    parts = (
        moved_to and f"the name is now defined at {moved_to}",
        message and f'the package says "{message}"',
        changelog,
    )
    return printable("; ".join(filter(None, parts)))


def upgrade_reply(report: UpgradeReport, page: Page, notes: Sequence[Note | str], reply_size: int) -> Reply:
    certain = sum(each.is_certain for each in report.breaks)
    counts = (
        f"{certain} certain and {len(report.breaks) - certain} possible breaks, {len(report.deprecated)} deprecated"
    )
    start = "" if report.is_whole else "The search did not finish, so this is partial. "
    uses = f"{plural(report.uses, 'use')} in {plural(report.files, 'file')}"
    remarks = ["Not seen: changes of behaviour, and names in compiled modules without stubs."]
    if report.new_requirements != []:
        changed = _first(report.new_requirements or ["they are not known"], 20)
        remarks.append(f"What its own changed requirements break was not checked: {changed}.")
    if report.not_analysed:
        remarks.append(f"These could not be read whole, so breaks may be missing: {_first(report.not_analysed)}.")
    if report.import_path:
        remarks.append(f"Each import must also change to {printable(report.import_path)}. Those lines are not listed.")
    if report.stale_types:
        remarks.append(
            f"Only its JavaScript was compared. For its types, ask about {printable(report.stale_types)} too."
        )
    shown_notes = fit_notes([*notes, *remarks], reply_size)
    room = reply_size - _HEADLINE_BYTES - sum(map(size, shown_notes))
    others = _fitted(_break_rows("\nOther installed packages that break:", report.in_packages), room // 4, _ALL)
    rows, files, shown = _page_of_breaks(report.breaks, page, room * 4 // 5 - sum(map(size, others)))
    rows += others
    rows += _fitted(_break_rows("\nDeprecated:", report.deprecated), room - sum(map(size, rows)), _ALL)
    broken_packages = f" {plural(len(report.in_packages), 'other package')} would break." if report.in_packages else ""
    more = f" More: offset={page.offset + shown}." if page.offset + shown < files else ""
    facts = {
        "changes": [
            {"name": it.name, "path": it.home, "change": reason_of(it)}
            for it in {it.name: it for it in report.breaks}.values()
        ],
        "breaks": _break_facts(report.breaks),
        "deprecated": _break_facts(report.deprecated),
        "packages": _break_facts(report.in_packages),
        "requirements": report.new_requirements,
        "not_analysed": report.not_analysed,
        "uses": report.uses,
        "tests": [],
        "finished": report.is_whole,
    }
    return Reply(
        f"{start}{report.old} → {report.new}: {counts}, among {uses}.{broken_packages}{more}",
        shown_notes,
        [],
        lead="\n".join(rows).strip(),
        facts=facts,
        exit_status=1 if certain or report.in_packages else 0 if report.is_whole else 2,
    )


def reason_of(broken: BrokenLine) -> str:
    faults = ", ".join(_FAULTS[fault].format(name) for fault, name in broken.faults)
    return printable(_REASONS[broken.reason].format(name=broken.name, faults=faults, detail=broken.detail))


def _test_rows(tests: Sequence[TestToRun], page: Page) -> Iterator[str]:
    if page.offset:
        return
    if not tests:
        yield "\nNo test was found to reach it, which is no proof that none is affected."
        return
    yield "\nTests to run, nearest first. This is no proof that others are unaffected."
    has_repos = len({each.repo for each in tests}) > 1
    for each in tests[: page.limit]:
        names = f": {_first(each.names, _MOST_TEST_NAMES)}" if each.names else ""
        place = printable(f"{each.repo}: {each.path}" if has_repos else each.path)
        yield f"{place} (distance {each.distance}){clipped(names, 300)}"
    if tests[page.limit :]:
        yield f"({len(tests) - page.limit} more: raise `limit`)"


def _hit(entry: FileRows) -> Hit:
    excerpts, previous = [], None
    for row in entry.rows:
        chain = " → ".join([row.within or "top level", *row.through])
        label = f"distance {row.lines[0].distance}: {chain}{'' if row.lines[0].certain else '; possible'}"
        excerpts.append([row.lines[0]._replace(label="" if label == previous else label)])
        previous = label
    return Hit(entry.repo, entry.path, entry.is_utf8, excerpts)


def _break_facts(breaks: Sequence[BrokenLine]) -> list[dict[str, Any]]:
    return [
        {"repo": it.repo, "path": it.path, "line": it.line, "text": it.text, "reason": reason_of(it)}
        | {"certain": it.is_certain, "cure": _cure(it)}
        for it in breaks
    ]


def _facts(impact: Impact) -> dict[str, Any]:
    return {
        "asked_about": impact.asked_about,
        "changes": [each._asdict() for each in impact.changes],
        "breaks": _break_facts(impact.breaks),
        "tests": [each._asdict() for each in impact.tests],
        "hubs": impact.hubs,
        "not_analysed": impact.not_analysed,
        "run_on_import": impact.run_on_import,
        "changed_files": impact.changed_files,
        "unread_files": impact.unread_files,
        "finished": impact.is_whole,
    }
