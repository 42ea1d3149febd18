"""The definitions that a function calls, and those that they call in turn."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from acdc_mcp.facts.model import NONE, Flag, Kind, Use
from acdc_mcp.frameworks.links import Link
from acdc_mcp.frameworks.table import frameworks_of
from acdc_mcp.index.roles import Role
from acdc_mcp.navigation.hierarchy import find_implementations
from acdc_mcp.navigation.subject import Subject, Target, full_name, target_of
from acdc_mcp.semantics.project import BUILT_IN, File
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.semantics.values import Foreign, Found, Resolution, Symbol, is_function
from acdc_mcp.syntax import Definition

_LONGEST_STATEMENT = 400


@dataclass
class Callee:
    target: Target
    is_certain: bool = False
    lines: list[int] = field(default_factory=list)
    """Where the last of `through` calls it, or else the subject. What only implements that has none."""
    through: tuple[str, ...] = ()
    """The definitions between the subject and it, on the shortest way."""


@dataclass
class Callees:
    found: list[Callee] = field(default_factory=list)
    """The certain ones first, and among those own code's. What leads further, or is a body, precedes the rest."""
    foreign: list[str] = field(default_factory=list)
    """The full names of the subject's callees that are built in, or whose source is not here."""
    unresolved: dict[str, int] = field(default_factory=dict)
    """The names in the subject that lead nowhere known, each with its first line."""
    unresolved_further: dict[str, str] = field(default_factory=dict)
    """The same for the callees that were followed, each with the name of the first that holds it."""


def find_callees(resolvers: Resolvers, targets: list[Target], depth: int = 1) -> Callees:
    """Going from a method without a body to what implements it takes no step."""
    walk = _Walk(resolvers)
    callers = [Callee(each, is_certain=True) for each in targets]
    for each in callers:
        walk.add_bodies(each, ())
    callers += [each for each in walk.found.values() if _is_followed(each.target)]
    for step in range(depth):
        known = len(walk.found)
        for each in callers:
            is_subject = not step and each.target in targets
            walk.add_calls(each, () if is_subject else (*each.through, each.target.definition.full_name))
        callers = [each for each in list(walk.found.values())[known:] if _is_followed(each.target)]
        if depth > 1:
            for each in callers:  # it grows in the meantime
                callers += walk.add_bodies(each, (*each.through, each.target.definition.full_name))
    ways = {name for each in walk.found.values() for name in each.through}

    def order(callee: Callee) -> tuple[bool, ...]:
        is_leaf = depth > 1 and bool(callee.lines) and callee.target.definition.full_name not in ways
        return not callee.is_certain, callee.target.file.source.is_package, is_leaf

    walk.result.found = sorted(walk.found.values(), key=order)
    return walk.result


def _is_followed(target: Target) -> bool:
    """The body of a class is not what its call runs."""
    return not target.file.source.is_package and any(each.binding.kind is not Kind.CLASS for each in target.symbols)


