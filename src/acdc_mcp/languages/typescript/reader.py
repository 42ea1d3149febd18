"""The facts of a TypeScript text: those of JavaScript, and types.

Only a type's members matter here, so a type that is computed is read as what it is computed from: a conditional type
as either branch, and a mapped type as a table, or as the type whose members it copies.
"""

from collections.abc import Iterator
from typing import Any

from tree_sitter import Node

from acdc_mcp.facts.model import NO_BINDING, NO_EXPR, NOTHING, UNKNOWN, BindingId, ExprId, Facts, Flag, Kind, Op, Use
from acdc_mcp.facts.reader import also, child, field, part, parts
from acdc_mcp.languages.javascript.reader import JavaScriptReader

CALLED, CONSTRUCTED, INDEXED = "()", "new()", "[]"
"""The keys of a type's call, construct and index signatures."""
AMBIENT = "module "
"""This and a module's name are the key of `declare module "name"`. `declare global` has no name after it."""
LITERAL = "Literal__"
"""The built-in type of some particular strings, numbers or booleans."""
MAPPED = "mapped"
"""The name of the `Op.OWN` for a mapped or conditional type, which has at most the members of `args[0]`."""
BOTH = "&"
"""The name of the `Op.OWN` that is the intersection of `args`."""

_PRIMITIVES = {"string": "String", "number": "Number", "boolean": "Boolean", "bigint": "Number", "symbol": "Symbol"}
_MOST_OVERLOADS = 20
_SIGNATURES = {"call_signature": CALLED, "construct_signature": CONSTRUCTED}


