"""The tests of a change as plain data: the nearest, the whole set, and the commands that run it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from acdc_mcp.analysis.changes.change_set import ChangeSet
from acdc_mcp.analysis.checks.lines import BrokenLine
from acdc_mcp.analysis.reach.flow import Flow
from acdc_mcp.analysis.reach.graph import Graph
from acdc_mcp.analysis.reach.nearest import Nearest, TestToRun
from acdc_mcp.analysis.reach.routes import ReachedRoute, reached_routes
from acdc_mcp.analysis.reach.starts import changed_parts
from acdc_mcp.analysis.reach.suites import Suite
from acdc_mcp.analysis.reach.whole_set import whole_set
from acdc_mcp.printable import printable
from acdc_mcp.semantics.project import File


@dataclass
class Command:
    line: str
    plain: str
    """The one that runs the whole suite, for where `line` is too long to show."""


@dataclass
class Tests:
    nearest: list[TestToRun] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    """The whole set, sorted."""
    total: int = 0
    """How many test files there are in the repositories that the change reaches."""
    commands: list[Command] = field(default_factory=list)
    without_command: int = 0
    """How many files of the whole set have a runner that we do not know."""
    widenings: list[str] = field(default_factory=list)
    routes: list[ReachedRoute] = field(default_factory=list)
    """The search for tests finds them on its way."""
    has_repos: bool = False
    """Whether there are several own repositories, so that each path and command names its own."""


def tests_of(changes: ChangeSet, graph: Graph, breaks: Iterable[BrokenLine]) -> Tests:
    starts = changed_parts(changes, graph)
    found, everything = whole_set(changes, graph, starts), graph.project.everything
    flow = Flow(graph)
    nearest = Nearest(changes, graph, found.starts, flow).best(found.tests, breaks)
    files = found.tests | {file for file, _ in nearest}
    result = Tests([row for _, row in nearest], widenings=found.widenings)
    result.routes = reached_routes(graph, found.chains | flow.chains)
    result.has_repos = len(everything.own.names) > 1
    result.paths = sorted(f"{each.source}: {each.path}" if result.has_repos else each.path for each in files)
    result.total = sum(len(graph.suites.tests_in(each)) for each in {changes.source, *(it.source for it in files)})
    by_suite: dict[Suite, list[File]] = defaultdict(list)
    for file in sorted(files, key=lambda it: (it.source != changes.source, str(it.source), it.path)):
        by_suite[graph.suites.around(file)].append(file)
    for suite, wanted in by_suite.items():
        remark = printable(f"  # in {suite.folder.source}") if result.has_repos else ""
        tests = [file for file, its in graph.suites.tests_in(suite.folder.source).items() if its == suite]
        if line := suite.command(wanted, tests):
            result.commands.append(Command(line + remark, suite.plain_command() + remark))
        else:
            result.without_command += len(wanted)
    return result
