"""What the rest of the program may know of an ecosystem. Each folder beside this module declares one."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import field
from functools import lru_cache
from pathlib import Path
from typing import Any

from acdc_mcp.packages.installed import Declared, LockFile, Package
from acdc_mcp.packages.survey import Survey
from acdc_mcp.packages.versions import is_allowed, is_same_version, semantic_order
from acdc_mcp.records import Record


class Ecosystem(Record, eq=False):
    """Its functions take a package's name without `pkg:<ecosystem>/` and without a version."""

    name: str
    """As in its packages' names: `pkg:<name>/...`."""
    manifests: tuple[str, ...]
    """The names of the files that mark a project. `*.csproj` stands for any name with that ending."""
    extensions: str
    """Those of the code in its packages, the main one first. A search for others is not told what is missing."""
    read: Callable[[Survey, Sequence[Path]], None] | None = None
    """Takes the projects' folders, outermost first. Without it, a note says that their packages were not read."""
    why_unread: str = ""
    add_standard_library: Callable[[Survey, Path], None] | None = None
    """Takes one project that the reader has given none."""
    requirements: Callable[[Survey, Package], list[str] | None] = lambda files, package: None
    """What an install itself requires, in the ecosystem's words, such as `MarkupSafe>=2.1.1`. None if unknown."""
    provides: Callable[[Survey, Path], list[str]] = lambda files, project: []
    """The packages that the project in this folder publishes."""
    requires: Callable[[Survey, Path], Iterable[Declared]] | None = None
    loose_manifests: tuple[str, ...] = ()
    """Globs for other files by which the top of a repository has requirements."""
    locks: Mapping[str, LockFile] = field(default_factory=dict)
    """By their files' names. A project's first one counts."""
    lists_indirect: bool = False
    """Whether a manifest lists the indirect requirements too, so that it needs no lock file."""
    allows: Callable[[str, str], bool] = is_allowed
    """Takes a declared range and a version."""
    modules: Callable[[str, Iterable[str]], set[str]] = lambda name, paths: {name}
    """What the imports of a package start with. The paths in its project's folder are given where those are here."""
    import_pattern: str = ""
    """Matches an import of the modules that are put in for `%s`."""
    managers: tuple[str, ...] = ()
    """The `manager.Manager`s that can download another version, each as `module:Class`, the preferred one first."""
    version_order: Callable[[str], Any] = semantic_order
    is_same_version: Callable[[str, str], bool] = is_same_version
    """Takes a version as the package spells it, and one that a call names."""
    name_at: Callable[[str, str], str] = lambda name, version: name
    """A package's name at a version. With an empty version, what all its names have in common."""
    language: str = ""
    """The one in which upgrades of its packages are checked, if they are."""
    import_words: Callable[[str, Iterable[str]], set[str]] = lambda name, paths: {name.rpartition("/")[2]}
    """Takes a package and the paths of its files. Each import of the package holds one of the words."""
    types_package: Callable[[str], str] = lambda name: ""
    """The package that would hold a package's type declarations, where the ecosystem has such packages."""
    shares_version: Callable[[str, Callable[[str], bytes]], bool] = lambda name, read: True
    """Whether another package, whose files `read` gives by their paths, must use the project's version of this one."""
    compiles_packages: bool = False
    """Whether a build compiles the source of all packages, so that a fault anywhere in them ends it."""
    install_folder: str = ""
    """A pattern for the folder that its packages are installed in, as a traceback from any machine shows it."""
    folder_name: Callable[[str], str] = lambda name: name
    """That of a package's own folder in there. It is empty where all packages' files lie side by side."""
    has_versioned_folders: bool = True
    """Whether that folder may end in the package's version, and lie at any depth."""
    looks_upward: bool = False
    """Whether an import goes on to the next project up for a package that the nearest one lacks."""
    ships_builds: bool = False
    """Whether a package often holds each module several times, built for different loaders."""

    def key(self, name: str) -> str:
        """The same for each spelling of a package's name, and for all of its major versions."""
        return f"{self.name}/{loosely(self.name_at(name, ''))}"


@lru_cache(8192)
def loosely(name: str) -> str:
    return re.sub(r"[-_.\s]+", "-", name).replace(":", "/").lower()
