"""The subtypes that a change breaks: one that lacks a required method, or whose override no longer matches.

Either side may have changed: the supertype's method, or the one that overrides it.
"""

import math
from collections.abc import Iterator

from acdc_mcp.analysis.changes.change_set import ADDED, NEW_SIGNATURE, REMOVED, Changed, ChangeSet
from acdc_mcp.analysis.checks.meanings import Break, Reason, line_text
from acdc_mcp.analysis.checks.misfit_values import misfit_values
from acdc_mcp.facts.model import Flag, Kind, Use
from acdc_mcp.languages import family_of
from acdc_mcp.navigation.hierarchy import deriving, find_implementations
from acdc_mcp.navigation.subject import Subject, Target, full_name, target_of
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.resolver import Resolver, Resolvers
from acdc_mcp.semantics.values import Found, Object, Symbol, is_function


def broken_subtypes(changes: ChangeSet, changed: Changed) -> Iterator[Break]:
    old, new = (each.symbols[0] if each and each.symbols else None for each in (changed.old, changed.new))
    was_required = old and _is_required(changes.before, old)
    if (
        new
        and (owner := changes.after(new.file).members.owner(new))
        and _is_required(changes.after, new)
        and not was_required
    ):
        yield from _lacking(changes, changes.formerly(target_of(owner)), new)
    if new and changed.change == ADDED:
        yield from _orphaned(changes.after, new, new.binding.name)
    if old and is_function(old) and changed.change in (REMOVED, NEW_SIGNATURE):
        yield from _stale_overrides(changes, old, new)
        yield from _broken_promises(changes, old, new)
    if new and _is_required(changes.after, new) and changed.change in (ADDED, NEW_SIGNATURE):
        yield from misfit_values(changes.after, new)


def _is_required(resolvers: Resolvers, member: Symbol) -> bool:
    owner, binding = resolvers(member.file).members.owner(member), member.binding
    has_no_body = binding.kind is Kind.VARIABLE or member.file.traits.family == "ecmascript"
    is_in_interface = has_no_body and bool(owner and owner.binding.has(Flag.INTERFACE))
    is_optional = binding.has(Flag.OPTIONAL | Flag.STATIC)
    return owner is not None and not is_optional and (binding.has(Flag.ABSTRACT) or is_in_interface)


def _derives(resolver: Resolver, subtype: Symbol | None, supertype: Symbol | None) -> bool:
    """By saying so, and not only by having its methods. Go's embedding lends methods, and demands none."""
    lineage = resolver.members.lineage(Object(subtype)) if subtype and subtype.file.language != "go" else ()
    return any(isinstance(each, Object) and each.symbol == supertype for each in lineage)


def _symbols_now(changes: ChangeSet, target: Target) -> list[Symbol]:
    return [symbol for each in changes.currently(target) for symbol in each.symbols]


def _head(function: Symbol) -> tuple[bytes, int]:
    """Enough of its signature to tell that it has not been edited."""
    return line_text(function.file, function.binding.at), len(function.binding.parameters)


def _rival_methods(resolvers: Resolvers, method: Symbol) -> Iterator[Symbol]:
    """The other methods of its name in own code. Reading these costs far less than listing all subtypes."""
    resolver, name, project = resolvers(method.file), method.binding.name, resolvers.project
    if not resolver.members.owner(method) or resolver.members.is_constructor(method):
        return
    for file in project.holding(name):
        is_near = file.language in family_of(method.file.language) and project.is_in(project.everything.own, file)
        if is_near and file.has_facts and not project.budget.is_spent():
            named = (Symbol(file, at) for at, each in enumerate(file.facts.bindings) if each.name == name)
            yield from (each for each in named if each != method and resolvers(file).members.owner(each))


def _takes_place_of(resolvers: Resolvers, method: Symbol, inherited: Symbol) -> bool:
    """In Go, a method does so for each interface that its type satisfies."""
    resolver = resolvers(method.file)
    owner, base = resolver.members.owner(method), resolvers(inherited.file).members.owner(inherited)
    if not (owner and base and owner != base and resolver.rules.overrides(method, inherited)):
        return False
    if method.file.language == "go":
        return not method.binding.has(Flag.ABSTRACT) and bool(resolver.members.is_subtype(owner, Object(base)))
    return _derives(resolver, owner, base)


