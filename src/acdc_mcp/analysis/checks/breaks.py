"""The lines that a change to own code breaks: each use of what changed is held against both states."""

import re
from collections.abc import Collection, Iterator

from acdc_mcp.analysis.changes.change_set import (
    ADDED,
    NEW_ANNOTATIONS,
    NEW_SIGNATURE,
    REMOVED,
    Changed,
    ChangeSet,
    has_left_package,
    module_word,
)
from acdc_mcp.analysis.checks.meanings import (
    Break,
    Finding,
    Reason,
    compare_meanings,
    fits_of,
    is_value_used,
    line_text,
    misfit,
    result_count,
    symbols_of,
    type_of,
)
from acdc_mcp.facts.model import NONE, TOP, Flag, Kind, Op, Use
from acdc_mcp.navigation.subject import Subject, Target, name_around, target_of
from acdc_mcp.navigation.uses import Limits, Mention, find_uses
from acdc_mcp.navigation.verdicts import Judge, Verdict
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import UNSURE, Module, Object, Symbol, is_function


def broken_uses(changes: ChangeSet, changed: Changed) -> Iterator[Break]:
    for suspect in _suspects(changes, changed):
        uses = find_uses(changes.before, changes.before.project.everything, Subject.about(suspect), Limits())
        for file, at, finding in _findings(changes, changed, suspect, uses.mentions):
            if finding.is_certain and file.facts.is_guarded(at):
                finding = finding._replace(is_certain=False)
            yield Break(file, file.line_at(at), finding.reason, suspect.definition.full_name, *finding[1:])


def _suspects(changes: ChangeSet, changed: Changed) -> Iterator[Target]:
    """The old definitions whose uses may no longer work."""
    old, new = changed.old, changed.new
    if old and (changed.change in (REMOVED, NEW_SIGNATURE, NEW_ANNOTATIONS) or _outside_changed(changes, old, new)):
        yield old
    if old and new and old.symbols and new.symbols and changed.change == NEW_SIGNATURE:
        yield from _no_longer_inherited(changes, old.symbols[0], new.symbols[0])
    for symbol in changed.target.symbols[:1]:
        # A class is called through its constructor or its fields, so its calls change with those.
        resolver = (changes.after if new else changes.before)(symbol.file)
        if owner := resolver.members.owner(symbol):
            is_parameter = symbol.binding.kind is Kind.VARIABLE and resolver.rules.implied_parameters(owner) is not None
            if is_parameter or (changed.change == ADDED and resolver.members.is_constructor(symbol)):
                yield from changes.formerly(target_of(owner))


def _outside_changed(changes: ChangeSet, before: Target, after: Target | None) -> bool:
    """What no signature shows: a decorator such as `@property`, or the type of a field."""
    if not (after and after.symbols and before.symbols):
        return False
    old, new = before.symbols[0], after.symbols[0]
    if old.binding.flags != new.binding.flags or len(old.binding.parameters) != len(new.binding.parameters):
        return True
    is_declared = NONE not in (old.binding.type, new.binding.type)
    return is_declared and type_of(changes.before, old) != type_of(changes.after, new)


def _no_longer_inherited(changes: ChangeSet, old: Symbol, new: Symbol) -> Iterator[Target]:
    """The members that a class has lost with a supertype."""
    ancestors = changes.before(old.file).members.lineage(Object(old))[1:] if old.binding.kind is Kind.CLASS else ()
    for ancestor in (each.symbol for each in ancestors if isinstance(each, Object) and each.symbol.file.doc >= 0):
        rules = changes.before(ancestor.file)
        for name in rules.members.names(ancestor):
            if not any(
                changes.after(new.file).members.inherited(Object(new), name, use) for use in (Use.READ, Use.CALL)
            ):
                yield from map(target_of, rules.members.own(ancestor, name, Use.CALL)[:1])


def _findings(
    changes: ChangeSet, changed: Changed, suspect: Target, mentions: list[Mention]
) -> Iterator[tuple[File, int, Finding]]:
    """Each with its file and place in the newer state."""
    resolved = {(each.file, each.reference): each for each in mentions}
    for each in mentions:
        file = changes.now(each.file)
        if file and each.reference == NONE:
            reason = {REMOVED: Reason.GONE, NEW_SIGNATURE: Reason.NOT_CHECKED}.get(changed.change)
            if reason and (at := place_now(each, file)) != NONE:
                yield file, at, Finding(reason, False)
        elif file and each.file not in changes.edited:
            finding = _old_use(changes, changed, each, file, each.reference)
            yield from [(file, each.at, finding)] if finding else []
    names = {each.name for each in mentions} | {each.binding.name for each in suspect.symbols}
    for old, new in changes.files:
        if not (new and new.has_facts and any(each.encode() in new.text for each in names)) or changes.is_late():
            continue
        for number, old_number in _twins(old, new, names):
            if old_number == NONE:
                finding = _new_use(changes, changed, new, number)
            else:
                mention = resolved.get((old, old_number)) if old else None
                finding = mention and _old_use(changes, changed, mention, new, number)
            if finding:
                yield new, new.facts.exprs[number].at, finding


