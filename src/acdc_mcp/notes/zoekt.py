"""What a Zoekt server could not search. `server` is its address, and `error` the message of a `ZoektError`."""

from dataclasses import dataclass

from acdc_mcp.names import Name
from acdc_mcp.notes import Note


@dataclass(frozen=True)
class ZoektFailed(Note):
    error: str
    unsearched: tuple[Name, ...] = ()
    """Empty if the server has never said what it holds."""


@dataclass(frozen=True)
class ZoektLoading(Note):
    server: str


@dataclass(frozen=True)
class ZoektStopped(Note):
    """It met a limit of matches or of time."""

    server: str


@dataclass(frozen=True)
class ZoektTooManyFiles(Note):
    server: str
    total: int
    searched: int


@dataclass(frozen=True)
class ZoektShortlisted(Note):
    server: str
    ranked: int


@dataclass(frozen=True)
class ZoektSkippedFiles(Note):
    server: str
    count: int
