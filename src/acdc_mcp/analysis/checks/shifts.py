"""Possible breaks that no single state shows: a use that may still be allowed now means something else."""

from collections.abc import Hashable, Iterator

from acdc_mcp.facts.model import NONE, Flag, Kind, Op, Use
from acdc_mcp.navigation.subject import full_name
from acdc_mcp.semantics.plugins import Effect
from acdc_mcp.semantics.problems import Certainty, Problem, Reason
from acdc_mcp.semantics.sites import Reference, State
from acdc_mcp.semantics.values import (
    Foreign,
    Function,
    Object,
    Symbol,
    TypeVariable,
    Values,
    is_function,
    only,
    symbols_named,
)

REORDERED = Reason("the argument that was for `{detail}` now goes to another parameter of {name}")
NEW_KIND = Reason("{name} became, or is no longer, async or a property")
NOT_CHECKED = Reason("{name} has a new signature, against which this was not checked")
NEW_PARAMETER_TYPE = Reason("the parameter `{detail}` of {name} has another type")
NEW_TYPE = Reason("{name} gives another type")


def shifts(was: Reference, now: Reference) -> Iterator[Problem]:
    """Compares a use that the change did not edit with its older self.

    The weakest signs, those of types, count only in a file that the change's author has not been to.
    """
    if not (was.found and now.found) or now.expr.use in (Use.IMPORT, Use.TYPE, Use.SUPERTYPE):
        return
    old, new = was.found[0].symbol, now.found[0].symbol

    def problem(reason: Reason, detail: str = "") -> Problem:
        return Problem(reason, Certainty.POSSIBLE, full_name(old) or now.name, detail, detail, symbol=old)

    is_typed, is_untouched = now.checks.rules.is_typed(now.file), was.file.text == now.file.text
    if (is_untouched or not is_typed) and _has_new_kind(old, new, now):
        yield problem(NEW_KIND)
    elif now.call is None and _takes_fewer_calls(was, now):
        yield problem(NOT_CHECKED)
    elif name := _reordered(was, now):
        yield problem(REORDERED, name)
    elif is_typed and is_untouched:
        if name := _retyped(was, now):
            yield problem(NEW_PARAMETER_TYPE, name)
        elif _gives_another_type(was, now):
            yield problem(NEW_TYPE)


def _has_new_kind(old: Symbol, new: Symbol, now: Reference) -> bool:
    if old.binding.has(Flag.GETTER) != new.binding.has(Flag.GETTER):
        return is_function(old) != is_function(new)
    if old.binding.has(Flag.ASYNC) == new.binding.has(Flag.ASYNC) or not now.call:
        return False
    is_awaited = any(each.op is Op.AWAIT for each in now.users(now.expr.call))
    if now.call.is_discarded and not (is_awaited or now.checks.async_calls_need_await):
        return False
    return is_awaited != new.binding.has(Flag.ASYNC)


def _takes_fewer_calls(was: Reference, now: Reference) -> bool:
    """For a function that is passed as a value, and so is called somewhere that is not known."""
    old, new = was.found[0].symbol, now.found[0].symbol
    if len(was.found) != 1 or len(now.found) != 1 or not (is_function(old) and is_function(new)):
        return False
    if now.checks.calls.effect(new) is Effect.UNKNOWN:
        return False
    if now.expr.use is not Use.READ or any(each.op is Op.MEMBER for each in now.users(now.number)):
        return False
    return not now.checks.rules.can_replace(now.checks.calls.parameters(new), was.checks.calls.parameters(old))


def _reordered(was: Reference, now: Reference) -> str:
    """Finds a parameter that is still there, and whose argument now goes to another that was there too."""
    if len(was.matches) != 1 or len(now.matches) != 1:
        return ""
    (before,), ((new, after),) = was.matches.values(), now.matches.items()
    kept = {each.name for each in now.checks.calls.parameters(new.symbol)}
    for (old_parameter, _), (parameter, argument) in zip(before.pairs, after.pairs, strict=False):
        is_named_so = now.facts.exprs[argument].name == parameter.name
        if old_parameter.name not in ("", "_", parameter.name) and old_parameter.name in kept and not is_named_so:
            return "" if len(before.pairs) != len(after.pairs) or _is_call_edited(was, now) else old_parameter.name
    return ""


