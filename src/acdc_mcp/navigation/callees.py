"""The definitions that a function calls."""

from dataclasses import dataclass, field

from acdc_mcp.facts.model import NONE, Kind, Use
from acdc_mcp.navigation.subject import Target, full_name, target_of
from acdc_mcp.semantics.project import BUILT_IN
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.semantics.values import Foreign, Found, Resolution, Symbol


@dataclass
class Callee:
    target: Target
    is_certain: bool = False
    lines: list[int] = field(default_factory=list)
    """Where it is called."""


@dataclass
class Callees:
    found: list[Callee] = field(default_factory=list)
    """The certain ones first, and among those own code's, in the order of their first calls."""
    foreign: list[str] = field(default_factory=list)
    """The full names of those that are built in, or whose source is not here."""
    unresolved: dict[str, int] = field(default_factory=dict)
    """The names that lead nowhere known, each with its first line."""


def find_callees(resolvers: Resolvers, targets: list[Target]) -> Callees:
    result = Callees()
    by_identity: dict[object, Callee] = {}
    for target in targets:
        file, resolver = target.file, resolvers(target.file)
        start, _ = file.span_of_line(target.definition.first_line)
        _, end = file.span_of_line(target.definition.last_line)
        calls = [(it.at, at) for at, it in enumerate(file.facts.exprs) if it.use is Use.CALL and start <= it.at <= end]
        for at, number in sorted(calls):
            resolutions = resolver.names.resolve(file, number)
            ends = {resolvers.identity(each.end): _callee(each) for each in resolutions}
            for identity, callee in ends.items():
                if isinstance(callee, str):
                    result.foreign += [callee] if callee not in result.foreign else []
                elif callee:
                    found = by_identity.get(identity) or by_identity.setdefault(identity, Callee(target_of(callee)))
                    found.is_certain |= len(ends) == 1 and not file.facts.is_unread(at)
                    found.lines += [file.line_at(at)] if file.line_at(at) not in found.lines else []
            if not resolutions or None in ends.values():
                result.unresolved.setdefault(file.facts.exprs[number].name, file.line_at(at))
    result.found = sorted(by_identity.values(), key=lambda it: (not it.is_certain, it.target.file.source.is_package))
    return result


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
