"""The subtypes that a change to a type breaks: one that lacks a new method, or whose override no longer matches."""

import math
from collections.abc import Iterator, Sequence

from acdc_mcp.navigation.hierarchy import Subtype, deriving, find_implementations, owner_of
from acdc_mcp.navigation.impact.changes import ADDED, NEW_SIGNATURE, REMOVED, Changed, ChangeSet
from acdc_mcp.navigation.impact.meanings import Break, Reason
from acdc_mcp.navigation.project import File
from acdc_mcp.navigation.resolve import Resolvers
from acdc_mcp.navigation.resolve.core import Resolver, is_function
from acdc_mcp.navigation.resolve.values import Found, Object, Symbol
from acdc_mcp.navigation.subject import Subject, Target
from acdc_mcp.syntax.facts.model import Flag, Kind, Use
from acdc_mcp.syntax.languages import SCRIPTS


def broken_subtypes(changes: ChangeSet, changed: Changed) -> Iterator[Break]:
    new = next(iter(changed.new.symbols), None) if changed.new else None
    if (
        new
        and _is_required(changes.after, new)
        and not (changed.old and any(_is_required(changes.before, it) for it in changed.old.symbols))
    ):
        yield from _lacking(changes, changed, new)
    if changed.old and changed.change in (REMOVED, NEW_SIGNATURE) and any(map(is_function, changed.old.symbols)):
        yield from _stale_overrides(changes, changed, changed.old, new)


def _is_required(resolvers: Resolvers, member: Symbol) -> bool:
    owner, binding = resolvers(member.file).owner(member), member.binding
    has_no_body = binding.kind is Kind.VARIABLE or member.file.language in SCRIPTS
    is_in_interface = has_no_body and bool(owner and owner.binding.has(Flag.INTERFACE))
    is_optional = binding.has(Flag.OPTIONAL | Flag.STATIC)
    return owner is not None and not is_optional and (binding.has(Flag.ABSTRACT) or is_in_interface)


def _derives(resolver: Resolver, subtype: Symbol | None, supertype: Symbol | None) -> bool:
    """By saying so, and not only by having its methods."""
    lineage = resolver.lineage(Object(subtype)) if subtype else ()
    return any(isinstance(each, Object) and each.symbol == supertype for each in lineage)


def _now(changes: ChangeSet, target: Target) -> Sequence[Target]:
    """The same definition in the newer state."""
    file, old = changes.now(target.file), target.definition
    if file and file.text == target.file.text:
        return [Target(file, old, Symbol(file, target.resolved.number) if target.resolved else None)]
    return (
        [Target(file, it) for it in file.definitions_named(old.name) if it.full_name == old.full_name] if file else []
    )


def _subtypes(changes: ChangeSet, member: Changed) -> list[Subtype]:
    """As they were, since a type that implements an interface only by having its methods has now stopped."""
    old_file = next((each.old for each in changes.files if each.new is member.target.file), None)
    owner = owner_of(changes.after, member.target)
    named = old_file.definitions_named(owner.definition.name) if old_file and owner else ()
    owners = [Target(old_file, it) for it in named if old_file and owner and it.full_name == owner.definition.full_name]
    return find_implementations(changes.before, Subject.about(*owners), math.inf).found if owners else []


def _lacking(changes: ChangeSet, changed: Changed, method: Symbol) -> Iterator[Break]:
    subtypes, owner = _subtypes(changes, changed), changes.after(method.file).owner(method)
    for subtype in subtypes:
        for symbol in (symbol for each in _now(changes, subtype.target) for symbol in each.symbols[:1]):
            resolver, name = changes.after(symbol.file), changed.target.definition.full_name
            if not _is_abstract(resolver, symbol) and not _implements(changes.after, symbol, method):
                is_known = all(isinstance(each, Object) for each in resolver.lineage(Object(symbol)))
                is_base = not resolver.is_typed(symbol.file) and any(
                    symbol.binding.name in it.through for it in subtypes
                )
                is_certain = subtype.is_certain and is_known and _derives(resolver, symbol, owner) and not is_base
                yield Break(symbol.file, symbol.line, Reason.LACKS_METHOD, name, is_certain)


