"""What a comparison or a search of history left out, or took for granted."""

import time
from collections.abc import Iterable
from typing import Literal

from acdc_mcp.notes import Note
from acdc_mcp.printable import plural, quoted, some

_EFFECT_OF_MISSING = {
    "tags": "the newest tags may be missing",
    "commits": "only the newest commits were searched",
    "files": "older versions of files were not read",
}
_WHY_NOT_COMPARED = {
    "same size": "Binary or large files have the same size in both versions, and were not compared further",
    "broken submodule": "Git cannot read these submodules, so edits in them are not listed",
}

LineRange = tuple[int, int]
"""The first and the last line, counted from 1."""


class ShallowClone(Note):
    name: str
    is_workspace: bool

    def sentence(self) -> str:
        if self.is_workspace:
            return (
                f"{self.name} is a shallow clone, so its older commits are missing. `git fetch --unshallow` gets them."
            )
        return f"The remote of {self.name} is itself a shallow clone, so its older commits are missing."


class PartialClone(Note):
    """A workspace lacks some of git's objects, and only its user may fetch them."""

    name: str

    def sentence(self) -> str:
        return (
            f"{self.name} is a partial clone, and lacks older versions of files that this needs. Run `git backfill` or "
            "`git fetch --refetch --no-filter` there, or add its URL to --git-repos-urls."
        )


class RefsOutdated(Note):
    error: str
    listed_at: float

    def sentence(self) -> str:
        when = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(self.listed_at))
        return f"{self.error} They are taken as they were on {when}."


class FetchIncomplete(Note):
    error: str
    missing: Literal["tags", "commits", "files"]

    def sentence(self) -> str:
        return f"{self.error} So {_EFFECT_OF_MISSING[self.missing]}. Ask again shortly."


class OlderCommitsNotSearched(Note):
    commit: str
    date: str

    def sentence(self) -> str:
        return f"Commit {self.commit[:12]} of {self.date[:10]} and those before it were not searched."


class BaseMovedOn(Note):
    """The base branch has commits that a comparison from the merge base leaves out."""

    base: str
    head: str
    commits: int

    def sentence(self) -> str:
        return (
            f"{self.base} has gained {plural(self.commits, 'commit')} since, left out here. "
            f'base="{self.base}..{self.head}" compares the tips.'
        )


class BaseBehindRemote(Note):
    """Some of the compared commits are already on the remote's copy of the base branch."""

    base: str
    remote_branch: str
    commits: int

    def sentence(self) -> str:
        return (
            f"The local {self.base} is behind: this includes {plural(self.commits, 'commit')} that "
            f'{self.remote_branch} already has. base="{self.remote_branch}" leaves that out.'
        )


class FilesNotCompared(Note):
    paths: tuple[str, ...]
    reason: Literal["same size", "broken submodule"]

    def sentence(self) -> str:
        return f"{_WHY_NOT_COMPARED[self.reason]}: {some(self.paths, 3)}."


class RenamesNotMatched(Note):
    def sentence(self) -> str:
        return (
            "Too many files were added and removed to match them all: one that was moved and also edited may be listed "
            "as both. Compare closer versions."
        )


class MovesNotTraced(Note):
    def sentence(self) -> str:
        return (
            "Too much changed to trace every move: a definition that is listed as removed may be in another file now. "
            "Ask with `symbol`, or compare closer versions."
        )


class LongLinesCut(Note):
    def sentence(self) -> str:
        return "… marks where a long line is cut; read_file shows more of it."


class NoChangeInPath(Note):
    others: int

    def sentence(self) -> str:
        return f"No file that changed passes `path`. {plural(self.others, 'other')} changed."


class VersionsNotRead(Note):
    """Some versions of files were too large or missing, and may define the symbol."""

    symbol: str

    def sentence(self) -> str:
        return f"Some files are too large or could not be read, so a change to {quoted(self.symbol)} in one is missed."


class FileRenamed(Note):
    commit: str
    old_path: str

    def sentence(self) -> str:
        return f"Commit {self.commit[:12]} moved this file here. Before that, it was path={self.old_path}."


class MovesNotFollowed(Note):
    followed: int
    last_path: str

    def sentence(self) -> str:
        return f"It was followed through {self.followed} moves. For more, ask with path={self.last_path}."


class CommitTooLarge(Note):
    commit: str

    def sentence(self) -> str:
        return f"Commit {self.commit[:12]} is too large to be sure that it moved nothing here."


class DefiningFilesNotFollowed(Note):
    followed: int

    def sentence(self) -> str:
        return f"Only {self.followed} of the files that define it were followed. Give `path` or a qualifier."


class NeverDefined(Note):
    symbol: str

    def sentence(self) -> str:
        return f"No definition of {quoted(self.symbol)} was found, now or in the commits that were read. Try `text`."


class LinesPastEnd(Note):
    path: str
    line_count: int

    def sentence(self) -> str:
        return f"{self.path} ends at line {self.line_count}."


class UncommittedLines(Note):
    ranges: tuple[LineRange, ...]
    replace_others: bool

    def sentence(self) -> str:
        replaced = " The commits include those for the text that was there before." if self.replace_others else ""
        return f"Uncommitted: {lines_named(self.ranges)}.{replaced}"


class CommitsIgnored(Note):
    """They changed the lines, but the project lists them as commits that blame should look past."""

    commits: tuple[str, ...]

    def sentence(self) -> str:
        return f"Left out, as .git-blame-ignore-revs asks: {some([each[:12] for each in self.commits], 3)}."


def lines_named(ranges: Iterable[LineRange]) -> str:
    """Such as "line 4", or "lines 4, 7-9"."""
    spans = [str(first) if first == last else f"{first}-{last}" for first, last in ranges]
    return f"line {spans[0]}" if len(spans) == 1 and spans[0].isdigit() else f"lines {some(spans, 8)}"
