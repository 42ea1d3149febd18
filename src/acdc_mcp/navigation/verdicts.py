"""Whether a reference means one of the definitions that were asked about: the words certain and possible."""

from collections.abc import Sequence
from enum import IntEnum

from acdc_mcp.facts.model import NONE, NOTHING, Expr, Flag, Kind, Op, Use
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.resolver import Resolver, Resolvers
from acdc_mcp.semantics.values import UNSURE, Foreign, Found, Object, Resolution, Symbol, TypeVariable, Value, Values


class Verdict(IntEnum):
    NAMESAKE = 0
    POSSIBLE = 1
    """The receiver's type is unknown, or the name could not be followed."""
    AMONG_OTHERS = 2
    """Possible: it is one of several definitions that the line can mean."""
    THROUGH_SUPERTYPE = 3
    """Possible: it overrides the one that the line means."""
    CERTAIN = 4


class Judge:
    def __init__(self, resolvers: Resolvers, symbols: Sequence[Symbol], foreign: str = "") -> None:
        """With no symbols, what was asked about has no facts, or has the full name `foreign` and no source here."""
        self._resolvers, self._symbols, self._foreign = resolvers, symbols, foreign
        self._wanted = {resolvers(each.file).names.identity(each) for each in symbols}
        owners = {each: resolvers(each.file).members.owner(each) for each in symbols}
        self._members = {
            each: owner
            for each, owner in owners.items()
            if owner and not resolvers(each.file).members.is_constructor(each)
        }
        self._has_others = len(self._members) < len(owners) or not symbols
        self._has_members = not symbols or any(
            it in self._members or resolvers(it.file).rules.escapes(it) for it in symbols
        )

    def is_reached_by(self, resolution: Resolution) -> bool:
        if self._foreign and isinstance(resolution.end, Foreign):
            return resolution.end.name == self._foreign
        return any(self._resolvers(each.file).names.identity(each) in self._wanted for each in resolution.symbols)

    def verdict(self, file: File, number: int) -> Verdict:
        resolver, expr = self._resolvers(file), file.facts.exprs[number]
        resolutions = resolver.names.resolve(file, number)
        others = [each for each in resolutions if not self.is_reached_by(each)]
        if len(others) < len(resolutions):
            is_sure = all(_is_no_rival(each, expr) for each in others) and not file.facts.is_unread(expr.at)
            return Verdict.CERTAIN if is_sure else Verdict.AMONG_OTHERS
        if self._members and self._may_dispatch(resolver, file, expr, resolutions):
            return Verdict.THROUGH_SUPERTYPE
        ends = (each.end.symbol for each in resolutions if isinstance(each.end, Found))
        if any(self._resolvers(it.file).rules.may_implement(it, end) for end in ends for it in self._symbols):
            return Verdict.THROUGH_SUPERTYPE
        if file.facts.is_unread(expr.at):
            return Verdict.POSSIBLE
        # A foreign name may still be what was asked about, if that has no facts or not all files are here.
        doubts_foreign = not (self._wanted or self._foreign) or file.project.is_partial(file.source)
        is_open = [it for it in resolutions if it.end == UNSURE or (doubts_foreign and isinstance(it.end, Foreign))]
        if (is_open or not resolutions) and self._could_be_spelled(file, expr, any(it.aliases for it in is_open)):
            return Verdict.POSSIBLE
        return Verdict.NAMESAKE

    def _could_be_spelled(self, file: File, expr: Expr, is_aliased: bool) -> bool:
        resolver = self._resolvers(file)
        answers = {self._resolvers(each.file).rules.could_mean(each, file, expr) for each in self._symbols}
        if answers and None not in answers:
            return is_aliased or True in answers
        if is_aliased or expr.use is Use.IMPORT:
            return self._has_others or expr.use is not Use.IMPORT or not resolver.rules.modules_are_values
        if expr.op is Op.NAME:
            return self._has_others or resolver.rules.sees_members
        return self._has_members or expr.use is not Use.CALL

    def _may_dispatch(self, resolver: Resolver, file: File, expr: Expr, resolutions: Sequence[Resolution]) -> bool:
        """Whether the receiver's type is one that an instance of a wanted member's class can be held as."""
        ends = [each.end.symbol for each in resolutions if isinstance(each.end, Found)]
        receivers: Values = resolver.types.of(file, expr.of) if expr.op is Op.MEMBER else ()
        if expr.op is Op.NAME and resolver.rules.sees_members and any(map(resolver.members.owner, ends)):
            around = (Symbol(file, each) for each in file.facts.bindings_around(expr.scope))
            receivers = tuple(TypeVariable(each) for each in around if each.binding.kind is Kind.CLASS)
        for wider in resolver.types.concrete(tuple(filter(_may_be_subtype, receivers))):
            for member, owner in self._members.items() if isinstance(wider, Object | Foreign) else ():
                rules = self._resolvers(member.file)
                if (isinstance(wider, Object) and wider.symbol == owner) or member.binding.name != expr.name:
                    continue
                is_static = member.binding.has(Flag.STATIC) and not rules.rules.modules_are_values
                overrides = not is_static and (not ends or any(rules.rules.overrides(member, each) for each in ends))
                if overrides and isinstance(wider, Object | Foreign):
                    is_subtype = rules.members.is_subtype(owner, wider)
                    is_interface = isinstance(wider, Object) and wider.symbol.binding.has(Flag.INTERFACE)
                    if is_subtype or (is_subtype is None and is_interface):
                        return True
        return False


def _may_be_subtype(receiver: Value) -> bool:
    """A class that is named, and `super`, are exactly what they say."""
    if isinstance(receiver, Object):
        return receiver.level == 0 and not receiver.is_super
    return isinstance(receiver, TypeVariable) or (isinstance(receiver, Foreign) and receiver.level == 0)


def _is_no_rival(resolution: Resolution, expr: Expr) -> bool:
    """The null that stands in for a failed import is none, nor is a subclass's assignment to the same attribute."""
    if not isinstance(resolution.end, Found) or resolution.end.symbol.binding.kind is not Kind.VARIABLE:
        return False
    binding = resolution.end.symbol.binding
    is_same_attribute = expr.op is Op.MEMBER and expr.use is not Use.CALL and bool(resolution.end.substitution)
    return binding.type == NONE and (binding.value == NOTHING or is_same_attribute)
