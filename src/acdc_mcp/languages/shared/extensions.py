"""What C# and Kotlin share: members that need no receiver, overloads with optional parameters, and extensions."""

from collections.abc import Sequence

from acdc_mcp.facts.model import CONSTRUCTOR, NONE, Expr, Flag, Kind, Op, Use
from acdc_mcp.languages.shared.namespaces import NamespaceRules
from acdc_mcp.semantics.project import BUILT_IN, File
from acdc_mcp.semantics.values import (
    ANYTHING,
    UNSURE,
    Foreign,
    Found,
    Function,
    Object,
    Referent,
    Referents,
    Resolution,
    Symbol,
    TypeVariable,
    Value,
    Values,
    classes_around,
    declared_in,
    erased,
    is_own,
)


class ExtensionRules(NamespaceRules):
    constructor = CONSTRUCTOR
    sees_members = True
    has_overloads = True
    final_types: tuple[str, ...] = ()
    """Built-in types that hold no value of another type."""

    def outermost_name(self, file: File, scope: int, name: str, use: Use) -> Referents:
        """Finds a name that no block, function or class around the scope has."""
        raise NotImplementedError

    def extensions(self, file: File, name: str) -> list[Symbol]:
        """Finds the extensions of this name that the file can call."""
        raise NotImplementedError

    def implicit_receivers(self, file: File, scope: int) -> Values:
        """Gives the objects whose members need no receiver because of this one scope."""
        return (TypeVariable(Symbol(file, file.facts.scopes[scope].binding)),) if file.is_class_body(scope) else ()

    # Names and members

    def look_up(self, file: File, scope: int, name: str, use: Use, at: int) -> Referents:
        """An unknown receiver may have the name too. A foreign ancestor seldom has one that is ours as well."""
        start, doubts, is_type = scope, list[Referent](), use in (Use.TYPE, Use.SUPERTYPE, Use.IMPORT)
        while scope != NONE:
            is_class = file.is_class_body(scope)
            found = [] if is_class else declared_in(self.names.in_scope(file, scope, name, use, at))
            found = [it for it in found if not self._is_outermost(it.symbol)]
            if found and use is Use.CALL and self._are_plain_values(found):
                doubts += found
            elif found:
                return found
            receivers = self.implicit_receivers(file, scope) if is_class or not is_type else ()
            for receiver in receivers:
                members = self.members.find(receiver, name, use, file)
                found = declared_in(members)
                if isinstance(receiver, TypeVariable):
                    found = [each for each in found if self.members.is_inherited(each.symbol, receiver.symbol)]
                elif any(_is_out_of_sight(each.symbol, file, start) for each in found):
                    continue
                if found and not (use is Use.CALL and self._are_plain_values(found)):
                    return [*members, *(ANYTHING if UNSURE in doubts else ())]
                if not is_type:
                    doubts += members
            scope = file.facts.scopes[scope].parent
        outer = self.outermost_name(file, start, name, use)
        if declared_in(outer) or declared_in(doubts):
            return outer if declared_in(outer) else declared_in(doubts)
        is_partial = any(file.facts.bindings[each].has(Flag.OPEN) for each in file.facts.bindings_around(start))
        may_be_member = use is Use.READ and (doubts or is_partial)  # one that is inherited or generated
        return ANYTHING if may_be_member or UNSURE in doubts else outer

    def _is_outermost(self, symbol: Symbol) -> bool:
        """Whether it is declared in a namespace, where other files may declare the same name too."""
        is_nested = symbol.binding.scope and not (symbol.container and symbol.container.binding.kind is Kind.NAMESPACE)
        return not is_nested and symbol.file.source != BUILT_IN and symbol in self.declared(symbol.binding.name)

    def _are_plain_values(self, found: Sequence[Found]) -> bool:
        """A variable that holds no function does not hide a function of the same name."""
        are_variables = all(each.symbol.binding.kind is Kind.VARIABLE for each in found)
        return are_variables and not any(isinstance(each, Function) for each in self.types.of_referents(found))

    def from_wildcards(self, file: File, scope: int, name: str, use: Use) -> Referents:
        return ()

    def in_lineage(self, type_: Object, name: str, use: Use, receiver: Value | None) -> Referents:
        return self.members.in_lineage(type_, name, use, receiver)

    def inherited(self, type_: Object, name: str, use: Use, receiver: Value | None) -> Referents:
        """An overridden member is left out. A call prefers a function, and any other use a property."""
        found = self.in_lineage(type_, name, use, receiver)
        kept: list[Found] = []
        for each in declared_in(found):
            above = each.symbol
            if not any(it.symbol.container != above.container and self._hides(it.symbol, above) for it in kept):
                kept.append(each)
        if name == CONSTRUCTOR and not type_.is_super:
            return [each for each in kept if each.symbol.container in self.parts_of(type_.symbol)]
        suiting = [each for each in kept if (each.symbol.binding.kind is Kind.FUNCTION) == (use is Use.CALL)]
        return [*(suiting or kept), *(each for each in found if not isinstance(each, Found))]

    def _hides(self, member: Symbol, inherited: Symbol) -> bool:
        return self.members.is_constructor(member) or self.overrides(member, inherited)

    def overrides(self, member: Symbol, inherited: Symbol) -> bool:
        ours, theirs = self._parameter_types(member), self._parameter_types(inherited)
        is_alike = member.binding.kind is inherited.binding.kind and not inherited.binding.has(Flag.PRIVATE)
        return is_alike and len(ours) == len(theirs) and all(map(_fits_parameter, ours, theirs))

    def _parameter_types(self, function: Symbol) -> list[Values]:
        return [self.types.instance(function.file, each.type) for each in self.calls.parameters(function)]

    def member(self, receiver: Value, name: str, use: Use, file: File) -> Referents:
        found = list(self.members.on_receiver(receiver, name, use, file))
        is_written = use in (Use.CALL, Use.READ, Use.WRITE) and not name.endswith("__")
        if is_written and isinstance(receiver, Object | TypeVariable | Foreign | Function):
            for each in self.extensions(file, name):
                if (is_taken := self._extends(each, receiver, file)) is not False:
                    found += [Found(each)] if is_taken else [Found(each), UNSURE]
        return found

    def _extends(self, extension: Symbol, receiver: Value, file: File) -> bool | None:
        return self.calls.accepts(self._parameter_types(extension)[0], (receiver,))

    def could_mean(self, symbol: Symbol, file: File, expr: Expr) -> bool | None:
        return True if symbol.binding.has(Flag.EXTENSION) or file.language != self.language else None

    # Calls

    def refine_resolutions(self, file: File, expr: Expr, resolutions: list[Resolution]) -> list[Resolution]:
        """A function of ours that fits outweighs a foreign one. If none fits, the call may mean one out of sight."""
        own = [it for it in declared_in(each.end for each in resolutions) if it.symbol.binding.kind is Kind.FUNCTION]
        if own and expr.call != NONE and not any(self._score(it, file, file.facts.exprs[expr.call]) for it in own):
            return [*resolutions, Resolution((), UNSURE)]
        has_own = bool(declared_in(each.end for each in resolutions))
        return [each for each in resolutions if not (has_own and isinstance(each.end, Foreign))]

    def _score(self, function: Found, file: File, call: Expr) -> tuple[bool, int, int] | None:
        """Ranks an overload that fits: is that sure, how many arguments are exact, and are no defaults needed?"""
        pairs, faults = self.calls.match(function.symbol, file, call)
        fixed = [(parameter, each) for parameter, each in pairs if not parameter.has(Flag.REST)]
        types = [(self.calls.expected(function, parameter), self.types.of(file, each)) for parameter, each in fixed]
        verdicts = [self.calls.accepts(*each) for each in types]
        if faults or False in verdicts:
            return None
        exact = sum(_erased(expected) == _erased(actual) and UNSURE not in actual for expected, actual in types)
        is_plain = len(types) == len(function.symbol.binding.parameters)
        return all(verdicts) and len(types) == len(pairs), exact - len(types), is_plain

    def choose(self, options: Sequence[Found], file: File, call: Expr) -> list[Found]:
        """A member that surely fits wins over extensions, and an overload that takes just these types over others."""
        callee = file.facts.exprs[call.of]
        if callee.op is Op.INDEX:
            options = [it for it in options if len(it.symbol.binding.type_parameters) == len(callee.args)] or options
        scores = {each: score for each in options if (score := self._score(each, file, call))}
        if any(score[0] and not each.symbol.binding.has(Flag.EXTENSION) for each, score in scores.items()):
            scores = {each: score for each, score in scores.items() if not each.symbol.binding.has(Flag.EXTENSION)}
        exact = {each: score for each, score in scores.items() if score[0] and score[1] == 0}
        return [each for each in exact if exact[each] == max(exact.values())] or list(scores or options)

    def refine_assignability(self, value: Value, wider: Value, is_assignable: bool | None) -> bool | None:
        if isinstance(value, Function) and isinstance(wider, Function):
            counts = {len(each.options[0].symbol.binding.parameters) for each in (value, wider)}
            return True if len(counts) == 1 else None
        if isinstance(wider, Foreign) and wider.name in self.final_types:
            is_other = isinstance(value, Function) or (is_own(value) and isinstance(value, Object) and not value.level)
            return False if is_other else is_assignable
        if isinstance(wider, Object) and is_own(wider) and isinstance(value, Object | Foreign) and not value.level:
            return self.members.is_subtype(value.symbol, wider) if isinstance(value, Object) else False
        if isinstance(value, Object) and isinstance(wider, Foreign) and not value.level:
            return self.members.is_subtype(value.symbol, wider) or None
        return is_assignable


def _fits_parameter(override: Values, inherited: Values) -> bool:
    return any(isinstance(each, TypeVariable) for each in inherited) or _erased(override) == _erased(inherited)


def _erased(types: Values) -> list[object]:
    """Gives keys that ignore type arguments. That of a function is its number of parameters."""
    return [len(it.options[0].symbol.binding.parameters) if isinstance(it, Function) else erased(it) for it in types]


def _is_out_of_sight(member: Symbol, file: File, scope: int) -> bool:
    """A private member of a lambda's receiver hides no outer name, except in the code of its own class."""
    return member.binding.has(Flag.PRIVATE) and member.container not in classes_around(file, scope)
