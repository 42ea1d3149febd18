"""The types of expressions and of names, as far as declarations and assignments tell them."""

from collections.abc import Callable

from acdc_mcp.facts.model import NONE, UNKNOWN, Kind
from acdc_mcp.semantics.memory import Memory
from acdc_mcp.semantics.plugins import Plugins
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.rules import Rules
from acdc_mcp.semantics.values import (
    ANYTHING,
    UNSURE,
    Foreign,
    Found,
    Function,
    Generated,
    Object,
    Referents,
    Substitution,
    Symbol,
    TypeVariable,
    Value,
    Values,
    declared_in,
    is_function,
    shifted,
    substituted,
    union,
)


class Types:
    def __init__(self, rules: Rules, memory: Memory, plugins: Plugins, evaluate: Callable[[File, int], Values]) -> None:
        """`evaluate` works out one expression. It needs the other three parts, which in turn need this one."""
        self._rules, self._memory, self._plugins, self._evaluate = rules, memory, plugins, evaluate

    def of(self, file: File, number: int) -> Values:
        """Gives what the expression with this number can be."""
        return self._memory.once(self._evaluate, file, number) if number > UNKNOWN else ANYTHING

    def instance(self, file: File, type_: int) -> Values:
        """Gives a value of the type that this expression names."""
        return shifted(self.of(file, type_), -1)

    def of_referents(self, referents: Referents) -> Values:
        """Gives the value of a name that means these, none of which is an import. A declared type outweighs others."""
        if len(referents) == 1 and isinstance(only := referents[0], Found):  # as it nearly always is
            if is_function(only.symbol):
                return (Function((only,)),)
            return substituted(self.of_symbol(only.symbol), only.substitution)
        found = declared_in(referents)
        if self._rules.has_overloads and found and UNSURE not in referents:  # a foreign overload seldom is the one
            referents = found
        functions = tuple(each for each in found if is_function(each.symbol))
        others = [each for each in found if not is_function(each.symbol)]
        declared = [each for each in others if each.symbol.binding.type != NONE]
        if declared and len({each.substitution for each in others}) == 1:
            others = declared[:1]
        groups = [substituted(self.of_symbol(each.symbol), each.substitution) for each in others]
        rest = (each for each in referents if not isinstance(each, Found))
        outside = (UNSURE if isinstance(each, Foreign) and each.is_opaque else each for each in rest)
        return union([[Function(functions)] if functions else (), *groups, outside])

    def of_symbol(self, symbol: Symbol) -> Values:
        """Gives the value of a variable, a property or a type's name."""
        return self._memory.settled(self._find_value, symbol)

    def _find_value(self, symbol: Symbol) -> Values:
        values = self._plugins.value_of(symbol) or self._memory.rules_of(symbol.file).value_of(symbol)
        return self.as_written(symbol) if values is None else values

    def as_written(self, symbol: Symbol) -> Values:
        """Gives what this one binding declares, or else assigns. For a function, that is its result."""
        binding = symbol.binding
        if isinstance(symbol, Generated) and symbol.result:
            return symbol.result
        if binding.kind in (Kind.CLASS, Kind.NAMESPACE):
            return (Object(symbol, 1),)
        if binding.kind is Kind.TYPE_PARAMETER:
            return (TypeVariable(symbol, 1),)
        if binding.type != NONE:
            return self.instance(symbol.file, binding.type)
        return self.of(symbol.file, binding.value)

    def parameters(self, generic: Symbol) -> list[Symbol]:
        """Lists the type parameters of a class, an alias or a function."""
        return self._memory.settled(self._memory.rules_of(generic.file).type_parameters, generic)

    def substitution(self, type_: Object) -> Substitution:
        """Pairs each type parameter of a class, and of what encloses it, with what it stands for in this type."""
        parameters = self.parameters(type_.symbol) if type_.args else ()
        return self._rules.refine_substitution(type_, (*zip(parameters, type_.args, strict=False), *type_.outer))

    def concrete(self, values: Values) -> Values:
        """Replaces each type parameter by its bounds, and `Self` by its class."""
        found: list[Value] = []
        for each in values:
            if not isinstance(each, TypeVariable):
                found.append(each)
            elif each.symbol.binding.kind is not Kind.TYPE_PARAMETER:
                own = tuple((TypeVariable(it),) for it in self.parameters(each.symbol))
                found.append(Object(each.symbol, each.level, own))
            elif (bounds := self._rules.bounds(each.symbol)) is not None:
                found += bounds
            else:
                bounds = shifted(self.instance(each.symbol.file, each.symbol.binding.type), each.level)
                found += [UNSURE if isinstance(it, TypeVariable) else it for it in bounds]
        return tuple(found)
