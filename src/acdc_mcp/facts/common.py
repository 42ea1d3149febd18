"""What the readers of Rust, C#, Kotlin, PHP and Ruby share.

Their blocks, declarations and calls differ mostly in what the grammars call them, so each reader lists those names.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, ClassVar

from tree_sitter import Node

from acdc_mcp.facts.model import NO_SCOPE, NONE, UNKNOWN, Binding, ExprId, Flag, Kind, Op, ScopeId, Use
from acdc_mcp.facts.reader import Reader, child, field, parts

_ANNOTATIONS = ("annotation", "attribute_list")
_MODIFIERS = {
    name: Flag[name.upper()] for name in ["static", "abstract", "override", "async", "private", "protected", "internal"]
}


class CommonReader(Reader):
    branches = ""
    loops = ""
    """The parts of these nodes may not run, or may run again. That matters where a variable outlives its block."""
    modifiers: ClassVar[Mapping[str, int]] = {}

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls._handlers |= dict.fromkeys(cls.branches.split(), cls.read_branches)
        cls._handlers |= dict.fromkeys(cls.loops.split(), cls.read_loop)

    def __init__(self, text: bytes) -> None:
        super().__init__(text)
        self.loop_start = NONE
        self.tested: set[str] = set()
        """What the present function has tested for its type, and may therefore use as another than the declared."""

    @contextmanager
    def looping(self, node: Node) -> Iterator[None]:
        """Surrounds the reading of code that may run again."""
        outer = self.loop_start
        self.loop_start = node.start_byte if outer == NONE else outer
        yield
        self.loop_start = outer

    def read_loop(self, node: Node) -> None:
        with self.looping(node):
            self.read_branches(node)

    def read_branches(self, node: Node) -> None:
        for each in parts(node):
            with self.branch(each):
                self.read(each)

    def read_others(self, node: Node, *done: Node | None) -> ExprId:
        """Reads the parts that are left, apart from modifiers, and gives the value of the last."""
        value = UNKNOWN
        for each in parts(node):
            if each not in done and not each.type.endswith("modifiers") and each.type not in _ANNOTATIONS:
                value = self.read(each)
        return value

    def read_arguments(self, listed: Node | None) -> list[ExprId]:
        """Reads a call's arguments, of which any may have a name."""
        found = []
        for each in parts(listed):
            name = field(each, "name")
            value = self.this() if child(each, "this") else self.read_others(each, name)
            found.append(self.argument(each, self.text(name), value))
        return found

    def on_attribute(self, node: Node) -> ExprId:
        name, arguments = parts(node)[0], self.read_arguments(child(node, "arguments", "attribute_argument_list"))
        return self.decorator(node, self.text(name), self.read(name), arguments)

    def receiver(self, node: Node | None) -> ExprId:
        value = self.read(node)
        return self.either([value, UNKNOWN]) if self.tested and self.text(node) in self.tested else value

    def item_of(self, container: ExprId) -> ExprId:
        """The item that a loop over a container gives, which the preludes declare as the field `item__`."""
        return self.add(Op.MEMBER, container, name="item__")

    # Declarations

    def flags_of(self, node: Node) -> int:
        """What a declaration's modifiers and annotations say of it."""
        flags = 0
        for each in node.children:
            if each.type.endswith("modifiers"):
                flags |= self.flags_of(each)
            elif each.type in _ANNOTATIONS:
                if self.text(each).lstrip("#@[\\").startswith(("Deprecated", "Obsolete")):
                    flags |= Flag.DEPRECATED
            elif not each.is_named or each.type.endswith("modifier"):
                flags |= self.modifiers.get(self.text(each)) or _MODIFIERS.get(self.text(each), 0)
        return flags

    def decorators_of(self, node: Node) -> tuple[ExprId, ...]:
        """Reads a declaration's annotations."""
        found: list[ExprId] = []
        for each in node.named_children:
            if each.type.endswith("modifiers") or each.type in ("attribute_list", "attribute_group"):
                found += self.decorators_of(each)
            elif each.type in ("annotation", "attribute"):
                found.append(self.read(each))
        return tuple(filter(None, found))

    def value_in(self, declaration: Node) -> Node | None:
        return next((after for sign, after in pairwise(declaration.children) if sign.type == "="), None)

    @contextmanager
    def declaring(
        self, node: Node, name: Node | None, kind: Kind, bases: Iterable[Node] = (), flags: int = 0, **fields: Any
    ) -> Iterator[Binding]:
        """Opens a new class or function. Its type parameters and supertypes stand in a scope around that."""
        fields |= {"flags": flags | self.flags_of(node), "decorators": self.decorators_of(node), "extent": node}
        number = self.bind(name or node, kind, name=self.text(name), **fields)
        binding, tested, loop_start = self.bindings[number], set(self.tested), self.loop_start
        self.loop_start = NONE
        with self.inside(node):
            written = parts(child(node, "type_parameters", "type_parameter_list"))
            listed = [each for each in written if each.type == "type_parameter"]
            names = [child(each, "identifier", "type_identifier") or each for each in listed]
            binding.type_parameters = tuple(self.bind(each, Kind.TYPE_PARAMETER) for each in names)
            for each in (it for it in written if it.type == "const_parameter"):
                self.bind(parts(each)[0], Kind.VARIABLE, type=self.read_field(each, "type"))
            for each, own in zip(listed, names, strict=True):
                self.constrain(own, [it for it in parts(each) if it not in (own, field(each, "default_type"))])
            binding.supertypes = tuple(self.mark(self.read(each), Use.SUPERTYPE) for each in bases)
            with self.inside(node, number):
                yield binding
        self.tested, self.loop_start = tested, loop_start

    def constrain(self, name: Node, bounds: Iterable[Node]) -> None:
        """Adds to the bounds of the type parameter that has this name, if there is one."""
        types = [self.read_type(each) for each in bounds if not each.type.endswith("modifiers")]
        if types and (found := self.visible(self.text(name))) and found.kind is Kind.TYPE_PARAMETER:
            found.type = self.either(types if found.type == NONE else [found.type, *types])

    def reassign(self, name: Node, since: int, value: ExprId, scope: ScopeId = NO_SCOPE) -> None:
        """In a loop, the next round may see the value from the loop's start on."""
        self.assign(name, since, value, scope=scope)
        if self.loop_start != NONE:
            self.bind(name, Kind.VARIABLE, value=value, since=self.loop_start, scope=scope)

    @contextmanager
    def in_namespace(self, node: Node, name: str) -> Iterator[None]:
        number = self.bind(node, Kind.NAMESPACE, name="")
        self.bindings[number].name = name  # it has no key, since other files add to it
        with self.inside(node, number):
            yield
