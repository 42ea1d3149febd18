"""Which definitions a reference means: through scopes, wildcards, imports and aliases."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Hashable
from itertools import accumulate

from acdc_mcp.facts.model import NONE, TOP, Binding, Expr, Kind, Op, Use
from acdc_mcp.semantics.calls import Calls
from acdc_mcp.semantics.members import Members
from acdc_mcp.semantics.memory import Memory
from acdc_mcp.semantics.plugins import Plugins
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.rules import Rules
from acdc_mcp.semantics.strangers import doubting_strangers
from acdc_mcp.semantics.types import Types
from acdc_mcp.semantics.values import (
    ANYTHING,
    UNSURE,
    Foreign,
    Found,
    Module,
    Object,
    Referent,
    Referents,
    Resolution,
    Symbol,
    Unknown,
    Values,
    classes_around,
    declared_in,
    is_function,
)

_MOST_LINKS = 256
_FEW_BINDINGS, _MOST_BINDINGS = 8, 100
_DEEPEST_IMPORT = 4
_NAME, _MEMBER, _CALL = Op.NAME, Op.MEMBER, Use.CALL
_CLASS, _FUNCTION, _IMPORT, _VARIABLE = Kind.CLASS, Kind.FUNCTION, Kind.IMPORT, Kind.VARIABLE
"""Reading a member of an enum is slow in Python 3.11, and these are read for every reference."""


class Names:
    def __init__(
        self,
        rules: Rules,
        memory: Memory,
        plugins: Plugins,
        types: Types,
        members: Members,
        calls: Calls,
        of: Callable[[File], "Names"],
    ) -> None:
        """`of` gives this part for another file's language."""
        self._rules, self._memory, self._plugins, self._of = rules, memory, plugins, of
        self._types, self._members, self._calls = types, members, calls

    def resolve(self, file: File, number: int) -> list[Resolution]:
        """Gives all that a reference can mean. It gives nothing only if what it names is surely not there."""
        expr = file.facts.exprs[number]
        found = self.follow(self.referents(file, number), expr.use, through_variables=expr.use is _CALL)
        if expr.use is _CALL and expr.call != NONE:
            found = [each for resolution in found for each in self._into_constructor(resolution)]
            if self._rules.has_overloads:
                found = self._without_other_overloads(found, file, file.facts.exprs[expr.call])
        return self._rules.refine_resolutions(file, expr, found)

    def _without_other_overloads(self, found: list[Resolution], file: File, call: Expr) -> list[Resolution]:
        functions = [each for each in declared_in(it.end for it in found) if is_function(each.symbol)]
        chosen = self._calls.choose(functions, file, call) if len(functions) > 1 else functions
        return [each for each in found if each.end in chosen or each.end not in functions]

    def _into_constructor(self, resolution: Resolution) -> list[Resolution]:
        end = resolution.end
        if isinstance(end, (Foreign, Unknown)) or (isinstance(end, Found) and is_function(end.symbol)):
            return [resolution]
        values = self._types.concrete(self._types.of_referents([end]))
        classes = [each for each in values if isinstance(each, Object) and each.level == 1]
        found = [each for class_ in classes for each in declared_in(self._calls.constructors(class_))]
        return [Resolution(resolution.symbols, each) for each in found] or [resolution]

    def referents(self, file: File, number: int) -> Referents:
        """Finds what a reference names directly, which may be an import."""
        return self._memory.once(self._find_referents, file, number)

    def _find_referents(self, file: File, number: int) -> Referents:
        expr = file.facts.exprs[number]
        is_type = self._rules.new_takes_a_type and expr.call != NONE and file.facts.exprs[expr.call].op is Op.NEW
        use = Use.TYPE if is_type else expr.use
        if expr.op is _NAME:
            found = self.look_up(file, expr.scope, expr.name, use, max(expr.at, expr.seen_at))
        elif expr.op is _MEMBER:
            found = self.member_referents(file, expr, use)
        else:
            return [Found(Symbol(file, expr.binding))] if expr.op is Op.DEFINED else self._types.of(file, number)
        return doubting_strangers(file, self._rules.refine_referents(file, expr, found))

    def member_referents(self, file: File, expr: Expr, use: Use) -> Referents:
        """Finds the member that an `Op.MEMBER` names, on each type that its receiver can have."""
        receivers = self._types.of(file, expr.of) or ANYTHING
        if self._rules.is_class_private(expr.name) and not isinstance(receivers[0], Module):
            own = (self._members.own(each, expr.name, use) for each in classes_around(file, expr.scope))
            return [Found(each) for each in next(filter(None, own), ())] or ANYTHING
        found: list[Referent] = []
        for each in receivers:
            members = self._memory.settled(self._members.find, each, expr.name, use, file)
            refined = self._plugins.refine_member(each, file, expr, members)
            found += members if refined is None else refined
        return found

    # Imports and aliases

    def follow(self, referents: Referents, use: Use, *, through_variables: bool = False) -> list[Resolution]:
        """Goes through imports to definitions, and with `through_variables` through `a = b.c` too."""
        if len(referents) == 1:  # as it nearly always is
            only = referents[0]
            if not isinstance(only, Found) or self._aliased(only.symbol, through_variables) is None:
                return [Resolution((), only)]
        use = Use.TYPE if use is Use.SUPERTYPE else use  # a supertype is a value only if no type has its name
        done: list[Resolution] = []
        pending = [Resolution((), each) for each in reversed(referents)]
        for _ in range(_MOST_LINKS):
            if not pending:
                return [each for each in done if self.suits(each.end, use)] or done
            last = pending.pop()
            further = self._aliased(last.end.symbol, through_variables) if isinstance(last.end, Found) else None
            if further is None:
                done.append(last)
            elif last.symbols[-1] in last.aliases:
                done.append(Resolution(last.aliases, UNSURE))
            else:
                pending += [Resolution(last.symbols, each) for each in reversed(further)]
        return [*done, Resolution((), UNSURE)]

    def ends(self, referents: Referents, use: Use) -> list[Referent]:
        """Gives what `follow` arrives at, without the imports on the way."""
        return [each.end for each in self.follow(referents, use)]

    def definitions(self, file: File, number: int, use: Use) -> list[Found]:
        """Finds the declarations that a reference leads to through imports. Unlike `resolve`, it stops at a class."""
        return declared_in(self.ends(self.referents(file, number), use))

    def value(self, referents: Referents, use: Use) -> Values:
        """Gives the value of a reference that names these."""
        return self._memory.settled(self._find_value, tuple(referents), use)

    def _find_value(self, referents: Referents, use: Use) -> Values:
        ends = self.ends(referents, use)
        return self._types.of_referents(ends) if ends else ANYTHING

    def suits(self, referent: Referent, use: Use) -> bool:
        return not isinstance(referent, Found) or self._rules.suits(referent.symbol.binding, use)

    def _aliased(self, symbol: Symbol, through_variables: bool) -> Referents | None:
        file, binding = symbol.file, symbol.binding
        if binding.kind is _IMPORT:
            value = file.facts.exprs[binding.value]
            wrapped = self._plugins.stands_for(file, value) if value.op is Op.CALL else None
            return wrapped or self._of(file).referents(file, binding.value)
        if binding.kind is not _VARIABLE or binding.type != NONE:
            return None
        value = file.facts.exprs[binding.value]
        if through_variables and value.op in (_NAME, _MEMBER):
            return self._of(file).referents(file, binding.value) or ANYTHING
        return self._plugins.stands_for(file, value) if value.op is Op.CALL else None

    def renamed(self, file: File, binding: Binding, references: Collection[int]) -> int | None:
        """Finds which of these references a binding is only another name for, perhaps through a framework's wrapper."""
        if not (binding.kind is _IMPORT or (binding.kind is _VARIABLE and binding.type == NONE)):
            return None
        exprs, value = file.facts.exprs, file.facts.exprs[binding.value]
        if binding.value in references or value.op is not Op.CALL:
            return binding.value if binding.value in references else None
        inside = [each for each in references if value.start <= exprs[each].at < value.end]
        wrapped = self._plugins.stands_for(file, value) if inside else None
        return next((each for each in inside if wrapped and self.referents(file, each) == wrapped), None)

    def imported_as(self, file: File, number: int, depth: int = 0) -> list[str]:
        """Spells a reference in full, as `django.db.models.Model`. No other file is read, or need be installed.

        A name that the file defines has no such spelling. One that it does not bind stands for itself, or for the
        same name in any module that it imports with a wildcard.
        """
        facts, expr = file.facts, file.facts.exprs[number]
        if expr.op is Op.MODULE or (expr.op is _NAME and expr.use is Use.IMPORT):
            return [expr.name]
        if depth > _DEEPEST_IMPORT or expr.op not in (_NAME, _MEMBER, Op.INDEX):
            return []
        if expr.op is not _NAME:
            outer = self.imported_as(file, expr.of, depth)
            is_same = expr.op is Op.INDEX or expr.name in self._rules.whole_module_names
            return outer if is_same else [f"{each}.{expr.name}".lstrip(".") for each in outer]
        scope, wildcards = expr.scope, list[int]()
        while scope != NONE:
            bound = [facts.bindings[each] for each in facts.scopes[scope].names.get(expr.name, ())]
            if bound and not file.is_class_body(scope):
                imports = (each.value for each in bound if each.kind is _IMPORT)
                return [it for each in imports for it in self.imported_as(file, each, depth + 1)]
            if not depth:
                wildcards += facts.scopes[scope].wildcards
            scope = facts.scopes[scope].parent
        modules = (it for each in wildcards for it in self.imported_as(file, each, depth + 1))
        return [expr.name, *(f"{each}.{expr.name}" for each in modules)]

    def qualified_names(self, file: File, number: int) -> list[str]:
        """Adds to `imported_as` how each module that only passes the name on has imported it."""
        found = self.imported_as(file, number)
        for resolution in self.follow(self.referents(file, number), Use.READ):
            for alias in resolution.aliases:
                found += self._of(alias.file).imported_as(alias.file, alias.binding.value)
        return found

    def identity(self, symbol: Symbol) -> Hashable:
        """Gives one key to all bindings of one definition: a variable's assignments, or a function's signatures."""
        binding = symbol.binding
        if not binding.name or (binding.kind is _FUNCTION and self._rules.has_overloads):
            return self._rules.refine_identity(symbol, symbol)
        owner = self._members.owner(symbol) if binding.owner != NONE else None
        return self._rules.refine_identity(symbol, (symbol.file, binding.scope, binding.name, owner))

    def is_exported(self, alias: Symbol) -> bool:
        """Whether other files can use this name."""
        return self._rules.exports(alias) or self._members.owner(alias) is not None

    # Scopes

    def look_up(self, file: File, scope: int, name: str, use: Use, at: int) -> Referents:
        """Finds a bare name that stands at this place in this scope."""
        found = self._rules.look_up(file, scope, name, use, at)
        return self.in_enclosing_scopes(file, scope, name, use, at) if found is None else found

    def in_enclosing_scopes(self, file: File, scope: int, name: str, use: Use, at: int) -> Referents:
        """Searches outwards, as `look_up` usually does. A function does not see the body of a class around it."""
        facts, hoists, is_nested = file.facts, self._rules.hoists, False
        while scope != NONE:
            around = facts.scopes[scope]
            kind = facts.bindings[around.binding].kind if around.binding != NONE else None
            is_seen = kind is not _CLASS or (self._rules.class_body_is_a_scope and not is_nested)
            if is_seen and (name in around.names or around.wildcards):
                found = self.in_scope(file, scope, name, use, NONE if is_nested and hoists else at)
                if not found and hoists and (kind is _FUNCTION or scope == TOP):
                    found = self.in_scope(file, scope, name, use)
                if found:
                    return found
            is_nested |= kind is _FUNCTION
            scope = around.parent
        return self._rules.global_name(file, name, use)

    def in_scope(self, file: File, scope: int, name: str, use: Use, at: int = NONE) -> Referents:
        """Finds the bindings that can be in force at a place, by default the scope's end, or else tries wildcards."""
        bindings, around = file.facts.bindings, file.facts.scopes[scope]
        at = around.end if at == NONE else at
        found: list[Referent] = []
        numbers = around.names.get(name, ())
        count = len(numbers)
        if count > _FEW_BINDINGS:
            count = bisect_right(self._memory.settled(_earliest_starts, file, scope, name), at)
        for place in reversed(range(count)):
            binding = bindings[numbers[place]]
            if binding.since <= at and self._rules.suits(binding, use):
                found.append(Found(Symbol(file, numbers[place])))
                if at <= binding.until:
                    break
                if len(found) == _MOST_BINDINGS:
                    return [UNSURE, *found[::-1]]
        if found or not around.wildcards:
            return found[::-1]
        return self._memory.search_once(self._from_wildcards, file, scope, name, use)

    def in_prelude(self, name: str, use: Use) -> Referents:
        return self.in_scope(self._rules.prelude, TOP, name, use)

    def builtin(self, name: str, *args: Values, level: int = 0) -> Values:
        """Gives the language's own type of this name, with these type arguments."""
        if (values := self._rules.builtin(name, args, level)) is not None:
            return values
        for each in self._types.of_referents(self.ends(self.in_prelude(name, Use.TYPE), Use.TYPE)):
            if isinstance(each, Object):
                return (Object(each.symbol, level, args),)
        return (Foreign(name, level, args),)

    def _from_wildcards(self, file: File, scope: int, name: str, use: Use) -> Referents:
        if (found := self._rules.from_wildcards(file, scope, name, use)) is not None:
            return found
        sources = (it for each in file.facts.scopes[scope].wildcards for it in self._types.of(file, each))
        taken = (each for each in sources if self._rules.wildcard_takes(each, name))
        found = [it for source in taken for it in self._members.find(source, name, use, file)]
        known = [each for each in found if isinstance(each, (Found, Module))]
        return known or (found and (self.in_prelude(name, use) or found))


def _earliest_starts(file: File, scope: int, name: str) -> list[int]:
    """Gives, for each binding of a name, the first place from which it or a later one may be in force."""
    starts = [file.facts.bindings[each].since for each in file.facts.scopes[scope].names[name]]
    return list(accumulate(reversed(starts), min))[::-1]
