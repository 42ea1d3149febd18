"""A summary of one text's facts that loads alone, so that a search can pass over a file without loading its bodies."""

import hashlib

from msgspec import Struct

from acdc_mcp.facts.model import NONE, Facts, Kind, Op

_LONGEST_STRING = 300


class Header(Struct, array_like=True, gc=False):
    imports: list[str]
    """Each module and each imported name, spelled in full: `from a import b` gives `a` and `a.b`."""
    references: dict[str, list[int]]
    """The expressions that refer to each name, in the order of their rows."""
    strings: list[str]
    """The distinct texts of its strings, apart from those too long to be a name, a key or a path."""
    declarations_hash: bytes
    """It stays the same while only the bodies of functions, and what lies between declarations, change."""


def header_of(facts: Facts, text: bytes) -> Header:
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
    return Header(sorted(names), references, sorted(strings), _hash_of_declarations(facts, text))


def _spelled(facts: Facts, number: int) -> str:
    """The dotted path that an import names."""
    expr = facts.exprs[number]
    if expr.op is Op.MEMBER:
        outer = _spelled(facts, expr.of)
        separator = "." if outer and not outer.endswith(".") else ""
        return outer + separator + expr.name
    return expr.name if expr.op in (Op.MODULE, Op.NAME) else ""


def _hash_of_declarations(facts: Facts, text: bytes) -> bytes:
    digest = hashlib.sha256(facts.package.encode())
    paths: dict[int, str] = {}  # for each scope outside all functions, the names of the definitions around it
    for number, scope in enumerate(facts.scopes):
        owner = facts.bindings[scope.binding] if scope.binding != NONE else None
        if (scope.parent == NONE or scope.parent in paths) and not (owner and owner.kind is Kind.FUNCTION):
            paths[number] = f"{paths.get(scope.parent)}.{owner and owner.name}"
            digest.update(repr([_spelled(facts, each) for each in scope.wildcards]).encode())
    for each in facts.bindings:
        if each.scope in paths:
            end = each.body_at if each.body != NONE else each.end
            digest.update(f"\0{paths[each.scope]} {each.name} {each.flags} ".encode())
            digest.update(_spelled(facts, each.value).encode() if each.kind is Kind.IMPORT else text[each.start : end])
    return digest.digest()[:16]
