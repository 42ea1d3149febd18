"""The reply of `find_impact`: the lines that break, the tests to run, and the other code that depends on the change."""

from collections.abc import Iterator, Sequence
from typing import Any

from acdc_mcp.navigation.impact.breaks import Reason
from acdc_mcp.navigation.impact.changes import ASKED
from acdc_mcp.navigation.impact.report import BrokenLine, Impact, TestToRun
from acdc_mcp.navigation.listing import FileRows
from acdc_mcp.navigation.resolve.arguments import Fault
from acdc_mcp.notes import Note
from acdc_mcp.printable import clipped, plural, printable
from acdc_mcp.replies.layout import fit_notes, lay_out, size
from acdc_mcp.replies.reply import Reply, page_facts
from acdc_mcp.search.results import Hit, Page

_HEADLINE_BYTES = 400
_MOST_NAMED = 8
_MOST_TEST_NAMES = 3
_REASONS = {
    Reason.GONE: "{name} is gone",
    Reason.MODULE_GONE: "the module {name} is gone",
    Reason.NOW_PRIVATE: "{name} is now private",
    Reason.NO_LONGER_FITS: "the call does not fit {name}: {faults}",
    Reason.NEW_PARAMETER_TYPE: "the parameter `{detail}` of {name} has another type",
    Reason.NEW_TYPE: "{name} gives another type",
    Reason.NEW_KIND: "{name} became, or is no longer, async or a property",
    Reason.NOT_CHECKED: "{name} has a new signature, against which this was not checked",
    Reason.LACKS_METHOD: "it lacks {name}, which is now required",
    Reason.OVERRIDE_DIFFERS: "it no longer matches {name}, which it overrides",
    Reason.OVERRIDES_NOTHING: "it overrides {name}, which is gone",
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
    sections = _fitted(_break_rows(impact.breaks, page), room * 3 // 5, "--json lists them all")
    sections += _fitted(_test_rows(impact.tests, page), (room - sum(map(size, sections))) // 2, "--json lists them all")
    entries = impact.dependants[page.offset : page.end]
    layout = lay_out(list(map(_hit, entries)), room - sum(map(size, sections)))
    facts = page_facts(page.offset, len(layout.hits), len(impact.dependants))
    if entries:
        more = f" More: offset={facts['next_offset']}." if facts["next_offset"] else ""
        sections.append(f"\nOther code that depends on it, nearest first.{more}")
    has_certain = any(each.is_certain for each in impact.breaks)
    return Reply(
        _headline(what, impact),
        shown_notes,
        layout.hits,
        lead="\n".join(sections).strip(),
        facts=facts | _facts(impact),
        exit_status=1 if has_certain else 0 if impact.is_whole else 2,
    )


def _headline(what: str, impact: Impact) -> str:
    certain = sum(each.is_certain for each in impact.breaks)
    lines = sum(len(each.rows) for each in impact.dependants)
    rest = f"{plural(len(impact.tests), 'test file')} to run, and {plural(lines, 'other line')} that depend on it."
    start = "" if impact.is_whole else "The search did not finish, so this is partial. "
    if not what:
        return f"{start}{rest[0].upper()}{rest[1:]}"
    if not impact.changed_files:
        return f"There is no change in {what}."
    breaks = f"{certain} certain and {len(impact.breaks) - certain} possible breaks"
    where = " in what was analysed" if impact.not_analysed or impact.unread_files else ""
    return f"{start}{what[0].upper()}{what[1:]}: {breaks}{where}, {rest}"


def _remarks(impact: Impact) -> Iterator[str]:
    if impact.unread_files:
        read = impact.changed_files - impact.unread_files
        yield f"There was time for {read} of the {impact.changed_files} changed files, source code first."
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
        if (room := room - size(row)) < 60:
            return [*kept, f"(more did not fit: {advice})"]
        kept.append(row)
    return kept


def _break_rows(breaks: Sequence[BrokenLine], page: Page) -> Iterator[str]:
    """They are on the first page only, as the tests are."""
    header = label = None
    for each in breaks if not page.offset else ():
        yield from () if header else ("Lines that break:",)
        if header != (each.repo, each.path, each.is_certain):
            header, label = (each.repo, each.path, each.is_certain), None
            yield f"## {each.repo}: {each.path}"
        if label != (label := f"({reason_of(each)}{'' if each.is_certain else '; possible'})"):
            yield label
        yield f"{each.line}: {clipped(printable(each.text), 160)}"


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
        yield f"{f'{each.repo}: ' if has_repos else ''}{each.path} (distance {each.distance}){clipped(names, 300)}"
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


def _facts(impact: Impact) -> dict[str, Any]:
    breaks = [
        {
            "repo": it.repo,
            "path": it.path,
            "line": it.line,
            "text": it.text,
            "reason": reason_of(it),
            "certain": it.is_certain,
        }
        for it in impact.breaks
    ]
    return {
        "changes": [each._asdict() for each in impact.changes],
        "breaks": breaks,
        "tests": [each._asdict() for each in impact.tests],
        "hubs": impact.hubs,
        "not_analysed": impact.not_analysed,
        "finished": impact.is_whole,
    }
