"""What an expression can be and what a name can mean, as far as declarations tell without running the code.

`Values` are alternatives: none for a null, and `UNSURE` among them where something else is possible too.
A `level` tells an instance (0) from its type (1), and that from the type of a variable which holds the type (2).
A type may hold another many times over, as after a chain of generic calls. So each keeps its hash.
"""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from acdc_mcp.facts.model import NONE, TOP, Binding, ExprId, Flag, Kind, LexicalScope
from acdc_mcp.names import Name
from acdc_mcp.semantics.project import BUILT_IN, File

_DEEPEST_TYPE = 6
_MOST_ALTERNATIVES = 16
_Kind = TypeVar("_Kind")


class Symbol(Struct, frozen=True):
    """A binding of a file."""

    file: File
    number: int

    @property
    def binding(self) -> Binding:
        return self.file.facts.bindings[self.number]

    @property
    def scope(self) -> LexicalScope:
        """The scope in which it is bound."""
        return self.file.facts.scopes[self.binding.scope]

    @property
    def container(self) -> "Symbol | None":
        """The class, function or namespace in whose body it directly stands."""
        return None if self.scope.binding == NONE else Symbol(self.file, self.scope.binding)

    @property
    def line(self) -> int:
        return self.file.line_at(self.binding.at)

    @property
    def text(self) -> bytes:
        """Its whole declaration, with its decorators and its body."""
        return self.file.text[self.binding.start : self.binding.end]

    def __repr__(self) -> str:
        return f"{self.binding.name} ({self.file.path}:{self.line})"


class Generated(Symbol, frozen=True):
    """A member that a framework writes, and that is therefore in no facts. `number` is the binding that causes it."""

    class_: int
    name: str
    parameters: tuple[int, ...] = ()
    """Bindings of the same file that stand for them, such as the field that a setter sets."""
    type: int = NONE
    flags: int = 0
    kind: Kind = Kind.FUNCTION
    result: "Values" = ()
    """Its value, or what it returns, where no expression of the file spells that type."""

    @property
    def binding(self) -> Binding:
        cause, body = self.file.facts.bindings[self.number], self.file.facts.bindings[self.class_].body
        member = Binding(self.name, self.kind, cause.at, body, type=ExprId(self.type), flags=self.flags)
        return replace(member, parameters=self.parameters, start=cause.start, body_at=cause.end, end=cause.end)


class Unknown(Struct, frozen=True):
    pass


class Module(Struct, frozen=True, cache_hash=True):
    name: str
    files: tuple[File, ...]
    """The files whose top-level names are its members."""
    folders: tuple[tuple[Name, str], ...] = ()
    """The folders in which its submodules are."""


class Foreign(Struct, frozen=True, cache_hash=True):
    """A module, a type or a member that is known by its full name, and whose source is not here."""

    name: str
    level: int = 1
    args: "tuple[Values, ...]" = ()
    is_opaque: bool = False
    """True for a member of which nothing is known but that it is foreign."""
    is_module: bool = False


class Object(Struct, frozen=True, cache_hash=True):
    """A class or a namespace, or an instance of one."""

    symbol: Symbol
    level: int = 0
    args: "tuple[Values, ...]" = ()
    outer: "Substitution" = ()
    """For an anonymous or nested type: what the type parameters around it stand for."""
    is_super: bool = False


class TypeVariable(Struct, frozen=True):
    """A type parameter. With a class as its symbol, it is that class's `Self`."""

    symbol: Symbol
    level: int = 0


class Found(Struct, frozen=True, cache_hash=True):
    """A symbol, as it was reached: `get` in a `dict[str, Till]`."""

    symbol: Symbol
    substitution: "Substitution" = ()


class Function(Struct, frozen=True, cache_hash=True):
    options: tuple[Found, ...]
    """The overloads or signatures that its name stands for."""


Value = Unknown | Module | Foreign | Object | TypeVariable | Function
Values = tuple[Value, ...]
Substitution = tuple[tuple[Symbol, Values], ...]
"""What type parameters stand for."""
Referent = Found | Value
"""What a name can mean. A module, a foreign name and the unknown have no symbol."""
Referents = Sequence[Referent]

UNSURE = Unknown()
ANYTHING: Values = (UNSURE,)


class Resolution(NamedTuple):
    """One thing that a reference can mean."""

    aliases: tuple[Symbol, ...]
    """The imports and other names that lead there. For a constructor, its class is the last."""
    end: Referent

    @property
    def symbols(self) -> tuple[Symbol, ...]:
        return (*self.aliases, self.end.symbol) if isinstance(self.end, Found) else self.aliases


def declared_in(referents: Iterable[Referent]) -> list[Found]:
    """Keeps the referents whose declaration is here."""
    return [each for each in referents if isinstance(each, Found)]


def symbols_in(file: File, kind: Kind | None = None) -> list[Symbol]:
    """Lists all the file's bindings, or those of one kind."""
    return [Symbol(file, number) for number, each in enumerate(file.facts.bindings) if kind in (None, each.kind)]


def top_level(file: File, name: str) -> list[Symbol]:
    """Lists the bindings of this name in the file's outermost scope."""
    return [Symbol(file, each) for each in file.facts.scopes[TOP].names.get(name, ())]