def overrides_of(resolvers: Resolvers, method: Symbol) -> list[Symbol]:
    return [each for each in _rival_methods(resolvers, method) if _takes_place_of(resolvers, each, method)]


def _lacking(changes: ChangeSet, roots: list[Target], method: Symbol) -> Iterator[Break]:
    """Among these older types and their subtypes, since one that only had an interface's methods is none now."""
    subtypes = find_implementations(changes.before, Subject.about(*roots), math.inf).found if roots else []
    lacking: dict[Symbol, bool] = {}
    for target, is_sure in [*((it, True) for it in roots), *((it.target, it.is_certain) for it in subtypes)]:
        for class_ in _symbols_now(changes, target)[:1]:
            if not (_is_abstract(changes.after(class_.file), class_) or _implements(changes.after, class_, method)):
                lacking[class_] = is_sure
    owner, bases = (
        changes.after(method.file).members.owner(method),
        {name for each in subtypes for name in each.through},
    )
    for class_, is_sure in lacking.items():
        resolver = changes.after(class_.file)
        ancestors = resolver.members.lineage(Object(class_))[1:]
        if resolver.rules.is_typed(class_.file) and any(
            isinstance(it, Object) and it.symbol in lacking for it in ancestors
        ):
            continue  # mending the ancestor mends this
        is_known = all(isinstance(each, Object) for each in ancestors)
        is_base = not resolver.rules.is_typed(class_.file) and class_.binding.name in bases  # it may never be made
        is_certain = is_sure and is_known and _derives(resolver, class_, owner) and not is_base
        yield Break(class_.file, class_.line, Reason.LACKS_METHOD, full_name(method), is_certain)


def _stale_overrides(changes: ChangeSet, old: Symbol, new: Symbol | None) -> Iterator[Break]:
    """The overrides of a method that is gone, or has a new signature."""
    for override in overrides_of(changes.before, old):
        overloads = _symbols_now(changes, target_of(override))
        unedited = [each for each in overloads if _head(each) == _head(override)]
        for method in (unedited or overloads)[:1]:
            candidates = [method] if unedited and method.binding.has(Flag.OVERRIDE) else overloads
            is_typed = changes.after(method.file).rules.is_typed(method.file)
            if new is None:
                yield from _orphaned(changes.after, method, full_name(old))
            elif not any(_can_override(changes.after, each, new) for each in candidates):
                yield _differing(changes.after, method, new)
            elif is_typed and unedited and len(old.binding.parameters) == len(new.binding.parameters):
                yield Break(method.file, method.line, Reason.OVERRIDE_DIFFERS, full_name(old), False)  # types changed


def _broken_promises(changes: ChangeSet, old: Symbol, new: Symbol | None) -> Iterator[Break]:
    """For an override that is gone or has a new signature, while what it overrode has stayed as it was."""
    owner = changes.before(old.file).members.owner(old)
    for inherited in _rival_methods(changes.before, old):
        if not (owner and _takes_place_of(changes.before, old, inherited)):
            continue
        for wanted in (it for it in _symbols_now(changes, target_of(inherited)) if _head(it) == _head(inherited)):
            if new and not _can_override(changes.after, new, wanted):
                yield _differing(changes.after, new, wanted)
            elif not new and _is_required(changes.after, wanted):
                yield from _lacking(changes, [target_of(owner)], wanted)
            else:
                continue
            yield from misfit_values(changes.after, wanted) if wanted.file.language == "go" else ()
    if new:
        yield from _orphaned(changes.after, new, new.binding.name)


def _orphaned(resolvers: Resolvers, method: Symbol, name: str) -> Iterator[Break]:
    """If it says that it overrides a method, and no supertype can have one."""
    if method.binding.has(Flag.OVERRIDE) and not _may_override(resolvers, method):
        is_typed = resolvers(method.file).rules.is_typed(method.file)
        yield Break(method.file, method.line, Reason.OVERRIDES_NOTHING, name, is_typed)


def _may_override(resolvers: Resolvers, method: Symbol) -> bool:
    resolver = resolvers(method.file)
    if not (owner := resolver.members.owner(method)):
        return True
    above = resolver.members.inherited(Object(owner, is_super=True), method.binding.name, Use.CALL)
    return any(not isinstance(each, Found) or resolver.rules.overrides(method, each.symbol) for each in above)


