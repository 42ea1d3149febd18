"""Lists the frameworks, and asks each about the files that use it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from acdc_mcp.facts.model import Expr, Flag, Kind, Use
from acdc_mcp.frameworks.attrs import Attrs
from acdc_mcp.frameworks.celery import Celery
from acdc_mcp.frameworks.clients import Clients
from acdc_mcp.frameworks.controllers import NestJs, SpringWeb
from acdc_mcp.frameworks.django.lookups import DjangoLookups
from acdc_mcp.frameworks.django.models import DjangoModels
from acdc_mcp.frameworks.django.settings import DjangoSettings
from acdc_mcp.frameworks.django.signals import DjangoSignals
from acdc_mcp.frameworks.django.urls import DjangoUrls
from acdc_mcp.frameworks.dotted_names import DottedNames
from acdc_mcp.frameworks.environment import Environment
from acdc_mcp.frameworks.framework import EntryPoint, Framework
from acdc_mcp.frameworks.joining import Links
from acdc_mcp.frameworks.lombok import Lombok
from acdc_mcp.frameworks.mybatis import MyBatis
from acdc_mcp.frameworks.nextjs import NextJs
from acdc_mcp.frameworks.pydantic import Pydantic
from acdc_mcp.frameworks.pytest import Pytest
from acdc_mcp.frameworks.rails.callbacks import RailsCallbacks
from acdc_mcp.frameworks.rails.routes import RailsRoutes
from acdc_mcp.frameworks.react import React
from acdc_mcp.frameworks.routers import Express, FastApi, Flask, GoRouters
from acdc_mcp.frameworks.spring.data import SpringData
from acdc_mcp.frameworks.spring.events import SpringEvents
from acdc_mcp.frameworks.spring.settings import SpringSettings
from acdc_mcp.frameworks.sqlalchemy import SqlAlchemy
from acdc_mcp.frameworks.templates import Templates
from acdc_mcp.semantics.plugins import Effect, Plugins, effect_of_flags
from acdc_mcp.semantics.problems import Certainty, Problem
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.semantics.sites import Reference, Site
from acdc_mcp.semantics.values import Generated, Object, Referents, Symbol, Value, Values

FRAMEWORKS: tuple[type[Framework], ...] = (
    Attrs,
    Clients,
    DjangoUrls,
    Express,
    FastApi,
    Flask,
    GoRouters,
    React,
    Lombok,
    NestJs,
    NextJs,
    Pytest,
    Celery,
    DjangoLookups,
    DjangoModels,
    DjangoSettings,
    DjangoSignals,
    DottedNames,
    Environment,
    MyBatis,
    Pydantic,
    RailsCallbacks,
    SpringData,
    SpringEvents,
    SpringSettings,
    SqlAlchemy,
    RailsRoutes,
    SpringWeb,
    Templates,
)


class Frameworks(Plugins):
    def __init__(self, resolvers: Resolvers) -> None:
        self._resolvers = resolvers
        self._all = [each(resolvers) for each in FRAMEWORKS]
        self._writing = [each for each in self._all if type(each).members is not Framework.members]
        self._wrapping = [each for each in self._all if type(each).stands_for is not Framework.stands_for]
        self._judging = [each for each in self._all if type(each).problems is not Framework.problems]
        self._typed = [each for each in self._all if _tells_types(type(each))]
        self.links = Links(resolvers, self._all)
        self._typing = cache(self._find_typing)
        self._is_used: dict[tuple[Framework, File], bool] = {}
        self._members: dict[Symbol, dict[str, list[Symbol]]] = {}

    def _used_by(self, file: File, among: Sequence[Framework]) -> Iterator[Framework]:
        for each in among:
            if (each, file) not in self._is_used:
                self._is_used[each, file] = file.has_facts and each.is_used_by(file)
            if self._is_used[each, file]:
                yield each

    def entry_points(self, file: File) -> list[EntryPoint]:
        return [each for framework in self._used_by(file, self._all) for each in framework.entry_points(file)]

    def callers(self, symbol: Symbol) -> list[Symbol | File]:
        return [each for framework in self._used_by(symbol.file, self._all) for each in framework.callers(symbol)]

    def problems(self, site: Site) -> list[Problem]:
        return [each for framework in self._used_by(site.file, self._judging) for each in framework.problems(site)]

    def _find_typing(self, file: File) -> list[Framework]:
        """A model or a queryset can reach a file that imports nothing of its framework."""
        return [it for it in self._typed if file.name.endswith(it.extensions) and it.is_present(file.source)]

    def refine_member(self, receiver: Value, file: File, expr: Expr, found: Referents) -> Referents:
        for each in self._typing(file):
            if (refined := each.refine_member(receiver, file, expr, found)) is not None:
                return refined
        return found

    def value_of(self, symbol: Symbol) -> Values | None:
        for each in self._typing(symbol.file):
            if values := each.value_of(symbol):
                return values
        return None

    def result(self, callee: Value, file: File, call: Expr) -> Values | None:
        for each in self._typing(file):
            if values := each.result(callee, file, call):
                return values
        return None

    def parameter_type(self, function: Symbol, position: int) -> int | None:
        return next(
            filter(None, (each.parameter_type(function, position) for each in self._typing(function.file))), None
        )

    def takes_fields(self, class_: Symbol) -> bool:
        return any(each.takes_fields(class_) for each in self._typing(class_.file))

    def absence(self, site: Reference) -> Certainty | None:
        answers = (each.absence(site) for each in self._typing(site.file))
        return next((each for each in answers if each is not None), None)

    def _members_of(self, class_: Symbol) -> dict[str, list[Symbol]]:
        if class_ not in self._members:
            found = self._members[class_] = {}
            for framework in self._used_by(class_.file, self._writing):
                for key, member in framework.members(class_):
                    found.setdefault(key, []).append(member)
        return self._members[class_]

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

    def stands_for(self, file: File, call: Expr) -> Referents | None:
        answers = (each.stands_for(file, call) for each in self._used_by(file, self._wrapping))
        return next((each for each in answers if each is not None), None)

    def effect(self, symbol: Symbol) -> Effect:
        """Of several decorators, the one that changes the most decides."""
        binding = symbol.binding
        if not (binding.decorators and (binding.has(Flag.DECORATED) or any(self._used_by(symbol.file, self._all)))):
            return super().effect(symbol)
        effects = [self._effect_of(symbol.file, each) for each in binding.decorators]
        return max(effect_of_flags(binding.flags & ~Flag.DECORATED), *effects)

    def _effect_of(self, file: File, decorator: int) -> Effect:
        resolver = self._resolvers(file)
        names = resolver.names.qualified_names(file, file.facts.exprs[decorator].of)
        for name in names:
            for framework in self._all:
                if framework.owns(name) and (effect := framework.effect(name)):
                    return effect
        effects = (effect_of_flags(resolver.rules.flags_of_decorator(name)) for name in names or [""])
        return min(effects)


def _tells_types(framework: type[Framework]) -> bool:
    hooks = ("refine_member", "value_of", "result", "takes_fields", "absence")
    return any(getattr(framework, each) is not getattr(Framework, each) for each in hooks)


def frameworks_of(resolvers: Resolvers) -> Frameworks:
    assert isinstance(resolvers.plugins, Frameworks)
    return resolvers.plugins
