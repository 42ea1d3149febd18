"""All that indexing knows about where text comes from."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import IO, NamedTuple, Protocol

from acdc_mcp.index.documents import Document, FileKind


class SourceFile(NamedTuple):
    path: str
    """As `printable_path` spells it."""
    key: bytes
    """What the source needs to find the content again, such as git's object id."""
    size: int
    skipped_as: FileKind | None
    """Why it need not be read, if the listing already tells."""


class Source(Protocol):
    """A set of files at one revision. It is pickled and sent to the workers, which call its methods."""

    @property
    def revision(self) -> str: ...

    def changes_since(self, revision: str) -> set[str] | None:
        """The paths that were added, changed or removed. None if that cannot be told."""

    def files(self, max_file_size: int, among: Collection[str] | None = None) -> list[SourceFile]:
        """Every file, or only those with these paths."""

    def documents(self, files: Sequence[SourceFile]) -> Iterator[Document]: ...

    def open(self, path: str) -> AbstractContextManager[IO[bytes]]:
        """One file as a stream, however large. This alone is called in the server's own process."""
