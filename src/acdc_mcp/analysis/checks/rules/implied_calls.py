"""A call that syntax implies and that fails: of a loop's or a `with`'s method, or of a superclass's constructor."""

from collections.abc import Iterator

from acdc_mcp.facts.model import NONE, Expr, ExprId, Flag, Op, Use
from acdc_mcp.navigation.subject import full_name
from acdc_mcp.semantics.checks import least
from acdc_mcp.semantics.problems import Certainty, Problem, Reason
from acdc_mcp.semantics.sites import Declaration, Reference
from acdc_mcp.semantics.values import Object, Values, declared_in

NO_METHOD = Reason("this calls {name}, which is not defined", "this calls {name}, which is gone")
NEEDS_ARGUMENTS = Reason("it calls the constructor of {name} with no arguments, and none takes that")


def check(site: Reference) -> Iterator[Problem]:
    checks = site.checks
    if site.expr.at == NONE and site.name in checks.implied_methods:
        yield from _lacking(site, site.receivers, site.name)
    elif site.call and site.call.op is Op.CALL and site.found and checks.rules.call_method in checks.implied_methods:
        yield from _lacking(site, checks.types.of(site.file, site.call.of), checks.rules.call_method)
    elif site.expr.use is Use.READ and checks.rules.index_method in checks.implied_methods:
        indexing = (each for each in site.users(site.number) if each.op is Op.INDEX and each.of == site.number)
        if any(each.use is Use.READ for each in indexing):
            yield from _lacking(site, checks.types.of(site.file, site.number), checks.rules.index_method)


def _lacking(site: Reference, receivers: Values, method: str) -> Iterator[Problem]:
    checks = site.checks
    instances = [each for each in receivers if isinstance(each, Object) and not each.level]
    if not instances or len(instances) < len(receivers):
        return
    if not any(declared_in(checks.members.inherited(each, method, Use.CALL)) for each in instances):
        wanted = Expr(Op.MEMBER, method, site.expr.of if site.expr.at == NONE else ExprId(site.number), use=Use.CALL)
        certainty = least(checks.lacks_member(each, site.file, wanted) for each in instances)
        yield Problem(NO_METHOD, certainty, f"{full_name(instances[0].symbol)}.{method}")


def check_constructor(site: Declaration) -> Iterator[Problem]:
    checks = site.checks
    class_ = site.symbol.container if checks.members.is_constructor(site.symbol) else site.symbol
    if not (class_ and checks.calls_super(site.symbol)):
        return
    for base in checks.members.supertypes(class_):
        if isinstance(base, Object) and not base.symbol.binding.has(Flag.INTERFACE):
            constructors = [each.symbol for each in declared_in(checks.calls.constructors(base))]
            if constructors and all(checks.calls.match(it, site.file, Expr(Op.CALL)).faults for it in constructors):
                certainty = Certainty.CERTAIN if base.symbol.file.doc >= 0 else Certainty.REGRESSION
                yield Problem(NEEDS_ARGUMENTS, certainty & checks.is_closed(base), full_name(base.symbol))