def symbols_named(file: File, name: str) -> list[Symbol]:
    """Lists the file's bindings of this name, in whichever scope they are."""
    return [Symbol(file, number) for number, each in enumerate(file.facts.bindings) if each.name == name]


def symbols_around(file: File, scope: int, kind: Kind | None = None) -> list[Symbol]:
    """Lists the functions, classes and namespaces that enclose a scope, or those of one kind, innermost first."""
    around = (Symbol(file, each) for each in file.facts.bindings_around(scope))
    return [each for each in around if kind in (None, each.binding.kind)]


def classes_around(file: File, scope: int) -> list[Symbol]:
    return symbols_around(file, scope, Kind.CLASS)


def is_function(symbol: Symbol) -> bool:
    return symbol.binding.kind is Kind.FUNCTION and not symbol.binding.has(Flag.GETTER)


def built_in_name(value: Value) -> str:
    """Gives the name of a type that a prelude declares, and "" for any other value."""
    return value.symbol.binding.name if isinstance(value, Object) and value.symbol.file.source == BUILT_IN else ""


def class_name(value: Value) -> str:
    """Gives the bare name of a value's class, whether or not its source is here."""
    if isinstance(value, (Object, TypeVariable)):
        return value.symbol.binding.name
    return value.name.rpartition(".")[2] if isinstance(value, Foreign) else ""


def is_own(value: Value) -> bool:
    """Whether it is a type of the user's, and so neither built in nor a package's."""
    source = value.symbol.file.source if isinstance(value, Object) else BUILT_IN
    return source != BUILT_IN and not source.is_package


def is_outside(values: Values) -> bool:
    """Whether no type of the user's can be in the values, not even as a type argument."""
    return all(isinstance(it, (Foreign, Object)) and not is_own(it) and all(map(is_outside, it.args)) for it in values)


def erased(value: Value) -> object:
    """Gives a key that is the same for all instances of one type, whatever their type arguments."""
    return value.symbol if isinstance(value, Object) else value.name if isinstance(value, Foreign) else value


def union(groups: Iterable[Iterable[Value]]) -> Values:
    found = tuple(chain.from_iterable(groups))
    if len(found) > 1:
        found = tuple(dict.fromkeys(found))
    return found if len(found) <= _MOST_ALTERNATIVES else ANYTHING


def only(values: Sequence[object], kind: type[_Kind]) -> _Kind | None:
    """Gives the one alternative, if there is no other and it is of this kind."""
    return values[0] if len(values) == 1 and isinstance(values[0], kind) else None


def has_class(values: Values) -> bool:
    """Whether any alternative is a class itself, as against an instance of one."""
    return any(isinstance(each, Object) and each.level for each in values)


def is_known(values: Values) -> bool:
    return bool(values) and UNSURE not in values


def shifted(values: Values, levels: int) -> Values:
    """Gives the values' types if `levels` is 1, and their instances if it is -1."""
    return tuple(_shifted(each, levels) for each in values) if levels else values


def _shifted(value: Value, levels: int) -> Value:
    if isinstance(value, (Object, Foreign, TypeVariable)):
        return replace(value, level=value.level + levels) if value.level + levels >= 0 else UNSURE
    return value


def substituted(values: Values, substitution: Substitution) -> Values:
    """Replaces each type parameter in the values by what it stands for."""
    return _Substituter(substitution).values(values, 0) if substitution else values


class _Substituter:
    """It remembers what it has done, since one type may stand in another many times over."""

    def __init__(self, substitution: Substitution) -> None:
        self._meanings = dict(reversed(substitution))  # of two for one parameter, the first counts
        self._done: dict[tuple[Value, int], Values] = {}

    def values(self, values: Values, depth: int) -> Values:
        return union([self._value(each, depth) for each in values]) if depth < _DEEPEST_TYPE else ANYTHING

    def _value(self, value: Value, depth: int) -> Values:
        if isinstance(value, TypeVariable):
            meaning = self._meanings.get(value.symbol)
            return (value,) if meaning is None else shifted(meaning, value.level)
        if (done := self._done.get((value, depth))) is None:
            done = self._done[value, depth] = (self._rebuilt(value, depth),)
        return done

    def _rebuilt(self, value: Value, depth: int) -> Value:
        if isinstance(value, Function):
            return Function(tuple(Found(it.symbol, self._after(it.substitution, depth)) for it in value.options))
        if isinstance(value, Object) and value.symbol.binding.scope:
            value = replace(value, outer=self._after(value.outer, depth))
        if isinstance(value, (Object, Foreign)) and value.args:
            value = replace(value, args=tuple(self.values(each, depth + 1) for each in value.args))
        return value

    def _after(self, first: Substitution, depth: int) -> Substitution:
        """Gives one substitution that does what `first` and then this one do."""
        return tuple((self._meanings | {symbol: self.values(values, depth + 1) for symbol, values in first}).items())


def variables_in(values: Values) -> list[Symbol]:
    """Lists the type parameters that the values hold, in the order in which they first stand."""
    found = []
    for each in values:
        if isinstance(each, TypeVariable):
            found.append(each.symbol)
        elif isinstance(each, (Object, Foreign)):
            found += (symbol for argument in each.args for symbol in variables_in(argument))
    return list(dict.fromkeys(found))
