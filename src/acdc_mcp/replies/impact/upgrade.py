"""The reply for an upgrade."""

from collections.abc import Sequence

from acdc_mcp.analysis.upgrades.report import UpgradeReport
from acdc_mcp.notes import Note
from acdc_mcp.printable import plural, printable
from acdc_mcp.replies.impact.breaks import break_facts, break_rows, page_of_breaks
from acdc_mcp.replies.impact.rows import HEADLINE_BYTES, SEE_ALL, first_of, fitted
from acdc_mcp.replies.layout import fit_notes, size
from acdc_mcp.replies.reply import Reply
from acdc_mcp.search.results import Page


def upgrade_reply(report: UpgradeReport, page: Page, notes: Sequence[Note], reply_size: int) -> Reply:
    certain = sum(each.is_certain for each in report.breaks)
    counts = (
        f"{certain} certain and {len(report.breaks) - certain} possible breaks, {len(report.deprecated)} deprecated"
    )
    uses = f"{plural(report.uses, 'use')} in {plural(report.files, 'file')}"
    remarks = ["Not seen: changes of behaviour, and names in compiled modules without stubs."]
    if report.new_requirements != []:
        changed = first_of(report.new_requirements or ["they are not known"], 20)
        remarks.append(f"What its own changed requirements break was not checked: {changed}.")
    if report.not_analysed:
        remarks.append(f"These could not be read whole, so breaks may be missing: {first_of(report.not_analysed)}.")
    if report.import_path:
        remarks.append(f"Each import must also change to {printable(report.import_path)}. Those lines are not listed.")
    if report.stale_types:
        remarks.append(
            f"Only its JavaScript was compared. For its types, ask about {printable(report.stale_types)} too."
        )
    shown_notes = fit_notes([*notes, *remarks], reply_size)
    room = reply_size - HEADLINE_BYTES - sum(map(size, shown_notes))
    others = fitted(break_rows("\nOther installed packages that break:", report.in_packages), room // 4, SEE_ALL)
    rows, files, shown = page_of_breaks(report.breaks, page, room * 4 // 5 - sum(map(size, others)))
    rows += others
    rows += fitted(break_rows("\nDeprecated:", report.deprecated), room - sum(map(size, rows)), SEE_ALL)
    broken_packages = f" {plural(len(report.in_packages), 'other package')} would break." if report.in_packages else ""
    more = f" More: offset={page.offset + shown}." if page.offset + shown < files else ""
    facts = {
        "changes": [
            {"name": it.name, "path": it.home, "change": printable(it.reason)}
            for it in {it.name: it for it in report.breaks}.values()
        ],
        "breaks": break_facts(report.breaks),
        "deprecated": break_facts(report.deprecated),
        "packages": break_facts(report.in_packages),
        "requirements": report.new_requirements,
        "not_analysed": report.not_analysed,
        "uses": report.uses,
        "tests": [],
    }
    return Reply(
        f"{report.old} → {report.new}: {counts}, among {uses}.{broken_packages}{more}",
        shown_notes,
        [],
        lead="\n".join(rows).strip(),
        facts=facts,
    )
