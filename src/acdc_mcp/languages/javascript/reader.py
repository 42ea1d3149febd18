"""The facts of a JavaScript text, with JSX and CommonJS. TypeScript's reader adds the types.

A name is bound once for its whole scope, and may have any value that is assigned to it. What a module exports stands
in its scope a second time, under `EXPORT` and its outer name. An object literal is the one instance of an anonymous
class.
"""

import re
from collections.abc import Iterator
from typing import Any

from tree_sitter import Node

from acdc_mcp.facts.model import (
    NO_BINDING,
    NO_SCOPE,
    NONE,
    NOTHING,
    TOP,
    UNKNOWN,
    Binding,
    BindingId,
    ExprId,
    Facts,
    Flag,
    Guard,
    GuardKind,
    Kind,
    LexicalScope,
    Op,
    ScopeId,
    Use,
)
from acdc_mcp.facts.reader import Reader, also, child, field, part, parts

EXPORT = "export "
WHOLE = "="
"""The name of the export that `module.exports = …` sets, and that `require` gives."""
PROTOTYPE = ".prototype"
"""A constructor function's name and this ending are the key of the class that it makes."""


# The names that `Op.OWN` has.
ARGUMENT = "argument"
"""What the call `of` expects of its argument `args[0]`."""
PARAMETER = "parameter"
"""The parameter at `position` of the function `of`."""
GUARDED = "guarded"
"""If the function `of` is a type guard, this is what it shows its argument to be. Otherwise it is `args[0]`."""

_FUNCTIONS = frozenset({"arrow_function", "function_expression", "generator_function", "function_type"})
_EXITS = frozenset({"return_statement", "throw_statement", "continue_statement", "break_statement"})
_NAMES = frozenset({"identifier", "shorthand_property_identifier_pattern", "undefined"})
_MODIFIERS = {"static": Flag.STATIC, "async": Flag.ASYNC, "abstract": Flag.ABSTRACT, "?": Flag.OPTIONAL}
_MODIFIERS |= {"get": Flag.GETTER, "set": Flag.GETTER, "override_modifier": Flag.OVERRIDE}
_REQUIRE = re.compile(rb"""require\(["'][^()]*\)[\w$.]*\Z""")
_JSDOC = re.compile(
    rb"@(param|returns?) \{[?!]?(?:(Array|Promise|Set)\.?<)?((?!Object|Function)[A-Z]\w+|string|number)(\[])?>?"
    rb"(?: ?\| ?(?:null|undefined))*=?\}(?: \[?([\w$]+)(?![\w$.]))?"
)
_SUPPRESSION = re.compile(rb"(?://|/\*)[/*\s]*@ts-(expect-error|ignore|nocheck)\b")
_NEXT_LINE_OF_CODE = re.compile(rb"[^\n]*\n(?:[ \t]*(?://[^\n]*)?\n){0,50}([^\n]*)")
_ITEM = "iterated__"
_MOST_ITEMS = 8
_LONGEST_HEAD = 200


