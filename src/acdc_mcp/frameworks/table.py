"""Lists the frameworks, and asks each about the files that use it."""

from collections.abc import Iterable, Iterator, Sequence

from acdc_mcp.facts.model import Expr, Flag, Kind, Use
from acdc_mcp.frameworks.attrs import Attrs
from acdc_mcp.frameworks.clients import Clients
from acdc_mcp.frameworks.controllers import NestJs, SpringWeb
from acdc_mcp.frameworks.django.urls import DjangoUrls
from acdc_mcp.frameworks.framework import EntryPoint, Framework
from acdc_mcp.frameworks.joining import Links
from acdc_mcp.frameworks.lazy_components import LazyComponents
from acdc_mcp.frameworks.lombok import Lombok
from acdc_mcp.frameworks.nextjs import NextJs
from acdc_mcp.frameworks.pytest import Pytest
from acdc_mcp.frameworks.rails.routes import RailsRoutes
from acdc_mcp.frameworks.routers import Express, FastApi, Flask, GoRouters
from acdc_mcp.frameworks.templates import Templates
from acdc_mcp.semantics.plugins import Effect, Plugins, effect_of_flags
from acdc_mcp.semantics.problems import Problem
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.semantics.sites import Site
from acdc_mcp.semantics.values import Referents, Symbol

FRAMEWORKS: tuple[type[Framework], ...] = (
    Attrs,
    Clients,
    DjangoUrls,
    Express,
    FastApi,
    Flask,
    GoRouters,
    LazyComponents,
    Lombok,
    NestJs,
    NextJs,
    Pytest,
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
        self.links = Links(resolvers, self._all)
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
        return [each for same in self._members_of(class_).values() for each in same if each.number == field.number]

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


def frameworks_of(resolvers: Resolvers) -> Frameworks:
    assert isinstance(resolvers.plugins, Frameworks)
    return resolvers.plugins
