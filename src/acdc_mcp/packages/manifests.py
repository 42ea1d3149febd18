"""What a repository provides and requires, by the manifests and lock files that it holds. Nothing need be installed."""

import fnmatch
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from acdc_mcp.packages.ecosystem import Ecosystem
from acdc_mcp.packages.installed import NO_REGISTRY, Declared, Locked
from acdc_mcp.packages.projects import ECOSYSTEMS, NO_PROJECTS, is_manifest_of, manifests_among
from acdc_mcp.packages.survey import Survey, decoded

_TOP = Path("/repository")
"""Where the readers take a repository to be. Nothing is read from the disk."""


class Provided(NamedTuple):
    ecosystem: Ecosystem
    name: str
    folder: str
    """It is empty, or ends in a slash."""

    @property
    def key(self) -> str:
        return self.ecosystem.key(self.name)


class Requirement(NamedTuple):
    ecosystem: Ecosystem
    name: str
    manifest: str
    """The path of the file that asks for it. For an indirect one, that is the lock file."""
    range: str
    version: str
    """The locked or pinned one, or a git ref. It is empty if only an install would settle it."""
    is_direct: bool
    is_passed_on: bool = False

    @property
    def folder(self) -> str:
        return self.manifest.removesuffix(self.manifest.rpartition("/")[2])

    @property
    def key(self) -> str:
        return self.ecosystem.key(self.name)


class _StoredFiles(Survey):
    """Gives the readers a repository's files in place of the disk."""

    def __init__(self, paths: Collection[str], read: Callable[[str], bytes]) -> None:
        super().__init__([_TOP], (), {})
        self._paths, self._read = paths, read
        self.unread: dict[str, str] = {}

    def cannot_read(self, path: Path, reason: str, command: str = "") -> None:
        self.unread[_inside(path)] = reason

    def exists(self, path: Path) -> bool:
        return _inside(path) in self._paths

    def names_in(self, folder: Path) -> list[str]:
        return sorted(self._names.get(_inside(folder), ()))

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for folder, _, name in (path.rpartition("/") for path in self._paths):
            names.setdefault(folder or ".", []).append(name)
        return names

    def text(self, file: Path, *, is_watched: bool = True) -> str | None:
        return decoded(self._read(_inside(file))) if self.exists(file) else None

    def reached(self, start: Path, way: str) -> Path:
        return Path(os.path.normpath(start / way))


class Manifests:
    """Each answer is read when it is first asked for. Thousands of these are kept, so only the answers are."""

    def __init__(self) -> None:
        self.provided: list[Provided] | None = None
        self.unnamed: list[Ecosystem] = []
        """Those of which it has code, and in which no manifest names a package."""
        self.unread: dict[str, str] = {}
        """The files that could not be read, each with the reason."""
        self.is_read = False
        self.importers: dict[str, list[str]] = {}
        """For each pattern of an import that has been sought, the paths that hold it."""
        self.declared: dict[str, list[Requirement]] = {}
        """By their keys."""
        self._locks: list[tuple[Ecosystem, str, str]] = []
        """Each lock file's path, and a line `key name version` for each package. That takes a tenth of the memory."""

    def read_provided(self, paths: Collection[str], read: Callable[[str], bytes]) -> list[Provided]:
        files, found = _StoredFiles(paths, read), []
        for ecosystem, projects in _projects(files, paths):
            for project in projects:
                with files.reading(project):
                    folder = "" if project == _TOP else f"{_inside(project)}/"
                    found += [Provided(ecosystem, name, folder) for name in ecosystem.provides(files, project) if name]
        lines = "\n".join([*paths, ""])
        held = [it for it in ECOSYSTEMS if any(f".{each}\n" in lines for each in it.extensions.split())]
        self.unnamed = [it for it in held if it.requires and all(each.ecosystem is not it for each in found)]
        self.provided = found
        return found

    def read_required(self, paths: Collection[str], read: Callable[[str], bytes]) -> None:
        files = _StoredFiles(paths, read)
        own = {each.key for each in self.provided or self.read_provided(paths, read)}
        declared: dict[str, list[Requirement]] = {}
        kept = []
        for ecosystem, projects in _projects(files, paths):
            locks: dict[Path, dict[str, list[Locked]]] = {}
            for project, manifest in projects.items():
                if not ecosystem.requires:
                    files.cannot_read(manifest, f"{ecosystem.name} manifests are not read")
                    continue
                if (lock := _lock_of(files, ecosystem, project)) and lock not in locks:
                    locks[lock] = _read_lock(files, ecosystem, lock, own)
                with files.reading(manifest):
                    for each in _required(ecosystem, project, ecosystem.requires(files, project), lock, locks):
                        is_released = each.version and (ecosystem.lists_indirect or (lock and each.name in locks[lock]))
                        if each.key not in own or is_released:
                            declared.setdefault(each.key, []).append(each)
            for lock, entries in locks.items():
                rows = (
                    f"\n{ecosystem.key(it.name)} {it.name} {it.version}" for each in entries.values() for it in each
                )
                kept.append((ecosystem, _inside(lock), "".join(rows)))
        self.unread = files.unread
        self.declared, self._locks, self.is_read = declared, kept, True

    def is_locked(self, ecosystem: Ecosystem) -> bool:
        """Whether its indirect requirements are known."""
        return ecosystem.lists_indirect or any(each is ecosystem for each, _, _ in self._locks)

    def requirements(self, key: str) -> list[Requirement]:
        """The direct ones, and then each other version in a lock file."""
        found = list(self.declared.get(key, ()))
        for ecosystem, path, rows in self._locks:
            folder = path.removesuffix(path.rpartition("/")[2])
            if not key.startswith(ecosystem.name):
                continue
            for row in rows.split(f"\n{key} ")[1:]:
                name, _, version = row.partition("\n")[0].partition(" ")
                if not any(each.version == version and each.manifest.startswith(folder) for each in found):
                    found.append(Requirement(ecosystem, name, path, "", version, is_direct=False))
        return sorted(found, key=lambda each: (not each.is_direct, each.manifest.count("/")))


