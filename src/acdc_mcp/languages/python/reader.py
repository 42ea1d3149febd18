"""The facts of a Python text.

`self` is bound to the instance and is left out of a method's parameters, and `self.x = …` binds `x` in the class. The
special forms of `typing` are known by their names, so that they need no import to be followed.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from msgspec.structs import replace
from tree_sitter import Node, Parser, Range

from acdc_mcp.facts.model import (
    HOLE,
    NO_BINDING,
    NO_EXPR,
    NONE,
    NOTHING,
    TOP,
    UNKNOWN,
    Binding,
    BindingId,
    Expr,
    ExprId,
    Flag,
    Guard,
    GuardKind,
    Kind,
    Op,
    ScopeId,
    Use,
)
from acdc_mcp.facts.reader import Reader, also, child, field, part, parts
from acdc_mcp.languages.python import PYTHON
from acdc_mcp.syntax.grammars import parser_language

DECORATORS: dict[str, int] = {
    "staticmethod": Flag.STATIC,
    "classmethod": Flag.CLASS_METHOD,
    "abc.abstractmethod": Flag.ABSTRACT,
    "abc.abstractproperty": Flag.ABSTRACT | Flag.GETTER,
    "dataclasses.dataclass": Flag.HAS_FIELD_PARAMETERS,
    **dict.fromkeys(("property", "functools.cached_property"), Flag.GETTER),
    **dict.fromkeys(("typing.overload", "typing_extensions.overload"), Flag.SIGNATURE),
    **dict.fromkeys(("typing.override", "typing_extensions.override"), Flag.OVERRIDE),
    **dict.fromkeys(("warnings.deprecated", "typing_extensions.deprecated"), Flag.DEPRECATED),
    **dict.fromkeys(("typing.final", "typing_extensions.final", "abc.ABCMeta", "functools.total_ordering"), 0),
    **dict.fromkeys(("functools.cache", "functools.lru_cache"), 0),
    **dict.fromkeys(("contextlib.contextmanager", "contextlib.asynccontextmanager"), 0),
}
"""The standard library's decorators and metaclasses that keep a signature, by their qualified names."""
_BY_LAST_NAME = {name.rpartition(".")[2]: flags for name, flags in DECORATORS.items()}
_WRAPPERS = frozenset({"Annotated", "ClassVar", "Final", "InitVar", "NotRequired", "ReadOnly", "Required"})
_SEQUENCES = frozenset({"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"})
_EXITS = frozenset({"return_statement", "raise_statement", "continue_statement", "break_statement"})
_OPERATORS = {"+": "__add__", "-": "__sub__", "*": "__mul__", "/": "__truediv__", "&": "__and__", "|": "__or__"}
_GUARDS = {
    GuardKind.IMPORT: {"ImportError", "ModuleNotFoundError", "Exception", "BaseException"},
    GuardKind.MISUSE: {"TypeError", "AttributeError"},
}
"""The errors that make a guard when they are caught."""
_EXPECTS_ERRORS = re.compile(r"suppress|raises|assertRaises\w*")
_TESTS = frozenset({"comparison_operator", "boolean_operator", "not_operator"})
_PERCENT_FIELD = re.compile(r"%(?:\(\w+\))?[-+#0-9.]*[sdrfix]")
_MOST_ITEMS = 8


