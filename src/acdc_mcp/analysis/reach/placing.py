"""Finds the code that reads a changed file which has no facts: data, a template, a snapshot or a script."""

import re
from typing import NamedTuple

from acdc_mcp.analysis.reach.graph import Graph
from acdc_mcp.analysis.reach.naming import Naming
from acdc_mcp.analysis.reach.parts import Part
from acdc_mcp.index.roles import Role, roles_of
from acdc_mcp.names import Name
from acdc_mcp.semantics.project import File, folders_above

_SELDOM_READ = re.compile(
    r"/\.(?!env)|/(?:Dockerfile|CODEOWNERS|(?:docker-)?compose\.|mkdocs\.|renovate\.)[^/]*$"
    r"|\.(?:png|jpe?g|gif|svg|ico|webp|woff2?|s?css)$"
)
_FOLDERS_UP = 3


class Placing(NamedTuple):
    readers: list[Part]
    is_whole: bool
    """False if other code may read it too, so that it could affect any test."""


def place(graph: Graph, source: Name, path: str) -> Placing:
    folder, _, name = path.rpartition("/")
    file, tests = graph.project.file(source, path), graph.suites.tests_in(source)
    if file and file.traits.kind == "code" and any(each.family == file.family for each in tests):
        return Placing([], False)  # its names are not resolved, so its users are not known
    if "snapshot" in folder.lower():
        stems = (name.partition(".")[0], folder.rpartition("/")[2])
        if owners := [Part(each) for each in tests if each.stem in stems]:
            return Placing(owners, True)
    roles = file.roles if file else roles_of(path, b"")
    is_for_people = not roles & Role.TEST and bool(roles & (Role.DOC | Role.HISTORY | Role.EXAMPLE))
    namings = list(graph.lookup.namings(source, path))
    is_named = any(each.is_plain and _leads_to_code(graph, each.file, set()) for each in namings)
    # Test data that one test names is often read with its whole folder by another.
    by_folder = _by_folder(graph, source, folder) if roles & Role.TEST or not (is_named or is_for_people) else []
    readers = [part for each in (*namings, *by_folder) for part in graph.lookup.parts_at(each.file, each.at)]
    if file and not readers:  # a framework may read it, as it does a mapper's statements or a file of settings
        readers = [each.user for each in graph.linking.exact_users(Part(file))]
    is_seldom_read = is_for_people or (not roles & Role.TEST and _SELDOM_READ.search(f"/{path}"))
    return Placing(readers, bool(is_named or by_folder or is_seldom_read))


def _by_folder(graph: Graph, source: Name, folder: str) -> list[Naming]:
    """Finds the code that names the nearest folder that any code names."""
    for each in folders_above(folder)[:-1][:_FOLDERS_UP]:
        if found := graph.lookup.folder_namings(source, each):
            return found
    return []


def _leads_to_code(graph: Graph, file: File, seen: set[File]) -> bool:
    if file.has_facts or file in seen:
        return file.has_facts
    seen.add(file)
    return any(_leads_to_code(graph, each.user.file, seen) for each in graph.users(Part(file)))
