"""Opens a request's code for navigation."""

from collections.abc import Mapping
from functools import cache, partial

from acdc_mcp.frameworks.table import Frameworks
from acdc_mcp.index.documents import Document
from acdc_mcp.library.links import Links
from acdc_mcp.library.request import Request
from acdc_mcp.names import Name, SourceKind
from acdc_mcp.packages.listing import packages_in
from acdc_mcp.packages.visibility import Place
from acdc_mcp.search.external import Names
from acdc_mcp.search.scope import Scope
from acdc_mcp.semantics.index_view import IndexView
from acdc_mcp.semantics.project import Project, Replaced
from acdc_mcp.semantics.resolver import Resolvers


def view_of(request: Request, scope: Scope, repo: str = "", links: Links | None = None) -> IndexView:
    """Gives the code in this scope, which `repo` selected, and all that it may import."""
    links = links or Links(request)
    packages = packages_in(request.catalog().listings).visibility.seen_from
    view = IndexView(request, request.around(scope, links.stand_ins), packages)
    if scope.external:
        view.fetch = partial(_external, request, repo)
    if view.fetch or sum(not each.is_package for each in view.everything.names) > 1:
        view.links = links
    return view


def resolvers_for(
    request: Request, scope: Scope, repo: str = "", replaced: Replaced | None = None, links: Links | None = None
) -> Resolvers:
    return _for_this_call(request, Project(view_of(request, scope, repo, links), replaced or {}))


def resolvers_with(
    request: Request,
    scope: Scope,
    installed: Name,
    version: Name,
    hidden: str,
    replaced: Replaced,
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
    project = Project(IndexView(request, swapped, packages), replaced)
    project.versions = {version.base: version, hidden: version}
    return _for_this_call(request, project)


def _for_this_call(request: Request, project: Project) -> Resolvers:
    resolvers = Resolvers(project, Frameworks)
    request.cleanups.callback(resolvers.release)
    return resolvers


def _external(request: Request, repo: str, word: str) -> list[tuple[Name, Document]]:
    return request.external_documents(Names((word,)), repo)
