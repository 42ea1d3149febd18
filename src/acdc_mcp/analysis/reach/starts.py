"""The parts of the code that a change touches, from which the search for tests starts."""

from collections.abc import Iterator

from acdc_mcp.analysis.changes.change_set import MOVED, RENAMED, ChangeSet
from acdc_mcp.analysis.reach.graph import Graph
from acdc_mcp.analysis.reach.parts import Part
from acdc_mcp.facts.model import NONE, Kind, Op
from acdc_mcp.semantics.project import File


def changed_parts(changes: ChangeSet, graph: Graph) -> dict[Part, str]:
    """Gives each with the name of what changed in it. One that is gone is a part of the older state."""
    found: dict[Part, str] = {}
    for each in changes.changed:
        targets = [each.target, each.old] if each.old and each.change in (RENAMED, MOVED) else [each.target]
        for target in targets:
            if target.is_module:
                found.setdefault(Part(target.file), target.definition.name)
            for symbol in target.symbols:
                parts = graph.lookup.parts_at(symbol.file, symbol.binding.at)
                for part in [it for it in parts if it.number == symbol.number] or parts:
                    found.setdefault(part, target.definition.full_name)
    for old, new in changes.files:
        if old is new or changes.is_late():
            continue
        if old and old.has_facts and not (new and new.path == old.path):
            found.setdefault(Part(old), old.name)
        if new and (graph.suites.is_test(new) or (new.has_facts and new.facts.unread)):
            found.setdefault(Part(new), new.name)
        if new and new.has_facts and old and old.has_facts:
            edited = {line for each in changes.lines(new).edited for line in each}
            removed = {line for each in changes.lines(old).removed for line in each}
            if _loading(old, removed) != _loading(new, edited):
                found.setdefault(Part(new), new.name)
            # A handler that is a lambda is no declaration, so that only its lines tell that it changed.
            around = (graph.lookup.parts_at(new, new.span_of_line(each)[0])[0] for each in sorted(edited))
            nameless = (each for each in around if each.number != NONE and not each.binding.name)
            for part in (*_imports_on(new, edited), *nameless):
                found.setdefault(part, part.name)
        elif new and new.has_facts and _loading(new, set(range(new.line_count + 1))):
            found.setdefault(Part(new), new.name)
    return found


def _loading(file: File, lines: set[int]) -> list[bytes]:
    """Gives the code on these lines that runs when the file is loaded, without its spaces.

    That is whatever stands outside all definitions, and the calls that stand outside all functions.
    """
    if not lines:
        return []
    facts, layout, found = file.facts, file.layout, set[int]()
    for expr in facts.exprs:
        start = expr.at if expr.start == NONE else expr.start
        if start == NONE:
            continue
        is_call = expr.op in (Op.CALL, Op.NEW) and file.traits.runs_on_import and not layout.is_in_function(expr.scope)
        if is_call or (expr.op is not Op.STRING and layout.at(start) == [NONE]):
            last = file.line_at(max(start, expr.end - 1))
            found.update(each for each in range(file.line_at(start), last + 1) if each in lines)
    inside = [each for each in sorted(found) if not _is_in_definitions_function(file, each)]
    return b"".join(file.line_text(each) for each in inside).split()


def _is_in_definitions_function(file: File, line: int) -> bool:
    """Whether a line is in a callback such as that of `const a = wrap(() => …)`, which runs only when `a` is used."""
    facts, (start, end) = file.facts, file.span_of_line(line)
    bodies = (each for each in facts.bindings if each.kind is Kind.FUNCTION)
    return file.layout.at(start) != [NONE] and any(it.start < start and end <= it.end for it in bodies)


def _imports_on(file: File, lines: set[int]) -> Iterator[Part]:
    """Finds the imports on these lines, whose names may now mean something else."""
    for part in (Part(file, each) for each in file.layout.outermost()):
        binding = part.binding
        if binding.kind is Kind.IMPORT and file.line_at(binding.at) in lines:
            yield part
