"""Reads TypeScript's types as they are written, where the resolver keeps only which members they have.

`Partial`, `Omit` and unions of strings decide what a literal may be. Whatever is computed in any other way is unknown.
"""

import re
from dataclasses import field
from functools import cache

from acdc_mcp.facts.model import NONE, NOTHING, Expr, Flag, Kind, Op, Use
from acdc_mcp.languages.typescript.reader import BOTH, CALLED, CONSTRUCTED, INDEXED, LITERAL
from acdc_mcp.records import Record
from acdc_mcp.semantics.checks import Checks, Written
from acdc_mcp.semantics.project import BUILT_IN, File
from acdc_mcp.semantics.values import Symbol, declared_in

_DEEPEST = 12
_SAME = ("Readonly", "NonNullable", "NoInfer")
_KINDS = {"String": "string", "Number": "number", "Boolean": "boolean", "Array": "array", "tuple": "array"}
_KINDS |= {"ReadonlyArray": "array", "Promise": "promise"}
PRIMITIVES = ("string", "number", "boolean")


class Shape(Record):
    keys: dict[str, Symbol | Written | None] = field(default_factory=dict)
    """Each key's declaration or type, if it has exactly one."""
    required: frozenset[str] = frozenset()
    is_open: bool = False
    """Whether it may have other keys too."""

    def both(self, other: "Shape") -> "Shape":
        return Shape(self._merged(other), self.required | other.required, self.is_open or other.is_open)

    def either(self, other: "Shape") -> "Shape":
        is_open = self.is_open or other.is_open
        keys = dict.fromkeys([*self.keys, *other.keys]) if is_open else self._merged(other)
        return Shape(keys, self.required & other.required, is_open)

    def _merged(self, other: "Shape") -> dict[str, Symbol | Written | None]:
        return self.keys | other.keys | dict.fromkeys(self.keys.keys() & other.keys)


UNKNOWN_SHAPE = Shape(is_open=True)


def expr_of(written: Written) -> Expr:
    return written[0].facts.exprs[written[1]]


