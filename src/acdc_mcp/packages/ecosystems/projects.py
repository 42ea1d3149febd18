"""Finds the projects in the workspaces, and has each ecosystem's reader look at its own."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from acdc_mcp.packages.ecosystems import cargo, golang, npm, pypi
from acdc_mcp.packages.ecosystems.survey import Survey, real

_READERS = (pypi, npm, cargo, golang)
_MANIFESTS = frozenset(name for reader in _READERS for name in reader.MANIFESTS)
_NO_PROJECTS = frozenset({"node_modules", "site-packages", "vendor", "testdata", "fixtures", "__fixtures__"})
"""A manifest under one of these belongs to an installed package, or to a test's sample."""


def manifests_among(paths: Iterable[str]) -> frozenset[str]:
    """The paths of a workspace that mark a project."""
    return frozenset(path for path in paths if path.rpartition("/")[2] in _MANIFESTS)


def discover(workspaces: Mapping[Path, frozenset[str]], environment: Mapping[str, str]) -> Survey:
    """Takes each workspace's real folder and its manifests."""
    own = {root / path: path.split("/")[:-1] for root, paths in workspaces.items() for path in paths}
    installed_too = {manifest for manifest, folders in own.items() if "node_modules" in folders}
    at_the_top = [root / name for root in workspaces for name in _MANIFESTS]
    survey = Survey(list(workspaces), (own.keys() - installed_too).union(at_the_top), environment)
    manifests = [manifest for manifest, folders in own.items() if _NO_PROJECTS.isdisjoint(folders)]
    for folder in (each for root in workspaces for each in (root, *_enclosing_folders(root))):
        manifests += filter(survey.exists, (folder / name for name in _MANIFESTS))
    for reader in _READERS:
        projects = {manifest.parent for manifest in manifests if manifest.name in reader.MANIFESTS}
        outermost_first = sorted(projects, key=lambda project: (len(project.parts), project))
        reader.read_projects(survey, outermost_first)
    return survey


def _enclosing_folders(root: Path) -> list[Path]:
    """A workspace may be one part of a monorepo, whose packages are installed further up."""
    home, folders = real(Path.home()), [root, *root.parents]
    for height, folder in enumerate(folders):
        if home.is_relative_to(folder):
            break
        if (folder / ".git").exists():
            return folders[1 : height + 1]
    return []
