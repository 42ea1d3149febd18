"""What a comparison or a search of history left out, or took for granted."""

from typing import Literal

from acdc_mcp.notes import Note

LineRange = tuple[int, int]
"""The first and the last line, counted from 1."""


class ShallowClone(Note):
    name: str
    is_workspace: bool


class PartialClone(Note):
    """A workspace lacks some of git's objects, and only its user may fetch them."""

    name: str


class RefsOutdated(Note):
    error: str
    listed_at: float


class FetchIncomplete(Note):
    error: str
    missing: Literal["tags", "commits", "files"]


class OlderCommitsNotSearched(Note):
    commit: str
    date: str


class BaseMovedOn(Note):
    """The base branch has commits that a comparison from the merge base leaves out."""

    base: str
    head: str
    commits: int


class BaseBehindRemote(Note):
    """Some of the compared commits are already on the remote's copy of the base branch."""

    base: str
    remote_branch: str
    commits: int


class FilesNotCompared(Note):
    paths: tuple[str, ...]
    reason: Literal["same size", "broken submodule"]


class RenamesNotMatched(Note):
    pass


class MovesNotTraced(Note):
    pass


class LongLinesCut(Note):
    pass


class NoChangeInPath(Note):
    others: int


class VersionsNotRead(Note):
    """Some versions of files were too large or missing, and may define the symbol."""

    symbol: str


class FileRenamed(Note):
    commit: str
    old_path: str


class MovesNotFollowed(Note):
    followed: int
    last_path: str


class CommitTooLarge(Note):
    commit: str


class DefiningFilesNotFollowed(Note):
    followed: int


class NeverDefined(Note):
    symbol: str


class LinesPastEnd(Note):
    path: str
    line_count: int


class UncommittedLines(Note):
    ranges: tuple[LineRange, ...]
    replace_others: bool


class CommitsIgnored(Note):
    """They changed the lines, but the project lists them as commits that blame should look past."""

    commits: tuple[str, ...]
