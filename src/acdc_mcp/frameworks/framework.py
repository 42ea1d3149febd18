"""What a framework may tell of the code that uses it. It reads facts, and never a syntax tree.

A framework is known by the qualified names that a file imports, so its package need not be installed. To add one,
subclass `Framework`, override what applies, and list the class in `table.py`.
"""

from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, auto
from functools import cache
from typing import ClassVar, NamedTuple

from acdc_mcp.facts.model import Expr
from acdc_mcp.frameworks.links import Link, Linked, LinkKind, holding
from acdc_mcp.names import Name
from acdc_mcp.semantics.plugins import Effect
from acdc_mcp.semantics.problems import Certainty, Problem
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.semantics.sites import Reference, Site
from acdc_mcp.semantics.values import Generated, Referents, Symbol, Value, Values


class EntryKind(Enum):
    TEST = auto()
    FIXTURE = auto()
    """Set-up code for the tests that ask for it by name."""
    SET_UP = auto()
    """Set-up code for every test in its reach."""


class EntryPoint(NamedTuple):
    """A definition that a framework calls, though no reference leads to it."""

    kind: EntryKind
    symbol: Symbol
    name: str
    """What the framework knows it by."""


class Framework:
    """One is made for each call, and for each state of the code, so it may remember its answers."""

    packages: ClassVar[tuple[str, ...]] = ()
    """The qualified names that are its own, with all that is below them."""
    effects: ClassVar[Mapping[str, Effect]] = {}
    """What its decorators do, by their qualified names."""
    words: ClassVar[tuple[str, ...]] = ()
    """A source provides none of its links unless some file there holds one of these words."""
    extensions: ClassVar[tuple[str, ...]] = ("",)
    """Only files with one of these count as holding the words. Where one does, all are asked about types."""
    registers: ClassVar[tuple[LinkKind, ...]] = ()
    """Kinds that `provides` gives. To ask for one of these reads only the frameworks that list it."""
    kinds: ClassVar[tuple[LinkKind, ...]] = ()
    """The kinds of link whose uses it finds."""

    def __init__(self, resolvers: Resolvers) -> None:
        self.resolvers = resolvers
        self.is_present = cache(lambda source: not source.is_package and bool(self.holders(source)))

    def is_used_by(self, file: File) -> bool:
        """Whether `members`, `entry_points` and `callers` are to be asked about this file. Usually an import tells."""
        is_spelled = any(each.partition(".")[0].encode() in file.text for each in self.packages)
        return is_spelled and any(map(self.owns, file.header.imports))

    def owns(self, qualified_name: str) -> bool:
        return any(
            qualified_name == each or qualified_name.startswith((f"{each}.", f"{each}/")) for each in self.packages
        )

    def effect(self, qualified_name: str) -> Effect | None:
        """Says what a decorator of its own does. None leaves that to the language."""
        return self.effects.get(qualified_name)

    def members(self, class_: Symbol) -> Iterable[tuple[str, Generated]]:
        """Gives the members that it writes into a class, each after the key under which the class holds it."""
        return ()

    def refine_member(self, receiver: Value, file: File, expr: Expr, found: Referents) -> Referents | None:
        """This and the next four answer what `Plugins` is asked. None leaves the answer to the language."""
        return None

    def value_of(self, symbol: Symbol) -> Values | None:
        return None

    def result(self, callee: Value, file: File, call: Expr) -> Values | None:
        return None

    def parameter_type(self, function: Symbol, position: int) -> int | None:
        return None

    def takes_fields(self, class_: Symbol) -> bool:
        return False

    def absence(self, site: Reference) -> Certainty | None:
        """Says how sure it is that a member which no class declares is not there. None leaves that to the language."""
        return None

    def stands_for(self, file: File, call: Expr) -> Referents | None:
        """Finds the definition that a call of one of its functions only wraps or loads."""
        return None

    def entry_points(self, file: File) -> Iterable[EntryPoint]:
        return ()

    def callers(self, symbol: Symbol) -> Iterable[Symbol | File]:
        """Gives the definitions, or the whole files, for whose sake it calls one of its entry points."""
        return ()

    def holders(self, source: Name) -> list[File]:
        """Finds the files of a source that hold one of its `words`, by the word index alone."""
        found = (it for each in self.words for it in holding(self.resolvers.project, each, source))
        return sorted({each for each in found if each.name.endswith(self.extensions)}, key=lambda each: each.path)

    def providers(self, source: Name) -> Iterable[File]:
        """Finds the files that `provides` is to be asked about."""
        return (each for each in self.holders(source) if each.has_facts and self.is_used_by(each))

    def provides(self, file: File) -> Iterable[Link]:
        """Gives the links that a file registers, for definitions that may stand anywhere."""
        return ()

    def offers(self, target: Linked) -> Iterable[Link]:
        """Gives the links that a definition provides without being registered. It is asked about every one."""
        return ()

    def uses(self, file: File, kind: LinkKind) -> Iterable[Link]:
        """Gives the links of one of its `kinds` that a file uses. The file may be in any language."""
        return ()

    def problems(self, site: Site) -> Iterable[Problem]:
        """Says what is wrong with one site, as a rule of the checker does, in the state that it was made for."""
        return ()

    def decorators(self, symbol: Symbol) -> Iterator[tuple[str, Expr]]:
        """Gives those of a definition's decorators that are this framework's, each after its qualified name."""
        names = self.resolvers(symbol.file).names
        for number in symbol.binding.decorators:
            decorator = symbol.file.facts.exprs[number]
            if name := next(filter(self.owns, names.imported_as(symbol.file, decorator.of)), None):
                yield name, decorator
