"""The values that no longer fit an interface which they never name: Java's lambdas, and Go's converted types."""

from collections.abc import Iterator

from acdc_mcp.analysis.checks.meanings import Break, Reason
from acdc_mcp.facts.model import NONE, Flag, Use
from acdc_mcp.navigation.conversions import Conversion, conversions_at
from acdc_mcp.navigation.subject import Subject, bare_target, full_name
from acdc_mcp.navigation.uses import Limits, find_uses
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.semantics.values import Found, Object, Symbol


def misfit_values(resolvers: Resolvers, required: Symbol) -> Iterator[Break]:
    """For a method of an interface, where either that or an implementation of it has changed."""
    interface = resolvers(required.file).members.owner(required)
    judge = {"java": _as_lambda, "go": _as_method_set}.get(required.file.language)
    if not (judge and interface and interface.binding.has(Flag.INTERFACE) and interface.binding.name):
        return
    uses = find_uses(resolvers, resolvers.project.everything, Subject.about(bare_target(interface)), Limits())
    for each in conversions_at(resolvers, uses.mentions):
        if each.at != NONE and (verdict := judge(resolvers, each, interface, required)):
            reason, is_certain = verdict
            yield Break(each.file, each.file.line_at(each.at), reason, full_name(required), is_certain)


def _as_lambda(
    resolvers: Resolvers, given: Conversion, interface: Symbol, required: Symbol
) -> tuple[Reason, bool] | None:
    if not (function := given.function):
        return None
    if not resolvers(interface.file).rules.signature(Object(interface)):
        return Reason.LACKS_METHOD, given.is_certain
    if function.binding.has(Flag.ANY_ARITY):
        return Reason.OVERRIDE_DIFFERS, False
    has_other_count = len(function.binding.parameters) != len(required.binding.parameters)
    return (Reason.OVERRIDE_DIFFERS, given.is_certain) if has_other_count else None


def _as_method_set(
    resolvers: Resolvers, given: Conversion, interface: Symbol, required: Symbol
) -> tuple[Reason, bool] | None:
    resolver = resolvers(given.file)
    match resolver.types.of(given.file, given.value):
        case (Object(level=0) as value,) if value.symbol.binding.name and value.symbol.file.doc >= 0:
            members = resolver.members.inherited(value, required.binding.name, Use.CALL)
            if all(isinstance(it, Found) and not resolver.rules.overrides(it.symbol, required) for it in members):
                return Reason.LACKS_METHOD, given.is_certain
    return None
