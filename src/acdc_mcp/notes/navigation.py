"""Notes on definitions and their uses."""

from acdc_mcp.notes import Note


class OnlyGuessed(Note):
    """A definition that no parser confirmed is among those shown."""


class PartlyParsed(Note):
    path: str


class UnlikelyFilesLeft(Note):
    """Files that hold a name, did not look like defining it, and were not parsed."""

    count: int


class Inherited(Note):
    type_name: str
    member: str


class NoSourceHere(Note):
    full_name: str


class NotResolved(Note):
    path: str
    line: int


class ByNameAlone(Note):
    """Uses of a name that has no definition."""


class NoResolver(Note):
    language: str


class SeveralDefinitions(Note):
    places: tuple[tuple[str, str, int], ...]
    """The first ones' full names, paths and lines."""
    count: int
    may_be_more: bool


class OtherDefinitions(Note):
    """Those found only by dropping the qualifier, or the parameters."""

    name: str
    places: tuple[tuple[str, str, str, str], ...]
    """Each one's kind, container, signature and path."""
    more: int
    are_overloads: bool


class NearNames(Note):
    names: tuple[str, ...]


class NothingToImplement(Note):
    pass
