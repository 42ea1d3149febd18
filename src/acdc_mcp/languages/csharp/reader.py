"""The facts of a C# text. A name with type arguments has their count as its `arity`, since that tells types apart."""

from typing import Any

from tree_sitter import Node

from acdc_mcp.facts.common import CommonReader
from acdc_mcp.facts.model import CONSTRUCTOR, NO_EXPR, NONE, UNKNOWN, BindingId, ExprId, Flag, Kind, Op, ScopeId, Use
from acdc_mcp.facts.reader import also, child, field, part, parts

GLOBAL_USINGS = "global using"
"""The key of the bindings that stand for `global using` directives."""
_ACCESS = ("public", "protected", "internal", "private")
_TYPES_AND_MEMBERS = ("class", "struct", "interface", "enum", "record", "method", "constructor", "field", "property")
_DECLARATIONS = {f"{each}_declaration" for each in _TYPES_AND_MEMBERS}


class CSharpReader(CommonReader):
    nulls = "null_literal"
    lists = "collection_expression"
    spreads = "spread_element"
    names = "identifier"
    writes = "assignment_expression"
    blocks = "block for_statement using_statement catch_clause switch_section switch_expression_arm query_expression"
    wrappers = """parenthesized_expression nullable_type ref_type postfix_unary_expression arrow_expression_clause
        type_parameter_constraint alias_qualified_name collection_element expression_element
        implicit_array_creation_expression"""
    strings = "string_literal verbatim_string_literal raw_string_literal interpolated_string_expression"
    string_type = "string"
    literals = {"integer_literal": "int", "boolean_literal": "bool"}  # noqa: RUF012
    modifiers = {"interface": Flag.INTERFACE, "partial": Flag.OPEN, "const": Flag.STATIC}  # noqa: RUF012

    def __init__(self, text: bytes) -> None:
        super().__init__(text)
        self._before_question_mark = UNKNOWN

    # Namespaces and types

    def on_using_directive(self, node: Node) -> None:
        alias, value = field(node, "name"), self.mark(self.read(parts(node)[-1]), Use.IMPORT)
        if alias:
            self.bind(alias, Kind.IMPORT, value=value)
        else:
            self.scopes[self.scope].wildcards.append(value)
        if child(node, "global"):
            self.bind(node, Kind.IMPORT, name="", key=self.text(alias) + GLOBAL_USINGS, value=value)

    def on_namespace_declaration(self, node: Node) -> None:
        with self.in_namespace(node, self.text(field(node, "name"))):
            self.read_others(node, field(node, "name"))

    def on_file_scoped_namespace_declaration(self, node: Node) -> None:
        self.package = self.text(field(node, "name"))
        self.read_others(node, field(node, "name"))

    def on_predefined_type(self, node: Node) -> ExprId:
        return UNKNOWN if self.text(node) == "object" else self.builtin(self.text(node))

    def on_array_type(self, node: Node) -> ExprId:
        return self.builtin("List", self.read_type(field(node, "type")))

    def on_generic_name(self, node: Node, of: ExprId = NO_EXPR) -> ExprId:
        name, listed = parts(node)
        arguments = [self.read_type(each) for each in parts(listed)]
        if self.text(name) in ("Func", "Action") and arguments:
            result = arguments.pop() if self.text(name) == "Func" else UNKNOWN
            return self.function_type(node, arguments, result)
        base = self.name(name) if of == NONE else self.member(of, name)
        self.exprs[base].arity = len(arguments) or self.text(listed).count(",") + 1
        return arguments[0] if self.text(name) == "Expression" and arguments else self.generic(base, arguments)

    @also("qualified_name member_binding_expression")
    def on_member_access_expression(self, node: Node) -> ExprId:
        before, name = field(node, "expression") or field(node, "qualifier"), part(node, "name")
        if before and before.type in ("this", "base"):
            receiver = self.this(Op.THIS if before.type == "this" else Op.SUPER)
        else:
            receiver = self.read(before) if before else self._before_question_mark
        if node.type == "qualified_name":
            self.mark(receiver, Use.TYPE)
        return self.on_generic_name(name, receiver) if name.type == "generic_name" else self.member(receiver, name)

    def on_conditional_access_expression(self, node: Node) -> ExprId:
        self._before_question_mark = self.read_field(node, "condition")
        return self.read_others(node, field(node, "condition"))

    # Declarations

    def flags_of(self, node: Node) -> int:
        """Without a modifier, a member of a class is private and a type outside any is internal."""
        flags = super().flags_of(node)
        if node.type not in _DECLARATIONS or self.is_in_interface() or child(node, "explicit_interface_specifier"):
            return flags
        if any(self.text(each) in _ACCESS for each in node.named_children if each.type == "modifier"):
            return flags
        return flags | (Flag.PRIVATE if self.is_in_class() else Flag.INTERNAL)

    @also("struct_declaration interface_declaration enum_declaration record_declaration")
    def on_class_declaration(self, node: Node) -> None:
        name, listed, primary = part(node, "name"), child(node, "base_list"), child(node, "parameter_list")
        bases = [it if it.type != "primary_constructor_base_type" else parts(it)[0] for it in parts(listed)]
        with self.declaring(node, name, Kind.CLASS, [it for it in bases if it.type != "argument_list"]) as binding:
            if primary:  # only a record's parameters are members
                scope = self.scope if "record" in node.type else self.scopes[self.scope].parent
                parameters = self._parameters(primary, scope)
                self.bind(name, Kind.FUNCTION, key=CONSTRUCTOR, parameters=parameters, extent=primary)
            given = binding.supertypes and (child(listed, "argument_list") or child(parts(listed)[0], "argument_list"))
            if given:
                self.call(self.member(self.this(Op.SUPER), bases[0], CONSTRUCTOR), self.read_arguments(given), given)
            self.read_others(node, name, listed, primary, child(node, "type_parameter_list"))

    def on_type_parameter_constraints_clause(self, node: Node) -> None:
        self.constrain(parts(node)[0], [each for each in parts(node)[1:] if field(each, "type")])

    @also("constructor_declaration local_function_statement lambda_expression operator_declaration")
    @also("conversion_operator_declaration indexer_declaration anonymous_method_expression destructor_declaration")
    def on_method_declaration(self, node: Node) -> ExprId:
        name, listed, number = field(node, "name"), field(node, "parameters"), self.next_binding
        result, body = field(node, "returns") or field(node, "type"), field(node, "body")
        flags = Flag.ABSTRACT if name and self.is_in_interface() and not body else 0
        if any(self.text(it) == "this" for each in parts(listed)[:1] for it in each.children):
            flags |= Flag.EXTENSION
        key = CONSTRUCTOR if node.type == "constructor_declaration" else "~" if "destructor" in node.type else ""
        with self.declaring(node, name, Kind.FUNCTION, flags=flags, key=key) as binding:
            binding.type, binding.parameters = self.read_type(result), self._parameters(listed, self.scope)
            value = self.read_others(node, name, listed, result, child(node, "type_parameter_list"))
            if body and body.type != "block":
                self.returned.append(value)
        return self.defined(number)

    def _parameters(self, listed: Node | None, scope: ScopeId) -> tuple[BindingId, ...]:
        """The grammar puts the parts of a `params` parameter into the list itself."""
        if listed and listed.type == "implicit_parameter":
            return (self.bind(listed, Kind.VARIABLE),)
        found = []
        for each in (*(it for it in parts(listed) if it.type == "parameter"), listed):
            if each and (name := field(each, "name")):
                flags = Flag.REST if each is listed else Flag.OPTIONAL if child(each, "=") else 0
                type_ = self.read_type(field(each, "type"))
                default = self.read(parts(each)[-1]) if flags == Flag.OPTIONAL else NO_EXPR
                flags, decorators = flags | self.flags_of(each), self.decorators_of(each)
                fields: dict[str, Any] = {"flags": flags, "decorators": decorators, "type": type_}
                found.append(self.bind(name, Kind.VARIABLE, scope=scope, extent=each, initializer=default, **fields))
        return tuple(found)

    def on_constructor_initializer(self, node: Node) -> None:
        keyword = child(node, "this", "base") or node
        callee = self.member(self.this(Op.THIS if keyword.type == "this" else Op.SUPER), keyword, CONSTRUCTOR)
        self.call(callee, self.read_arguments(child(node, "argument_list")), node)

    @also("event_field_declaration")
    def on_field_declaration(self, node: Node) -> None:
        declaration = child(node, "variable_declaration") or node
        self.on_variable_declaration(declaration, self.flags_of(node), self.decorators_of(node))

    def on_variable_declaration(self, node: Node, flags: int = 0, decorators: tuple[ExprId, ...] = ()) -> None:
        type_ = self._declared(node)
        for each in (it for it in parts(node) if it.type == "variable_declarator"):
            name, last = field(each, "name"), parts(each)[-1]
            if last.type == "implicit_object_creation_expression":
                value = self._create(last, self.member(max(type_, UNKNOWN), last, CONSTRUCTOR), type_)
            else:
                value = self.read_others(each, name)
            if name:
                number = self.bind(name, Kind.VARIABLE, type=type_, value=value, flags=flags, decorators=decorators)
                self.initialize(number, value, self.value_in(each))

    def _declared(self, node: Node) -> ExprId:
        return NO_EXPR if self.text(field(node, "type")) == "var" else self.read_type(field(node, "type"))

    @also("event_declaration enum_member_declaration catch_declaration declaration_expression declaration_pattern")
    @also("recursive_pattern from_clause delegate_declaration")
    def on_property_declaration(self, node: Node) -> None:
        """Reads a property, or any other declaration of one name, such as a pattern's."""
        type_, name = self._declared(node), field(node, "name")
        if name:
            self.bind(name, Kind.VARIABLE, type=type_, flags=self.flags_of(node), decorators=self.decorators_of(node))
            if body := field(node, "accessors") or field(node, "value"):
                self.bindings[-1].body_at = body.start_byte
        with self.inside(node) if field(node, "accessors") else self.branch(node):
            if field(node, "accessors"):
                self.bind(node, Kind.VARIABLE, name="", key="value", type=type_)
            self.read_others(node, name, field(node, "type"))

    def on_parenthesized_variable_designation(self, node: Node) -> None:
        for each in parts(node):
            if each.type == "identifier":
                self.bind(each, Kind.VARIABLE)
            else:
                self.read(each)

    def on_foreach_statement(self, node: Node) -> None:
        item, name = self.item_of(self.read_field(node, "right")), part(node, "left")
        with self.inside(node):
            if name.type == "identifier":
                self.bind(name, Kind.VARIABLE, type=self._declared(node), value=item)
            self.read_others(node, field(node, "type"), field(node, "right"), name if not name.children else None)

    # Expressions

    def on_invocation_expression(self, node: Node) -> ExprId:
        return self.call(self.read_field(node, "function"), self.read_arguments(field(node, "arguments")), node)

    def on_object_creation_expression(self, node: Node) -> ExprId:
        type_ = self.read_type(part(node, "type"))
        return self._create(node, type_, type_)

    def _create(self, node: Node, callee: ExprId, type_: ExprId) -> ExprId:
        self.call(callee, self.read_arguments(child(node, "argument_list")), node, Op.NEW)
        made = self.add(Op.INSTANCE, max(type_, UNKNOWN))
        initializer = child(node, "initializer_expression")
        return self.on_initializer_expression(initializer, made) if initializer else made

    def on_initializer_expression(self, node: Node, made: ExprId = UNKNOWN) -> ExprId:
        """`{ A = 1 }` is a record, and `{ 1, 2 }` a list."""
        items, is_record = [], False
        for each in parts(node):
            if (name := field(each, "left")) and name.type == "identifier" and each.type == "assignment_expression":
                self.member(made, name, use=Use.WRITE)
                items.append(self.keyword(each, self.text(name), self.read_field(each, "right")))
                is_record = True
            else:
                items.append(self.read(each))
        return self.listed(node, items, made) if items and not is_record else self.record(node, items, made)

    def on_binary_expression(self, node: Node) -> ExprId:
        left, right = self.read_field(node, "left"), self.read_field(node, "right")
        if Op.STRING in (self.exprs[left].op, self.exprs[right].op) and child(node, "+"):
            return self.joined(node, left, right, self.literal("string"))
        return UNKNOWN

    @also("as_expression array_creation_expression")
    def on_cast_expression(self, node: Node) -> ExprId:
        written = field(node, "type") or field(node, "right")
        self.read_others(node, written)
        return self.add(Op.INSTANCE, self.read_type(written))

    def on_element_access_expression(self, node: Node) -> ExprId:
        self.read_field(node, "subscript")
        return self.add(Op.MEMBER, self.read_field(node, "expression"), name="indexed__")

    def on_await_expression(self, node: Node) -> ExprId:
        return self.add(Op.MEMBER, self.read_last(node), name="awaited__")
