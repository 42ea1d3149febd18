"""Which function a call runs, whether that takes the arguments, and what the call gives."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from acdc_mcp.facts.model import NONE, UNKNOWN, Binding, Expr, Flag, Kind, Op, Use
from acdc_mcp.semantics.arguments import ArgumentMatch
from acdc_mcp.semantics.members import Members
from acdc_mcp.semantics.memory import Memory
from acdc_mcp.semantics.plugins import Effect, Plugins
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.rules import Rules
from acdc_mcp.semantics.types import Types
from acdc_mcp.semantics.values import (
    ANYTHING,
    Foreign,
    Found,
    Function,
    Object,
    Referents,
    Substitution,
    Symbol,
    TypeVariable,
    Value,
    Values,
    built_in_name,
    declared_in,
    is_function,
    is_known,
    shifted,
    substituted,
    union,
    variables_in,
)

_DEEPEST_PATTERN = 4


class Calls:
    def __init__(self, rules: Rules, memory: Memory, plugins: Plugins, types: Types, members: Members) -> None:
        self._rules, self._memory, self._plugins, self._types, self._members = rules, memory, plugins, types, members

    def constructors(self, type_: Object) -> Referents:
        return self._members.inherited(type_, self._rules.constructor, Use.CALL) if self._rules.constructor else ()

    def callees(self, callee: Value, file: File, call: Expr) -> list[Found]:
        """Finds the functions that a call of this value runs."""
        options: Referents = ()
        if isinstance(callee, Function):
            options = callee.options
        elif isinstance(callee, Object) and callee.level:
            options = self.constructors(callee)
        elif isinstance(callee, Object) and self._rules.call_method:
            options = self._members.find(callee, self._rules.call_method, Use.CALL, file)
        elif signature := self._rules.signature(callee):
            options = [signature]
        functions = [each for each in declared_in(options) if is_function(each.symbol)]
        return self.choose(functions, file, call) if len(functions) > 1 else functions

    def run_by(self, file: File, call: Expr) -> list[Found]:
        """Finds the functions that this call runs."""
        return [each for callee in self._types.of(file, call.of) for each in self.callees(callee, file, call)]

    def effect(self, symbol: Symbol) -> Effect:
        """Says what its decorators make of a function or a class."""
        return self._plugins.effect(symbol)

    # Arguments

    def parameters(self, function: Symbol) -> list[Binding]:
        """Lists a function's parameters, or those that a class with no constructor takes."""
        is_class = function.binding.kind is Kind.CLASS
        implied = self._memory.rules_of(function.file).implied_parameters(function) if is_class else None
        return implied or [function.file.facts.bindings[each] for each in function.binding.parameters]

    def match(self, function: Symbol, file: File, call: Expr) -> ArgumentMatch:
        """Gives the call's arguments to the function's parameters."""
        return self._rules.match_arguments(function, self.parameters(function), file, call)

    def expected(self, function: Found, parameter: Binding) -> Values:
        """Gives the type that each argument for this parameter must have."""
        declared = substituted(self._types.instance(function.symbol.file, parameter.type), function.substitution)
        if not parameter.has(Flag.REST):
            return declared
        return union(each.args[0] if isinstance(each, Object) and each.args else ANYTHING for each in declared)

    def expected_of(self, file: File, call: Expr, argument: int) -> Iterator[tuple[Found, Value]]:
        """Gives each function that the call runs, with each type that it takes for this argument."""
        for function in self.run_by(file, call):
            pairs = self.match(function.symbol, file, call).pairs
            for type_ in union(self.expected(function, it) for it, each in pairs if each == argument):
                yield function, type_

    def choose(self, overloads: Sequence[Found], file: File, call: Expr) -> list[Found]:
        """Keeps the overloads that a call can mean. Of a function's signatures, the first that surely fits wins."""
        if (chosen := self._rules.choose(overloads, file, call)) is not None:
            return chosen
        fitting: list[Found] = []
        for option in (each for each in overloads if each.symbol.binding.has(Flag.SIGNATURE)):
            pairs, faults = self.match(option.symbol, file, call)
            verdicts = [self.accepts(self.expected(option, it), self._types.of(file, each)) for it, each in pairs]
            if not faults and False not in verdicts:
                if all(verdicts) and not fitting:
                    return [option]
                fitting.append(option)
        return fitting or list(overloads)

    def accepts(self, expected: Values, actual: Values) -> bool | None:
        """Whether a parameter of the expected type takes an argument. None means that this is not known."""
        return self._rules.refine_acceptance(expected, actual, self.are_assignable(expected, actual))

    def are_assignable(self, expected: Values, actual: Values) -> bool | None:
        """Whether each alternative of the argument is one of the expected types, which usually decides `accepts`."""
        if any(isinstance(each, TypeVariable) for each in expected):
            return True
        if not is_known(expected) or not is_known(actual):
            return None
        verdicts = set()
        for value in self._types.concrete(actual):
            each = [self._rules.refine_assignability(value, it, self._is_a(value, it)) for it in expected]
            verdicts.add(True if True in each else None if None in each else False)
        return verdicts.pop() if len(verdicts) == 1 else None

    def _is_a(self, value: Value, wider: Value) -> bool | None:
        if isinstance(value, Object) and isinstance(wider, Object) and value.level == wider.level:
            verdict = self._members.is_subtype(value.symbol, wider)
            is_open = any(isinstance(each, Foreign) for each in self._members.lineage(value))
            return None if not verdict and (is_open or wider.symbol.binding.has(Flag.INTERFACE)) else verdict
        return True if isinstance(value, Foreign) and isinstance(wider, Foreign) and value.name == wider.name else None

    # Results

    def result(self, callee: Value, file: File, call: Expr) -> Values:
        """Gives the value of a call of this callee."""
        for source in (self._plugins, self._rules):
            if (values := source.result(callee, file, call)) is not None:
                return values
        if isinstance(callee, Foreign):
            return shifted((callee,), -1) if call.op is Op.NEW else ANYTHING
        if isinstance(callee, TypeVariable) and callee.level:
            return shifted((callee,), -1)
        if isinstance(callee, Object) and callee.level:
            parameters = [] if callee.args else self._types.parameters(callee.symbol)
            if parameters and (constructors := self.callees(callee, file, call)):
                inferred = dict(self.infer(constructors[0], file, call))
                callee = replace(callee, args=tuple(inferred.get(it, ANYTHING) for it in parameters))
            return shifted((callee,), -1)
        found = []
        for each in self.callees(callee, file, call):
            returned = self.returned(each)
            is_generic = each.symbol.binding.type_parameters or variables_in(returned)
            found.append(substituted(returned, self.infer(each, file, call)) if is_generic else returned)
        return union(found) if found else ANYTHING

    def returned(self, function: Found) -> Values:
        """Gives what a function returns, with its own type parameters still open."""
        values = substituted(self._types.as_written(function.symbol), function.substitution)
        return self._memory.rules_of(function.symbol.file).refine_returned(function, values)

    def item(self, container: Value, position: int, file: File, index: Expr | None = None) -> Values:
        """Gives `container[index]`, or with no `index` the item that unpacking finds at this position."""
        if (values := self._rules.item(container, position, file, index)) is not None:
            return values
        if isinstance(container, Object) and built_in_name(container) == "tuple" and container.args:
            return container.args[position] if 0 <= position < len(container.args) else union(container.args)
        methods = self._members.read(container, self._rules.index_method, file) or ANYTHING
        return union(self.result(each, file, index or Expr(Op.CALL, args=(UNKNOWN,))) for each in methods)

    def lambda_parameter(self, file: File, call: Expr, argument: int, position: int) -> Values:
        """Gives the type of a parameter of the lambda that is this argument of the call."""
        if self._rules.lambda_receiver(file, call, argument):
            return ANYTHING
        found = []
        for function, type_ in self.expected_of(file, call, argument):
            signature = self._rules.signature(type_)
            if signature and position < len(parameters := self.parameters(signature.symbol)):
                declared = self.expected(signature, parameters[position])
                found.append(substituted(declared, self.infer(function, file, call, argument)))
        return union(found) or ANYTHING

    # Type parameters

    def infer(self, function: Found, file: File, call: Expr, skipped: int = NONE) -> Substitution:
        """Works out a function's type parameters from the arguments, without the lambdas from `skipped` on."""
        if (substitution := self._rules.infer(function, file, call, skipped)) is not None:
            return substitution
        inferred: dict[Symbol, Values] = {}
        for parameter, argument in self.match(function.symbol, file, call).pairs:
            is_skipped = NONE < skipped <= argument and file.facts.exprs[argument].op is Op.DEFINED
            if parameter.type != NONE and not is_skipped:
                self.unify(self.expected(function, parameter), self._types.of(file, argument), inferred, file)
        own = set(self._types.parameters(function.symbol))
        arguments = (values for it, values in function.substitution if it.binding.kind is Kind.TYPE_PARAMETER)
        fixed = {symbol for values in arguments for symbol in variables_in(values)} - own
        return tuple(each for each in inferred.items() if each[0] not in fixed)

    def unify(
        self, pattern: Values, actual: Values, inferred: dict[Symbol, Values], file: File, depth: int = 0
    ) -> None:
        """Adds to `inferred` what the type parameters in a declared type must be, for it to be the actual type."""
        if depth > _DEEPEST_PATTERN:
            return
        for inner in self._rules.also_unified(pattern, actual, file, depth):
            self.unify(*inner, inferred, file, depth + 1)
        before = len(inferred)
        for inner in self._inner_pairs(pattern, actual, file):
            self.unify(*inner, inferred, file, depth + 1)
        if actual and len(inferred) == before:
            for each in pattern:
                if isinstance(each, TypeVariable) and each.symbol.binding.kind is Kind.TYPE_PARAMETER:
                    inferred.setdefault(each.symbol, shifted(actual, -each.level))

    def _inner_pairs(self, pattern: Values, actual: Values, file: File) -> Iterator[tuple[Values, Values]]:
        """Pairs the results of two function types, and the type arguments of two generic types."""
        for each in pattern:
            if any(isinstance(it, Function) for it in actual) and (expected := self._rules.signature(each)):
                yield self.returned(expected), union(self.result(it, file, Expr(Op.CALL)) for it in actual)
            elif isinstance(each, Object) and each.args:
                for ancestor in self._members.seen_as(actual, each.symbol):
                    yield from zip(each.args, ancestor.args, strict=False)
