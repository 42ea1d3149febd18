"""What a search of a workspace could not see. `folder` is a checkout's full path, and other paths start there."""

from acdc_mcp.notes import Note


class NotCheckedOut(Note):
    folder: str
    files: int
    paths: tuple[str, ...]
    """The outermost files and folders that a sparse checkout leaves off the disk."""


class EmptySubmodules(Note):
    folder: str
    paths: tuple[str, ...]


class IgnoredClones(Note):
    folder: str
    paths: tuple[str, ...]


class UnreadableFolders(Note):
    folder: str
    paths: tuple[str, ...]


class SecretsWithheld(Note):
    files: int
