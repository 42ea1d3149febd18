"""A generic type that is given another number of type arguments than it takes."""

from collections.abc import Iterator

from acdc_mcp.facts.model import Kind, Op, Use
from acdc_mcp.navigation.subject import full_name
from acdc_mcp.semantics.problems import Certainty, Problem, Reason
from acdc_mcp.semantics.project import BUILT_IN
from acdc_mcp.semantics.sites import Reference

TYPE_ARGUMENTS = Reason("{name} takes another number of type arguments")


def check(site: Reference) -> Iterator[Problem]:
    is_bare_call = site.call and site.call.of == site.number and len(site.callees) == 1
    if is_bare_call and not site.checks.can_infer(callee := site.callees[0].symbol):
        yield Problem(TYPE_ARGUMENTS, Certainty.CERTAIN, full_name(callee), symbol=callee)
    if site.expr.use not in (Use.TYPE, Use.SUPERTYPE) or len(site.resolutions) != 1 or not site.found:
        return
    symbol = site.found[0].symbol
    if symbol.binding.kind not in (Kind.CLASS, Kind.TYPE_ALIAS) or symbol.file.source == BUILT_IN:
        return
    has_brackets = site.file.text.startswith((b"<", b"["), site.at + len(site.name))
    if not site.checks.rules.is_typed(site.file) or not (has_brackets or symbol.binding.type_parameters):
        return
    parameters = [symbol.file.facts.bindings[each] for each in symbol.binding.type_parameters]
    required = sum(not each.value for each in parameters)  # a type parameter's value is its default
    given = next((len(it.args) for it in site.users(site.number) if it.op is Op.INDEX and it.of == site.number), 0)
    if given > len(parameters) or (given < required and (given or site.checks.counts_type_arguments)):
        yield Problem(TYPE_ARGUMENTS, Certainty.REGRESSION, full_name(symbol), symbol=symbol)