def _stale_overrides(changes: ChangeSet, changed: Changed, old: Target, new: Symbol | None) -> Iterator[Break]:
    if not owner_of(changes.before, old) or any(map(changes.before(old.file).is_constructor, old.symbols)):
        return
    for each in find_implementations(changes.before, Subject.about(old), math.inf).found:
        overrides = [symbol for target in _now(changes, each.target) for symbol in target.symbols]
        if not overrides:
            continue
        first, resolver = overrides[0], changes.after(overrides[0].file)
        is_typed, owner = resolver.is_typed(first.file), resolver.owner(first)
        if new is None and owner and first.binding.has(Flag.OVERRIDE):
            above = resolver.inherited(Object(owner, is_super=True), first.binding.name, Use.CALL)
            if not any(not isinstance(it, Found) or resolver.overrides(first, it.symbol) for it in above):
                yield Break(first.file, first.line, Reason.OVERRIDES_NOTHING, old.definition.full_name, is_typed)
        elif new and changed.change != ADDED:
            wanted = changes.after(new.file).parameters(new)
            takes_all = any(resolver.can_replace(resolver.parameters(it), wanted) for it in overrides)
            is_bound = first.binding.has(Flag.OVERRIDE) or new.binding.has(Flag.ABSTRACT) or not resolver.has_overloads
            is_declared = _derives(resolver, owner, resolver.owner(new))
            is_untouched = each.target.file.text == first.file.text or _signature(each.target) in first.file.text
            if not takes_all or (is_typed and is_untouched and _has_new_types(changed)):
                is_certain = not takes_all and is_typed and is_bound and is_declared and each.is_certain
                yield Break(first.file, first.line, Reason.OVERRIDE_DIFFERS, old.definition.full_name, is_certain)


def _signature(target: Target) -> bytes:
    return target.file.text[slice(*target.file.span_of_line(target.definition.line))]


def _has_new_types(changed: Changed) -> bool:
    """The signature changed, and not in how many parameters it has."""
    counts = {len(it.binding.parameters) for each in (changed.old, changed.new) if each for it in each.symbols}
    return len(counts) == 1


def newly_lacking(
    before: Resolvers, old_file: File, after: Resolvers, file: File, supertype: int
) -> Iterator[tuple[Symbol, Symbol, bool]]:
    """For an unchanged type that names this supertype: it, a method that it now lacks, and whether that is sure."""
    for number in deriving(file.facts, supertype):
        symbol, had = Symbol(file, number), {it.binding.name for it in _unimplemented(before, Symbol(old_file, number))}
        is_known = all(isinstance(each, Object) for each in after(file).lineage(Object(symbol)))
        yield from ((symbol, it, is_known) for it in _unimplemented(after, symbol) if it.binding.name not in had)


def _unimplemented(resolvers: Resolvers, class_: Symbol) -> Iterator[Symbol]:
    resolver = resolvers(class_.file)
    ancestors = resolver.lineage(Object(class_))[1:] if not _is_abstract(resolver, class_) else ()
    for ancestor in (each.symbol for each in ancestors if isinstance(each, Object)):
        rules = resolvers(ancestor.file)
        for member in (
            it for name in rules.member_names(ancestor) for it in rules.own_members(ancestor, name, Use.CALL)
        ):
            if _is_required(resolvers, member) and not _implements(resolvers, class_, member):
                yield member


def _is_abstract(resolver: Resolver, class_: Symbol) -> bool:
    own = (it for each in resolver.member_names(class_) for it in resolver.own_members(class_, each, Use.CALL))
    return class_.binding.has(Flag.ABSTRACT | Flag.INTERFACE) or any(each.binding.has(Flag.ABSTRACT) for each in own)


def _implements(resolvers: Resolvers, class_: Symbol, member: Symbol) -> bool:
    resolver = resolvers(class_.file)
    found = resolver.inherited(Object(class_), member.binding.name, Use.CALL if is_function(member) else Use.READ)
    symbols = (each.symbol for each in found if isinstance(each, Found))
    return any(resolver.overrides(each, member) and not _is_required(resolvers, each) for each in symbols)
