"""The test files of each repository, in groups that one command runs."""

import shlex
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from acdc_mcp.facts.model import HOLE, Op
from acdc_mcp.frameworks.runners import RUNNERS, UNKNOWN_RUNNER
from acdc_mcp.frameworks.runners.runner import Folder, Runner, as_arguments
from acdc_mcp.index.roles import Role
from acdc_mcp.memoized import memoized, remembering
from acdc_mcp.names import Name
from acdc_mcp.navigation.subject import full_name
from acdc_mcp.semantics.project import File, Project, folders_above
from acdc_mcp.semantics.values import Symbol

_MOST = 0.7
"""From this share of a suite on, the plain command takes little longer, and is easier to read."""
_FEW = 4
"""More files than this are named by their folder, if they are all that it has."""
_TITLED = ("it", "test", "specify")
_TEST = int(Role.TEST)


class Suite(NamedTuple):
    runner: Runner
    folder: Folder

    def command(self, wanted: Collection[File], tests: Collection[File]) -> str:
        """Gives a line for a POSIX shell at the top of the repository, or "" if the runner is not known.

        `tests` are all that the suite has.
        """
        paths = sorted(self.folder.relative(each.path) for each in wanted)
        # In the index a backslash starts the spelling of a character that a reply must not hold.
        is_all = len(wanted) >= _MOST * len(tests) or any("\\" in each for each in paths)
        if self.runner.takes_folders and not is_all:
            paths = self._by_folder(paths, tests)
        words = self.runner.command(self.folder, paths, is_all)
        if not words or "\\" in self.folder.path:
            return ""
        start = f"cd {shlex.quote(*as_arguments([self.folder.path]))} && " if self.folder.path else ""
        return start + shlex.join(words)

    def plain_command(self) -> str:
        """Gives the line that runs the whole suite."""
        return self.command((), ())

    def _by_folder(self, paths: list[str], tests: Collection[File]) -> list[str]:
        every = Counter(it for each in tests for it in folders_above(self.folder.relative(each.path)))
        wanted = Counter(it for each in paths for it in folders_above(each))
        whole = {each for each, count in wanted.items() if count == every[each] > _FEW}
        return sorted({min(whole.intersection(folders_above(each)), key=len, default=each) for each in paths})


class Suites:
    """A repository's tests are listed when a question first leads into it."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._titled = remembering(_titled_tests)

    @memoized
    def tests_in(self, source: Name) -> dict[File, Suite]:
        project = self._project
        may_test = set(project.own_holding("test"))
        files = filter(None, (project.file(source, path) for path in project.paths(source)))
        candidates = (it for it in files if it in may_test or it.roles & _TEST or "spec" in it.path)
        return {each: self.around(each) for each in candidates if self.is_test(each)}

    @memoized
    def is_test(self, file: File) -> bool:
        """Only the newer state has tests."""
        is_code = file.project is self._project and file.traits.kind == "code" and not file.roles & Role.VENDORED
        return is_code and self.around(file).runner.is_test(file)

    @memoized
    def around(self, file: File) -> Suite:
        """Finds the suite that a test would belong to, if it stood in this file's place."""
        return self._nearest(Folder.of(file), tuple(it for it in RUNNERS if file.name.endswith(it.extensions)))

    @memoized
    def set_up_folder(self, file: File) -> Folder | None:
        suite = self.around(file)
        return suite.runner.set_up_folder(suite.folder, file)

    @memoized
    def test_at(self, file: File, at: int) -> str:
        """Gives the name or the title of the test that holds a place, or "" if none does."""
        if not (file.has_facts and self.is_test(file)):
            return ""
        for symbol in (Symbol(file, each) for each in file.facts.declarations_at(at)):
            if self.around(file).runner.is_test_function(symbol):
                return full_name(symbol)
        return next((title for start, end, title in self._titled(file) if start <= at < end), "")

    @memoized
    def _nearest(self, folder: Folder, runners: tuple[Runner, ...]) -> Suite:
        if runner := next((each for each in runners if each.starts_in(folder)), None):
            return Suite(runner, folder)
        return self._nearest(folder.upwards()[1], runners) if folder.path else Suite(UNKNOWN_RUNNER, folder)


def _titled_tests(file: File) -> list[tuple[int, int, str]]:
    """Finds each call such as `it("adds", …)` or `test.each(…)("adds", …)`, with its extent."""
    exprs, found = file.facts.exprs, []
    for call in exprs:
        if call.op is Op.CALL and call.args and exprs[call.args[0]].op is Op.STRING:
            callee = exprs[call.of]
            while callee.op in (Op.MEMBER, Op.CALL) and callee.name not in _TITLED:
                callee = exprs[callee.of]
            if callee.name in _TITLED and (callee.op is Op.NAME or exprs[callee.of].op is Op.THIS):
                found.append((call.start, call.end, exprs[call.args[0]].name.replace(HOLE, "…")))
    return found
