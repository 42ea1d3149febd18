"""What a Zoekt server could not search. `server` is its address, and `error` the message of a `ZoektError`."""

from acdc_mcp.names import Name
from acdc_mcp.notes import Note


class ZoektFailed(Note):
    error: str
    unsearched: tuple[Name, ...] = ()
    """Empty if the server has never said what it holds."""


class ZoektLoading(Note):
    server: str


class ZoektStopped(Note):
    """It met a limit of matches or of time."""

    server: str


class ZoektTooManyFiles(Note):
    server: str
    total: int
    searched: int


class ZoektShortlisted(Note):
    server: str
    ranked: int


class ZoektSkippedFiles(Note):
    server: str
    count: int
