"""The output of `acdc-mcp status`: a table where it fits, and otherwise a few short lines for each row."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

from rich.console import Console
from rich.filesize import decimal
from rich.table import Column, Table
from rich.text import Text

from acdc_mcp.printable import printable
from acdc_mcp.terminal.output import console, print_json

if TYPE_CHECKING:
    from acdc_mcp.library.call import Report

Sizes = Mapping[str, tuple[int, int]]
"""For each name, the bytes of its clone and of its index."""

_STATE_STYLES = {"ready": "green", "stale": "yellow", "indexing": "cyan", "failed": "red"}
_GLUE = "\N{NO-BREAK SPACE}"


def as_json(reports: Sequence["Report"], sizes: Sizes, notes: Sequence[str] = ()) -> None:
    rows = [
        {**asdict(each), "clone_bytes": sizes[each.name][0], "index_bytes": sizes[each.name][1]} for each in reports
    ]
    print_json({"repositories": rows, "notes": notes})


def as_text(reports: Sequence["Report"], sizes: Sizes, notes: Sequence[str] = ()) -> None:
    out = console()
    if reports:
        table = _table(reports, sizes)
        if out.measure(table, options=out.options.update_width(10_000)).maximum <= out.width:
            out.print(table, soft_wrap=False)
        else:
            for each in reports:
                out.print(Text.assemble((each.name, "bold"), " ", (each.state, _STATE_STYLES[each.state])))
                out.print(_wrapped(out, _facts(each, *sizes[each.name]), "  "))
        out.print(f"\nOn disk: {decimal(sum(sum(sizes[each.name]) for each in reports))}.")
    elif not notes:
        out.print(_wrapped(out, "The cache is empty, and no URLs or workspace are set. See acdc-mcp --help."))
    for each in reports:
        if each.error:
            out.print(_wrapped(out, f"{each.name}: {each.error}"))
        if each.error and each.cure:
            out.print(_wrapped(out, each.cure, "  "))
    for note in notes:
        out.print(_wrapped(out, f"Note: {note}"), style="yellow")


def _table(reports: Sequence["Report"], sizes: Sizes) -> Table:
    numbers = (Column(title, justify="right") for title in ("Files", "Skipped", "Clone", "Index"))
    table = Table("Repository", "State", "Branch", "Commit", "Last good check", *numbers, box=None, pad_edge=False)
    for each in reports:
        facts = (each.branch, each.commit[:8], each.last_check, f"{each.files_indexed:,}", f"{each.files_skipped:,}")
        table.add_row(each.name, Text(each.state, _STATE_STYLES[each.state]), *facts, *map(decimal, sizes[each.name]))
    return table


def _facts(report: "Report", clone_bytes: int, index_bytes: int) -> str:
    facts = [
        " at ".join(filter(None, [report.branch, report.commit[:8]])),
        f"files: {report.files_indexed:,}",
        f"skipped: {report.files_skipped:,}",
        f"clone: {decimal(clone_bytes)}",
        f"index: {decimal(index_bytes)}",
        f"last good check: {report.last_check or 'never'}",
    ]
    return ", ".join(fact.replace(" ", _GLUE) for fact in facts if fact)


def _wrapped(out: Console, text: str, indent: str = "") -> str:
    """Breaks only at spaces, so that a name or a URL can be copied whole."""
    lines = textwrap.wrap(printable(text), out.width - len(indent), break_long_words=False, break_on_hyphens=False)
    return "\n".join(indent + line.replace(_GLUE, " ") for line in lines)
