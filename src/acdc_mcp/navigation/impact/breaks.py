"""The lines that a change to own code breaks: each use of what changed is held against both states."""

from collections.abc import Iterator, Sequence

from acdc_mcp.navigation.impact.changes import ADDED, NEW_SIGNATURE, REMOVED, Changed, ChangeSet
from acdc_mcp.navigation.impact.meanings import (
    Break,
    Finding,
    Reason,
    compare_meanings,
    fits_of,
    line_text,
    misfit,
    symbols_of,
    type_of,
)
from acdc_mcp.navigation.project import File
from acdc_mcp.navigation.resolve.values import (
    Module,
    Object,
    Symbol,
)
from acdc_mcp.navigation.subject import Subject, Target, target_of
from acdc_mcp.navigation.uses import Limits, Mention, find_uses
from acdc_mcp.navigation.verdicts import Judge, Verdict
from acdc_mcp.syntax.facts.model import NONE, TOP, Kind, Op, Use

_FRONTS = ("__init__", "index", "mod", "lib")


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
            return type_of(changes.before, before) != type_of(changes.after, after)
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
    by_text = {(it.file, it.name, line_text(it.file, it.at)): it for it in mentions if it.file in edited}
    places = [(it, changes.now(it.file), it.reference, it.at) for it in mentions if it.file not in edited]
    for old, new in changes.files:
        names = {it.name for it in by_text.values() if it.file is old} | {it.binding.name for it in suspect.symbols}
        if new and new.has_facts and any(each.encode() in new.text for each in names):
            for number, expr in enumerate(new.facts.exprs):
                if expr.name in names and expr.at != NONE and expr.op is not Op.MODULE:
                    if same := old and by_text.get((old, expr.name, line_text(new, expr.at))):
                        places.append((same, new, number, expr.at))
                    elif finding := _new_use(changes, changed, new, number):
                        yield Break(new, new.line_at(expr.at), finding.reason, name, *finding[1:])
        elif new and not new.has_facts:
            kept = (it for it in by_text.values() if it.file is old and line_text(it.file, it.at) in new.text)
            places += [(it, new, NONE, new.text.find(line_text(it.file, it.at))) for it in kept]
    for mention, file, number, at in places:
        if file and (finding := _old_use(changes, changed, mention, file, number)):
            is_certain = finding.is_certain and mention.is_certain
            yield Break(file, file.line_at(at), finding.reason, name, is_certain, *finding[2:])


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
    was = fits_of(changes.before, mention.file, old_expr, changed.old.symbols if changed.old else [])
    fits = fits_of(changes.after, file, expr, changed.new.symbols if changed.new else [])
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
        finding = misfit(changes.after, file, expr, symbols_of(trails))
        return finding and finding._replace(is_certain=finding.is_certain and verdict is Verdict.CERTAIN)
    return None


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
    numbers = {(it.name, line_text(now, it.at)): at for at, it in enumerate(now.facts.exprs) if it.at != NONE}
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
        same = numbers.get((expr.name, line_text(importer, expr.at)))
        if same is None or not any(isinstance(each, Module) and module in each.files for each in named):
            continue
        if finding := compare_meanings(changes.before, importer, number, changes.after, now, same):
            name = module.path if finding.reason is Reason.MODULE_GONE else expr.name
            yield Break(now, now.line_at(now.facts.exprs[same].at), finding.reason, name, *finding[1:])
