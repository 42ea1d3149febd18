"""The facts of a Kotlin text. The receiver of an extension or of a lambda is a variable named `this`."""

import re
from collections.abc import Iterable

from tree_sitter import Node

from acdc_mcp.facts.common import CommonReader
from acdc_mcp.facts.model import (
    CONSTRUCTOR,
    NO_EXPR,
    NO_SCOPE,
    NONE,
    NOTHING,
    TOP,
    UNKNOWN,
    BindingId,
    ExprId,
    Flag,
    Kind,
    Op,
    ScopeId,
    Use,
)
from acdc_mcp.facts.reader import also, child, field, part, parts
from acdc_mcp.facts.strings import Cut

COMPANION = "companion object"
"""The key under which a class holds its companion object."""
_NAME_IN_STRING = re.compile(rb"(?<!\\)\$([A-Za-z_]\w*)")
_TYPES = ("user_type", "nullable_type", "function_type", "parenthesized_type", "non_nullable_type")


class KotlinReader(CommonReader):
    writes = "assignment"
    lists = "collection_literal"
    blocks = "block when_expression when_entry"
    wrappers = """parenthesized_expression nullable_type parenthesized_type type_projection unary_expression
        annotated_lambda annotated_expression"""
    strings, string_type = "string_literal multiline_string_literal", "String"
    modifiers = {"interface": Flag.INTERFACE, "vararg": Flag.REST}  # noqa: RUF012

    # Imports and types

    def on_package_header(self, node: Node) -> None:
        self.package = self.text(parts(node)[0])

    def on_import(self, node: Node) -> None:
        first, *names = parts(parts(node)[0]) or parts(node)
        value = self.add(Op.MODULE, name=self.text(first))
        for each in names:
            value = self.member(value, each, use=Use.IMPORT)
        if child(node, "*"):
            self.scopes[TOP].wildcards.append(value)
        else:
            self.bind(child(node, "identifier") or [first, *names][-1], Kind.IMPORT, value=value)

    def on_user_type(self, node: Node) -> ExprId:
        type_ = NO_EXPR
        for each in parts(node):
            if each.type == "identifier":
                type_ = self.name(each, Use.TYPE) if type_ == NONE else self.member(type_, each, use=Use.TYPE)
            elif each.type == "type_arguments":
                type_ = self.with_type_arguments(type_, each)
        return type_ if type_ != NONE and self.text(node) != "Any" else UNKNOWN

    def on_function_type(self, node: Node) -> ExprId:
        listed = child(node, "function_type_parameters")
        receiver = [each for each in parts(node)[:1] if each.type in _TYPES]
        written = [child(each, *_TYPES) if each.type == "parameter" else each for each in receiver + parts(listed)]
        types = [*map(self.read, written)]
        return self.function_type(node, types, self.read(parts(node)[-1]), Flag.EXTENSION if receiver else 0)

    def on_type_alias(self, node: Node) -> None:
        with self.declaring(node, part(node, "type"), Kind.TYPE_ALIAS):
            self.returned.append(self.read(parts(node)[-1]))

    # Declarations

    def on_annotation(self, node: Node) -> ExprId:
        """Of `@[A B]`, which is rare, only the last is kept as a decorator."""
        for each in parts(node):
            written = parts(each)[0] if each.type == "constructor_invocation" else each
            found = self.text(written), self.read(written), self._arguments(each)
        return self.decorator(node, *found)

    @also("object_declaration companion_object object_literal")
    def on_class_declaration(self, node: Node) -> ExprId:
        name, primary, number = field(node, "name"), child(node, "primary_constructor"), self.next_binding
        specifiers = [parts(each)[-1] for each in parts(child(node, "delegation_specifiers"))]
        bases = [each if each.type in _TYPES else parts(each)[0] for each in specifiers]
        key = COMPANION if node.type == "companion_object" else ""
        with self.declaring(node, name, Kind.CLASS, bases, Flag.PUBLIC, key=key) as binding:
            if key:
                self.scopes[binding.scope].names.setdefault(self.text(name) or "Companion", []).append(number)
            if primary and name:
                parameters = self._parameters(child(primary, "class_parameters"))
                constructor = self.bind(name, Kind.FUNCTION, key=CONSTRUCTOR, flags=Flag.PUBLIC, extent=primary)
                self.bindings[constructor].parameters = parameters
            for each, base in zip(specifiers, bases, strict=True):
                if each.type == "constructor_invocation":
                    self.call(self.member(self.this(Op.SUPER), base, CONSTRUCTOR), self._arguments(each), each)
                elif each != base:
                    self.read_others(each, base)
            self.read(child(node, "class_body", "enum_class_body"))
        return self.add(Op.INSTANCE, self.defined(number))

    def on_enum_entry(self, node: Node) -> None:
        name = child(node, "identifier") or node
        self.bind(name, Kind.VARIABLE, value=self.this(), flags=Flag.STATIC)
        with self.declaring(node, None, Kind.CLASS) as binding:
            binding.supertypes = (self.defined(self.scopes[binding.scope].binding),)
            self.read_others(node, name)

    @also("secondary_constructor anonymous_function")
    def on_function_declaration(self, node: Node) -> ExprId:
        listed, body = child(node, "function_value_parameters"), child(node, "function_body")
        number = self.next_binding
        types = [each for each in parts(node) if each.type in _TYPES]
        receiver = types.pop(0) if types and listed and types[0].start_byte < listed.start_byte else None
        flags = Flag.PUBLIC | (Flag.EXTENSION if receiver else 0)
        if self.is_in_interface() and not body:
            flags |= Flag.ABSTRACT
        keyword = child(node, "constructor")
        name, key = (keyword, CONSTRUCTOR) if keyword else (field(node, "name"), "")
        with self.declaring(node, name, Kind.FUNCTION, flags=flags, key=key) as binding:
            binding.type = self.read_type(types[0] if types else None)
            binding.parameters = (*self._receiver(receiver), *self._parameters(listed))
            self.read_others(node, name, listed, body, receiver, *types, child(node, "type_parameters"))
            value = self.read_last(body) if body else UNKNOWN
            self.returned.append(value if child(body, "=") else UNKNOWN)
        return self.defined(number)

    def _receiver(self, type_: Node | None) -> tuple[BindingId, ...]:
        return (self.bind(type_, Kind.VARIABLE, name="", key="this", type=self.read(type_)),) if type_ else ()

    def _parameters(self, listed: Node | None) -> tuple[BindingId, ...]:
        """A class's parameter is one node. A function's has its modifiers and its default as its siblings."""
        found: list[BindingId] = []
        flags, decorators = 0, tuple[ExprId, ...]()
        for each in parts(listed):
            if each.type in ("parameter", "class_parameter", "variable_declaration"):
                is_plain = each.type == "class_parameter" and not child(each, "val", "var")
                flags |= self.flags_of(each) | (Flag.OPTIONAL if child(each, "=") else 0)
                scope = self.scopes[self.scope].parent if is_plain else NO_SCOPE
                found.append(self._variable(each, flags=flags, scope=scope))
                parameter = self.bindings[found[-1]]
                parameter.decorators = decorators + self.decorators_of(each)
                parameter.initializer = self.read(parts(each)[-1]) if child(each, "=") else NO_EXPR
                flags, decorators = 0, ()
            elif each.type == "parameter_modifiers":
                flags, decorators = self.flags_of(each), self.decorators_of(each)
            elif each.type == "multi_variable_declaration":
                found.append(self.bind(each, Kind.VARIABLE, name=""))
                self._variable(each)
            elif found:
                self.flag(found[-1], Flag.OPTIONAL)
                self.bindings[found[-1]].initializer = self.read(each)
        return tuple(found)

    def _variable(
        self, node: Node, value: ExprId = UNKNOWN, flags: int = 0, scope: ScopeId = NO_SCOPE, since: int = 0
    ) -> BindingId:
        if node.type == "multi_variable_declaration":
            return [self._variable(each, since=since) for each in parts(node)][-1]
        type_ = self.read_type(child(node, *_TYPES))
        type_ = self.builtin("List", type_) if flags & Flag.REST else type_
        name = child(node, "identifier") or node
        return self.bind(
            name, Kind.VARIABLE, type=type_, value=value, flags=flags, scope=scope, since=since, extent=node
        )

    @also("when_subject")
    def on_property_declaration(self, node: Node) -> None:
        """Reads a property or a local variable, or the subject of a `when`, which may declare one."""
        declared, receiver = child(node, "variable_declaration", "multi_variable_declaration"), child(node, *_TYPES)
        accessors = [each for each in parts(node) if each.type in ("getter", "setter", "type_parameters")]
        with self.inside(node):
            parameters = self._receiver(receiver)
            value = self.read_others(node, declared, receiver, *accessors)
            for each in accessors:
                self.read(child(each, "function_body"))
        if declared:
            since = 0 if self.is_in_class() or self.scope == TOP else node.end_byte
            flags = self.flags_of(node) | (Flag.EXTENSION if receiver else 0)
            number = self._variable(declared, self.copy_of(value), flags, since=since)
            binding = self.bindings[number]
            binding.parameters, binding.decorators = parameters, self.decorators_of(node)
            binding.start, binding.end = node.start_byte, node.end_byte
            self.initialize(number, value, self.value_in(node))
        elif value > NOTHING and "is " in self.text(node.parent):
            self.tested.add(self.text(parts(node)[-1]))

    def on_for_statement(self, node: Node) -> None:
        declared, items, *body = (each for each in parts(node) if each.type not in ("label", "annotation"))
        item = self.item_of(self.read(items))
        with self.inside(node):
            self._variable(declared, item)
            if body:
                self.read(body[-1])

    def on_catch_block(self, node: Node) -> None:
        with self.inside(node):
            self._variable(node)
            self.read(child(node, "block"))

    # Expressions

    def on_identifier(self, node: Node) -> ExprId:
        return NOTHING if self.text(node) == "null" else self.name(node)

    def cuts_in(self, string: Node, start: int, end: int) -> Iterable[Cut]:
        """The grammar takes the `$name` in a one-line string for text."""
        for cut in (*super().cuts_in(string, start, end), Cut(end, end, b"")):
            for found in _NAME_IN_STRING.finditer(self.source, start, cut.start):
                number = self.add(Op.NAME, name=found[1].decode())
                self.exprs[number].at = found.start(1)
                yield Cut(*found.span(), number)
            start = cut.end
            yield cut

    def on_this_expression(self, node: Node) -> ExprId:
        return UNKNOWN if parts(node) else self.add(Op.OWN, name="this")

    def on_super_expression(self, node: Node) -> ExprId:
        return UNKNOWN if parts(node) else self.this(Op.SUPER)

    def on_navigation_expression(self, node: Node) -> ExprId:
        receiver, name = self.receiver(parts(node)[0]), parts(node)[-1]
        return UNKNOWN if self.text(name) == "class" else self.member(receiver, name)

    def _arguments(self, node: Node) -> list[ExprId]:
        found = []
        for each in parts(child(node, "value_arguments")):
            value = self.read(parts(each)[-1])
            if child(each, "="):
                value = self.add(Op.KEYWORD, value, name=self.text(parts(each)[0]))
            found.append(self.spread(each, value) if child(each, "spread_expression") else self.placed(value, each))
        return found

    def on_call_expression(self, node: Node) -> ExprId:
        """The grammar takes `f(a) { … }` for two calls."""
        first, trailing = parts(node)[0], child(node, "annotated_lambda")
        inner = first if trailing and first.type == "call_expression" and len(parts(node)) == 2 else node
        callee = self.with_type_arguments(self.read(parts(inner)[0]), child(inner, "type_arguments"))
        arguments = self._arguments(inner) + ([self.read_argument(trailing)] if trailing else [])
        call = self.call(callee, arguments, node)
        for each in (it for it in arguments if self.exprs[it].op is Op.DEFINED):
            for number in self.scopes[self.bindings[self.exprs[each].binding].body].names.get("this", ()):
                self.bindings[number].value = self.add(Op.OWN, call, [each], name="receiver")
        return call

    def on_infix_expression(self, node: Node) -> ExprId:
        left, name, right = parts(node)
        return self.call(self.member(self.receiver(left), name), [self.read_argument(right)], node)

    def on_constructor_delegation_call(self, node: Node) -> None:
        receiver = self.this(Op.THIS if self.text(node).startswith("this") else Op.SUPER)
        self.call(self.member(receiver, node, CONSTRUCTOR), self._arguments(node), node)

    def on_lambda_literal(self, node: Node) -> ExprId:
        listed, number = child(node, "lambda_parameters"), self.next_binding
        with self.declaring(node, None, Kind.FUNCTION) as binding:
            self.bind(node, Kind.VARIABLE, name="", key="this", value=NOTHING)
            binding.parameters = self._parameters(listed) or (self.bind(node, Kind.VARIABLE, name="", key="it"),)
            self.returned.append(self.read_others(node, listed))
        return self.defined(number)

    @also("as_expression")
    def on_is_expression(self, node: Node) -> ExprId:
        """After a test or a cast, the compiler takes the value for one of that type."""
        self.read_field(node, "left")
        self.tested.add(self.text(field(node, "left")))
        type_ = self.read_field(node, "right")
        return self.add(Op.INSTANCE, type_) if node.type == "as_expression" else UNKNOWN

    def on_binary_expression(self, node: Node) -> ExprId:
        operands = self.read_parts(node)
        if child(node, "+") and len(operands) == 2:
            return self.joined(node, operands[0], operands[1], UNKNOWN)
        return self.either(operands) if child(node, "?:") else UNKNOWN

    @also("throw_expression")
    def on_return_expression(self, node: Node) -> ExprId:
        self.read_others(node, field(node, "label"))
        return NOTHING