class TypeScriptReader(JavaScriptReader):
    wrappers = f"{JavaScriptReader.wrappers} non_null_expression"
    type_names = "type_identifier"
    on_abstract_class_declaration = JavaScriptReader.on_class_declaration
    on_public_field_definition = on_property_signature = JavaScriptReader.on_field_definition
    on_nested_identifier = JavaScriptReader.on_member_expression
    on_function_type = on_constructor_type = JavaScriptReader.on_arrow_function

    def __init__(self, text: bytes) -> None:
        super().__init__(text)
        self._inferring = self.scope
        self._bodiless: list[tuple[list[BindingId], BindingId]] = []
        """It pairs all the bindings of a name with one that has no body. That is an overload if it is not alone."""

    # Signatures

    def type_parameters(self, node: Node) -> tuple[BindingId, ...]:
        """Binds the type parameters, each with its default as its `value`."""
        found = []
        for each in parts(field(node, "type_parameters")):
            bound = self.read_type(field(each, "constraint"))
            default = self.read_field(each, "value")
            found.append(self.bind(part(each, "name"), Kind.TYPE_PARAMETER, type=bound, value=default))
        return tuple(found)

    def parameter(self, node: Node) -> BindingId:
        if node.type == "identifier":
            return self.bind_parameter(node, 0, extent=node)
        decorators = self.decorators(node)
        pattern, default = part(node, "pattern"), field(node, "value")
        type_, value = self.read_type(field(node, "type")), self.read(default)
        if pattern.type == "this":
            self.receiver = self.add(Op.INSTANCE, max(type_, UNKNOWN))
            return NO_BINDING
        fields: dict[str, Any] = {"type": type_, "extent": node, "decorators": decorators}
        flags = Flag.OPTIONAL if default or node.type == "optional_parameter" else 0
        number = self.bind_parameter(pattern, flags, initializer=value if default else NO_EXPR, **fields)
        self.bindings[number].value = value if value != NOTHING else UNKNOWN
        if child(node, "accessibility_modifier", "readonly", "override_modifier"):
            members = self.scopes[self.scope].parent
            self.bind(pattern, Kind.VARIABLE, scope=members, value=value, flags=self.modifiers(node), **fields)
        return number

    def result_type(self, node: Node, number: BindingId) -> None:
        binding = self.bindings[number]
        written = field(node, "return_type") or field(node, "type")
        if written and written.type in ("type_predicate_annotation", "type_predicate"):
            predicate = written if written.type == "type_predicate" else parts(written)[0]
            self.returned = [self.add(Op.INSTANCE, self.read_type(part(predicate, "type")))]
            subject = self.text(parts(predicate)[0])
            is_first = binding.parameters and self.bindings[binding.parameters[0]].name == subject
            binding.type = self.builtin("Boolean")
            binding.flags |= Flag.TYPE_GUARD if is_first else 0
        elif written:
            binding.type = self.read_type(written)
            for each in self.returned:
                self.expect(each, self.add(Op.INSTANCE, binding.type))

    def on_function_signature(self, node: Node) -> None:
        self.on_function_declaration(node)
        self._note_overloads(self.key(part(node, "name")))

    @also("abstract_method_signature")
    def on_method_signature(self, node: Node) -> None:
        self.on_method_definition(node)
        self._note_overloads(self.key(part(node, "name")))

    @also("construct_signature")
    def on_call_signature(self, node: Node) -> None:
        self.function(node, self.bind(node, Kind.FUNCTION, key=_SIGNATURES[node.type], name=""), UNKNOWN)
        self._note_overloads(_SIGNATURES[node.type])

    def _note_overloads(self, key: str) -> None:
        self._bodiless.append((self.scopes[self.scope].names[key], self.scopes[self.scope].names[key][-1]))

    def facts(self, root: Node) -> Facts:
        facts = super().facts(root)
        for same_name, number in self._bodiless:
            if sum(self.bindings[each].kind is Kind.FUNCTION for each in same_name[:_MOST_OVERLOADS]) > 1:
                self.flag(number, Flag.SIGNATURE)
        return facts

    def on_index_signature(self, node: Node) -> None:
        self.bind(node, Kind.FUNCTION, key=INDEXED, name="", type=self.read_type(field(node, "type")))

    # Declarations

    def on_interface_declaration(self, node: Node) -> None:
        self.class_(node, self.bind(part(node, "name"), Kind.CLASS, flags=Flag.INTERFACE))

    def supertypes(self, node: Node) -> Iterator[ExprId]:
        for clause in parts(child(node, "class_heritage")) or node.named_children:
            if clause.type == "extends_clause":
                yield self.with_type_arguments(self.read_field(clause, "value"), field(clause, "type_arguments"))
            elif clause.type in ("implements_clause", "extends_type_clause"):
                yield from map(self.read_type, parts(clause))

    def on_type_alias_declaration(self, node: Node) -> None:
        """`type A = {…}` is an interface in all but name."""
        name, value = part(node, "name"), part(node, "value")
        is_plain = value.type == "object_type" and not _is_table(value)
        kind = Kind.CLASS if is_plain else Kind.TYPE_ALIAS
        number = self.bind(name, kind, flags=Flag.INTERFACE | self.modifiers(node))
        with self.inside(node):
            self.bindings[number].type_parameters = self.type_parameters(node)
            if is_plain:
                with self.inside(value, number):
                    self.read_children(value)
            else:
                self.bindings[number].value = self.read_type(value)

    def on_enum_declaration(self, node: Node) -> None:
        body = part(node, "body")
        with self.inside(body, self.bind(part(node, "name"), Kind.NAMESPACE)):
            for each in parts(body):
                name = field(each, "name") or each
                given = self.read_field(each, "value") or NO_EXPR
                key, value = self.key(name), self.literal("String")
                self.bind(name, Kind.VARIABLE, name=key, value=value, initializer=given, extent=each)

    @also("module")
    def on_internal_module(self, node: Node) -> None:
        name = part(node, "name")
        if name.type == "string":
            self._namespace(node, [name], AMBIENT + self.key(name))
            return
        names: list[Node] = []
        while name.type != "identifier":
            names.insert(0, part(name, "property"))
            name = part(name, "object")
        self._namespace(node, [name, *names])

    def on_ambient_declaration(self, node: Node) -> None:
        if node.children[1].type == "global":
            self._namespace(node, [node.children[1]], AMBIENT)
        else:
            self.read_children(node)

    def _namespace(self, node: Node, names: list[Node], key: str = "") -> None:
        with self.inside(node, self.bind(names[0], Kind.NAMESPACE, key=key, name=self.key(names[0]))):
            outer, self.hoisted_to = self.hoisted_to, self.scope
            if names[1:]:
                self._namespace(node, names[1:_MOST_OVERLOADS])
            elif parts(node)[-1].type == "statement_block":
                self.read_children(parts(node)[-1])
            self.hoisted_to = outer

    def on_import_alias(self, node: Node) -> None:
        self.bind(parts(node)[0], Kind.IMPORT, value=self.mark(self.read(parts(node)[1]), Use.IMPORT))

    # Casts

    @also("satisfies_expression")
    def on_as_expression(self, node: Node) -> ExprId:
        value, *written = parts(node)
        given = self.read(value)
        if not written:
            return given
        cast = self.add(Op.INSTANCE, self.read_type(written[0]))
        self.expect(given, cast)
        if node.type != "satisfies_expression":
            return cast
        self.convert(self.exprs[cast].of, given, value)
        return given

    def on_type_assertion(self, node: Node) -> ExprId:
        written, value = parts(node)
        given = self.read(value)
        return given if self.text(written) == "<const>" else self.add(Op.INSTANCE, self.read_type(parts(written)[0]))

    def on_instantiation_expression(self, node: Node) -> ExprId:
        return self.with_type_arguments(self.read(parts(node)[0]), field(node, "type_arguments"))

    # Types

    @also("opting_type_annotation omitting_type_annotation adding_type_annotation parenthesized_type readonly_type")
    @also("optional_type constraint default_type")
    def on_type_annotation(self, node: Node) -> ExprId:
        return self.read_type(parts(node)[0])

    def on_nested_type_identifier(self, node: Node) -> ExprId:
        first, last = parts(node)
        return self.member(self.read_type(first), last, use=Use.TYPE)

    def on_predefined_type(self, node: Node) -> ExprId:
        name = self.text(node)
        if name in _PRIMITIVES:
            return self.builtin(_PRIMITIVES[name])
        return NOTHING if name in ("void", "never") else UNKNOWN

    def on_literal_type(self, node: Node) -> ExprId:
        return NOTHING if parts(node)[0].type in ("null", "undefined") else self._literal_type([node])

    def _literal_type(self, nodes: list[Node]) -> ExprId:
        """Makes one type of these literals. If they are all strings, its `of` is the list of them."""
        values = [self.read(parts(each)[0]) for each in nodes]
        are_strings = all(self.exprs[each].op is Op.STRING for each in values)
        return self.add(Op.BUILTIN, self.add(Op.LIST, args=values) if are_strings else UNKNOWN, name=LITERAL)

    @also("index_type_query")
    def on_template_literal_type(self, node: Node) -> ExprId:
        self.read_children(node)
        return self.builtin(LITERAL)

    def on_this_type(self, node: Node) -> ExprId:
        return self.add(Op.TYPE_OF, self.receiver)

    def on_type_query(self, node: Node) -> ExprId:
        value = self.read(parts(node)[0])
        return self.add(Op.TYPE_OF, self.add(Op.AWAIT, value) if parts(node)[0].type == "call_expression" else value)

    def on_generic_type(self, node: Node) -> ExprId:
        name, arguments = part(node, "name"), [self.read_type(each) for each in parts(part(node, "type_arguments"))]
        step = {"ReturnType": Op.CALL, "InstanceType": Op.NEW, "Awaited": Op.AWAIT}.get(self.text(name))
        if step:
            return self.add(Op.TYPE_OF, self.add(step, self.add(Op.INSTANCE, arguments[0])))
        return self.generic(self.read_type(name), arguments)

    def on_array_type(self, node: Node) -> ExprId:
        return self.builtin("Array", self.read_type(parts(node)[0]))

    def on_tuple_type(self, node: Node) -> ExprId:
        items = [self.read_type(field(each, "type") or each) for each in parts(node)]
        if "..." in self.text(node):
            return self.builtin("Array", UNKNOWN)
        return self.builtin("tuple", *items)

    @also("intersection_type")
    def on_union_type(self, node: Node) -> ExprId:
        """The grammar nests a long union to the left, deeper than the reader goes."""
        kind, nodes = node.type, []
        while node.type == kind:
            *left, right = parts(node)
            nodes.append(right)
            node = left[0] if left else node.children[0]
        written = [each for each in reversed([*nodes, node]) if each.is_named]
        strings = [it for it in written if kind == "union_type" and it.type == "literal_type" and child(it, "string")]
        types = [self.read_type(each) for each in written if each not in strings]
        if strings:
            types.append(self._literal_type(strings))
        return self.either(types) if kind == "union_type" else self.add(Op.OWN, args=types, name=BOTH)

    def on_conditional_type(self, node: Node) -> ExprId:
        """What `infer` names is in force in the branches, however deep in the test it stands."""
        with self.inside(node):
            outer, self._inferring = self._inferring, self.scope
            types = [self.read_type(each) for each in parts(node)]
            self._inferring = outer
        return self.add(Op.OWN, args=[self.either(types[2:])], name=MAPPED)

    def on_infer_type(self, node: Node) -> None:
        name, *bound = parts(node)
        self.bind(name, Kind.TYPE_PARAMETER, scope=self._inferring, type=self.read_type(bound[0]) if bound else NO_EXPR)

    def on_lookup_type(self, node: Node) -> ExprId:
        whole, index = parts(node)
        of, key = self.add(Op.INSTANCE, self.read_type(whole)), parts(index)
        if index.type == "literal_type" and key[0].type == "string" and len(parts(key[0])) == 1:
            return self.add(Op.TYPE_OF, self.member(of, parts(key[0])[0]))
        self.read_type(index)
        return self.add(Op.TYPE_OF, self.add(Op.PART, of, position=self.position(index)))

    def on_object_type(self, node: Node) -> ExprId:
        if not _is_table(node):
            number = self.bind(node, Kind.CLASS, name="", flags=Flag.INTERFACE)
            with self.inside(node, number):
                self.read_children(node)
            return self.defined(number)
        signature = parts(node)[0]
        clause, item = parts(signature)[0], field(signature, "type")
        with self.inside(node):
            keys = field(clause, "type")
            if keys:
                self.bind(part(clause, "name"), Kind.TYPE_PARAMETER)
            source = parts(keys)[0] if keys and keys.type == "index_type_query" else None
            if source and self.text(item).lstrip("+-?: ") == f"{self.text(source)}[{self.text(part(clause, 'name'))}]":
                self.read(item)
                return self.add(Op.OWN, args=[self.read_type(source)], name=MAPPED)
            return self.builtin("Record", self.read(keys), max(self.read_type(item), UNKNOWN))


def _is_table(object_type: Node) -> bool:
    """Whether the type is like `{[key: string]: T}` or `{[K in Keys]: T}`."""
    return [each.type for each in parts(object_type)] == ["index_signature"]
