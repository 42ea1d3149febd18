"""What a reference means: the rules that all languages share.

Two questions call each other. `referents` asks which definitions a name or a member is, and `value` what an expression
is worth, which a member needs of its receiver. Both are answered only when asked, and remembered for the call.
A cycle, or a question that takes too many steps, gives the unknown, which can never make a use certain.

A language is a subclass. It must say what `module` an import names, and it overrides whatever else differs.
Its built-in containers are declared in its own syntax, in `preludes/`, and are then types like any other.
"""

import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from acdc_mcp.facts.model import NONE, TOP, UNKNOWN, Binding, Expr, Flag, Kind, Op, Use
from acdc_mcp.index.documents import read_document
from acdc_mcp.names import Name
from acdc_mcp.semantics.arguments import Fault, Fit, fit, takes_all
from acdc_mcp.semantics.project import NO_DOC, File, Project
from acdc_mcp.semantics.values import (
    ANYTHING,
    UNSURE,
    Foreign,
    Found,
    Function,
    Given,
    Module,
    Object,
    Referent,
    Symbol,
    Value,
    Values,
    Variable,
    is_known,
    shifted,
    substituted,
    union,
    variables_in,
)

BUILT_IN = Name("built-in")
"""The source of the preludes."""
_DEEPEST = 120
_MOST_STEPS = 20_000
_MOST_ANCESTORS = 100
_MOST_TRAILS = 64

sys.setrecursionlimit(max(sys.getrecursionlimit(), 5000))  # a step takes some ten frames, and may read a deep file


class Trail(NamedTuple):
    """One thing that a reference can mean."""

    aliases: tuple[Symbol, ...]
    """The imports and other names that lead there. For a constructor, its class is the last."""
    end: Referent

    @property
    def symbols(self) -> tuple[Symbol, ...]:
        return (*self.aliases, self.end.symbol) if isinstance(self.end, Found) else self.aliases


@dataclass
class Memory:
    """What the resolvers of one project share."""

    project: Project
    resolver_for: Callable[[File], "Resolver"]
    values: dict[tuple[File, int], Values] = field(default_factory=dict)
    referents: dict[tuple[File, int], Sequence[Referent]] = field(default_factory=dict)
    lineages: dict[Symbol, Values] = field(default_factory=dict)
    depth: int = 0
    steps: int = 0


