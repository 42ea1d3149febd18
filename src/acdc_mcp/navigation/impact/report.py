"""The answer of `find_impact`, as plain data."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from acdc_mcp.navigation.impact.breaks import Break, Reason, broken_imports, find_breaks
from acdc_mcp.navigation.impact.changes import Changed, ChangeSet
from acdc_mcp.navigation.impact.contracts import broken_subtypes
from acdc_mcp.navigation.impact.dependants import Dependant, Walk
from acdc_mcp.navigation.impact.tests import Tests
from acdc_mcp.navigation.listing import FileRows, file_rows, rows_of
from acdc_mcp.navigation.project import File
from acdc_mcp.navigation.resolve.arguments import Fault


class ChangedName(NamedTuple):
    name: str
    path: str
    change: str


class BrokenLine(NamedTuple):
    repo: str
    path: str
    line: int
    text: str
    is_certain: bool
    reason: Reason
    name: str
    faults: tuple[tuple[Fault, str], ...]
    detail: str


class TestToRun(NamedTuple):
    repo: str
    path: str
    names: list[str]
    distance: int


@dataclass
class Impact:
    changes: list[ChangedName] = field(default_factory=list)
    breaks: list[BrokenLine] = field(default_factory=list)
    """The certain ones first."""
    tests: list[TestToRun] = field(default_factory=list)
    dependants: list[FileRows] = field(default_factory=list)
    """By distance, and then the certain ones first."""
    hubs: dict[str, int] = field(default_factory=dict)
    changed_files: int = 0
    not_analysed: list[str] = field(default_factory=list)
    run_on_import: list[str] = field(default_factory=list)
    unread_files: int = 0
    is_whole: bool = True


def impact_of(changes: ChangeSet, depth: int) -> Impact:
    by_change, is_whole = find_breaks(changes)
    for each in changes.changed:
        if not changes.after.project.budget.is_spent():
            by_change.setdefault(each, []).extend(broken_subtypes(changes, each))
    breaks = broken_lines([*(it for each in by_change.values() for it in each), *broken_imports(changes)])
    tests = Tests(changes)
    reach = Walk(changes, tests, depth).run()
    used = [each for each in changes.changed if by_change.get(each) or each in reach.used]
    broken = {(each.repo, each.path, each.line) for each in breaks}
    return Impact(
        list(dict.fromkeys(map(_named, used))),
        breaks,
        [
            TestToRun(str(it.file.source), it.file.path, sorted(it.names, key=it.names.__getitem__), it.distance)
            for it in tests.nearest_first()
        ],
        _by_file(it for it in reach.dependants if _place(it.mention.file, it.mention.at) not in broken),
        reach.hubs,
        len(changes.files) + changes.unread,
        changes.not_analysed,
        changes.run_on_import,
        changes.unread,
        is_whole and reach.is_whole and not changes.unread and not changes.after.project.budget.is_spent(),
    )


def _named(changed: Changed) -> ChangedName:
    return ChangedName(changed.target.definition.full_name, changed.target.file.path, changed.change)


def _place(file: File, at: int) -> tuple[str, str, int]:
    return str(file.source), file.path, file.line_at(at)


def broken_lines(breaks: Iterable[Break]) -> list[BrokenLine]:
    """One for each line."""
    found: dict[tuple[str, str, int], BrokenLine] = {}
    for each in sorted(breaks, key=lambda it: (not it.is_certain, it.file.roles != 0, it.file.path, it.line)):
        place = (str(each.file.source), each.file.path, each.line)
        text = each.file.text[slice(*each.file.span_of_line(each.line))].decode().strip()
        line = BrokenLine(*place, text, each.is_certain, each.reason, each.name, tuple(each.faults), each.detail)
        found.setdefault(place, line)
    return list(found.values())


def _by_file(dependants: Iterable[Dependant]) -> list[FileRows]:
    groups: dict[tuple[int, bool, File], dict[int, Dependant]] = {}
    seen = set()
    for each in sorted(dependants, key=lambda it: (it.distance, not it.is_certain, it.mention.file.roles != 0)):
        if (place := _place(each.mention.file, each.mention.at)) not in seen:
            seen.add(place)
            groups.setdefault((each.distance, each.is_certain, each.mention.file), {})[place[2]] = each
    found = []
    for (distance, is_certain, file), by_line in groups.items():
        rows = []
        for row in rows_of([each.mention for each in by_line.values()]):
            line = row.lines[0]._replace(certain=is_certain, distance=distance)
            rows.append(row._replace(lines=[line], through=by_line[line.number].chain))
        found.append(file_rows(file, rows))
    return found