def place_now(mention: Mention, file: File) -> int:
    """Where it stands in its file's newer state, by its line's text. NONE if that line is gone."""
    start, end = mention.file.span_of_line(mention.file.line_at(mention.at))
    line, shift = mention.file.text[start : end + 1], min(0, len(file.text) - len(mention.file.text))
    for found in (file.text.find(line, max(start + shift, 0)), file.text.find(line)):
        if found >= 0:
            return found + mention.at - start
    return NONE


def _twins(old: File | None, new: File, names: Collection[str]) -> Iterator[tuple[int, int]]:
    """Each reference of the newer file to one of the names, with the older one that it was, or else NONE.

    A reference is known again by its line's text, and among equal lines by the definition around it.
    """
    earlier: dict[tuple[bytes, bytes], dict[str, int]] = {}
    for number, key, within in _references(old, names) if old and old.has_facts else ():
        earlier.setdefault(key, {})[within] = number
    for number, key, within in _references(new, names):
        same = earlier.get(key, {})
        yield number, same.get(within, next(iter(same.values())) if len(same) == 1 else NONE)


def _references(file: File, names: Collection[str]) -> Iterator[tuple[int, tuple[bytes, bytes], str]]:
    """Each with its line and the rest of its line, and with the definition around it."""
    for number, expr in enumerate(file.facts.exprs):
        if expr.name in names and expr.at != NONE:
            rest = file.text[expr.at : file.span_of_line(file.line_at(expr.at))[1]]
            yield number, (line_text(file, expr.at), rest), name_around(file, expr.scope)


def _old_use(changes: ChangeSet, changed: Changed, mention: Mention, file: File, number: int) -> Finding | None:
    if mention.verdict is not Verdict.POSSIBLE:
        finding = compare_meanings(changes.before, mention.file, mention.reference, changes.after, file, number)
        if file.language == "go" and (not finding or finding.reason is Reason.NEW_TYPE):
            finding = _new_result_count(changes, changed, file, number) or finding
        if finding or not _was_one_of_several(changes, changed, mention, file, number):
            return finding and finding._replace(is_certain=finding.is_certain and mention.is_certain)
    # It does not lead to this definition alone, so it is held against the definition itself.
    if not (changed.old and changed.new):
        return Finding(Reason.GONE, False) if changed.old else None
    was = fits_of(changes.before, mention.file, mention.file.facts.exprs[mention.reference], changed.old.symbols)
    finding = misfit(changes.after, file, file.facts.exprs[number], changed.new.symbols)
    return finding._replace(is_certain=False) if finding and any(not it.faults for it in was.values()) else None


def _was_one_of_several(changes: ChangeSet, changed: Changed, mention: Mention, file: File, number: int) -> bool:
    """As for each type of a union, or each platform. Then the line must fit them all, unlike overloads."""
    resolver = changes.before(mention.file)
    was = set(symbols_of(resolver.names.resolve(mention.file, mention.reference)))
    if len(was) < 2 or resolver.rules.has_overloads or any(each.binding.has(Flag.SIGNATURE) for each in was):
        return False
    return bool(changed.new) or len(set(symbols_of(changes.after(file).names.resolve(file, number)))) < len(was)


def _new_result_count(changes: ChangeSet, changed: Changed, file: File, number: int) -> Finding | None:
    """Go refuses an unedited use of the results, unless they are passed on whole: `return f()`, or `g(f())`."""
    old, new = (each.symbols[0] if each and each.symbols else None for each in (changed.old, changed.new))
    exprs, call = file.facts.exprs, file.facts.exprs[number].call
    if not (old and new and is_function(old) and is_function(new) and call != NONE and is_value_used(file, call)):
        return None
    if result_count(changes.before, old) in (0, result_count(changes.after, new)):
        return None
    is_returned = re.match(rb"return [^,]*$", line_text(file, exprs[number].at).partition(b"(")[0])
    is_passed_on = is_returned or any(each.op is Op.CALL and each.args == (call,) for each in exprs[call:])
    return Finding(Reason.NEW_RESULT_COUNT, not is_passed_on)


