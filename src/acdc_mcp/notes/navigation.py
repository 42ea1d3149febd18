"""Notes on definitions and their uses."""

from dataclasses import dataclass

from acdc_mcp.notes import Note
from acdc_mcp.syntax.definitions import Definition


@dataclass(frozen=True)
class OnlyGuessed(Note):
    """A definition that no parser confirmed is among those shown."""


@dataclass(frozen=True)
class PartlyParsed(Note):
    path: str


@dataclass(frozen=True)
class UnlikelyFilesLeft(Note):
    """Files that hold a name, did not look like defining it, and were not parsed."""

    count: int


@dataclass(frozen=True)
class Inherited(Note):
    type_name: str
    member: str


@dataclass(frozen=True)
class NoSourceHere(Note):
    full_name: str


@dataclass(frozen=True)
class NotResolved(Note):
    path: str
    line: int


@dataclass(frozen=True)
class ByNameAlone(Note):
    """Uses of a name that has no definition."""


@dataclass(frozen=True)
class NoResolver(Note):
    language: str


@dataclass(frozen=True)
class SeveralDefinitions(Note):
    places: tuple[tuple[str, str, int], ...]
    """The first ones' full names, paths and lines."""
    count: int
    may_be_more: bool


@dataclass(frozen=True)
class OtherDefinitions(Note):
    """Those found only by dropping the qualifier, or the parameters."""

    name: str
    places: tuple[tuple[Definition, str], ...]
    more: int
    are_overloads: bool


@dataclass(frozen=True)
class NearNames(Note):
    names: tuple[str, ...]


@dataclass(frozen=True)
class NothingToImplement(Note):
    pass
