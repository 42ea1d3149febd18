"""Which installed packages a file can import, at the versions that it really gets."""

from collections import ChainMap
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from acdc_mcp.names import Name
from acdc_mcp.packages.installed import Layout, Package, View
from acdc_mcp.packages.projects import ECOSYSTEMS
from acdc_mcp.packages.survey import Survey

STANDARD_LIBRARY = ""
"""The key under which a file sees its toolchain's standard library."""


class Place(NamedTuple):
    source: Name
    """A package, which may not have an index yet, or a workspace that holds the package as its own code."""
    folder: str = ""
    """Where in that source the imported code starts. It is empty, or ends in a slash."""


Seen = dict[str, tuple[Place, ...]]


class Visibility:
    """It never touches the disk, and remembers each answer."""

    def __init__(self, survey: Survey, names: Mapping[Package, Name], workspaces: Mapping[Path, Name]) -> None:
        self._survey = survey
        self._names = names
        checkouts = {package.location: name for package, name in names.items() if package.layout is Layout.CHECKOUT}
        self._sources = {**workspaces, **checkouts}
        self._roots = {name: package.location for package, name in reversed(list(names.items()))}
        self._roots |= {name: root for root, name in workspaces.items()}
        self._by_view: dict[int, Seen] = {}
        self._by_folder: dict[tuple[Name, str, str], Mapping[str, tuple[Place, ...]]] = {}

    def seen_from(self, source: Name, path: str, ecosystem: str) -> Mapping[str, tuple[Place, ...]]:
        """What this file of a workspace or a package sees. A source that is not on disk sees nothing.

        The keys are what an import starts with: npm's alias, Python's top-level module, Go's module path or Rust's
        crate name. In other ecosystems they are the packages' names. Only Python's namespaces have several places.
        """
        key = (source, path.rpartition("/")[0], ecosystem)
        if key not in self._by_folder:
            root = self._roots.get(source)
            self._by_folder[key] = self._seen_in(root / key[1], ecosystem) if root else {}
        return self._by_folder[key]

    def _seen_in(self, folder: Path, ecosystem: str) -> Mapping[str, tuple[Place, ...]]:
        views = self._survey.views_around(folder, ecosystem)
        if not any(each.looks_upward for each in ECOSYSTEMS if each.name == ecosystem):
            views = views[:1]
        library = self._survey.standard_library_around(folder, ecosystem)
        standard: Seen = {STANDARD_LIBRARY: (Place(self._names[library]),)} if library else {}
        return ChainMap(*map(self._places_in, views), standard)

    def _places_in(self, view: View) -> Seen:
        if id(view) not in self._by_view:
            places = {key: tuple(filter(None, map(self._place_of, targets))) for key, targets in view.items()}
            self._by_view[id(view)] = {key: found for key, found in places.items() if found}
        return self._by_view[id(view)]

    def _place_of(self, target: Package | Path) -> Place | None:
        if isinstance(target, Package):
            return Place(self._names[target])
        for root in (target, *target.parents):
            if root in self._sources:
                return Place(self._sources[root], "".join(f"{part}/" for part in target.relative_to(root).parts))
        return None
