"""How frameworks read facts. `Inspector` finds calls, decorators and members, and a `Node` is one expression."""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from acdc_mcp.facts.model import HOLE, NONE, UNKNOWN, Expr, Kind, Op, Use
from acdc_mcp.frameworks.links import Link, LinkKind
from acdc_mcp.semantics.arguments import callee_of
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.resolver import Resolver, Resolvers
from acdc_mcp.semantics.values import (
    Object,
    Symbol,
    TypeVariable,
    Value,
    Values,
    declared_in,
    is_own,
    symbols_around,
    union,
)

VERBS = ("get", "post", "put", "patch", "delete", "head", "options")
_CALLS, _REFERENCES = frozenset({Op.CALL, Op.NEW, Op.DECORATOR}), frozenset({Op.NAME, Op.MEMBER, Op.DEFINED})
_DEEPEST = 8
_URL_MAKERS = ("URL", "Request", "URI", "create", "encodeURI")
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%[sdvq]")


class Inspector:
    def __init__(self, resolvers: Resolvers) -> None:
        self.resolvers, self.project = resolvers, resolvers.project

    def node(self, file: File, number: int = UNKNOWN) -> "Node":
        return Node(self, file, max(number, UNKNOWN))

    def calls(self, file: File, *names: str) -> Iterator["Node"]:
        """Finds the calls of anything that has one of these names. A file without any is passed over by its header."""
        references = file.header.references if file.has_facts else {}
        for number in sorted(number for name in names for number in references.get(name, ())):
            if (call := file.facts.exprs[number].call) != NONE:
                yield Node(self, file, call)

    def decorators(self, symbol: Symbol, *names: str) -> list["Node"]:
        """Finds those of a definition's decorators whose last name is one of these."""
        found = (Node(self, symbol.file, each) for each in symbol.binding.decorators)
        return [each for each in found if each.name.rpartition(".")[2] in names]

    def decorated(self, file: File, *names: str) -> Iterator[tuple[Symbol, "Node"]]:
        """Finds each definition of a file that has a decorator with one of these last names, with that decorator."""
        for symbol in (Symbol(file, number) for number, each in enumerate(file.facts.bindings) if each.decorators):
            yield from ((symbol, each) for each in self.decorators(symbol, *names))

    def initializer(self, symbol: Symbol) -> "Node":
        """Gives what a variable is set to. A parameter has nothing, since its default need not be its value."""
        binding, container, exprs = symbol.binding, symbol.container, symbol.file.facts.exprs
        if binding.kind is not Kind.VARIABLE or (container and symbol.number in container.binding.parameters):
            return Node(self, symbol.file)
        is_unpacked = binding.initializer == NONE and exprs[binding.value].op in (Op.CALL, Op.PART)
        return self.node(symbol.file, binding.value if is_unpacked else binding.initializer)

    def lineage(self, value: Value) -> Values:
        """Lists a value's class and its ancestors. Any other value stands alone."""
        if not isinstance(value, (Object, TypeVariable)) or value.symbol.binding.kind is not Kind.CLASS:
            return (value,)
        return self.resolvers(value.symbol.file).members.lineage(Object(value.symbol))

    def classes(self, value: Value) -> list[Symbol]:
        """Lists the classes in a value's lineage whose source is here."""
        return [each.symbol for each in self.lineage(value) if isinstance(each, Object)]

    def own_classes(self, value: Value) -> list[Symbol]:
        return [each for each in self.classes(value) if is_own(Object(each))]

    def methods(self, class_: Symbol, name: str) -> list[Symbol]:
        """Finds the methods of this name that a class has or inherits."""
        found = self.resolvers(class_.file).members.inherited(Object(class_), name, Use.CALL)
        return [each.symbol for each in declared_in(found)]


