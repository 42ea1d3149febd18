"""What a comparison or a search of history left out, or took for granted."""

from dataclasses import dataclass
from typing import Literal

from acdc_mcp.notes import Note

LineRange = tuple[int, int]
"""The first and the last line, counted from 1."""


@dataclass(frozen=True)
class ShallowClone(Note):
    name: str
    is_workspace: bool


@dataclass(frozen=True)
class PartialClone(Note):
    """A workspace lacks some of git's objects, and only its user may fetch them."""

    name: str


@dataclass(frozen=True)
class RefsOutdated(Note):
    error: str
    listed_at: float


@dataclass(frozen=True)
class FetchIncomplete(Note):
    error: str
    missing: Literal["tags", "commits", "files"]


@dataclass(frozen=True)
class OlderCommitsNotSearched(Note):
    commit: str
    date: str


@dataclass(frozen=True)
class BaseMovedOn(Note):
    """The base branch has commits that a comparison from the merge base leaves out."""

    base: str
    head: str
    commits: int


@dataclass(frozen=True)
class BaseBehindRemote(Note):
    """Some of the compared commits are already on the remote's copy of the base branch."""

    base: str
    remote_branch: str
    commits: int


@dataclass(frozen=True)
class FilesNotCompared(Note):
    paths: tuple[str, ...]
    reason: Literal["same size", "broken submodule"]


@dataclass(frozen=True)
class RenamesNotMatched(Note):
    pass


@dataclass(frozen=True)
class MovesNotTraced(Note):
    pass


@dataclass(frozen=True)
class LongLinesCut(Note):
    pass


@dataclass(frozen=True)
class NoChangeInPath(Note):
    others: int


@dataclass(frozen=True)
class VersionsNotRead(Note):
    """Some versions of files were too large or missing, and may define the symbol."""

    symbol: str


@dataclass(frozen=True)
class FileRenamed(Note):
    commit: str
    old_path: str


@dataclass(frozen=True)
class MovesNotFollowed(Note):
    followed: int
    last_path: str


@dataclass(frozen=True)
class CommitTooLarge(Note):
    commit: str


@dataclass(frozen=True)
class DefiningFilesNotFollowed(Note):
    followed: int


@dataclass(frozen=True)
class NeverDefined(Note):
    symbol: str


@dataclass(frozen=True)
class LinesPastEnd(Note):
    path: str
    line_count: int


@dataclass(frozen=True)
class UncommittedLines(Note):
    ranges: tuple[LineRange, ...]
    replace_others: bool


@dataclass(frozen=True)
class CommitsIgnored(Note):
    """They changed the lines, but the project lists them as commits that blame should look past."""

    commits: tuple[str, ...]
