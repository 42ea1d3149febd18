"""The kinds of place where a name stands without being defined or used there."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from acdc_mcp.navigation.uses import Mention
from acdc_mcp.semantics.project import File


class MentionKind(StrEnum):
    """They stand in the order in which they are listed."""

    TEMPLATE = "template"
    CONFIG = "config"
    STRING = "string"
    DOCS = "docs"
    COMMENT = "comment"
    NAMESAKE = "namesake"


class Namesake(StrEnum):
    """The namesakes that a rename may have to follow, the likeliest first."""

    OVERRIDE = "override"
    """It overrides what was asked about, or is overridden by it."""
    OTHER_LANGUAGE = "other language"
    DEFINITION = "other definition"


class Occurrence(NamedTuple):
    file: File
    at: int
    name: str
    kind: MentionKind
    namesake: Namesake | None = None
    could_be_use: bool = False

    @property
    def rank(self) -> tuple[int, bool, int]:
        """The lowest is the likeliest to matter."""
        return _ORDER.index(self.kind), not self.could_be_use, _ORDER.index(self.namesake)


_ORDER = (*MentionKind, *Namesake, None)


@dataclass
class Mentions:
    lines: list[Occurrence] = field(default_factory=list)
    """Each line has one, which is its likeliest."""
    keywords: list[Mention] = field(default_factory=list)
    """The keywords and keys that may mean a field. They are uses, though no reference stands there."""
    unread: int = 0
    """The files that hold the name, and for which there was no time."""
