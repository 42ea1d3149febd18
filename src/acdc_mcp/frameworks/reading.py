"""A view of one expression, with the questions that frameworks ask: what is called, with which strings, on what."""

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass

from acdc_mcp.facts.model import HOLE, NONE, UNKNOWN, Expr, Kind, Op, Use
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.semantics.values import Symbol, declared_in

_DEEPEST = 8
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%[sdvq]")


@dataclass(frozen=True, slots=True)
class Node:
    """What is missing, such as an argument that was left out, is a node too. It is false, and its answers are empty."""

    resolvers: Resolvers
    file: File
    number: int = UNKNOWN

    def __bool__(self) -> bool:
        return self.number > UNKNOWN

    def beside(self, number: int) -> "Node":
        return Node(self.resolvers, self.file, max(number, UNKNOWN))

    @property
    def expr(self) -> Expr:
        return self.file.facts.exprs[self.number]

    @property
    def at(self) -> int:
        return self.expr.start if self.expr.start != NONE else self.expr.at

    @property
    def written(self) -> str:
        return self.file.text[self.expr.start : self.expr.end].decode() if self.expr.start != NONE else self.expr.name

    @property
    def of(self) -> "Node":
        """The callee of a call or a decorator, or what stands before a member's dot."""
        return self.beside(self.expr.of)

    @property
    def is_call(self) -> bool:
        return self.expr.op in (Op.CALL, Op.NEW, Op.DECORATOR)

    @property
    def method(self) -> str:
        """The last name of what a call calls."""
        callee = self.of.of if self.of.expr.op is Op.INDEX else self.of
        return callee.expr.name if self.is_call else ""

    @property
    def receiver(self) -> "Node":
        """The `a` of the call `a.b()`."""
        callee = self.of.of if self.of.expr.op is Op.INDEX else self.of
        return callee.of if self.is_call and callee.expr.op is Op.MEMBER else self.beside(NONE)

    @property
    def imported_as(self) -> list[str]:
        """Spells a reference, or what a call calls, as the file's imports do."""
        return self.resolvers(self.file).names.imported_as(self.file, self.of.number if self.is_call else self.number)

    @property
    def arguments(self) -> list["Node"]:
        """The arguments of a call that are given by position."""
        return [each for each in map(self.beside, self.expr.args) if each.expr.op is not Op.KEYWORD]

    def argument(self, position: int | None, *names: str) -> "Node":
        """Finds what a call, a decorator or a record is given under one of the names, or else at the position."""
        fields = self.file.facts.fields(self.expr)
        if name := next((each for each in names if each in fields), None):
            return self.beside(fields[name])
        return next(iter(self.arguments[position:]), self.beside(NONE)) if position is not None else self.beside(NONE)

    @property
    def symbols(self) -> list[Symbol]:
        """The definitions that a reference means, through imports, or the function that is written here."""
        if self.expr.op not in (Op.NAME, Op.MEMBER, Op.DEFINED):
            return []
        names = self.resolvers(self.file).names
        return [each.symbol for each in declared_in(names.ends(names.referents(self.file, self.number), Use.READ))]

    @property
    def value(self) -> "Node":
        """Follows a name to the expression that it is set to, as long as there is only one."""
        node = self
        for _ in range(_DEEPEST):
            if node.expr.op is Op.NARROWED:
                node = node.of
            elif len(symbols := node.symbols) == 1 and (further := initializer(self.resolvers, symbols[0])):
                node = further
            else:
                break
        return node

    @property
    def items(self) -> list["Node"]:
        """The items of a list. Anything else is its own only item."""
        value = self.value
        return list(map(value.beside, value.expr.args)) if value.expr.op is Op.LIST else [self] if self else []

    @property
    def text(self) -> str:
        """The string that it evaluates to, through constants and formatting. `HOLE` stands for what is not known."""
        return self._text(0) if self else ""

    def _text(self, depth: int) -> str:
        node = self.value
        if depth < _DEEPEST and node.expr.op is Op.STRING:
            first, *rest = node.expr.name.split(HOLE)
            holes = (node.beside(each)._text(depth + 1) for each in node.expr.args)
            return first + "".join(next(holes, HOLE) + each for each in rest)
        if depth < _DEEPEST and node.method in ("format", "formatted", "Sprintf"):
            pattern = node.receiver if node.receiver.value.expr.op is Op.STRING else node.argument(0)
            return _PLACEHOLDER.sub(HOLE, pattern._text(depth + 1))
        return HOLE


def initializer(resolvers: Resolvers, symbol: Symbol) -> Node:
    """Gives what a variable is set to. A parameter has nothing, since its default need not be its value."""
    binding, container = symbol.binding, symbol.container
    is_variable = binding.kind is Kind.VARIABLE and not (container and symbol.number in container.binding.parameters)
    return Node(resolvers, symbol.file, max(binding.initializer, UNKNOWN) if is_variable else UNKNOWN)


def calls_of(resolvers: Resolvers, file: File, names: Iterable[str]) -> Iterator[Node]:
    """Finds the calls of anything that has one of these names. A file without any is passed over by its header."""
    references = file.header.references if file.has_facts else {}
    for number in sorted(number for name in names for number in references.get(name, ())):
        if (call := file.facts.exprs[number].call) != NONE:
            yield Node(resolvers, file, call)


def decorators_of(resolvers: Resolvers, symbol: Symbol, names: Container[str]) -> list[Node]:
    """Finds those of a definition's decorators whose last name is one of these."""
    found = (Node(resolvers, symbol.file, each) for each in symbol.binding.decorators)
    return [each for each in found if each.expr.name.rpartition(".")[2] in names]
