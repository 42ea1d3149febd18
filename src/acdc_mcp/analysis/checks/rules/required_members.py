"""A class that lacks a member which a supertype requires, or a value that lacks one of the type it is given to."""

from collections.abc import Iterator

from acdc_mcp.facts.model import Kind, Use
from acdc_mcp.navigation.subject import full_name
from acdc_mcp.semantics.checks import Assignment, Checks
from acdc_mcp.semantics.problems import Certainty, Problem, Reason
from acdc_mcp.semantics.project import BUILT_IN
from acdc_mcp.semantics.sites import Declaration, Reference, Site
from acdc_mcp.semantics.values import Object, Symbol, is_function

LACKING = Reason("it lacks {name}, which is required", "it lacks {name}, which is now required")
UNMET = Reason("the type of a value here lacks {name}, or has it in another form")
ABSTRACT = Reason("{name} is abstract, and has no instances")


def check(site: Declaration) -> Iterator[Problem]:
    """A class is not blamed for what its concrete superclass lacks, since mending that mends both."""
    if site.binding.kind is not Kind.CLASS or not site.binding.supertypes:
        return
    checks, class_ = site.checks, site.symbol
    ancestors = checks.requirements(class_)
    required = [it for each in ancestors for it in checks.members_of(each) if checks.is_required(it)]
    for member in required:
        if member.file.source == BUILT_IN or _implements(checks, class_, member):
            continue
        owner = member.container
        between = [it for it in ancestors if owner and it != owner and checks.members.derives(it, Object(owner))]
        if checks.rules.is_typed(site.file) and any(map(checks.must_be_complete, between)):
            continue
        certainty = checks.must_be_complete(class_) & checks.is_closed(Object(class_)) & checks.is_whole(member.file)
        yield Problem(LACKING, certainty, full_name(member), member.binding.name)


def _implements(checks: Checks, class_: Symbol, member: Symbol) -> bool:
    use = Use.CALL if is_function(member) else Use.READ
    for ancestor in checks.members.classes(Object(class_)):
        for each in checks.members.own(ancestor, member.binding.name, use):
            is_overload = is_function(each) and checks.rules.has_overloads and not checks.can_override(each, member)
            if not (checks.is_required(each) or is_overload):
                return True
    return member.binding.name in checks.universal_members


def check_values(site: Site) -> list[Problem]:
    def judge(given: Assignment) -> Iterator[Problem]:
        for member, certainty in site.checks.unmet(given):
            yield Problem(UNMET, certainty, full_name(member), member.binding.name, at=given.at)

    return site.in_every_way(judge)


def check_instance(site: Reference) -> Iterator[Problem]:
    if not site.call:
        return
    named = site.checks.names.definitions(site.file, site.number, Use.CALL)
    classes = [each.symbol for each in named if each.symbol.binding.kind is Kind.CLASS]
    are_all_classes = classes and len(classes) == len(named)
    if are_all_classes and not any(site.checks.can_be_made(it, site.file, site.call) for it in classes):
        yield Problem(ABSTRACT, Certainty.CERTAIN, full_name(classes[0]))
