"""A method that does not match the one that it overrides, or that says it overrides one and does not."""

from collections.abc import Iterator

from acdc_mcp.facts.model import Flag, Kind, Use
from acdc_mcp.navigation.subject import full_name
from acdc_mcp.semantics.problems import Certainty, Problem, Reason
from acdc_mcp.semantics.project import BUILT_IN
from acdc_mcp.semantics.sites import Declaration
from acdc_mcp.semantics.values import Object, declared_in, is_function

DIFFERS = Reason("it does not match {name}, which it overrides", "it no longer matches {name}, which it overrides")
OVERRIDES_NOTHING = Reason("no supertype has a {name} to override", "it overrides {name}, which is gone")


def check(site: Declaration) -> Iterator[Problem]:
    checks, method, class_ = site.checks, site.symbol, site.symbol.container
    if site.binding.kind is not Kind.FUNCTION or not class_ or class_.binding.kind is not Kind.CLASS:
        return
    is_marked, is_typed = site.binding.has(Flag.OVERRIDE), checks.rules.is_typed(site.file)
    if checks.members.is_constructor(method) or site.name in checks.universal_members or not site.name:
        return
    if not (is_marked or (class_.binding.supertypes and class_.binding.name and is_function(method))):
        return
    above = checks.overridden(method, class_)
    inherited = [each.symbol for each in declared_in(above)]
    if any(each.file.source == BUILT_IN or checks.can_override(method, each) for each in inherited):
        return
    certainty = Certainty.CERTAIN if is_typed and len(inherited) == len(above) else Certainty.HINT
    if not inherited and is_marked:
        yield Problem(OVERRIDES_NOTHING, certainty & checks.is_closed(Object(class_)), site.name)
    elif inherited and is_function(inherited[0]):
        signatures = checks.members.own(class_, site.name, Use.CALL)
        if not is_marked and (checks.rules.has_overloads or len(signatures) > 1):  # it may be one more overload
            is_covered = any(checks.can_override(each, it) for each in signatures for it in inherited)
            certainty &= Certainty.UNKNOWN if is_covered else Certainty.HINT
        yield Problem(DIFFERS, certainty, full_name(inherited[0]), symbol=inherited[0])
