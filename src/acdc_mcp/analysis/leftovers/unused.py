"""The private definitions whose last use a change removed."""

from collections.abc import Iterator

from acdc_mcp.analysis.changes.change_set import ChangeSet
from acdc_mcp.analysis.leftovers.lost import is_program
from acdc_mcp.facts.model import NONE, TOP, Flag, Kind, Region, Visibility
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import Symbol, symbols_named
from acdc_mcp.syntax.mentions import occurrences

_MOST_HOLDERS = 30


def unused_definitions(changes: ChangeSet) -> Iterator[Symbol]:
    """Any mention outside a comment counts as a use, so that one by reflection or in a template does."""
    project = changes.after.project
    for name, user in _names_on_removed_lines(changes).items():
        if len(project.matches(name).docs) > _MOST_HOLDERS or changes.is_late():
            continue
        files = [each for each in project.holding(name) if each.source == user.source and name.encode() in each.text]
        if len(files) != 1 or not (file := files[0]).has_facts or file.folder != user.folder or not is_program(file):
            continue
        symbols = symbols_named(file, name)
        if len(symbols) == 1 and _is_private(changes, symbols[0]):
            binding, line = symbols[0].binding, symbols[0].line
            outside = (at for at in occurrences(file.text, name) if not binding.start <= at < binding.end)
            if changes.lines(file).older(line) and all(file.facts.region_at(at) is Region.COMMENT for at in outside):
                yield symbols[0]


def _names_on_removed_lines(changes: ChangeSet) -> dict[str, File]:
    found: dict[str, File] = {}
    for old in changes.edited:
        removed = {line for stretch in changes.lines(old).removed for line in stretch}
        if removed and old.has_facts and not changes.is_late():
            found |= {it.name: old for it in old.facts.exprs if it.at != NONE and old.line_at(it.at) in removed}
    return found


def _is_private(changes: ChangeSet, symbol: Symbol) -> bool:
    """One that is decorated or overrides another may be called by a framework."""
    binding, owner = symbol.binding, symbol.container
    is_member = owner is not None and owner.binding.kind is Kind.CLASS and bool(owner.binding.name)
    if binding.kind is Kind.IMPORT or binding.decorators or binding.has(Flag.OVERRIDE) or binding.name.endswith("__"):
        return False
    if binding.scope != TOP and not is_member:
        return False
    is_hidden = binding.visibility in (Visibility.PRIVATE, Visibility.PACKAGE) or binding.name.startswith("_")
    return is_hidden or not changes.after(symbol.file).names.is_exported(symbol)
