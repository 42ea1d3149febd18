"""Links are the calls that a framework makes. One place provides a key, such as a route, and others use that key."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from acdc_mcp.facts.model import Use
from acdc_mcp.names import Name
from acdc_mcp.semantics.project import File, Project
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
        return [it for word in self.words(provided) for it in holding(provided.file.project, word, source)]

    def index(self, key: str) -> Hashable:
        """Gives a value that is equal for any two keys that may join."""
        return key

    def choose(self, used: Link, provided: Sequence[Link]) -> list[Link]:
        """Picks what a use leads to, among the provided links with its index. None is certain if they compete."""
        return list(provided) if len({each.target for each in provided}) == 1 else doubted(provided)


def holding(project: Project, word: str, source: Name | None = None) -> list[File]:
    """Finds the files of one source, or of all own code, that may hold a word."""
    docs, corpus = project.matches(word).docs, project.corpus
    docs = docs[project.everything.own.mask[docs]]
    if source and source in corpus.snapshots:
        docs = docs[corpus.name_numbers[docs] == corpus.names.index(source)]
    return [each for each in project.with_others(docs.tolist(), word) if source in (None, each.source)]


def doubted(links: Iterable[Link]) -> list[Link]:
    return [each._replace(is_certain=False) for each in links]


def file_of(target: Linked) -> File:
    return target if isinstance(target, File) else target.file
