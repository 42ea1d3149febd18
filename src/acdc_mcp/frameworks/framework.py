"""What a framework may tell of the code that uses it. It reads facts, and never a syntax tree.

A framework is known by the qualified names that a file imports, so its package need not be installed. To add one,
subclass `Framework` in a module of this folder, and override what applies. `table.py` finds it there.
"""

from collections.abc import Iterable, Mapping
from enum import Enum, auto
from typing import ClassVar, NamedTuple

from acdc_mcp.frameworks.links import Link, Linked, LinkKind, Resolved
from acdc_mcp.frameworks.reading import Inspector, Node
from acdc_mcp.memoized import memoized
from acdc_mcp.names import Name
from acdc_mcp.semantics.plugins import Effect, TypeHooks
from acdc_mcp.semantics.problems import Certainty, Problem
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.sites import Reference, Site
from acdc_mcp.semantics.values import Generated, Symbol


class EntryKind(Enum):
    TEST = auto()
    FIXTURE = auto()
    """It runs before the tests that ask for it by name."""
    SET_UP = auto()
    """It runs before every test in its reach."""


class EntryPoint(NamedTuple):
    """A definition that a framework calls, though no reference leads to it."""

    kind: EntryKind
    symbol: Symbol
    name: str
    """What the framework knows it by."""


class Framework(Inspector, TypeHooks):
    """One is made for each state of the code, and outlives edits. So it remembers only through `memoized`."""

    packages: ClassVar[tuple[str, ...]] = ()
    """The qualified names that are its own, with all that is below them."""
    languages: ClassVar[tuple[str, ...]] = ()
    """The languages of the files that it reads. With none, it reads every file."""
    words: ClassVar[tuple[str, ...]] = ()
    """It is present in a source if one of those files holds one of these words."""
    effects: ClassVar[Mapping[str, Effect]] = {}
    """What its decorators do, by their last names."""
    registers: ClassVar[tuple[LinkKind, ...]] = ()
    """The kinds of link that `provides` gives."""
    kinds: ClassVar[tuple[LinkKind, ...]] = ()
    """The kinds of link that `uses` finds."""

    # Where it applies

    def holding(self, word: str, source: Name) -> list[File]:
        """Finds the files of a source that it reads, and that may hold a word."""
        files = self.project.own_holding(word, source)
        return [each for each in files if not self.languages or each.language in self.languages]

    def holders(self, source: Name) -> Iterable[File]:
        """Finds the files that show it to be present in a source, by the word index alone."""
        return (it for each in self.words for it in self.holding(each, source))

    @memoized
    def is_present(self, source: Name) -> bool:
        return not source.is_package and any(self.holders(source))

    def covers(self, file: File) -> bool:
        """Whether it is asked about the file's types and links. A model can reach a file that imports nothing of it."""
        return not self.languages or (file.language in self.languages and self.is_present(file.source))

    def is_used_by(self, file: File) -> bool:
        """Whether the hooks that need this are asked about the file. Usually an import tells."""
        is_spelled = any(each.partition(".")[0].encode() in file.text for each in self.packages)
        return is_spelled and any(map(self.owns, file.header.imports))

    @memoized
    def applies_to(self, file: File) -> bool:
        return file.has_facts and self.is_used_by(file)

    def owns(self, qualified_name: str) -> bool:
        return any(qualified_name == it or qualified_name.startswith((f"{it}.", f"{it}/")) for it in self.packages)

    def own_decorators(self, symbol: Symbol) -> dict[str, Node]:
        """Gives those of a definition's decorators that are imported from its packages, by their last names there."""
        found = {}
        for decorator in (self.node(symbol.file, each) for each in symbol.binding.decorators):
            if name := next(filter(self.owns, decorator.imported_as), None):
                found[name.rpartition(".")[2]] = decorator
        return found

    # Links

    def providers(self, source: Name) -> Iterable[File]:
        """Finds the files that `provides` is asked about."""
        files = sorted(set(self.holders(source)), key=lambda each: each.path)
        return filter(self.applies_to, files)

    def provides(self, file: File) -> Iterable[Link]:
        """Gives the links that a file registers, for definitions that may stand anywhere."""
        return ()

    def offers(self, target: Linked) -> Iterable[Link]:
        """Gives the links that a definition provides without being registered. Usually that is its own name."""
        for kind in self.kinds:
            if isinstance(kind, Resolved) and isinstance(target, Symbol) and self.can_name(target):
                yield Link(kind, target.binding.name, target.file, target.binding.at, target=target)

    def can_name(self, symbol: Symbol) -> bool:
        """Whether a link of one of its `Resolved` kinds can mean this definition."""
        return bool(symbol.binding.name)

    def uses(self, file: File, kind: LinkKind) -> Iterable[Link]:
        """Gives the links of one of its `kinds` that a file uses."""
        return ()

    def absence(self, site: Reference) -> Certainty | None:
        """Says how sure it is that a member which no class declares is not there. None leaves that to the language."""
        return None

    # These hooks and `stands_for` need `is_used_by`.

    def members(self, class_: Symbol) -> Iterable[tuple[str, Generated]]:
        """Gives the members that it writes into a class, each after the key under which the class holds it."""
        return ()

    def entry_points(self, file: File) -> Iterable[EntryPoint]:
        return ()

    def callers(self, symbol: Symbol) -> Iterable[Symbol | File]:
        """Gives the definitions, or the whole files, for whose sake it calls one of its entry points."""
        return ()

    def problems(self, site: Site) -> Iterable[Problem]:
        """Says what is wrong with one site, as a rule of the checker does, in the state that it was made for."""
        return ()
