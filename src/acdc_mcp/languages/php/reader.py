"""The facts of a PHP text. A variable's name keeps its `$`, and a property's does not. A used trait is a supertype."""

import re
from typing import Any

from tree_sitter import Node

from acdc_mcp.facts.common import CommonReader
from acdc_mcp.facts.model import NO_EXPR, NONE, NOTHING, UNKNOWN, ExprId, Flag, Kind, Op, Use
from acdc_mcp.facts.reader import also, child, field, part, parts


class PhpReader(CommonReader):
    nulls = "null"
    spreads = "variadic_unpacking"
    ignored = "namespace_name"
    wrappers = "parenthesized_expression optional_type clone_expression"
    branches = """if_statement else_if_clause switch_block try_statement conditional_expression match_block"""
    loops = "while_statement do_statement for_statement"
    unions = "union_type intersection_type type_list"
    strings = "string encapsed_string heredoc nowdoc"
    comment_start = re.compile(rb"/[/*]|#")
    modifiers = {"interface": Flag.INTERFACE}  # noqa: RUF012

    # Namespaces and names

    def on_program(self, node: Node) -> None:
        """A namespace without braces reaches to the next one."""
        runs: list[list[Node]] = [[]]
        for each in parts(node):
            if each.type == "namespace_definition":
                runs.append([])
            runs[-1].append(each)
        for each in runs[0]:
            self.read(each)
        for definition, *others in runs[1:]:
            with self.in_namespace(node, self.text(field(definition, "name")).replace("\\", ".")):
                for each in (field(definition, "body") or definition, *others):
                    self.read(each)

    def on_namespace_use_declaration(self, node: Node) -> None:
        prefix = self.text(child(node, "namespace_name"))
        for clause in (it for it in parts(field(node, "body") or node) if it.type == "namespace_use_clause"):
            path = parts(clause)[0]
            name = (parts(path) or [path])[-1]
            value = self.mark(self._absolute(f"{prefix}\\{self.text(path)}", name), Use.IMPORT)
            self.bind(field(clause, "alias") or name, Kind.IMPORT, value=value)

    def _absolute(self, path: str, name: Node) -> ExprId:
        return self.member(self.add(Op.MODULE, name=".".join(filter(None, path.split("\\")[:-1]))), name)

    @also("relative_name")
    def on_qualified_name(self, node: Node) -> ExprId:
        path, owner = self.text(node), self.enclosing(Kind.NAMESPACE)
        first, _, rest = path.partition("\\")
        if (imported := self.visible(first)) and imported.kind is Kind.IMPORT:
            spelled = self.exprs[imported.value]
            path = f"{self.exprs[spelled.of].name}\\{spelled.name}\\{rest}"
        elif first and owner != NONE:
            path = f"{self.bindings[owner].name}\\{rest if first == 'namespace' else path}"
        return self._absolute(path, parts(node)[-1])

    @also("relative_scope")
    def on_name(self, node: Node) -> ExprId:
        if self.text(node) in ("self", "static", "parent"):
            return self.add(Op.TYPE_OF, self.this(Op.SUPER if self.text(node) == "parent" else Op.THIS))
        return self.name(node)

    def on_variable_name(self, node: Node) -> ExprId:
        return self.this() if self.text(node) == "$this" else self.name(node)

    def on_named_type(self, node: Node) -> ExprId:
        return self.mark(self.read_last(node), Use.TYPE)

    def on_primitive_type(self, node: Node) -> ExprId:
        return UNKNOWN if self.text(node) in ("mixed", "object", "callable", "iterable") else NOTHING

    # Declarations

    @also("interface_declaration trait_declaration enum_declaration anonymous_class")
    def on_class_declaration(self, node: Node) -> ExprId:
        body, number = part(node, "body"), self.next_binding
        clauses = [*parts(body), child(node, "base_clause"), child(node, "class_interface_clause")]
        kinds = ("use_declaration", "base_clause", "class_interface_clause")
        listing = (it for it in clauses if it and it.type in kinds)
        bases = [it for each in listing for it in parts(each) if it.type != "use_list"]
        with self.declaring(node, field(node, "name"), Kind.CLASS, bases):
            self.read_others(body, *(each for each in parts(body) if each.type == "use_declaration"))
        return self.defined(number)

    @also("const_declaration")
    def on_property_declaration(self, node: Node) -> None:
        flags, decorators, type_ = self.flags_of(node), self.decorators_of(node), self.read_type(field(node, "type"))
        for each in parts(node):
            if each.type in ("property_element", "const_element"):
                name = (parts(parts(each)[0]) or parts(each))[0]
                number = self.bind(name, Kind.VARIABLE, type=type_, flags=flags, decorators=decorators)
                self.initialize(number, self.read(self.value_in(each)), self.value_in(each))
        self.read(child(node, "property_hook_list"))

    def on_enum_case(self, node: Node) -> None:
        self.bind(part(node, "name"), Kind.VARIABLE, value=self.this(), flags=Flag.STATIC)

    @also("method_declaration anonymous_function arrow_function")
    def on_function_definition(self, node: Node) -> ExprId:
        number, members = self.next_binding, self.scope
        flags = Flag.ABSTRACT if self.is_in_interface() else 0
        with self.declaring(node, field(node, "name"), Kind.FUNCTION, flags=flags) as binding:
            binding.type = self.read_type(field(node, "return_type"))
            for each in parts(field(node, "parameters")):
                name, type_ = part(each, "name"), self.read_type(field(each, "type"))
                flags = Flag.REST if child(each, "...") else Flag.OPTIONAL if field(each, "default_value") else 0
                value = UNKNOWN if flags == Flag.REST else self.add(Op.INSTANCE, max(type_, UNKNOWN))
                default = self.read_field(each, "default_value") if flags == Flag.OPTIONAL else NO_EXPR
                fields: dict[str, Any] = {"type": type_, "extent": each, "decorators": self.decorators_of(each)}
                self.assign(name, 0, value, extent=each)
                bare = self.text(name).lstrip("&$")  # as a named argument spells it
                parameter = self.bind(name, Kind.VARIABLE, name=bare, key="()", flags=flags, **fields)
                self.bindings[parameter].initializer = default
                binding.parameters += (parameter,)
                if each.type == "property_promotion_parameter":
                    self.bind(parts(name)[0], Kind.VARIABLE, scope=members, flags=self.flags_of(each), **fields)
            value = self.read_field(node, "body")
            if field(node, "body"):
                self.returned.append(value if node.type == "arrow_function" else NOTHING)
        return self.defined(number)

    # Statements and expressions

    def on_return_statement(self, node: Node) -> None:
        self.returned.append(self.read_last(node))

    def _store(self, target: Node, since: int, value: ExprId) -> None:
        if target.type == "variable_name":
            self.reassign(target, since, value)
        elif target.type in ("list_literal", "pair", "by_ref"):
            for each in parts(target):
                self._store(each, since, UNKNOWN)
        else:
            self.mark(self.read(target), Use.WRITE)

    @also("reference_assignment_expression")
    def on_assignment_expression(self, node: Node) -> ExprId:
        value = self.read_field(node, "right")
        self._store(part(node, "left"), node.end_byte, value)
        return self.copy_of(value)

    def on_foreach_statement(self, node: Node) -> None:
        items, target = parts(node)[:2]
        self.read(items)
        with self.looping(node), self.branch(node):
            self._store(target, target.start_byte, UNKNOWN)
            self.read_others(node, items, target)

    def on_catch_clause(self, node: Node) -> None:
        caught = self.add(Op.INSTANCE, self.read_field(node, "type"))
        if name := field(node, "name"):
            self.assign(name, name.start_byte, caught)
        self.read_field(node, "body")

    def on_binary_expression(self, node: Node) -> ExprId:
        left = self.read_field(node, "left")
        with self.branch(node):
            right = self.read_field(node, "right")
        if child(node, "instanceof"):
            self.mark(right, Use.TYPE)
            self.tested.add(self.text(field(node, "left")))
        if child(node, "."):
            return self.joined(node, left, right, UNKNOWN)
        return self.either([left, right]) if child(node, "??") else UNKNOWN

    def on_array_creation_expression(self, node: Node) -> ExprId:
        """An array with a key is a record, and any other a list."""
        items = self.read_parts(node)
        has_keys = any(self.exprs[each].op is Op.KEYWORD for each in items)
        return self.record(node, items) if has_keys else self.listed(node, items)

    def on_array_element_initializer(self, node: Node) -> ExprId:
        *keys, value = self.read_parts(node)
        return self.entry(node, keys[0], value) if keys else value

    def _call(self, callee: ExprId, node: Node, op: Op = Op.CALL) -> ExprId:
        if child(child(node, "arguments"), "variadic_placeholder"):  # `f(...)` may later be given anything
            self.call(callee, [self.add(Op.SPREAD)], node, op)
            return UNKNOWN
        return self.call(callee, self.read_arguments(child(node, "arguments")), node, op)

    def on_function_call_expression(self, node: Node) -> ExprId:
        return self._call(self.read_field(node, "function"), node)

    def on_object_creation_expression(self, node: Node) -> ExprId:
        written = parts(node)[0]
        type_ = self.read(written)
        if self.text(written) in ("self", "static"):
            self._call(self.member(type_, written, "__construct"), node)
        else:
            self._call(type_, written if written.type == "anonymous_class" else node, Op.NEW)
        return UNKNOWN if written.type == "variable_name" else self.add(Op.INSTANCE, type_)

    @also("nullsafe_member_access_expression scoped_property_access_expression member_call_expression")
    @also("nullsafe_member_call_expression scoped_call_expression class_constant_access_expression")
    def on_member_access_expression(self, node: Node) -> ExprId:
        before, name = parts(node)[:2]
        receiver, is_call = self.receiver(before), node.type.endswith("call_expression")
        receiver = self.mark(receiver, Use.TYPE) if before.type in ("name", "qualified_name") else receiver
        name = parts(name)[0] if node.type == "scoped_property_access_expression" else name
        member = self.member(receiver, name) if name.type == "name" else self.add(Op.OWN, self.read(name))
        return self._call(member, node) if is_call else member