def _inside(path: Path) -> str:
    return path.relative_to(_TOP).as_posix() if path.is_relative_to(_TOP) else ""


def _projects(files: Survey, paths: Collection[str]) -> Iterator[tuple[Ecosystem, dict[Path, Path]]]:
    """Each project's folder and its manifest, the outermost first."""
    found = [path for path in manifests_among(paths) if path in paths and NO_PROJECTS.isdisjoint(path.split("/"))]
    manifests = [_TOP / path for path in sorted(found, key=lambda path: (path.count("/"), path))]
    for ecosystem in ECOSYSTEMS:
        projects: dict[Path, Path] = {}
        for manifest in manifests:
            if is_manifest_of(ecosystem, manifest):
                projects.setdefault(manifest.parent, manifest)
        if any(fnmatch.filter(paths, pattern) for pattern in ecosystem.loose_manifests):
            projects = {_TOP: _TOP} | projects
        files.projects = list(projects)
        yield ecosystem, projects


def _lock_of(files: Survey, ecosystem: Ecosystem, project: Path) -> Path | None:
    """The members of a monorepo share the lock file at its top."""
    return next(
        filter(files.exists, (it / name for it in (project, *project.parents) for name in ecosystem.locks)), None
    )


def _read_lock(files: Survey, ecosystem: Ecosystem, lock: Path, own: set[str]) -> dict[str, list[Locked]]:
    """The repository's own packages count only where it gets a release of one, as its web site may."""
    entries: dict[str, list[Locked]] = {}
    with files.reading(lock):
        for each in ecosystem.locks[lock.name].read(files.text(lock) or ""):
            if ecosystem.key(each.name) not in own or (each.is_needed and each.registry != NO_REGISTRY):
                entries.setdefault(each.name, []).append(each)
    return entries


def _required(
    ecosystem: Ecosystem,
    project: Path,
    declared: Iterable[Declared],
    lock: Path | None,
    locks: dict[Path, dict[str, list[Locked]]],
) -> Iterator[Requirement]:
    seen = set()
    for each in declared:
        version = each.version
        if lock and not version:
            folder = project.relative_to(lock.parent)
            version = _locked_version(ecosystem, each, locks[lock].get(each.name, ()), folder)
        if (each.name, version) not in seen:
            seen.add((each.name, version))
            path = _inside(each.manifest)
            yield Requirement(ecosystem, each.name, path, each.range, version, each.is_direct, each.is_passed_on)


def _locked_version(ecosystem: Ecosystem, declared: Declared, entries: Sequence[Locked], folder: Path) -> str:
    """A lock file may hold several versions of one package, and may say which range or which project gets each."""
    if entries[1:]:
        entries = [each for each in entries if ecosystem.allows(declared.range, each.version)] or entries
    for user in (declared.range, *(each.as_posix() for each in (folder, *folder.parents))):
        if chosen := [each for each in entries if user in each.users]:
            return chosen[0].version
    return max((each.version for each in entries), key=ecosystem.version_order, default="")
