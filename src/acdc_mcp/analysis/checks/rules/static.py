"""An instance's member that is used without an instance, or a static one that is used on an instance."""

from collections.abc import Iterator

from acdc_mcp.facts.model import Flag, Form, Kind, Op, Use
from acdc_mcp.navigation.subject import full_name
from acdc_mcp.semantics.problems import Certainty, Problem, Reason
from acdc_mcp.semantics.project import BUILT_IN
from acdc_mcp.semantics.sites import Reference
from acdc_mcp.semantics.values import Object, Symbol, symbols_around

NOT_STATIC = Reason("{name} is not static, and needs an instance")
STATIC = Reason("{name} is static, and is no member of an instance")


def check(site: Reference) -> Iterator[Problem]:
    checks, members = site.checks, [each.symbol for each in site.found]
    if checks.static_through_instance and checks.instance_member_through_class:
        return
    if not site.is_sure or site.expr.use not in (Use.READ, Use.CALL, Use.WRITE) or site.expr.form is not Form.PLAIN:
        return
    if not all(_is_plain_member(site, each) for each in members):
        return
    are_static = {each.binding.has(Flag.STATIC) for each in members}
    levels = {each.level if isinstance(each, Object) else None for each in site.receivers}
    if are_static == {False} and not checks.instance_member_through_class:
        if levels == {1} or (site.expr.op is Op.NAME and _is_in_static_member(site, members[0])):
            yield Problem(NOT_STATIC, Certainty.CERTAIN, full_name(members[0]))
    elif are_static == {True} and not checks.static_through_instance and levels == {0}:
        yield Problem(STATIC, Certainty.CERTAIN, full_name(members[0]))


def _is_plain_member(site: Reference, symbol: Symbol) -> bool:
    owner, binding = symbol.container, symbol.binding
    if not (owner and owner.binding.kind is Kind.CLASS and owner.binding.name) or binding.name != site.name:
        return False
    if symbol.file.traits.checks != site.file.traits.checks:  # Kotlin has its own ways to make a member static for Java
        return False
    if binding.has(Flag.ASSIGNED) or site.checks.members.is_constructor(symbol) or symbol.file.source == BUILT_IN:
        return False
    is_constant = binding.kind is Kind.VARIABLE and owner.binding.has(Flag.INTERFACE)
    return binding.kind in (Kind.FUNCTION, Kind.VARIABLE) and not is_constant


def _is_in_static_member(site: Reference, member: Symbol) -> bool:
    """Whether the bare name stands in a static method of the member's own class."""
    around = symbols_around(site.file, site.expr.scope)
    method = next((each for each in around if each.binding.name or each.binding.kind is Kind.CLASS), None)
    if not (method and method.binding.kind is Kind.FUNCTION and method.binding.has(Flag.STATIC)):
        return False
    return method.container == member.container
