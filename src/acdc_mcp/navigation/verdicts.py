"""Whether a reference means one of the definitions that were asked about: the words certain and possible."""

from collections.abc import Sequence
from enum import IntEnum

from acdc_mcp.facts.model import NONE, NOTHING, Expr, Flag, Kind, Op, Use
from acdc_mcp.memoized import memoized
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.semantics.values import (
    UNSURE,
    Foreign,
    Found,
    Object,
    Resolution,
    Symbol,
    TypeVariable,
    Value,
    Values,
    classes_around,
    erased,
    is_own,
)


class Verdict(IntEnum):
    THROUGH_COMMON_TYPE = -1
    """Possible, but only through an outside type that its class never names, as Go's `error` or Java's `Object`."""
    NAMESAKE = 0
    """It has the same name, and means something else."""
    POSSIBLE = 1
    """The receiver's type is unknown, or the name could not be followed."""
    AMONG_OTHERS = 2
    """Possible: it is one of several definitions that the line can mean."""
    THROUGH_SUPERTYPE = 3
    """Possible: it overrides the one that the line means."""
    CERTAIN = 4


class Judge:
    def __init__(
        self, resolvers: Resolvers, symbols: Sequence[Symbol], foreign: str = "", heir: Symbol | None = None
    ) -> None:
        """With no symbols, what was asked about has no facts, or has the full name `foreign` and no source here.

        `heir` is the class through which an inherited member was asked about. Only what can be one of those counts.
        """
        self._resolvers, self._symbols, self._foreign, self._heir = resolvers, symbols, foreign, heir
        self._wanted = {resolvers(each.file).names.identity(each) for each in symbols}
        self._names = {each.binding.name for each in symbols}
        self._owners: dict[Symbol, Symbol] = {}
        for each in symbols:
            members = resolvers(each.file).members
            if not members.is_constructor(each) and (owner := members.owner(each)):
                self._owners[each] = owner
        self._has_others = len(self._owners) < len(set(symbols)) or not symbols

    @memoized
    def _has_members(self) -> bool:
        """Whether something that is wanted can stand after a dot."""
        reachable = (it in self._owners or self._resolvers(it.file).rules.escapes(it) for it in self._symbols)
        return not self._symbols or any(reachable)

    def is_reached_by(self, resolution: Resolution) -> bool:
        if self._foreign and isinstance(resolution.end, Foreign):
            return resolution.end.name == self._foreign
        for each in resolution.symbols:
            if each.binding.name in self._names and self._resolvers(each.file).names.identity(each) in self._wanted:
                return True
        return False

    def verdict(self, file: File, number: int) -> Verdict:
        return self.weigh(file, file.facts.exprs[number], self._resolvers(file).names.resolve(file, number))

    @memoized
    def verdicts(self, file: File, name: str) -> dict[int, Verdict]:
        """Judges each reference of this name, apart from a module's in an import."""
        numbers = file.header.references.get(name, ())
        return {each: self.verdict(file, each) for each in numbers if file.facts.exprs[each].op is not Op.MODULE}

    def weigh(self, file: File, expr: Expr, resolutions: Sequence[Resolution]) -> Verdict:
        """Judges a reference that has these resolutions."""
        others = [each for each in resolutions if not self.is_reached_by(each)]
        if len(others) < len(resolutions):
            is_sure = all(_is_negligible(each, expr) for each in others) and not file.facts.is_unread(expr.at)
            return min(Verdict.CERTAIN if is_sure else Verdict.AMONG_OTHERS, self._as_heir(file, expr))
        if self._resolvers(file).rules.is_class_private(expr.name) and not self._has_others:
            return Verdict.NAMESAKE
        ends = [each.end.symbol for each in resolutions if isinstance(each.end, Found)]
        if self._owners and (verdict := self._dispatch(file, expr, ends)):
            return verdict
        if ends and any(self._resolvers(it.file).rules.may_implement(it, end) for end in ends for it in self._symbols):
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
        return self._has_members() or expr.use is not Use.CALL

    def _receivers(self, file: File, expr: Expr) -> Values:
        """Gives what stands before a member's dot, or for a bare name the classes whose member it can be."""
        resolver = self._resolvers(file)
        if expr.op is Op.NAME and resolver.rules.sees_members:
            return tuple(map(TypeVariable, classes_around(file, expr.scope)))
        return resolver.types.of(file, expr.of) if expr.op is Op.MEMBER else ()

    def _as_heir(self, file: File, expr: Expr) -> Verdict:
        """Says how surely the receiver is of the class through which the member was asked about."""
        if not self._heir or not (receivers := self._receivers(file, expr)):
            return Verdict.CERTAIN
        resolver, verdicts = self._resolvers(file), set()
        for each in resolver.types.concrete(receivers):
            if not isinstance(each, Object):
                verdicts.add(Verdict.POSSIBLE)
            elif resolver.members.derives(each.symbol, Object(self._heir)):
                verdicts.add(Verdict.CERTAIN)
            elif any(map(_may_be_subtype, receivers)) and resolver.members.derives(self._heir, each):
                verdicts.add(Verdict.THROUGH_SUPERTYPE)
            else:
                verdicts.add(Verdict.NAMESAKE)
        return max(verdicts) if len(verdicts) == 1 or expr.op is Op.NAME else Verdict.AMONG_OTHERS

    def _dispatch(self, file: File, expr: Expr, ends: Sequence[Symbol]) -> Verdict:
        """Says whether the receiver's type is one that an instance of a wanted member's class can be held as."""
        resolver, best = self._resolvers(file), Verdict.NAMESAKE
        if expr.op is Op.NAME and not any(map(resolver.members.owner, ends)):
            return best
        for wider in resolver.types.concrete(tuple(filter(_may_be_subtype, self._receivers(file, expr)))):
            for member, owner in self._owners.items():
                is_named = member.binding.name == expr.name
                if is_named and isinstance(wider, (Object, Foreign)) and self._may_run(member, wider, ends):
                    if is_own(wider) or self._resolvers(member.file).members.derives(owner, wider) is not False:
                        return Verdict.THROUGH_SUPERTYPE
                    best = Verdict.THROUGH_COMMON_TYPE
        return best

    def _may_run(self, member: Symbol, wider: Object | Foreign, ends: Sequence[Symbol]) -> bool:
        """Whether a call on the wider type, which resolves to these ends, can run the member in their place."""
        resolver, owner = self._resolvers(member.file), self._owners[member]
        if erased(wider) == owner or (member.binding.has(Flag.STATIC) and not resolver.rules.modules_are_values):
            return False
        if ends and not any(resolver.rules.overrides(member, each) for each in ends):
            return False
        is_subtype = resolver.members.is_subtype(self._heir or owner, wider)
        is_interface = isinstance(wider, Object) and wider.symbol.binding.has(Flag.INTERFACE)
        return is_interface if is_subtype is None else is_subtype


def _may_be_subtype(receiver: Value) -> bool:
    """A class that is named, and `super`, are exactly what they say."""
    if isinstance(receiver, Object):
        return receiver.level == 0 and not receiver.is_super
    return isinstance(receiver, TypeVariable) or (isinstance(receiver, Foreign) and receiver.level == 0)


def _is_negligible(resolution: Resolution, expr: Expr) -> bool:
    """A null that stands in for a failed import leaves no doubt, nor does a subclass's write to the same attribute."""
    if not isinstance(resolution.end, Found) or resolution.end.symbol.binding.kind is not Kind.VARIABLE:
        return False
    binding = resolution.end.symbol.binding
    is_same_attribute = expr.op is Op.MEMBER and expr.use is not Use.CALL and bool(resolution.end.substitution)
    return binding.type == NONE and (binding.value == NOTHING or is_same_attribute)
