"""Opens a request's code for navigation."""

from collections.abc import Mapping
from functools import partial

from acdc_mcp.index.documents import Document
from acdc_mcp.library.request import Request
from acdc_mcp.names import Name
from acdc_mcp.navigation.project import Packages, Project
from acdc_mcp.navigation.resolve import Resolvers
from acdc_mcp.packages.listing import packages_in
from acdc_mcp.search.external import Names
from acdc_mcp.search.scope import Scope
from acdc_mcp.syntax.facts.cache import FactsCache


def resolvers_for(
    request: Request,
    scope: Scope,
    repo: str = "",
    replaced: Mapping[tuple[Name, str], Document | None] = {},
    packages: Packages | None = None,
) -> Resolvers:
    """For the code in this scope, which `repo` selected, and all that it may import."""
    packages = packages or packages_in(request.catalog().listings).visibility.seen_from
    fetch = partial(_external, request, repo) if scope.external else None
    cache = FactsCache(request.settings.index_dir)
    return Resolvers(Project(request.around(scope), request.budget, cache, packages, replaced, fetch))


def _external(request: Request, repo: str, word: str) -> list[tuple[Name, Document]]:
    return request.external_documents(Names((word,)), repo)