class Node(Struct, frozen=True):
    """What is missing, such as an argument that was left out, is a node too. It is false, and its answers are empty."""

    inspector: Inspector
    file: File
    number: int = UNKNOWN
    substitution: "tuple[tuple[Symbol, Node], ...]" = ()
    """What some parameters stand for, when a function is read for one of its calls."""

    def __bool__(self) -> bool:
        return self.number > UNKNOWN

    def beside(self, number: int) -> "Node":
        return Node(self.inspector, self.file, max(number, UNKNOWN), self.substitution)

    @property
    def resolver(self) -> Resolver:
        return self.inspector.resolvers(self.file)

    @property
    def expr(self) -> Expr:
        return self.file.facts.exprs[self.number]

    @property
    def at(self) -> int:
        return self.expr.start if self.expr.start != NONE else self.expr.at

    @property
    def name(self) -> str:
        """The name of a reference or a keyword, or the text of a string."""
        return self.file.facts.exprs[self.number].name

    @property
    def op(self) -> Op:
        return self.file.facts.exprs[self.number].op

    @property
    def written(self) -> str:
        return self.file.text[self.expr.start : self.expr.end].decode() if self.expr.start != NONE else self.name

    @property
    def of(self) -> "Node":
        """The callee of a call or a decorator, or what stands before a member's dot."""
        return self.beside(self.expr.of)

    @property
    def is_call(self) -> bool:
        return self.op in _CALLS

    @property
    def method(self) -> str:
        """The last name of what a call calls."""
        return callee_of(self.file.facts, self.expr).name if self.op in _CALLS else ""

    @property
    def receiver(self) -> "Node":
        """The `a` of the call `a.b()`."""
        callee = callee_of(self.file.facts, self.expr)
        return self.beside(callee.of if self.is_call and callee.op is Op.MEMBER else NONE)

    @property
    def imported_as(self) -> list[str]:
        """Spells a reference, or what a call calls, as the file's imports do."""
        return self.resolver.names.imported_as(self.file, self.of.number if self.is_call else self.number)

    @property
    def arguments(self) -> list["Node"]:
        """The arguments of a call that are given by position."""
        return [each for each in map(self.beside, self.expr.args) if each.op is not Op.KEYWORD]

    @property
    def keywords(self) -> list["Node"]:
        return [each for each in map(self.beside, self.expr.args) if each.op is Op.KEYWORD]

    @property
    def types(self) -> Values:
        return self.resolver.types.of(self.file, self.number)

    def link(self, kind: LinkKind, target: Symbol, use: Use = Use.CALL) -> Link:
        """Makes this name, string or keyword a use of a definition."""
        at = self.file.text.find(self.name.encode(), self.at)
        return Link(kind, target.binding.name, self.file, max(at, self.at), self.name, target, use=use)

    def argument(self, position: int, *names: str) -> "Node":
        """Finds what a call or a decorator is given under one of the names, or else at the position."""
        return self.option(*names) or next(iter(self.arguments[position:]), self.beside(NONE))

    def option(self, *names: str) -> "Node":
        """Finds what a call or a record has under one of the names, also from a parameter that it spreads."""
        fields = self.file.facts.fields(self.expr)
        found = [self.beside(fields[each]) for each in names if each in fields]
        if self.substitution:
            for each in self.arguments:
                if each.op is Op.SPREAD and each.of.value.substitution != self.substitution:
                    found.append(each.of.value.option(*names))
        return next(filter(None, found), self.beside(NONE))

    @property
    def symbols(self) -> list[Symbol]:
        """The definitions that a reference means, through imports, or the function that is written here."""
        if self.op not in _REFERENCES:
            return []
        return [each.symbol for each in self.resolver.names.definitions(self.file, self.number, Use.READ)]

    @property
    def value(self) -> "Node":
        """Follows a name to the expression that it is set to, as long as there is only one."""
        node = self
        for _ in range(_DEEPEST):
            if node.op is Op.NARROWED:
                node = node.of
            elif node.method == "__enter__":
                node = node.receiver
            elif node.substitution and node.op is Op.MEMBER and (field := node.of.value.option(node.name)):
                node = field
            elif len(symbols := node.symbols) != 1:
                break
            elif further := dict(node.substitution).get(symbols[0]):
                node = further
            elif further := self.inspector.initializer(symbols[0]):
                node = replace(further, substitution=node.substitution)
            else:
                break
        return node

    @property
    def items(self) -> list["Node"]:
        """The items of a list. Anything else is its own only item."""
        value = self.value
        return list(map(value.beside, value.expr.args)) if value.op is Op.LIST else [self] if self else []

    @property
    def text(self) -> str:
        """The string that it evaluates to, through constants and formatting. `HOLE` stands for what is not known."""
        return self._text(0) if self else ""

    def _text(self, depth: int) -> str:
        node = self.value
        if depth == _DEEPEST or not node:
            return HOLE

        def text_of(each: Node) -> str:
            return each._text(depth + 1)

        if node.op is Op.STRING:
            first, *rest = node.name.split(HOLE)
            holes = map(text_of, node.arguments)
            return first + "".join(next(holes, HOLE) + each for each in rest)
        if node.method in ("format", "formatted", "Sprintf", "__mod__"):
            is_method = node.receiver.value.op is Op.STRING
            pattern, *values = [node.receiver, *node.arguments] if is_method else node.arguments or [node.receiver]
            holes = map(text_of, values)
            return _PLACEHOLDER.sub(lambda it: HOLE if it[0][1:-1] else next(holes, HOLE), text_of(pattern))
        if node.method in ("__add__", "urljoin"):
            return "".join(map(text_of, (node.receiver, *node.arguments)[-2:]))
        if node.op is Op.EITHER:
            return max(map(text_of, node.arguments), key=len, default=HOLE)
        if node.is_call:
            return text_of(node.argument(0) if node.method in _URL_MAKERS else node.inside)
        # Of several assignments, the last one above in the same function counts, and else the first of all.
        assigned = [self.inspector.initializer(each) for each in node.symbols]
        scope = node.file.facts.scopes[node.expr.scope]
        above = [it for it in assigned if it.file is node.file and 0 < scope.start < it.at < node.at]
        return text_of(above[-1] if above else assigned[0]) if assigned[1:] else HOLE

    @property
    def inside(self) -> "Node":
        """What the own function that a call runs returns, with its parameters standing for the call's arguments."""
        function = next(iter(self.of.value.symbols), None)
        if not function or function.binding.kind is not Kind.FUNCTION or function.file.source.is_package:
            return Node(self.inspector, self.file)
        parameters = enumerate(Symbol(function.file, each) for each in function.binding.parameters)
        substitution = tuple((each, self.argument(at, each.binding.name)) for at, each in parameters)
        return Node(self.inspector, function.file, max(function.binding.value, UNKNOWN), substitution)

    @property
    def http_method(self) -> str:
        """Reads `"post"`, `http.MethodPost` and `RequestMethod.POST` alike, and anything else as nothing."""
        value = self.value.expr
        word = value.name if value.op is Op.STRING or not value.name.islower() else ""
        return word.upper().removeprefix("METHOD") if word.lower().removeprefix("method") in VERBS else ""

    @property
    def decorated(self) -> Symbol | None:
        """The definition of which this call is a decorator."""
        facts = self.file.facts
        for number, binding in enumerate(facts.bindings):
            if any(facts.exprs[each].of == self.expr.of for each in binding.decorators):
                return Symbol(self.file, number)
        return None

    @property
    def container(self) -> Symbol | None:
        """The class or function in whose body this call directly stands."""
        number = self.file.facts.scopes[self.of.expr.scope].binding
        return None if number == NONE else Symbol(self.file, number)

    def unrolled(self) -> "list[Node]":
        """Gives a call that stands in `table.forEach((row) => …)` once for each row of a table that is written out."""
        around = symbols_around(self.file, self.of.expr.scope)
        if around and around[0].binding.parameters:
            row = Symbol(self.file, around[0].binding.parameters[0])
            loop = self.beside(row.binding.value).of
            if loop.method == "forEach" and loop.receiver.value.op is Op.LIST:
                return [replace(self, substitution=((row, each),)) for each in loop.receiver.items]
        return [self]


def items_in(values: Values) -> Values:
    """Gives what a list or an optional holds, and any other value as it is."""
    return union(each.args[0] if isinstance(each, Object) and each.args else (each,) for each in values)


def singular_of(plural: str) -> str:
    """Follows the regular rules of English, as frameworks do when they derive a name."""
    return re.sub(r"(?:(?<=ss|ch|sh)|(?<=x)|(?<=status))es$|(?<!s)s$", "", re.sub("ies$", "y", plural))


def plural_of(word: str) -> str:
    """A word that is a plural already stays as it is."""
    if word.endswith(("ss", "ch", "sh", "x", "status")):
        return f"{word}es"
    return re.sub(r"(?<![aeiou])y$", "ie", word).removesuffix("s") + "s"
