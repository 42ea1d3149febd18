"""Which of several Java methods a call means, by the three phases of the language's specification (15.12.2).

A verdict is True, False, or None where a type is not known. A method is dropped only for a sure reason.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from acdc_mcp.facts.model import Expr, Flag, Kind
from acdc_mcp.memoized import memoized
from acdc_mcp.semantics.project import BUILT_IN, File
from acdc_mcp.semantics.resolver import LanguageRules
from acdc_mcp.semantics.values import (
    UNSURE,
    Foreign,
    Found,
    Function,
    Object,
    TypeVariable,
    Value,
    Values,
    is_own,
    substituted,
)

_NUMBERS = ["byte", "short", "char", "int", "long", "float", "double"]
"""Each of these widens to those after it, except to `char`."""
PRIMITIVES = {each: each.title() for each in (*_NUMBERS, "boolean")} | {"char": "Character", "int": "Integer"}
"""It maps each primitive type to the class that boxes it."""
_UNBOXED = {box: primitive for primitive, box in PRIMITIVES.items()}
_PHASES = ((False, False), (True, False), (True, True))
"""Each phase says whether arguments may be boxed, and whether the last parameter may take several."""


class _Candidate(NamedTuple):
    method: Found
    types: list[Value]
    verdicts: list[bool | None]
    """`types` has the type that each argument must have, and this says whether it has."""


class Overloads:
    def __init__(self, rules: LanguageRules) -> None:
        self._rules = rules

    @memoized
    def _types(self, method: Found) -> list[Value]:
        """A method's own type parameters count as their bounds."""
        rules, file = self._rules, method.symbol.file
        own = [(it, rules.types.concrete((TypeVariable(it),))[:1]) for it in rules.types.parameters(method.symbol)]
        types = (rules.types.instance(file, each.type) for each in rules.calls.parameters(method.symbol))
        declared = (substituted(each, (*method.substitution, *own)) for each in types)
        return [each[0] if len(each) == 1 else UNSURE for each in declared]

    def is_same(self, above: Found, below: Found) -> bool:
        """Whether a supertype's method has the parameters of a subtype's, so that the second overrides it."""
        first, second = above.symbol.binding, below.symbol.binding
        if first.kind is not Kind.FUNCTION or second.kind is not Kind.FUNCTION:
            return False
        if len(first.parameters) != len(second.parameters):
            return False
        pairs = zip(self._types(above), self._types(below), strict=True)
        differing = [pair for pair in pairs if self._erased(pair[0]) != self._erased(pair[1])]
        return all(UNSURE in pair and second.has(Flag.OVERRIDE) for pair in differing)

    def _erased(self, type_: Value) -> object:
        type_ = self._rules.types.concrete((type_,))[0]
        if isinstance(type_, Object):
            return (type_.symbol, self._erased(type_.args[0][0])) if is_array(type_) else type_.symbol
        return type_.name.rpartition(".")[2] if isinstance(type_, Foreign) else type_  # a wildcard hides its package

    def boxed(self, values: Values) -> Values:
        box = self._rules.names.builtin
        return tuple(box(PRIMITIVES[primitive_of(each)])[0] if _is_primitive(each) else each for each in values)

    def applicable(self, options: Sequence[Found], file: File, call: Expr, *, has_unread: bool = False) -> list[Found]:
        """The code is taken to compile, so a last candidate is not checked, unless an unread class may have others."""
        count, found = len(call.args), list[Found]()
        options = [each for each in options if _can_take(each, count)]
        if len(options) < 2 and not has_unread:
            return list(options)
        arguments = [self._rules.types.of(file, each) for each in call.args]
        for may_box, is_spread in _PHASES:
            left = []
            for option in options:
                if (types := self._taking(option, count, is_spread=is_spread)) is not None:
                    verdicts = [self.accepts(*pair, may_box) for pair in zip(types, arguments, strict=True)]
                    if False not in verdicts:
                        left.append(_Candidate(option, types, verdicts))
            found += [it.method for it in left if not any(self._beats(other, it, arguments) for other in left)]
            if any(all(each.verdicts) for each in left):
                break
        return list(dict.fromkeys(found))

    def _taking(self, method: Found, count: int, *, is_spread: bool) -> list[Value] | None:
        """The type that each of so many arguments must have."""
        declared = len(method.symbol.binding.parameters)
        if not is_spread:
            return self._types(method) if declared == count else None
        if not _is_variadic(method):
            return None
        *fixed, last = self._types(method)
        return fixed + [last.args[0][0] if isinstance(last, Object) else UNSURE] * (count - len(fixed))

    def _beats(self, one: _Candidate, other: _Candidate, arguments: list[Values]) -> bool:
        """Whether the other cannot be the most specific: if it takes the arguments, this one does so better."""
        if not arguments and one != other and _is_variadic(one.method):
            return bool(self._converts(self._types(one.method)[-1], self._types(other.method)[-1], False))
        places = zip(one.types, other.types, one.verdicts, arguments, strict=True)
        differing = [each for each in places if self._erased(each[0]) != self._erased(each[1]) or each[0] == UNSURE]
        is_applicable = all(verdict for _, _, verdict, _ in differing)
        return is_applicable and any(self._is_better(ours, theirs, it) for ours, theirs, _, it in differing)

    def _is_better(self, ours: Value, theirs: Value, argument: Values) -> bool:
        if [self._erased(ours)] == [*map(self._erased, argument)] or self._converts(ours, theirs, False):
            return True
        # For `() -> f()`, an interface that takes the result wins over one that drops it.
        first, second = self._rules.signature(ours), self._rules.signature(theirs)
        if not (first and second and argument and isinstance(argument[0], Function)) or first.symbol.binding.parameters:
            return False
        result = self._rules.calls.returned(argument[0].options[0])
        has_result = UNSURE not in result and result != self._rules.names.builtin("void")
        return has_result and self._is_void(second) and not self._is_void(first)

    def _is_void(self, method: Found) -> bool:
        return method.symbol.file.facts.exprs[method.symbol.binding.type].name == "void"

    def accepts(self, wanted: Value, argument: Values, may_box: bool) -> bool | None:
        if not argument:
            return not _is_primitive(wanted)
        if len(argument) > 1 and all(map(primitive_of, argument)):  # `a ? 1 : 2.0` is a double
            argument = (max(argument, key=lambda each: list(PRIMITIVES).index(primitive_of(each))),)
        return _all(self._converts(each, wanted, may_box) for each in argument)

    @memoized
    def _converts(self, actual: Value, wanted: Value, may_box: bool) -> bool | None:
        if isinstance(actual, Function):
            return self._takes_lambda(wanted, actual.options[0])
        if actual == wanted != UNSURE:
            return True
        is_variable, wanted = isinstance(wanted, TypeVariable), self._rules.types.concrete((wanted,))[0]
        is_object = self._erased(wanted) == self._erased(self._rules.names.builtin("Object")[0])
        if UNSURE in (actual, wanted) or _is_foreign_result(actual):
            if isinstance(actual, Foreign) and actual.name == "number()" and wanted != UNSURE:
                return _all([None if _is_primitive(wanted) or may_box else False, self._could_hold_number(wanted)])
            return True if is_object and may_box else None
        if _is_primitive(wanted):
            primitive = primitive_of(actual) if may_box or _is_primitive(actual) else ""
            return bool(primitive) and _widens(primitive, primitive_of(wanted))
        if _is_primitive(actual):
            return may_box and self._converts(self.boxed((actual,))[0], wanted, False)
        if is_object:
            return None if is_variable and not isinstance(actual, TypeVariable) else True
        verdicts = [self._is_subtype(each, wanted) for each in self._rules.types.concrete((actual,))]
        return True if True in verdicts else None if None in verdicts else False

    def _could_hold_number(self, wanted: Value) -> bool:
        numbers = (self._rules.names.builtin(each)[0] for each in _NUMBERS)
        return any(self._converts(each, wanted, True) is not False for each in numbers)

    def _is_subtype(self, actual: Value, wanted: Value) -> bool | None:
        if isinstance(actual, Object) and isinstance(wanted, Object) and is_array(actual):
            if not is_array(wanted):
                return wanted.symbol.binding.name in ("Serializable", "Cloneable")
            first, second = actual.args[0][0], wanted.args[0][0]
            has_primitives = _is_primitive(first) or _is_primitive(second)
            return first == second if has_primitives else self._converts(first, second, False)
        lineage = self._rules.members.lineage(actual) if isinstance(actual, Object) else (actual,)
        if any(self._erased(each) == self._erased(wanted) for each in lineage):
            return True
        if UNSURE in lineage:
            return None
        if isinstance(wanted, Object) and (wanted.symbol.binding.has(Flag.FINAL) or is_own(wanted)):
            return False
        is_whole = isinstance(actual, Object) and not is_own(actual) and actual.symbol.binding.has(Flag.FINAL)
        may_have_more = isinstance(wanted, Foreign) and not is_whole and any(map(_is_sketch, lineage))
        return None if may_have_more or any(isinstance(each, Foreign) for each in lineage) else False

    def _takes_lambda(self, wanted: Value, lambda_: Found) -> bool | None:
        method, binding = self._rules.signature(wanted), lambda_.symbol.binding
        if not method:
            is_interface = isinstance(wanted, Object) and wanted.symbol.binding.has(Flag.INTERFACE)
            lineage = self._rules.members.lineage(wanted) if isinstance(wanted, Object) and is_interface else (wanted,)
            return False if all(isinstance(each, Object) or _is_primitive(each) for each in lineage) else None
        if binding.has(Flag.ANY_ARITY):
            return None
        is_wrong_shape = binding.has(Flag.GIVES_VALUE if self._is_void(method) else Flag.GIVES_NOTHING)
        return len(binding.parameters) == len(method.symbol.binding.parameters) and not is_wrong_shape


