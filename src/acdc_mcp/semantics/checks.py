"""What a language tells the checker: when absence is proof, and what its compiler or interpreter refuses.

A language subclasses `Checks` in its own `checks.py`. The defaults suit a compiled language with classes.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import reduce
from operator import and_
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from acdc_mcp.facts.model import NONE, TOP, Expr, Flag, Kind, Op, Use, Visibility
from acdc_mcp.memoized import memoized
from acdc_mcp.names import Name
from acdc_mcp.semantics.plugins import Effect
from acdc_mcp.semantics.problems import Certainty
from acdc_mcp.semantics.project import BUILT_IN, File, folders_above, join
from acdc_mcp.semantics.resolver import Resolver, Resolvers
from acdc_mcp.semantics.values import (
    UNSURE,
    Found,
    Module,
    Object,
    Referents,
    Symbol,
    Value,
    Values,
    classes_around,
    declared_in,
    is_function,
    only,
    symbols_around,
    symbols_named,
)


class Expression(NamedTuple):
    """A value or a type, as some file spells it."""

    file: File
    number: int

    @property
    def expr(self) -> Expr:
        return self.file.facts.exprs[self.number]

    @property
    def op(self) -> Op:
        return self.expr.op

    @property
    def of(self) -> "Expression":
        return Expression(self.file, self.expr.of)

    @property
    def args(self) -> list["Expression"]:
        return [Expression(self.file, each) for each in self.expr.args]


def declared_type(symbol: Symbol) -> Expression | None:
    """Finds where a variable's type, or a function's result, is spelled."""
    return None if symbol.binding.type == NONE else Expression(symbol.file, symbol.binding.type)


def header(class_: Symbol) -> bytes:
    """Gives the text of a declaration up to its body."""
    return class_.file.text[class_.binding.start : class_.binding.body_at]


class Assignment(NamedTuple):
    """A value that goes where a type is declared: to a parameter, a variable, a field or a result."""

    value: Expression
    expected: Values
    declared: Expression | None
    """Where the expected type is spelled."""
    name: str
    """This is the name of the function or the type that takes the value."""
    at: int


class Keys(NamedTuple):
    """The keys that a record may have, if they are all known, and those that it must."""

    allowed: Collection[str] | None
    required: Collection[str]


def least(certainties: Iterable[Certainty]) -> Certainty:
    return reduce(and_, certainties, Certainty.CERTAIN)


class Checks:
    universal_members: Collection[str] = ()
    """The members that every object has."""
    implied_methods: Collection[str] = ()
    """The methods that syntax calls, and without which it fails."""
    static_through_instance = True
    """Whether an instance has the static members of its class."""
    instance_member_through_class = True
    """Whether a class gives its instances' members too, as functions that take the receiver."""
    decorators_are_calls = False
    """Whether a bare decorator is called with what it decorates, and with nothing else."""
    async_calls_need_await = True
    """Whether an async function does nothing until its result is awaited."""
    counts_type_arguments = False
    """Whether a generic type must be given all its type arguments."""

    def __init__(self, resolvers: Resolvers, resolver: Resolver) -> None:
        self.resolvers, self.project, self.rules = resolvers, resolvers.project, resolver.rules
        self.names, self.members, self.types = resolver.names, resolver.members, resolver.types
        self.calls = resolver.calls

    def limit(self, file: File, at: int, expr: Expr | None) -> Certainty:
        """Says how sure any problem at this place can be. Code that is not run or not compiled may be wrong."""
        return Certainty.CERTAIN

    # The closed world

    def absence(self, file: File, expr: Expr) -> Certainty | None:
        """Says how sure it is that a reference which leads to no definition names nothing. None if it is sound."""
        if expr.op is Op.MODULE:
            return self.lacks_module(file, expr)
        if expr.op is Op.NAME:
            return self.lacks_name(file, expr)
        receivers = self.types.concrete(self.types.of(file, expr.of))
        is_implied = expr.name in self.universal_members or expr.name == self.rules.constructor
        if not receivers or UNSURE in receivers or is_implied:
            return Certainty.UNKNOWN
        return least(self.lacks_member(each, file, expr) for each in receivers)

    def lacks_module(self, file: File, expr: Expr) -> Certainty | None:
        return Certainty.UNKNOWN

    def lacks_name(self, file: File, expr: Expr) -> Certainty:
        return Certainty.HINT

    def lacks_member(self, receiver: Value, file: File, expr: Expr) -> Certainty:
        if isinstance(receiver, Object) and receiver.symbol.file.source != BUILT_IN:
            homes, certainty = [receiver.symbol.file], self.is_closed(receiver)
        elif isinstance(receiver, Module):
            homes, certainty = list(receiver.files[:1]), Certainty.CERTAIN
        else:
            return Certainty.UNKNOWN
        if self.members.find(receiver, expr.name, expr.use, file):
            return Certainty.HINT
        return certainty & least(map(self.is_whole, homes))

    def is_closed(self, type_: Object) -> Certainty:
        """Says how sure it is that a type has only the members which it and its ancestors are seen to declare."""
        for each in self.members.lineage(type_):
            if not isinstance(each, Object) or self.calls.effect(each.symbol) is Effect.UNKNOWN:
                return Certainty.HINT
        return Certainty.CERTAIN

    def is_whole(self, file: File) -> Certainty:
        """Says how sure it is that the code around a file is all here, and is the version that will run."""
        if self.project.is_partial(file.source):
            return Certainty.HINT
        return Certainty.LIKELY if file.source.is_standard_library else Certainty.CERTAIN

    def is_unseen(self, source: Name, paths: Sequence[str]) -> bool:
        """Whether a file may be at one of these paths though it is not indexed, as what a build generates is."""
        for path in paths:
            for folder, patterns in self._ignored(source, path.rpartition("/")[0]):
                if patterns.match_file(path[len(folder) :].lstrip("/")):
                    return True
        return self.project.is_partial(source)

    @memoized
    def _ignored(self, source: Name, folder: str) -> list[tuple[str, GitIgnoreSpec]]:
        found = []
        for each in folders_above(folder):
            if file := self.project.file(source, join(each, ".gitignore")):
                lines = file.text.decode(errors="replace").splitlines()
                found.append((each, GitIgnoreSpec.from_lines(it for it in lines if re.fullmatch(r"!?[^\\!]+", it))))
        return found

    def is_named_elsewhere(self, word: str, file: File) -> bool:
        """Whether any other file of own code holds the word, as a manifest holds the name of a dependency."""
        return any(each is not file and not each.source.is_package for each in self.project.holding(word))

    def own_files(self, word: str) -> Iterator[File]:
        """Gives the files of own code in this language that hold the word."""
        for file in self.project.own_holding(word):
            if not file.has_facts or self.project.budget.is_spent():
                continue
            if self.resolvers(file).rules is self.rules and word.encode() in file.text:
                yield file

    @memoized
    def declarations(self, name: str) -> list[Symbol]:
        """Finds the members and the top-level definitions of this name in own code."""
        files = (each for each in self.own_files(name) if name in each.header.declared)
        named = (it for file in files for it in symbols_named(file, name))
        defined = (each for each in named if each.binding.kind is not Kind.IMPORT)
        return [each for each in defined if each.binding.scope == TOP or each.file.is_class_body(each.binding.scope)]

    @memoized
    def subclasses(self, class_: Symbol) -> list[Symbol]:
        """Finds the classes in own code that derive from this one, also through others."""
        found = [class_]
        for base in found:
            for file in self.own_files(base.binding.name):
                classes = (Symbol(file, at) for at, each in enumerate(file.facts.bindings) if each.supertypes)
                found += [it for it in classes if it not in found and self.members.derives(it, Object(base))]
        return found[1:]

    def names_in(self, receiver: Value) -> Iterator[str]:
        """Lists the members of a module or a type, to suggest in place of a missing one."""
        if isinstance(receiver, Module):
            for file in receiver.files:
                yield from (each.name for each in file.facts.bindings if each.scope == TOP and each.owner == NONE)
        elif isinstance(receiver, Object):
            for each in self.members.classes(receiver):
                yield from self.members.names(each)

    def is_built_in_member(self, name: str) -> bool:
        """Whether the language's own types have a member of this name."""
        return name in self.universal_members or any(it.name == name for it in self.rules.prelude.facts.bindings)

    # Uses of a definition

    def can_see(self, file: File, expr: Expr, symbol: Symbol) -> bool:
        """Whether the reference is allowed to use a definition that is not public."""
        if symbol.binding.visibility is not Visibility.PRIVATE or symbol.file is file or symbol.file.source == BUILT_IN:
            return True
        owner, around = self.members.owner(symbol), symbols_around(file, expr.scope)
        return bool(owner and self.names.identity(owner) in map(self.names.identity, around))

    def is_in_subclass(self, file: File, expr: Expr, class_: Symbol) -> bool:
        """Whether the reference may stand in a class that derives from this one, and so sees what is protected."""
        return any(self.members.derives(each, Object(class_)) is not False for each in classes_around(file, expr.scope))

    def runs(self, function: Symbol, file: File, call: Expr) -> Certainty:
        """Says how sure it is that a call which resolves to this function is held to its parameters."""
        return Certainty.CERTAIN

    def can_infer(self, function: Symbol) -> bool:
        """Whether a call that gives a generic function no type arguments is allowed."""
        return True

    def result_count(self, function: Found) -> int | None:
        """Gives how many values a call surely gives, where using another number of them fails."""
        return None

    # Values and their types

    def meant(self, reference: Expression) -> list[Symbol]:
        """Finds what a reference means, if all of that is declared here."""
        ends = [each.end for each in self.names.resolve(*reference)]
        symbols = [each.symbol for each in declared_in(ends)]
        return symbols if len(symbols) == len(ends) else []

    def source_of(self, value: Expression) -> Symbol | None:
        """Finds the one variable that a value names, or the one function that it calls."""
        reference = value.of if value.op is Op.CALL else value
        symbol = only(self.meant(reference), Symbol) if reference.op in (Op.NAME, Op.MEMBER, Op.DEFINED) else None
        return symbol if symbol and is_function(symbol) == (value.op is Op.CALL) else None

    def written_type(self, function: Symbol, position: int) -> Expression | None:
        """Finds where the type of a parameter is spelled."""
        parameter = self.calls.parameters(function)[position]
        type_ = parameter.type if parameter.type != NONE else self.resolvers.plugins.parameter_type(function, position)
        return Expression(function.file, type_) if type_ and not parameter.has(Flag.REST) else None

    def to_type_arguments(self, file: File, call: Expr) -> Iterable[Assignment]:
        """Gives the arguments whose type the call itself spells, as `useState<Form>({…})` does."""
        return ()

    def parts(self, given: Assignment) -> Iterable[Assignment]:
        """Gives the fields or items of a literal, each with the type that its place asks for."""
        return ()

    def keys(self, given: Assignment) -> Keys | None:
        """Gives the keys of the type that a record is given to."""
        return None

    def refuses(self, given: Assignment) -> Certainty:
        """Says how sure it is that the value is plainly not of the expected type."""
        return Certainty.UNKNOWN

    def unmet(self, given: Assignment) -> Iterable[tuple[Symbol, Certainty]]:
        """Gives the members that the expected type requires of a value that only has to have its shape."""
        return ()

    def type_names(self, values: Values, *, with_ancestors: bool = False) -> set[str]:
        """Names the types, or gives nothing unless all are classes whose names alone tell what they can hold."""
        found = set()
        for each in values:
            if not isinstance(each, Object) or not each.symbol.binding.name or each.symbol.binding.has(Flag.INTERFACE):
                return set()
            lineage = self.members.lineage(each) if with_ancestors else (each,)
            found |= {it.symbol.binding.name for it in lineage if isinstance(it, Object)}
        return found - {"Object"}

    # Declarations

    def is_made_from_fields(self, class_: Symbol) -> bool:
        """Whether a call or a literal of the class depends on which fields it has."""
        is_generated = self.resolvers.plugins.members(class_, self.rules.constructor, Use.CALL)
        return (
            bool(is_generated or self.rules.implied_parameters(class_))
            or self.calls.effect(class_) is Effect.DATA_CLASS
            or self.resolvers.plugins.takes_fields(class_)
        )

    def is_required(self, member: Symbol) -> bool:
        """Whether every class that derives from the member's type must have it."""
        return member.binding.has(Flag.ABSTRACT) and not member.binding.has(Flag.OPTIONAL | Flag.STATIC)

    def requirements(self, class_: Symbol) -> list[Symbol]:
        """Lists the types whose required members the class must have."""
        return self.members.classes(Object(class_))[1:]

    def must_be_complete(self, class_: Symbol) -> Certainty:
        """Says how sure it is that the class fails if it lacks a required member."""
        return Certainty.UNKNOWN if class_.binding.has(Flag.ABSTRACT | Flag.INTERFACE) else Certainty.CERTAIN

    def can_be_made(self, class_: Symbol, file: File, call: Expr) -> bool:
        """Whether this call of a class is allowed, as far as the class being abstract goes."""
        return True

    def overridden(self, method: Symbol, class_: Symbol) -> Referents:
        """Finds what the class would have under the method's name without the method."""
        return self.members.inherited(Object(class_, is_super=True), method.binding.name, Use.CALL)

    def can_override(self, method: Symbol, inherited: Symbol) -> bool:
        if self.rules.has_overloads or not (is_function(method) and is_function(inherited)):
            return self.rules.overrides(method, inherited)
        return self.rules.can_replace(self.calls.parameters(method), self.calls.parameters(inherited))

    def clashes(self, symbol: Symbol) -> Symbol | None:
        """Finds another declaration beside which this one cannot stand."""
        return None

    def lacks_file(self, symbol: Symbol) -> bool:
        """Whether it declares a module whose file is not there."""
        return False

    def calls_super(self, symbol: Symbol) -> bool:
        """Whether a class or a constructor calls its superclass's constructor without saying so, with no arguments."""
        return False

    def members_of(self, class_: Symbol) -> list[Symbol]:
        names = self.members.names(class_)
        found = (it for name in names for use in (Use.CALL, Use.READ) for it in self.members.own(class_, name, use))
        return list(dict.fromkeys(found))
