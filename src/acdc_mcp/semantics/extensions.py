"""What C# and Kotlin share: members that need no receiver, overloads with optional parameters, and extensions."""

from collections.abc import Iterable, Sequence

from acdc_mcp.facts.common import CONSTRUCTOR, EXTENSION, OPEN
from acdc_mcp.facts.model import NONE, Expr, Flag, Kind, Op, Use
from acdc_mcp.semantics.core import BUILT_IN, Trail
from acdc_mcp.semantics.namespaces import NamespaceResolver
from acdc_mcp.semantics.ownership import is_own
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import (
    ANYTHING,
    UNSURE,
    Foreign,
    Found,
    Function,
    Object,
    Referent,
    Symbol,
    Value,
    Values,
    Variable,
)


class ExtensionResolver(NamespaceResolver):
    constructor = CONSTRUCTOR
    sees_members = True
    has_overloads = True
    final_types: tuple[str, ...] = ()
    """Built-in types that hold no value of another type."""

    def outermost_name(self, file: File, scope: int, name: str, use: Use) -> Sequence[Referent]:
        """A name that no block, function or class around the scope has."""
        raise NotImplementedError

    def extensions(self, file: File, name: str) -> list[Symbol]:
        """Those that the file can call."""
        raise NotImplementedError

    def implicit_receivers(self, file: File, scope: int) -> Values:
        """What this one scope adds to the objects whose members need no receiver."""
        owner = file.facts.scopes[scope].binding
        return (
            (Variable(Symbol(file, owner)),) if owner != NONE and file.facts.bindings[owner].kind is Kind.CLASS else ()
        )

    # Names and members

    def look_up(self, file: File, scope: int, name: str, use: Use, at: int) -> Sequence[Referent]:
        """An unknown receiver may have the name too. A foreign ancestor seldom has one that is ours as well."""
        start, doubts, is_type = scope, list[Referent](), use in (Use.TYPE, Use.SUPERTYPE, Use.IMPORT)
        while scope != NONE:
            owner = file.facts.scopes[scope].binding
            is_class = owner != NONE and file.facts.bindings[owner].kind is Kind.CLASS
            found = [] if is_class else _own(self.in_scope(file, scope, name, use, at))
            found = [it for it in found if not self._is_outermost(it.symbol)]
            if found and use is Use.CALL and self._are_plain_values(found):
                doubts += found
            elif found:
                return found
            for receiver in self.implicit_receivers(file, scope) if is_class or not is_type else ():
                members = self.member(receiver, name, use, file)
                if _own(members) and not (use is Use.CALL and self._are_plain_values(_own(members))):
                    return [*members, *(ANYTHING if UNSURE in doubts else ())]
                doubts += () if is_type else members
            scope = file.facts.scopes[scope].parent
        outer = self.outermost_name(file, start, name, use)
        if _own(outer) or _own(doubts):
            return outer if _own(outer) else _own(doubts)
        is_partial = any(file.facts.bindings[each].has(OPEN) for each in file.facts.bindings_around(start))
        may_be_member = use is Use.READ and (doubts or is_partial)  # one that is inherited or generated
        return ANYTHING if may_be_member or UNSURE in doubts else outer

    def _is_outermost(self, symbol: Symbol) -> bool:
        """Such a name may have other meanings in other files."""
        is_nested = symbol.binding.scope and not (symbol.container and symbol.container.binding.kind is Kind.NAMESPACE)
        return not is_nested and symbol.file.source != BUILT_IN and symbol in self.declared(symbol.binding.name)

    def _are_plain_values(self, found: Sequence[Found]) -> bool:
        """A variable that holds no function does not hide a function of the same name."""
        are_variables = all(each.symbol.binding.kind is Kind.VARIABLE for each in found)
        return are_variables and not any(isinstance(each, Function) for each in self.worth(found))

    def from_wildcards(self, file: File, scope: int, name: str, use: Use) -> Sequence[Referent]:
        return ()

    def inherited(self, type_: Object, name: str, use: Use, receiver: Value | None = None) -> list[Referent]:
        """Without what is overridden. A call means a function if there is one, and any other use a property."""
        found = super().inherited(type_, name, use, receiver)
        kept: list[Found] = []
        for each in _own(found):
            above = each.symbol
            if not any(it.symbol.container != above.container and self._hides(it.symbol, above) for it in kept):
                kept.append(each)
        if name == CONSTRUCTOR and not type_.is_super:
            return [each for each in kept if each.symbol.container in self.parts_of(type_.symbol)]
        suiting = [each for each in kept if (each.symbol.binding.kind is Kind.FUNCTION) == (use is Use.CALL)]
        return [*(suiting or kept), *(each for each in found if not isinstance(each, Found))]

    def _hides(self, member: Symbol, inherited: Symbol) -> bool:
        return self.is_constructor(member) or self.overrides(member, inherited)

    def overrides(self, member: Symbol, inherited: Symbol) -> bool:
        ours, theirs = (
            [self.instance(each.file, it.type) for it in self.parameters(each)] for each in (member, inherited)
        )
        is_open = (any(isinstance(it, Variable) for it in each) for each in theirs)
        agree = (
            free or _erased(one) == _erased(other) for one, other, free in zip(ours, theirs, is_open, strict=False)
        )
        return member.binding.kind is inherited.binding.kind and len(ours) == len(theirs) and all(agree)

    def member(self, receiver: Value, name: str, use: Use, file: File) -> Sequence[Referent]:
        found = list(super().member(receiver, name, use, file))
        if use in (Use.CALL, Use.READ, Use.WRITE) and isinstance(receiver, Object | Variable | Foreign | Function):
            for each in self.extensions(file, name) if not name.endswith("__") else ():
                if (is_taken := self._extends(each, receiver, file)) is not False:
                    found += [Found(each)] if is_taken else [Found(each), UNSURE]
        return found

    def _extends(self, extension: Symbol, receiver: Value, file: File) -> bool | None:
        return self.accepts(self.instance(extension.file, self.parameters(extension)[0].type), (receiver,))

    def could_mean(self, symbol: Symbol, file: File, expr: Expr) -> bool | None:
        return True if symbol.binding.has(EXTENSION) or file.language != self.language else None

    # Calls

    def meaning(self, file: File, number: int) -> list[Trail]:
        """A function of ours that fits outweighs a foreign one. If none fits, the call may mean one out of sight."""
        trails, expr = super().meaning(file, number), file.facts.exprs[number]
        own = [it for it in _own(each.end for each in trails) if it.symbol.binding.kind is Kind.FUNCTION]
        if own and expr.call != NONE and not any(self._score(it, file, file.facts.exprs[expr.call]) for it in own):
            return [*trails, Trail((), UNSURE)]
        has_own = bool(_own(each.end for each in trails))
        return [each for each in trails if not (has_own and isinstance(each.end, Foreign))]

    def worth(self, referents: Sequence[Referent]) -> Values:
        return super().worth(_own(referents) if _own(referents) and UNSURE not in referents else referents)

    def _score(self, function: Found, file: File, call: Expr) -> tuple[bool, int, int] | None:
        """None if the call does not fit. Else whether it surely does, its exact arguments, and how plain the fit is."""
        pairs, faults, _ = self.fit(function.symbol, file, call)
        types = [(self.expected(function, it), self.value(file, each)) for it, each in pairs if not it.has(Flag.REST)]
        verdicts = [self.accepts(*each) for each in types]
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
        if any(score[0] and not each.symbol.binding.has(EXTENSION) for each, score in scores.items()):
            scores = {each: score for each, score in scores.items() if not each.symbol.binding.has(EXTENSION)}
        exact = {each: score for each, score in scores.items() if score[0] and score[1] == 0}
        return [each for each in exact if exact[each] == max(exact.values())] or list(scores or options)

    def _is_a(self, value: Value, wider: Value) -> bool | None:
        if isinstance(value, Function) and isinstance(wider, Function):
            counts = {len(each.options[0].symbol.binding.parameters) for each in (value, wider)}
            return True if len(counts) == 1 else None
        if isinstance(wider, Foreign) and wider.name in self.final_types:
            is_other = isinstance(value, Function) or (is_own(value) and isinstance(value, Object) and not value.level)
            return False if is_other else super()._is_a(value, wider)
        if isinstance(wider, Object) and is_own(wider) and isinstance(value, Object | Foreign) and not value.level:
            return self.is_subtype(value.symbol, wider) if isinstance(value, Object) else False
        if isinstance(value, Object) and isinstance(wider, Foreign) and not value.level:
            return self.is_subtype(value.symbol, wider) or None
        return super()._is_a(value, wider)


def _own(referents: Iterable[Referent]) -> list[Found]:
    return [each for each in referents if isinstance(each, Found)]


def _erased(types: Values) -> list[object]:
    """Without their type arguments. A function counts as its number of parameters."""
    found: list[object] = []
    for each in types:
        if isinstance(each, Function):
            found.append(len(each.options[0].symbol.binding.parameters))
        else:
            found.append(each.symbol if isinstance(each, Object) else each.name if isinstance(each, Foreign) else each)
    return found