class PythonReader(Reader):
    wrappers = "parenthesized_expression type"
    nulls = "none"
    writes = "augmented_assignment"
    ignored = "future_import_statement"
    literals = {"integer": "int", "float": "float", "true": "bool", "false": "bool"}  # noqa: RUF012
    string_type = "str"
    comment_start = re.compile(rb"#")

    def __init__(self, text: bytes) -> None:
        super().__init__(text)
        self._is_in_type = False
        self._instances: dict[str, BindingId] = {}
        """The names that stand for `self` or `cls` here, with their classes."""
        self._outer_names: dict[tuple[ScopeId, str], ScopeId] = {}
        """What a scope declares `global` or `nonlocal`, with the scope that binds it."""
        self._yielded: list[ExprId] = []
        self._tested: dict[tuple[int, bool], dict[str, ExprId]] = {}
        """What each test shows, by its node and its outcome."""

    # Imports

    def on_import_statement(self, node: Node) -> None:
        for each in node.children_by_field_name("name"):
            dotted = field(each, "name") or each
            first, *rest = parts(dotted)
            module = self.add(Op.MODULE, name=self.text(first))
            if alias := field(each, "alias"):
                module = self.add(Op.MODULE, name=self.text(dotted)) if rest else module
            self._bind(alias or first, Kind.IMPORT, node, value=module)
            self._note_module_path(dotted, "")

    def on_import_from_statement(self, node: Node) -> None:
        path = part(node, "module_name")
        module = self.add(Op.MODULE, name="".join(self.text(path).split()))
        is_relative = path.type == "relative_import"
        dotted, dots = (parts(path)[-1], self.text(parts(path)[0])) if is_relative else (path, "")
        self._note_module_path(dotted, dots)
        if child(node, "wildcard_import"):
            self.scopes[self.scope].wildcards.append(module)
        for each in node.children_by_field_name("name"):
            imported = self.member(module, field(each, "name") or each, use=Use.IMPORT)
            self._bind(field(each, "alias") or each, Kind.IMPORT, node, value=imported)

    def _note_module_path(self, dotted: Node, dots: str) -> None:
        """Each part of `a.b.c` is a reference to a module."""
        names = parts(dotted)
        for count, name in enumerate(names, 1):
            self.module(name, dots + ".".join(map(self.text, names[:count])))

    def on_try_statement(self, node: Node) -> None:
        first, (body, *clauses) = self.next_binding, parts(node)
        self.read(body)
        last, caught = self.next_binding, set()
        for clause in clauses:
            if clause.type == "except_clause" and not self._gives_up(parts(clause)[-1]):
                caught |= self._errors_in(parts(clause)[:-1]) or {"BaseException"}
            self.read(clause)
        self._note_caught(caught, body, self.bindings[first:last])
        if caught & _GUARDS[GuardKind.IMPORT] and any(each.kind is Kind.IMPORT for each in self.bindings[first:last]):
            self._note_version_flags(first)
        if caught & _GUARDS[GuardKind.MISUSE]:  # the handler holds the way that another version needs
            self.guards.append(Guard(GuardKind.MISUSE, body.end_byte, node.end_byte))

    def _gives_up(self, handler: Node) -> bool:
        """Whether a handler ends by raising an error or by ending the program."""
        last = self.text(parts(handler)[-1]) if parts(handler) else ""
        return re.match(r"raise\b|(?:sys\.|os\._)?exit\(", last) is not None

    def _errors_in(self, nodes: list[Node]) -> set[str]:
        return {word for each in nodes for word in re.findall(r"\w+", self.text(each))}

    def _note_caught(self, errors: set[str], body: Node, bound: list[Binding]) -> None:
        """An import whose failure is caught is optional."""
        for kind, names in _GUARDS.items():
            if errors & names:
                self.guard(kind, body)
        if errors & _GUARDS[GuardKind.IMPORT]:
            for each in bound:
                if each.kind is Kind.IMPORT:
                    each.flags |= Flag.OPTIONAL

    def _note_version_flags(self, first: int) -> None:
        """A boolean that is set since binding `first`, under a test of a version, carries the test's outcome."""
        for each in self.bindings[first:]:
            if each.kind is Kind.VARIABLE and each.value == self._literals.get("bool"):
                each.flags |= Flag.VERSION_TEST

    def _tests_version(self, first: int) -> bool:
        """Whether the expressions since `first` ask which version of some package is installed."""
        for expr in self.exprs[first:]:
            if expr.op is Op.NAME:
                binding = self.visible(expr.name)
                if expr.name == "hasattr" or (binding and binding.has(Flag.VERSION_TEST)):
                    return True
            is_version = expr.at != NONE and "version" in expr.name.lower()
            if is_version and self._import_under(expr) and not self._imported_as(expr).startswith("sys."):
                return True
        return False

    def _import_under(self, expr: Expr) -> Binding | None:
        """The import that binds `a`, for the expression `a.b.c`."""
        while expr.op is Op.MEMBER:
            expr = self.exprs[expr.of]
        binding = self.visible(expr.name) if expr.op is Op.NAME else None
        return binding if binding and binding.kind is Kind.IMPORT else None

    def _read_condition(self, condition: Node, start: int, end: int) -> bool:
        """Reads the test that decides whether a stretch runs, and says whether it is a test of a version."""
        first = len(self.exprs)
        self.read(condition)
        if self._tests_version(first):
            self.guards.append(Guard(GuardKind.VERSION, start, end))
            return True
        last = self.exprs[-1]
        if len(self.exprs) > first and last.at != NONE and self._import_under(last):
            self.guards.append(Guard(GuardKind.FLAG, start, end, ExprId(len(self.exprs) - 1)))
        return False

    # Definitions

    def _bind(self, name: Node, kind: Kind, statement: Node, value: ExprId = UNKNOWN, flags: int = 0) -> BindingId:
        scope = self._outer_names.get((self.scope, self.text(name)), self.scope)
        until = self.block_end if scope == self.scope else 0
        return self.bind(name, kind, scope=scope, value=value, flags=flags, since=statement.end_byte, until=until)

    def on_global_statement(self, node: Node) -> None:
        self._outer_names |= {(self.scope, self.text(name)): TOP for name in parts(node)}

    def on_nonlocal_statement(self, node: Node) -> None:
        for name in map(self.text, parts(node)):
            scope = self.scopes[self.scope].parent
            while scope > TOP and name not in self.scopes[scope].names:
                scope = self.scopes[scope].parent
            self._outer_names[self.scope, name] = max(scope, TOP)

    def on_decorated_definition(self, node: Node) -> None:
        definition, flags = part(node, "definition"), 0
        decorators = tuple(self.read_decorator(each) for each in node.named_children if each.type == "decorator")
        for each in decorators:
            flags |= self._flags_of_decorator(self.exprs[self.exprs[each].of])
        number = self.next_binding
        if definition.type == "class_definition":
            self.on_class_definition(definition, flags)
        else:
            self.on_function_definition(definition, flags)
        self.bindings[number].decorators = decorators + self.bindings[number].decorators

    def _flags_of_decorator(self, reference: Expr) -> int:
        """One from another module may be a standard one that is passed on, so its last name is taken as a hint."""
        if (flags := DECORATORS.get(self._imported_as(reference))) is not None:
            return flags
        if reference.op is Op.MEMBER and reference.name in ("setter", "deleter"):
            return Flag.SIGNATURE | Flag.GETTER
        if reference.name.lower().endswith("property"):
            return Flag.DECORATED | Flag.GETTER
        is_defined_here = self.visible(reference.name) and not self._import_under(reference)
        return Flag.DECORATED | (0 if is_defined_here else _BY_LAST_NAME.get(reference.name, 0))

    def _imported_as(self, expr: Expr) -> str:
        """Spells a reference as the imports so far do. A built-in stands for itself, and an own name for nothing."""
        if expr.op is Op.MEMBER:
            return f"{self._imported_as(self.exprs[expr.of])}.{expr.name}"
        if expr.op is Op.NAME and (binding := self.visible(expr.name)):
            return self._imported_as(self.exprs[binding.value]) if binding.kind is Kind.IMPORT else ""
        return expr.name

    def on_class_definition(self, node: Node, flags: int = 0) -> None:
        number = self._bind(part(node, "name"), Kind.CLASS, node, flags=flags)
        binding = self.bindings[number]
        with self.inside(node):
            binding.type_parameters = self._type_parameters(field(node, "type_parameters"))
            for each in parts(field(node, "superclasses")):
                if each.type == "keyword_argument":
                    self._class_keyword(binding, each)
                    continue
                binding.supertypes += (self.mark(self._type(each), Use.SUPERTYPE),)
                name = self._last_name(field(each, "value") or each)
                self.flag(number, {"Protocol": Flag.INTERFACE, "NamedTuple": Flag.HAS_FIELD_PARAMETERS}.get(name, 0))
            with self.inside(part(node, "body"), number):
                self.read_children(part(node, "body"))
            binding.body_at = part(node, "body").start_byte
        self._note_keyword_only_fields(binding)

    def _class_keyword(self, class_: Binding, node: Node) -> None:
        """`metaclass=A` and the like can change a class as a decorator can, and are kept as one."""
        name, value = self.text(part(node, "name")), self.read_field(node, "value")
        reference = value if name == "metaclass" else UNKNOWN
        class_.decorators += (self.decorator(node, name, reference, [value]),)
        class_.flags |= DECORATORS.get(self._imported_as(self.exprs[reference]), Flag.DECORATED)

    def _note_keyword_only_fields(self, class_: Binding) -> None:
        """`_: KW_ONLY` is no field of a dataclass. It makes the fields after it keyword-only."""
        is_after_marker = False
        for numbers in self.scopes[class_.body].names.values():
            member = self.bindings[numbers[0]]
            if member.type != NONE and self.exprs[member.type].name == "KW_ONLY":
                is_after_marker = True
                member.flags |= Flag.STATIC
            elif is_after_marker and member.kind is Kind.VARIABLE:
                member.flags |= Flag.KEYWORD_ONLY

    def _type_parameters(self, node: Node | None) -> tuple[BindingId, ...]:
        found = []
        for each in parts(node):
            inner = parts(each)[0]
            name, *bound = parts(inner) if inner.type == "constrained_type" else [inner]
            found.append(self.bind(name, Kind.TYPE_PARAMETER, type=self._type(bound[0]) if bound else NO_EXPR))
        return tuple(found)

    def on_type_alias_statement(self, node: Node) -> None:
        left = parts(part(node, "left"))[0]
        name, *parameters = parts(left) if left.type == "generic_type" else [left]
        binding = self.bindings[self.bind(name, Kind.TYPE_ALIAS)]
        with self.inside(node):
            binding.type_parameters = self._type_parameters(parameters[0] if parameters else None)
            binding.value = self._type(part(node, "right"))

    def on_function_definition(self, node: Node, flags: int = 0) -> None:
        name, owner = part(node, "name"), self.scopes[self.scope].binding
        flags |= Flag.ASYNC if node.children[0].type == "async" else 0
        flags |= Flag.CLASS_METHOD if self.text(name) in ("__new__", "__init_subclass__", "__class_getitem__") else 0
        number = self._bind(name, Kind.FUNCTION, node, flags=flags)
        if flags & Flag.SIGNATURE or self._follows_signatures(self.text(name)):
            self.bindings[number].until = 0
        is_method = self.is_in_class() and not flags & Flag.STATIC
        self._function(node, number, owner if is_method else NO_BINDING)

    def _follows_signatures(self, name: str) -> bool:
        return any(self.bindings[each].has(Flag.SIGNATURE) for each in self.scopes[self.scope].names.get(name, ()))

    def on_lambda(self, node: Node) -> ExprId:
        number = self.bind(node, Kind.FUNCTION, name="")
        self._function(node, number, NO_BINDING)
        return self.defined(number)

    def _function(self, node: Node, number: BindingId, owner: BindingId) -> None:
        binding, body = self.bindings[number], part(node, "body")
        outer = self._instances, self._yielded
        self._instances, self._yielded = dict(self._instances), []
        with self.inside(node):  # annotations and defaults do not see the parameters
            binding.type_parameters = self._type_parameters(field(node, "type_parameters"))
            parameters = list(self._parameters(field(node, "parameters")))
            binding.type = self._type(field(node, "return_type"))
            with self.inside(node, number):
                self.narrowed = {}
                bound = [self.assign(name, 0, UNKNOWN, **fields) for name, fields in parameters]
                for each in bound:
                    self._instances.pop(self.bindings[each].name, None)
                if owner != NONE and bound and not self.bindings[bound[0]].has(Flag.REST):
                    receiver, this = self.bindings[bound.pop(0)], self.add(Op.THIS, binding=owner)
                    receiver.value = self.add(Op.TYPE_OF, this) if binding.has(Flag.CLASS_METHOD) else this
                    self._note_self_type(node, receiver, this)
                    receiver.type, self._instances[receiver.name] = NO_EXPR, owner
                binding.parameters = tuple(bound)
                if node.type == "lambda":
                    self.returned.append(self.read(body))
                else:
                    self.read_children(body)
                    if self._warns_of_deprecation(body):
                        self.flag(number, Flag.DEPRECATED)
                if self._yielded:
                    self.returned = [self.container("Iterator", [self.either(self._yielded)])]
        self._instances, self._yielded = outer

    def _note_self_type(self, function: Node, receiver: Binding, this: ExprId) -> None:
        """In `def copy(self: T) -> T`, `T` is another name for `Self`."""
        written = self.exprs[max(receiver.type, UNKNOWN)]
        written = self.exprs[written.of] if written.op is Op.TYPE_OF else written
        if written.op is Op.NAME and written.name != self.bindings[self.exprs[this].binding].name:
            value = self.add(Op.TYPE_OF, this)
            self.bind(function, Kind.TYPE_ALIAS, key=written.name, scope=written.scope, name="", value=value)

    def _warns_of_deprecation(self, body: Node) -> bool:
        """Whether every call of a function warns. A warning inside an `if` is only about some argument."""
        if self.source.find(b"DeprecationWarning", body.start_byte, body.end_byte) < 0:
            return False
        texts = (self.text(each) for each in body.named_children if each.type == "expression_statement")
        return any("DeprecationWarning" in text and text.partition("(")[0].endswith("warn") for text in texts)

    def _parameters(self, node: Node | None) -> Iterator[tuple[Node, dict[str, Any]]]:
        """The name of each parameter, with the fields of its binding."""
        nodes = parts(node)
        flags = Flag.POSITIONAL_ONLY if any(each.type == "positional_separator" for each in nodes) else 0
        for each in nodes:
            if each.type in ("positional_separator", "keyword_separator"):
                flags = Flag.KEYWORD_ONLY if each.type == "keyword_separator" else 0
                continue
            name = field(each, "name") or (parts(each)[0] if each.type == "typed_parameter" else each)
            type_, default = self._type(field(each, "type")), field(each, "value")
            fields = {"extent": each, "initializer": self.read(default) if default else NO_EXPR}
            if name.type == "list_splat_pattern":
                type_ = self.builtin("Sequence", max(type_, UNKNOWN))
                yield parts(name)[0], fields | {"type": type_, "flags": Flag.REST}
                flags = Flag.KEYWORD_ONLY
            elif name.type == "dictionary_splat_pattern":
                type_ = self.builtin("dict", self.builtin("str"), max(type_, UNKNOWN))
                yield parts(name)[0], fields | {"type": type_, "flags": Flag.KEYWORD_REST}
            else:
                yield name, fields | {"type": type_, "flags": flags | (Flag.OPTIONAL if default else 0)}

    def on_return_statement(self, node: Node) -> None:
        self.returned.append(self.read_result(node))

    def on_yield(self, node: Node) -> None:
        value = self.read_result(node)
        self._yielded.append(self._item_of(value) if child(node, "from") else value)

    # Assignments

    def on_assignment(self, node: Node) -> ExprId:
        left, right = part(node, "left"), field(node, "right")
        written = field(node, "type")
        maker = self._last_name(part(right, "function")) if right and right.type == "call" else ""
        if right and left.type == "identifier" and maker == "TypeVar":
            bounds = [it for it in parts(part(right, "arguments")) if self.text(it).startswith("bound")]
            self.read_field(right, "function")
            self.bind(left, Kind.TYPE_PARAMETER, type=self._type(part(bounds[0], "value")) if bounds else NO_EXPR)
            return UNKNOWN
        special = self._last_name(parts(written)[0]) if written else ""
        type_ = self._type(written) if written and special not in ("TypeAlias", *_WRAPPERS) else NO_EXPR
        first = len(self.exprs)
        value = self._type(right) if right and special == "TypeAlias" else self.read(right)
        is_required = not right or (maker == "field" and not re.search(r"default|factory|init=", self.text(right)))
        flags = (0 if is_required else Flag.OPTIONAL) | (Flag.STATIC if "ClassVar" in self.text(written) else 0)
        may_be_test = right and (right.type in _TESTS or maker == "hasattr" or "version" in self.text(left).lower())
        if may_be_test and self._tests_version(first):
            flags |= Flag.VERSION_TEST
        self._target(left, value, node, type_, flags)
        if right and self.text(left) == "__all__":
            self._note_exports(right)
        return value

    def _note_exports(self, names: Node) -> None:
        for each in parts(names):
            if each.type == "string" and len(content := parts(each)) == 3:
                self.exprs[self.name(content[1], Use.IMPORT)].seen_at = len(self.source)

    def _target(self, node: Node, value: ExprId, statement: Node, type_: ExprId = NO_EXPR, flags: int = 0) -> None:
        if node.type == "identifier":
            scope = self._outer_names.get((self.scope, self.text(node)), self.scope)
            binding = self.bindings[self.assign(node, statement.end_byte, value, scope=scope, type=type_, flags=flags)]
            if scope != self.scope:
                binding.since, binding.until = 0, 0
        elif node.type in _SEQUENCES:
            is_counted = True
            for position, each in enumerate(parts(node)):
                is_counted &= "splat" not in each.type
                self._target(each, self.add(Op.PART, value, position=position) if is_counted else UNKNOWN, statement)
            if is_counted and self.exprs[value].op is Op.CALL and self.exprs[value].start != NONE:
                self.unpackings.append((value, len(parts(node))))
        elif node.type in ("parenthesized_expression", "as_pattern_target", "list_splat_pattern", "list_splat"):
            self._target(parts(node)[0], value, statement)
        else:
            self.narrowed.pop(self.text(node), None)
            target = self.mark(self.read(node), Use.WRITE)
            if node.type == "attribute":
                self._attribute_target(node, value, type_)
            self._note_item_written(target)

    def _note_item_written(self, target: ExprId) -> None:
        """Setting or deleting an item does not read it."""
        if self.exprs[target].op is Op.INDEX:
            self.exprs[target].use = Use.WRITE

    def on_delete_statement(self, node: Node) -> None:
        for each in parts(node):
            targets = parts(each) if each.type == "expression_list" else [each]
            for target in targets:
                self._note_item_written(self.read(target))

    def _attribute_target(self, node: Node, value: ExprId, type_: ExprId) -> None:
        owner = self._instances.get(self.text(part(node, "object")), NO_BINDING)
        if owner != NONE:
            body = self.bindings[owner].body
            never = len(self.source) + 1  # a bare name in the class's body never means it
            self.bind(part(node, "attribute"), Kind.VARIABLE, scope=body, value=value, type=type_, since=never)
        if type_ == NONE and self.exprs[value].op is Op.CALL:
            self.narrowed[self.text(node)] = value

    def on_named_expression(self, node: Node) -> ExprId:
        value, scope = self.read_field(node, "value"), self.scope
        while scope != TOP and self.scopes[scope].binding == NONE:  # `:=` binds outside a comprehension
            scope = self.scopes[scope].parent
        self.assign(part(node, "name"), node.end_byte, value, scope=scope)
        return value

    # Flow

    def on_block(self, node: Node) -> None:
        with self.branch(node):
            self.read_children(node)

    def on_if_statement(self, node: Node) -> None:
        otherwise: dict[str, ExprId] = {}
        first, tests_version = self.next_binding, False
        for clause in (node, *node.children_by_field_name("alternative")):
            if condition := field(clause, "condition"):
                with self.learning(otherwise):
                    tests_version |= self._read_condition(condition, condition.start_byte, node.end_byte)
            body = field(clause, "consequence") or part(clause, "body")
            with self.branch(body, {**otherwise, **self._shown_by(condition, True)}):
                self.read_children(body)
            otherwise |= self._shown_by(condition, False)
        if tests_version:
            self._note_version_flags(first)
        if not field(node, "alternative") and parts(body) and parts(body)[-1].type in _EXITS:
            self.narrowed |= otherwise

    def on_assert_statement(self, node: Node) -> None:
        self.read_children(node)
        self.narrowed |= self._shown_by(parts(node)[0], True)

    def _shown_by(self, test: Node | None, outcome: bool) -> dict[str, ExprId]:
        """What `isinstance` has shown, if the test came out so."""
        if test is None or self.source.find(b"isinstance", test.start_byte, test.end_byte) < 0:
            return {}
        if test.type in ("parenthesized_expression", "not_operator"):
            return self._shown_by(parts(test)[0], outcome == (test.type != "not_operator"))
        if test.type == "boolean_operator" and outcome == (self.text(part(test, "operator")) == "and"):
            return self._tested.get((part(test, "left").id, outcome), {}) | self._shown_by(part(test, "right"), outcome)
        return self._tested.get((test.id, outcome), {})

    def on_boolean_operator(self, node: Node) -> ExprId:
        left, right, is_and = part(node, "left"), part(node, "right"), self.text(part(node, "operator")) == "and"
        first = self.read(left)
        self._tested[left.id, is_and] = shown = self._shown_by(left, is_and)
        with self.learning(shown):
            second = self.read(right)
        return second if is_and else self.either([first, second])

    def on_conditional_expression(self, node: Node) -> ExprId:
        first, test, second = parts(node)
        self._read_condition(test, node.start_byte, node.end_byte)
        with self.learning(self._shown_by(test, True)):
            chosen = self.read(first)
        with self.learning(self._shown_by(test, False)):
            return self.either([chosen, self.read(second)])

    def _item_of(self, iterable: ExprId, *, is_async: bool = False) -> ExprId:
        if is_async:
            return self.add(Op.AWAIT, self.implied_call(self.implied_call(iterable, "__aiter__"), "__anext__"))
        return self.implied_call(self.implied_call(iterable, "__iter__"), "__next__")

    def on_for_statement(self, node: Node) -> None:
        right, body = part(node, "right"), part(node, "body")
        item = self._item_of(self.read(right), is_async=node.children[0].type == "async")
        with self.branch(body), self._looping(body):
            self._target(part(node, "left"), item, right)
            self.read_children(body)
        self.read_field(node, "alternative")

    def on_while_statement(self, node: Node) -> None:
        condition = part(node, "condition")
        with self._looping(node):
            self.read(condition)
            with self.learning(self._shown_by(condition, True)):
                self.read_field(node, "body")
        self.read_field(node, "alternative")

    @contextmanager
    def _looping(self, node: Node) -> Iterator[None]:
        """What a loop assigns may be in force from its start. `node = node.next` is taken to keep its type."""
        names, first = self.scopes[self.scope].names, self.next_binding
        yield
        for each in self.bindings[first:]:
            earlier = [it for it in names.get(each.name, ()) if it < first] if each.scope == self.scope else []
            statement = self.source[each.at + len(each.name) : each.since]
            if earlier and each.kind is Kind.VARIABLE and each.name.encode() not in statement:
                self.bindings.append(replace(each, since=node.start_byte, until=0))
                names[each.name].insert(len(earlier), BindingId(len(self.bindings) - 1))

    def on_with_statement(self, node: Node) -> None:
        method = "__aenter__" if node.children[0].type == "async" else "__enter__"
        expected: set[str] = set()
        for item in parts(parts(node)[0]):
            value = part(item, "value")
            value = parts(value)[0] if value.type == "parenthesized_expression" else value
            manager = parts(value)[0] if value.type == "as_pattern" else value
            if manager.type == "call" and _EXPECTS_ERRORS.fullmatch(self._last_name(part(manager, "function"))):
                expected |= self._errors_in(parts(part(manager, "arguments")))
            if value.type == "as_pattern":
                self._target(part(value, "alias"), self.implied_call(self.read(parts(value)[0]), method), item)
            else:
                self.implied_call(self.read(value), method)
        first = self.next_binding
        self.read_children(part(node, "body"))
        self._note_caught(expected, node, self.bindings[first:])

    def on_except_clause(self, node: Node) -> None:
        with self.branch(node):
            for each in parts(node):
                if each.type != "as_pattern":
                    self.read(each)
                    continue
                caught = self.add(Op.INSTANCE, self._one_of(parts(each)[0]))
                self._target(part(each, "alias"), caught, each)

    def _one_of(self, types: Node) -> ExprId:
        return self.either(self.read_parts(types)) if types.type == "tuple" else self.read(types)

    def on_match_statement(self, node: Node) -> None:
        subject = part(node, "subject")
        self.read(subject)
        for clause in parts(part(node, "body")):
            with self.branch(clause):
                for pattern in (each for each in parts(clause) if each.type == "case_pattern"):
                    self.narrowed[self.text(subject)] = self._pattern(pattern)
                self.read_field(clause, "guard")
                self.read_field(clause, "consequence")

    def _pattern(self, node: Node) -> ExprId:
        """Binds what a `case` captures, and gives what it matches."""
        children = parts(node)
        if node.type == "identifier" or (node.type == "dotted_name" and len(children) == 1):
            self.assign(node, node.end_byte, UNKNOWN)
            return UNKNOWN
        if node.type == "dotted_name":
            return self._dotted(node)
        if node.type == "as_pattern":
            matched = self._pattern(children[0])
            self.assign(children[-1], node.end_byte, matched)
            return matched
        patterns = children[1:] if node.type in ("class_pattern", "keyword_pattern") else children
        found = [self._pattern(each) for each in patterns]
        if node.type == "class_pattern":
            return self.add(Op.INSTANCE, self._dotted(children[0]))
        return self.either(found) if found and node.type in ("case_pattern", "union_pattern") else UNKNOWN

    def _dotted(self, node: Node) -> ExprId:
        first, *rest = parts(node)
        number = self.name(first)
        for each in rest:
            number = self.member(number, each)
        return number

    # Expressions

    def on_identifier(self, node: Node) -> ExprId:
        if self._is_in_type and (special := self._special_type(self.text(node))) != NONE:
            return special
        number = self.name(node)
        if self._is_in_type:  # an annotation may name what comes later
            self.exprs[number].seen_at = len(self.source)
        return self.narrow(node, number)

    @also("member_type")
    def on_attribute(self, node: Node) -> ExprId:
        if self._is_in_type and (special := self._special_type(self._last_name(node))) != NONE:
            return special
        first, *_, last = parts(node)
        return self.narrow(node, self.member(self.read(first), last))

    def on_call(self, node: Node) -> ExprId:
        function, written = part(node, "function"), part(node, "arguments")
        nodes = [written] if written.type == "generator_expression" else parts(written)
        name, was_in_type, self._is_in_type = self._last_name(function), self._is_in_type, False
        callee = self.read(function)
        readers = {("cast", 0): self._type, ("isinstance", 1): self._one_of}
        args = [self.placed(readers.get((name, at), self.read)(each), each) for at, each in enumerate(nodes)]
        call, self._is_in_type = self.call(callee, args, node), was_in_type
        if name == "super" and function.type == "identifier" and self.enclosing(Kind.CLASS) != NONE:
            owner = self.enclosing(Kind.CLASS)
            starts_elsewhere = nodes and self.text(nodes[0]) != self.bindings[owner].name
            return UNKNOWN if starts_elsewhere else self.add(Op.SUPER, binding=owner)
        if name == "cast" and len(args) == 2 and self.text(function).partition(".")[0] in ("cast", "typing", "t"):
            return self.add(Op.INSTANCE, args[0])
        if name == "isinstance" and len(args) == 2:
            tested = self.add(Op.INSTANCE, args[1])
            self._tested[node.id, True] = {self.text(nodes[0]): tested}
            if self.text(nodes[0]) not in self.narrowed:
                self._tested[node.id, False] = {self.text(nodes[0]): self.add(Op.EXCEPT, tested)}
        return self.add(Op.TYPE_OF, args[0]) if self.text(function) == "type" and len(args) == 1 else call

    def on_keyword_argument(self, node: Node) -> ExprId:
        return self.keyword(node, self.text(part(node, "name")), self.read_field(node, "value"))

    @also("dictionary_splat")
    def on_list_splat(self, node: Node) -> ExprId:
        return self.spread(node, self.read(parts(node)[0]), "**" if node.type == "dictionary_splat" else "*")

    def on_await(self, node: Node) -> ExprId:
        return self.add(Op.AWAIT, self.read(parts(node)[0]))

    @also("union_type")
    def on_binary_operator(self, node: Node) -> ExprId:
        left, right = self.read(parts(node)[0]), self.read(parts(node)[-1])
        if self._is_in_type:
            return self.either([left, right])
        operator = self.text(field(node, "operator"))
        if operator == "%" and parts(node)[0].type == "string":
            return self._formatted(node, left, right)
        method = _OPERATORS.get(operator)
        value = self.implied_call(self.plain(left), method, [right]) if method else UNKNOWN
        return self.joined(node, left, right, value) if operator == "+" else value

    def _formatted(self, node: Node, template: ExprId, values: ExprId) -> ExprId:
        """Each field of the template in `"a %s" % b` becomes a hole."""
        string, given = self.exprs[template], self.exprs[values]
        if not string.args:
            string.name, count = _PERCENT_FIELD.subn(HOLE, string.name)
            holes = given.args if given.op is Op.LIST else (values,)
            string.args = holes if len(holes) == count else (UNKNOWN,) * count
        return self.placed(template, node)

    def on_expression_statement(self, node: Node) -> None:
        """A string that stands alone is a docstring, and counts as a comment."""
        first = node.named_child(0)
        is_lone_string = first and first.type == "string" and node.named_child_count == 1
        if is_lone_string and self.source[node.start_byte] not in b"fF":
            self.comments.append((node.start_byte, node.end_byte))
        else:
            super().on_expression_statement(node)

    def on_string(self, node: Node) -> ExprId:
        if self._is_in_type and node.named_child_count == 3:
            return self._quoted_type(node.named_children[1])
        return self.read_string(node)

    on_concatenated_string = Reader.adjacent_strings

    @also("set tuple expression_list")
    def on_list(self, node: Node) -> ExprId:
        items = self.read_parts(node)
        values = [*map(self.plain, items)]
        if node.type in ("list", "set"):
            value = self.container(node.type, [self.either(values) if items else UNKNOWN])
        elif len(items) <= _MOST_ITEMS and not any(self.exprs[each].op is Op.SPREAD for each in items):
            value = self.container("tuple", values)
        else:
            value = self.container("Sequence", [self.either(values)])
        return self.listed(node, items, value)

    def on_dictionary(self, node: Node) -> ExprId:
        fields = self.read_parts(node)
        pairs = [self._key_and_value(each) for each in fields] or [(UNKNOWN, UNKNOWN)]
        return self.record(node, fields, self.container("dict", map(self.either, zip(*pairs, strict=True))))

    def on_pair(self, node: Node) -> ExprId:
        return self.entry(node, self.read_field(node, "key"), self.read_field(node, "value"))

    def _key_and_value(self, number: ExprId) -> tuple[ExprId, ExprId]:
        pair = self.exprs[number]
        return (self.plain(pair.args[0]), self.plain(pair.of)) if pair.op is Op.KEYWORD else (UNKNOWN, UNKNOWN)

    @also("set_comprehension dictionary_comprehension generator_expression")
    def on_list_comprehension(self, node: Node) -> ExprId:
        with self.inside(node):
            for clause in parts(node)[1:]:
                if clause.type == "for_in_clause":
                    item = self._item_of(self.read_field(clause, "right"), is_async=clause.children[0].type == "async")
                    self._target(part(clause, "left"), item, clause)
                else:
                    self.read_children(clause)
                    self.narrowed |= self._shown_by(parts(clause)[0], True)
            body = part(node, "body")
            first = len(self.exprs)
            items = self._key_and_value(self.read(body)) if body.type == "pair" else [self.read(body)]
            for each in self.exprs[first:]:  # the body stands first, and runs last
                if each.op is Op.NAME:
                    each.seen_at = node.end_byte - 1
        kind = node.type.partition("_")[0]
        return self.container({"generator": "Iterator", "dictionary": "dict"}.get(kind, kind), items)

    # Types

    def _type(self, node: Node | None) -> ExprId:
        was_in_type, self._is_in_type = self._is_in_type, True
        number = self.read_type(node)
        self._is_in_type = was_in_type
        return number

    def _quoted_type(self, content: Node) -> ExprId:
        span = Range(content.start_point, content.end_point, content.start_byte, content.end_byte)
        root = Parser(parser_language(PYTHON), included_ranges=[span]).parse(self.source).root_node
        statements = [] if root.has_error else parts(root)
        is_expression = len(statements) == 1 and statements[0].type == "expression_statement"
        return self.read_type(parts(statements[0])[0]) if is_expression else UNKNOWN

    def _special_type(self, name: str) -> ExprId:
        if name == "Self" and self.enclosing(Kind.CLASS) != NONE:
            return self.add(Op.TYPE_OF, self.this())
        return {"Any": UNKNOWN, "NoReturn": NOTHING, "Never": NOTHING}.get(name, NO_EXPR)

    @also("generic_type")
    def on_subscript(self, node: Node) -> ExprId:
        first, *written = parts(node)
        written = parts(written[0]) if node.type == "generic_type" else written
        name, base = self._last_name(first), self.read(first)
        if name in ("Optional", "Union"):
            return self.either(map(self._type, written))
        if name in ("Type", "type") and self._is_in_type:
            return self.add(Op.TYPE_OF, self._type(written[0]))
        if name in _WRAPPERS or name == "Literal":
            was_in_type, self._is_in_type = self._is_in_type, False
            constants = written if name == "Literal" else written[1:]
            values = [self.read(each) for each in constants]
            self._is_in_type = was_in_type
            return self.add(Op.TYPE_OF, self.either(values)) if name == "Literal" else self._type(written[0])
        if name == "Callable" and len(written) == 2:
            return self._callable(node, *(parts(each)[0] if each.type == "type" else each for each in written))
        if name in ("tuple", "Tuple") and self.text(written[-1]) == "...":
            return self.builtin("Sequence", self._type(written[0]))
        if self._is_in_type:
            return self.generic(self.mark(base, Use.TYPE), map(self._type, written))
        if written[0].type == "slice":
            self.read_children(written[0])
            return base
        if written[0].type == "integer" and self.text(written[0]).isdecimal() and len(self.text(written[0])) < 3:
            return self.add(Op.INDEX, base, [self.read(written[0])], position=int(self.text(written[0])))
        return self.add(Op.INDEX, base, map(self.read, written))

    def _callable(self, node: Node, parameters: Node, result: Node) -> ExprId:
        types = [self._type(each) for each in parts(parameters)] if parameters.type == "list" else []
        return self.function_type(node, types, self._type(result))

    def _last_name(self, node: Node) -> str:
        """Gives `c` for `a.b.c`, and nothing for an expression that is no name."""
        if node.type in ("attribute", "member_type"):
            return self.text(parts(node)[-1])
        return self.text(node) if node.type == "identifier" else ""
