"""The answer of `find_impact`, as plain data."""

from dataclasses import dataclass, field
from typing import NamedTuple

from acdc_mcp.analysis.changes.change_set import ASKED, Changed, ChangeSet
from acdc_mcp.analysis.checks.breaks import find_breaks
from acdc_mcp.analysis.checks.lines import BrokenLine, broken_line, one_for_each_line
from acdc_mcp.analysis.companions.ranking import Companion, companions_of
from acdc_mcp.analysis.leftovers.report import Leftover, leftovers_of
from acdc_mcp.analysis.reach.dependants import Walk
from acdc_mcp.analysis.reach.graph import Graph
from acdc_mcp.analysis.reach.report import Tests, tests_of
from acdc_mcp.analysis.reach.rows import by_file, place_of
from acdc_mcp.history.diff.declarations import IMPORT
from acdc_mcp.navigation.listing import FileRows
from acdc_mcp.syntax.definitions import Definition


class ChangedName(NamedTuple):
    name: str
    path: str
    change: str


@dataclass
class Impact:
    show: str
    """The argument `show`. The parts that it leaves out were not worked out."""
    asked_about: list[str] = field(default_factory=list)
    """For a `symbol`, the definitions that it was taken to mean, each as `path:line`."""
    changes: list[ChangedName] = field(default_factory=list)
    breaks: list[BrokenLine] = field(default_factory=list)
    """The certain ones first."""
    leftovers: list[Leftover] = field(default_factory=list)
    companions: list[Companion] = field(default_factory=list)
    tests: Tests = field(default_factory=Tests)
    dependants: list[FileRows] = field(default_factory=list)
    """By distance, and then the certain ones first."""
    hubs: dict[str, int] = field(default_factory=dict)
    changed_files: int = 0
    not_analysed: list[str] = field(default_factory=list)
    run_on_import: list[str] = field(default_factory=list)
    unread_files: int = 0
    unchecked_files: int = 0
    unlisted: int = 0
    """How many lines only share a common name with what changed, and are not among the breaks."""
    is_whole: bool = True


def impact_of(changes: ChangeSet, depth: int, show: str) -> Impact:
    """The breaks are sought first, so that they are the last thing that a lack of time cuts short."""
    asked_about = {it.target.identity: it.target for it in changes.changed if it.change == ASKED}
    impact = Impact(
        show,
        asked_about=[f"{each.file.path}:{each.definition.line}" for each in asked_about.values()],
        changed_files=changes.total,
        not_analysed=changes.not_analysed,
        run_on_import=changes.run_on_import,
        unread_files=changes.unread,
    )
    felt = _add_breaks(impact, changes)
    if changes.pair and show in ("all", "breaks"):
        impact.leftovers = leftovers_of(changes, {(each.repo, each.path, each.line) for each in impact.breaks})
    if changes.pair and show == "all":
        impact.companions = companions_of(changes, impact.breaks, impact.leftovers)
    if show != "breaks":
        felt |= _add_reach(impact, changes, depth)
    impact.changes = list(dict.fromkeys(_named(each) for each in changes.changed if each in felt))
    impact.is_whole = not changes.unread and not changes.is_late()
    return impact


def _add_breaks(impact: Impact, changes: ChangeSet) -> set[Changed]:
    """Returns the changed definitions that break something."""
    breaks = find_breaks(changes)
    impact.breaks = [*map(broken_line, one_for_each_line(breaks.found))]
    impact.unlisted, impact.unchecked_files = breaks.unlisted, breaks.unchecked_files
    names = {name for each in breaks.found for name in (each.name, f"{each.name}.{each.word}")}
    owners = {each.name.rpartition(".")[0] for each in breaks.found}

    def is_felt(definition: Definition) -> bool:
        return definition.full_name in names or (definition.full_name in owners and definition.kind != IMPORT)

    return {it for it in changes.changed if any(each and is_felt(each.definition) for each in (it.old, it.new))}


def _add_reach(impact: Impact, changes: ChangeSet, depth: int) -> set[Changed]:
    """Adds the tests and the dependants. Returns the changed definitions that are used."""
    graph = changes.after.kept(Graph, changes.before)
    if impact.show != "dependants":
        impact.tests = tests_of(changes, graph, impact.breaks)
    if impact.show == "tests":
        return set()
    reach = Walk(changes, graph.suites).run(depth)
    listed = {(each.repo, each.path, each.line) for each in impact.breaks}
    impact.dependants = by_file(it for it in reach.dependants if place_of(it.mention.file, it.mention.at) not in listed)
    impact.hubs = reach.hubs
    return set(reach.used)


def _named(changed: Changed) -> ChangedName:
    return ChangedName(changed.target.definition.full_name, changed.target.file.path, changed.change)
