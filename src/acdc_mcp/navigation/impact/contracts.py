"""The subtypes that a change breaks: one that lacks a required method, or whose override no longer matches.

Either side may have changed: the supertype's method, or the one that overrides it.
"""

import math
from collections.abc import Iterator

from acdc_mcp.navigation.hierarchy import deriving, find_implementations
from acdc_mcp.navigation.impact.changes import NEW_SIGNATURE, REMOVED, Changed, ChangeSet
from acdc_mcp.navigation.impact.meanings import Break, Reason, line_text
from acdc_mcp.navigation.project import File
from acdc_mcp.navigation.resolve import Resolvers
from acdc_mcp.navigation.resolve.core import Resolver, is_function
from acdc_mcp.navigation.resolve.values import Found, Object, Symbol
from acdc_mcp.navigation.subject import Subject, Target, full_name, target_of
from acdc_mcp.syntax.facts.model import Flag, Kind, Use
from acdc_mcp.syntax.languages import SCRIPTS


def broken_subtypes(changes: ChangeSet, changed: Changed) -> Iterator[Break]:
    old, new = (each.symbols[0] if each and each.symbols else None for each in (changed.old, changed.new))
    was_required = old and _is_required(changes.before, old)
    if new and (owner := changes.after(new.file).owner(new)) and _is_required(changes.after, new) and not was_required:
        yield from _lacking(changes, changes.formerly(target_of(owner)), new)
    if changed.change not in (REMOVED, NEW_SIGNATURE) or not old or not is_function(old):
        return
    rules = changes.before(old.file)
    if (owner := rules.owner(old)) and not rules.is_constructor(old):
        yield from _stale_overrides(changes, old, new)
        for inherited in _overridden(changes.before, owner, old):
            kept = _symbols_now(changes, target_of(inherited))
            for wanted in (each for each in kept if _head(each) == _head(inherited)):
                if new and not _can_override(changes.after, new, wanted):
                    is_certain = _must_match(changes.after, new, wanted)
                    yield Break(new.file, new.line, Reason.OVERRIDE_DIFFERS, full_name(wanted), is_certain)
                elif not new and _is_required(changes.after, wanted):
                    yield from _lacking(changes, [target_of(owner)], wanted)


def _is_required(resolvers: Resolvers, member: Symbol) -> bool:
    owner, binding = resolvers(member.file).owner(member), member.binding
    has_no_body = binding.kind is Kind.VARIABLE or member.file.language in SCRIPTS
    is_in_interface = has_no_body and bool(owner and owner.binding.has(Flag.INTERFACE))
    is_optional = binding.has(Flag.OPTIONAL | Flag.STATIC)
    return owner is not None and not is_optional and (binding.has(Flag.ABSTRACT) or is_in_interface)


def _derives(resolver: Resolver, subtype: Symbol | None, supertype: Symbol | None) -> bool:
    """By saying so, and not only by having its methods. Go's embedding lends methods, and demands none."""
    lineage = resolver.lineage(Object(subtype)) if subtype and subtype.file.language != "go" else ()
    return any(isinstance(each, Object) and each.symbol == supertype for each in lineage)


def _symbols_now(changes: ChangeSet, target: Target) -> list[Symbol]:
    return [symbol for each in changes.currently(target) for symbol in each.symbols]


def _head(function: Symbol) -> tuple[bytes, int]:
    """Enough of its signature to tell that it has not been edited."""
    return line_text(function.file, function.binding.at), len(function.binding.parameters)


def _overridden(resolvers: Resolvers, owner: Symbol, method: Symbol) -> Iterator[Symbol]:
    """The methods whose place it takes. In Go, those of the own interfaces that its type satisfies."""
    resolver, name, project = resolvers(owner.file), method.binding.name, resolvers.project
    if owner.file.language != "go":
        above = resolver.inherited(Object(owner, is_super=True), name, Use.CALL)
        yield from (it.symbol for it in above if isinstance(it, Found) and resolver.overrides(method, it.symbol))
        return
    for file in project.holding(name) if not method.binding.has(Flag.ABSTRACT) else ():
        if file.language == "go" and project.is_in(project.everything.own, file) and b"interface" in file.text:
            for each in (Symbol(file, at) for at, it in enumerate(file.facts.bindings) if it.name == name):
                interface = resolver.owner(each) if resolver.overrides(method, each) else None
                if interface and resolver.is_subtype(owner, Object(interface)):
                    yield each


