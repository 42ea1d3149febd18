"""What a Zoekt server could not search. `server` is its address, and `error` the message of a `ZoektError`."""

from acdc_mcp.names import Name
from acdc_mcp.notes import Note
from acdc_mcp.printable import plural, some


class ZoektFailed(Note):
    error: str
    unsearched: tuple[Name, ...] = ()
    """Empty if the server has never said what it holds."""

    def sentence(self) -> str:
        if not self.unsearched:
            return f"{self.error}, and was not searched."
        return (
            f"{self.error}, so {plural(len(self.unsearched), 'repository')} went unsearched: "
            f"{some(self.unsearched, 3)}."
        )


class ZoektLoading(Note):
    server: str

    def sentence(self) -> str:
        return f"Zoekt at {self.server} is still loading its shards, so some of its repositories were not searched."


class ZoektStopped(Note):
    """It met a limit of matches or of time."""

    server: str

    def sentence(self) -> str:
        return f"Zoekt at {self.server} stopped at a limit of matches or of time, so some files are missing."


class ZoektTooManyFiles(Note):
    server: str
    total: int
    searched: int

    def sentence(self) -> str:
        return f"Zoekt at {self.server} has {self.total} such files, and only {self.searched} were searched."


class ZoektShortlisted(Note):
    server: str
    ranked: int

    def sentence(self) -> str:
        return (
            f"Zoekt at {self.server} gave its {self.ranked} likeliest files to rank, "
            "so the count leaves out the others."
        )


class ZoektSkippedFiles(Note):
    server: str
    count: int

    def sentence(self) -> str:
        return f"Zoekt at {self.server} skipped {plural(self.count, 'file')} of these repositories as too large."
