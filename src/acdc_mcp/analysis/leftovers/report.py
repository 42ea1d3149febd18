"""The leftovers of a change, as plain data."""

from collections.abc import Collection
from itertools import chain
from typing import Literal, NamedTuple

from acdc_mcp.analysis.changes.change_set import ChangeSet
from acdc_mcp.analysis.checks.links import stale_links
from acdc_mcp.analysis.leftovers.lost import lost_names
from acdc_mcp.analysis.leftovers.names import NameSearch
from acdc_mcp.analysis.leftovers.paths import path_places
from acdc_mcp.analysis.leftovers.records import tells_of_the_past
from acdc_mcp.analysis.leftovers.spellings import whole
from acdc_mcp.analysis.leftovers.unused import unused_definitions
from acdc_mcp.index.roles import Role
from acdc_mcp.printable import printable
from acdc_mcp.semantics.project import File

_REACH = 100
"""Of a long line, so many bytes on either side of the name are kept."""

Reason = Literal["renamed", "removed", "unused"]


class Leftover(NamedTuple):
    repo: str
    path: str
    line: int
    text: str
    name: str
    replacement: str
    """Empty if there is none."""
    reason: Reason


def leftovers_of(changes: ChangeSet, broken: Collection[tuple[str, str, int]]) -> list[Leftover]:
    """One for each line that is not among the `broken`. Docs come last."""
    search = NameSearch(changes, broken)
    places = chain(*(search.places(each) for each in lost_names(changes)), path_places(changes, search))
    found: dict[tuple[File, int], Leftover] = {}
    for file, at, lost in places:
        leftover = _at(file, at, lost.name, lost.replacement, "renamed" if lost.replacement else "removed")
        text = leftover.text.encode()
        has_both = lost.replacement and whole(lost.replacement).search(text) and lost.replacement not in lost.name
        if not (has_both or tells_of_the_past(text)):
            found.setdefault((file, leftover.line), leftover)
    for link, _, replacement in (each for each in stale_links(changes) if each.is_leftover):
        leftover = _at(link.file, link.at, link.text, replacement, "renamed")
        found.setdefault((link.file, leftover.line), leftover)
    for each in unused_definitions(changes):
        found.setdefault((each.file, each.line), _at(each.file, each.binding.at, each.binding.name, "", "unused"))
    if names := [name for name, count in search.ambiguous.items() if count]:
        changes.after.project.budget.omit(
            printable(
                f"Other code declares {', '.join(names[:3])} too, so only the lines that name the changed one are "
                "listed as left behind. find_symbol shows the others."
            )
        )
    order = sorted(found, key=lambda it: (bool(it[0].roles & Role.DOC), repr(it[0]), it[1]))
    return [found[each] for each in order if found[each][:3] not in broken]


def _at(file: File, at: int, name: str, replacement: str, reason: Reason) -> Leftover:
    line = file.line_at(at)
    start, end = file.span_of_line(line)
    if end - start > 4 * _REACH:
        start, end = max(start, at - _REACH), min(end, at + _REACH)
    text = file.text[start:end].decode(errors="ignore").strip()
    return Leftover(str(file.source), file.path, line, text, name, replacement, reason)