def _lacking(changes: ChangeSet, roots: list[Target], method: Symbol) -> Iterator[Break]:
    """Among these older types and their subtypes, since one that only had an interface's methods is none now."""
    subtypes = find_implementations(changes.before, Subject.about(*roots), math.inf).found if roots else []
    owner, bases = changes.after(method.file).owner(method), {name for each in subtypes for name in each.through}
    for target, is_sure in [*((it, True) for it in roots), *((it.target, it.is_certain) for it in subtypes)]:
        for class_ in _symbols_now(changes, target)[:1]:
            resolver = changes.after(class_.file)
            if _is_abstract(resolver, class_) or _implements(changes.after, class_, method):
                continue
            is_known = all(isinstance(each, Object) for each in resolver.lineage(Object(class_)))
            is_base = not resolver.is_typed(class_.file) and class_.binding.name in bases  # it may never be made
            is_certain = is_sure and is_known and _derives(resolver, class_, owner) and not is_base
            yield Break(class_.file, class_.line, Reason.LACKS_METHOD, full_name(method), is_certain)


def _stale_overrides(changes: ChangeSet, old: Symbol, new: Symbol | None) -> Iterator[Break]:
    for each in find_implementations(changes.before, Subject.about(target_of(old)), math.inf).found:
        overloads = _symbols_now(changes, each.target)
        unedited = [it for it in overloads if _head(it) in map(_head, each.target.symbols)]
        for method in (unedited or overloads)[:1]:
            resolver = changes.after(method.file)
            is_typed, owner = resolver.is_typed(method.file), resolver.owner(method)
            if new is None:
                is_orphan = owner and not any(_may_override(resolver, owner, method))
                if is_orphan and method.binding.has(Flag.OVERRIDE):
                    yield Break(method.file, method.line, Reason.OVERRIDES_NOTHING, full_name(old), is_typed)
            elif not any(_can_override(changes.after, it, new) for it in overloads):
                is_certain = each.is_certain and _must_match(changes.after, method, new)
                yield Break(method.file, method.line, Reason.OVERRIDE_DIFFERS, full_name(old), is_certain)
            elif is_typed and unedited and len(old.binding.parameters) == len(new.binding.parameters):
                yield Break(method.file, method.line, Reason.OVERRIDE_DIFFERS, full_name(old), False)  # types changed


def _may_override(resolver: Resolver, owner: Symbol, method: Symbol) -> Iterator[bool]:
    for each in resolver.inherited(Object(owner, is_super=True), method.binding.name, Use.CALL):
        yield not isinstance(each, Found) or resolver.overrides(method, each.symbol)


def _can_override(resolvers: Resolvers, method: Symbol, inherited: Symbol) -> bool:
    resolver = resolvers(method.file)
    if resolver.has_overloads or method.file.language == "go":
        return resolver.overrides(method, inherited)
    return resolver.can_replace(resolver.parameters(method), resolvers(inherited.file).parameters(inherited))


def _must_match(resolvers: Resolvers, method: Symbol, inherited: Symbol) -> bool:
    """Whether a compiler surely refuses the pair. Where there are overloads, a method may just become another."""
    resolver = resolvers(method.file)
    is_bound = method.binding.has(Flag.OVERRIDE) or inherited.binding.has(Flag.ABSTRACT) or not resolver.has_overloads
    is_declared = _derives(resolver, resolver.owner(method), resolvers(inherited.file).owner(inherited))
    is_counted = not resolver.can_replace(resolver.parameters(method), resolvers(inherited.file).parameters(inherited))
    return resolver.is_typed(method.file) and is_bound and is_declared and is_counted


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
        for member in _members(resolvers(ancestor.file), ancestor):
            if _is_required(resolvers, member) and not _implements(resolvers, class_, member):
                yield member


def _members(resolver: Resolver, class_: Symbol) -> list[Symbol]:
    return [each for name in resolver.member_names(class_) for each in resolver.own_members(class_, name, Use.CALL)]


def _is_abstract(resolver: Resolver, class_: Symbol) -> bool:
    own = _members(resolver, class_)
    return class_.binding.has(Flag.ABSTRACT | Flag.INTERFACE) or any(each.binding.has(Flag.ABSTRACT) for each in own)


def _implements(resolvers: Resolvers, class_: Symbol, member: Symbol) -> bool:
    resolver = resolvers(class_.file)
    found = resolver.inherited(Object(class_), member.binding.name, Use.CALL if is_function(member) else Use.READ)
    symbols = (each.symbol for each in found if isinstance(each, Found))
    if class_.file.language == "go":  # a type also has the methods of an interface that it embeds
        return any(resolver.overrides(each, member) for each in symbols)
    return any(resolver.overrides(each, member) and not _is_required(resolvers, each) for each in symbols)
