"""Two kinds of link that several frameworks share: a name that its user has resolved, and an event."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from acdc_mcp.frameworks.framework import Framework
from acdc_mcp.frameworks.links import Link, Linked, LinkKind, doubted
from acdc_mcp.languages import family_of
from acdc_mcp.search.exact.pattern import literal_pattern
from acdc_mcp.search.exact.scanning import matching_files
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import Symbol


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
        return [each for each in files if each.source == home.source and each.language in family_of(home.language)]

    def choose(self, used: Link, provided: Sequence[Link]) -> list[Link]:
        if used.target or used.is_missing:
            return [each for each in provided if _definition(each.target) == _definition(used.target)]
        return doubted(provided)

    def offered(self, symbol: Symbol) -> Link:
        return Link(self, symbol.binding.name, symbol.file, symbol.binding.at, target=symbol)


class Naming(Framework):
    """A framework that can name any definition in its language, by links of its first kind."""

    def offers(self, target: Linked) -> Iterable[Link]:
        if isinstance(target, Symbol) and target.binding.name and target.file.name.endswith(self.extensions):
            yield Link(self.kinds[0], target.binding.name, target.file, target.binding.at, target=target)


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