class JavaScriptReader(Reader):
    blocks = "statement_block for_statement switch_body"
    wrappers = "parenthesized_expression sequence_expression jsx_expression"
    nulls = "null undefined"
    spreads = "spread_element"
    ignored = "jsx_closing_element"
    literals = {"number": "Number", "true": "Boolean", "false": "Boolean"}  # noqa: RUF012
    strings, string_type = "string template_string", "String"

    def __init__(self, text: bytes) -> None:
        super().__init__(text)
        self.receiver = UNKNOWN
        """What `this` is here."""
        self._switched = UNKNOWN
        self.hoisted_to = TOP
        """The scope that `var` binds in."""
        self._expected: set[BindingId] = set()
        """The bindings that have been given the type that their place asks for."""
        self._callees: dict[int, ExprId] = {}
        """What each call calls, by its node."""
        self._has_deprecations = b"@deprecated" in text
        self._tested: dict[tuple[int, bool], dict[str, ExprId]] = {}
        """What each test shows, by its node and its outcome."""
        self._decorators: list[ExprId] = []
        """These decorators stand before the next class or member, and outside its node."""

    def facts(self, root: Node) -> Facts:
        facts = super().facts(root)
        for start, end in self.comments:
            if found := _SUPPRESSION.match(self.source, start, end):
                if found[1] == b"nocheck":
                    self.guard(GuardKind.SUPPRESSED, root)
                elif line := _NEXT_LINE_OF_CODE.match(self.source, end):
                    self.guards.append(Guard(GuardKind.SUPPRESSED, *line.span(1)))
        return facts

    # Imports and exports

    def _module(self, string: Node) -> ExprId:
        return self.module(string, self.key(string))

    def imported(self, string: Node, node: Node, name: str = "") -> ExprId:
        return self.member(self._module(string), node, name, Use.IMPORT)

    def on_import_statement(self, node: Node) -> None:
        clause = parts(node)[0]
        if clause.type == "import_require_clause":
            source = part(clause, "source")
            self.bind(parts(clause)[0], Kind.IMPORT, value=self.imported(source, source, WHOLE))
        elif clause.type == "string":
            self.imported(clause, clause, WHOLE)
        elif clause.type == "import_clause":
            for each in parts(clause):
                self._import(part(node, "source"), each)

    def _import(self, source: Node, node: Node) -> None:
        if node.type == "identifier":
            self.bind(node, Kind.IMPORT, value=self.imported(source, node, "default"))
        elif node.type == "namespace_import":
            self.bind(parts(node)[0], Kind.IMPORT, value=self.imported(source, source, WHOLE))
        else:
            for specifier in parts(node):
                name = part(specifier, "name")
                self.bind(parts(specifier)[-1], Kind.IMPORT, value=self.imported(source, name, self.key(name)))

    def on_export_statement(self, node: Node) -> None:
        source, last = field(node, "source"), parts(node)[-1]
        words = {each.type: each for each in node.children}
        for each in node.children_by_field_name("decorator"):
            self.read(each)
        if declaration := field(node, "declaration"):
            first = self.next_binding
            self.read(declaration)
            for number, binding in enumerate(self.bindings[first:], first):
                if binding.scope == self.scope and binding.name:
                    if binding.start == declaration.start_byte:
                        binding.start = node.start_byte
                    key = EXPORT + ("default" if "default" in words else binding.name)
                    self.scopes[self.scope].names.setdefault(key, []).append(BindingId(number))
        elif "export_clause" in words:
            for each in parts(words["export_clause"]):
                name = part(each, "name")
                outer = field(each, "alias") or name
                value = self.imported(source, name, self.key(name)) if source else self.name(name, Use.IMPORT)
                self.bind(outer, Kind.IMPORT, key=EXPORT + self.key(outer), value=value)
        elif source and "namespace_export" in words:
            name = words["namespace_export"].children[-1]
            self.bind(name, Kind.IMPORT, key=EXPORT + self.key(name), value=self._module(source))
            self.imported(source, source, WHOLE)
        elif source:
            self.imported(source, source, WHOLE)
            self.scopes[self.scope].wildcards.append(self._module(source))
        elif word := words.get("default") or words.get("="):
            self._export_value(word, word.type, last, self.scope)

    def _export_value(self, place: Node, name: str, value: Node, scope: ScopeId) -> ExprId:
        """Reads `export default value` or `exports.name = value`, and gives what is exported."""
        if value.type in ("identifier", "member_expression"):
            named = self.mark(self.read(value), Use.IMPORT)
            shown = "default" if name == WHOLE else name
            return self.defined(self.bind(place, Kind.IMPORT, key=EXPORT + name, scope=scope, name=shown, value=named))
        own = field(value, "name") if name in (WHOLE, "default") else None
        return self.defined(self.declare(own or place, value, key=EXPORT + name, scope=scope))

    # Functions

    def key(self, node: Node) -> str:
        """The name that a word or a quoted string gives."""
        if node.type != "string":
            return self.text(node)
        self.string_texts.append((node.start_byte + 1, node.end_byte - 1))
        return self.text(node)[1:-1]

    def modifiers(self, node: Node) -> int:
        flags = 0
        for each in node.children:
            flags |= _MODIFIERS.get(each.type, 0)
            if each.type == "private_property_identifier" or each.type == "accessibility_modifier":
                flags |= Flag.PRIVATE if self.text(each).startswith(("#", "private")) else 0
                flags |= Flag.PROTECTED if self.text(each) == "protected" else 0
        if not self._has_deprecations:
            return flags
        statement = node.parent if node.parent and node.parent.type == "export_statement" else node
        above = statement.prev_sibling
        return flags | (Flag.DEPRECATED if above and above.is_extra and "@deprecated" in self.text(above) else 0)

    def decorators(self, node: Node) -> tuple[ExprId, ...]:
        """Reads a declaration's decorators, and gives them with those that stood before its node."""
        before, self._decorators = self._decorators, []
        return (*before, *map(self.read_decorator, node.children_by_field_name("decorator")))

    def on_decorator(self, node: Node) -> None:
        before, self._decorators = self._decorators, []  # a class or an object in its arguments must not take them
        self._decorators = [*before, self.read_decorator(node)]

    @also("generator_function_declaration")
    def on_function_declaration(self, node: Node) -> None:
        name = part(node, "name")
        number = self.bind(name, Kind.FUNCTION)
        self.function(node, number, self._constructed(number))

    def _constructed(self, function: BindingId) -> ExprId:
        """What `this` is in a plain function: unknown, unless the function has a prototype and so is a constructor."""
        name = self.bindings[function].name
        has_prototype = name[:1].isupper() and f"{name}{PROTOTYPE}".encode() in self.source
        return self.add(Op.THIS, binding=self._class_of(function)) if has_prototype else UNKNOWN

    def _class_of(self, function: BindingId) -> BindingId:
        """The class that holds what is assigned to a function, or to its prototype."""
        binding = self.bindings[function]
        names = self.scopes[binding.scope].names
        if binding.name + PROTOTYPE not in names:
            names[binding.name + PROTOTYPE] = [self.next_binding]
            body = ScopeId(len(self.scopes))
            self.scopes.append(LexicalScope(binding.scope, self.next_binding, binding.at, binding.at, {}, []))
            self.bindings.append(Binding(binding.name, Kind.CLASS, NONE, binding.scope, body=body))
        return names[binding.name + PROTOTYPE][0]

    @also("function_expression generator_function")
    def on_arrow_function(self, node: Node) -> ExprId:
        number = self._bind_expression(node, Kind.FUNCTION)
        self.function(node, number, UNKNOWN)
        return self.defined(number)

    def _bind_expression(self, node: Node, kind: Kind) -> BindingId:
        """A function or a class that is an expression may have a name, which is not seen around it."""
        return self.bind(name, kind, key=" ") if (name := field(node, "name")) else self.bind(node, kind, name="")

    def function(self, node: Node, number: BindingId, this: ExprId) -> None:
        """Reads the signature and body of a function that is already bound."""
        binding, body = self.bindings[number], field(node, "body")
        binding.flags |= self.modifiers(node)
        outer = self.receiver, self.hoisted_to
        with self.inside(node, number):
            self.hoisted_to = self.scope
            if node.type not in ("arrow_function", "function_type"):
                self.receiver = this
            if node.type == "function_expression" and (own := field(node, "name")):
                self.scopes[self.scope].names[self.text(own)] = [number]
            binding.type_parameters = self.type_parameters(node)
            lone = field(node, "parameter")
            written = [lone] if lone else parts(field(node, "parameters"))
            binding.parameters = tuple(it for each in written if (it := self.parameter(each)) != NONE)
            self._documented(node, number)
            if body and body.type == "statement_block":
                self.read_children(body)
            elif body:
                self.returned.append(self.read(body))
            results = self.returned
            self._wrap_result(node, number)
            self.result_type(node, number)
            self._convert_results(node, binding, results)
        self.receiver, self.hoisted_to = outer

    def _convert_results(self, node: Node, function: Binding, results: list[ExprId]) -> None:
        """What an async function returns goes to the type argument of its promise, unless it is a promise too."""
        if function.type == NONE or function.has(Flag.TYPE_GUARD) or child(node, "*"):
            return
        type_ = self.exprs[function.type]
        if not function.has(Flag.ASYNC):
            self.conversions += [(function.type, each) for each in results if each > NOTHING]
        elif type_.op is Op.INDEX and self.exprs[type_.of].name == "Promise":
            literals = (each for each in results if self.exprs[each].op in (Op.RECORD, Op.LIST, Op.STRING))
            self.conversions += [(type_.args[0], each) for each in literals]

    def _documented(self, node: Node, number: BindingId) -> None:
        """Takes the plain types of the JSDoc above a function: `Till`, `?Till`, `Till[]`, `Promise<Till>`."""
        line_start = self.source.rfind(b"\n", max(node.start_byte - _LONGEST_HEAD, 0), node.start_byte)
        follows_comment = line_start >= 0 and b"*/" in self.source[max(line_start - 3, 0) : line_start]
        if not follows_comment or b"(" in self.source[line_start : node.start_byte]:
            return
        function, names = self.bindings[number], self.scopes[self.scope].names
        for tag in _JSDOC.finditer(self.source, self.source.rfind(b"/*", 0, line_start), line_start):
            kind, wrapper, name, brackets, parameter = (each.decode() for each in tag.groups(b""))
            type_ = self.add(Op.NAME, name=name.capitalize() if name in ("string", "number") else name)
            self.exprs[type_].use = Use.TYPE
            for each in filter(None, [brackets and "Array", wrapper]):
                type_ = self.builtin(each, type_)
            described = [self.bindings[it] for it in names.get(parameter, ())] if kind == "param" else [function]
            for typed in described:
                typed.type = type_ if typed.type == NONE else typed.type

    def _wrap_result(self, node: Node, number: BindingId) -> None:
        if child(node, "*"):
            self.returned = [self.container("Iterable", [self.either(self.returned)])]
        elif self.bindings[number].has(Flag.ASYNC):
            self.returned = [self.container("Promise", [self.add(Op.AWAIT, self.either(self.returned))])]
        elif child(node, "set"):
            self.returned = [NOTHING]
            self.flag(number, Flag.SIGNATURE)

    def type_parameters(self, node: Node) -> tuple[BindingId, ...]:
        return ()

    def result_type(self, node: Node, number: BindingId) -> None:
        pass

    def parameter(self, node: Node) -> BindingId:
        """Nothing says which arguments JavaScript needs, so each is optional."""
        if node.type == "assignment_pattern":
            default = self.read_field(node, "right")
            return self.bind_parameter(part(node, "left"), Flag.OPTIONAL, extent=node, initializer=default)
        return self.bind_parameter(node, Flag.OPTIONAL, extent=node)

    def bind_parameter(self, pattern: Node, flags: int, **fields: Any) -> BindingId:
        if pattern.type == "rest_pattern":
            pattern, flags = parts(pattern)[0], flags | Flag.REST
        if pattern.type in _NAMES:
            return self.bind(pattern, Kind.VARIABLE, flags=flags, **fields)
        number = self.bind(pattern, Kind.VARIABLE, name="", flags=flags, **fields)
        self._pattern(pattern, self.defined(number), self.scope)
        return number

    def on_return_statement(self, node: Node) -> None:
        self.returned.append(self.read_result(node))

    def on_yield_expression(self, node: Node) -> None:
        value = self.read_result(node)
        self.returned.append(self.item_of(value) if node.child_count == 3 else value)

    def expect(self, value: ExprId, expected: ExprId) -> None:
        """Gives the parameters of a function, or of those in an object literal, the types that its place asks for."""
        expr = self.exprs[self.plain(value)]
        expr = self.exprs[expr.of] if expr.op is Op.INSTANCE else expr
        if expr.op is Op.DEFINED:
            self._expect_of(expr.binding, expected)

    def _expect_of(self, number: BindingId, expected: ExprId) -> None:
        binding = self.bindings[number]
        if number in self._expected:
            return
        self._expected.add(number)
        if binding.kind is Kind.VARIABLE:
            self.expect(binding.value, expected)
        may_give_literal = self.exprs[self.plain(binding.value)].op in (Op.DEFINED, Op.INSTANCE)
        if binding.kind is Kind.FUNCTION and binding.type == NONE and may_give_literal:
            self.expect(binding.value, self.add(Op.CALL, expected))
        for position, each in enumerate(self.bindings[it] for it in binding.parameters):
            if each.type == NONE and each.value == UNKNOWN and not each.has(Flag.REST):
                each.value = self.add(Op.OWN, expected, name=PARAMETER, position=position)
        if not self._is_literal(number):
            return
        for name, (member, *_) in self.scopes[binding.body].names.items():
            if self.bindings[member].parameters or self._literal_of(self.bindings[member].value) != NONE:
                self._expect_of(member, self.add(Op.MEMBER, expected, name=name))

    # Classes and objects

    def on_class_declaration(self, node: Node) -> None:
        self.class_(node, self.bind(part(node, "name"), Kind.CLASS))

    def on_class(self, node: Node) -> ExprId:
        number = self._bind_expression(node, Kind.CLASS)
        self.class_(node, number)
        return self.defined(number)

    def class_(self, node: Node, number: BindingId) -> None:
        binding = self.bindings[number]
        binding.flags |= self.modifiers(node)
        binding.decorators = self.decorators(node)
        with self.inside(node):
            if node.type == "class" and (own := field(node, "name")):
                self.scopes[self.scope].names[self.text(own)] = [number]
            binding.type_parameters = self.type_parameters(node)
            binding.supertypes = tuple(self.mark(each, Use.SUPERTYPE) for each in self.supertypes(node))
            with self.inside(part(node, "body"), number):
                self.read_children(part(node, "body"))

    def supertypes(self, node: Node) -> Iterator[ExprId]:
        return (self.read(parts(each)[0]) for each in parts(node) if each.type == "class_heritage")

    def _this_of(self, member: Node) -> ExprId:
        this = self.add(Op.THIS, binding=self.scopes[self.scope].binding)
        return self.add(Op.TYPE_OF, this) if child(member, "static") else this

    def on_method_definition(self, node: Node) -> ExprId:
        name = part(node, "name")
        if name.type == "computed_property_name":
            self.read(name)
        number = self.bind(name, Kind.FUNCTION, name=self.key(name), decorators=self.decorators(node))
        self.function(node, number, self._this_of(node))
        if self.text(name) in ("[Symbol.iterator]", "[Symbol.asyncIterator]"):
            item = self.item_of(self.add(Op.CALL, self.defined(number)))
            self.bind(name, Kind.VARIABLE, key=_ITEM, name="", value=item)
        return self.defined(number)

    def on_field_definition(self, node: Node) -> None:
        decorators = self.decorators(node)
        name = field(node, "name") or part(node, "property")
        outer, self.receiver = self.receiver, self._this_of(node)
        value, type_ = field(node, "value"), field(node, "type")
        member = self.bindings[self.declare(name, value, type_, this=self.receiver, decorators=decorators)]
        member.flags |= self.modifiers(node)
        if self.exprs[member.value].op in (Op.NAME, Op.MEMBER):
            member.value = self.copy_of(member.value)
        self.receiver = outer

    def on_class_static_block(self, node: Node) -> None:
        outer, self.receiver = self.receiver, self._this_of(node)
        self.read_children(node)
        self.receiver = outer

    def on_object(self, node: Node) -> ExprId:
        number = self.bind(node, Kind.CLASS, name="")
        with self.inside(node, number):
            fields = [self._field(each, self.bindings[number]) for each in parts(node)]
        return self.record(node, fields, self.add(Op.INSTANCE, self.defined(number)))

    def _field(self, node: Node, literal: Binding) -> ExprId:
        """Binds a part of an object literal as a member of its class."""
        if node.type == "spread_element":
            for earlier in self.scopes[self.scope].names.values():
                self.flag(earlier[-1], Flag.ASSIGNED)
            spread = self.read(node)
            literal.supertypes = (self.add(Op.TYPE_OF, self.exprs[spread].of), *literal.supertypes)
            return spread
        key = field(node, "key") or field(node, "name") or node
        if node.type == "shorthand_property_identifier":
            value = self.name(node)
            self.bind(node, Kind.IMPORT, value=value, extent=node)
        elif node.type == "pair":
            written = part(node, "value")
            this = self._this_of(node) if written.type in _FUNCTIONS else UNKNOWN
            member = self.declare(key, written, this=this, extent=node)
            is_variable = self.bindings[member].kind is Kind.VARIABLE
            value = self.bindings[member].value if is_variable else self.defined(member)
        else:
            value = self.read(node)
        return self.keyword(node, "" if key.type == "computed_property_name" else self.key(key), value)

    def _is_literal(self, number: BindingId) -> bool:
        return self.bindings[number].kind is Kind.CLASS and not self.bindings[number].name

    def _literal_of(self, value: ExprId) -> BindingId:
        """The class of the object literal that an expression is, or NO_BINDING."""
        value = self.plain(value)
        made = self.exprs[self.exprs[value].of]
        is_made = self.exprs[value].op is Op.INSTANCE and made.op is Op.DEFINED
        return made.binding if is_made and self._is_literal(made.binding) else NO_BINDING

    def on_this(self, node: Node) -> ExprId:
        return self.narrow(node, self.receiver)

    def on_super(self, node: Node) -> ExprId:
        this = self.exprs[self.receiver]
        if this.op is Op.TYPE_OF:
            return self.add(Op.TYPE_OF, self.add(Op.SUPER, binding=self.exprs[this.of].binding))
        return self.add(Op.SUPER, binding=this.binding) if this.op is Op.THIS else UNKNOWN

    # Variables

    def declare(
        self,
        name: Node,
        value: Node | None,
        type_: Node | None = None,
        *,
        this: ExprId = UNKNOWN,
        key: str = "",
        **fields: Any,
    ) -> BindingId:
        """Binds a variable or a member. One that is set to a function or a class is that function or class."""
        if name.type == "computed_property_name":
            self.read(name)
        written = value or (parts(type_)[0] if type_ else None)
        is_function, is_class = bool(written and written.type in _FUNCTIONS), bool(value and value.type == "class")
        kind = Kind.FUNCTION if is_function else Kind.CLASS if is_class else Kind.VARIABLE
        number = self.bind(name, kind, key=key, name=self.key(name), **fields)
        binding = self.bindings[number]
        if written and is_function:
            self.function(written, number, this or self._constructed(number))
        elif value and is_class:
            self.class_(value, number)
        elif value and value.type == "array" and not parts(value):
            binding.value = self.listed(value, (), self.container("Array", [UNKNOWN]))
        else:
            binding.value = self.read(value) if value else NOTHING
        if kind is Kind.VARIABLE:
            self.initialize(number, binding.value, value)
        if type_ and (value or not is_function):
            declared = self.read_type(type_)
            if kind is Kind.VARIABLE:
                binding.type = declared
                self.convert(declared, binding.value, value)
                self.expect(binding.value, self.add(Op.INSTANCE, declared))
            else:
                self._expect_of(number, self.add(Op.INSTANCE, declared))
                self.flag(number, Flag.DECORATED)  # its calls are held to that type, and not to its own parameters
                self.convert(declared, self.defined(number), value if is_function else None)
        return number

    @also("variable_declaration")
    def on_lexical_declaration(self, node: Node) -> None:
        scope = self.hoisted_to if node.type == "variable_declaration" else self.scope
        for each in parts(node):
            name, value, type_ = part(each, "name"), field(each, "value"), field(each, "type")
            is_import = bool(value and not type_ and _REQUIRE.match(self.source, value.start_byte, value.end_byte))
            if name.type in _NAMES and not is_import:
                extent = node if node.named_child_count == 1 else each
                self.flag(self.declare(name, value, type_, scope=scope, extent=extent), self.modifiers(node))
                continue
            given = self.read(value)
            given = self.add(Op.INSTANCE, self.read_type(type_)) if type_ else given
            self._pattern(name, given, scope, Kind.IMPORT if is_import else Kind.VARIABLE)

    def _pattern(self, node: Node, value: ExprId, scope: ScopeId, kind: Kind = Kind.VARIABLE) -> None:
        """Binds each name of a pattern in a scope. With NO_SCOPE for a scope, it assigns to what is already there."""
        if node.type in ("assignment_pattern", "object_assignment_pattern"):
            self.read_field(node, "right")
            self._pattern(part(node, "left"), value, scope, kind)
        elif node.type == "array_pattern":
            position = 0
            for each in node.children:
                position += each.type == ","
                if each.type == "rest_pattern":
                    self._pattern(parts(each)[0], self.container("Array", [self.item_of(value)]), scope)
                elif each.is_named and not each.is_extra:
                    self._pattern(each, self.add(Op.PART, value, position=position), scope)
        elif node.type == "object_pattern":
            for each in parts(node):
                if each.type == "rest_pattern":
                    self._pattern(parts(each)[0], self.copy_of(value), scope)
                    continue
                key = field(each, "key") or field(each, "left") or each
                is_computed = key.type == "computed_property_name"
                taken = self.read(key) if is_computed else self.member(value, key, self.key(key))
                self._pattern(field(each, "value") or each, taken, scope, kind)
        elif scope != NONE:
            self.bind(node, kind, scope=scope, value=self.mark(value, Use.IMPORT) if kind is Kind.IMPORT else value)
        elif node.type in _NAMES:
            self.name(node, Use.WRITE)
            self.narrowed.pop(self.text(node), None)
            self._widen(self._bound(self.text(node)), value)
        else:
            self.mark(self.read(node), Use.WRITE)

    def _bound(self, name: str) -> BindingId:
        """Finds the binding of a name, if the text has come to it already, and otherwise gives NO_BINDING."""
        scope = self.scope
        while scope != NONE:
            around = self.scopes[scope]
            is_class = around.binding != NONE and self.bindings[around.binding].kind is Kind.CLASS
            if name in around.names and not is_class:
                return around.names[name][-1]
            scope = around.parent
        return NO_BINDING

    def _widen(self, number: BindingId, value: ExprId) -> None:
        """Adds a value to those that a variable may have. `query = query.where(…)` is taken to keep its type."""
        root = self.exprs[value]
        while root.op in (Op.CALL, Op.MEMBER, Op.AWAIT, Op.NARROWED):
            root = self.exprs[root.of]
        if number != NONE and (binding := self.bindings[number]).kind is Kind.VARIABLE:
            if binding.type != NONE:
                self.expect(value, self.add(Op.INSTANCE, binding.type))
                if self.exprs[value].start != NONE:
                    self.conversions.append((binding.type, value))
            elif root.op is not Op.NAME or root.name != binding.name:
                binding.value = self.either([binding.value, value])

    def on_assignment_expression(self, node: Node) -> ExprId:
        left, right = part(node, "left"), part(node, "right")
        if left.type != "member_expression":
            value = self.read(right)
            self._pattern(left, value, NO_SCOPE)
            return value
        owner, name = self.text(part(left, "object")), part(left, "property")
        if self.text(left) == "module.exports":
            return self._export_value(name, WHOLE, right, TOP)
        if owner in ("exports", "module.exports") and not self.text(right).endswith("void 0"):
            return self._export_value(name, self.text(name), right, TOP)
        holder = self._holder(owner)
        if holder != NONE and self.text(name) not in self.scopes[self.bindings[holder].body].names:
            this = self.add(Op.THIS, binding=holder)
            number = self.declare(name, right, this=this, scope=self.bindings[holder].body)
            self.flag(number, Flag.ASSIGNED)
            self.mark(self.read(left), Use.WRITE)
            return self.defined(number)
        written, value = self.mark(self.read(left), Use.WRITE), self.read(right)
        self.expect(value, written)
        self.convert(self.add(Op.TYPE_OF, written), value, right)
        if holder != NONE:
            self._widen(self.scopes[self.bindings[holder].body].names[self.text(name)][-1], value)
        return value

    def _holder(self, owner: str) -> BindingId:
        """The class or literal that gains a member by an assignment to `owner.name`, or NO_BINDING."""
        if owner == "this":
            return self.exprs[self.receiver].binding if self.exprs[self.receiver].op is Op.THIS else NO_BINDING
        number = self._bound(owner.removesuffix(PROTOTYPE))
        if number == NONE or (binding := self.bindings[number]).kind is Kind.IMPORT:
            return NO_BINDING
        if binding.kind is Kind.FUNCTION:
            return self._class_of(number)
        if binding.kind is Kind.CLASS:
            return number if binding.body != NONE else NO_BINDING
        value = self.exprs[binding.value]
        if value.op is Op.DEFINED:  # `const app = module.exports = {}`
            binding = self.bindings[value.binding]
        return self._literal_of(binding.value) if binding.type == NONE else NO_BINDING

    def on_augmented_assignment_expression(self, node: Node) -> ExprId:
        if self.text(part(node, "operator")) in ("??=", "||=") and part(node, "left").type == "identifier":
            return self.on_assignment_expression(node)
        written = self.mark(self.read_field(node, "left"), Use.WRITE)
        self.read_field(node, "right")
        return written

    # Statements

    def on_switch_statement(self, node: Node) -> None:
        outer, self._switched = self._switched, self.read_field(node, "value")
        self.read_field(node, "body")
        self._switched = outer

    def on_switch_case(self, node: Node) -> None:
        with self.branch(node):
            label, *statements = parts(node)
            self._compare(self._switched, self.read(label), label)
            for each in statements:
                self.read(each)

    def _compare(self, subject: ExprId, other: ExprId, node: Node) -> None:
        """A string that a variable is compared with must be one that its type allows."""
        if self.exprs[other].op is Op.STRING and self.exprs[subject].at != NONE:
            self.convert(self.add(Op.TYPE_OF, subject), other, node)

    def item_of(self, iterable: ExprId) -> ExprId:
        return self.copy_of(self.add(Op.MEMBER, iterable, name=_ITEM))

    def on_for_in_statement(self, node: Node) -> None:
        right, kind = self.read_field(node, "right"), self.text(field(node, "kind"))
        item = self.item_of(right) if self.text(part(node, "operator")) == "of" else self.literal("String")
        with self.inside(node):
            scope = {"": NO_SCOPE, "var": self.hoisted_to}.get(kind, self.scope)
            if node.children[1].type == "await":
                item = self.add(Op.AWAIT, item)
            self._pattern(part(node, "left"), item, scope)
            self.read_field(node, "body")

    def on_catch_clause(self, node: Node) -> None:
        with self.inside(node):
            if caught := field(node, "parameter"):
                self._pattern(caught, UNKNOWN, self.scope)
            self.read_field(node, "body")

    @also("ternary_expression")
    def on_if_statement(self, node: Node) -> ExprId:
        test, body, other = part(node, "condition"), part(node, "consequence"), field(node, "alternative")
        self.read(test)
        with self.learning(self._shown_by(test, True)):
            chosen = self.read(body)
        with self.learning(otherwise := self._shown_by(test, False)):
            second = self.read(other)
        if otherwise and (body.type in _EXITS or any(each.type in _EXITS for each in parts(body))):
            self.narrowed = self.narrowed | otherwise
        return self.either([chosen, second])

    def _shown_by(self, test: Node, outcome: bool) -> dict[str, ExprId]:
        """What `instanceof` and type guards have shown, if the test came out so."""
        if test.type == "parenthesized_expression":
            return self._shown_by(parts(test)[0], outcome)
        if test.type == "unary_expression" and test.children[0].type == "!":
            return self._shown_by(parts(test)[0], not outcome)
        if outcome and test.id in self._callees and (tested := parts(part(test, "arguments"))):
            before = self.narrowed.get(self.text(tested[0]), NOTHING)
            return {self.text(tested[0]): self.add(Op.OWN, self._callees[test.id], [before], GUARDED)}
        return self._tested.get((test.id, outcome), {})

    def on_binary_expression(self, node: Node) -> ExprId:
        left, right, operator = part(node, "left"), part(node, "right"), part(node, "operator").type
        first = self.read(left)
        if operator not in ("&&", "||", "??"):
            second = self.read(right)
            if operator in ("==", "===", "!=", "!=="):
                self._compare(first, second, right)
            elif operator == "instanceof":
                self._tested[node.id, True] = {self.text(left): self.add(Op.INSTANCE, second)}
            elif operator == "+":
                return self.joined(node, first, second, self.literal("String"))
            return self.literal("Number")
        is_and = operator == "&&"
        with self.learning(shown := self._shown_by(left, is_and)):
            second = self.read(right)
        self._tested[node.id, is_and] = shown | self._shown_by(right, is_and)
        one, other = self._shown_by(left, not is_and), self._shown_by(right, not is_and)
        self._tested[node.id, not is_and] = {it: self.either([one[it], other[it]]) for it in one if it in other}
        return second if is_and else self.either([first, second])

    # Expressions

    def on_identifier(self, node: Node) -> ExprId:
        if self.text(node) == "exports" and self._bound("exports") == NONE:
            return self.add(Op.MODULE)
        return self.narrow(node, self.name(node))

    def on_member_expression(self, node: Node) -> ExprId:
        if self.text(node) == "module.exports":
            return self.add(Op.MODULE)
        owner, name = part(node, "object"), part(node, "property")
        of = self.read(owner)
        if self.source.startswith(b"import(", owner.start_byte) and self.text(name) not in ("then", "catch", "finally"):
            of = self.add(Op.AWAIT, of)  # as a type, `import("till")` is the module
        return self.narrow(node, self.member(of, name))

    def on_subscript_expression(self, node: Node) -> ExprId:
        of, index = self.read_field(node, "object"), part(node, "index")
        if index.type == "string" and len(parts(index)) == 1:
            return self.member(of, parts(index)[0], self.key(index))
        self.read(index)
        return self.add(Op.PART, of, position=self.position(index))

    def position(self, index: Node) -> int:
        text = self.text(index)
        return int(text) if len(text) == 1 and "0" <= text <= "9" else NONE

    def on_await_expression(self, node: Node) -> ExprId:
        return self.add(Op.AWAIT, self.read(parts(node)[0]))

    def on_regex(self, node: Node) -> ExprId:
        self.on_jsx_text(node)
        return self.literal("RegExp")

    def on_array(self, node: Node) -> ExprId:
        items = self.read_parts(node)
        values = [*map(self.plain, items)]
        flat = [self.item_of(self.exprs[it].of) if self.exprs[it].op is Op.SPREAD else it for it in values]
        if flat == values and 1 < len(items) <= _MOST_ITEMS:
            return self.listed(node, items, self.container("tuple", values))
        return self.listed(node, items, self.container("Array", [self.either(flat)]))

    def on_call_expression(self, node: Node) -> ExprId:
        function, written = part(node, "function"), part(node, "arguments")
        nodes = parts(written) if written.type == "arguments" else [written]
        if function.type in ("import", "identifier") and nodes and nodes[0].type == "string":
            if function.type == "import":
                return self.container("Promise", [self._module(nodes[0])])
            if self.text(function) == "require":
                return self.imported(nodes[0], nodes[0], WHOLE)
        if self.text(function) == "Object.create":
            number, bases = self.bind(node, Kind.CLASS, name=""), [self.read(each) for each in nodes]
            with self.inside(node, number):
                self.call(self.read(function), bases, node)
            self.bindings[number].supertypes = tuple(self.add(Op.TYPE_OF, each) for each in bases)
            return self.add(Op.INSTANCE, self.defined(number))
        # With type arguments, the grammar takes `await f<T>()` for a call of `await f`.
        prefix = function.type if function.type in ("await_expression", "unary_expression") else ""
        callee = self.read(parts(function)[0] if prefix else function)
        if function.type == "super":
            callee = self.member(callee, function, "constructor")
        call = self._call(callee, nodes, node, Op.CALL)
        self._callees[node.id] = callee
        return self.add(Op.AWAIT, call) if prefix else call

    def on_new_expression(self, node: Node) -> ExprId:
        return self._call(self.read_field(node, "constructor"), parts(field(node, "arguments")), node, Op.NEW)

    def _call(self, callee: ExprId, nodes: list[Node], node: Node, op: Op) -> ExprId:
        args = [*map(self.read_argument, nodes)]
        call = self.call(self.with_type_arguments(callee, field(node, "type_arguments")), args, node, op)
        for each, argument in zip(nodes, args, strict=True):
            if each.type == "object":
                self.expect(argument, self.add(Op.OWN, call, [argument], ARGUMENT))
        return call

    @also("jsx_self_closing_element jsx_opening_element")
    def on_jsx_element(self, node: Node) -> None:
        """A component's element is a call of it, whose one argument is the record of its attributes and children."""
        tag = field(node, "open_tag") or node
        name = field(tag, "name")
        props = self.record(tag, ())
        expected = UNKNOWN
        if name and (name.type == "member_expression" or not self.text(name)[0].islower()):
            call = self.call(self.with_type_arguments(self.read(name), field(tag, "type_arguments")), [props], tag)
            self.exprs[props].call = call
            expected = self.add(Op.OWN, call, [props], ARGUMENT)
        fields = [self._attribute(each, expected) for each in tag.children_by_field_name("attribute")]
        children = parts(node)[1:-1] if tag is not node else []
        if children:
            fields.append(self.keyword(children[0], "children", self.listed(node, [*map(self.read, children)])))
        self.exprs[props].args = tuple(fields)

    def _attribute(self, node: Node, expected: ExprId) -> ExprId:
        if node.type != "jsx_attribute":
            return self.read(node)
        key, *written = parts(node)
        value = self.read(written[0]) if written else self.literal("Boolean")
        if expected and self.exprs[value].op is Op.DEFINED:
            self.expect(value, self.add(Op.MEMBER, expected, name=self.text(key)))
        return self.keyword(node, self.text(key), value)

    def on_jsx_text(self, node: Node) -> None:
        self.string_texts.append((node.start_byte, node.end_byte))
