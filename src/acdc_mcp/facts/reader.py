"""The walk from a syntax tree to `Facts`, which each language's reader extends.

A reader has a method `on_<type of node>` for each node that binds or uses a name. It returns the node's expression, or
nothing for a statement. Any other node only has its children read.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar

from tree_sitter import Node

from acdc_mcp.facts.model import NONE, NOTHING, TOP, UNKNOWN, Binding, Expr, Facts, Flag, Kind, Op, Scope, Use

_DEEPEST = 150
_MOST_ALTERNATIVES = 12


class Reader:
    literals: ClassVar[Mapping[str, str]] = {}
    """For each type of node that is a plain literal, the built-in type that it has."""
    _handlers: ClassVar[dict[str, Callable[[Any, Node], int | None]]]

    def __init_subclass__(cls) -> None:
        cls._handlers = {name.removeprefix("on_"): getattr(cls, name) for name in dir(cls) if name.startswith("on_")}

    def __init__(self, text: bytes) -> None:
        self.source = text
        self.package = ""
        self.exprs = [Expr(Op.UNKNOWN), Expr(Op.NOTHING)]
        self.bindings: list[Binding] = []
        self.scopes = [Scope(NONE, NONE, 0, len(text), {}, [])]
        self.unread: list[tuple[int, int]] = []
        self.guarded: list[tuple[int, int]] = []
        self.conversions: list[tuple[int, int]] = []
        self.scope = TOP
        self.block_end = len(text) + 1
        """Up to here, all that runs has passed the present statement."""
        self.returned: list[int] = []
        """What the function that is being read returns."""
        self.narrowed: dict[str, int] = {}
        """What tests have shown a name, or a path such as `self.till`, to be."""
        self._literals: dict[str, int] = {}
        self._depth = 0

    def facts(self, root: Node) -> Facts:
        self.read(root)
        self.unread += map(self._stretch_spoiled_by, _errors_in(root))
        return Facts(self.package, self.scopes, self.bindings, self.exprs, self.unread, self.guarded, self.conversions)

    def _stretch_spoiled_by(self, error: Node) -> tuple[int, int]:
        """An error may have cost its function a binding, and so may change what any name in there means."""
        for scope in reversed(self.scopes):
            is_function = scope.binding != NONE and self.bindings[scope.binding].kind is Kind.FUNCTION
            if is_function and scope.start <= error.start_byte < scope.end:
                return scope.start, max(scope.end, error.end_byte)
        return error.start_byte, error.end_byte

    # Walking

    def read(self, node: Node | None) -> int:
        if node is None:
            return UNKNOWN
        handler = self._handlers.get(node.type)
        if handler is None and node.type in self.literals:
            return self.literal(self.literals[node.type])
        if self._depth == _DEEPEST:
            self.unread.append((node.start_byte, node.end_byte))
            return UNKNOWN
        self._depth += 1
        try:
            return (handler or Reader.read_children)(self, node) or UNKNOWN
        except (LookupError, ValueError):
            if not node.has_error:
                raise
            self.unread.append((node.start_byte, node.end_byte))  # a broken node may lack any of its parts
            return UNKNOWN
        finally:
            self._depth -= 1

    def read_children(self, node: Node) -> None:
        for child in node.named_children:
            self.read(child)

    def read_field(self, node: Node, field: str) -> int:
        return self.read(node.child_by_field_name(field))

    def read_type(self, node: Node | None) -> int:
        """NONE if there is none."""
        return self.mark(self.read(node), Use.TYPE) if node else NONE

    def text(self, node: Node | None) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace") if node else ""

    # Expressions

    def add(self, op: Op, of: int = UNKNOWN, args: Iterable[int] = (), name: str = "", number: int = NONE) -> int:
        self.exprs.append(Expr(op, name, of, NONE, self.scope, Use.READ, NONE, number, tuple(args)))
        return len(self.exprs) - 1

    def name(self, node: Node, name: str = "") -> int:
        """A reference to the node's text, or to `name` at the node's place."""
        self.exprs.append(Expr(Op.NAME, name or self.text(node), UNKNOWN, node.start_byte, self.scope))
        return len(self.exprs) - 1

    def member(self, of: int, node: Node, name: str = "") -> int:
        self.exprs.append(Expr(Op.MEMBER, name or self.text(node), of, node.start_byte, self.scope))
        return len(self.exprs) - 1

    def implied_call(self, of: int, method: str, args: Iterable[int] = ()) -> int:
        """A call that the text does not spell out, and that is therefore no reference."""
        return self.add(Op.CALL, self.add(Op.MEMBER, of, name=method), args) if of > NOTHING else UNKNOWN

    def call(self, callee: int, args: Sequence[int], node: Node, op: Op = Op.CALL) -> int:
        call = self.add(op, callee, args, number=node.end_byte)
        if reference := self.reference_in(callee):
            reference.use, reference.call = Use.CALL, call
        for argument in args:
            passed = self.exprs[argument].of if self.exprs[argument].op is Op.KEYWORD else argument
            if self.exprs[passed].op is Op.DEFINED:
                for position, number in enumerate(self.bindings[self.exprs[passed].number].parameters):
                    if self.bindings[number].type == NONE:
                        self.bindings[number].value = self.add(Op.PASSED, call, [argument], number=position)
        return call

    def literal(self, builtin: str) -> int:
        """A value of this built-in type."""
        if builtin not in self._literals:
            self._literals[builtin] = self.add(Op.INSTANCE, self.add(Op.BUILTIN, name=builtin))
        return self._literals[builtin]

    def container(self, builtin: str, items: Iterable[int]) -> int:
        """A value of this built-in type, whose type arguments are the types of these values."""
        return self.add(
            Op.INSTANCE, self.add(Op.BUILTIN, args=[self.add(Op.TYPE_OF, it) for it in items], name=builtin)
        )

    def either(self, alternatives: Iterable[int]) -> int:
        found = list(dict.fromkeys(each for each in alternatives if each != NOTHING))
        if len(found) < 2:
            return found[0] if found else NOTHING
        return self.add(Op.EITHER, args=found) if len(found) <= _MOST_ALTERNATIVES else UNKNOWN

    def reference_in(self, number: int) -> Expr | None:
        """The name that an expression comes down to: `b` of `a.b[int]`."""
        expr = self.exprs[number]
        while expr.op is Op.NARROWED or (expr.op is Op.INDEX and expr.use is Use.TYPE):
            expr = self.exprs[expr.of]
        return expr if expr.at != NONE else None

    def mark(self, number: int, use: Use) -> int:
        """Says what the reference in this expression is used for."""
        if reference := self.reference_in(number):
            reference.use = use
        return number

    def generic(self, of: int, arguments: Iterable[int]) -> int:
        """A type or a function with type arguments."""
        number = self.add(Op.INDEX, of, arguments)
        self.exprs[number].use = Use.TYPE
        return number

    def narrow(self, node: Node, number: int) -> int:
        """The expression, with what tests have shown of it."""
        known = self.narrowed.get(self.text(node)) if self.narrowed else None
        return self.add(Op.NARROWED, number, [known]) if known else number

    # Bindings and scopes

    def bind(self, node: Node, kind: Kind, *, key: str = "", scope: int = NONE, **fields: Any) -> int:
        """Binds the node's text, in the present scope unless another is given. An empty `name` makes it anonymous."""
        name, scope = (
            fields.pop("name") if "name" in fields else self.text(node),
            self.scope if scope == NONE else scope,
        )
        self.bindings.append(Binding(name, kind, node.start_byte, scope, **fields))
        if key or name:
            self.scopes[scope].names.setdefault(key or name, []).append(len(self.bindings) - 1)
        return len(self.bindings) - 1

    def assign(self, node: Node, since: int, value: int, **fields: Any) -> int:
        """A variable that has this value from `since` on."""
        if self.narrowed:
            name = self.text(node)
            self.narrowed = {path: it for path, it in self.narrowed.items() if path.partition(".")[0] != name}
        return self.bind(node, Kind.VARIABLE, value=value, since=since, until=self.block_end, **fields)

    def defined(self, binding: int) -> int:
        return self.add(Op.DEFINED, number=binding)

    @contextmanager
    def learning(self, narrowed: Mapping[str, int]) -> Iterator[None]:
        """For code that runs only after a test has shown these things."""
        outer, self.narrowed = self.narrowed, {**self.narrowed, **narrowed}
        try:
            yield
        finally:
            self.narrowed = outer

    @contextmanager
    def branch(self, node: Node, narrowed: Mapping[str, int] = {}) -> Iterator[None]:
        """For code that may not run. What it assigns and learns is sure only inside it."""
        outer = self.block_end, self.narrowed
        self.block_end, self.narrowed = node.end_byte, {**self.narrowed, **narrowed}
        try:
            yield
        finally:
            self.block_end, self.narrowed = outer

    @contextmanager
    def inside(self, node: Node, binding: int = NONE) -> Iterator[None]:
        """A new scope: a block, or the body of this class, function or namespace."""
        outer, outer_returned = self.scope, self.returned
        self.scopes.append(Scope(outer, binding, node.start_byte, node.end_byte, {}, []))
        self.scope = len(self.scopes) - 1
        if binding != NONE:
            self.bindings[binding].body, self.returned = self.scope, []
        try:
            with self.branch(node):
                yield
            if binding != NONE and self.returned:
                self.bindings[binding].value = self.either(self.returned)
        finally:
            self.scope, self.returned = outer, outer_returned

    def enclosing(self, kind: Kind) -> int:
        """The innermost binding of this kind around the present scope, or NONE."""
        scope = self.scope
        while scope != NONE:
            binding = self.scopes[scope].binding
            if binding != NONE and self.bindings[binding].kind is kind:
                return binding
            scope = self.scopes[scope].parent
        return NONE

    def flag(self, binding: int, flag: Flag | int) -> None:
        self.bindings[binding].flags |= flag


def part(node: Node, field: str) -> Node:
    """A field that the grammar requires."""
    if (child := node.child_by_field_name(field)) is None:
        raise LookupError(field)
    return child


def parts(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def _errors_in(root: Node) -> Iterator[Node]:
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        if node.is_error or node.is_missing:
            yield node
        else:
            pending += [child for child in node.children if child.has_error]
