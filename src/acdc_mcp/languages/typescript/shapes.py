"""Reads TypeScript's types as they are written, where the resolver keeps only which members they have.

`Partial`, `Omit` and unions of strings decide what a literal may be. Whatever is computed in any other way is unknown.
"""

import re
from dataclasses import field
from functools import reduce

from acdc_mcp.facts.model import NONE, NOTHING, Flag, Kind, Op, Use
from acdc_mcp.languages.typescript.reader import BOTH, CALLED, CONSTRUCTED, INDEXED, LITERAL
from acdc_mcp.memoized import memoized
from acdc_mcp.records import Record
from acdc_mcp.semantics.checks import Checks, Expression, declared_type
from acdc_mcp.semantics.project import BUILT_IN
from acdc_mcp.semantics.values import Symbol, only

_DEEPEST = 12
_SAME = ("Readonly", "NonNullable", "NoInfer")
_KINDS = {"String": "string", "Number": "number", "Boolean": "boolean", "Array": "array", "tuple": "array"}
_KINDS |= {"ReadonlyArray": "array", "Promise": "promise"}
PRIMITIVES = ("string", "number", "boolean")


class Shape(Record):
    keys: dict[str, Symbol | Expression | None] = field(default_factory=dict)
    """It maps each key to its declaration or its type, if it has exactly one."""
    required: frozenset[str] = frozenset()
    is_open: bool = False
    """Whether it may have other keys too."""

    def both(self, other: "Shape") -> "Shape":
        return Shape(self._merged(other), self.required | other.required, self.is_open or other.is_open)

    def either(self, other: "Shape") -> "Shape":
        is_open = self.is_open or other.is_open
        keys = dict.fromkeys([*self.keys, *other.keys]) if is_open else self._merged(other)
        return Shape(keys, self.required & other.required, is_open)

    def _merged(self, other: "Shape") -> dict[str, Symbol | Expression | None]:
        return self.keys | other.keys | dict.fromkeys(self.keys.keys() & other.keys)


UNKNOWN_SHAPE = Shape(is_open=True)