class Shapes:
    def __init__(self, checks: Checks) -> None:
        self._checks = checks
        self.of = cache(self._find_shape)
        self.is_merged = cache(self._find_merging)

    def declared(self, file: File, number: int) -> list[Symbol]:
        """Finds what a reference means, if all of that is declared in typed code."""
        ends = [each.end for each in self._checks.names.resolve(file, number)]
        symbols = [each.symbol for each in declared_in(ends)]
        is_typed = all(each.file.source == BUILT_IN or self._checks.rules.is_typed(each.file) for each in symbols)
        return symbols if len(symbols) == len(ends) and is_typed else []

    def _named(self, written: Written) -> list[Symbol]:
        file, expr = written[0], expr_of(written)
        number = expr.of if expr.op is Op.INDEX else written[1]
        if file.facts.exprs[number].op is Op.DEFINED:
            return [Symbol(file, file.facts.exprs[number].binding)]
        return self.declared(file, number) if file.facts.exprs[number].at != NONE else []

    def built_in(self, written: Written) -> str:
        named = self._named(written)
        if named and named[0].file.source == BUILT_IN:
            return named[0].binding.name
        return expr_of(written).name if expr_of(written).op is Op.BUILTIN else ""

    def alternatives(self, written: Written, depth: int = _DEEPEST) -> list[Written]:
        """Goes through aliases and unions, and leaves out null."""
        file, expr = written[0], expr_of(written)
        inner: list[Written] | None = None
        if expr.op is Op.EITHER:
            inner = [(file, each) for each in expr.args]
        elif self.built_in(written) in _SAME and expr.args:
            inner = [(file, expr.args[0])]
        elif len(named := self._named((file, expr.of) if expr.op is Op.TYPE_OF else written)) == 1:
            home, binding = named[0].file, named[0].binding
            if expr.op is Op.TYPE_OF and binding.kind is Kind.VARIABLE and binding.type != NONE:
                inner = [(home, binding.type)] if home.source != BUILT_IN else None
            elif expr.op is not Op.TYPE_OF and binding.kind is Kind.TYPE_ALIAS and home.source != BUILT_IN:
                inner = [(home, binding.value)]
        if inner is None or not depth:
            return [] if written[1] == NOTHING else [written]
        return [it for each in inner for it in self.alternatives(each, depth - 1)]

    def is_plain(self, written: Written) -> bool:
        """Whether it names a class or an interface outright, and so requires all that this does."""
        named = self._named(written)
        return bool(named) and all(each.binding.kind is Kind.CLASS for each in named)

    def item(self, written: Written) -> Written | None:
        """Finds the type of an array's items."""
        types = self.alternatives(written)
        if len(types) == 1 and self.built_in(types[0]) in ("Array", "ReadonlyArray") and expr_of(types[0]).args:
            return types[0][0], expr_of(types[0]).args[0]
        return None

    def strings(self, written: Written) -> set[str] | None:
        """Gives all the strings that a type allows, if it allows no other value."""
        found: set[str] = set()
        for each in self.alternatives(written):
            expr, exprs = expr_of(each), each[0].facts.exprs
            if expr.op is not Op.BUILTIN or expr.name != LITERAL or exprs[expr.of].op is not Op.LIST:
                return None
            found |= {exprs[it].name for it in exprs[expr.of].args}
        return found or None

    def kinds(self, written: Written) -> set[str]:
        """Sorts a type's alternatives into strings, arrays, objects and so on. It is empty if any is not known."""
        found = set()
        for each in self.alternatives(written):
            named = self._named(each)
            if kind := _KINDS.get(self.built_in(each)) or ("string" if self.strings(each) else ""):
                found.add(kind)
            elif named and named[0].binding.kind is Kind.FUNCTION and expr_of(each).op is Op.DEFINED:
                found.add("function")
            elif not self._shape(each, _DEEPEST).is_open and self._shape(each, _DEEPEST).required - {"length"}:
                found.add("object")
            else:
                return set()
        return found

    def _find_shape(self, written: Written, depth: int = _DEEPEST) -> Shape:
        objects = [each for each in self.alternatives(written) if not self._is_primitive(each)]
        if not (objects and depth):
            return UNKNOWN_SHAPE
        shape = self._shape(objects[0], depth - 1)
        for each in objects[1:]:
            shape = shape.either(self._shape(each, depth - 1))
        return shape

    def _is_primitive(self, written: Written) -> bool:
        return _KINDS.get(self.built_in(written)) in PRIMITIVES or self.built_in(written) == LITERAL

    def _shape(self, written: Written, depth: int) -> Shape:
        file, expr, built_in = written[0], expr_of(written), self.built_in(written)
        args: list[Written] = [(file, each) for each in expr.args]
        if expr.op is Op.OWN and expr.name == BOTH:
            shape = Shape()
            for each in args:
                shape = shape.both(self.of(each, depth))
            return shape
        if built_in == "Record" and len(args) == 2 and expr.op is Op.INDEX:
            keys = self.strings(args[0])
            return Shape(dict.fromkeys(sorted(keys), args[1]), frozenset(keys)) if keys else UNKNOWN_SHAPE
        if built_in in ("Partial", "Required", "Pick", "Omit") and args:
            return self._derived(built_in, args, depth)
        named = self._named(written)
        if (
            built_in
            or not named
            or not all(it.binding.kind is Kind.CLASS and it.binding.has(Flag.INTERFACE) for it in named)
        ):
            return UNKNOWN_SHAPE
        shape = Shape(is_open=any(map(self.is_merged, named)))
        for interface in named:
            shape = shape.both(self._of_interface(interface, depth))
        return shape

    def _derived(self, utility: str, args: list[Written], depth: int) -> Shape:
        whole = self.of(args[0], depth)
        if utility in ("Partial", "Required"):
            return Shape(whole.keys, frozenset() if utility == "Partial" else whole.required, whole.is_open)
        listed = self.strings(args[1]) if len(args) == 2 else None
        if listed is None or len(self.alternatives(args[0])) != 1:
            return UNKNOWN_SHAPE
        kept = listed if utility == "Pick" else whole.keys.keys() - listed
        is_open = whole.is_open and utility == "Omit"  # an index signature there would swallow the other keys
        return Shape(
            {it: whole.keys.get(it) for it in sorted(kept)}, frozenset() if is_open else whole.required & kept, is_open
        )

    def _of_interface(self, interface: Symbol, depth: int) -> Shape:
        shape, members = Shape(), self._checks.members
        for each in interface.binding.supertypes:
            shape = shape.both(self.of((interface.file, each), depth))
        own = {name: members.own(interface, name, Use.READ) for name in members.names(interface)}
        is_open = any(name in (CALLED, CONSTRUCTED, INDEXED) or name.startswith("[") for name in own)
        own = {name: each for name, each in own.items() if each and each[0].binding.name == name and name[0] != "["}
        required = {name for name, each in own.items() if not each[0].binding.has(Flag.OPTIONAL)}
        keys = shape.keys | {name: each[0] if len(each) == 1 else None for name, each in own.items()}
        return Shape(keys, frozenset(shape.required - own.keys() | required), shape.is_open or is_open)

    def _find_merging(self, symbol: Symbol) -> bool:
        """Whether a second declaration of the name may add to this one, in its own file or in another."""
        name = symbol.binding.name
        if not name:
            return False
        again = re.compile(rb"\b(?:interface|namespace|enum|class)\s+%s\b" % re.escape(name.encode()))
        if len(again.findall(symbol.file.text)) > 1:
            return True
        others = (each for each in self._checks.project.holding(name, declares=True) if each is not symbol.file)
        return any(re.search(rb"declare (?:module|global)", each.text) and again.search(each.text) for each in others)
