"""A summary of one text's facts that loads alone, so that a search can pass over a file without loading its bodies."""

from msgspec import Struct

from acdc_mcp.facts.model import NONE, Facts, Kind, Op
from acdc_mcp.facts.quoted_text import QuotedText, quoted_text

_LONGEST_STRING = 300


class Header(Struct, array_like=True, gc=False):
    imports: list[str]
    """Each module and each imported name, spelled in full: `from a import b` gives `a` and `a.b`."""
    references: dict[str, list[int]]
    """The expressions that refer to each name, in the order of their rows."""
    strings: list[str]
    """The distinct texts of its strings, apart from those too long to be a name, a key or a path."""
    quoted: QuotedText
    declared: set[str]
    """The names that it binds, apart from its imports and the locals of a function's outermost block."""


def header_of(facts: Facts, text: bytes, is_markup: bool) -> Header:
    references: dict[str, list[int]] = {}
    imports: set[str] = set()
    strings: set[str] = set()
    for number, expr in enumerate(facts.exprs):
        if expr.at != NONE:
            references.setdefault(expr.name, []).append(number)
        if expr.op is Op.STRING and len(expr.name) <= _LONGEST_STRING:
            strings.add(expr.name)
        elif expr.op is Op.MODULE:
            imports.add(expr.name)
    imported = [each.value for each in facts.bindings if each.kind is Kind.IMPORT]
    imported += [each for scope in facts.scopes for each in scope.wildcards]
    names = {*imports, *(_spelled(facts, each) for each in imported)} - {""}
    functions = {each.body for each in facts.bindings if each.kind is Kind.FUNCTION}
    declared = {each.name for each in facts.bindings if each.kind is not Kind.IMPORT and each.scope not in functions}
    return Header(sorted(names), references, sorted(strings), quoted_text(text, facts, is_markup), declared)


def _spelled(facts: Facts, number: int) -> str:
    """The dotted path that an import names."""
    expr = facts.exprs[number]
    if expr.op is Op.MEMBER:
        outer = _spelled(facts, expr.of)
        separator = "." if outer and not outer.endswith(".") else ""
        return outer + separator + expr.name
    return expr.name if expr.op in (Op.MODULE, Op.NAME) else ""
