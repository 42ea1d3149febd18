"""Links are the calls that a framework makes. One place provides a key, such as a route, and others use that key."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from acdc_mcp.facts.model import Use
from acdc_mcp.search.exact.pattern import literal_pattern
from acdc_mcp.search.exact.scanning import matching_files
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import Symbol


class Named(NamedTuple):
    """A definition in a file without facts, such as a key of a YAML file."""

    file: File
    full_name: str


Linked = Symbol | Named | File
"""What a link can lead to."""


class Link(NamedTuple):
    kind: "LinkKind"
    key: str
    file: File
    at: int
    text: str = ""
    """What stands at that place, to be marked in a reply."""
    target: Linked | None = None
    """What a provided link leads to. A used link has one only if its own file tells."""
    is_certain: bool = True
    use: Use = Use.CALL
    holder: Symbol | None = None
    """The class that was registered, if the target is one of its methods. The link's users use that class too."""
    is_missing: bool = False
    """Whether a use names what is not there. Then `is_certain` says whether the framework surely refuses it."""


@dataclass(frozen=True, eq=False)
class LinkKind:
    """Says which links join. Those of this base class join if their keys are equal."""

    name: str
    crosses_repositories: bool = False
    """Whether other own repositories may use it. Such a use is never certain."""

    def words(self, provided: Link) -> Iterable[str]:
        """Gives words of which a file must hold one to use the link."""
        return [max(re.split(r"\W+", provided.key), key=len)]

    def files(self, provided: Link) -> Iterable[File]:
        """Finds the files that may use the link."""
        source = None if self.crosses_repositories else provided.file.source
        return [it for word in self.words(provided) for it in provided.file.project.own_holding(word, source)]

    def index(self, key: str) -> Hashable:
        """Gives a value that is equal for any two keys that may join."""
        return key

    def choose(self, used: Link, provided: Sequence[Link]) -> list[Link]:
        """Picks what a use leads to, among the provided links with its index. None is certain if they compete."""
        return list(provided) if len({each.target for each in provided}) == 1 else doubted(provided)


@dataclass(frozen=True, eq=False)
class Resolved(LinkKind):
    """A string, a keyword or a part of a name that means a definition, whose name is the key.

    A use has its `target`, or `is_missing`. With neither, it may mean any definition of that name.
    """

    is_inside_words: bool = False
    """Whether the name may be part of a longer word, as in `total__lt` or `findByTotal`."""

    def files(self, provided: Link) -> Iterable[File]:
        if not self.is_inside_words:
            return super().files(provided)
        project, home = provided.file.project, provided.file
        holds = matching_files(project.everything.own, literal_pattern(provided.key), project.budget)
        files = project.with_others(holds.nonzero()[0].tolist(), provided.key[1:])  # its first letter may be a capital
        return [each for each in files if each.source == home.source and each.family == home.family]

    def choose(self, used: Link, provided: Sequence[Link]) -> list[Link]:
        if used.target or used.is_missing:
            return [each for each in provided if _definition(each.target) == _definition(used.target)]
        return doubted(provided)


def _definition(target: object) -> Hashable:
    """Gives one key to all the bindings of one name in one scope."""
    return (target.file, target.binding.scope, target.binding.name) if isinstance(target, Symbol) else target


@dataclass(frozen=True, eq=False)
class Event(LinkKind):
    """The key is what happens, a space, and the class that it happens to. Every listener that fits is called.

    A listener that names no class hears all, and a sender that names none may be heard by any.
    """

    senders: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The methods that send each event. Any other is sent under its own name."""

    def words(self, provided: Link) -> Iterable[str]:
        event = provided.key.partition(" ")[0]
        return self.senders.get(event, [event])

    def index(self, key: str) -> Hashable:
        return key.partition(" ")[0]

    def choose(self, used: Link, provided: Sequence[Link]) -> list[Link]:
        found = [each for each in provided if each.key == used.key or each.key.endswith(" ")]
        return found + doubted(each for each in provided if each not in found and used.key.endswith(" "))


def read_at(kind: LinkKind, file: File, match: re.Match[bytes]) -> Link:
    """Makes a use of the key that is the first group of a match in the file's text."""
    return Link(kind, match[1].decode(), file, match.start(1), match[1].decode(), use=Use.READ)


def doubted(links: Iterable[Link]) -> list[Link]:
    return [each._replace(is_certain=False) for each in links]
