"""Every test file that a change can affect. It follows the graph to its end, and takes more where it cannot."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field

from acdc_mcp.analysis.changes.change_set import ADDED, MOVED, RENAMED, ChangeSet
from acdc_mcp.analysis.reach.graph import Graph
from acdc_mcp.analysis.reach.lookup import Edge
from acdc_mcp.analysis.reach.naming import may_be_template
from acdc_mcp.analysis.reach.parts import Part
from acdc_mcp.analysis.reach.placing import place
from acdc_mcp.facts.model import NONE, Kind, Use
from acdc_mcp.frameworks.runners import RUNNERS, UNKNOWN_RUNNER
from acdc_mcp.frameworks.runners.runner import Folder, Runner
from acdc_mcp.index.roles import Role, roles_of
from acdc_mcp.semantics.project import File, folders_above

_NEARLY_ALL = 0.8
"""Once this share of the tests is in the set, looking for the rest would take longer than running them."""


@dataclass
class WholeSet:
    tests: set[File] = field(default_factory=set)
    widenings: list[str] = field(default_factory=list)
    """Each says what was taken without being followed, and why."""
    starts: dict[Part, str] = field(default_factory=dict)
    """The changed parts, and those that name a changed file that is no code, each with the name of what changed."""
    chains: dict[Part, tuple[str, ...]] = field(default_factory=dict)
    """For each handler of a route that may run the change, the names from it down to the changed definition."""


class _Search:
    def __init__(self, changes: ChangeSet, graph: Graph) -> None:
        self._changes, self._graph, self._suites = changes, graph, graph.suites
        self._top = Folder(graph.project, changes.source, "")
        self._found, everything = WholeSet(), graph.project.everything
        self._is_alone = len(everything.names_among(everything.own.mask)) == 1
        self._waiting: deque[tuple[Part, bool]] = deque()
        self._runs: dict[Part, bool] = {}
        """Whether to call each part that was reached may run the change, or only gives what holds it."""
        self._used: dict[Part, Part] = {}
        """For each part, the one from which it was reached."""
        added = (it for each in changes.changed if each.change in (ADDED, RENAMED, MOVED) for it in each.target.symbols)
        self._added = {Part(each.file, each.number) for each in added}

    def run(self, starts: Mapping[Part, str]) -> WholeSet:
        changes, found = self._changes, self._found
        if changes.unread:
            self._take_all(self._top, "some changed files were not read")
        found.starts.update(starts)
        files = [each for old, new in changes.files if old is not new for each in (old, new) if each]
        code = {each.path for each in files if each.has_facts}
        for path in sorted({*(each.path for each in files), *changes.not_analysed}):
            if not changes.is_late() and not self._start_setting(path) and path not in code:
                self._start_other(path)
        for part in starts:
            self._start(part)
        self._follow()
        if changes.is_late():
            for source in {self._top.source, *(each.file.source for each in self._runs)}:
                self._take_all(self._top._replace(source=source), "there was no time to follow the change")
        return found

    def _follow(self) -> None:
        while self._waiting and not self._changes.is_late():
            if self._has_nearly_all():
                self._take_all(self._top, "the change reaches nearly all of them")
                return
            self._visit(*self._waiting.popleft())

    def _has_nearly_all(self) -> bool:
        """With several repositories the search goes to its end, since any step may lead into another."""
        return self._is_alone and len(self._found.tests) >= _NEARLY_ALL * len(self._suites.tests_in(self._top.source))

    def _chain(self, part: Part) -> tuple[str, ...]:
        names = []
        while part in self._used:
            names.append(part.name)
            part = self._used[part]
        return (*names, self._found.starts.get(part, part.name))

    def _reach(self, part: Part, runs: bool, used: Part | None = None) -> None:
        if used and part not in self._runs:
            self._used[part] = used
        if part not in self._runs or runs > self._runs[part]:
            self._runs[part] = runs
            self._waiting.append((part, runs))
            if (now := self._graph.project.file(part.file.source, part.file.path)) and self._suites.is_test(now):
                self._found.tests.add(now)

    def _visit(self, part: Part, runs: bool) -> None:
        graph, is_file = self._graph, part.number == NONE
        if is_file and (runs or not graph.drivers(part)) and (folder := self._suites.set_up_folder(part.file)):
            runner = self._suites.around(part.file).runner
            self._take_all(folder, f"the change reaches {part.file.path}, which is loaded before them", runner)
        if may_be_template(part.file) and part.file.source == self._top.source and not graph.users(part):
            self._start_other(part.file.path)
        if runs and not is_file and graph.linking.routes(part):
            self._found.chains[part] = self._chain(part)
        if not is_file and part.binding.decorators and self._leads_nowhere(part):
            self._take_unplaced(part.file.path, self._suites.around(part.file).runner)
        for edge in graph.users(part):
            if edge.at != NONE:
                self._reach(edge.user, runs and edge.user.number != NONE, part)
                if runs and _is_called_on_import(edge):
                    self._reach(Part(edge.user.file), True, part)
            elif is_file or edge.user.number == NONE:
                self._reach(edge.user, runs and is_file, part)
            else:  # to make an instance runs its constructor and its fields, but no other method
                is_made = part.binding.kind is not Kind.FUNCTION or graph.is_constructor(part)
                self._reach(edge.user, runs and is_made, part)

    def _leads_nowhere(self, part: Part) -> bool:
        """Whether a decorator registers it when its file is loaded, and nothing is seen to load that file."""
        file, graph = Part(part.file), self._graph
        if part.file.source != self._top.source or part.file.roles or self._suites.set_up_folder(part.file):
            return False
        return graph.users(part) == [Edge(file)] and not graph.users(file)

    def _start(self, part: Part) -> None:
        """A definition that nothing is seen to use is widened to its file, and then to that file's importers."""
        self._reach(part, True)
        file, graph = part.file, self._graph
        if self._suites.is_test(file) or graph.owner(part) or self._changes.is_late() or self._has_nearly_all():
            return
        if part.number == NONE and file.traits.runs_on_import:
            self._say(f"Code that runs when {file.path} is loaded has changed, so it has all that import that file.")
        is_import = part.number != NONE and part.binding.kind is Kind.IMPORT
        if is_import or part in self._added or file.project is not graph.project or graph.users(part):
            return
        self._reach(Part(file), False)
        if graph.lookup.importers(file):
            self._say(f"No use of {part.name} was found, so it has all that import {file.path}.")
        elif not (self._suites.set_up_folder(file) or file.roles & (Role.EXAMPLE | Role.DOC)):
            self._take_unplaced(file.path, self._suites.around(file).runner)

    def _start_setting(self, path: str) -> bool:
        """Takes all that a lock file, a build file or a runner's configuration governs, if the path is one."""
        runners = [it for it in (*RUNNERS, UNKNOWN_RUNNER) if it.settings.fullmatch(path.rpartition("/")[2])]
        is_apart = roles_of(path.rpartition("/")[0] + "/", b"") & (Role.DOC | Role.EXAMPLE)
        for runner in runners:
            for folder in self._with_dependent_projects(path):
                root = None if is_apart else self._root_of(folder, runner)
                reason = f"{path} has changed, which governs how they are built or run"
                self._take_all(root or self._top._replace(path=folder), reason, runner)
        return bool(runners)

    def _with_dependent_projects(self, path: str) -> list[str]:
        """Gives a build file's folder, and those whose build files name it, as a workspace's packages do."""
        folder, _, name = path.rpartition("/")
        found = [folder]
        for each in filter(None, found):
            files = (it for it in self._graph.lookup.holders(each.rpartition("/")[2]) if it.name == name)
            others = {it.folder for it in files if it.source == self._top.source}
            found += sorted(others.difference(found, folders_above(each)))
        return found

    def _start_other(self, path: str) -> None:
        placing = place(self._graph, self._top.source, path)
        for part in placing.readers:
            self._found.starts.setdefault(part, path.rpartition("/")[2])
            self._reach(part, True)
        if not placing.is_whole:
            self._take_unplaced(path)

    def _root_of(self, folder: str, runner: Runner | None) -> Folder | None:
        """Finds the nearest folder, at or above this one, from which tests are run."""
        suites = set(self._suites.tests_in(self._top.source).values())
        roots = {each.folder.path for each in suites if not runner or each.runner.is_like(runner)}
        return next((self._top._replace(path=each) for each in folders_above(folder) if each in roots), None)

    def _take_unplaced(self, path: str, runner: Runner | None = None) -> None:
        root = self._root_of(path.rpartition("/")[0], runner) or self._top
        self._take_all(root, f"what uses {path} could not be told", runner)

    def _take_all(self, folder: Folder, reason: str, runner: Runner | None = None) -> None:
        tests = self._suites.tests_in(folder.source).items()
        taken = {it for it, suite in tests if folder.holds(it.path) and (not runner or suite.runner.is_like(runner))}
        if not taken <= self._found.tests:
            self._found.tests |= taken
            self._say(f"It has all tests{f' in {folder.path}/' if folder.path else ''}, since {reason}.")

    def _say(self, widening: str) -> None:
        if widening not in self._found.widenings:
            self._found.widenings.append(widening)


def whole_set(changes: ChangeSet, graph: Graph, starts: Mapping[Part, str]) -> WholeSet:
    return _Search(changes, graph).run(starts)


def _is_called_on_import(edge: Edge) -> bool:
    file = edge.user.file
    if edge.reference == NONE or not file.traits.runs_on_import:
        return False
    exprs = file.facts.exprs
    decorators = edge.user.binding.decorators if edge.user.number != NONE else ()
    is_called = exprs[edge.reference].use is Use.CALL or any(exprs[each].of == edge.reference for each in decorators)
    return is_called and not file.layout.is_in_function(exprs[edge.reference].scope)
