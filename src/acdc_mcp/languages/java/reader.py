"""The facts of a Java text.

A package and a class that are imported by their full names are members of a `MODULE`. Primitive types and arrays are
`BUILTIN`. What the compiler adds to a class, such as a record's accessors, is bound where its cause stands.
"""

from tree_sitter import Node

from acdc_mcp.facts.model import CONSTRUCTOR, NO_EXPR, NONE, TOP, UNKNOWN, BindingId, ExprId, Flag, Form, Kind, Op, Use
from acdc_mcp.facts.reader import Reader, also, child, field, part, parts

_MODIFIERS = {each: Flag[each.upper()] for each in ("static", "abstract", "final", "private", "protected", "public")}
_MODIFIERS |= {"Override": Flag.OVERRIDE, "Deprecated": Flag.DEPRECATED}
_IMPLIED_BASES = {"enum_declaration": "Enum", "record_declaration": "Record"}
_TYPES_AND_MEMBERS = ("class", "interface", "enum", "record", "annotation_type", "method", "constructor", "field")
_DECLARATIONS = {f"{each}_declaration" for each in _TYPES_AND_MEMBERS}
_TESTS = frozenset({"==", "!=", "<", "<=", ">", ">=", "&&", "||"})
_STATEMENTS = ("method_invocation", "object_creation_expression", "assignment_expression", "update_expression")