class Resolver:
    prelude_name = ""
    """The file in `preludes/`. The extension before `.stub` tells its language."""
    constructor = ""
    """The key under which a class holds its constructors."""
    own_class_names: tuple[str, ...] = ()
    """The names by which a method calls its own class's constructor."""
    index_method = ""
    """The method that `a[i]` calls."""
    call_method = ""
    """The method that `a()` calls on an instance."""
    hoists = False
    """Whether a function's variable is its own from the start, and sees what is assigned around it later."""
    sees_members = False
    """Whether a bare name in a method can be a member of its class."""
    has_overloads = False
    """Whether functions of one name in one scope are separate definitions."""
    new_takes_a_type = False
    """Whether the name after `new` is a type's, even where a method or a field of that name is nearer."""
    modules_are_values = False
    """Whether a receiver of unknown type could be a module."""

    def __init__(self, memory: Memory) -> None:
        self.memory, self.project = memory, memory.project
        self.of = memory.resolver_for
        self._opened: set[tuple[File, int, str]] = set()

    # What a language must say, and what it usually has to

    def module(self, file: File, name: str) -> Values:
        """The module that this file imports as `name`: `Foreign` if it is surely not here, and else the unknown."""
        raise NotImplementedError

    def module_member(self, module: Module, name: str, use: Use) -> Sequence[Referent]:
        """Nothing only if it surely has none."""
        return [each for file in module.files for each in self.in_scope(file, TOP, name, use)]

    def global_name(self, file: File, name: str, use: Use) -> Sequence[Referent]:
        """A name that no scope of the file has."""
        return self.in_scope(self.prelude, TOP, name, use) or ANYTHING

    def suits(self, binding: Binding, use: Use) -> bool:
        """For languages in which a type, a value and a method can share a name."""
        return True

    def own_members(self, symbol: Symbol, name: str, use: Use) -> list[Symbol]:
        """What a class has without inheriting it."""
        body = symbol.binding.body
        found = symbol.file.facts.scopes[body].names.get(name, ()) if body != NONE else ()
        return [Symbol(symbol.file, it) for it in found if self.suits(symbol.file.facts.bindings[it], use)]

    def member_names(self, symbol: Symbol) -> Iterable[str]:
        """The names for which `own_members` has something."""
        return symbol.file.facts.scopes[symbol.binding.body].names if symbol.binding.body != NONE else ()

    def hides_inherited(self, members: Sequence[Symbol], use: Use) -> bool:
        return not (self.has_overloads and members[0].binding.kind is Kind.FUNCTION)

    def missing_member(self, receiver: Object, name: str, file: File) -> Sequence[Referent]:
        """A member that no ancestor has, as `file` sees it. An extension method is found here."""
        return ()

    def foreign_member(self, receiver: Foreign, name: str) -> Sequence[Referent]:
        return [Foreign(f"{receiver.name}.{name}", is_opaque=receiver.level == 0)]

    def foreign_result(self, callee: Foreign) -> Values:
        return ANYTHING

    def own_value(self, file: File, expr: Expr) -> Values:
        """For `Op.OWN`."""
        return ANYTHING

    def other_names(self, symbol: Symbol) -> Iterable[tuple[str, str]]:
        """For a symbol that is used without its name: a word that its users' files hold, and their references' name."""
        return ()

    def is_exported(self, alias: Symbol) -> bool:
        """Whether other files can use this other name for something."""
        return alias.binding.scope == TOP or self.owner(alias) is not None

    def implied_subtypes(self, symbol: Symbol) -> Iterable[Symbol]:
        """The types that implement an interface without naming it."""
        return ()

    def escapes(self, symbol: Symbol) -> bool:
        """Whether something that is no member could be reached as one, through a receiver of unknown type."""
        return self.modules_are_values

    def may_fill(self, function: Symbol, declared: Symbol) -> bool:
        """Whether a member that an interface declares can be this function, though no class says so."""
        return False

    def could_mean(self, symbol: Symbol, file: File, expr: Expr) -> bool | None:
        """Whether a reference that leads nowhere has a form that suits the symbol. None leaves it to the usual rule."""
        return None

    def overrides(self, member: Symbol, inherited: Symbol) -> bool:
        """Whether a subtype's member takes the place of a supertype's of the same name."""
        return not self.has_overloads or len(member.binding.parameters) == len(inherited.binding.parameters)

    def identity(self, symbol: Symbol) -> Hashable:
        """The same for the bindings of one definition: a variable's assignments, or a function's signatures."""
        binding = symbol.binding
        if not binding.name or (binding.kind is Kind.FUNCTION and self.has_overloads):
            return symbol
        return symbol.file, binding.scope, binding.name, self.owner(symbol) if binding.owner != NONE else None

    def is_constructor(self, symbol: Symbol) -> bool:
        return symbol.number in symbol.scope.names.get(self.constructor, ())

    def is_typed(self, file: File) -> bool:
        """Whether a compiler checks this file."""
        return not self.hoists

    def refuses(self, fault: Fault, file: File) -> bool:
        """Whether a call with this fault surely fails."""
        return True

    def implied_parameters(self, symbol: Symbol) -> list[Binding] | None:
        """What a call of a class takes where it has no constructor. None if that is not known."""
        return None

    def can_replace(self, override: Sequence[Binding], inherited: Sequence[Binding]) -> bool:
        """Whether a method with the first parameters takes every call that fits the second."""
        return len(override) == len(inherited) if self.has_overloads else takes_all(override, inherited)

    # The answer

    def meaning(self, file: File, number: int) -> list[Trail]:
        """All that a reference can mean. Nothing, if what it names is surely not there."""
        self.memory.steps, expr = 0, file.facts.exprs[number]
        trails = self.follow(self.referents(file, number), expr.use, through_variables=expr.use is Use.CALL)
        if expr.use is Use.CALL and expr.call != NONE:
            trails = [each for trail in trails for each in self._into_constructor(trail)]
            functions = [it.end for it in trails if isinstance(it.end, Found) and is_function(it.end.symbol)]
            if self.has_overloads and len(functions) > 1:
                chosen = self.choose(functions, file, file.facts.exprs[expr.call])
                trails = [each for each in trails if each.end in chosen or each.end not in functions]
        return trails

    def _into_constructor(self, trail: Trail) -> list[Trail]:
        types = [it for it in self.concrete(self.worth([trail.end])) if isinstance(it, Object) and it.level == 1]
        found = [each for type_ in types for each in self.constructors(type_) if isinstance(each, Found)]
        return [Trail(trail.symbols, each) for each in found] or [trail]

    def follow(self, referents: Iterable[Referent], use: Use, *, through_variables: bool = False) -> list[Trail]:
        """Goes through imports, and with `through_variables` through `a = b.c` too."""
        done: list[Trail] = []
        pending = [Trail((), each) for each in referents][::-1]
        for _ in range(_MOST_TRAILS * 4):
            if not pending:
                return [it for it in done if self._suits(it.end, use)] or done
            trail = pending.pop()
            further = self._aliased(trail.end, through_variables) if isinstance(trail.end, Found) else None
            if further is None:
                done.append(trail)
            elif trail.symbols[-1] in trail.aliases:
                done.append(Trail(trail.aliases, UNSURE))
            else:
                pending += [Trail(trail.symbols, each) for each in reversed(further)]
        return [*done, Trail((), UNSURE)]

    def _suits(self, referent: Referent, use: Use) -> bool:
        return not isinstance(referent, Found) or self.suits(referent.symbol.binding, use)

    def _aliased(self, found: Found, through_variables: bool) -> Sequence[Referent] | None:
        file, binding = found.symbol.file, found.symbol.binding
        is_plain = binding.kind is Kind.VARIABLE and binding.type == NONE and through_variables
        if binding.kind is Kind.IMPORT:
            return self.of(file).referents(file, binding.value)
        if is_plain and file.facts.exprs[binding.value].op in (Op.NAME, Op.MEMBER):
            return self.of(file).referents(file, binding.value) or ANYTHING
        return None

    # Names

    def referents(self, file: File, number: int) -> Sequence[Referent]:
        known = self.memory.referents.get((file, number))
        if known is None:
            self.memory.referents[file, number] = ANYTHING
            expr = file.facts.exprs[number]
            is_type = self.new_takes_a_type and expr.call != NONE and file.facts.exprs[expr.call].op is Op.NEW
            use = Use.TYPE if is_type else expr.use
            if expr.op is Op.NAME:
                known = self.look_up(file, expr.scope, expr.name, use, max(expr.at, expr.number))
            elif expr.op is Op.MEMBER:
                receivers = self.value(file, expr.of) or ANYTHING
                known = [it for each in receivers for it in self.member(each, expr.name, use, file)]
            else:
                known = [Found(Symbol(file, expr.number))] if expr.op is Op.DEFINED else self.value(file, number)
            self.memory.referents[file, number] = known
        return known

    def look_up(self, file: File, scope: int, name: str, use: Use, at: int) -> Sequence[Referent]:
        """A bare name that stands at this place in this scope."""
        facts, is_nested = file.facts, False
        while scope != NONE:
            around = facts.scopes[scope]
            kind = facts.bindings[around.binding].kind if around.binding != NONE else None
            found: Sequence[Referent] = ()
            if kind is Kind.CLASS and self.sees_members:
                found = self.member(Variable(Symbol(file, around.binding)), name, use, file)
                if not any(isinstance(each, Found) for each in found):  # a foreign ancestor seldom has it
                    return self._or_inherited(self.look_up(file, around.parent, name, use, at), found)
            elif kind is not Kind.CLASS or not is_nested:
                found = self.in_scope(file, scope, name, use, NONE if is_nested and self.hoists else at)
                if not found and self.hoists and (kind is Kind.FUNCTION or scope == TOP):
                    found = self.in_scope(file, scope, name, use)
            if found:
                return found
            is_nested |= kind is Kind.FUNCTION
            scope = around.parent
        return self.global_name(file, name, use)

    def _or_inherited(self, outer: Sequence[Referent], inherited: Sequence[Referent]) -> Sequence[Referent]:
        return inherited if inherited and not any(isinstance(it, Found | Module) for it in outer) else outer

    def in_scope(self, file: File, scope: int, name: str, use: Use, at: int = NONE) -> Sequence[Referent]:
        """The bindings that can be in force at a place, by default the scope's end. Else those of its wildcards."""
        bindings, around = file.facts.bindings, file.facts.scopes[scope]
        at = around.end if at == NONE else at
        found: list[Referent] = []
        for number in reversed(around.names.get(name, ())):
            if bindings[number].since <= at and self.suits(bindings[number], use):
                found.insert(0, Found(Symbol(file, number)))
                if at <= bindings[number].until:
                    break
        if found or not around.wildcards or (file, scope, name) in self._opened:
            return found
        self._opened.add((file, scope, name))  # two modules may import all of each other
        try:
            return self.from_wildcards(file, scope, name, use)
        finally:
            self._opened.remove((file, scope, name))

    def from_wildcards(self, file: File, scope: int, name: str, use: Use) -> Sequence[Referent]:
        sources = union(self.value(file, each) for each in file.facts.scopes[scope].wildcards)
        found = [it for source in sources for it in self.member(source, name, use, file)]
        known = [each for each in found if isinstance(each, Found | Module)]
        return known or (self.in_scope(self.prelude, TOP, name, use) or found if found else ())

    # Members

    def member(self, receiver: Value, name: str, use: Use, file: File) -> Sequence[Referent]:
        """`receiver.name`, as `file` sees it. Nothing only if it surely has none."""
        if isinstance(receiver, Module):
            return self.module_member(receiver, name, use)
        if isinstance(receiver, Foreign):
            return self.foreign_member(receiver, name)
        if not isinstance(receiver, Object | Variable):
            return ANYTHING
        found: list[Referent] = []
        for each in self.concrete((receiver,)):
            if isinstance(each, Object):
                found += self.inherited(each, name, use, receiver) or self.missing_member(each, name, file)
            else:
                found += self.member(each, name, use, file)
        return found

    def inherited(self, type_: Object, name: str, use: Use, receiver: Value | None = None) -> list[Referent]:
        """The members of this name that a type has or inherits. The `receiver` is what `Self` means in them."""
        this = replace(receiver, level=0) if isinstance(receiver, Variable) else replace(type_, level=0, is_super=False)
        found: list[Referent] = []
        doubts: list[Referent] = []
        built_in: list[Referent] = []
        for each in self.lineage(type_)[1 if type_.is_super else 0 :]:
            if not isinstance(each, Object):
                doubt = Foreign(f"{each.name}.{name}", is_opaque=True) if isinstance(each, Foreign) else UNSURE
                doubts += [] if found else [doubt]
            elif members := self.of(each.symbol.file).own_members(each.symbol, name, use):
                given = ((each.symbol, (this,)), *self.given_by(each))
                found += [Found(member, given) for member in members]
                if self.hides_inherited(members, use):
                    break
            elif each.symbol.file.source == BUILT_IN:  # a prelude lists only the members whose types matter
                built_in = [Foreign(f"{each.symbol.binding.name}.{name}", is_opaque=True)]
            elif each.symbol.file.facts.unread:
                doubts += [] if found or name.encode() not in each.symbol.file.text else [UNSURE]
        return [*found, *doubts] or built_in

    def lineage(self, type_: Object) -> Values:
        """The type and its ancestors, in the order in which members are sought, each with its type arguments."""
        if type_.symbol not in self.memory.lineages:
            self.memory.lineages[type_.symbol] = ANYTHING
            found: list[Value] = []
            for each in self.of(type_.symbol.file).supertypes(type_.symbol):
                is_new = isinstance(each, Object) and each.symbol != type_.symbol and self.memory.depth < _DEEPEST
                self.memory.depth += 1
                found += self.lineage(each) if isinstance(each, Object) and is_new else [each]
                self.memory.depth -= 1
            last = {each.symbol if isinstance(each, Object) else each: at for at, each in enumerate(found)}
            ancestors = tuple(found[at] for at in sorted(last.values()))  # a shared base comes after all its subtypes
            self.memory.lineages[type_.symbol] = ancestors if len(ancestors) < _MOST_ANCESTORS else ANYTHING
        given = self.given_by(type_)
        return (type_, *(it for each in self.memory.lineages[type_.symbol] for it in substituted((each,), given)))

    def supertypes(self, symbol: Symbol) -> Values:
        """The direct ones, as instances."""
        return tuple(it for each in symbol.binding.supertypes for it in self.instance(symbol.file, each) or ANYTHING)

    def type_parameters(self, symbol: Symbol) -> list[Symbol]:
        return [Symbol(symbol.file, each) for each in symbol.binding.type_parameters]

    def given_by(self, type_: Object) -> Given:
        parameters = self.of(type_.symbol.file).type_parameters(type_.symbol) if type_.args else ()
        return (*zip(parameters, type_.args, strict=False), *type_.outer)

    def concrete(self, values: Values) -> Values:
        """With each type parameter replaced by its bound, and `Self` by its class."""
        found: list[Value] = []
        for each in values:
            if not isinstance(each, Variable):
                found.append(each)
            elif each.symbol.binding.kind is not Kind.TYPE_PARAMETER:
                own = tuple((Variable(it),) for it in self.of(each.symbol.file).type_parameters(each.symbol))
                found.append(Object(each.symbol, each.level, own))
            else:
                bounds = shifted(self.instance(each.symbol.file, each.symbol.binding.type), each.level)
                found += [UNSURE if isinstance(it, Variable) else it for it in bounds]
        return tuple(found)

    def owner(self, symbol: Symbol) -> Symbol | None:
        """The type of which it is a member."""
        if symbol.binding.owner != NONE:
            types = self.concrete(self.value(symbol.file, symbol.binding.owner))
            return next((each.symbol for each in types if isinstance(each, Object)), None)
        container = symbol.container
        return container if container and container.binding.kind is Kind.CLASS else None

    def is_subtype(self, symbol: Symbol, wider: Object | Foreign) -> bool | None:
        """Whether an instance of the class can be held as the wider type. None if some ancestor is unknown."""
        lineage = self.lineage(Object(symbol))
        if isinstance(wider, Foreign):
            is_found = any(isinstance(each, Foreign) and each.name == wider.name for each in lineage)
        else:
            is_found = any(isinstance(each, Object) and each.symbol == wider.symbol for each in lineage)
        return is_found or (None if UNSURE in lineage else False)

    def has_members_of(self, symbol: Symbol, interface: Object) -> bool:
        """Whether the class has a member of each name that the interface requires."""
        declaring = [each.symbol for each in self.lineage(interface) if isinstance(each, Object)]
        return all(
            self.inherited(Object(symbol), name, Use.READ)
            for each in declaring
            for name in self.member_names(each)
            if not all(it.binding.has(Flag.OPTIONAL) for it in self.own_members(each, name, Use.READ))
        )

    # Values

    def value(self, file: File, number: int) -> Values:
        memory = self.memory
        known = memory.values.get((file, number))
        if known is None:
            if number <= UNKNOWN or memory.depth >= _DEEPEST or memory.steps >= _MOST_STEPS:
                return ANYTHING
            memory.values[file, number] = ANYTHING
            memory.depth, memory.steps = memory.depth + 1, memory.steps + 1
            known = memory.values[file, number] = self.of(file).evaluate(file, number, file.facts.exprs[number])
            memory.depth -= 1
        return known

    def instance(self, file: File, type_: int) -> Values:
        """A value of the type that this expression is."""
        return shifted(self.value(file, type_), -1)

    def evaluate(self, file: File, number: int, expr: Expr) -> Values:
        match expr.op:
            case Op.NAME | Op.MEMBER | Op.DEFINED:
                referents = [each.end for each in self.follow(self.referents(file, number), expr.use)]
                return self.worth(referents) if referents else ANYTHING
            case Op.CALL | Op.NEW:
                return union(self.result(each, file, expr) for each in self.value(file, expr.of) or ANYTHING)
            case Op.INDEX:
                return self._indexed(file, expr)
            case Op.PART:
                return union(self.part(each, expr.number, file) for each in self.value(file, expr.of) or ANYTHING)
            case Op.MODULE:
                return self.module(file, expr.name)
            case Op.BUILTIN:
                return self.builtin(expr.name, *(self.instance(file, each) for each in expr.args), level=1)
            case Op.THIS:
                return (Variable(Symbol(file, expr.number)),)
            case Op.SUPER:
                classes = self.concrete((Variable(Symbol(file, expr.number)),))
                return tuple(replace(each, is_super=True) for each in classes if isinstance(each, Object))
            case Op.INSTANCE | Op.TYPE_OF:
                return shifted(self.value(file, expr.of), 1 if expr.op is Op.TYPE_OF else -1)
            case Op.AWAIT:
                return union(self.read(each, "awaited__", file) or (each,) for each in self.value(file, expr.of))
            case Op.EITHER:
                return union(self.value(file, each) for each in expr.args)
            case Op.NARROWED if file.facts.exprs[expr.args[0]].op is Op.EXCEPT:
                excluded, values = self.value(file, file.facts.exprs[expr.args[0]].of), self.value(file, expr.of)
                return tuple(each for each in values if not self.accepts(excluded, (each,))) or values
            case Op.NARROWED:
                return self._narrowed(self.value(file, expr.of), self.value(file, expr.args[0]))
            case Op.PASSED:
                return self._passed(file, expr)
            case Op.KEYWORD:
                return self.value(file, expr.of)
            case Op.NOTHING:
                return ()
        return self.own_value(file, expr) if expr.op is Op.OWN else ANYTHING

    def worth(self, referents: Sequence[Referent]) -> Values:
        """The value of a name that means these, none of which is an import. A declared type outweighs the rest."""
        found = [each for each in referents if isinstance(each, Found)]
        functions = tuple(each for each in found if is_function(each.symbol))
        others = [each for each in found if each not in functions]
        declared = [each for each in others if each.symbol.binding.type != NONE]
        if declared and len({each.given for each in others}) == 1:
            others = declared[:1]
        groups = [substituted(self.of(it.symbol.file).value_of(it.symbol), it.given) for it in others]
        rest = (each for each in referents if not isinstance(each, Found))
        outside = (UNSURE if isinstance(each, Foreign) and each.is_opaque else each for each in rest)
        return union([[Function(functions)] if functions else (), *groups, outside])

    def value_of(self, symbol: Symbol) -> Values:
        """Of anything but a plain function."""
        binding = symbol.binding
        if binding.kind in (Kind.CLASS, Kind.NAMESPACE):
            return (Object(symbol, 1),)
        if binding.kind is Kind.TYPE_PARAMETER:
            return (Variable(symbol, 1),)
        if binding.type != NONE:
            return self.instance(symbol.file, binding.type)
        return self.value(symbol.file, binding.value)

    def read(self, receiver: Value, name: str, file: File) -> Values:
        """The value of a member that is known to be there, and else nothing."""
        return self.worth([it for it in self.member(receiver, name, Use.READ, file) if isinstance(it, Found)])

    @cached_property
    def prelude(self) -> File:
        text = (Path(__file__).parents[1] / "languages" / self.prelude_name).read_bytes()
        path = self.prelude_name.replace("/prelude", "").removesuffix(".stub")
        return File(self.project, BUILT_IN, path, NO_DOC, read_document(path, text))

    def builtin(self, name: str, *args: Values, level: int = 0) -> Values:
        for each in self.worth(
            [it.end for it in self.follow(self.in_scope(self.prelude, TOP, name, Use.TYPE), Use.TYPE)]
        ):
            if isinstance(each, Object):
                return (Object(each.symbol, level, args),)
        return (Foreign(name, level, args),)

    def _narrowed(self, before: Values, shown: Values) -> Values:
        """A test for a supertype takes nothing from what was known."""
        tested = [each for each in shown if isinstance(each, Object | Foreign)]
        kept = (it for it in self.concrete(before) if isinstance(it, Object))
        narrower = tuple(it for it in kept if any(self.is_subtype(it.symbol, each) for each in tested))
        return narrower or (shown if is_known(shown) else union([before, ANYTHING]))

    def _indexed(self, file: File, expr: Expr) -> Values:
        found: list[Values] = []
        arguments = tuple(self.instance(file, each) for each in expr.args)
        for trail in self.follow(self.referents(file, expr.of), Use.TYPE):
            if isinstance(trail.end, Found) and trail.end.symbol.binding.kind is Kind.TYPE_ALIAS:
                given = tuple(zip(self.type_parameters(trail.end.symbol), arguments, strict=False))
                return substituted(self.worth([trail.end]), given)
        for each in self.value(file, expr.of) or ANYTHING:
            if isinstance(each, Function):
                found.append((Function(tuple(self._with_type_arguments(it, arguments) for it in each.options)),))
            elif isinstance(each, Object | Foreign) and each.level and each.args:
                found.append(substituted((each,), tuple(zip(variables_in((each,)), arguments, strict=False))))
            elif isinstance(each, Object | Foreign) and each.level:
                found.append((replace(each, args=arguments),))
            else:
                found.append(self.part(each, expr.number, file, expr))
        return union(found)

    def _with_type_arguments(self, function: Found, arguments: Sequence[Values]) -> Found:
        given = zip(self.type_parameters(function.symbol), arguments, strict=False)
        return Found(function.symbol, (*given, *function.given))

    def part(self, container: Value, position: int, file: File, index: Expr | None = None) -> Values:
        """An item of a tuple, which is the prelude's `tuple`, or else what indexing gives."""
        is_built_in = isinstance(container, Object) and container.symbol.file.source == BUILT_IN
        if (
            isinstance(container, Object)
            and is_built_in
            and container.symbol.binding.name == "tuple"
            and container.args
        ):
            return container.args[position] if 0 <= position < len(container.args) else union(container.args)
        methods = self.read(container, self.index_method, file) or ANYTHING
        return union(self.result(each, file, index or Expr(Op.CALL, args=(UNKNOWN,))) for each in methods)

    # Calls

    def constructors(self, type_: Object) -> Sequence[Referent]:
        return self.inherited(type_, self.constructor, Use.CALL) if self.constructor else ()

    def callees(self, callee: Value, file: File, call: Expr) -> list[Found]:
        """The functions that a call of this value runs."""
        options: Sequence[Referent] = ()
        if isinstance(callee, Function):
            options = callee.options
        elif isinstance(callee, Object):
            options = (
                self.constructors(callee) if callee.level else self.member(callee, self.call_method, Use.CALL, file)
            )
        functions = [each for each in options if isinstance(each, Found) and is_function(each.symbol)]
        return self.choose(functions, file, call) if len(functions) > 1 else functions

    def result(self, callee: Value, file: File, call: Expr) -> Values:
        if isinstance(callee, Foreign):
            return shifted((callee,), -1) if call.op is Op.NEW else self.foreign_result(callee)
        if isinstance(callee, Variable) and callee.level:
            return shifted((callee,), -1)
        if isinstance(callee, Object) and callee.level:
            parameters = [] if callee.args else self.of(callee.symbol.file).type_parameters(callee.symbol)
            for each in self.callees(callee, file, call)[:1] if parameters else ():
                inferred = dict(self.infer(each, file, call))
                callee = replace(callee, args=tuple(inferred.get(it, ANYTHING) for it in parameters))
            return shifted((callee,), -1)
        found = []
        for each in self.callees(callee, file, call):
            returned = self.of(each.symbol.file).returned(each)
            is_generic = each.symbol.binding.type_parameters or variables_in(returned)
            found.append(substituted(returned, self.infer(each, file, call)) if is_generic else returned)
        return union(found) if found else ANYTHING

    def returned(self, function: Found) -> Values:
        """What it returns, with its own type parameters still open."""
        return substituted(Resolver.value_of(self, function.symbol), function.given)

    def parameters(self, function: Symbol) -> list[Binding]:
        implied = self.implied_parameters(function) if function.binding.kind is Kind.CLASS else None
        return implied or [function.file.facts.bindings[each] for each in function.binding.parameters]

    def fit(self, function: Symbol, file: File, call: Expr) -> Fit:
        return fit(self.of(function.file).parameters(function), file.facts, call.args)

    def expected(self, function: Found, parameter: Binding) -> Values:
        """What each argument for this parameter must be."""
        declared = substituted(self.instance(function.symbol.file, parameter.type), function.given)
        if not parameter.has(Flag.REST):
            return declared
        return union(each.args[0] if isinstance(each, Object) and each.args else ANYTHING for each in declared)

    def choose(self, options: Sequence[Found], file: File, call: Expr) -> list[Found]:
        """The overloads that a call can mean. One that fits exactly, or the first of several signatures, wins."""
        signatures = [each for each in options if each.symbol.binding.has(Flag.SIGNATURE)]
        if not signatures and not self.has_overloads:
            return list(options)
        fitting: list[Found] = []
        for option in signatures or options:
            pairs, faults, _ = self.fit(option.symbol, file, call)
            verdicts = [self.accepts(self.expected(option, it), self.value(file, each)) for it, each in pairs]
            if not faults and False not in verdicts:
                if all(verdicts) and not fitting and signatures:
                    return [option]
                fitting.append(option)
        return fitting or list(options)

    def accepts(self, expected: Values, actual: Values) -> bool | None:
        """Whether a parameter takes an argument. None if that is not known."""
        if any(isinstance(each, Variable) for each in expected):
            return True
        if not is_known(expected) or not is_known(actual):
            return None
        verdicts = []
        for value in self.concrete(actual):
            each = [self._is_a(value, wider) for wider in expected]
            verdicts.append(True if True in each else None if None in each else False)
        return None if len(set(verdicts)) > 1 else verdicts[0]

    def _is_a(self, value: Value, wider: Value) -> bool | None:
        if isinstance(value, Object) and isinstance(wider, Object) and value.level == wider.level:
            verdict = self.is_subtype(value.symbol, wider)
            is_open = any(isinstance(each, Foreign) for each in self.lineage(value))
            return None if not verdict and (is_open or wider.symbol.binding.has(Flag.INTERFACE)) else verdict
        return True if isinstance(value, Foreign) and isinstance(wider, Foreign) and value.name == wider.name else None

    def infer(self, function: Found, file: File, call: Expr, skipped: int = NONE) -> Given:
        """What the arguments make of a function's type parameters. Lambdas from the `skipped` argument on are left."""
        inferred: dict[Symbol, Values] = {}
        for parameter, argument in self.fit(function.symbol, file, call).pairs:
            is_left = NONE < skipped <= argument and file.facts.exprs[argument].op is Op.DEFINED
            if parameter.type != NONE and not is_left:
                self.unify(self.expected(function, parameter), self.value(file, argument), inferred, file)
        own = set(self.type_parameters(function.symbol))
        arguments = (values for symbol, values in function.given if symbol.binding.kind is Kind.TYPE_PARAMETER)
        fixed = {symbol for values in arguments for symbol in variables_in(values)} - own
        return tuple(each for each in inferred.items() if each[0] not in fixed)

    def unify(
        self, pattern: Values, actual: Values, inferred: dict[Symbol, Values], file: File, depth: int = 0
    ) -> None:
        before = len(inferred)
        for each in pattern if depth < 4 else ():
            if (expected := self.signature(each)) and any(isinstance(it, Function) for it in actual):
                results = union(self.result(it, file, Expr(Op.CALL)) for it in actual)
                self.unify(self.returned(expected), results, inferred, file, depth + 1)
            elif isinstance(each, Object) and each.args:
                for ancestor in self._ancestors(actual, each.symbol):
                    for inner, value in zip(each.args, ancestor.args, strict=False):
                        self.unify(inner, value, inferred, file, depth + 1)
        for each in pattern if len(inferred) == before else ():
            if isinstance(each, Variable) and each.symbol.binding.kind is Kind.TYPE_PARAMETER and actual:
                inferred.setdefault(each.symbol, shifted(actual, -each.level))

    def _ancestors(self, values: Values, symbol: Symbol) -> Iterator[Object]:
        for value in self.concrete(values):
            lineage = self.lineage(value) if isinstance(value, Object) else ()
            yield from (each for each in lineage if isinstance(each, Object) and each.symbol == symbol)

    def signature(self, type_: Value) -> Found | None:
        """The function that a lambda must be, to be of this type."""
        return type_.options[0] if isinstance(type_, Function) else None

    def _passed(self, file: File, expr: Expr) -> Values:
        call, found = file.facts.exprs[expr.of], []
        for function in (it for each in self.value(file, call.of) for it in self.callees(each, file, call)):
            pairs = self.fit(function.symbol, file, call).pairs
            for type_ in union(self.expected(function, it) for it, argument in pairs if argument == expr.args[0]):
                signature = self.signature(type_)
                parameters = self.parameters(signature.symbol) if signature else []
                if signature and expr.number < len(parameters):
                    declared = self.expected(signature, parameters[expr.number])
                    found.append(substituted(declared, self.infer(function, file, call, expr.args[0])))
        return union(found) or ANYTHING


def is_function(symbol: Symbol) -> bool:
    return symbol.binding.kind is Kind.FUNCTION and not symbol.binding.has(Flag.GETTER)