class _Walk:
    def __init__(self, resolvers: Resolvers) -> None:
        self._resolvers, self._links = resolvers, frameworks_of(resolvers).links
        self.result = Callees()
        self.found: dict[Hashable, Callee] = {}

    def _add(self, key: Hashable, callee: Callee) -> None:
        """The first way to a definition is kept, unless a later one is certain and that is not."""
        known = self.found.setdefault(key, callee)
        if known.through == callee.through:
            known.lines = sorted({*known.lines, *callee.lines})
        elif callee.is_certain and not known.is_certain:
            known.lines, known.through = callee.lines, callee.through
        known.is_certain |= callee.is_certain

    def _add_symbol(self, symbol: Symbol, is_certain: bool, lines: list[int], through: tuple[str, ...]) -> None:
        key = self._resolvers.identity(Found(symbol))
        target = self.found[key].target if key in self.found else target_of(symbol)
        self._add(key, Callee(target, is_certain, lines, through))

    def add_calls(self, caller: Callee, through: tuple[str, ...]) -> None:
        file, result = caller.target.file, self.result
        if self._resolvers.project.budget.is_spent():
            return
        start, end = _extent(caller.target)
        calls = [(it.at, at) for at, it in enumerate(file.facts.exprs) if it.use is Use.CALL and start <= it.at <= end]
        linked = {file.line_at(each.at) for each in self._add_links(caller, through)}
        for at, number in sorted(calls):
            resolutions = self._resolvers(file).names.resolve(file, number)
            ends = {self._resolvers.identity(each.end): _callee(each) for each in resolutions}
            is_certain = caller.is_certain and len(ends) == 1 and not file.facts.is_unread(at)
            for callee in ends.values():
                if isinstance(callee, Symbol) and not (through and callee.file.source.is_package):
                    self._add_symbol(callee, is_certain, [file.line_at(at)], through)
                elif isinstance(callee, str) and not through and callee not in result.foreign:
                    result.foreign.append(callee)
            if (not resolutions or None in ends.values()) and file.line_at(at) not in linked:
                if through:
                    result.unresolved_further.setdefault(file.facts.exprs[number].name, through[-1])
                else:
                    result.unresolved.setdefault(file.facts.exprs[number].name, file.line_at(at))

    def _add_links(self, caller: Callee, through: tuple[str, ...], *, is_body: bool = False) -> Iterator[Link]:
        """Adds what a framework calls from a definition. A link at its very name stands for its body."""
        file, (start, end) = caller.target.file, _extent(caller.target)
        names = {each.binding.at for each in caller.target.symbols}
        for used in self._links.used_in(file):
            if used.use is Use.CALL and start <= used.at <= end and (used.at in names) == is_body:
                lines = [] if is_body else [file.line_at(used.at)]
                for link in self._links.targets_of(used):
                    is_certain = caller.is_certain and used.is_certain and link.is_certain
                    if isinstance(link.target, Symbol):
                        self._add_symbol(link.target, is_certain, lines, through)
                    else:
                        self._add(link.target, Callee(_without_facts(link), is_certain, lines, through))
                    yield used

    def add_bodies(self, method: Callee, through: tuple[str, ...]) -> list[Callee]:
        """Adds a mapper's SQL, and an abstract method's implementations, of which a sole one is certain."""
        known, project = len(self.found), self._resolvers.project
        list(self._add_links(method, through, is_body=True))
        if any(map(self._is_abstract, method.target.symbols)) and not project.budget.is_spent():
            found = find_implementations(self._resolvers, project.everything, Subject.about(method.target), math.inf)
            bodies = [it for it in found.found if it.target.symbols and not it.target.file.roles & Role.TEST]
            for each in bodies:
                is_certain = method.is_certain and each.is_certain and len(bodies) == 1
                self._add_symbol(each.target.symbols[0], is_certain, [], through)
        return [each for each in list(self.found.values())[known:] if _is_followed(each.target)]

    def _is_abstract(self, method: Symbol) -> bool:
        owner = self._resolvers(method.file).members.owner(method)
        return is_function(method) and (
            method.binding.has(Flag.ABSTRACT) or bool(owner and owner.binding.has(Flag.INTERFACE))
        )


def _extent(target: Target) -> tuple[int, int]:
    file, definition = target.file, target.definition
    return file.span_of_line(definition.first_line)[0], file.span_of_line(definition.last_line)[1]


def _without_facts(link: Link) -> Target:
    """Describes a template, or a statement with its text."""
    line, text = link.file.line_at(link.at), " ".join(link.text.split())
    last = link.file.line_count if isinstance(link.target, File) else line + link.text.count("\n")
    signature = text if len(text) < _LONGEST_STATEMENT else text[:_LONGEST_STATEMENT] + "…"
    return Target(
        link.file, Definition(link.key.rpartition(".")[2], link.kind.name, "", signature, line, line, last, 0)
    )


def _callee(resolution: Resolution) -> Symbol | str | None:
    """Gives a definition or a foreign name. None stands for the unknown, and for a local that holds some function."""
    if not isinstance(resolution.end, Found):
        return resolution.end.name if isinstance(resolution.end, Foreign) else None
    symbol = resolution.end.symbol
    if symbol.file.source == BUILT_IN:
        own = [each for each in resolution.symbols if each.binding.kind is Kind.CLASS]
        return own[-1] if own and own[-1].file.source != BUILT_IN else full_name(own[-1] if own else symbol)
    around = symbol.file.facts.bindings_around(symbol.binding.scope)
    is_local = bool(around) and symbol.file.facts.bindings[around[0]].kind is Kind.FUNCTION
    return None if is_local and symbol.binding.kind is Kind.VARIABLE and symbol.binding.body == NONE else symbol
