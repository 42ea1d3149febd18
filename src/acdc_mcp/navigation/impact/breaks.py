"""The lines that a change breaks. Each use is resolved before and after it, and the two meanings are compared."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from acdc_mcp.navigation.impact.changes import ADDED, NEW_SIGNATURE, REMOVED, Changed, ChangeSet
from acdc_mcp.navigation.project import File
from acdc_mcp.navigation.resolve import Resolvers
from acdc_mcp.navigation.resolve.arguments import Fault, Fit
from acdc_mcp.navigation.resolve.core import Resolver, Trail, is_function
from acdc_mcp.navigation.resolve.values import (
    UNSURE,
    Foreign,
    Found,
    Function,
    Module,
    Object,
    Symbol,
    Values,
    Variable,
)
from acdc_mcp.navigation.subject import Subject, Target, full_name, target_of
from acdc_mcp.navigation.uses import Limits, Mention, find_uses
from acdc_mcp.navigation.verdicts import Judge, Verdict
from acdc_mcp.syntax.facts.model import NONE, TOP, Expr, Flag, Kind, Op, Use

_FRONTS = ("__init__", "index", "mod", "lib")


class Reason(Enum):
    GONE = auto()
    MODULE_GONE = auto()
    NOW_PRIVATE = auto()
    NO_LONGER_FITS = auto()
    NEW_PARAMETER_TYPE = auto()
    NEW_TYPE = auto()
    """Of a result or a field."""
    NEW_KIND = auto()
    """A method that became a property, say, or a function that became a coroutine."""
    NOT_CHECKED = auto()
    """A mention in a language without facts, of something whose signature changed."""
    LACKS_METHOD = auto()
    OVERRIDE_DIFFERS = auto()
    OVERRIDES_NOTHING = auto()


class Break(NamedTuple):
    file: File
    line: int
    reason: Reason
    name: str
    """The full name of what changed."""
    is_certain: bool
    faults: Sequence[tuple[Fault, str]] = ()
    detail: str = ""
    """The parameter whose type changed."""


class Finding(NamedTuple):
    """A break, before it is known how sure the use is."""

    reason: Reason
    is_certain: bool
    faults: Sequence[tuple[Fault, str]] = ()
    detail: str = ""


def find_breaks(changes: ChangeSet) -> tuple[dict[Changed, list[Break]], bool]:
    """What each changed definition breaks, and whether every use was read."""
    found: dict[Changed, list[Break]] = {}
    is_whole = True
    for changed in changes.changed:
        for suspect in _suspects(changes, changed):
            uses = find_uses(changes.before, changes.before.project.everything, Subject.about(suspect), Limits())
            is_whole &= not uses.unread
            found.setdefault(changed, []).extend(_broken_uses(changes, changed, suspect, uses.mentions))
    return found, is_whole


def _suspects(changes: ChangeSet, changed: Changed) -> Iterator[Target]:
    """The old definitions whose uses may no longer work."""
    old, new = changed.old, changed.new
    if old and (changed.change in (REMOVED, NEW_SIGNATURE) or (new and _outside_changed(changes, old, new))):
        yield old
    for symbol in old.symbols if old and new and changed.change == NEW_SIGNATURE else ():
        yield from _no_longer_inherited(changes, symbol, new.symbols if new else [])
    if changed.change in (ADDED, REMOVED) or changed.target.definition.kind in ("field", "variable", "property"):
        yield from _class_built_from(changes, changed)


def _outside_changed(changes: ChangeSet, old: Target, new: Target) -> bool:
    """What no signature shows: a decorator such as `@property`, or the type of a field."""
    for before, after in zip(old.symbols[:1], new.symbols, strict=False):
        if before.binding.flags != after.binding.flags:
            return True
        if NONE not in (before.binding.type, after.binding.type):
            return _type_of(changes.before, before) != _type_of(changes.after, after)
    return False


def _no_longer_inherited(changes: ChangeSet, old: Symbol, new: Sequence[Symbol]) -> Iterator[Target]:
    before, after = changes.before(old.file), changes.after(old.file)
    ancestors = before.lineage(Object(old))[1:] if new and old.binding.kind is Kind.CLASS else ()
    for ancestor in (each.symbol for each in ancestors if isinstance(each, Object) and each.symbol.file.doc >= 0):
        for name in changes.before(ancestor.file).member_names(ancestor):
            if not after.inherited(Object(new[0]), name, Use.READ) and not after.inherited(
                Object(new[0]), name, Use.CALL
            ):
                yield from map(target_of, changes.before(ancestor.file).own_members(ancestor, name, Use.CALL)[:1])


def _class_built_from(changes: ChangeSet, changed: Changed) -> Iterator[Target]:
    """A class is called through its constructor or its fields, so its calls change when one of those comes or goes."""
    old_file = next((it.old for it in changes.files if changed.target.file in it), None)
    container = changed.target.definition.container
    for symbol in changed.target.symbols[:1] if old_file and container else ():
        resolver = (changes.after if changed.new else changes.before)(symbol.file)
        owner = resolver.owner(symbol)
        is_field = symbol.binding.kind is Kind.VARIABLE and owner and resolver.implied_parameters(owner)
        if old_file and (is_field or (changed.change == ADDED and resolver.is_constructor(symbol))):
            named = old_file.definitions_named(container.rpartition(".")[2])
            yield from (Target(old_file, each) for each in named if each.full_name == container)


def _broken_uses(changes: ChangeSet, changed: Changed, suspect: Target, mentions: list[Mention]) -> Iterator[Break]:
    """In a changed file a use is known again by its line's text. Any other line with the name there is a new use."""
    name, edited = suspect.definition.full_name, {each.old: each.new for each in changes.files}
    by_text = {(it.file, it.name, _line_text(it.file, it.at)): it for it in mentions if it.file in edited}
    places = [(it, changes.now(it.file), it.reference, it.at) for it in mentions if it.file not in edited]
    for old, new in changes.files:
        names = {it.name for it in by_text.values() if it.file is old} | {it.binding.name for it in suspect.symbols}
        if new and new.has_facts and any(each.encode() in new.text for each in names):
            for number, expr in enumerate(new.facts.exprs):
                if expr.name in names and expr.at != NONE and expr.op is not Op.MODULE:
                    if same := old and by_text.get((old, expr.name, _line_text(new, expr.at))):
                        places.append((same, new, number, expr.at))
                    elif finding := _new_use(changes, changed, new, number):
                        yield Break(new, new.line_at(expr.at), finding.reason, name, *finding[1:])
        elif new and not new.has_facts:
            kept = (it for it in by_text.values() if it.file is old and _line_text(it.file, it.at) in new.text)
            places += [(it, new, NONE, new.text.find(_line_text(it.file, it.at))) for it in kept]
    for mention, file, number, at in places:
        if file and (finding := _old_use(changes, changed, mention, file, number)):
            is_certain = finding.is_certain and mention.is_certain
            yield Break(file, file.line_at(at), finding.reason, name, is_certain, *finding[2:])


