"""What Python's model libraries share: which classes are models, rows of them, and the names of their fields.

The value of a query is the prelude's `Sequence`, so that loops and `list()` know its items. It has a second type
argument, from which it takes every other member: the library's class, or the user's own manager.
"""

import re
from collections.abc import Iterator
from typing import ClassVar

from acdc_mcp.facts.model import Expr, Kind, Op, Use
from acdc_mcp.frameworks.framework import Framework
from acdc_mcp.frameworks.links import Link, Resolved
from acdc_mcp.frameworks.reading import Node
from acdc_mcp.languages.shared.dynamic import DynamicChecks
from acdc_mcp.memoized import memoized
from acdc_mcp.semantics.plugins import Effect
from acdc_mcp.semantics.problems import Certainty
from acdc_mcp.semantics.project import BUILT_IN, File
from acdc_mcp.semantics.sites import Reference
from acdc_mcp.semantics.values import (
    Foreign,
    Found,
    Object,
    Referents,
    Symbol,
    TypeVariable,
    Value,
    Values,
    built_in_name,
    declared_in,
    is_own,
    top_level,
)

FIELD = Resolved("field", is_inside_words=True)


class Models(Framework):
    kinds = (FIELD,)
    languages = ("python",)
    roots: ClassVar[set[str]]
    """The base classes of its models, spelled as `bases` does."""
    supplied: ClassVar[str]
    """A regex for the members that those give a model."""
    adding: ClassVar[str] = "(?!)"
    """A regex for the code that adds the member `NAME` to a model from outside its class."""

    def bases(self, value: Value) -> set[str]:
        """Names a value's class and its ancestors by package and last name, as `django.Model`, installed or not."""
        return set(map(_short_name, self.lineage(value)))

    def is_model(self, value: Value) -> bool:
        return self.resolvers.memory.settled(self.declares_model, value)

    def declares_model(self, value: Value) -> bool:
        """Works out what `is_model` remembers."""
        return not self.roots.isdisjoint(self.bases(value))

    def model_around(self, member: Symbol) -> Symbol | None:
        """Gives the class in whose body a definition stands, if that is a model."""
        owner = member.container
        return owner if owner and owner.binding.kind is Kind.CLASS and self.is_model(Object(owner)) else None

    def is_closed(self, model: Value) -> bool:
        """Whether it has only the members that are declared, and those that the library supplies."""
        is_read = all(isinstance(each, Object) or _short_name(each) in self.roots for each in self.lineage(model))
        has_root = not self.roots.isdisjoint(self.bases(model))
        return is_read and has_root and all(map(self._is_plain, self.classes(model)))

    def _is_plain(self, class_: Symbol) -> bool:
        if _short_name(Object(class_)).partition(".")[0] in self.words:
            return True
        is_dynamic = re.search(rb"__getattr|setattr\(|__dict__", class_.text)
        return not is_dynamic and self.resolvers(class_.file).calls.effect(class_) is not Effect.UNKNOWN

    def absence(self, site: Reference) -> Certainty | None:
        """Only a line that worked is held against a model, since a query or a relation can add any member."""
        receivers = [it for each in site.receivers for it in (rows_in(each) or [(each,)])[-1]]
        own = [each for each in receivers if isinstance(each, Object) and is_own(each)]
        if len(own) != 1 or not isinstance(site.checks, DynamicChecks) or site.expr.use is Use.WRITE:
            return None
        if receivers != list(site.receivers):
            return Certainty.HINT
        if own != receivers or not self.is_closed(own[0]) or re.fullmatch(self.supplied, site.name):
            return None
        is_in_subclass = any(self.member(Object(each), site.name) for each in site.checks.subclasses(own[0].symbol))
        if is_in_subclass or self._is_added(site.checks, site.name):
            return Certainty.HINT
        return Certainty.REGRESSION & site.checks.is_whole(own[0].symbol.file)

    @memoized
    def _is_added(self, checks: DynamicChecks, name: str) -> bool:
        adding = re.compile(self.adding.replace("NAME", name).encode())
        return any(adding.search(each.text) for each in checks.own_files(name)) or checks.is_added_from_outside(name)

    # Members

    @memoized
    def member(self, value: Value, name: str) -> Symbol | None:
        """Finds what the class bodies of a model bind under a name. What methods assign is no field."""
        for each in self.classes(value):
            for found in self.resolvers(each.file).members.own(each, name, Use.READ):
                if not found.file.text.endswith(b".", 0, found.binding.at):
                    return found
        return None

    def setting(self, value: Value, name: str) -> Node | None:
        """Finds what a class, or else its `Meta`, sets a name to."""
        meta = self.member(value, "Meta")
        found = self.member(value, name) or (meta and self.member(Object(meta), name))
        return self.initializer(found) if found else None

    def model_named(self, node: Node) -> Values:
        """Gives an instance of the class that an argument names, perhaps in a string such as `"shop.Order"`."""
        if node.value.op is not Op.STRING:
            return node.resolver.types.instance(node.file, node.number)
        return self.class_named(node.file, node.text)

    @memoized
    def class_named(self, user: File, label: str) -> Values:
        app, _, name = label.rpartition(".")
        files = (each for each in self.holding(name, user.source) if each.has_facts and name in each.header.declared)
        found = [each for file in files for each in top_level(file, name)]
        found = [it for it in found if it.binding.kind is Kind.CLASS and self.is_model(Object(it))]
        near = [it for it in found if (f"/{app}/" in f"/{it.file.path}" if app else it.file.folder == user.folder)]
        return tuple(map(Object, near or found))

    # Rows

    def rows(self, file: File, model: Values, manager: Values) -> Values:
        return self.resolvers(file).names.builtin("Sequence", model, manager)

    def member_of_rows(self, rows: Value, file: File, expr: Expr) -> Referents | None:
        """In the methods of the user's own manager, `self` is these very rows."""
        if not (held := rows_in(rows)):
            return None
        members = self.resolvers(file).members
        if sequence := declared_in(members.find(rows, expr.name, expr.use, file)):
            return sequence
        found = [it for each in held[1] for it in members.find(each, expr.name, expr.use, file)]
        declared = [it.symbol for it in declared_in(found)][:1]
        return [Found(it, ((it.container, (rows,)),) if it.container else ()) for it in declared] or found

    # The names of fields

    def can_name(self, symbol: Symbol) -> bool:
        return bool(self.model_around(symbol))

    def field(self, node: Node, name: str, model: Values, offset: int = 0, *, is_strict: bool = True) -> Link:
        """Makes the link for a name that stands in a keyword or a string. An unknown model leaves it a guess."""
        at = max(node.file.text.find(name.encode(), node.at + offset, node.expr.end), node.at)
        link = Link(FIELD, name, node.file, at, name, is_certain=False, use=Use.READ)
        if len(model) != 1 or not isinstance(model[0], (Object, TypeVariable)) or not self.is_model(model[0]):
            return link
        if found := self.member(model[0], name):
            declared = Symbol(found.file, found.number)  # `customer_id` is generated from `customer`
            return link._replace(key=declared.binding.name, target=declared, is_certain=True)
        return link._replace(is_missing=True, is_certain=is_strict and self.is_closed(model[0]))

    def constructions(self, file: File) -> Iterator[tuple[Node, Values]]:
        """Finds each call of a model's class that has keywords, with what it makes."""
        types = self.resolvers(file).types
        for number, expr in enumerate(file.facts.exprs):
            name = file.facts.exprs[expr.of].name if expr.args else ""
            if (name[:1].isupper() or name == "cls") and expr.op is Op.CALL and file.facts.fields(expr):
                made = types.instance(file, expr.of)
                if len(made) == 1 and self.is_model(made[0]):
                    yield self.node(file, number), made


def rows_in(value: Value) -> tuple[Values, ...]:
    """Gives the model and the manager of a query's value, and nothing for any other value."""
    if isinstance(value, Object) and len(value.args) == 2 and built_in_name(value) == "Sequence":
        return value.args
    return ()


def _short_name(value: Value) -> str:
    if isinstance(value, Object) and value.symbol.file.source != BUILT_IN and not is_own(value):
        return f"{value.symbol.file.path.partition('/')[0]}.{value.symbol.binding.name}"
    return f"{value.name.partition('.')[0]}.{value.name.rpartition('.')[2]}" if isinstance(value, Foreign) else ""
