"""What a search of a workspace could not see. `folder` is a checkout's full path, and other paths start there."""

from dataclasses import dataclass

from acdc_mcp.notes import Note


@dataclass(frozen=True)
class NotCheckedOut(Note):
    folder: str
    files: int
    paths: tuple[str, ...]
    """The outermost files and folders that a sparse checkout leaves off the disk."""


@dataclass(frozen=True)
class EmptySubmodules(Note):
    folder: str
    paths: tuple[str, ...]


@dataclass(frozen=True)
class IgnoredClones(Note):
    folder: str
    paths: tuple[str, ...]


@dataclass(frozen=True)
class UnreadableFolders(Note):
    folder: str
    paths: tuple[str, ...]


@dataclass(frozen=True)
class SecretsWithheld(Note):
    files: int