def _can_override(resolvers: Resolvers, method: Symbol, inherited: Symbol) -> bool:
    resolver = resolvers(method.file)
    if resolver.rules.has_overloads or method.file.language == "go":
        return resolver.rules.overrides(method, inherited)
    return resolver.rules.can_replace(
        resolver.calls.parameters(method), resolvers(inherited.file).calls.parameters(inherited)
    )


def _differing(resolvers: Resolvers, method: Symbol, inherited: Symbol) -> Break:
    """Certain if a compiler surely refuses the pair. Where there are overloads, a method may just become another."""
    resolver, rules = resolvers(method.file), resolvers(inherited.file)
    is_bound = (
        method.binding.has(Flag.OVERRIDE) or inherited.binding.has(Flag.ABSTRACT) or not resolver.rules.has_overloads
    )
    is_declared = _derives(resolver, resolver.members.owner(method), rules.members.owner(inherited))
    has_other_count = not resolver.rules.can_replace(
        resolver.calls.parameters(method), rules.calls.parameters(inherited)
    )
    is_refused = resolver.rules.is_typed(method.file) and is_bound and is_declared and has_other_count
    is_certain = is_refused and not _overrides_another(resolvers, method, inherited)
    return Break(method.file, method.line, Reason.OVERRIDE_DIFFERS, full_name(inherited), is_certain)


def _overrides_another(resolvers: Resolvers, method: Symbol, inherited: Symbol) -> bool:
    """Such as that of a class between the two. A compiler accepts it until that one is mended."""
    resolver = resolvers(method.file)
    owner = resolver.members.owner(method)
    above = resolver.members.inherited(Object(owner, is_super=True), method.binding.name, Use.CALL) if owner else []
    others = (each.symbol for each in above if isinstance(each, Found) and each.symbol != inherited)
    return any(is_function(each) and _can_override(resolvers, method, each) for each in others)


def newly_lacking(
    before: Resolvers, old_file: File, after: Resolvers, file: File, supertype: int
) -> Iterator[tuple[Symbol, Symbol, bool]]:
    """For an unchanged type that names this supertype: it, a method that it now lacks, and whether that is sure."""
    for number in deriving(file.facts, supertype):
        symbol, had = Symbol(file, number), {it.binding.name for it in _unimplemented(before, Symbol(old_file, number))}
        is_known = all(isinstance(each, Object) for each in after(file).members.lineage(Object(symbol)))
        yield from ((symbol, it, is_known) for it in _unimplemented(after, symbol) if it.binding.name not in had)


def _unimplemented(resolvers: Resolvers, class_: Symbol) -> Iterator[Symbol]:
    resolver = resolvers(class_.file)
    ancestors = resolver.members.lineage(Object(class_))[1:] if not _is_abstract(resolver, class_) else ()
    for ancestor in (each.symbol for each in ancestors if isinstance(each, Object)):
        for member in _members(resolvers(ancestor.file), ancestor):
            if _is_required(resolvers, member) and not _implements(resolvers, class_, member):
                yield member


def _members(resolver: Resolver, class_: Symbol) -> list[Symbol]:
    return [each for name in resolver.members.names(class_) for each in resolver.members.own(class_, name, Use.CALL)]


def _is_abstract(resolver: Resolver, class_: Symbol) -> bool:
    own = _members(resolver, class_)
    return class_.binding.has(Flag.ABSTRACT | Flag.INTERFACE) or any(each.binding.has(Flag.ABSTRACT) for each in own)


def _implements(resolvers: Resolvers, class_: Symbol, member: Symbol) -> bool:
    resolver = resolvers(class_.file)
    found = resolver.members.inherited(
        Object(class_), member.binding.name, Use.CALL if is_function(member) else Use.READ
    )
    symbols = (each.symbol for each in found if isinstance(each, Found))
    if class_.file.language == "go":  # a type also has the methods of an interface that it embeds
        return any(resolver.rules.overrides(each, member) for each in symbols)
    return any(resolver.rules.overrides(each, member) and not _is_required(resolvers, each) for each in symbols)