class JavaReader(Reader):
    blocks = "block for_statement catch_clause try_with_resources_statement"
    names, type_names = "identifier", "type_identifier"
    primitive_types = "integral_type floating_point_type boolean_type void_type"
    unions = "catch_type type_bound"
    nulls = "null_literal"
    lists = "array_initializer element_value_array_initializer"
    ignored = "module_declaration"
    literals = {"true": "boolean", "false": "boolean", "character_literal": "char"}  # noqa: RUF012
    strings, string_type = "string_literal", "String"
    _switched = UNKNOWN
    """The value that the innermost `switch` tests."""

    # Imports

    def on_package_declaration(self, node: Node) -> None:
        self.package = "".join(self.text(parts(node)[-1]).split())

    def on_import_declaration(self, node: Node) -> None:
        path = parts(node)[0]
        imported, is_static = self._imported(path), node.children[1].type == "static"
        if parts(node)[-1].type == "asterisk":
            self.exprs[imported].form = Form.STATIC_IMPORT if is_static else Form.PLAIN
            self.scopes[TOP].wildcards.append(imported)
        else:
            self.bind(part(path, "name"), Kind.IMPORT, value=imported)

    def _imported(self, path: Node) -> ExprId:
        if path.type == "identifier":
            return self.add(Op.MODULE, name=self.text(path))
        return self.member(self._imported(part(path, "scope")), part(path, "name"), use=Use.IMPORT)

    # Types

    @also("scoped_identifier")
    def on_scoped_type_identifier(self, node: Node) -> ExprId:
        return self.member(self.read(parts(node)[0]), parts(node)[-1], use=Use.TYPE)

    def on_generic_type(self, node: Node) -> ExprId:
        return self.with_type_arguments(self.read(parts(node)[0]), parts(node)[1])

    @also("wildcard parenthesized_expression")
    def on_annotated_type(self, node: Node) -> ExprId:
        """`? extends T` and `? super T` both count as `T`."""
        inner = [self.read(each) for each in parts(node) if each.type != "super"]
        return inner[-1] if inner else UNKNOWN

    def on_array_type(self, node: Node) -> ExprId:
        return self._array_of(self.read_field(node, "element"), node)

    def _array_of(self, type_: ExprId, node: Node) -> ExprId:
        """Wraps the type in an array once for each pair of brackets that the node has."""
        for each in node.children_by_field_name("dimensions"):
            for _ in range(self.text(each).count("[") if each.type == "dimensions" else 1):
                type_ = self.builtin("Array__", type_)
        return type_

    def _declared_type(self, written: Node | None) -> ExprId:
        return NO_EXPR if self.text(written) in ("var", "val") else self.read_type(written)

    def _type_parameters(self, node: Node) -> tuple[BindingId, ...]:
        found = []
        for each in parts(field(node, "type_parameters")):
            bound = self.read_type(child(each, "type_bound"))
            found.append(self.bind(child(each, "type_identifier") or each, Kind.TYPE_PARAMETER, type=bound))
        return tuple(found)

    # Declarations

    @also("marker_annotation")
    def on_annotation(self, node: Node) -> ExprId:
        type_, arguments = self.read_type(part(node, "name")), []
        for each in parts(field(node, "arguments")):
            if each.type == "element_value_pair":
                self.member(type_, part(each, "key"), form=Form.METHOD_REFERENCE)
                arguments.append(self.keyword(each, self.text(part(each, "key")), self.read_field(each, "value")))
            else:
                arguments.append(self.read_argument(each))
        return self.decorator(node, self.text(part(node, "name")), type_, arguments)

    def _modifiers(self, node: Node) -> tuple[int, tuple[ExprId, ...]]:
        """A declaration's flags and annotations."""
        flags, annotations, first = 0, [], node.children[0]
        if first.type == "modifiers":
            for each in first.children:
                flags |= _MODIFIERS.get(self.text(field(each, "name")) if each.is_named else each.type, 0)
                if each.type.endswith("annotation"):
                    annotations.append(self.read(each))
        is_unsaid = node.type in _DECLARATIONS and not flags & (Flag.PRIVATE | Flag.PROTECTED | Flag.PUBLIC)
        if is_unsaid and not self.is_in_interface():
            flags |= Flag.PACKAGE
        return flags, tuple(annotations)

    @also("interface_declaration enum_declaration record_declaration annotation_type_declaration")
    def on_class_declaration(self, node: Node) -> None:
        flags, annotations = self._modifiers(node)
        flags |= Flag.INTERFACE if node.type in ("interface_declaration", "annotation_type_declaration") else 0
        flags |= Flag.FINAL if node.type in ("enum_declaration", "record_declaration") else 0
        number = self.bind(part(node, "name"), Kind.CLASS, flags=flags, decorators=annotations)
        binding = self.bindings[number]
        with self.inside(node):
            binding.type_parameters = self._type_parameters(node)
            if base := _IMPLIED_BASES.get(node.type):
                binding.supertypes = (self.builtin(base, self.defined(number)),)
            for clause in parts(node):
                if clause.type in ("superclass", "super_interfaces", "extends_interfaces"):
                    types = parts(clause) if clause.type == "superclass" else parts(parts(clause)[0])
                    binding.supertypes += tuple(self.mark(self.read(each), Use.SUPERTYPE) for each in types)
                elif clause.type == "permits":
                    self.read(clause)
            with self.inside(node, number):
                self.read_children(part(node, "body"))
                self._add_implied_members(node, number)

    def _add_implied_members(self, node: Node, number: BindingId) -> None:
        if node.type == "enum_declaration":
            all_of_them = self.builtin("Array__", self.defined(number))
            self._add_method(node, "values", all_of_them, [], Flag.STATIC)
            self._add_method(node, "valueOf", self.defined(number), [self.builtin("String")], Flag.STATIC)
        elif node.type == "record_declaration":
            components = self._parameters(part(node, "parameters"))
            for each, written in zip(components, parts(part(node, "parameters")), strict=False):
                self._add_method(_name_in(written), self.bindings[each].name, self.bindings[each].type, [])
            constructors = [self.bindings[each] for each in self.scopes[self.scope].names.get(CONSTRUCTOR, ())]
            for compact in (each for each in constructors if each.has(Flag.ANY_ARITY)):
                compact.parameters = components
            if constructors and all(len(each.parameters) != len(components) for each in constructors):
                self.bind(part(node, "name"), Kind.FUNCTION, key=CONSTRUCTOR, parameters=components, flags=Flag.PUBLIC)

    def _add_method(self, cause: Node, name: str, result: ExprId, types: list[ExprId], flags: int = 0) -> None:
        """Binds a method that the compiler writes, unless the class declares it itself."""
        same = (self.bindings[each] for each in self.scopes[self.scope].names.get(name, ()))
        if not any(each.kind is Kind.FUNCTION and len(each.parameters) == len(types) for each in same):
            parameters = tuple(self.bind(cause, Kind.VARIABLE, name="", type=each) for each in types)
            flags |= Flag.PUBLIC
            self.bind(cause, Kind.FUNCTION, extent=cause, name=name, type=result, parameters=parameters, flags=flags)

    def on_enum_constant(self, node: Node) -> None:
        name, enum = part(node, "name"), self.defined(self.enclosing(Kind.CLASS))
        flags, annotations = self._modifiers(node)
        self.bind(name, Kind.VARIABLE, type=enum, flags=flags | Flag.STATIC | Flag.PUBLIC, decorators=annotations)
        self.call(self.member(enum, name, CONSTRUCTOR), self._arguments(node), node)
        if body := field(node, "body"):
            self._anonymous_class(body, enum)

    def _anonymous_class(self, body: Node, base: ExprId) -> ExprId:
        number = self.bind(body, Kind.CLASS, name="", supertypes=(base,), flags=Flag.FINAL)
        with self.inside(body, number):
            self.read_children(body)
        return self.add(Op.INSTANCE, self.defined(number))

    @also("constructor_declaration compact_constructor_declaration annotation_type_element_declaration")
    def on_method_declaration(self, node: Node) -> None:
        flags, annotations = self._modifiers(node)
        body = field(node, "body")
        if self.is_in_interface() and not flags & Flag.PRIVATE:
            flags |= Flag.PUBLIC if body or field(node, "value") else Flag.PUBLIC | Flag.ABSTRACT
        flags |= Flag.ANY_ARITY if node.type == "compact_constructor_declaration" else 0
        key = CONSTRUCTOR if "constructor" in node.type else ""
        number = self.bind(part(node, "name"), Kind.FUNCTION, key=key, flags=flags, decorators=annotations)
        binding = self.bindings[number]
        with self.inside(node, number):
            binding.type_parameters = self._type_parameters(node)
            binding.type = self._array_of(self.read_type(field(node, "type")), node)
            binding.parameters = self._parameters(field(node, "parameters"))
            for each in parts(node):
                if each.type in ("throws", "annotation", "marker_annotation"):
                    self.read(each)
            self.read_field(node, "value")
            self.read(body)
            self.returned = []

    def _parameters(self, node: Node | None) -> tuple[BindingId, ...]:
        return tuple(self._variable(each) for each in parts(node) if each.type != "receiver_parameter")

    def _variable(self, node: Node) -> BindingId:
        """Reads a parameter, or any other variable that is declared alone."""
        if node.type in ("identifier", "underscore_pattern"):
            return self.bind(node, Kind.VARIABLE, extent=node)
        (flags, annotations), name = self._modifiers(node), _name_in(node)
        written = field(node, "type") or next((it for it in parts(node) if it.type != "modifiers"), None)
        type_ = self._array_of(self._declared_type(written), node)
        if node.type == "spread_parameter":
            type_, flags = self.builtin("Array__", type_), flags | Flag.REST
        value = self.read_field(node, "value")
        if node.type == "enhanced_for_statement":
            for method in ("iterator", "next"):
                callee = self.add(Op.MEMBER, value, name=method)
                self.exprs[callee].use, value = Use.CALL, self.add(Op.CALL, callee)
        since = part(node, "body").start_byte if node.type == "enhanced_for_statement" else self._since(name)
        return self.assign(name, since, value, type=type_, flags=flags, decorators=annotations, extent=node)

    def _since(self, name: Node) -> int:
        return 0 if self.is_in_class() else name.start_byte

    @also("type_pattern record_pattern_component")
    def on_catch_formal_parameter(self, node: Node) -> None:
        self._variable(node)

    def on_resource(self, node: Node) -> None:
        if field(node, "name"):
            self._variable(node)
        else:
            self.read_children(node)

    @also("constant_declaration local_variable_declaration")
    def on_field_declaration(self, node: Node) -> None:
        (flags, annotations), declared = self._modifiers(node), self._declared_type(part(node, "type"))
        for each in node.children_by_field_name("declarator"):
            name, type_ = part(each, "name"), self._array_of(declared, each)
            given = self._given(type_, field(each, "value"))
            value = self.copy_of(given) if type_ == NONE else UNKNOWN
            number = self.bind(name, Kind.VARIABLE, type=type_, value=value, flags=flags, since=self._since(name))
            self.bindings[number].decorators = annotations
            self.initialize(number, given, field(each, "value"))

    # Statements

    def on_if_statement(self, node: Node) -> None:
        """After `if (!(a instanceof B b)) return;`, `b` is still in force."""
        if "!(" in self.text(part(node, "condition")):
            self.read_children(node)
        else:
            self.read_block(node)

    def on_enhanced_for_statement(self, node: Node) -> None:
        with self.inside(node):
            self._variable(node)
            self.read_field(node, "body")

    def on_switch_expression(self, node: Node) -> None:
        outer, self._switched = self._switched, self.read_field(node, "condition")
        self.read_block(part(node, "body"))
        self._switched = outer

    def on_switch_rule(self, node: Node) -> None:
        """The expression in `case A -> f();` is no mere statement, since it may be the value of the switch."""
        with self.inside(node):
            for each in parts(node):
                self.read(parts(each)[0] if each.type == "expression_statement" else each)

    def on_switch_label(self, node: Node) -> None:
        for each in parts(node):
            if each.type == "identifier":
                self.member(self._switched, each, form=Form.CASE_LABEL)
            else:
                self.read(each)

    @also("break_statement continue_statement")
    def on_labeled_statement(self, node: Node) -> None:
        for each in parts(node)[1:]:
            self.read(each)

    def on_return_statement(self, node: Node) -> None:
        if parts(node):
            function = self.enclosing(Kind.FUNCTION)
            result = self.bindings[function].type if function != NONE else NO_EXPR
            self.returned.append(self._given(result, parts(node)[0]))

    # Calls and lambdas

    def _arguments(self, node: Node) -> list[ExprId]:
        return [*map(self.read_argument, parts(field(node, "arguments")))]

    def on_method_invocation(self, node: Node) -> ExprId:
        name, receiver = part(node, "name"), field(node, "object")
        callee = self.member(self._receiver(node, receiver), name) if receiver else self.name(name)
        return self.call(self.with_type_arguments(callee, field(node, "type_arguments")), self._arguments(node), node)

    def _receiver(self, node: Node, receiver: Node) -> ExprId:
        """`Face.super.m()` is a call of that interface's method."""
        value = self.read(receiver)
        return self.add(Op.INSTANCE, value) if parts(node)[1].type == "super" else value

    def on_explicit_constructor_invocation(self, node: Node) -> None:
        self.read_field(node, "object")
        keyword = part(node, "constructor")
        self.call(self.member(self.read(keyword), keyword, CONSTRUCTOR), self._arguments(node), node)

    def on_object_creation_expression(self, node: Node) -> ExprId:
        written, first = part(node, "type"), node.children[0]
        if first.type != "new" and written.type == "type_identifier":
            type_ = self.member(self.read(first), written)
        else:
            if first.is_named:
                self.read(first)
            type_ = self.read(written)
        made = self.call(type_, self._arguments(node), node, Op.NEW)
        if parts(node)[-1].type == "class_body":
            return self._anonymous_class(parts(node)[-1], self.mark(self.read(written), Use.SUPERTYPE))
        return made

    def on_lambda_expression(self, node: Node) -> ExprId:
        number, written, body = self.bind(node, Kind.FUNCTION, name=""), part(node, "parameters"), part(node, "body")
        with self.inside(node, number):
            is_single = written.type == "identifier"
            self.bindings[number].parameters = (self._variable(written),) if is_single else self._parameters(written)
            value = self.read(body)
            if body.type != "block":
                self.returned.append(value)
                if body.type not in _STATEMENTS:
                    self.flag(number, Flag.GIVES_VALUE)
            elif self.returned:
                self.flag(number, Flag.GIVES_VALUE)
            elif not parts(body) or parts(body)[-1].type not in ("throw_statement", "while_statement", "for_statement"):
                self.flag(number, Flag.GIVES_NOTHING)
        return self.defined(number)

    def on_method_reference(self, node: Node) -> ExprId:
        receiver, name = self.read(parts(node)[0]), node.children[-1]
        method = self.member(receiver, name, CONSTRUCTOR if name.type == "new" else "", form=Form.METHOD_REFERENCE)
        result = self.add(Op.INSTANCE, receiver) if name.type == "new" else self.add(Op.OWN, method, name="result")
        return self.defined(self.bind(node, Kind.FUNCTION, name="", value=result, flags=Flag.ANY_ARITY))

    def _given(self, type_: ExprId, written: Node | None) -> ExprId:
        """Reads a value that must be of this type."""
        value = self._expecting(type_, self.read(written))
        if self.exprs[value].op is not Op.DEFINED:
            self.convert(type_, value, written)
        return value

    def _expecting(self, type_: ExprId, value: ExprId) -> ExprId:
        """A lambda takes its parameters' types from the type that it is given."""
        if type_ != NONE and self.exprs[value].op is Op.DEFINED:
            self.conversions.append((type_, value))
            for position, each in enumerate(self.bindings[self.exprs[value].binding].parameters):
                self.bindings[each].value = self.add(Op.OWN, type_, name="parameter", position=position)
        return value

    # Other expressions

    @also("hex_integer_literal octal_integer_literal binary_integer_literal")
    def on_decimal_integer_literal(self, node: Node) -> ExprId:
        return self.literal("long" if self.text(node)[-1] in "lL" else "int")

    def on_decimal_floating_point_literal(self, node: Node) -> ExprId:
        return self.literal("float" if self.text(node)[-1] in "fF" else "double")

    @also("super")
    def on_this(self, node: Node) -> ExprId:
        return self.this(Op.THIS if node.type == "this" else Op.SUPER)

    def on_field_access(self, node: Node) -> ExprId:
        receiver, name = self._receiver(node, part(node, "object")), part(node, "field")
        return self.add(Op.INSTANCE, receiver) if name.type == "this" else self.member(receiver, name)

    def on_class_literal(self, node: Node) -> ExprId:
        return self.add(Op.INSTANCE, self.builtin("Class", self.read(parts(node)[0])))

    def on_array_access(self, node: Node) -> ExprId:
        array = self.read_field(node, "array")
        self.read_field(node, "index")
        return self.add(Op.MEMBER, array, name="item__")

    def on_array_creation_expression(self, node: Node) -> ExprId:
        last = [self.read(each) for each in parts(node) if each != part(node, "type")][-1]
        array = self.add(Op.INSTANCE, self._array_of(self.read_field(node, "type"), node))
        if self.exprs[last].op is not Op.LIST:
            return array
        self.exprs[last].of = array
        return last

    def on_cast_expression(self, node: Node) -> ExprId:
        type_ = self.either(self.read(each) for each in node.children_by_field_name("type") if each.is_named)
        self._expecting(type_, self.read_field(node, "value"))
        return self.add(Op.INSTANCE, type_)

    def on_instanceof_expression(self, node: Node) -> ExprId:
        self.read_field(node, "left")
        self.read_field(node, "pattern")
        type_ = self.read_type(field(node, "right"))
        if name := field(node, "name"):
            self.assign(name, name.start_byte, UNKNOWN, type=type_)
        return self.literal("boolean")

    def on_assignment_expression(self, node: Node) -> ExprId:
        target = self.mark(self.read_field(node, "left"), Use.WRITE)
        is_plain = part(node, "operator").type == "="
        self._given(self.add(Op.TYPE_OF, target) if is_plain else NO_EXPR, part(node, "right"))
        return self.copy_of(target)

    def on_update_expression(self, node: Node) -> ExprId:
        return self.mark(self.read(parts(node)[0]), Use.WRITE)

    def on_ternary_expression(self, node: Node) -> ExprId:
        return self.either(self.read_parts(node)[1:])

    def on_unary_expression(self, node: Node) -> ExprId:
        operand = self.read_field(node, "operand")
        return self.literal("boolean") if node.children[0].type == "!" else self.add(Op.OWN, args=[operand], name="-")

    def on_binary_expression(self, node: Node) -> ExprId:
        """A long sum leans to the left, and is read in a loop so that it is not too deep."""
        chain = [node]
        while (left := part(chain[-1], "left")).type == "binary_expression":
            chain.append(left)
        value = self.read(left)
        for each in reversed(chain):
            operator, right = part(each, "operator").type, self.read_field(each, "right")
            if operator in _TESTS:
                value = self.literal("boolean")
            elif operator == "+" and Op.STRING in (self.exprs[value].op, self.exprs[right].op):
                value = self.joined(each, value, right, self.literal("String"))
            else:
                value = self.add(Op.OWN, args=[value] if operator[0] in "<>" else [value, right], name=operator)
        return value


def _name_in(declaration: Node) -> Node:
    last = parts(declaration)[-1]
    return field(declaration, "name") or field(last, "name") or last
