"""The answer of `find_impact`, as plain data."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple

from acdc_mcp.analysis.changes.change_set import ASKED, Changed, ChangeSet
from acdc_mcp.analysis.checks.breaks import broken_imports, broken_uses
from acdc_mcp.analysis.checks.contracts import broken_subtypes
from acdc_mcp.analysis.checks.meanings import Break, Reason
from acdc_mcp.analysis.reach.dependants import Dependant, Walk
from acdc_mcp.analysis.reach.tests import TestFile, Tests
from acdc_mcp.analysis.upgrades.cures import Cure, cure_for
from acdc_mcp.analysis.upgrades.upgrade import Upgraded
from acdc_mcp.analysis.upgrades.upgraded_use import Touched
from acdc_mcp.library.package_versions import Upgrade
from acdc_mcp.navigation.listing import FileRows, file_rows, rows_of
from acdc_mcp.semantics.arguments import Fault
from acdc_mcp.semantics.project import File, Project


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
    cure: Cure = Cure()
    home: str = ""
    """In an upgrade, the package's file that defined it."""


class TestToRun(NamedTuple):
    repo: str
    path: str
    names: list[str]
    distance: int


@dataclass
class Impact:
    asked_about: list[str] = field(default_factory=list)
    """For a `symbol`, the definitions that it was taken to mean, each as `path:line`."""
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
    unchecked_definitions: int = 0
    is_whole: bool = True


@dataclass
class UpgradeReport:
    old: str
    new: str
    uses: int
    files: int
    breaks: list[BrokenLine]
    deprecated: list[BrokenLine]
    in_packages: list[BrokenLine]
    new_requirements: list[str] | None
    """Those of the new version that the old one does not have in those words. None if they are not known."""
    not_analysed: list[str]
    is_whole: bool
    import_path: str
    """A Go module's, if it changes."""
    stale_types: str = ""
    """The installed `@types` package, if the new version has no types of its own to compare it with."""


def upgrade_report(found: Upgraded, after: Project, upgrade: Upgrade) -> UpgradeReport:
    old, new = upgrade.old, upgrade.new
    cure = cache(partial(cure_for, after, new.name))

    def lines(touched: list[Touched]) -> list[BrokenLine]:
        symbols = {(each.broken.name, each.broken.reason): each.symbol for each in touched}
        cured = []
        for each in broken_lines(each.broken for each in touched):
            keywords = [name for fault, name in each.faults if fault is Fault.UNKNOWN_KEYWORD]
            name = next(iter(keywords), each.detail or each.name)
            is_gone = each.reason in (Reason.GONE, Reason.MODULE_GONE)
            symbol = symbols[each.name, each.reason]
            cured.append(
                each._replace(cure=cure(name, symbol, is_gone=is_gone), home=symbol.file.path if symbol else "")
            )
        return cured

    breaks = lines(found.breaks)
    deprecated = [it for it in lines(found.deprecated) if all(it[:3] != each[:3] for each in breaks)]
    is_known = old.requirements is not None and new.requirements is not None
    requirements = [it for it in new.requirements or () if it not in (old.requirements or ())] if is_known else None
    return UpgradeReport(
        str(old.name),
        new.name.version,
        found.uses,
        len(found.files),
        breaks,
        deprecated,
        lines(found.in_packages),
        requirements,
        found.unread,
        not after.budget.is_spent(),
        found.import_path,
    )


def impact_of(changes: ChangeSet, depth: int) -> Impact:
    """The breaks are sought first, so that they are the last thing that a lack of time cuts short."""
    found, breaking, unchecked = list(broken_imports(changes)), set(), 0
    for each in (it for it in changes.changed if it.change != ASKED):
        if changes.is_late():
            unchecked += 1
        elif broken := [*broken_uses(changes, each), *broken_subtypes(changes, each)]:
            found += broken
            breaking.add(each)
    breaks, tests = broken_lines(found), Tests(changes)
    reach = Walk(changes, tests, depth).run()
    listed = {(each.repo, each.path, each.line) for each in breaks}
    asked_about = {it.target.identity: it.target for it in changes.changed if it.change == ASKED}
    return Impact(
        asked_about=[f"{each.file.path}:{each.definition.line}" for each in asked_about.values()],
        changes=list(dict.fromkeys(_named(it) for it in changes.changed if it in breaking or it in reach.used)),
        breaks=breaks,
        tests=list(map(_to_run, tests.nearest_first())),
        dependants=_by_file(it for it in reach.dependants if _place(it.mention.file, it.mention.at) not in listed),
        hubs=reach.hubs,
        changed_files=changes.total,
        not_analysed=changes.not_analysed,
        run_on_import=changes.run_on_import,
        unread_files=changes.unread,
        unchecked_definitions=unchecked,
        is_whole=not changes.unread and not changes.is_late(),
    )


def _to_run(test: TestFile) -> TestToRun:
    names = sorted(test.names, key=lambda each: test.names[each])
    return TestToRun(str(test.file.source), test.file.path, names, test.distance)


def _named(changed: Changed) -> ChangedName:
    return ChangedName(changed.target.definition.full_name, changed.target.file.path, changed.change)


def _place(file: File, at: int) -> tuple[str, str, int]:
    return str(file.source), file.path, file.line_at(at)


def broken_lines(breaks: Iterable[Break]) -> list[BrokenLine]:
    """One for each line."""
    found: dict[tuple[str, str, int], BrokenLine] = {}
    names_first = sorted(breaks, key=lambda it: it.reason is Reason.MODULE_GONE)  # a name may have a cure
    for each in sorted(names_first, key=lambda it: (not it.is_certain, it.file.roles != 0, repr(it.file), it.line)):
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
