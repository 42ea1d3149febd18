"""The walk from a syntax tree to `Facts`, which each language's reader extends.

A reader has a method `on_<type of node>` for each node that binds or uses a name. It returns the node's expression, or
nothing for a statement. `@also` hands it further types of node. Any other node only has its children read.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar, TypeVar

from msgspec.structs import replace
from tree_sitter import Node, TreeCursor

from acdc_mcp.facts.model import (
    HOLE,
    NO_BINDING,
    NO_EXPR,
    NO_SCOPE,
    NONE,
    NOTHING,
    TOP,
    UNKNOWN,
    Binding,
    BindingId,
    Expr,
    ExprId,
    Facts,
    Flag,
    Form,
    Guard,
    GuardKind,
    Kind,
    LexicalScope,
    Op,
    ScopeId,
    Use,
)
from acdc_mcp.facts.strings import MAY_BE_CUT, Cut, cuts_in, flattened, text_span
from acdc_mcp.syntax.parsing import errors_in

_DEEPEST = 150
_MOST_ALTERNATIVES = 12
_LONGEST_CONCATENATION = 4000
"""Each step copies the text so far. Past this, that text becomes a hole of the next step."""
_NAME, _MEMBER, _READ = Op.NAME, Op.MEMBER, Use.READ
"""Reading a member of an enum is slow in Python 3.11, and these are read for most rows."""
_WITH_VALUE = (Kind.VARIABLE, Kind.TYPE_ALIAS)
_LITERALS = frozenset({Op.STRING, Op.LIST, Op.RECORD})
_MAY_PASS_A_LAMBDA = frozenset({Op.KEYWORD, Op.DEFINED})
_SHARED = frozenset({Op.UNKNOWN, Op.NOTHING, Op.INSTANCE, Op.THIS, Op.TYPE_OF})
"""One row with such an operation may stand for many places in the text."""
_BODIES = frozenset({"function_body", "class_body", "enum_class_body", "field_declaration_list", "{"})
"""What starts a body, in the grammars that have no field for it."""

_Handler = TypeVar("_Handler", bound=Callable[..., ExprId | None])


def also(types: str) -> Callable[[_Handler], _Handler]:
    """Makes a method the handler of these types of node too. There are spaces between them."""

    def register(handler: _Handler) -> _Handler:
        vars(handler).setdefault("other_types", []).extend(types.split())
        return handler

    return register


class Reader:
    literals: ClassVar[Mapping[str, str]] = {}
    """For each type of node that is a plain literal, the built-in type that it has."""
    strings: ClassVar[str] = ""
    """The types of node that are string literals. This list and the next ones have spaces between their entries."""
    blocks: ClassVar[str] = ""
    """The types of node that open a scope, and evaluate to their last part."""
    wrappers: ClassVar[str] = ""
    """The types of node that only evaluate to their last part, as parentheses do."""
    names: ClassVar[str] = ""
    """The types of node that are plain references to a name."""
    type_names: ClassVar[str] = ""
    primitive_types: ClassVar[str] = ""
    unions: ClassVar[str] = ""
    """The types of node that evaluate to any one of their parts."""
    nulls: ClassVar[str] = ""
    lists: ClassVar[str] = ""
    """The types of node that are list literals whose type we do not follow."""
    spreads: ClassVar[str] = ""
    writes: ClassVar[str] = ""
    """The types of node that write their `right` to their `left`, and bind nothing."""
    ignored: ClassVar[str] = ""
    string_type: ClassVar[str] = ""
    """The built-in type of a string, if the prelude knows one."""
    comment_start: ClassVar[re.Pattern[bytes]] = re.compile(rb"/[/*]")
    _handlers: ClassVar[dict[str, Callable[[Any, Node], ExprId | None]]]

    def __init_subclass__(cls) -> None:
        named = {name.removeprefix("on_"): getattr(cls, name) for name in dir(cls) if name.startswith("on_")}
        cls._handlers = {it: each for each in named.values() for it in getattr(each, "other_types", ())} | named
        shared: list[tuple[str, Callable[[Any, Node], ExprId | None]]] = [
            (cls.strings, cls.read_string),
            (cls.blocks, cls.read_block),
            (cls.wrappers, cls.read_last),
            (cls.names, cls.name),
            (cls.type_names, lambda self, node: self.name(node, Use.TYPE)),
            (cls.primitive_types, lambda self, node: self.builtin(self.text(node))),
            (cls.unions, lambda self, node: self.either(self.read_parts(node))),
            (cls.nulls, lambda *_: NOTHING),
            (cls.lists, lambda self, node: self.listed(node, self.read_parts(node))),
            (cls.spreads, lambda self, node: self.spread(node, self.read_last(node))),
            (cls.writes, cls.read_write),
            (cls.ignored, lambda *_: None),
        ]
        cls._handlers |= {kind: handler for kinds, handler in shared for kind in kinds.split()}

    def __init__(self, text: bytes) -> None:
        self.source = text
        self.package = ""
        self.exprs = [Expr(Op.UNKNOWN), Expr(Op.NOTHING)]
        self.bindings: list[Binding] = []
        self.scopes = [LexicalScope(NO_SCOPE, NO_BINDING, 0, len(text), {}, [])]
        self.unread: list[tuple[int, int]] = []
        self.guards: list[Guard] = []
        self.unpackings: list[tuple[ExprId, int]] = []
        self.comments: list[tuple[int, int]] = []
        self.string_texts: list[tuple[int, int]] = []
        self.conversions: list[tuple[ExprId, ExprId]] = []
        self.scope = TOP
        self.block_end = len(text) + 1
        """The end of the innermost branch. Code up to there runs only if the present statement has run."""
        self.returned: list[ExprId] = []
        """What the function that is being read returns."""
        self.narrowed: dict[str, ExprId] = {}
        """What tests have shown a name, or a path such as `self.till`, to be."""
        self._literals: dict[str, ExprId] = {}
        self._depth = 0
        self.root: Node
        self._node: Node
        """The innermost node that is being read."""

    def facts(self, root: Node) -> Facts:
        self.root = self._node = root
        self._find_comments(root)
        self.read(root)
        self.unread += map(self._stretch_spoiled_by, errors_in(root))
        tables = self.scopes, self.bindings, self.exprs, self.unread, self.guards, self.conversions, self.unpackings
        return Facts(self.package, *tables, flattened(self.comments), flattened(self.string_texts))

    def _find_comments(self, root: Node) -> None:
        """Looks at each place where one could start, which is much quicker than visiting every node."""
        at, cursor = 0, root.walk()
        while found := self.comment_start.search(self.source, at):
            at = found.end()
            if comment := _comment_at(cursor, found.start()):
                self.comments.append((comment.start_byte, comment.end_byte))
                at = comment.end_byte

    def guard(self, kind: GuardKind, node: Node) -> None:
        self.guards.append(Guard(kind, node.start_byte, node.end_byte))

    def _stretch_spoiled_by(self, error: Node) -> tuple[int, int]:
        """An error may have cost its function a binding, and so may change what any name in there means."""
        for scope in reversed(self.scopes):
            is_function = scope.binding != NONE and self.bindings[scope.binding].kind is Kind.FUNCTION
            if is_function and scope.start <= error.start_byte < scope.end:
                return scope.start, max(scope.end, error.end_byte)
        return error.start_byte, error.end_byte

    # Walking

    def read(self, node: Node | None) -> ExprId:
        if node is None:
            return UNKNOWN
        handler = self._handlers.get(kind := node.type)
        if handler is None:
            if kind in self.literals:
                return self.literal(self.literals[kind])
            if not node.named_child_count:
                return UNKNOWN
        if self._depth == _DEEPEST:
            self.unread.append((node.start_byte, node.end_byte))
            return UNKNOWN
        self._depth += 1
        outer, self._node = self._node, node
        try:
            return (handler or Reader.read_children)(self, node) or UNKNOWN
        except (LookupError, ValueError):  # a broken node, or one of a rare form, may lack any of its parts
            self.unread.append((node.start_byte, node.end_byte))
            return UNKNOWN
        finally:
            self._depth -= 1
            self._node = outer

    def read_children(self, node: Node) -> None:
        for child in node.named_children:
            self.read(child)

    def on_expression_statement(self, node: Node) -> ExprId | None:
        for child in node.named_children:
            value = self.exprs[self.read(child)]
            if value.op in (Op.CALL, Op.NEW) and value.start == child.start_byte:
                value.is_discarded = True
        return None

    def read_parts(self, node: Node | None) -> list[ExprId]:
        return [self.read(each) for each in parts(node)]

    def read_argument(self, node: Node) -> ExprId:
        return self.placed(self.read(node), node)

    def read_last(self, node: Node) -> ExprId:
        """Reads all the parts of a node, and gives the value of the last."""
        value = UNKNOWN
        for each in parts(node):
            value = self.read(each)
        return value

    def read_block(self, node: Node) -> ExprId:
        with self.inside(node):
            return self.read_last(node)

    def read_result(self, node: Node) -> ExprId:
        """Reads what a `return` or a `yield` gives, which may be nothing."""
        return self.read_last(node) if parts(node) else NOTHING

    def read_write(self, node: Node) -> None:
        self.mark(self.read_field(node, "left"), Use.WRITE)
        self.read_field(node, "right")

    def read_field(self, node: Node, field: str) -> ExprId:
        return self.read(node.child_by_field_name(field))

    def read_type(self, node: Node | None) -> ExprId:
        """Reads a written type. Where none is written it gives NONE."""
        return self.mark(self.read(node), Use.TYPE) if node else NO_EXPR

    def text(self, node: Node | None) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace") if node else ""

    # Expressions

    def add(self, op: Op, of: ExprId = UNKNOWN, args: Iterable[ExprId] = (), name: str = "", **fields: Any) -> ExprId:
        self.exprs.append(Expr(op, name, of, NONE, self.scope, _READ, NO_EXPR, tuple(args), **fields))
        return ExprId(len(self.exprs) - 1)

    def placed(self, number: ExprId, node: Node) -> ExprId:
        """Gives an expression the node's extent. A shared row is copied first."""
        if self.exprs[number].op in _SHARED:
            self.exprs.append(replace(self.exprs[number]))
            number = ExprId(len(self.exprs) - 1)
        expr = self.exprs[number]
        expr.start, expr.end = node.start_byte, node.end_byte
        return number

    def spanning(
        self, node: Node, op: Op, of: ExprId, args: Iterable[ExprId] = (), name: str = "", form: Form = Form.PLAIN
    ) -> ExprId:
        """Adds an expression that has the node's extent."""
        start, end = node.start_byte, node.end_byte
        self.exprs.append(Expr(op, name, of, NONE, self.scope, _READ, NO_EXPR, tuple(args), start, end, form=form))
        return ExprId(len(self.exprs) - 1)

    def convert(self, type_: ExprId, value: ExprId, node: Node | None) -> None:
        """Notes that the value, which the node spells, must be of this type."""
        if node and type_ > NOTHING and value > NOTHING:
            self.conversions.append((type_, self.placed(value, node) if self.exprs[value].start == NONE else value))

    def name(self, node: Node, use: Use = _READ) -> ExprId:
        """A reference to the node's text."""
        self.exprs.append(Expr(_NAME, self.text(node), UNKNOWN, node.start_byte, self.scope, use))
        return ExprId(len(self.exprs) - 1)

    def member(self, of: ExprId, node: Node, name: str = "", use: Use = _READ, form: Form = Form.PLAIN) -> ExprId:
        self.exprs.append(Expr(_MEMBER, name or self.text(node), of, node.start_byte, self.scope, use, form=form))
        return ExprId(len(self.exprs) - 1)

    def module(self, node: Node, name: str) -> ExprId:
        """A reference to the module that the node names."""
        self.exprs.append(Expr(Op.MODULE, name, UNKNOWN, node.start_byte, self.scope, Use.IMPORT))
        return ExprId(len(self.exprs) - 1)

    def implied_call(self, of: ExprId, method: str, args: Iterable[ExprId] = ()) -> ExprId:
        """A call that the text does not spell out, and that is therefore no reference."""
        return self.add(Op.CALL, self.add(_MEMBER, of, name=method), args) if of > NOTHING else UNKNOWN

    def call(self, callee: ExprId, args: Sequence[ExprId], node: Node, op: Op = Op.CALL) -> ExprId:
        call = self.spanning(node, op, callee, args)
        if reference := self.reference_in(callee):
            reference.use, reference.call = Use.CALL, call
        for argument in args:
            if self.exprs[argument].op not in _MAY_PASS_A_LAMBDA:
                continue
            passed = self.exprs[argument].of if self.exprs[argument].op is Op.KEYWORD else argument
            if self.exprs[passed].op is Op.DEFINED:
                for position, number in enumerate(self.bindings[self.exprs[passed].binding].parameters):
                    if self.bindings[number].type == NONE:
                        self.bindings[number].value = self.add(Op.PASSED, call, [argument], position=position)
        return call

    def this(self, op: Op = Op.THIS) -> ExprId:
        """An instance of the innermost class."""
        owner = self.enclosing(Kind.CLASS)
        return UNKNOWN if owner == NONE else self.add(op, binding=owner)

    def function_type(self, node: Node, parameters: Iterable[ExprId], result: ExprId, flags: int = 0) -> ExprId:
        bound = tuple(self.bind(node, Kind.VARIABLE, name="", type=each) for each in parameters)
        return self.defined(self.bind(node, Kind.FUNCTION, name="", parameters=bound, type=result, flags=flags))

    def builtin(self, name: str, *arguments: ExprId) -> ExprId:
        """The language's own type of this name, with these type arguments."""
        return self.add(Op.BUILTIN, args=arguments, name=name)

    def copy_of(self, value: ExprId) -> ExprId:
        """Wraps a value, so that a variable that is set to it does not count as an alias of it."""
        return self.add(Op.EITHER, args=[value])

    def literal(self, builtin: str) -> ExprId:
        """A value of this built-in type."""
        if builtin not in self._literals:
            self._literals[builtin] = self.add(Op.INSTANCE, self.builtin(builtin))
        return self._literals[builtin]

    def container(self, builtin: str, items: Iterable[ExprId]) -> ExprId:
        """A value of this built-in type, whose type arguments are the types of these values."""
        return self.add(Op.INSTANCE, self.builtin(builtin, *(self.add(Op.TYPE_OF, it) for it in items)))

    def either(self, alternatives: Iterable[ExprId]) -> ExprId:
        found = list(dict.fromkeys(each for each in alternatives if each != NOTHING))
        if len(found) > _MOST_ALTERNATIVES:
            found = list(dict.fromkeys(map(self.plain, found)))
        if len(found) < 2:
            return found[0] if found else NOTHING
        return self.add(Op.EITHER, args=found) if len(found) <= _MOST_ALTERNATIVES else UNKNOWN

    def plain(self, number: ExprId) -> ExprId:
        """What a string, list or record evaluates to. Any other expression is returned as it is."""
        expr = self.exprs[number]
        return expr.of if expr.op in _LITERALS else number

    def reference_in(self, number: ExprId) -> Expr | None:
        """The name that an expression comes down to: `b` of `a.b[int]`."""
        expr = self.exprs[number]
        while expr.at == NONE:
            if expr.op is not Op.NARROWED and not (expr.op is Op.INDEX and expr.use is Use.TYPE):
                return None
            expr = self.exprs[expr.of]
        return expr

    def mark(self, number: ExprId, use: Use) -> ExprId:
        """Says what the reference in this expression is used for."""
        if reference := self.reference_in(number):
            reference.use = use
        return number

    def generic(self, of: ExprId, arguments: Iterable[ExprId]) -> ExprId:
        """A type or a function with type arguments."""
        number = self.add(Op.INDEX, of, arguments)
        self.exprs[number].use = Use.TYPE
        return number

    def with_type_arguments(self, of: ExprId, listed: Node | None) -> ExprId:
        """Reads a list of type arguments, which may be missing or empty, and applies them."""
        arguments = [self.read_type(each) for each in parts(listed)]
        return self.generic(of, arguments) if arguments else of

    def narrow(self, node: Node, number: ExprId) -> ExprId:
        """Wraps an expression in the type that earlier tests have shown it to have, if there are any."""
        known = self.narrowed.get(self.text(node)) if self.narrowed else None
        return self.add(Op.NARROWED, number, [known]) if known else number

    # Strings, lists, records and decorators

    def read_string(self, node: Node, form: Form = Form.PLAIN) -> ExprId:
        at, end = text_span(self.source, node)
        if not MAY_BE_CUT.search(self.source, at, end):
            self.string_texts.append((at, end))
            return self.string(node, self.source[at:end].decode(errors="replace"), (), form)
        text, holes = bytearray(), []
        for cut in (*self.cuts_in(node, at, end), Cut(end, end, b"")):
            self.string_texts.append((at, cut.start))
            text += self.source[at : cut.start]
            if isinstance(cut.content, bytes):
                text += cut.content
            else:
                text += HOLE.encode()
                holes.append(cut.content)
            at = cut.end
        return self.string(node, text.decode(errors="replace"), holes, form)

    def cuts_in(self, string: Node, start: int, end: int) -> Iterable[Cut]:
        return cuts_in(self.source, string, start, end, self.read)

    def string(self, node: Node, text: str, holes: Iterable[ExprId] = (), form: Form = Form.PLAIN) -> ExprId:
        value = self.literal(self.string_type) if self.string_type else UNKNOWN
        return self.spanning(node, Op.STRING, value, holes, text, form)

    def joined(self, node: Node, left: ExprId, right: ExprId, value: ExprId) -> ExprId:
        """`left + right`, which evaluates to `value`. If either is a string, the whole becomes one string."""
        first, second = self.exprs[left], self.exprs[right]
        if first.op is not Op.STRING and second.op is not Op.STRING:
            return value
        is_open = first.start == node.start_byte and len(first.name) < _LONGEST_CONCATENATION
        text, holes = "", list[ExprId]()
        for number, is_bare in ((left, is_open), (right, second.end == node.end_byte)):
            if self.exprs[number].op is Op.STRING and is_bare:
                text += self._absorb(number, holes)
            else:
                text += HOLE
                holes.append(number)
        return self.spanning(node, Op.STRING, value, holes, text)

    def adjacent_strings(self, node: Node) -> ExprId:
        """`"a" "b"`, which is one string."""
        holes: list[ExprId] = []
        text = "".join(self._absorb(self.read_string(each), holes) for each in parts(node))
        return self.string(node, text, holes)

    def _absorb(self, number: ExprId, holes: list[ExprId]) -> str:
        """Takes the text and the holes of a string that is part of a longer one. Its row keeps only its type."""
        piece = self.exprs[number]
        self.exprs[number] = Expr(Op.EITHER, args=(piece.of,))
        holes += piece.args
        return piece.name

    def listed(self, node: Node, items: Iterable[ExprId], value: ExprId = UNKNOWN) -> ExprId:
        return self.spanning(node, Op.LIST, value, items)

    def record(self, node: Node, fields: Iterable[ExprId], value: ExprId = UNKNOWN) -> ExprId:
        return self.spanning(node, Op.RECORD, value, fields)

    def keyword(self, node: Node, name: str, value: ExprId) -> ExprId:
        """A keyword argument, or a field whose key is a word. The node holds both the key and the value."""
        return self.spanning(node, Op.KEYWORD, value, (), name)

    def argument(self, node: Node, name: str, value: ExprId) -> ExprId:
        """An argument that is a keyword argument if it has a name."""
        return self.keyword(node, name, value) if name else self.placed(value, node)

    def entry(self, node: Node, key: ExprId, value: ExprId) -> ExprId:
        """A field whose key is an expression. It has a name only if the key is a string without holes."""
        written = self.exprs[key]
        name = written.name if written.op is Op.STRING and not written.args else ""
        return self.spanning(node, Op.KEYWORD, value, [key], name)

    def spread(self, node: Node, value: ExprId, name: str = "") -> ExprId:
        return self.spanning(node, Op.SPREAD, value, (), name)

    def decorator(self, node: Node, name: str, reference: ExprId, args: Iterable[ExprId]) -> ExprId:
        return self.spanning(node, Op.DECORATOR, reference, args, name)

    def read_decorator(self, node: Node) -> ExprId:
        """Reads `@expression`, where the expression is called with what it decorates."""
        written = parts(node)[0]
        number = self.read(written)
        call = self.exprs[number]
        if call.op is not Op.CALL:
            return self.decorator(node, self.text(written), self.mark(number, Use.CALL), ())
        decorator = self.decorator(node, self.text(field(written, "function")), call.of, call.args)
        self.exprs[decorator].call = number
        return decorator

    # Bindings and scopes

    def bind(
        self,
        node: Node,
        kind: Kind,
        *,
        key: str = "",
        scope: ScopeId = NO_SCOPE,
        extent: Node | None = None,
        **fields: Any,
    ) -> BindingId:
        """Binds the node's text, in the present scope unless another is given. An empty `name` makes it anonymous.

        `extent` is its declaration, if that is not the node that is being read.
        """
        name = fields.pop("name") if "name" in fields else self.text(node)
        scope = self.scope if scope == NONE else scope
        extent = extent or self._node
        binding = Binding(name, kind, node.start_byte, scope, start=extent.start_byte, end=extent.end_byte, **fields)
        binding.body_at = binding.end
        if kind in _WITH_VALUE and (value := self.value_in(extent)):
            binding.body_at = value.start_byte
            if "initializer" not in fields:
                binding.initializer = binding.value
        if binding.decorators:
            binding.start = min(binding.start, self.exprs[binding.decorators[0]].start)
        number = self.next_binding
        self.bindings.append(binding)
        if key or name:
            self.scopes[scope].names.setdefault(key or name, []).append(number)
        return number

    def initialize(self, variable: BindingId, value: ExprId, written: Node | None) -> None:
        """Notes what a variable is set to, where `bind` cannot tell that from the node that is being read."""
        if written:
            self.bindings[variable].initializer, self.bindings[variable].body_at = value, written.start_byte

    @property
    def next_binding(self) -> BindingId:
        """The id that the next binding will get."""
        return BindingId(len(self.bindings))

    def value_in(self, declaration: Node) -> Node | None:
        """What a declaration sets its variable to."""
        return field(declaration, "value") or field(declaration, "right")

    def assign(self, node: Node, since: int, value: ExprId, **fields: Any) -> BindingId:
        """A variable that has this value from `since` on."""
        if self.narrowed:
            name = self.text(node)
            self.narrowed = {path: it for path, it in self.narrowed.items() if path.partition(".")[0] != name}
        return self.bind(node, Kind.VARIABLE, value=value, since=since, until=self.block_end, **fields)

    def defined(self, binding: BindingId) -> ExprId:
        return self.add(Op.DEFINED, binding=binding)

    @contextmanager
    def learning(self, narrowed: Mapping[str, ExprId]) -> Iterator[None]:
        """Surrounds the reading of code that runs only after a test has narrowed these names."""
        outer, self.narrowed = self.narrowed, {**self.narrowed, **narrowed}
        try:
            yield
        finally:
            self.narrowed = outer

    @contextmanager
    def branch(self, node: Node, narrowed: Mapping[str, ExprId] = {}) -> Iterator[None]:
        """Surrounds the reading of code that may not run. What it assigns and narrows is sure only inside it."""
        outer = self.block_end, self.narrowed
        self.block_end, self.narrowed = node.end_byte, {**self.narrowed, **narrowed}
        try:
            yield
        finally:
            self.block_end, self.narrowed = outer

    @contextmanager
    def inside(self, node: Node, binding: BindingId = NO_BINDING) -> Iterator[None]:
        """Opens a new scope: a block, or the body of this class, function or namespace."""
        outer = self.scope, self.returned, self.block_end, self.narrowed
        self.scopes.append(LexicalScope(self.scope, binding, node.start_byte, node.end_byte, {}, []))
        self.scope, self.block_end, self.narrowed = ScopeId(len(self.scopes) - 1), node.end_byte, {**self.narrowed}
        if binding != NONE:
            self.bindings[binding].body, self.returned = self.scope, []
            if body := field(node, "body") or child(node, *_BODIES):
                self.bindings[binding].body_at = body.start_byte
        try:
            yield
            if binding != NONE and self.returned:
                self.bindings[binding].value = self.either(self.returned)
        finally:
            self.scope, self.returned, self.block_end, self.narrowed = outer

    def enclosing(self, kind: Kind) -> BindingId:
        """The innermost binding of this kind around the present scope, or NO_BINDING."""
        scope = self.scope
        while scope != NONE:
            binding = self.scopes[scope].binding
            if binding != NONE and self.bindings[binding].kind is kind:
                return binding
            scope = self.scopes[scope].parent
        return NO_BINDING

    def visible(self, name: str) -> Binding | None:
        """The last binding of the name so far, in the innermost scope that has one."""
        scope = self.scope
        while scope != NONE and name not in self.scopes[scope].names:
            scope = self.scopes[scope].parent
        return None if scope == NONE else self.bindings[self.scopes[scope].names[name][-1]]

    def is_in_class(self) -> bool:
        """Whether the present scope is the body of a class."""
        owner = self.scopes[self.scope].binding
        return owner != NONE and self.bindings[owner].kind is Kind.CLASS

    def is_in_interface(self) -> bool:
        return self.is_in_class() and self.owner.has(Flag.INTERFACE)

    @property
    def owner(self) -> Binding:
        """The class or function whose body the present scope is. It must be the body of one."""
        return self.bindings[self.scopes[self.scope].binding]

    def flag(self, binding: BindingId, flag: Flag | int) -> None:
        self.bindings[binding].flags |= flag


def part(node: Node, field: str) -> Node:
    """A field that the grammar requires."""
    if (child := node.child_by_field_name(field)) is None:
        raise LookupError(field)
    return child


field = Node.child_by_field_name
"""A field that may be missing."""


def child(node: Node | None, *types: str) -> Node | None:
    """The first child that has one of these types."""
    if node is not None:
        for each in node.children:
            if each.type in types:
                return each
    return None


def parts(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def _comment_at(cursor: TreeCursor, at: int) -> Node | None:
    """Moves the cursor only forward, since a search from the root would pass all earlier siblings each time."""
    while (node := cursor.node) and node.start_byte <= at:
        if node.end_byte <= at:
            if not (cursor.goto_next_sibling() or cursor.goto_parent()):
                break
        elif node.type.endswith("comment"):
            return node
        elif cursor.goto_first_child_for_byte(at) is None:
            break
    return None