def _line_text(file: File, at: int) -> bytes:
    return file.text[slice(*file.span_of_line(file.line_at(at)))].strip()


def _old_use(changes: ChangeSet, changed: Changed, mention: Mention, file: File, number: int) -> Finding | None:
    if NONE in (mention.reference, number):
        reason = {REMOVED: Reason.GONE, NEW_SIGNATURE: Reason.NOT_CHECKED}.get(changed.change)
        return Finding(reason, False) if reason else None
    if mention.verdict is not Verdict.POSSIBLE:
        return compare_meanings(changes.before, mention.file, mention.reference, changes.after, file, number)
    # It led nowhere before either, so it is held against the definition itself.
    if changed.change == REMOVED:
        return Finding(Reason.GONE, False)
    expr, old_expr = file.facts.exprs[number], mention.file.facts.exprs[mention.reference]
    was = _fits(changes.before, mention.file, old_expr, changed.old.symbols if changed.old else [])
    fits = _fits(changes.after, file, expr, changed.new.symbols if changed.new else [])
    is_broken = was and fits and any(not it.faults for it in was.values()) and all(it.faults for it in fits.values())
    return Finding(Reason.NO_LONGER_FITS, False, next(iter(fits.values())).faults) if is_broken else None


def _new_use(changes: ChangeSet, changed: Changed, file: File, number: int) -> Finding | None:
    resolver, expr = changes.after(file), file.facts.exprs[number]
    trails = resolver.meaning(file, number)
    if changed.change == REMOVED and not trails:
        is_on_object = expr.op is Op.MEMBER and not any(isinstance(it, Module) for it in resolver.value(file, expr.of))
        return Finding(Reason.GONE, resolver.is_typed(file) or not is_on_object)
    symbols = changed.new.symbols if changed.new else []
    if symbols and (verdict := Judge(changes.after, symbols).verdict(file, number)) > Verdict.POSSIBLE:
        finding = _misfit(changes.after, file, expr, _symbols(trails))
        return finding and finding._replace(is_certain=finding.is_certain and verdict is Verdict.CERTAIN)
    return None


