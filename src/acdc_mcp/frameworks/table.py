"""Finds the frameworks in this folder, and asks each about the files that it applies to."""

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import TypeVar

from acdc_mcp import frameworks
from acdc_mcp.facts.model import Expr, Flag, Kind, Use
from acdc_mcp.frameworks.framework import EntryPoint, Framework
from acdc_mcp.frameworks.joining import Links
from acdc_mcp.memoized import memoized, note_outside_read
from acdc_mcp.semantics.plugins import Effect, Plugins, effect_of_flags
from acdc_mcp.semantics.problems import Certainty, Problem
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.semantics.sites import Reference, Site
from acdc_mcp.semantics.values import Generated, Object, Referents, Symbol, Value, Values

_Answer = TypeVar("_Answer")


def _most_derived(base: type[Framework]) -> list[type[Framework]]:
    return [it for each in base.__subclasses__() for it in _most_derived(each)] or [base]


@cache
def _all_frameworks() -> list[type[Framework]]:
    """A class that others extend is only their base."""
    for module in pkgutil.walk_packages(frameworks.__path__, f"{frameworks.__name__}."):
        importlib.import_module(module.name)
    return sorted(_most_derived(Framework), key=lambda each: each.__name__)


@cache
def _with_hook(hook: str) -> list[type[Framework]]:
    return [each for each in _all_frameworks() if getattr(each, hook) is not getattr(Framework, hook)]


class Frameworks(Plugins):
    def __init__(self, resolvers: Resolvers) -> None:
        self._resolvers = resolvers
        self._all = {each: each(resolvers) for each in _all_frameworks()}
        self.links = Links(resolvers, list(self._all.values()))
        self._being_written: dict[Symbol, dict[str, list[Symbol]]] = {}

    @memoized
    def _covering(self, hook: str, file: File) -> list[Framework]:
        return [self._all[each] for each in _with_hook(hook) if self._all[each].covers(file)]

    @memoized
    def _used_by(self, hook: str, file: File) -> list[Framework]:
        return [self._all[each] for each in _with_hook(hook) if self._all[each].applies_to(file)]

    def entry_points(self, file: File) -> list[EntryPoint]:
        return [it for each in self._used_by("entry_points", file) for it in each.entry_points(file)]

    def callers(self, symbol: Symbol) -> list[Symbol | File]:
        return [it for each in self._used_by("callers", symbol.file) for it in each.callers(symbol)]

    def problems(self, site: Site) -> list[Problem]:
        return [it for each in self._used_by("problems", site.file) for it in each.problems(site)]

    # The first framework that has an answer gives it.

    def refine_member(self, receiver: Value, file: File, expr: Expr, found: Referents) -> Referents | None:
        return _first(self._covering("refine_member", file), lambda it: it.refine_member(receiver, file, expr, found))

    def value_of(self, symbol: Symbol) -> Values | None:
        return _first(self._covering("value_of", symbol.file), lambda it: it.value_of(symbol) or None)

    def result(self, callee: Value, file: File, call: Expr) -> Values | None:
        return _first(self._covering("result", file), lambda it: it.result(callee, file, call) or None)

    def parameter_type(self, function: Symbol, position: int) -> int | None:
        return _first(self._covering("parameter_type", function.file), lambda it: it.parameter_type(function, position))

    def takes_fields(self, class_: Symbol) -> bool:
        return any(each.takes_fields(class_) for each in self._covering("takes_fields", class_.file))

    def absence(self, site: Reference) -> Certainty | None:
        return _first(self._covering("absence", site.file), lambda it: it.absence(site))

    def stands_for(self, file: File, call: Expr) -> Referents | None:
        return _first(self._used_by("stands_for", file), lambda it: it.stands_for(file, call))

    # Members that a framework writes

    def _members_of(self, class_: Symbol) -> dict[str, list[Symbol]]:
        """A framework may ask about a class while it writes that one's members, and then sees those so far."""
        if class_ in self._being_written:
            note_outside_read()
            return self._being_written[class_]
        return self._written(class_)

    @memoized
    def _written(self, class_: Symbol) -> dict[str, list[Symbol]]:
        found = self._being_written[class_] = {}
        for framework in self._used_by("members", class_.file):
            for key, member in framework.members(class_):
                found.setdefault(key, []).append(member)
        return self._being_written.pop(class_)

    def members(self, class_: Symbol, name: str, use: Use) -> Sequence[Symbol]:
        found = self._members_of(class_).get(name, ())
        return found and [each for each in found if self._resolvers(each.file).rules.suits(each.binding, use)]

    def member_names(self, class_: Symbol) -> Iterable[str]:
        return self._members_of(class_)

    def generated_from(self, field: Symbol) -> Sequence[Symbol]:
        class_ = field.container
        if class_ is None or class_.binding.kind is not Kind.CLASS or field.binding.kind is not Kind.VARIABLE:
            return ()
        members = [each for same in self._members_of(class_).values() for each in same]
        made = (it for each in members if isinstance(each, Generated) for it in each.result if isinstance(it, Object))
        builders = dict.fromkeys(each.symbol for each in made if each.symbol != class_)
        members += (each for builder in builders for same in self._members_of(builder).values() for each in same)
        return [each for each in members if (each.file, each.number) == (field.file, field.number)]

    # Decorators

    def effect(self, symbol: Symbol) -> Effect:
        """Of several decorators, the one that changes the most decides."""
        binding = symbol.binding
        if not (binding.decorators and (binding.has(Flag.DECORATED) or self._used_by("effects", symbol.file))):
            return super().effect(symbol)
        effects = [self._effect_of(symbol.file, each) for each in binding.decorators]
        return max(effect_of_flags(binding.flags & ~Flag.DECORATED), *effects)

    def _effect_of(self, file: File, decorator: int) -> Effect:
        resolver = self._resolvers(file)
        names = resolver.names.qualified_names(file, file.facts.exprs[decorator].of)
        for name in names:
            for each in _with_hook("effects"):
                if (effect := each.effects.get(name.rpartition(".")[2])) and self._all[each].owns(name):
                    return effect
        return min(effect_of_flags(resolver.rules.flags_of_decorator(name)) for name in names or [""])


def _first(asked: list[Framework], ask: Callable[[Framework], _Answer | None]) -> _Answer | None:
    for each in asked:
        if (answer := ask(each)) is not None:
            return answer
    return None


def frameworks_of(resolvers: Resolvers) -> Frameworks:
    assert isinstance(resolvers.plugins, Frameworks)
    return resolvers.plugins
