"""The facts of a Ruby text.

A word that is no local variable is a call on `self`. A module is a class with the flag INTERFACE, an included one is a
supertype, and the `wildcards` of a class are the modules that it extends.
"""

import re

from tree_sitter import Node

from acdc_mcp.facts.common import CommonReader
from acdc_mcp.facts.model import (
    NO_EXPR,
    NO_SCOPE,
    NONE,
    NOTHING,
    TOP,
    UNKNOWN,
    Binding,
    ExprId,
    Flag,
    Form,
    Kind,
    Op,
    ScopeId,
    Use,
)
from acdc_mcp.facts.reader import also, child, field, part, parts

PREPENDED = "prepend "
"""The key under which a class holds the modules whose methods come before its own."""
_VISIBILITIES = {"private": Flag.PRIVATE, "protected": Flag.PROTECTED, "public": 0}
_PARAMETERS: dict[str, int] = {
    "splat_parameter": Flag.REST,
    "forward_parameter": Flag.REST,
    "hash_splat_parameter": Flag.KEYWORD_REST,
    "keyword_parameter": Flag.KEYWORD_ONLY,
}
_CHANGING_SELF = ("_eval", "_exec", "define_method", "new")


class RubyReader(CommonReader):
    nulls = "nil"
    lists = "array string_array symbol_array"
    spreads = "splat_argument hash_splat_argument forward_argument"
    names = "constant"
    wrappers = "parenthesized_statements superclass"
    branches = "if unless elsif case case_match conditional if_modifier unless_modifier rescue_modifier begin"
    loops = "while until while_modifier until_modifier for"
    strings = "string bare_string regex subshell"
    ignored = "heredoc_body"
    comment_start = re.compile(rb"#|=begin")

    def __init__(self, text: bytes) -> None:
        super().__init__(text)
        self._self, self._locals = UNKNOWN, TOP
        """`_locals` is the outermost scope whose variables can be seen."""
        self._is_singleton = False
        self._end_of_heredocs = 0
        self._visibility: dict[ScopeId, int] = {}
        """It maps a class's scope to the flag that a bare `private` or `protected` gives to the methods after it."""

    # Declarations

    @also("module")
    def on_class(self, node: Node) -> None:
        name = part(node, "name")
        if not (outer := field(name, "scope")):
            return self._class(node, field(name, "name") or name)
        self.read(outer)
        with self.in_namespace(node, self.text(outer).strip(":").replace("::", ".")):
            return self._class(node, part(name, "name"))

    def _class(self, node: Node, name: Node) -> None:
        flags = Flag.OPEN | (Flag.INTERFACE if node.type == "module" else 0)
        with self.declaring(node, name, Kind.CLASS, node.children_by_field_name("superclass"), flags):
            self._body(node, self.add(Op.TYPE_OF, self.this()))

    def on_singleton_class(self, node: Node) -> None:
        if self.text(field(node, "value")) == "self" and self.is_in_class():
            self._body(node, UNKNOWN, is_singleton=True)
        else:
            with self.inside(node):
                self._body(node, UNKNOWN)

    def _body(self, node: Node, self_: ExprId, *, is_singleton: bool = False) -> ExprId:
        outer = self._self, self._locals, self._is_singleton
        self._self, self._locals, self._is_singleton = self_, self.scope, is_singleton
        if parameters := field(node, "parameters"):
            self._parameters(parameters, self.owner)
        value = self.read_field(node, "body")
        self._self, self._locals, self._is_singleton = outer
        return value

    def on_body_statement(self, node: Node) -> ExprId:
        value = self.read_last(node)
        return UNKNOWN if child(node, "rescue", "ensure", "else") else value

    @also("singleton_method")
    def on_method(self, node: Node) -> None:
        is_static = self._is_singleton or node.type == "singleton_method"
        this = self.this() if self.is_in_class() else UNKNOWN
        flags = Flag.STATIC if is_static else self._visibility.get(self.scope, 0)
        with self.declaring(node, part(node, "name"), Kind.FUNCTION, flags=flags):
            value = self._body(node, self.add(Op.TYPE_OF, this) if is_static and this else this)
            self.returned.append(value)

    def _parameters(self, listed: Node | None, function: Binding | None = None) -> None:
        for each in parts(listed):
            name = each if each.type == "identifier" else field(each, "name")
            flags = _PARAMETERS.get(each.type, Flag.POSITIONAL_ONLY) | (Flag.OPTIONAL if field(each, "value") else 0)
            default = self.read_field(each, "value") if flags & Flag.OPTIONAL else NO_EXPR
            number = self.bind(name or each, Kind.VARIABLE, name=self.text(name), flags=flags, extent=each)
            self.bindings[number].initializer = default
            if each.type == "destructured_parameter":
                self._parameters(each)
            if function and each.type not in ("block_parameter", "hash_splat_nil"):
                function.parameters += (number,)

    def _declare_with(self, method: str, arguments: list[Node]) -> bool:
        """Whether this call in the body of a class is one of those that declare something."""
        if method in ("include", "prepend") and not self._is_singleton:
            modules = [self.mark(self.read(each), Use.SUPERTYPE) for each in arguments]
            self.owner.supertypes = (*modules, *self.owner.supertypes)
            if method == "prepend" and modules:
                self.bind(arguments[0], Kind.VARIABLE, key=PREPENDED, name="", value=self.either(modules))
        elif method in ("extend", "include"):
            self.scopes[self.scope].wildcards += map(self.read, arguments)
        elif method in ("attr_reader", "attr_writer", "attr_accessor"):
            for each in (it for it in arguments if it.type == "simple_symbol"):
                name, flags = self.text(each)[1:], Flag.ATTRIBUTE | (Flag.STATIC if self._is_singleton else 0)
                value = UNKNOWN if self._is_singleton else self.add(Op.MEMBER, self.this(), name=f"@{name}")
                self.bindings[self.bind(each, Kind.FUNCTION, name=name, value=value, flags=flags)].at += 1
        elif method in _VISIBILITIES:
            for each in arguments:
                self.read(each)
                for number in self.scopes[self.scope].names.get(self.text(field(each, "name") or each).lstrip(":"), ()):
                    self.bindings[number].flags &= ~(Flag.PRIVATE | Flag.PROTECTED)
                    self.flag(number, _VISIBILITIES[method])
        else:
            return False
        return True

    # Variables

    def _scope_of(self, name: str) -> ScopeId:
        """The scope that has bound this local variable so far, or NO_SCOPE."""
        scope = self.scope
        while not any(self.bindings[it].kind is Kind.VARIABLE for it in self.scopes[scope].names.get(name, ())):
            if scope == self._locals:
                return NO_SCOPE
            scope = self.scopes[scope].parent
        return scope

    def _store(self, target: Node, since: int, value: ExprId) -> None:
        owner = self.enclosing(Kind.CLASS)
        if target.type == "identifier":
            self.reassign(target, since, value, self._scope_of(self.text(target)))
        elif target.type == "constant":
            self.bind(target, Kind.VARIABLE, value=value)
        elif target.type == "instance_variable" and owner != NONE and self.exprs[self._self].op is Op.THIS:
            self.bind(target, Kind.VARIABLE, value=self.copy_of(value), scope=self.bindings[owner].body)
        elif target.type == "call":  # it may mean `def name=` or an attribute
            receiver, name = self.read_field(target, "receiver"), part(target, "method")
            self.call(self.member(receiver, name, f"{self.text(name)}="), [value], target)
            self.member(receiver, name, use=Use.WRITE)
        elif target.type in ("left_assignment_list", "destructured_left_assignment", "rest_assignment"):
            for each in parts(target):
                self._store(each, since, UNKNOWN)
        else:
            self.mark(self.read(target), Use.WRITE)

    @also("operator_assignment")
    def on_assignment(self, node: Node) -> ExprId:
        target, value = part(node, "left"), self.read_field(node, "right")
        if node.type == "operator_assignment":
            value = self.either([self.read(target) if target.type != "instance_variable" else NOTHING, value])
            value = value if child(node, "||=") else UNKNOWN
        self._store(target, node.end_byte, value)
        return value

    def on_exception_variable(self, node: Node) -> None:
        self._store(parts(node)[0], node.end_byte, UNKNOWN)

    def on_rescue(self, node: Node) -> None:
        with self.branch(node):
            self.read_children(node)

    # Expressions

    def on_identifier(self, node: Node) -> ExprId:
        if self.text(node) in _VISIBILITIES and self.is_in_class() and not self._is_singleton:
            self._visibility[self.scope] = _VISIBILITIES[self.text(node)]
        is_local = self._scope_of(self.text(node)) != NONE
        return self.name(node) if is_local else self.call(self._on_self(node), [], node)

    def _on_self(self, name: Node) -> ExprId:
        is_outside_classes = self.enclosing(Kind.CLASS) == NONE
        return self.name(name) if is_outside_classes else self.member(self._self, name)

    def on_instance_variable(self, node: Node) -> ExprId:
        return self.member(self._self, node)

    def on_self(self, node: Node) -> ExprId:
        return self._self

    def on_return(self, node: Node) -> ExprId:
        values = self.read_parts(child(node, "argument_list")) or [NOTHING]
        self.returned.append(values[0] if len(values) == 1 else UNKNOWN)
        return NOTHING

    def on_simple_symbol(self, node: Node) -> ExprId:
        """A symbol is a string, and may also name a method, as in `send(:pay)`."""
        self.exprs[self.member(UNKNOWN, node, self.text(node)[1:])].at += 1
        return self.string(node, self.text(node)[1:], form=Form.SYMBOL)

    @also("bare_symbol")
    def on_delimited_symbol(self, node: Node) -> ExprId:
        return self.read_string(node, Form.SYMBOL)

    def on_heredoc_beginning(self, node: Node) -> ExprId:
        """Its body follows this line, after those of the heredocs that were begun before it."""
        at = max(self.source.find(b"\n", node.end_byte), self._end_of_heredocs)
        body = self.root.named_descendant_for_byte_range(at, at + 1)
        while body and body.type != "heredoc_body":
            body = body.parent
        if body is None:
            return UNKNOWN
        self._end_of_heredocs = body.end_byte
        return self.read_string(body)

    on_chained_string = CommonReader.adjacent_strings

    def on_binary(self, node: Node) -> ExprId:
        left = self.read_field(node, "left")
        with self.branch(part(node, "right")):
            right = self.read_field(node, "right")
        return self.joined(node, left, right, UNKNOWN) if child(node, "+") else UNKNOWN

    def on_hash(self, node: Node) -> ExprId:
        return self.record(node, self.read_parts(node))

    def on_pair(self, node: Node) -> ExprId:
        key = part(node, "key")
        if key.type == "hash_key_symbol":
            return self.keyword(node, self.text(key), self.read_field(node, "value"))
        return self.entry(node, self.read(key), self.read_field(node, "value"))

    def on_scope_resolution(self, node: Node) -> ExprId:
        outer = self.read_field(node, "scope") if field(node, "scope") else self.add(Op.MODULE)
        return self.member(outer, part(node, "name"))

    def on_super(self, node: Node, arguments: list[ExprId] | None = None) -> ExprId:
        method = self.enclosing(Kind.FUNCTION)
        if method == NONE or self._self == UNKNOWN:
            return UNKNOWN
        above = self.this(Op.SUPER)
        if self.bindings[method].has(Flag.STATIC):
            above = self.add(Op.TYPE_OF, above)
        callee = self.member(above, node, self.bindings[method].name)
        return self.call(callee, [self.add(Op.SPREAD)] if arguments is None else arguments, node)

    def on_call(self, node: Node) -> ExprId:
        before, method, listed = field(node, "receiver"), field(node, "method"), parts(field(node, "arguments"))
        name = self.text(method)
        if not before and self.is_in_class() and self._declare_with(name, listed):
            return UNKNOWN
        receiver = self.read(before)
        arguments = [self.read_argument(each) for each in listed if each.type != "block_argument"]
        self.read(child(field(node, "arguments"), "block_argument"))
        if block := field(node, "block"):
            self.on_block(block, keeps_self=not (name.endswith(_CHANGING_SELF) or self.is_in_class()))
        if not method:
            return UNKNOWN
        if method.type == "super":
            return self.on_super(method, arguments)
        if name == "new" and before and before.type in ("constant", "scope_resolution"):
            self.call(receiver, arguments, node, Op.NEW)
        elif name == "new":
            receiver = receiver if before else self._self
            self.call(self.member(receiver, method, "initialize"), arguments, node)
        call = self.call(self.member(receiver, method) if before else self._on_self(method), arguments, node)
        return self.add(Op.INSTANCE, receiver) if name == "new" else call

    def on_block(self, node: Node, *, keeps_self: bool = True) -> None:
        """A block in the body of a class is usually run later, on some other object."""
        outer, self._self = self._self, self._self if keeps_self else UNKNOWN
        with self.looping(node), self.inside(node):
            self._parameters(field(node, "parameters"))
            self.read_field(node, "body")
        self._self = outer

    def on_lambda(self, node: Node) -> None:
        self.on_block(node, keeps_self=not self.is_in_class())
