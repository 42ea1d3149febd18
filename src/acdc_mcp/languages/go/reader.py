"""The facts of a Go text.

A method is bound at the top under the key `Type.Method`. A type's supertypes are what it embeds, or else the type that
it is defined as. A pointer is only a `Form`, since it does not change what a name means. Indexing, ranging and
receiving read the fields `item__`, `key__` and `value__`, which the prelude gives to the built-in containers.
"""

import re
from typing import Any

from tree_sitter import Node

from acdc_mcp.facts.model import (
    NO_EXPR,
    NONE,
    NOTHING,
    TOP,
    UNKNOWN,
    BindingId,
    ExprId,
    Flag,
    Form,
    Guard,
    GuardKind,
    Kind,
    Op,
    Use,
)
from acdc_mcp.facts.reader import Reader, also, child, field, part, parts

_CONTAINERS = ("slice__", "map__")
_NOT_BUILT = re.compile(rb"^//(?:go:build| ?\+build) ignore(?: &&[^|\n]*)?\s*$", re.MULTILINE)
_TAG = re.compile(r'([^\s:"]+):"((?:[^"\\]|\\.)*)"')
_VERSION = re.compile(r"[/.]v\d+$")


class GoReader(Reader):
    blocks = """block for_statement expression_switch_statement expression_case default_case
        communication_case"""
    names = "identifier type_identifier"
    nulls = "nil"
    spreads = "variadic_argument"
    literals = {"int_literal": "int"}  # noqa: RUF012
    strings, string_type = "interpreted_string_literal raw_string_literal", "string"
    _literal = (UNKNOWN, "")
    """The literal whose element is being read, and the field that has that element's type."""

    def on_package_clause(self, node: Node) -> None:
        self.package = self.text(parts(node)[0])
        if _NOT_BUILT.search(self.source, 0, node.start_byte):
            self.guards.append(Guard(GuardKind.NOT_BUILT, 0, len(self.source)))

    def on_import_spec(self, node: Node) -> None:
        """A package's name is not in the text. It is guessed from the path here, and the resolver has the last word."""
        written, alias = part(node, "path"), field(node, "name")
        path = self.text(written)[1:-1]
        module = self.module(written, path)
        self.string_texts.append((written.start_byte + 1, written.end_byte - 1))
        if alias and alias.type == "dot":
            self.scopes[TOP].wildcards.append(module)
        elif not alias or alias.type != "blank_identifier":
            guess = _VERSION.sub("", path).rpartition("/")[2].removeprefix("go-").removesuffix("-go")
            self.bind(alias or written, Kind.IMPORT, name=self.text(alias) or guess, value=module)

    # Types

    @also("type_alias")
    def on_type_spec(self, node: Node) -> None:
        name, written = part(node, "name"), part(node, "type")
        kind = Kind.TYPE_ALIAS if node.type == "type_alias" else Kind.CLASS
        number = self.bind(name, kind, since=self._since(name.start_byte), flags=self._flags(name, node))
        binding = self.bindings[number]
        with self.inside(node):
            binding.type_parameters = self._type_parameters(node)
            if kind is Kind.TYPE_ALIAS:
                binding.value = self.read_type(written)
            elif written.type in ("struct_type", "interface_type"):
                self._members(written, number)
            else:
                binding.supertypes = (self.read_type(written),)

    def _since(self, at: int) -> int:
        return 0 if self.scope == TOP else at

    def _flags(self, name: Node, declaration: Node) -> int:
        flags = 0 if self.text(name)[:1].isupper() else Flag.PACKAGE
        above = self.source[max(0, declaration.start_byte - 400) : declaration.start_byte]
        is_deprecated = b"// Deprecated:" in above and re.search(rb"// Deprecated:.*\n(\s*//.*\n)*\s*(type )?$", above)
        return flags | (Flag.DEPRECATED if is_deprecated else 0)

    def _type_parameters(self, node: Node) -> tuple[BindingId, ...]:
        found = []
        for each in parts(field(node, "type_parameters")):
            bound = self.read_type(field(each, "type"))
            found += [self.bind(name, Kind.TYPE_PARAMETER, type=bound) for name in each.children_by_field_name("name")]
        return tuple(found)

    @also("interface_type")
    def on_struct_type(self, node: Node) -> ExprId:
        number = self.bind(node, Kind.CLASS, name="")
        self._members(node, number)
        return self.defined(number)

    def _members(self, node: Node, number: BindingId) -> None:
        binding, is_interface = self.bindings[number], node.type == "interface_type"
        if is_interface:
            self.flag(number, Flag.INTERFACE)
        with self.inside(node, number):
            for each in parts(node if is_interface else parts(node)[0]):
                if each.type == "method_elem":
                    name = part(each, "name")
                    flags = Flag.ABSTRACT | self._flags(name, each)
                    self._function(each, self.bind(name, Kind.FUNCTION, flags=flags, extent=each))
                    continue
                type_ = self.read_type(each if is_interface else part(each, "type"))
                if child(each, "*"):  # an embedded pointer
                    self._with_form(type_, Form.POINTER)
                names = each.children_by_field_name("name")
                fields: dict[str, Any] = {"type": type_, "extent": each, "decorators": self._tags(field(each, "tag"))}
                for name in names:
                    self.bind(name, Kind.VARIABLE, flags=self._flags(name, each), **fields)
                if not names and (embedded := self.reference_in(self.mark(type_, Use.SUPERTYPE))):
                    binding.supertypes += (type_,)
                    if not is_interface:
                        self.bind(each, Kind.VARIABLE, name=embedded.name, **fields)

    def _tags(self, written: Node | None) -> tuple[ExprId, ...]:
        """Makes a decorator of each `key:"value"` in a field's tag."""
        if written is None:
            return ()
        pairs = _TAG.findall(self.exprs[self.read(written)].name)
        return tuple(self.decorator(written, key, UNKNOWN, [self.string(written, value)]) for key, value in pairs)

    @also("type_constraint negated_type parenthesized_type")
    def on_type_elem(self, node: Node) -> ExprId:
        types = [self.read_type(each) for each in parts(node)]
        return types[0] if len(types) == 1 else UNKNOWN

    def on_pointer_type(self, node: Node) -> ExprId:
        return self._with_form(self.on_type_elem(node), Form.POINTER)

    def _with_form(self, number: ExprId, form: Form) -> ExprId:
        if number > NOTHING and number not in self._literals.values():
            self.exprs[number].form = form
        return number

    def on_qualified_type(self, node: Node) -> ExprId:
        return self.member(self.name(part(node, "package")), part(node, "name"))

    def on_generic_type(self, node: Node) -> ExprId:
        return self.with_type_arguments(self.read_type(part(node, "type")), part(node, "type_arguments"))

    @also("array_type implicit_length_array_type")
    def on_slice_type(self, node: Node) -> ExprId:
        self.read_field(node, "length")
        return self.builtin("slice__", self.read_type(part(node, "element")))

    def on_map_type(self, node: Node) -> ExprId:
        return self.builtin("map__", self.read_type(part(node, "key")), self.read_type(part(node, "value")))

    def on_channel_type(self, node: Node) -> ExprId:
        return self.builtin("chan__", self.read_type(part(node, "value")))

    # Functions

    def on_function_declaration(self, node: Node) -> None:
        name = part(node, "name")
        self._function(node, self.bind(name, Kind.FUNCTION, flags=self._flags(name, node)))

    def on_method_declaration(self, node: Node) -> None:
        if not parts(part(node, "receiver")):  # the parser takes `func () f()`, though Go does not
            return self.on_function_declaration(node)
        name, receiver = part(node, "name"), parts(part(node, "receiver"))[0]
        written = part(receiver, "type")
        while written.type in ("pointer_type", "parenthesized_type"):
            written = parts(written)[0]
        type_name = field(written, "type") or written
        owner = self.read_type(type_name)
        self._with_form(owner, Form.PLAIN if written == part(receiver, "type") else Form.POINTER)
        key = f"{self.text(type_name)}.{self.text(name)}"
        number = self.bind(name, Kind.FUNCTION, key=key, owner=owner, flags=self._flags(name, node))
        with self.inside(node):
            for position, each in enumerate(parts(field(written, "type_arguments"))):
                self.bind(each, Kind.TYPE_ALIAS, value=self.add(Op.OWN, owner, position=position))
            if variable := field(receiver, "name"):
                self.bind(variable, Kind.VARIABLE, type=owner, since=_start_of_body(node), extent=receiver)
            return self._function(node, number)

    @also("function_type")
    def on_func_literal(self, node: Node) -> ExprId:
        number = self.bind(node, Kind.FUNCTION, name="")
        self._function(node, number)
        return self.defined(number)

    def _function(self, node: Node, number: BindingId) -> None:
        binding, result = self.bindings[number], field(node, "result")
        with self.inside(node, number):
            binding.type_parameters = self._type_parameters(node)
            binding.parameters = self._parameters(part(node, "parameters"), _start_of_body(node))
            if result and result.type == "parameter_list":
                types = [self.bindings[each].type for each in self._parameters(result, _start_of_body(node))]
                binding.type = types[0] if len(types) == 1 else self.builtin("tuple", *types)
            else:
                binding.type = self.read_type(result)
            if body := field(node, "body"):
                self.read_children(body)

    def _parameters(self, node: Node, since: int) -> tuple[BindingId, ...]:
        found = []
        for each in parts(node):
            type_, flags = self.read_type(part(each, "type")), 0
            if each.type == "variadic_parameter_declaration":
                type_, flags = self.builtin("slice__", type_), Flag.REST
            names = each.children_by_field_name("name")
            for name in names:
                found.append(self.bind(name, Kind.VARIABLE, type=type_, flags=flags, since=since, extent=each))
            if not names:
                found.append(self.bind(each, Kind.VARIABLE, name="", type=type_, flags=flags, extent=each))
        return tuple(found)

    # Variables and statements

    def on_const_declaration(self, node: Node) -> None:
        """A constant without a value repeats the one above it."""
        type_, values = NO_EXPR, [UNKNOWN]
        for each in parts(node):
            names = [it for it in each.children_by_field_name("name") if it.is_named]
            if field(each, "value"):
                type_ = self.read_type(field(each, "type"))
                values = self._values(each, "value", len(names))
            self._declare(names, values, each, type_)

    def on_var_spec(self, node: Node) -> None:
        names, type_ = node.children_by_field_name("name"), self.read_type(field(node, "type"))
        values = self._values(node, "value", len(names))
        for value, written in zip(values, parts(field(node, "value")), strict=False):
            self.convert(type_, value, written)
        self._declare(names, values, node, type_)

    @also("assignment_statement receive_statement range_clause")
    def on_short_var_declaration(self, node: Node) -> None:
        targets = parts(field(node, "left"))
        if node.type == "range_clause":
            container = self.read_field(node, "right")
            values = [self.add(Op.MEMBER, container, name=each) for each in ("key__", "value__")]
        else:
            values = self._values(node, "right", len(targets))
        if child(node, ":="):
            self._declare(targets, values, node)
        else:
            written = parts(field(node, "right")) if node.type == "assignment_statement" and child(node, "=") else []
            for position, each in enumerate(targets):
                target = self.mark(self.read(each), Use.WRITE)
                if len(written) == len(targets) and self.text(each) != "_":
                    self.convert(self.add(Op.TYPE_OF, target), values[position], written[position])

    def _values(self, node: Node, side: str, count: int) -> list[ExprId]:
        written = field(node, side)
        nodes = [written] if written and written.type != "expression_list" else parts(written)
        values = [self.read(each) for each in nodes]
        if len(values) == 1 and self.exprs[values[0]].op is Op.CALL:
            self.unpackings.append((values[0], count))
            if count > 1:
                return [self.add(Op.PART, values[0], position=position) for position in range(count)]
        return values

    def _declare(self, names: list[Node], values: list[ExprId], statement: Node, type_: ExprId = NO_EXPR) -> None:
        for name, value in zip(names, values + [UNKNOWN] * len(names), strict=False):
            if self.scope != TOP and self.text(name) in self.scopes[self.scope].names:
                self.name(name, Use.WRITE)
            elif self.text(name) != "_":
                if self.exprs[value].op in (Op.NAME, Op.MEMBER):  # `a := b` is a copy, and no other name for `b`
                    value = self.copy_of(value)
                flags = self._flags(name, statement) if self.scope == TOP else 0
                since = self._since(statement.end_byte)
                self.bind(name, Kind.VARIABLE, value=value, type=type_, since=since, flags=flags, extent=statement)

    def on_return_statement(self, node: Node) -> None:
        written = [each for results in parts(node) for each in parts(results)]
        values, function = [*map(self.read, written)], self.enclosing(Kind.FUNCTION)
        if len(values) == 1:
            self.returned += values
        if function != NONE and (result := self.bindings[function].type) != NONE:
            types = self.exprs[result].args if len(values) > 1 and self.exprs[result].name == "tuple" else (result,)
            if len(types) == len(values):
                for each in zip(types, values, written, strict=True):
                    self.convert(*each)

    def on_if_statement(self, node: Node) -> None:
        with self.inside(node):
            for each in parts(node):
                read = self._condition if each == field(node, "condition") else self.read
                read(each)

    def _condition(self, node: Node) -> ExprId:
        value = self.read(node)
        if self.exprs[value].op is not Op.INSTANCE:
            self.convert(self.exprs[self.literal("bool")].of, value, node)
        return value

    @also("dec_statement")
    def on_inc_statement(self, node: Node) -> None:
        self.mark(self.read(parts(node)[0]), Use.WRITE)

    def on_type_switch_statement(self, node: Node) -> None:
        with self.inside(node):
            self.read_field(node, "initializer")
            value = self.copy_of(self.read_field(node, "value"))
            for case in (each for each in parts(node) if each.type in ("type_case", "default_case")):
                written = (each for each in case.children_by_field_name("type") if each.is_named)
                types = [NO_EXPR if self.text(each) == "nil" else self.read_type(each) for each in written]
                with self.inside(case):
                    for alias in parts(field(node, "alias")):
                        self.bind(alias, Kind.VARIABLE, value=value, type=types[0] if len(types) == 1 else NO_EXPR)
                    if parts(case) and parts(case)[-1].type == "statement_list":
                        self.read(parts(case)[-1])

    # Expressions

    def on_selector_expression(self, node: Node) -> ExprId:
        return self.member(self.read_field(node, "operand"), part(node, "field"))

    def on_call_expression(self, node: Node) -> ExprId:
        function = part(node, "function")
        callee = self.with_type_arguments(self.read(function), field(node, "type_arguments"))
        if function.type == "index_expression":
            self.exprs[callee].use = Use.TYPE  # it may be a generic function with its type argument
        arguments = [*map(self.read_argument, parts(part(node, "arguments")))]
        call = self.call(callee, arguments, node)
        name = self.text(function) if function.type == "identifier" and arguments else ""
        if name in ("make", "new"):
            made = self.add(Op.INSTANCE, self.mark(arguments[0], Use.TYPE))
            return self._with_form(made, Form.POINTER) if name == "new" else made
        return self.add(Op.EITHER, args=arguments[:1]) if name == "append" else call

    def on_type_conversion_expression(self, node: Node) -> ExprId:
        """Reads a conversion as a call, since the parser also takes `f[T](x)` for a conversion."""
        return self.call(self.read_field(node, "type"), [self.read_argument(part(node, "operand"))], node)

    def on_type_assertion_expression(self, node: Node) -> ExprId:
        self.read_field(node, "operand")
        return self.add(Op.INSTANCE, self.read_type(part(node, "type")))

    def on_index_expression(self, node: Node) -> ExprId:
        return self.add(Op.INDEX, self.read_field(node, "operand"), [self.read_field(node, "index")])

    def on_type_instantiation_expression(self, node: Node) -> ExprId:
        first, *arguments = map(self.read_type, parts(node))
        return self.generic(first, arguments)

    @also("parenthesized_expression")
    def on_slice_expression(self, node: Node) -> ExprId:
        return self.read_parts(node)[0]

    def on_unary_expression(self, node: Node) -> ExprId:
        operator, written = node.children[0].type, part(node, "operand")
        if operator == "!":
            self._condition(written)
            return self.literal("bool")
        operand = self.read(written)
        if operator in ("&", "*"):
            return self._with_form(operand, Form.POINTER if operator == "&" else Form.DEREFERENCED)
        return self.add(Op.MEMBER, operand, name="item__") if operator == "<-" else operand

    def on_binary_expression(self, node: Node) -> ExprId:
        """Both sides have one type, unless one is an untyped constant."""
        operator = part(node, "operator").type
        read = self._condition if operator in ("&&", "||") else self.read
        left, right = read(part(node, "left")), read(part(node, "right"))
        if operator in ("==", "!=", "<", "<=", ">", ">=", "&&", "||"):
            return self.literal("bool")
        is_constant = self.plain(left) in self._literals.values() and operator not in ("<<", ">>")
        value = self.copy_of(right if is_constant else left)
        return self.joined(node, left, right, value) if operator == "+" else value

    def on_composite_literal(self, node: Node) -> ExprId:
        type_ = self.read_field(node, "type")
        value = self.call(type_, (), node, Op.NEW)
        body, container = part(node, "body"), self.exprs[type_].name
        elements = self._elements(body, value, has_fields=container not in _CONTAINERS)
        if container == "slice__":
            for item, written in zip(elements, parts(body), strict=False):
                if parts(written)[0].type != "literal_value" and written.type != "keyed_element":
                    self.convert(self.exprs[type_].args[0], item, written)
            return self.listed(node, elements, value)
        record = self.record(node, elements, value)
        if elements and self.exprs[elements[0]].op is not Op.KEYWORD:
            self.convert(type_, record, node)
        return record

    def _elements(self, body: Node, literal: ExprId, *, has_fields: bool = True) -> list[ExprId]:
        found = []
        for each in parts(body):
            if each.type != "keyed_element":
                found.append(self._element(parts(each)[0], literal, "item__"))
                continue
            key, value = (parts(it)[0] for it in parts(each))
            if key.type == "identifier" and has_fields:
                member = self.member(literal, key, use=Use.WRITE, form=Form.LITERAL_KEY)
                given = self._element(value, literal, "item__")
                self.convert(self.add(Op.TYPE_OF, member), given, value)
                found.append(self.keyword(each, self.text(key), given))
            else:
                written = self._element(key, literal, "key__")
                found.append(self.entry(each, written, self._element(value, literal, "item__")))
        return found

    def _element(self, node: Node, container: ExprId, typed_by: str) -> ExprId:
        """An inner literal may leave out its type, which is then that of the container's field `typed_by`."""
        outer, self._literal = self._literal, (container, typed_by)
        value = self.read(node)
        self._literal = outer
        return value

    def on_literal_value(self, node: Node) -> ExprId:
        value = self.add(Op.MEMBER, self._literal[0], name=self._literal[1])
        return self.record(node, self._elements(node, value), value)


def _start_of_body(function: Node) -> int:
    """Parameters are in force from here on, so that in `url url.URL` the type is the package's."""
    body = field(function, "body")
    return body.start_byte if body else function.end_byte + 1
