"""A call with too many or too few arguments, or with a keyword that no parameter takes."""

import re
from collections.abc import Iterator

from acdc_mcp.facts.model import NONE, Flag, Op
from acdc_mcp.navigation.subject import full_name
from acdc_mcp.semantics.arguments import ArgumentMatch, Fault
from acdc_mcp.semantics.plugins import Effect
from acdc_mcp.semantics.problems import Certainty, Problem, Reason
from acdc_mcp.semantics.sites import Reference, State
from acdc_mcp.semantics.values import Found, Symbol, declared_in, is_function

MISMATCH = Reason("the call does not fit {name}: {detail}")
_FAULTS = {
    Fault.TOO_MANY: "too many arguments",
    Fault.MISSING: "`{}` is missing",
    Fault.UNKNOWN_KEYWORD: "there is no parameter `{}`",
    Fault.GIVEN_TWICE: "`{}` is given twice",
}
_MOST_FORWARDS = 6


def check(site: Reference) -> Iterator[Problem]:
    if not site.call:
        return
    checks, matches = site.checks, site.matches
    faulty = {callee: match for callee, match in matches.items() if match.faults}
    are_overloads = checks.rules.has_overloads or any(it.symbol.binding.has(Flag.SIGNATURE) for it in matches)
    if not faulty or (are_overloads and len(faulty) < len(matches)):
        yield from _forwarded_keywords(site)
        return
    callee, match = min(faulty.items(), key=lambda each: len(each[1].faults))
    certainty = _certainty(site, callee, match) if len(faulty) == len(matches) else Certainty.HINT
    yield mismatch(site, callee.symbol, match.faults, certainty)


def mismatch(site: Reference, callee: Symbol, faults: list[tuple[Fault, str]], certainty: Certainty) -> Problem:
    detail = ", ".join(_FAULTS[fault].format(name or "an argument") for fault, name in faults)
    keyword = next((name for fault, name in faults if fault is Fault.UNKNOWN_KEYWORD), "")
    name = full_name(callee) if callee.binding.name else site.name
    parameters = site.checks.calls.parameters(callee) if keyword else []
    return Problem(
        MISMATCH, certainty, name, detail, keyword, symbol=callee, choices=lambda: (it.name for it in parameters)
    )


def _certainty(site: Reference, callee: Found, match: ArgumentMatch) -> Certainty:
    checks, symbol = site.checks, callee.symbol
    assert site.call
    is_refused = any(checks.rules.refuses(fault, site.file) for fault, _ in match.faults)
    if not is_refused or checks.calls.effect(symbol) is Effect.UNKNOWN:
        return Certainty.HINT
    limit = checks.runs(symbol, site.file, site.call) & checks.is_whole(symbol.file)
    if not site.is_sure:
        if not checks.rules.has_overloads or site.name in checks.universal_members:
            return Certainty.HINT
        named = checks.names.referents(site.file, site.number)  # another overload may be out of sight
        is_seen = len(declared_in(named)) == len(named)
        return limit & (Certainty.LIKELY if is_seen else Certainty.REGRESSION)
    if not checks.rules.is_typed(site.file):  # signatures are only annotations, and the function behind them decides
        behind = [each.symbol for each in site.callees if each not in site.matches]
        if any(not checks.calls.match(each, site.file, site.call).faults for each in behind):
            return Certainty.HINT
    return limit


def _forwarded_keywords(site: Reference) -> Iterator[Problem]:
    """Follows each keyword that goes into `**kwargs` to the function that takes it."""
    assert site.call
    if len(site.callees) != 1 or not site.is_sure:
        return
    callee = site.callees[0].symbol
    if not any(each.has(Flag.KEYWORD_REST) for each in site.checks.calls.parameters(callee)):
        return
    for keyword in site.facts.fields(site.call):
        is_taken = _takes_keyword(site.state, callee, keyword, _MOST_FORWARDS)
        if not is_taken:
            certainty = Certainty.HINT if is_taken is None else Certainty.LIKELY
            certainty &= site.checks.runs(callee, site.file, site.call)
            yield mismatch(site, callee, [(Fault.UNKNOWN_KEYWORD, keyword)], certainty)


def _takes_keyword(state: State, function: Symbol, keyword: str, forwards: int) -> bool | None:
    """None means that it goes into `**kwargs` that cannot be followed."""
    file, calls = function.file, state.checks(function.file).calls
    parameters = calls.parameters(function)
    if any(each.name == keyword and not each.has(Flag.REST | Flag.KEYWORD_REST) for each in parameters):
        return True
    if not is_function(function) or calls.effect(function) is Effect.UNKNOWN or function.binding.body == NONE:
        return None
    rest = next((each.name for each in parameters if each.has(Flag.KEYWORD_REST)), "")
    if not rest:
        return False
    exprs, body = file.facts.exprs, file.facts.scopes[function.binding.body]
    if re.search(rb"""["']%s["']""" % re.escape(keyword.encode()), file.text[body.start : body.end]):
        return True
    named = file.header.references.get(rest, ())
    uses = {each for each in named if exprs[each].op is Op.NAME and body.start < exprs[each].at < body.end}
    inside = (each for each in exprs if body.start < each.start < body.end and each.op is Op.CALL)
    passing = [it for it in inside if any(exprs[each].op is Op.SPREAD and exprs[each].of in uses for each in it.args)]
    if not (passing and forwards):
        return None
    fates: set[bool | None] = set() if len(passing) == len(uses) else {None}
    for call in passing:
        fates |= {_takes_keyword(state, it.symbol, keyword, forwards - 1) for it in calls.run_by(file, call)} or {None}
    if True in fates:
        return True
    return None if None in fates else False
