"""Puts the resolver together from four parts and a language's rules, and evaluates expressions with them.

`Types` is the lowest part, and `Members`, `Calls` and `Names` each build on those before. All of them ask `Types.of`
about an expression, which leads back to `Resolver.evaluate` here. A question is answered only when it is asked.
A cycle, or a question that takes too long, gives the unknown, which can never make a use certain.
"""

from collections.abc import Callable, Hashable
from typing import TypeVar

from msgspec.structs import replace

from acdc_mcp.facts.model import Expr, Kind, Op, Use
from acdc_mcp.memoized import memoized
from acdc_mcp.semantics.calls import Calls
from acdc_mcp.semantics.members import Members
from acdc_mcp.semantics.memory import Memory
from acdc_mcp.semantics.names import Names
from acdc_mcp.semantics.plugins import Plugins
from acdc_mcp.semantics.project import File, Project
from acdc_mcp.semantics.rules import Rules
from acdc_mcp.semantics.strangers import doubting_strangers
from acdc_mcp.semantics.types import Types
from acdc_mcp.semantics.values import (
    ANYTHING,
    Foreign,
    Found,
    Function,
    Object,
    Referent,
    Symbol,
    TypeVariable,
    Values,
    is_known,
    shifted,
    substituted,
    union,
    variables_in,
)
from acdc_mcp.syntax.language import load

_Kept = TypeVar("_Kept")


class LanguageRules(Rules):
    """The base of each language's rules. Its hooks may ask the four parts, which are set after `__init__` has run."""

    types: Types
    members: Members
    calls: Calls
    names: Names

    def __init__(self, resolvers: "Resolvers") -> None:
        super().__init__(resolvers.project)
        self.resolvers = resolvers


class Resolvers:
    """Gives the resolver for a file that has facts. It is for one state of the code, and follows its project."""

    def __init__(self, project: Project, plugins: Callable[["Resolvers"], Plugins] = lambda _: Plugins()) -> None:
        self.project = project
        self._made: dict[type[LanguageRules], Resolver] = {}
        self._by_language: dict[str, Resolver] = {}
        self.memory = Memory(project, lambda file: self(file).rules)
        self.plugins = plugins(self)

    def __call__(self, file: File) -> "Resolver":
        if file.language not in self._by_language:
            self._by_language[file.language] = self.with_rules(load(file.traits.rules))
        return self._by_language[file.language]

    def release(self) -> None:
        """Ends their use. They are in cycles, so what they hold would otherwise wait for a full collection."""
        self.memory.release()
        for each in self._made.values():
            vars(each.rules).clear()
        self.project.release()
        vars(self).clear()

    def with_rules(self, rules: type[LanguageRules]) -> "Resolver":
        if rules not in self._made:
            self._made[rules] = Resolver(rules(self), self)
        return self._made[rules]

    @memoized
    def kept(self, work: Callable[..., _Kept], *arguments: Hashable) -> _Kept:
        """Remembers `work(self, *arguments)` with the resolvers' own answers. It may make an object that has more."""
        return work(self, *arguments)

    def identity(self, referent: Referent) -> Hashable:
        """Gives one key to all referents that are the same definition, in whichever language that is."""
        return self(referent.symbol.file).names.identity(referent.symbol) if isinstance(referent, Found) else referent

    def evaluate(self, file: File, number: int) -> Values:
        return self(file).evaluate(file, number)


