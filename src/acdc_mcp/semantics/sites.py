"""The places that the checker's rules judge: references, declarations, and values that are given to a type.

A site belongs to one state of the code, and works out what several rules need only once.
"""

from collections.abc import Callable, Iterator
from functools import cache, cached_property

from acdc_mcp.facts.model import NONE, NOTHING, UNKNOWN, Expr, ExprId, Facts, Flag, Form, Kind, Op, Use
from acdc_mcp.semantics.arguments import ArgumentMatch
from acdc_mcp.semantics.checks import Assignment, Checks, Expression
from acdc_mcp.semantics.problems import Problem
from acdc_mcp.semantics.project import BUILT_IN, File
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.semantics.values import Found, Function, Object, Resolution, Symbol, Values, declared_in, is_function
from acdc_mcp.syntax.language import load

_FARTHEST_USER = 200


class State:
    """The code before or after a change."""

    def __init__(self, resolvers: Resolvers) -> None:
        self.resolvers, self.project = resolvers, resolvers.project
        self._checks: dict[str, Checks] = {}
        self.unpackings: Callable[[File], dict[int, int]] = cache(lambda file: dict(file.facts.unpackings))

    def checks(self, file: File) -> Checks:
        if file.language not in self._checks:
            self._checks[file.language] = load(file.traits.checks)(self.resolvers, self.resolvers(file))
        return self._checks[file.language]


def place_of(facts: Facts, number: int) -> int:
    """Finds where an expression stands, or else what it is made from. A shared literal stands nowhere."""
    while number > NOTHING:
        expr = facts.exprs[number]
        if expr.at != NONE or expr.start != NONE:
            return expr.start if expr.at == NONE else expr.at
        if expr.op is Op.DEFINED:
            return facts.bindings[expr.binding].at
        number = expr.args[0] if expr.op in (Op.EITHER, Op.BUILTIN) and expr.args else expr.of
    return NONE


class Site:
    name = ""
    at = NONE

    def __init__(self, state: State, file: File, number: int) -> None:
        self.state, self.file, self.number, self.facts = state, file, number, file.facts
        self.checks = state.checks(file)

    @property
    def ways(self) -> list[list[Assignment]]:
        """The values that it gives to declared types. A call has a list for each overload that could take them."""
        return []

    def in_every_way(self, judge: Callable[[Assignment], Iterator[Problem]]) -> list[Problem]:
        """Judges each value and its parts. There is a problem only if no way is free of them."""
        found = []
        for way in self.ways:
            pending = list(way)
            for each in pending:
                pending += self.checks.parts(each)
            found.append([problem for each in pending for problem in judge(each)])
        return min(found, key=len, default=[])


class Declaration(Site):
    def __init__(self, state: State, file: File, number: int) -> None:
        super().__init__(state, file, number)
        self.symbol, self.binding = Symbol(file, number), self.facts.bindings[number]
        self.name, self.at = self.binding.name, self.binding.at


class Conversion(Site):
    """One of `Facts.conversions`."""

    def __init__(self, state: State, file: File, number: int) -> None:
        super().__init__(state, file, number)
        self.type, self.value = self.facts.conversions[number]
        self.at = place_of(self.facts, self.value)

    @cached_property
    def ways(self) -> list[list[Assignment]]:
        written = self.facts.exprs[self.type]
        if written.op is Op.TYPE_OF and self._is_key_of_a_map(Expression(self.file, written.of)):
            return []
        name = written.name or self.facts.exprs[written.of].name or "its type"
        name = "its place" if written.op is Op.BUILTIN and name.endswith(("__", "tuple")) else name
        expected = self.checks.types.instance(self.file, self.type)
        return [
            [Assignment(Expression(self.file, self.value), expected, Expression(self.file, self.type), name, self.at)]
        ]

    def _is_key_of_a_map(self, key: Expression) -> bool:
        """A key that names no field says nothing about the type of its value."""
        return key.expr.form is Form.LITERAL_KEY and not any(map(self.checks.members.owner, self.checks.meant(key)))


class Reference(Site):
    """A name, a member or a module that the text spells, or a method that its syntax calls."""

    def __init__(self, state: State, file: File, number: int) -> None:
        super().__init__(state, file, number)
        self.expr = self.facts.exprs[number]
        self.name, self.at = self.expr.name, place_of(self.facts, number)
        self.call: Expr | None = None if self.expr.call == NONE else self.facts.exprs[self.expr.call]
        if self.expr.use is Use.CALL and not self.call and self.checks.decorators_are_calls:
            self.call = Expr(Op.CALL, of=ExprId(number), args=(UNKNOWN,))

    @cached_property
    def resolutions(self) -> list[Resolution]:
        return self.checks.names.resolve(self.file, self.number)

    @cached_property
    def found(self) -> list[Found]:
        return declared_in(each.end for each in self.resolutions)

    @cached_property
    def receivers(self) -> Values:
        types = self.checks.types
        return types.concrete(types.of(self.file, self.expr.of)) if self.expr.op is Op.MEMBER else ()

    def users(self, number: int) -> list[Expr]:
        """Finds the expressions that are made directly from this one. They come soon after it."""
        later = self.facts.exprs[number + 1 : number + _FARTHEST_USER]
        return [each for each in later if each.of == number or number in each.args]

    @property
    def is_sure(self) -> bool:
        """Whether all that it can mean is declared here."""
        return 0 < len(self.found) == len(self.resolutions)

    @cached_property
    def callees(self) -> list[Found]:
        """The functions whose parameters its call is held to, or the class that has them. A prelude's are inexact."""
        if not (self.call and self.found):
            return []
        found = self.found
        if not all(map(self._takes_arguments, found)):
            values = self.checks.types.of(self.file, self.call.of)
            if not all(isinstance(it, Function) or (isinstance(it, Object) and not it.level) for it in values):
                return []
            found = self.checks.calls.run_by(self.file, self.call)
        return [] if any(each.symbol.file.source == BUILT_IN for each in found) else found

    def _takes_arguments(self, callee: Found) -> bool:
        symbol = callee.symbol
        if symbol.binding.kind is not Kind.CLASS:
            return is_function(symbol)
        return self.state.checks(symbol.file).rules.implied_parameters(symbol) is not None

    @cached_property
    def matches(self) -> dict[Found, ArgumentMatch]:
        """How the call's arguments go to each callee. Where there are signatures, a compiler knows only those."""
        if not self.call:
            return {}
        signatures = [each for each in self.callees if each.symbol.binding.has(Flag.SIGNATURE)]
        return {it: self.checks.calls.match(it.symbol, self.file, self.call) for it in signatures or self.callees}

    @cached_property
    def ways(self) -> list[list[Assignment]]:
        ways = []
        for callee, match in self.matches.items():
            if not match.faults and self.is_sure:
                checks, way = self.state.checks(callee.symbol.file), []
                positions = {each.at: number for number, each in enumerate(checks.calls.parameters(callee.symbol))}
                for parameter, argument in match.pairs:
                    is_own = parameter.at in positions and checks.rules.is_typed(callee.symbol.file)
                    written = checks.written_type(callee.symbol, positions[parameter.at]) if is_own else None
                    expected = checks.calls.expected(callee, parameter)
                    way.append(Assignment(Expression(self.file, argument), expected, written, self.name, self.at))
                ways.append(way)
        spelled = list(self.checks.to_type_arguments(self.file, self.call)) if self.call else []
        return [way + spelled for way in ways or [[]]]
