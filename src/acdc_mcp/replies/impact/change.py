"""The reply for a change, or for a definition that is to change."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from acdc_mcp.analysis.changes.change_set import ASKED
from acdc_mcp.analysis.reach.naming import TEMPLATE_PATH
from acdc_mcp.analysis.report import Impact
from acdc_mcp.languages import language_named, language_of
from acdc_mcp.notes import Note
from acdc_mcp.printable import clipped, plural, printable
from acdc_mcp.replies.impact.breaks import break_facts, page_of_breaks
from acdc_mcp.replies.impact.leftovers import leftover_rows
from acdc_mcp.replies.impact.reach import dependant_hit, route_rows, test_facts, test_rows
from acdc_mcp.replies.impact.rows import HEADLINE_BYTES, SEE_ALL, first_of, fitted
from acdc_mcp.replies.layout import fit_notes, lay_out, size
from acdc_mcp.replies.reply import Reply, page_facts
from acdc_mcp.search.results import Page

_MOST_COMPANIONS = 3
_UNTOLD = (ASKED, "changed inside")
"""The author of a change knows which bodies it edited."""
_FOR_PEOPLE = re.compile(
    r"\.(?:pot?|mo|xli?f|xliff|css|png|jpe?g|gif|svg|ico|webp|woff2?|ttf)$"
    r"|/(?:locales?|langs?|i18n|intl|translations?)/.*\.(?:json|ya?ml|properties)$"
)
"""Translations, plain style sheets, pictures and fonts."""
_PLAIN_FACTS = ("asked_about", "hubs", "not_analysed", "run_on_import", "changed_files", "unread_files")


def impact_reply(what: str, impact: Impact, page: Page, notes: Sequence[Note], reply_size: int) -> Reply:
    """`what` names the change. It is empty for a `symbol`, whose change is not known."""
    shown_notes = fit_notes([*notes, *_remarks(impact)], reply_size)
    room = reply_size - HEADLINE_BYTES - sum(map(size, shown_notes))
    sections, break_files, shown_files = page_of_breaks(impact.breaks, page, room * 3 // 5)
    if not page.offset:
        left = room - sum(map(size, sections))
        sections += leftover_rows(impact.leftovers, left if impact.show == "breaks" else left * 2 // 3)
        sections += fitted(_companion_rows(impact), (room - sum(map(size, sections))) * 2 // 3, SEE_ALL)
    if impact.show in ("all", "tests") and (impact.changed_files or not what):
        if not page.offset:
            sections += route_rows(impact.tests)
        share = 1 if what or impact.show == "tests" else 2  # a symbol's dependants follow
        sections += test_rows(impact.tests, page, impact.show == "tests", (room - sum(map(size, sections))) // share)
    # Where the breaks need pages, both lists move on by the same number of files, so that one offset serves them.
    step = shown_files if page.offset + shown_files < break_files else page.limit
    entries = impact.dependants[page.offset : page.offset + step]
    layout = lay_out(list(map(dependant_hit, entries)), room - sum(map(size, sections)))
    step = len(layout.hits) if len(layout.hits) < len(entries) else step
    facts = page_facts(page.offset, step, max(break_files, len(impact.dependants)))
    shows_dependants = impact.show == "dependants" or (impact.show == "all" and not what)
    if entries and shows_dependants:
        sections.append("\nOther code that depends on it, nearest first:")
    has_more = facts["next_offset"] and (shows_dependants or facts["next_offset"] < break_files)
    more = f" More: offset={facts['next_offset']}." if has_more else ""
    return Reply(
        _headline(what, impact) + more,
        [*shown_notes, *layout.notes] if shows_dependants else shown_notes,
        layout.hits if shows_dependants else [],
        counted_hits=[] if shows_dependants else layout.hits,
        lead="\n".join(sections).strip(),
        facts=facts | _facts(impact),
    )


def _companion_rows(impact: Impact) -> Iterator[str]:
    if likely := [each for each in impact.companions if each.is_likely][:_MOST_COMPANIONS]:
        yield "\nMay belong to the change:"
    for each in likely:
        yield f"{printable(f'## {each.repo}: {each.path}')}\n({clipped(printable('; '.join(each.reasons)), 240)})"


def _headline(what: str, impact: Impact) -> str:
    if what and not impact.changed_files:
        return f"There is no change in {what}."
    certain = sum(each.is_certain for each in impact.breaks)
    lines = [row.lines[0].certain for each in impact.dependants for row in each.rows]
    dependants = f"{lines.count(True)} certain and {lines.count(False)} possible dependent lines"
    tests = f"{plural(len(impact.tests.paths), 'test file')} to run"
    rest = {"tests": f"{tests}.", "dependants": f"{dependants}."}.get(impact.show, f"{tests}; {dependants}.")
    if not what:
        return f"If {clipped(first_of(impact.asked_about, 2), 150)} changes: {rest}"
    breaks = f"{certain} certain and {len(impact.breaks) - certain} possible breaks"
    where = " in what was analysed" if _not_analysed(impact) or not impact.is_whole else ""
    where += f"; {plural(len(impact.leftovers), 'line')} left behind" if impact.leftovers else ""
    if impact.show == "breaks":
        return f"In {printable(what)}: {breaks}{where}."
    advice = ' show="dependants" lists those.' if lines and impact.show == "all" else ""
    return f"In {printable(what)}: {breaks}{where}; {rest}{advice}"


def _not_analysed(impact: Impact) -> list[str]:
    """Leaves out the templates, and what only people read. `--json` names them all."""
    paths = (each for each in impact.not_analysed if not (_FOR_PEOPLE.search(f"/{each}") or _is_template(each)))
    return [each for each in paths if language_named(language_of(each)).kind != "prose"]


def _is_template(path: str) -> bool:
    return not (language_of(path) or _FOR_PEOPLE.search(path)) and TEMPLATE_PATH.search(f"/{path}") is not None


def _remarks(impact: Impact) -> Iterator[str]:
    if impact.unread_files:
        read = impact.changed_files - impact.unread_files
        yield f"There was time for {read} of the {impact.changed_files} changed files, source code first."
    if impact.unchecked_files:
        yield f"There was no time to check {plural(impact.unchecked_files, 'file')} for breaks."
    if impact.unlisted:
        lines = plural(impact.unlisted, "more line")
        yield f"Not listed: {lines} with a changed name, and no other tie to the change."
    if paths := _not_analysed(impact):
        yield f"Not analysed, so their changes may break anything: {first_of(paths)}."
    if count := sum(map(_is_template, impact.not_analysed)):
        yield f"{plural(count, 'changed template')} must be rendered to be checked."
    if impact.run_on_import:
        yield f"Code that runs on import changed, and was not checked: {first_of(impact.run_on_import)}."
    if impact.hubs:
        hubs = [f"{name} ({count} uses)" for name, count in impact.hubs.items()]
        yield f"Used too widely to follow further: {first_of(hubs)}."
    if changes := [f"{each.name} ({each.change})" for each in impact.changes if each.change not in _UNTOLD]:
        yield f"Changed and used: {first_of(list(dict.fromkeys(changes)))}."


def _facts(impact: Impact) -> dict[str, Any]:
    return {
        **{key: getattr(impact, key) for key in _PLAIN_FACTS},
        "changes": [each._asdict() for each in impact.changes],
        "breaks": break_facts(impact.breaks),
        "unlisted_breaks": impact.unlisted,
        "leftovers": [each._asdict() for each in impact.leftovers],
        "companions": [
            {"repo": it.repo, "path": it.path, "reasons": it.reasons, "likely": it.is_likely}
            for it in impact.companions
        ],
        **test_facts(impact.tests),
    }