class Resolver:
    def __init__(self, rules: LanguageRules, resolvers: Resolvers) -> None:
        memory, plugins = resolvers.memory, resolvers.plugins
        self.rules: Rules = rules
        self.types = rules.types = Types(rules, memory, plugins, resolvers.evaluate)
        self.members = rules.members = Members(rules, memory, plugins, self.types)
        self.calls = rules.calls = Calls(rules, memory, plugins, self.types, self.members)
        parts = (self.types, self.members, self.calls)
        self.names: Names = Names(rules, memory, plugins, *parts, lambda it: resolvers(it).names)
        rules.names = self.names

    def evaluate(self, file: File, number: int) -> Values:
        """Works out one expression. Ask `types.of` instead, which remembers the answer and limits the work."""
        types, expr = self.types, file.facts.exprs[number]
        match expr.op:
            case Op.NAME | Op.MEMBER | Op.DEFINED:
                return self.names.value(self.names.referents(file, number), expr.use)
            case Op.CALL | Op.NEW:
                return union(self.calls.result(each, file, expr) for each in types.of(file, expr.of) or ANYTHING)
            case Op.INDEX:
                return self._indexed(file, expr)
            case Op.PART:
                return union(self.calls.item(each, expr.position, file) for each in types.of(file, expr.of) or ANYTHING)
            case Op.MODULE:
                return tuple(doubting_strangers(file, self.rules.module(file, expr.name)))
            case Op.BUILTIN:
                return self.names.builtin(expr.name, *(types.instance(file, each) for each in expr.args), level=1)
            case Op.THIS:
                return (TypeVariable(Symbol(file, expr.binding)),)
            case Op.SUPER:
                classes = types.concrete((TypeVariable(Symbol(file, expr.binding)),))
                return tuple(replace(each, is_super=True) for each in classes if isinstance(each, Object))
            case Op.INSTANCE | Op.TYPE_OF:
                return shifted(types.of(file, expr.of), 1 if expr.op is Op.TYPE_OF else -1)
            case Op.AWAIT:
                return self.members.awaited(types.of(file, expr.of), file)
            case Op.EITHER:
                values = union(types.of(file, each) for each in expr.args)
                known = tuple(each for each in values if isinstance(each, (Object, TypeVariable, Function)))
                return known if known and self.rules.branches_share_a_type else values
            case Op.NARROWED:
                return self._narrowed(file, expr)
            case Op.PASSED:
                return self.calls.lambda_parameter(file, file.facts.exprs[expr.of], expr.args[0], expr.position)
            case Op.KEYWORD | Op.STRING | Op.LIST | Op.RECORD:
                return types.of(file, expr.of)
            case Op.NOTHING:
                return ()
        return self.rules.own_value(file, expr) if expr.op is Op.OWN else ANYTHING

    def _narrowed(self, file: File, expr: Expr) -> Values:
        """Applies a test of a value's type. A test for a supertype takes nothing from what was known."""
        before, test = self.types.of(file, expr.of), file.facts.exprs[expr.args[0]]
        if test.op is Op.EXCEPT:
            excluded = self.types.of(file, test.of)
            return tuple(each for each in before if not self.calls.accepts(excluded, (each,))) or before
        if not (shown := self.types.of(file, expr.args[0])):
            return before
        tested = [each for each in shown if isinstance(each, (Object, Foreign))]
        kept = (it for it in self.types.concrete(before) if isinstance(it, Object))
        narrower = tuple(it for it in kept if any(self.members.is_subtype(it.symbol, each) for each in tested))
        return narrower or (shown if is_known(shown) else union([before, ANYTHING]))

    def _indexed(self, file: File, expr: Expr) -> Values:
        """Evaluates `a[b]`, which gives type arguments to an alias, a function or a type, or else takes an item."""
        arguments = tuple(self.types.instance(file, each) for each in expr.args)

        def applied(generic: Found) -> Found:
            own = zip(self.types.parameters(generic.symbol), arguments, strict=False)
            return Found(generic.symbol, (*own, *generic.substitution))

        for alias in self.names.definitions(file, expr.of, Use.TYPE):
            if alias.symbol.binding.kind is Kind.TYPE_ALIAS:
                return self.types.of_referents([applied(alias)])
        found: list[Values] = []
        for each in self.types.of(file, expr.of) or ANYTHING:
            if isinstance(each, Function):
                found.append((Function(tuple(map(applied, each.options))),))
            elif isinstance(each, (Object, Foreign)) and each.level and each.args:
                found.append(substituted((each,), tuple(zip(variables_in((each,)), arguments, strict=False))))
            elif isinstance(each, (Object, Foreign)) and each.level:
                found.append((replace(each, args=arguments),))
            else:
                found.append(self.calls.item(each, expr.position, file, expr))
        return union(found)
