"""The output of `status`, `sync` and `prune`. That of `status` is a table where it fits, and else a few lines a row."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from rich.console import Console
from rich.filesize import decimal
from rich.table import Column, Table
from rich.text import Text

from acdc_mcp.library.reports import Report
from acdc_mcp.printable import plural, printable
from acdc_mcp.sync.prune import Pruned
from acdc_mcp.terminal.output import print_json
from acdc_mcp.terminal.progress import console

Sizes = Mapping[str, tuple[int, int]]
"""For each name, the bytes of its clone and of its index."""

_STATE_STYLES = {"ready": "green", "stale": "yellow", "indexing": "cyan", "failed": "red"}
_GLUE = "\N{NO-BREAK SPACE}"


def as_json(reports: Sequence[Report], sizes: Sizes, on_disk: Mapping[str, int], notes: Sequence[str]) -> None:
    rows = [
        {**asdict(each), "clone_bytes": sizes[each.name][0], "index_bytes": sizes[each.name][1]} for each in reports
    ]
    print_json({"repositories": rows, "bytes_on_disk": on_disk, "notes": notes})


def as_text(
    reports: Sequence[Report], sizes: Sizes, on_disk: Mapping[str, int], notes: Sequence[str], *, with_packages: bool
) -> None:
    out = console()
    rows = reports if with_packages else _without_ready_packages(reports)
    table = _table(rows, sizes)
    if rows and out.measure(table, options=out.options.update_width(10_000)).maximum <= out.width:
        out.print(table, soft_wrap=False)
    else:
        for each in rows:
            out.print(Text.assemble((each.name, "bold"), " ", (each.state, _STATE_STYLES[each.state])))
            out.print(_wrapped(out, _facts(each, *sizes[each.name]), "  "))
    if hidden := len(reports) - len(rows):
        out.print(_wrapped(out, f"And {plural(hidden, 'installed package')}, ready. See them with --repo{_GLUE}pkg:"))
    if not reports and not notes:
        out.print(_wrapped(out, "There is nothing to show. To name what to search, see acdc-mcp --help."))
    if total := sum(on_disk.values()):
        parts = ", ".join(f"{kind} {decimal(size)}".replace(" ", _GLUE) for kind, size in on_disk.items() if size)
        detail = f" ({parts})" if total > on_disk["repositories"] else ""
        out.print("\n" + _wrapped(out, f"On disk: {decimal(total)}{detail}."))
    for each in rows:
        if each.error:
            _print_trouble(out, each)
    print_notes(notes)


def as_outcomes(reports: Sequence[Report]) -> None:
    """For `sync`: a line for each workspace, and one for all of their packages."""
    out = console()
    rows = _without_ready_packages(reports)
    for each in rows:
        if each.error:
            _print_trouble(out, each)
        else:
            outcome = f"up to date, with {plural(each.files_indexed, 'file')}"
            out.print(Text.assemble((each.name, "bold"), ": ", (outcome, "green")))
    if hidden := len(reports) - len(rows):
        out.print(Text.assemble((plural(hidden, "installed package"), "bold"), ": ", ("up to date", "green")))


def print_notes(notes: Sequence[str]) -> None:
    out = console()
    for note in notes:
        out.print(_wrapped(out, f"Note: {note}"), style="yellow")


def _without_ready_packages(reports: Sequence[Report]) -> list[Report]:
    return [each for each in reports if not (each.name.startswith("pkg:") and each.state == "ready")]


def _print_trouble(out: Console, report: Report) -> None:
    out.print(_wrapped(out, f"{report.name}: {report.error}"))
    if report.cure:
        out.print(_wrapped(out, report.cure, "  "))


def _table(reports: Sequence[Report], sizes: Sizes) -> Table:
    numbers = (Column(title, justify="right") for title in ("Files", "Skipped", "Clone", "Index"))
    table = Table("Repository", "State", "Branch", "Commit", "Last good check", *numbers, box=None, pad_edge=False)
    for each in reports:
        facts = (each.branch, each.commit[:8], each.last_check, f"{each.files_indexed:,}", f"{each.files_skipped:,}")
        table.add_row(each.name, Text(each.state, _STATE_STYLES[each.state]), *facts, *map(decimal, sizes[each.name]))
    return table


def _facts(report: Report, clone_bytes: int, index_bytes: int) -> str:
    facts = [
        " at ".join(filter(None, [report.branch, report.commit[:8]])),
        f"files: {report.files_indexed:,}",
        f"skipped: {report.files_skipped:,}",
        f"clone: {decimal(clone_bytes)}",
        f"index: {decimal(index_bytes)}",
        report.last_check and f"last good check: {report.last_check}",
    ]
    return ", ".join(fact.replace(" ", _GLUE) for fact in facts if fact)


def _wrapped(out: Console, text: str, indent: str = "") -> str:
    """Breaks only at spaces, so that a name or a URL can be copied whole."""
    lines = textwrap.wrap(printable(text), out.width - len(indent), break_long_words=False, break_on_hyphens=False)
    return "\n".join(indent + line.replace(_GLUE, " ") for line in lines)


def pruned(entries: Sequence[Pruned], dry_run: bool) -> None:
    out = console()
    for each in entries:
        out.print(f"{'Would delete' if dry_run else 'Deleted'} {each.name} ({decimal(each.size)})")
    total = decimal(sum(each.size for each in entries))
    out.print(f"{'Would free' if dry_run else 'Freed'} {total}." if entries else "Nothing to prune.")