def _is_call_edited(was: Reference, now: Reference) -> bool:
    assert was.call and now.call
    return was.file.text[was.at : was.call.end].split() != now.file.text[now.at : now.call.end].split()


def _retyped(was: Reference, now: Reference) -> str:
    """Finds a parameter whose new type plainly excludes the old one, where the argument's type is not known."""
    if len(was.ways) != 1 or len(now.ways) != 1 or len(was.ways[0]) != len(now.ways[0]):
        return ""
    pairs = next((each.pairs for each in now.matches.values() if not each.faults), [])
    for before, after, (parameter, _) in zip(was.ways[0], now.ways[0], pairs, strict=False):
        if shape(before.expected) == shape(after.expected) or _is_call_edited(was, now):
            continue
        values = now.checks.types.of(*after.value)
        is_same_value = shape(values) == shape(was.checks.types.of(*before.value))
        is_unchecked = is_same_value and now.checks.calls.accepts(after.expected, values) is None
        if is_unchecked and _are_apart(was, before.expected, now, after.expected):
            return parameter.name
    return ""


def _gives_another_type(was: Reference, now: Reference) -> bool:
    """Whether its value is used, and has a type that plainly is not the old one. A member of it is checked itself."""
    old, new = was.found[0].symbol, now.found[0].symbol
    if NONE in (old.binding.type, new.binding.type) or (now.call and now.call.is_discarded):
        return False
    if now.call and was.checks.result_count(was.found[0]) != now.checks.result_count(now.found[0]):
        return False
    if is_function(new) != bool(now.call) or now.expr.use is Use.WRITE:
        return False
    before, after = (it.checks.types.instance(each.file, each.binding.type) for it, each in ((was, old), (now, new)))
    if shape(before) == shape(after) or not _are_apart(now, after, was, before):
        return False
    return not any(each.op is Op.MEMBER for each in now.users(now.expr.call if now.call else now.number))


def _are_apart(site: Reference, values: Values, other_site: Reference, wider: Values) -> bool:
    """Whether values of one state are surely not of a type of the other state, going by names."""
    if _is_renamed(values, wider):
        return False
    own, other = site.checks.type_names(values, with_ancestors=True), other_site.checks.type_names(wider)
    return bool(own and other) and own.isdisjoint(other)


def _is_renamed(values: Values, others: Values) -> bool:
    """Whether they are of two types in one file, each of which is there only in its own state."""
    one, other = only(values, Object), only(others, Object)
    if not (one and other and one.symbol.file.path == other.symbol.file.path):
        return False
    kept = symbols_named(other.symbol.file, one.symbol.binding.name)
    kept += symbols_named(one.symbol.file, other.symbol.binding.name)
    return all(each.binding.kind in (Kind.VARIABLE, Kind.FUNCTION) for each in kept)


def declared_shape(state: State, symbol: Symbol) -> Hashable:
    """Gives the shape of a variable's type or a function's result."""
    types = state.checks(symbol.file).types
    return shape(types.as_written(symbol)), symbol.binding.has(Flag.ASYNC | Flag.GETTER), symbol.binding.kind


def shape(values: Values) -> Hashable:
    """Gives a type by its names alone, so that it compares across two states of the code."""
    found: set[Hashable] = set()
    for each in values:
        if isinstance(each, Object):
            found.add((full_name(each.symbol), tuple(map(shape, each.args))))
        elif isinstance(each, Foreign):
            found.add((each.name, tuple(map(shape, each.args))))
        elif isinstance(each, Function):
            found.add(len(each.options[0].symbol.binding.parameters))
        else:
            found.add(isinstance(each, TypeVariable))
    return frozenset(found)