def compare_meanings(
    before: Resolvers, old_file: File, old_number: int, after: Resolvers, file: File, number: int
) -> Finding | None:
    """How one reference has broken, if it has. It is given as it stands in each of the two states."""
    expr, old_expr = file.facts.exprs[number], old_file.facts.exprs[old_number]
    was, now = before(old_file).meaning(old_file, old_number), after(file).meaning(file, number)
    old, new = _symbols(was), _symbols(now)
    modules = [each.end for each in was if isinstance(each.end, Module)]
    if not any(isinstance(each.end, Found | Module) for each in now):
        homes = [*(it.file for each in was for it in each.symbols), *(it for each in modules for it in each.files)]
        is_deleted = any(
            after.project.counterpart(each) is None for each in homes if each.source != after(file).prelude.source
        )
        is_unbound = expr.op is Op.NAME and not any(it.aliases for it in now) and not file.facts.scopes[TOP].wildcards
        is_import = any(it.aliases for it in now) and all(it.end != UNSURE for it in now)
        is_certain = not now or is_deleted or (is_unbound and not file.facts.unread)
        if not (old or modules) or (is_import and not is_deleted) or _receiver_is_lost(after(file), file, expr, old):
            return None
        return Finding(Reason.GONE if old else Reason.MODULE_GONE, is_certain)
    if not (old and new):
        return None
    if all(it.binding.has(Flag.PRIVATE) and it.file is not file for it in new) and not old[0].binding.has(Flag.PRIVATE):
        return Finding(Reason.NOW_PRIVATE, after(file).is_typed(file))
    if (old[0].binding.flags ^ new[0].binding.flags) & (Flag.GETTER | Flag.ASYNC) and expr.use is not Use.IMPORT:
        return Finding(Reason.NEW_KIND, False)
    if not _misfit(before, old_file, old_expr, old) and (finding := _misfit(after, file, expr, new)):
        return finding
    return _new_types(before, old_file, old_expr, old, after, file, number, new)


def _symbols(trails: Iterable[Trail]) -> list[Symbol]:
    return [each.end.symbol for each in trails if isinstance(each.end, Found)]


def _receiver_is_lost(resolver: Resolver, file: File, expr: Expr, old: Sequence[Symbol]) -> bool:
    """A member of something that has itself become unknown tells nothing more. The line that broke that is listed."""
    is_member = bool(old) and resolver.of(old[0].file).owner(old[0]) is not None
    return is_member and expr.op is Op.MEMBER and UNSURE in resolver.value(file, expr.of)


def _fits(resolvers: Resolvers, file: File, expr: Expr, callees: Sequence[Symbol]) -> dict[Symbol, Fit]:
    """How the call fits each way to call them. Empty if it is no call, or if any takes unknown parameters."""
    options = [each for each in callees if each.binding.has(Flag.SIGNATURE)] or callees
    if expr.call == NONE or not all(
        is_function(it) or resolvers(it.file).implied_parameters(it) is not None for it in options
    ):
        return {}
    return {each: resolvers(file).fit(each, file, file.facts.exprs[expr.call]) for each in options}


