"""One reference of the project's, as it resolves with the old version of a package and with the new."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from acdc_mcp.analysis.checks.contracts import newly_lacking
from acdc_mcp.analysis.checks.meanings import Break, Reason, compare_meanings, fits_of, lost_options, symbols_of
from acdc_mcp.facts.model import Flag, Use
from acdc_mcp.names import Name
from acdc_mcp.navigation.hierarchy import deriving
from acdc_mcp.navigation.subject import full_name
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.semantics.values import Found, Module, Object, Resolution, Symbol, is_function


class Touched(NamedTuple):
    """A line that the upgrade touches, with the definition that it leads to."""

    broken: Break
    symbol: Symbol | None
    """In the old version for a break, and in the new one for a deprecation."""


class UpgradedUse:
    def __init__(self, before: Resolvers, after: Resolvers, olds: Collection[Name], file: File, number: int) -> None:
        """`olds` is the old version, with the package that declares its types."""
        self._before, self._after, self._olds = before, after, olds
        self.file, self.number, self.expr = file, number, file.facts.exprs[number]
        self._now = after.project.counterpart(file) or file
        self._was = before(file).names.resolve(file, number)
        self.homes = [each for resolution in self._was for each in self._old_files(resolution)]
        """The old version's files that it leads through."""

    def _old_files(self, resolution: Resolution) -> list[File]:
        files = [
            *(each.file for each in resolution.symbols),
            *(resolution.end.files if isinstance(resolution.end, Module) else ()),
        ]
        return [each for each in files if each.source in self._olds]

    def subtypes(self) -> list[Symbol]:
        """The project's types that name it as their supertype."""
        return [Symbol(self.file, each) for each in deriving(self.file.facts, self.number)]

    def breaks(self) -> Iterator[Touched]:
        file, now, number = self.file, self._now, self.number
        symbols = [each for resolution in self._was for each in resolution.symbols if each.file.source in self._olds]
        old = symbols[-1] if symbols else None
        name = full_name(old) if old and old.binding.name else self.expr.name
        line = now.line_at(self.expr.at)
        is_doubtful = file.facts.is_unread(self.expr.at) or file.facts.is_guarded(self.expr.at)
        is_sure = all(map(self._old_files, self._was)) and not is_doubtful
        if finding := compare_meanings(self._before, file, number, self._after, now, number):
            # JavaScript takes any arguments, even where the caller is typed.
            is_refused = not (finding.faults and old and old.file.language == "javascript")
            is_certain = is_sure and finding.is_certain and is_refused
            yield Touched(Break(now, line, finding.reason, name, is_certain, finding.faults, finding.detail), old)
        for option, at in lost_options(self._before, file, self._after, now, number):
            yield Touched(Break(now, now.line_at(at), Reason.OPTION_GONE, name, False, detail=option), None)
        for member in sorted(_lacked(self._after, now, number) - _lacked(self._before, file, number)):
            yield Touched(Break(now, line, Reason.LACKS_METHOD, member, False), None)
        if self.expr.use is Use.SUPERTYPE:
            for class_, method, is_known in newly_lacking(self._before, file, self._after, now, number):
                broken = Break(now, class_.line, Reason.LACKS_METHOD, full_name(method), is_sure and is_known)
                yield Touched(broken, None)
            for class_ in self.subtypes():
                yield from self._stale_overrides(class_, is_sure=is_sure and self._after(now).rules.is_typed(now))

    def _stale_overrides(self, class_: Symbol, *, is_sure: bool) -> Iterator[Touched]:
        rules = self._before(self.file)
        members = (it for name in rules.members.names(class_) for it in rules.members.own(class_, name, Use.CALL))
        for method in (each for each in members if is_function(each) and not rules.members.is_constructor(each)):
            were = _overridden(self._before, class_, method)
            old = next((each for each, fits in were.items() if fits and each.file.source in self._olds), None)
            are = _overridden(self._after, Symbol(self._now, class_.number), Symbol(self._now, method.number))
            if old and not any(are.values()) and (are or method.binding.has(Flag.OVERRIDE)):
                reason = Reason.OVERRIDE_DIFFERS if are else Reason.OVERRIDES_NOTHING
                lineage = self._after(self._now).members.lineage(Object(Symbol(self._now, class_.number)))
                is_known = bool(are) or all(isinstance(each, Object) for each in lineage)
                yield Touched(Break(self._now, method.line, reason, full_name(old), is_sure and is_known), old)

    def deprecation(self, new: Name) -> Iterator[Touched]:
        """Only if all that it can mean is deprecated, since one overload may be and another not."""
        resolutions = self._after(self._now).names.resolve(self._now, self.number)
        marked = [
            [each for each in resolution.symbols if each.binding.has(Flag.DEPRECATED)] for resolution in resolutions
        ]
        if marked and all(marked) and (symbol := marked[0][0]).file.source == new:
            line = self._now.line_at(self.expr.at)
            yield Touched(Break(self._now, line, Reason.DEPRECATED, full_name(symbol), True), symbol)


def _overridden(resolvers: Resolvers, class_: Symbol, method: Symbol) -> dict[Symbol, bool]:
    """The inherited methods whose place it takes, each with whether it takes all of their calls."""
    rules = resolvers(method.file)
    above = rules.members.inherited(Object(class_, is_super=True), method.binding.name, Use.CALL)
    methods = [each.symbol for each in above if isinstance(each, Found) and is_function(each.symbol)]
    own = rules.calls.parameters(method)
    return {
        it: rules.rules.can_replace(own, rules.calls.parameters(it))
        for it in methods
        if rules.rules.overrides(method, it)
    }


def _lacked(resolvers: Resolvers, file: File, number: int) -> set[str]:
    """The members that a parameter's interface requires, and that an argument of the project's own making lacks."""
    rules = resolvers(file)
    fits = fits_of(resolvers, file, file.facts.exprs[number], symbols_of(rules.names.resolve(file, number)))
    if len(fits) != 1 or rules.rules.has_overloads:
        return set()
    ((function, fit),) = fits.items()
    lacked: list[Symbol] = []
    for parameter, argument in fit.pairs:
        match rules.calls.expected(Found(function), parameter):
            case (Object(symbol=interface),) if interface.binding.has(Flag.INTERFACE):
                for value in rules.types.of(file, argument):
                    if isinstance(value, Object) and value.symbol.file.source == file.source:
                        names = (
                            it
                            for it in rules.members.names(interface)
                            if not rules.members.inherited(value, it, Use.READ)
                        )
                        lacked += (each for name in names for each in rules.members.own(interface, name, Use.READ))
    return {full_name(each) for each in lacked if not each.binding.has(Flag.OPTIONAL)}