class Shapes:
    def __init__(self, checks: Checks) -> None:
        self._checks = checks

    def declared(self, reference: Expression) -> list[Symbol]:
        """Finds what a reference means, if all of that is declared in typed code."""
        symbols = self._checks.meant(reference) if reference.expr.at != NONE else []
        is_typed = all(each.file.source == BUILT_IN or self._checks.rules.is_typed(each.file) for each in symbols)
        return symbols if is_typed else []

    @memoized
    def _named(self, written: Expression) -> list[Symbol]:
        base = written.of if written.op is Op.INDEX else written
        return [Symbol(base.file, base.expr.binding)] if base.op is Op.DEFINED else self.declared(base)

    def built_in(self, written: Expression) -> str:
        named = self._named(written)
        if named and named[0].file.source == BUILT_IN:
            return named[0].binding.name
        return written.expr.name if written.op is Op.BUILTIN else ""

    def alternatives(self, written: Expression, depth: int = _DEEPEST) -> list[Expression]:
        """Goes through aliases and unions, and leaves out null."""
        if written.number == NOTHING:
            return []
        inner = self._unfolded(written) if depth else []
        return [it for each in inner for it in self.alternatives(each, depth - 1)] if inner else [written]

    def _unfolded(self, written: Expression) -> list[Expression]:
        if written.op is Op.EITHER:
            return written.args
        if self.built_in(written) in _SAME:
            return written.args[:1]
        named = only(self._named(written.of if written.op is Op.TYPE_OF else written), Symbol)
        if not named or named.file.source == BUILT_IN:
            return []
        if written.op is Op.TYPE_OF:
            return [type_] if named.binding.kind is Kind.VARIABLE and (type_ := declared_type(named)) else []
        return [Expression(named.file, named.binding.value)] if named.binding.kind is Kind.TYPE_ALIAS else []

    def is_plain(self, written: Expression) -> bool:
        """Whether it names a class or an interface outright, and so requires all that this does."""
        named = self._named(written)
        return bool(named) and all(each.binding.kind is Kind.CLASS for each in named)

    def item(self, written: Expression) -> Expression | None:
        """Finds the type of an array's items."""
        types = self.alternatives(written)
        if len(types) == 1 and self.built_in(types[0]) in ("Array", "ReadonlyArray") and types[0].args:
            return types[0].args[0]
        return None

    def strings(self, written: Expression) -> set[str] | None:
        """Gives all the strings that a type allows, if it allows no other value."""
        found: set[str] = set()
        for each in self.alternatives(written):
            if each.op is not Op.BUILTIN or each.expr.name != LITERAL or each.of.op is not Op.LIST:
                return None
            found |= {it.expr.name for it in each.of.args}
        return found or None

    def kinds(self, written: Expression) -> set[str]:
        """Sorts a type's alternatives into strings, arrays, objects and so on. It is empty if any is not known."""
        found = set()
        for each in self.alternatives(written):
            named = self._named(each)
            if kind := _KINDS.get(self.built_in(each)) or ("string" if self.strings(each) else ""):
                found.add(kind)
            elif named and named[0].binding.kind is Kind.FUNCTION and each.op is Op.DEFINED:
                found.add("function")
            elif not (shape := self._shape(each, _DEEPEST)).is_open and shape.required - {"length"}:
                found.add("object")
            else:
                return set()
        return found

    @memoized
    def of(self, written: Expression, depth: int = _DEEPEST) -> Shape:
        objects = [each for each in self.alternatives(written) if not self._is_primitive(each)]
        if not (objects and depth):
            return UNKNOWN_SHAPE
        return reduce(Shape.either, (self._shape(each, depth - 1) for each in objects))

    def _is_primitive(self, written: Expression) -> bool:
        return _KINDS.get(self.built_in(written)) in PRIMITIVES or self.built_in(written) == LITERAL

    def _shape(self, written: Expression, depth: int) -> Shape:
        expr, args, built_in = written.expr, written.args, self.built_in(written)
        if expr.op is Op.OWN and expr.name == BOTH:
            return reduce(Shape.both, (self.of(each, depth) for each in args), Shape())
        if built_in == "Record" and len(args) == 2 and expr.op is Op.INDEX:
            keys = self.strings(args[0])
            return Shape(dict.fromkeys(sorted(keys), args[1]), frozenset(keys)) if keys else UNKNOWN_SHAPE
        if built_in in ("Partial", "Required", "Pick", "Omit") and args:
            return self._derived(built_in, args, depth)
        named = self._named(written)
        are_interfaces = all(each.binding.kind is Kind.CLASS and each.binding.has(Flag.INTERFACE) for each in named)
        if built_in or not (named and are_interfaces):
            return UNKNOWN_SHAPE
        parts = (self._of_interface(each, depth) for each in named)
        return reduce(Shape.both, parts, Shape(is_open=any(map(self.is_merged, named))))

    def _derived(self, utility: str, args: list[Expression], depth: int) -> Shape:
        whole = self.of(args[0], depth)
        if utility in ("Partial", "Required"):
            return Shape(whole.keys, frozenset() if utility == "Partial" else whole.required, whole.is_open)
        listed = self.strings(args[1]) if len(args) == 2 else None
        if listed is None or len(self.alternatives(args[0])) != 1:
            return UNKNOWN_SHAPE
        kept = listed if utility == "Pick" else whole.keys.keys() - listed
        is_open = whole.is_open and utility == "Omit"  # an index signature there would swallow the other keys
        keys = {each: whole.keys.get(each) for each in sorted(kept)}
        return Shape(keys, frozenset() if is_open else whole.required & kept, is_open)

    def _of_interface(self, interface: Symbol, depth: int) -> Shape:
        bases = (self.of(Expression(interface.file, each), depth) for each in interface.binding.supertypes)
        shape, members = reduce(Shape.both, bases, Shape()), self._checks.members
        own = {name: members.own(interface, name, Use.READ) for name in members.names(interface)}
        is_open = any(name in (CALLED, CONSTRUCTED, INDEXED) or name.startswith("[") for name in own)
        own = {name: each for name, each in own.items() if each and each[0].binding.name == name and name[:1] != "["}
        required = {name for name, each in own.items() if not each[0].binding.has(Flag.OPTIONAL)}
        keys = shape.keys | {name: each[0] if len(each) == 1 else None for name, each in own.items()}
        return Shape(keys, frozenset(shape.required - own.keys() | required), shape.is_open or is_open)

    @memoized
    def is_merged(self, symbol: Symbol) -> bool:
        """Whether a second declaration of the name may add to this one, in its own file or in another."""
        name = symbol.binding.name
        if not name:
            return False
        again = re.compile(rb"\b(?:interface|namespace|enum|class)\s+%s\b" % re.escape(name.encode()))
        if len(again.findall(symbol.file.text)) > 1:
            return True
        others = (each for each in self._checks.project.holding(name, declares=True) if each is not symbol.file)
        return any(re.search(rb"declare (?:module|global)", each.text) and again.search(each.text) for each in others)
