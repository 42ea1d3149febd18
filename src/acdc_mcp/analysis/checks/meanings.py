"""How one reference has broken, by what it meant before a change and what it means after."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from acdc_mcp.facts.model import NONE, TOP, Expr, Flag, Kind, Op, Use
from acdc_mcp.languages.java.overloads import primitive_of
from acdc_mcp.navigation.subject import full_name
from acdc_mcp.semantics.arguments import ArgumentMatch, Fault
from acdc_mcp.semantics.plugins import Effect
from acdc_mcp.semantics.project import BUILT_IN, File
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.semantics.values import (
    UNSURE,
    Foreign,
    Found,
    Function,
    Module,
    Object,
    Resolution,
    Symbol,
    TypeVariable,
    Value,
    Values,
    is_function,
)

_MOST_FORWARDS = 6
_PLAIN_RECEIVER = re.compile(rb"\s*(?:(?:await|go|defer) )?(?:[\w.$?!#]|\([^()]*\))*")
_STATEMENT_END = re.compile(rb"[ \t]*(?:[;\n]|//)")


class Reason(Enum):
    GONE = auto()
    MODULE_GONE = auto()
    NOW_PRIVATE = auto()
    NO_LONGER_FITS = auto()
    NEW_PARAMETER_TYPE = auto()
    NEW_TYPE = auto()
    """Of a result or a field."""
    NEW_RESULT_COUNT = auto()
    NEW_KIND = auto()
    """A method that became a property, say, or a function that became a coroutine."""
    NOT_CHECKED = auto()
    """Its signature changed, and it is passed as a value, or mentioned in a language without facts."""
    LACKS_METHOD = auto()
    OVERRIDE_DIFFERS = auto()
    OVERRIDES_NOTHING = auto()
    OPTION_GONE = auto()
    CONFLICT = auto()
    """A keyword that `**kwargs` now takes, or a key of an object that is passed."""
    NEW_TYPE_PARAMETERS = auto()
    DEPRECATED = auto()


class Break(NamedTuple):
    file: File
    line: int
    reason: Reason
    name: str
    """The full name of what changed."""
    is_certain: bool
    faults: Sequence[tuple[Fault, str]] = ()
    detail: str = ""
    """The parameter or option that it is about."""


class Finding(NamedTuple):
    """A break, before it is known how sure the use is."""

    reason: Reason
    is_certain: bool
    faults: Sequence[tuple[Fault, str]] = ()
    detail: str = ""


def compare_meanings(
    before: Resolvers, old_file: File, old_number: int, after: Resolvers, file: File, number: int
) -> Finding | None:
    """How one reference has broken, if it has. It is given as it stands in each of the two states."""
    expr, old_expr = file.facts.exprs[number], old_file.facts.exprs[old_number]
    was, now = before(old_file).names.resolve(old_file, old_number), after(file).names.resolve(file, number)
    old, new = symbols_of(was), symbols_of(now)
    if not any(isinstance(each.end, Found | Module) for each in now):
        return _gone(after, file, number, was, now)
    if not (old and new):
        return None
    if all(it.binding.has(Flag.PRIVATE) and it.file is not file for it in new) and not old[0].binding.has(Flag.PRIVATE):
        return Finding(Reason.NOW_PRIVATE, after(file).rules.is_typed(file))
    if (old[0].binding.flags ^ new[0].binding.flags) & (Flag.GETTER | Flag.ASYNC) and expr.use is not Use.IMPORT:
        return Finding(Reason.NEW_KIND, False)
    if not misfit(before, old_file, old_expr, old) and (finding := misfit(after, file, expr, new)):
        return finding
    if finding := _lost_keyword(before, old, after, new, file, expr):
        return finding
    if expr.use is Use.READ and _takes_fewer_calls(before, old, after, new):
        return Finding(Reason.NOT_CHECKED, False)
    if expr.use in (Use.TYPE, Use.SUPERTYPE) and after(file).rules.is_typed(file):
        return _new_type_parameters(file, number, old[0], new[0])
    return _new_types(before, old_file, old_expr, old, after, file, number, new)


def _takes_fewer_calls(before: Resolvers, old: Sequence[Symbol], after: Resolvers, new: Sequence[Symbol]) -> bool:
    """Of a function that is passed as a value, and so is called somewhere that is not known."""
    if len(old) != 1 or len(new) != 1 or not (is_function(old[0]) and is_function(new[0])):
        return False
    rules = after(new[0].file)
    return not rules.rules.can_replace(rules.calls.parameters(new[0]), before(old[0].file).calls.parameters(old[0]))


def _new_type_parameters(file: File, number: int, old: Symbol, new: Symbol) -> Finding | None:
    given = next((len(it.args) for it in file.facts.exprs[number:] if it.op is Op.INDEX and it.of == number), 0)
    had, parameters = len(old.binding.type_parameters), new.binding.type_parameters
    required = sum(not new.file.facts.bindings[each].value for each in parameters)  # a value is a default
    may_be_raw = given == 0 and file.language != "go" and file.traits.family != "ecmascript"
    is_short = given < required and had < len(parameters) and not may_be_raw
    return Finding(Reason.NEW_TYPE_PARAMETERS, False) if is_short or len(parameters) < given <= had else None


def _gone(after: Resolvers, file: File, number: int, was: list[Resolution], now: list[Resolution]) -> Finding | None:
    """For a reference that now leads to nothing that is here."""
    expr, old = file.facts.exprs[number], symbols_of(was)
    modules = [each.end for each in was if isinstance(each.end, Module)]
    homes = [*(it.file for each in was for it in each.symbols), *(it for each in modules for it in each.files)]
    is_deleted = any(after.project.counterpart(each) is None for each in homes if each.source != BUILT_IN)
    is_deleted = is_deleted or any(_is_closed_path(after, each) for each in now)
    aliases = [each.aliases[-1] for each in now if each.aliases]
    is_passed_on = all(it.end != UNSURE for it in now) and any(it.file is not file for it in aliases)
    if not (old or modules) or is_passed_on or (aliases and not is_deleted and all(it.end != UNSURE for it in now)):
        return None  # it is imported from some other package now
    if _receiver_is_lost(after, file, expr, old) or _is_tried(file, number, was):
        return None
    # A module or an object that is still there, and answers with the unknown, may have any name.
    last_file, last = (
        (aliases[0].file, aliases[0].file.facts.exprs[aliases[0].binding.value]) if aliases else (file, expr)
    )
    receivers = after(last_file).types.of(last_file, last.of) if last.op is Op.MEMBER else ()
    is_open = any(isinstance(each, Module | Object | TypeVariable) for each in receivers) and any(
        it.end == UNSURE for it in now
    )
    is_unbound = expr.op is Op.NAME and not aliases and not (file.facts.scopes[TOP].wildcards or file.facts.unread)
    return Finding(Reason.GONE if old else Reason.MODULE_GONE, not now or is_unbound or (is_deleted and not is_open))


def _is_closed_path(after: Resolvers, resolution: Resolution) -> bool:
    """Whether it leads below an upgraded npm package, to a path that its `exports` do not give."""
    packages = tuple(f"{each.removeprefix('pkg:npm/')}/" for each in after.project.versions)
    return isinstance(resolution.end, Foreign) and resolution.end.name.startswith(packages)


def _is_tried(file: File, number: int, was: list[Resolution]) -> bool:
    """Whether it is, or comes from, an import whose failure the file expects."""
    at, bindings = file.facts.exprs[number].at, file.facts.bindings
    tried = [each for each in bindings if each.kind is Kind.IMPORT and each.has(Flag.OPTIONAL)]
    is_through = any(it.binding in tried for each in was for it in each.aliases if it.file.path == file.path)
    return is_through or any(each.value == number or file.line_at(each.at) == file.line_at(at) for each in tried)


def _lost_keyword(
    before: Resolvers, old: Sequence[Symbol], after: Resolvers, new: Sequence[Symbol], file: File, expr: Expr
) -> Finding | None:
    """A keyword that had a parameter, there or wherever `**kwargs` were passed on, and has none now."""
    arguments = [file.facts.exprs[each] for each in file.facts.exprs[expr.call].args] if expr.call != NONE else []
    for keyword in (each.name for each in arguments if each.op is Op.KEYWORD):
        fates = {_takes_keyword(after, each, keyword) for each in new}
        if True not in fates and any(_takes_keyword(before, each, keyword) for each in old):
            if fates == {False}:
                return Finding(Reason.NO_LONGER_FITS, True, [(Fault.UNKNOWN_KEYWORD, keyword)])
            return Finding(Reason.OPTION_GONE, False, detail=keyword)
    return None


def _takes_keyword(resolvers: Resolvers, function: Symbol, keyword: str, depth: int = 0) -> bool | None:
    """None if it goes into `**kwargs` that cannot be followed."""
    resolver, facts = resolvers(function.file), function.file.facts
    parameters = resolver.calls.parameters(function)
    rest = next((each.name for each in parameters if each.has(Flag.KEYWORD_REST)), "")
    if any(each.name == keyword and not each.has(Flag.REST | Flag.KEYWORD_REST) for each in parameters):
        return True
    if not is_function(function) or function.binding.has(Flag.DECORATED) or function.binding.body == NONE:
        return None
    if not rest:
        return False
    body = facts.scopes[function.binding.body]
    if re.search(rb"""["']%s["']""" % re.escape(keyword.encode()), function.file.text[body.start : body.end]):
        return True
    uses = [
        at
        for at, it in enumerate(facts.exprs)
        if it.op is Op.NAME and it.name == rest and body.start < it.at < body.end
    ]
    spreads = {at for at, it in enumerate(facts.exprs) if it.op is Op.SPREAD and it.of in uses}
    calls = [each for each in facts.exprs if each.op is Op.CALL and not spreads.isdisjoint(each.args)]
    fates: set[bool | None] = set() if len(calls) == len(uses) > 0 and depth < _MOST_FORWARDS else {None}
    for call in calls if depth < _MOST_FORWARDS else ():
        callees = [
            it
            for each in resolver.types.of(function.file, call.of)
            for it in resolver.calls.callees(each, function.file, call)
        ]
        fates |= {_takes_keyword(resolvers, each.symbol, keyword, depth + 1) for each in callees} or {None}
    return True if True in fates else None if None in fates else False


def lost_options(
    before: Resolvers, old_file: File, after: Resolvers, file: File, number: int
) -> Iterator[tuple[str, int]]:
    """The keys of an object that is written out as an argument, which its parameter's type had and has not now."""
    call = file.facts.exprs[number].call
    for argument in file.facts.exprs[call].args if call != NONE else ():
        for value in after(file).types.of(file, argument):
            if isinstance(value, Object) and value.symbol.file is file and not value.symbol.binding.name:
                for key in after(file).members.names(value.symbol):
                    was, now = (_has_option(*it, number, argument, key) for it in ((before, old_file), (after, file)))
                    if was and now is False:
                        yield from (
                            (key, it.binding.at) for it in after(file).members.own(value.symbol, key, Use.READ)[:1]
                        )


def _has_option(resolvers: Resolvers, file: File, number: int, argument: int, key: str) -> bool | None:
    resolver, members = resolvers(file), []
    for symbol, fit in fits_of(
        resolvers, file, file.facts.exprs[number], symbols_of(resolver.names.resolve(file, number))
    ).items():
        for parameter in (parameter for parameter, each in fit.pairs if each == argument):
            types = resolvers(symbol.file).calls.expected(Found(symbol), parameter)
            members += [it for each in types for it in resolver.members.find(each, key, Use.READ, file)]
    return any(isinstance(each, Found) for each in members) or (None if UNSURE in members else False)


def symbols_of(resolutions: Iterable[Resolution]) -> list[Symbol]:
    return [each.end.symbol for each in resolutions if isinstance(each.end, Found)]


def _receiver_is_lost(resolvers: Resolvers, file: File, expr: Expr, old: Sequence[Symbol]) -> bool:
    """A member of something that has itself become unknown tells nothing more. The line that broke that is listed."""
    is_member = bool(old) and resolvers(old[0].file).members.owner(old[0]) is not None
    receivers = resolvers(file).types.of(file, expr.of) if is_member and expr.op is Op.MEMBER else ()
    owner = resolvers(old[0].file).members.owner(old[0]) if receivers else None
    names = {each.name.rpartition(".")[2] for each in receivers if isinstance(each, Foreign)}
    return UNSURE in receivers or any(map(_is_tuple, receivers)) or bool(owner and owner.binding.name in names)


def result_count(resolvers: Resolvers, function: Symbol) -> int:
    """Of a Go function."""
    types = resolvers(function.file).types.instance(function.file, function.binding.type)
    several = [len(each.args) for each in types if isinstance(each, Object) and _is_tuple(each)]
    return 0 if function.binding.type == NONE else several[0] if several else 1


def _is_tuple(value: Value) -> bool:
    return isinstance(value, Object) and value.symbol.file.source == BUILT_IN and value.symbol.binding.name == "tuple"


def fits_of(resolvers: Resolvers, file: File, expr: Expr, callees: Sequence[Symbol]) -> dict[Symbol, ArgumentMatch]:
    """How the call fits each way to call them. Empty if it is no call, or if any takes unknown parameters."""
    options = [each for each in callees if each.binding.has(Flag.SIGNATURE)] or callees
    if expr.call == NONE or not all(
        is_function(it) or resolvers(it.file).rules.implied_parameters(it) is not None for it in options
    ):
        return {}
    return {each: resolvers(file).calls.match(each, file, file.facts.exprs[expr.call]) for each in options}


def misfit(resolvers: Resolvers, file: File, expr: Expr, callees: Sequence[Symbol]) -> Finding | None:
    fits = fits_of(resolvers, file, expr, callees)
    if not fits or not all(each.faults for each in fits.values()):
        return None
    callee, nearest = min(fits.items(), key=lambda each: len(each[1].faults))
    is_refused = any(resolvers(file).rules.refuses(fault, file) for fault, _ in nearest.faults)
    is_wrapped = is_function(callee) and resolvers(callee.file).calls.effect(callee) is Effect.UNKNOWN
    # Where no compiler checks the call, overloads are only hints, and the function behind them decides.
    is_hint = callee.binding.has(Flag.SIGNATURE) and not resolvers(file).rules.is_typed(file)
    behind = [each for each in callees if not each.binding.has(Flag.SIGNATURE)] if is_hint else []
    if behind and (real := misfit(resolvers, file, expr, behind)):
        return real
    return Finding(Reason.NO_LONGER_FITS, is_refused and not (is_wrapped or behind), nearest.faults)


def _new_types(
    before: Resolvers,
    old_file: File,
    old_expr: Expr,
    old: Sequence[Symbol],
    after: Resolvers,
    file: File,
    number: int,
    new: Sequence[Symbol],
) -> Finding | None:
    """Possible where a type changed, unless the use plainly fits. In untyped code, only if it plainly does not."""
    resolver, expr = after(file), file.facts.exprs[number]
    old_fits, fits = fits_of(before, old_file, old_expr, old), fits_of(after, file, expr, new)
    findings = []
    for symbol, fit in ((symbol, fit) for symbol, fit in fits.items() if not fit.faults):
        were = [
            [_shape(before(it.file).calls.expected(Found(it), parameter)) for parameter, _ in each.pairs]
            for it, each in old_fits.items()
        ]
        misfits = []
        for position, (parameter, argument) in enumerate(fit.pairs):
            expected = after(symbol.file).calls.expected(Found(symbol), parameter)
            if parameter.type != NONE and all(_shape(expected) not in each[position : position + 1] for each in were):
                is_accepted = resolver.calls.accepts(expected, resolver.types.of(file, argument))
                misfits += (
                    [parameter.name]
                    if is_accepted is False or (not is_accepted and resolver.rules.is_typed(file))
                    else []
                )
        findings.append(Finding(Reason.NEW_PARAMETER_TYPE, False, detail=misfits[0]) if misfits and were else None)
    if findings and all(findings):
        return findings[0]
    is_declared = NONE not in (old[0].binding.type, new[0].binding.type)
    if (
        resolver.rules.is_typed(file)
        and is_declared
        and is_value_used(file, number if expr.call == NONE else expr.call)
    ):
        is_same = {type_of(before, each) for each in old} & {type_of(after, each) for each in new}
        if not (is_same or expr.use in (Use.IMPORT, Use.TYPE) or _stands_in(before, old[0], after, new[0])):
            return Finding(Reason.NEW_TYPE, False)
    return None


def _stands_in(before: Resolvers, old: Symbol, after: Resolvers, new: Symbol) -> bool:
    """Whether the new type can go where the old one went: it is a subtype, or only gained or lost Java's box."""
    was, now = (
        before(old.file).types.instance(old.file, old.binding.type),
        after(new.file).types.instance(new.file, new.binding.type),
    )
    if len(was) != 1 or len(now) != 1:
        return False
    if old.file.language == "java" and primitive_of(was[0]):
        return primitive_of(was[0]) == primitive_of(now[0])
    ancestors = (
        after(new.file).members.lineage(now[0]) if isinstance(now[0], Object) and old.file.language != "go" else ()
    )
    return any(_shape((each,)) == _shape(was) for each in ancestors)


def is_value_used(file: File, number: int) -> bool:
    """False for a call that is a whole statement."""
    expr = file.facts.exprs[number]
    if expr.op not in (Op.CALL, Op.NEW):
        return True
    if (at := file.facts.exprs[expr.of].at) == NONE:
        return True
    lead = file.text[file.span_of_line(file.line_at(at))[0] : at]
    is_statement = _PLAIN_RECEIVER.fullmatch(lead) and _STATEMENT_END.match(file.text, expr.end)
    return not is_statement or any(number == each.of or number in each.args for each in file.facts.exprs[number:])


def type_of(resolvers: Resolvers, symbol: Symbol) -> Hashable:
    return _shape(resolvers(symbol.file).types.instance(symbol.file, symbol.binding.type))


def _shape(values: Values) -> Hashable:
    """A type by its names alone, so that it compares across two states of the code."""
    found: set[Hashable] = set()
    for each in values:
        if isinstance(each, Object | TypeVariable):
            arguments = tuple(map(_shape, each.args)) if isinstance(each, Object) else ()
            found.add((full_name(each.symbol) if isinstance(each, Object) else "", arguments))
        elif isinstance(each, Foreign):
            found.add((each.name, tuple(map(_shape, each.args))))
        else:
            found.add(len(each.options[0].symbol.binding.parameters) if isinstance(each, Function) else None)
    return frozenset(found)


def line_text(file: File, at: int) -> bytes:
    return file.text[slice(*file.span_of_line(file.line_at(at)))].strip()
