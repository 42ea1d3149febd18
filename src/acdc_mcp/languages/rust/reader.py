"""The facts of a Rust text.

An `impl` is an anonymous class whose `owner` is its type and whose supertype is its trait. References and dereferences
are left out. A macro's arguments are parsed again as code, and are unread if they are none.
"""

import re
from collections.abc import Iterable
from typing import Any

from tree_sitter import Node, Parser

from acdc_mcp.facts.common import CommonReader
from acdc_mcp.facts.model import NO_EXPR, NONE, NOTHING, UNKNOWN, Binding, BindingId, ExprId, Flag, Form, Kind, Op, Use
from acdc_mcp.facts.reader import also, child, field, part, parts
from acdc_mcp.languages.rust import RUST
from acdc_mcp.syntax.grammars import parser_language

_LONGEST_MACRO = 50_000
_GAP = re.compile(rb"(?:\s|//[^\n]*|/\*.*?\*/)*+", re.DOTALL)
_PATH_ATTRIBUTE = re.compile(r'\bpath\s*=\s*"([^"]+)"')
"""It may stand inside `cfg_attr`, whose arguments are not read."""


class RustReader(CommonReader):
    ignored = "inner_attribute_item lifetime label visibility_modifier"
    writes = "assignment_expression compound_assignment_expr"
    blocks = "block while_expression"
    wrappers = """parenthesized_expression reference_expression reference_type pointer_type abstract_type dynamic_type
        unsafe_block else_clause bracketed_type higher_ranked_trait_bound qualified_type"""
    """`<A as B>::f` is sought in the trait, and may then be any implementation."""
    strings, string_type = "string_literal raw_string_literal", "str"
    primitive_types = "primitive_type"
    literals = {"integer_literal": "i32"}  # noqa: RUF012

    def __init__(self, text: bytes) -> None:
        super().__init__(text)
        self._self_type = UNKNOWN
        self._attributes: dict[int, list[ExprId]] = {}
        """An item's attributes are its siblings in the tree. These wait for the item that starts at each place."""

    # Paths and imports

    @also("self")
    def on_identifier(self, node: Node) -> ExprId:
        return self.copy_of(self._self_type) if self.text(node) == "Self" else self.name(node)

    def on_type_identifier(self, node: Node) -> ExprId:
        return self.mark(self.on_identifier(node), Use.TYPE)

    @also("super")
    def on_crate(self, node: Node) -> ExprId:
        return self.add(Op.OWN, name=node.type)

    @also("scoped_type_identifier")
    def on_scoped_identifier(self, node: Node) -> ExprId:
        return self._path(node, NO_EXPR, Use.TYPE if node.type == "scoped_type_identifier" else Use.READ)

    def _path(self, node: Node, prefix: ExprId, use: Use) -> ExprId:
        """In a list of imports, `prefix` is what stands before the braces."""
        if node.type.startswith("scoped_"):
            before, node = field(node, "path"), part(node, "name")
            if not before:
                return self.add(Op.MODULE, name=self.text(node))
            prefix = self._path(before, prefix, Use.TYPE)
        if node.type == "self":
            return self.on_crate(node) if prefix == NONE else prefix
        return self.mark(self.read(node) if prefix == NONE else self.member(prefix, node), use)

    def on_use_declaration(self, node: Node) -> None:
        self._import(part(node, "argument"), NO_EXPR)

    def _import(self, tree: Node, prefix: ExprId) -> None:
        if tree.type in ("scoped_use_list", "use_list"):
            prefix = self._path(path, prefix, Use.TYPE) if (path := field(tree, "path")) else prefix
            for each in parts(field(tree, "list") or tree):
                self._import(each, prefix)
        elif tree.type == "use_wildcard":
            self.scopes[self.scope].wildcards += [self._path(it, prefix, Use.TYPE) for it in parts(tree)] or [prefix]
        else:
            alias = field(tree, "alias")
            value = self._path(part(tree, "path") if alias else tree, prefix, Use.IMPORT)
            name = self.text(alias) or self.exprs[value].name
            flags = Flag.NAMED_AS_PARENT if name in self._names_before(value) else 0
            self.bind(alias or field(tree, "name") or tree, Kind.IMPORT, name=name, value=value, flags=flags)

    def _names_before(self, number: ExprId) -> list[str]:
        """The names that lead up to the last of a path. For a lone name, it gives that name."""
        expr = self.exprs[number]
        return [self.exprs[expr.of].name, *self._names_before(expr.of)] if expr.op is Op.MEMBER else [expr.name]

    def on_extern_crate_declaration(self, node: Node) -> None:
        name = part(node, "name")
        self.bind(field(node, "alias") or name, Kind.IMPORT, value=self.add(Op.MODULE, name=self.text(name)))

    def on_mod_item(self, node: Node) -> None:
        """The value of a module that has its own file is the path that an attribute gives, if any."""
        number = self._item(node, Kind.NAMESPACE)
        if body := field(node, "body"):
            with self.inside(body, number):
                self.read_children(body)
        elif written := self.source[self.bindings[number].start : node.start_byte].decode(errors="replace"):
            path = _PATH_ATTRIBUTE.search(written)
            self.bindings[number].value = self.add(Op.MODULE, name=path[1]) if path else UNKNOWN

    # Types

    @also("generic_function generic_type_with_turbofish")
    def on_generic_type(self, node: Node) -> ExprId:
        base, listed = self.read(parts(node)[0]), parts(part(node, "type_arguments"))
        bounded = [it.prev_named_sibling for it in listed if it.type == "trait_bounds"]  # as `Item` in `<Item: Clone>`
        listed = [it for it in listed if it not in bounded]
        written = (field(it, "type") if it.type == "type_binding" else it for it in _without_lifetimes(listed))
        arguments = [*map(self.read, written)]
        return self.generic(base, arguments) if arguments else base

    @also("bounded_type")
    def on_trait_bounds(self, node: Node) -> ExprId:
        return self.either(map(self.read, _without_lifetimes(parts(node)))) if parts(node) else UNKNOWN

    def on_where_predicate(self, node: Node) -> None:
        self.read_field(node, "left")
        self.constrain(part(node, "left"), [part(node, "bounds")])

    def on_array_type(self, node: Node) -> ExprId:
        self.read_field(node, "length")
        return self.builtin("Vec", self.read_field(node, "element"))

    def on_tuple_type(self, node: Node) -> ExprId:
        return self.builtin("tuple", *self.read_parts(node))

    def on_function_type(self, node: Node) -> ExprId:
        return self.function_type(
            node, self.read_parts(field(node, "parameters")), self.read_field(node, "return_type")
        )

    # Items

    def on_attribute_item(self, node: Node) -> None:
        name = parts(attribute := parts(node)[0])[0]
        tokens, value = field(attribute, "arguments"), field(attribute, "value")
        code = self._as_code(tokens) if tokens and not self.text(name).startswith("cfg") else None
        arguments = [self._attribute_argument(each) for each in (value, *parts(code)) if each]
        decorator = self.decorator(node, self.text(name), UNKNOWN, arguments)
        waiting = self._attributes.pop(node.start_byte, [])
        waiting.append(decorator)
        gap = _GAP.match(self.source, node.end_byte)
        self._attributes[gap.end() if gap else node.end_byte] = waiting

    def _attribute_argument(self, node: Node) -> ExprId:
        if node.type == "assignment_expression":
            return self.keyword(node, self.text(field(node, "left")), self.read_field(node, "right"))
        return self.read_argument(node)

    def decorators_of(self, node: Node) -> tuple[ExprId, ...]:
        return tuple(self._attributes.pop(node.start_byte, ()))

    def flags_of(self, node: Node) -> int:
        """What a trait or an implementation of one holds is as visible as the trait, and a variant as its enum."""
        flags, owner = super().flags_of(node), self.scopes[self.scope].binding
        if written := self.text(child(node, "visibility_modifier")):
            return flags | (0 if written == "pub" else Flag.INTERNAL)
        around = self.bindings[owner] if owner != NONE else None
        if around and (around.has(Flag.INTERFACE | Flag.VARIANT) or (around.supertypes and not around.name)):
            return flags
        return flags | (Flag.PACKAGE if field(node, "name") and node.type != "enum_variant" else 0)

    def _item(self, node: Node, kind: Kind, flags: int = 0, **fields: Any) -> BindingId:
        flags |= self.flags_of(node)
        return self.bind(part(node, "name"), kind, flags=flags, decorators=self.decorators_of(node), **fields)

    @also("enum_item union_item trait_item impl_item")
    def on_struct_item(self, node: Node) -> None:
        outer, trait = self._self_type, field(node, "trait")
        bases = [trait] if trait else _without_lifetimes(parts(field(node, "bounds")))
        flags = Flag.INTERFACE if node.type == "trait_item" else 0
        with self.declaring(node, field(node, "name"), Kind.CLASS, bases, flags) as binding:
            self._self_type = self.add(Op.TYPE_OF, self.this())
            if node.type == "impl_item":
                self._self_type = binding.owner = self.read_field(node, "type")
            self.read(child(node, "where_clause"))
            self.read_field(node, "body")
        self._self_type = outer

    def on_field_declaration(self, node: Node) -> None:
        self._item(node, Kind.VARIABLE, Flag.FIELD, type=self.read_field(node, "type"))

    def on_ordered_field_declaration_list(self, node: Node) -> None:
        for position, each in enumerate(node.children_by_field_name("type")):
            self.bind(each, Kind.VARIABLE, name=str(position), type=self.read(each), flags=Flag.FIELD, extent=each)

    def on_enum_variant(self, node: Node) -> None:
        is_called = child(node, "ordered_field_declaration_list") is not None
        kind, name = Kind.FUNCTION if is_called else Kind.VARIABLE, part(node, "name")
        number = self._item(node, kind, Flag.VARIANT | Flag.STATIC, type=self._self_type)
        with self.inside(node, number):
            self.read_others(node, name)
            fields = self.scopes[self.scope].names.values() if is_called else ()
            self.bindings[number].parameters = tuple(each[0] for each in fields)

    def on_type_item(self, node: Node) -> None:
        with self.declaring(node, part(node, "name"), Kind.TYPE_ALIAS):
            self.returned.append(self.read_field(node, "type"))

    def on_associated_type(self, node: Node) -> None:
        self.bind(part(node, "name"), Kind.TYPE_PARAMETER, type=self.read_type(field(node, "bounds")))

    @also("static_item")
    def on_const_item(self, node: Node) -> None:
        number = self._item(node, Kind.VARIABLE, Flag.STATIC, type=self.read_field(node, "type"))
        if value := field(node, "value"):
            self.bindings[number].initializer = self.read(value)

    @also("function_signature_item")
    def on_function_item(self, node: Node) -> None:
        flags = Flag.STATIC if self.is_in_class() else 0
        flags |= Flag.ABSTRACT if self.is_in_interface() and not field(node, "body") else 0
        if self.is_in_class() and not self.is_in_interface() and self.bindings[self.enclosing(Kind.CLASS)].supertypes:
            flags |= Flag.OVERRIDE
        with self.declaring(node, field(node, "name"), Kind.FUNCTION, flags=flags) as binding:
            self.read(child(node, "where_clause"))
            binding.type = self.read_type(field(node, "return_type"))
            for each in parts(field(node, "parameters")):
                self._parameter(each, binding)
            self.returned.append(self.read_field(node, "body"))

    def on_closure_expression(self, node: Node) -> ExprId:
        number = self.next_binding
        self.on_function_item(node)
        return self.defined(number)

    def _parameter(self, node: Node, function: Binding) -> None:
        pattern = part(node, "pattern") if node.type == "parameter" else node
        type_ = self.read_type(field(node, "type")) if node.type == "parameter" else NO_EXPR
        if pattern.type in ("self", "self_parameter"):
            function.flags &= ~Flag.STATIC
            self.bind(pattern, Kind.VARIABLE, name="self", type=self._self_type if type_ == NONE else type_)
        elif pattern.type == "identifier":
            function.parameters += (self.bind(pattern, Kind.VARIABLE, type=type_, extent=node),)
        elif pattern.type != "attribute_item":
            function.parameters += (self.bind(pattern, Kind.VARIABLE, name="", type=type_, extent=node),)
            self._pattern(pattern, self.defined(function.parameters[-1]), 0)

    # Patterns

    def _pattern(self, node: Node, value: ExprId, since: int) -> None:
        """A capital marks a constant or a variant, as against a new variable."""
        inner = parts(node)
        if node.type in ("identifier", "shorthand_field_identifier") and not self.text(node)[:1].isupper():
            self.assign(node, since, value)
        elif node.type in ("identifier", "scoped_identifier", "macro_invocation"):
            self.read(node)
        elif node.type == "struct_pattern":
            fields = self.add(Op.OWN, self.read(inner[0]), name="fields")
            for each in (it for it in inner if it.type == "field_pattern"):
                name = part(each, "name")
                self._pattern(field(each, "pattern") or name, self.member(fields, name, form=Form.AFTER_DOT), since)
        elif node.type in ("tuple_pattern", "tuple_struct_pattern"):
            is_wrapper = self.text(field(node, "type")) in ("Some", "Ok")
            fields = self.add(Op.OWN, self.read(inner[0]), name="fields") if field(node, "type") else value
            items = [it for it in node.children if it.type not in ("(", ",", ")") and it != field(node, "type")]
            for position, each in enumerate(it for it in items if not it.is_extra):
                fields = UNKNOWN if each.type == "remaining_field_pattern" else fields
                item = self.item_of(value) if is_wrapper else self.add(Op.PART, fields, position=position)
                self._pattern(each, item, since)
        else:
            for each in inner:
                if each == field(node, "condition"):
                    self.read(each)
                else:
                    self._pattern(each, UNKNOWN if node.type == "slice_pattern" else value, since)

    @also("let_condition")
    def on_let_declaration(self, node: Node) -> None:
        value, type_ = self.read_field(node, "value"), self.read_type(field(node, "type"))
        self.read_field(node, "alternative")
        self._pattern(part(node, "pattern"), value if type_ == NONE else self.add(Op.INSTANCE, type_), node.end_byte)

    def on_for_expression(self, node: Node) -> None:
        item, body = self.item_of(self.read_field(node, "value")), part(node, "body")
        with self.inside(body):
            self._pattern(part(node, "pattern"), item, 0)
            self.read(body)

    def on_if_expression(self, node: Node) -> ExprId:
        with self.inside(node):
            self.read_field(node, "condition")
            first = self.read_field(node, "consequence")
        return self.either([first, self.read_field(node, "alternative")])

    def on_match_expression(self, node: Node) -> ExprId:
        matched, results = self.read_field(node, "value"), []
        for arm in (each for each in parts(field(node, "body")) if each.type == "match_arm"):
            with self.inside(arm):
                self._pattern(part(arm, "pattern"), matched, 0)
                results.append(self.read_field(arm, "value"))
        return self.either(results)

    # Expressions

    def on_expression_statement(self, node: Node) -> ExprId:
        value = self.read_last(node)
        if node.children[-1].type != ";":
            return value
        if self.exprs[value].op is Op.CALL and self.exprs[value].start == node.start_byte:
            self.exprs[value].is_discarded = True
        return NOTHING

    def on_return_expression(self, node: Node) -> ExprId:
        self.read_children(node)
        return NOTHING

    def on_field_expression(self, node: Node) -> ExprId:
        receiver, name = self.read_field(node, "value"), part(node, "field")
        if self.text(name).isdecimal():
            return self.add(Op.PART, receiver, position=int(self.text(name)[:4]))
        return self.member(receiver, name, form=Form.AFTER_DOT)

    def on_call_expression(self, node: Node) -> ExprId:
        callee, listed = self.read_field(node, "function"), parts(field(node, "arguments"))
        return self.call(callee, [self.read_argument(each) for each in listed if each.type != "attribute_item"], node)

    def on_struct_expression(self, node: Node) -> ExprId:
        type_ = self.read_field(node, "name")
        fields = self.add(Op.OWN, type_, name="fields")
        given = []
        for each in parts(field(node, "body")):
            if name := field(each, "field") or (parts(each)[-1] if each.type.startswith("shorthand") else None):
                member, value = self.member(fields, name, use=Use.WRITE, form=Form.AFTER_DOT), self.read_last(each)
                self.convert(self.add(Op.TYPE_OF, member), value, each)
                given.append(self.keyword(each, self.text(name), value))
            elif each.type == "base_field_initializer":
                given.append(self.spread(each, self.read_last(each)))
        record = self.record(node, given, self.call(type_, [self.add(Op.SPREAD)], node, Op.NEW))
        self.convert(type_, record, node)
        return record

    def on_try_expression(self, node: Node) -> ExprId:
        return self.item_of(self.read_last(node))

    def on_await_expression(self, node: Node) -> ExprId:
        return self.add(Op.OWN, self.read_last(node), name="await")

    def on_unary_expression(self, node: Node) -> ExprId:
        operand = self.read_last(node)
        return operand if node.children[0].type == "*" else UNKNOWN

    def on_index_expression(self, node: Node) -> ExprId:
        container, _ = self.read_parts(node)
        return container if child(node, "range_expression") else self.add(Op.MEMBER, container, name="indexed__")

    def on_type_cast_expression(self, node: Node) -> ExprId:
        return self.add(Op.INSTANCE, self.read_last(node))

    def on_tuple_expression(self, node: Node) -> ExprId:
        items = self.read_parts(node)
        return self.listed(node, items, self.container("tuple", items))

    def on_array_expression(self, node: Node) -> ExprId:
        items = self.read_parts(node)
        return self.listed(node, items, self.container("Vec", items[:1] or [UNKNOWN]))

    # Macros

    def on_macro_definition(self, node: Node) -> None:
        name = part(node, "name")
        self.bind(name, Kind.FUNCTION, key=f"{self.text(name)}!")
        self.unread.append((name.end_byte, node.end_byte))

    def on_macro_invocation(self, node: Node) -> ExprId:
        path, tokens = part(node, "macro"), parts(node)[-1]
        name = field(path, "name") or path
        callee = self.name(name)
        self.exprs[callee].form = Form.MACRO
        self.call(callee, [self.add(Op.SPREAD)], node)
        code = None if self.text(name).startswith(("quote", "parse_quote", "stringify")) else self._as_code(tokens)
        if code is None:
            self.unread.append((tokens.start_byte, tokens.end_byte))
        elif self.text(name) == "vec":
            return self.read(code)
        else:
            self.read_children(code)
        return UNKNOWN

    def _as_code(self, tokens: Node) -> Node | None:
        """Parses what is between the brackets as the items of an array, or else as those of a block."""
        inner = self.source[tokens.start_byte + 1 : tokens.end_byte - 1]
        if len(inner) >= _LONGEST_MACRO:
            return None
        for form in (b"[%s];", b"{%s}"):
            tree = Parser(parser_language(RUST)).parse(form % inner)
            if not tree.root_node.has_error and (root := tree.root_node_with_offset(tokens.start_byte, (0, 0))):
                return parts(parts(root)[0])[0]
        return None


def _without_lifetimes(nodes: Iterable[Node]) -> list[Node]:
    return [each for each in nodes if each.type not in ("lifetime", "removed_trait_bound")]