def _misfit(resolvers: Resolvers, file: File, expr: Expr, callees: Sequence[Symbol]) -> Finding | None:
    fits = _fits(resolvers, file, expr, callees)
    if not fits or not all(each.faults for each in fits.values()):
        return None
    callee, nearest = min(fits.items(), key=lambda each: len(each[1].faults))
    is_refused = any(resolvers(file).refuses(fault, file) for fault, _ in nearest.faults)
    is_wrapped = callee.binding.has(Flag.DECORATED) and is_function(callee)
    return Finding(Reason.NO_LONGER_FITS, is_refused and not is_wrapped, nearest.faults)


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
    old_fits, fits = _fits(before, old_file, old_expr, old), _fits(after, file, expr, new)
    findings = []
    for symbol, fit in ((symbol, fit) for symbol, fit in fits.items() if not fit.faults):
        were = [
            [_shape(before(it.file).expected(Found(it), parameter)) for parameter, _ in each.pairs]
            for it, each in old_fits.items()
        ]
        misfits = []
        for position, (parameter, argument) in enumerate(fit.pairs):
            expected = after(symbol.file).expected(Found(symbol), parameter)
            if parameter.type != NONE and all(_shape(expected) not in each[position : position + 1] for each in were):
                is_accepted = resolver.accepts(expected, resolver.value(file, argument))
                misfits += (
                    [parameter.name] if is_accepted is False or (not is_accepted and resolver.is_typed(file)) else []
                )
        findings.append(Finding(Reason.NEW_PARAMETER_TYPE, False, detail=misfits[0]) if misfits and were else None)
    if findings and all(findings):
        return findings[0]
    is_declared = NONE not in (old[0].binding.type, new[0].binding.type)
    if resolver.is_typed(file) and is_declared and _is_value_used(file, number if expr.call == NONE else expr.call):
        is_same = {_type_of(before, each) for each in old} & {_type_of(after, each) for each in new}
        return None if is_same or expr.use in (Use.IMPORT, Use.TYPE) else Finding(Reason.NEW_TYPE, False)
    return None


def _is_value_used(file: File, number: int) -> bool:
    """False for a call that is a whole statement."""
    expr = file.facts.exprs[number]
    if expr.op not in (Op.CALL, Op.NEW):
        return True
    line = _line_text(file, file.facts.exprs[expr.of].at) if file.facts.exprs[expr.of].at != NONE else b"="
    lead = line.partition(b"(")[0].removeprefix(b"await ")
    return b" " in lead or any(each.of == number for each in file.facts.exprs[number:])


def _type_of(resolvers: Resolvers, symbol: Symbol) -> Hashable:
    return _shape(resolvers(symbol.file).instance(symbol.file, symbol.binding.type))


def _shape(values: Values) -> Hashable:
    """A type by its names alone, so that it compares across two states of the code."""
    found: set[Hashable] = set()
    for each in values:
        if isinstance(each, Object | Variable):
            arguments = tuple(map(_shape, each.args)) if isinstance(each, Object) else ()
            found.add((full_name(each.symbol) if isinstance(each, Object) else "", arguments))
        elif isinstance(each, Foreign):
            found.add((each.name, tuple(map(_shape, each.args))))
        else:
            found.add(len(each.options[0].symbol.binding.parameters) if isinstance(each, Function) else None)
    return frozenset(found)


def broken_imports(changes: ChangeSet) -> Iterator[Break]:
    """Of a file that is gone or has moved, or that no longer passes on all of another module's names."""
    for old, new in changes.files:
        if not (old and old.has_facts) or (new and new.path == old.path and _wildcards(new) >= _wildcards(old)):
            continue
        stem = old.name.partition(".")[0]
        for importer in changes.before.project.holding(old.folder.rpartition("/")[2] if stem in _FRONTS else stem):
            now = changes.now(importer)
            if now and importer.has_facts and now.source.kind == importer.source.kind and now.doc >= 0:
                yield from _imports_of(changes, old, importer, now)


def _wildcards(file: File) -> set[str]:
    return {file.facts.exprs[each].name for each in file.facts.scopes[TOP].wildcards} if file.has_facts else set()


def _imports_of(changes: ChangeSet, module: File, importer: File, now: File) -> Iterator[Break]:
    project, resolver = changes.before.project, changes.before(importer)
    if not project.is_in(project.everything.own, importer):
        return
    numbers = {(it.name, _line_text(now, it.at)): at for at, it in enumerate(now.facts.exprs) if it.at != NONE}
    for number, expr in enumerate(importer.facts.exprs):
        if (
            expr.at == NONE
            or expr.op is Op.NAME
            or (expr.use is not Use.IMPORT and importer.facts.exprs[expr.of].op is not Op.NAME)
        ):
            continue
        named = (
            *resolver.value(importer, expr.of),
            *(resolver.value(importer, number) if expr.use is Use.IMPORT else ()),
        )
        same = numbers.get((expr.name, _line_text(importer, expr.at)))
        if same is None or not any(isinstance(each, Module) and module in each.files for each in named):
            continue
        if finding := compare_meanings(changes.before, importer, number, changes.after, now, same):
            name = module.path if finding.reason is Reason.MODULE_GONE else expr.name
            yield Break(now, now.line_at(now.facts.exprs[same].at), finding.reason, name, *finding[1:])
