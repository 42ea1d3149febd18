"""Opens a request's code for navigation."""

from collections.abc import Mapping
from functools import cache, partial

from acdc_mcp.facts.cache import FactsCache
from acdc_mcp.frameworks.table import Frameworks
from acdc_mcp.index.documents import Document
from acdc_mcp.library.links import Links
from acdc_mcp.library.request import Request
from acdc_mcp.names import Name, SourceKind
from acdc_mcp.packages.listing import packages_in
from acdc_mcp.packages.visibility import Place
from acdc_mcp.search.external import Names
from acdc_mcp.search.scope import Scope
from acdc_mcp.semantics.project import Project
from acdc_mcp.semantics.resolver import Resolvers


def resolvers_for(
    request: Request,
    scope: Scope,
    repo: str = "",
    replaced: Mapping[tuple[Name, str], Document | None] = {},
    links: Links | None = None,
) -> Resolvers:
    """Opens the code in this scope, which `repo` selected, and all that it may import."""
    packages = packages_in(request.catalog().listings).visibility.seen_from
    fetch = partial(_external, request, repo) if scope.external else None
    facts = FactsCache(request.settings.index_dir)
    links = links or Links(request)
    project = Project(request.around(scope, links.stand_ins), request.budget, facts, packages, replaced, fetch)
    if fetch or sum(not each.is_package for each in project.sources) > 1:
        project.links = links
    return _for_this_call(request, project)


def overlay(request: Request, below: Resolvers, replaced: Mapping[tuple[Name, str], Document | None]) -> Resolvers:
    """Opens the same code with these files in another state, such as that before a change."""
    return _for_this_call(request, below.project.overlay(replaced))


def resolvers_with(
    request: Request,
    scope: Scope,
    installed: Name,
    version: Name,
    hidden: str = "",
    replaced: Mapping[tuple[Name, str], Document | None] = {},
) -> Resolvers:
    """Opens the workspaces in this scope, as if they had this version of a package in place of the installed one.

    `hidden` names another package that they are to be without.
    """
    catalog, everything = request.catalog(), request.around(scope)
    seen_from = packages_in(catalog.listings).visibility.seen_from

    @cache
    def seen_in(source: Name, folder: str, ecosystem: str) -> Mapping[str, tuple[Place, ...]]:
        seen = seen_from(installed if source == version else source, f"{folder}/", ecosystem)
        return {key: tuple(swap(it) for it in places if it.source.base != hidden) for key, places in seen.items()}

    def swap(place: Place) -> Place:
        return place._replace(source=version) if place.source == installed else place

    def packages(source: Name, path: str, ecosystem: str) -> Mapping[str, tuple[Place, ...]]:
        return seen_in(source, path.rpartition("/")[0], ecosystem)

    own = tuple(each for each in scope.own.names if each.kind is SourceKind.WORKSPACE)
    joined = everything.joined.names if everything.joined else []
    others = [each for each in joined if each not in (installed, version) and each.base != hidden]
    swapped = catalog.scope(own, joined=(version, *others))
    project = Project(swapped, request.budget, FactsCache(request.settings.index_dir), packages, replaced)
    project.versions = {version.base: version, hidden: version}
    return _for_this_call(request, project)


def _for_this_call(request: Request, project: Project) -> Resolvers:
    project.open = request.open
    resolvers = Resolvers(project, Frameworks)
    request.cleanups.callback(resolvers.release)
    return resolvers


def _external(request: Request, repo: str, word: str) -> list[tuple[Name, Document]]:
    return request.external_documents(Names((word,)), repo)