def _new_use(changes: ChangeSet, changed: Changed, file: File, number: int) -> Finding | None:
    """For a line that the change has written or edited."""
    resolver, expr = changes.after(file), file.facts.exprs[number]
    resolutions = resolver.names.resolve(file, number)
    if changed.new:
        verdict = Judge(changes.after, changed.new.symbols).verdict(file, number) if changed.new.symbols else 0
        callees = symbols_of(resolutions) if verdict > Verdict.POSSIBLE else changed.new.symbols
        finding = misfit(changes.after, file, expr, callees) if verdict else None
        return finding and finding._replace(is_certain=finding.is_certain and verdict is Verdict.CERTAIN)
    is_on_object = expr.op is Op.MEMBER and not any(isinstance(it, Module) for it in resolver.types.of(file, expr.of))
    if expr.use is Use.WRITE and not resolver.rules.is_typed(file):
        return None
    if not resolutions:
        return Finding(Reason.GONE, resolver.rules.is_typed(file) or not is_on_object)
    home = changed.target.file
    is_member = any(changes.before(home).members.owner(each) for each in changed.target.symbols)
    if all(each.end == UNSURE for each in resolutions) and (is_member == is_on_object or resolver.rules.sees_members):
        is_unbound = expr.op is Op.NAME and not (file.facts.scopes[TOP].wildcards or file.facts.unread)
        return Finding(Reason.GONE, is_unbound and not resolutions[0].aliases and changes.now(home) is file)
    return None


def broken_imports(changes: ChangeSet) -> Iterator[Break]:
    """Of a file that is gone or has moved, or that no longer passes on all of another module's names."""
    project = changes.before.project
    for old, new in changes.edited.items():
        if changes.is_late() or not old.has_facts:
            continue
        if new and new.has_facts and (new.folder != old.folder or has_left_package(old, new)):
            yield from _broken_among(changes, old, new, _outward_references(old))
        if new and new.path == old.path and _wildcards(new) >= _wildcards(old):
            continue
        gone = "" if new and new.path == old.path else old.path
        for importer in project.holding(module_word(old)):
            now = changes.now(importer)
            if now and importer.has_facts and project.is_in(project.everything.own, importer) and not changes.is_late():
                yield from _broken_among(changes, importer, now, _references_into(changes, old, importer), gone)


def _wildcards(file: File) -> set[str]:
    return {file.facts.exprs[each].name for each in file.facts.scopes[TOP].wildcards} if file.has_facts else set()


def _outward_references(file: File) -> set[int]:
    """Those whose meaning depends on where the file is: its imports, and in Go and Java any bare name."""
    sees_neighbours = file.language in ("go", "java")
    exprs = enumerate(file.facts.exprs)
    return {number for number, it in exprs if it.use is Use.IMPORT or (sees_neighbours and it.op is Op.NAME)}


def _references_into(changes: ChangeSet, module: File, importer: File) -> set[int]:
    """The importer's references to the module, and to its members."""
    resolver, exprs, found = changes.before(importer), importer.facts.exprs, set()
    for number, expr in enumerate(exprs):
        is_on_name = expr.op is Op.MEMBER and exprs[expr.of].op is Op.NAME
        if expr.at != NONE and expr.op is not Op.NAME and (expr.use is Use.IMPORT or is_on_name):
            named = resolver.types.of(importer, expr.of)
            named += resolver.types.of(importer, number) if expr.use is Use.IMPORT else ()
            if any(isinstance(each, Module) and module in each.files for each in named):
                found.add(number)
    return found


def _broken_among(changes: ChangeSet, old: File, new: File, references: set[int], gone: str = "") -> Iterator[Break]:
    """`gone` is the path of the module that they led into, if that is no longer there."""
    names = {old.facts.exprs[each].name for each in references}
    for number, old_number in _twins(old, new, names) if new.has_facts else ():
        if old_number not in references:
            continue
        if finding := compare_meanings(changes.before, old, old_number, changes.after, new, number):
            expr, reason, name = new.facts.exprs[number], finding.reason, old.facts.exprs[old_number].name
            if gone and reason in (Reason.GONE, Reason.MODULE_GONE):
                reason, name = Reason.MODULE_GONE, gone
            yield Break(new, new.line_at(expr.at), reason, name, *finding[1:])
