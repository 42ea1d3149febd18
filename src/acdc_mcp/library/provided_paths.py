"""Leads a path in an installed package, as a traceback shows it, to the own repository that provides the package."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from acdc_mcp.library.links import Link, Links
from acdc_mcp.library.request import Request
from acdc_mcp.names import Name
from acdc_mcp.packages.ecosystem import Ecosystem
from acdc_mcp.packages.manifests import Provided, Requirement
from acdc_mcp.printable import printable
from acdc_mcp.search.paths import files_meant, in_install_folder, normalised
from acdc_mcp.search.scope import Scope

_MOST_PATHS = 60
_MOST_FOLDERS = 6
_VERSIONED = re.compile(r"(.+?)(?:[-@](v?[0-9]+\.[^/]*))?")


class _Home(NamedTuple):
    source: Name
    package: Provided
    version: str
    """The one that the path names, if any."""
    path: str
    """From the package's folder."""


def with_provided(request: Request, scope: Scope, select: Callable[[], Scope], paths: Sequence[str]) -> Scope:
    """The scope in which these paths also mean their providers' files, at their pins. `select` makes it anew."""
    installed = {path: found for path in paths[:_MOST_PATHS] if (found := in_install_folder(path))}
    installed = {path: found for path, found in installed.items() if not files_meant(scope, normalised(path)).docs}
    if not installed or scope.external:
        return scope
    links = Links(request)
    homes: dict[str, _Home] = {}
    for path, found in installed.items():
        if home := next((each for each in _homes(request, links, *found) if _is_published(links, each)), None):
            homes[path] = home
    others = [doc for path in paths[:_MOST_PATHS] if homes for doc in files_meant(scope.own, normalised(path)).docs]
    users = list(map(scope.corpus.name_of, others)) or scope.own.names
    versions = {
        key: _version(request, links, *key, users) for key in dict.fromkeys(each[:3] for each in homes.values())
    }
    scope = select() if homes else scope  # a fetch has changed the corpus
    is_selected, meant = scope.is_selected.copy(), dict[str, int]()
    for path, home in homes.items():
        for source in (home.source, versions[home[:3]]):
            docs = scope.corpus.paths_in(source)
            spellings = (f"{home.package.folder}{folder}{home.path}" for folder in ("", "src/", "lib/"))
            if (doc := next((docs[each] for each in spellings if each in docs), None)) is not None:
                is_selected[doc] = source == versions[home[:3]]
                if is_selected[doc]:
                    meant[normalised(path)] = doc
    return replace(scope, is_selected=is_selected, provided=meant)


def _is_published(links: Links, home: _Home) -> bool:
    """A repository that only bears the package's name counts if something requires it by that name."""
    dependencies, package = links.dependencies, home.package
    is_declared = package in dependencies.provided(home.source)
    return is_declared or bool(dependencies.dependants({package.key: package.name}, dependencies.own))


def _homes(request: Request, links: Links, ecosystem: Ecosystem, inside: str) -> Iterator[_Home]:
    """The folder that is named for the package may lie one deeper, and its name may have slashes."""
    parts, dependencies = inside.split("/"), links.dependencies
    if not ecosystem.folder_name("any"):  # then the path names only a module
        scope = request.catalog().scope(dependencies.own)
        named = [each for each, _ in dependencies.providers(ecosystem, parts[0].partition(".")[0])]
        for source in dict.fromkeys([*named, *map(scope.corpus.name_of, scope.docs_ending(inside))]):
            for package in (each for each in dependencies.offered(source) if each.ecosystem is ecosystem):
                if parts[0].partition(".")[0] in dependencies.modules(ecosystem, package.name):
                    yield _Home(source, package, "", inside)
        return
    for end in reversed(range(1, min(len(parts), _MOST_FOLDERS))):
        for start in range(min(end, 2)):
            if folder := _VERSIONED.fullmatch("/".join(parts[start:end]).replace("!", "")):
                for source, package in dependencies.providers(ecosystem, folder[1]):
                    yield _Home(source, package, folder[2] or "", "/".join(parts[end:]))


def _version(
    request: Request, links: Links, source: Name, package: Provided, named: str, users: Sequence[Name]
) -> Name:
    """The one that the path names, or else the one on which the users agree."""
    if named:
        wanted = Requirement(package.ecosystem, package.name, "", "", named, is_direct=True)
        return links.pinned(Link(Name("The path"), wanted, source, package)) or source
    dependants = links.dependencies.dependants({package.key: package.name}, set(users))
    pins = {str(link): link for each in dependants if (link := links.between(each.source, "", source, package.folder))}
    if len(pins) == 1:
        return links.pinned(*pins.values()) or source
    note = f"Nothing tells which version of {package.name} ran, so {source} was read as it is now."
    request.budget.omit(printable(note))
    return source