def _is_foreign_result(value: Value) -> bool:
    """It is what some foreign method or field gives, and may be of any type but one of ours."""
    return isinstance(value, Foreign) and (value.level > 0 or "()" in value.name)


def primitive_of(value: Value) -> str:
    """The primitive type that it is or boxes, if any."""
    if isinstance(value, Object):
        return _UNBOXED.get(value.symbol.binding.name, "") if not is_own(value) else ""
    return value.name if isinstance(value, Foreign) and value.name in PRIMITIVES else ""


def _is_primitive(value: Value) -> bool:
    return isinstance(value, Foreign) and value.name in PRIMITIVES


def _is_sketch(type_: Value) -> bool:
    """Whether it is a type of the prelude that may have supertypes which are not listed there."""
    if not isinstance(type_, Object) or type_.symbol.file.source != BUILT_IN:
        return False
    return not type_.symbol.binding.has(Flag.FINAL) and type_.symbol.binding.name != "Object"


def _widens(narrow: str, wide: str) -> bool:
    are_numbers = narrow in _NUMBERS and wide in _NUMBERS and wide != "char"
    return narrow == wide or (are_numbers and _NUMBERS.index(narrow) < _NUMBERS.index(wide))


def is_array(type_: Value) -> bool:
    return isinstance(type_, Object) and type_.symbol.binding.name == "Array__" and bool(type_.args)


def _is_variadic(method: Found) -> bool:
    parameters = method.symbol.binding.parameters
    return bool(parameters) and method.symbol.file.facts.bindings[parameters[-1]].has(Flag.REST)


def _can_take(method: Found, count: int) -> bool:
    declared = len(method.symbol.binding.parameters)
    return count >= declared - 1 if _is_variadic(method) else count == declared


def _all(verdicts: Iterable[bool | None]) -> bool | None:
    found = list(verdicts)
    return False if False in found else None if None in found else True
