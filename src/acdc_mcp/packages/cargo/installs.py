"""Rust crates: those in `Cargo.lock`, from Cargo's caches or a vendor folder, and those that a `path` names."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from acdc_mcp.names import Name
from acdc_mcp.packages.cargo.locks import read_lock
from acdc_mcp.packages.installed import Declared, Layout, Origin, Package
from acdc_mcp.packages.survey import Survey, package_name, reached, real, table

_DEPENDENCY_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")


def read_projects(survey: Survey, projects: Sequence[Path]) -> None:
    caches, by_path = _Caches(survey), dict[Path, Package | Path]()
    for project in projects:
        with survey.reading(project / "Cargo.toml"):
            _follow_paths(survey, project, by_path)
    for project in projects:
        with survey.reading(project / "Cargo.toml"):
            top = project if survey.exists(project / "Cargo.lock") else _workspace_of(survey, project)
            if not survey.is_new("Cargo.lock", top):
                continue
            if survey.exists(lock := top / "Cargo.lock"):
                with survey.reading(lock, "cargo generate-lockfile"):
                    _read_lock(survey, lock, caches, by_path)
            elif not any(each in projects for each in top.parents):
                survey.lacks_lock(top, "Cargo.lock", "cargo fetch")


def requirements(files: Survey, package: Package) -> list[str] | None:
    if not (manifest := files.toml(package.location / "Cargo.toml")):
        return None
    needs = table(manifest, "dependencies")
    return [f"{name} {each.get('version', '') if isinstance(each, dict) else each}" for name, each in needs.items()]


def provides(files: Survey, project: Path) -> list[str]:
    return [str(table(files.toml(project / "Cargo.toml"), "package").get("name", ""))]


def requires(files: Survey, project: Path) -> Iterator[Declared]:
    needed = table(files.toml(file := project / "Cargo.toml"), "dependencies")
    for key, entry, _ in _dependencies(files, project):
        wanted, ref = str(entry.get("version") or ""), str(entry.get("tag") or entry.get("rev") or "")
        yield Declared(str(entry.get("package", key)), wanted, file, ref, is_passed_on=key in needed)


def _read_lock(survey: Survey, lock: Path, caches: "_Caches", by_path: dict[Path, Package | Path]) -> None:
    vendors = _vendor_folders(survey, lock.parent)
    # Two projects may each have a crate of one name, so the folders under this lock come last, and win.
    folders = sorted(by_path, key=lambda folder: folder.is_relative_to(lock.parent))
    local = {table(survey.toml(folder / "Cargo.toml"), "package").get("name"): by_path[folder] for folder in folders}
    crates: list[tuple[Name, Package | Path, list[str]]] = []
    missing = []
    for locked in read_lock(survey.text(lock) or ""):
        name = package_name("cargo", locked.name, locked.version)
        found, commit = local.get(name.short), locked.commit
        if locked.registry:
            folder = _vendored(survey, vendors, name) or (
                caches.from_git(name, commit) if commit else caches.from_registry(name, locked.checksum)
            )
            if not folder:
                missing.append(f"{name.short} {name.version}")
                continue
            origin = Origin.GIT if commit else Origin.REGISTRY
            found = survey.add(Package(name, folder, without=("target",), origin=origin, origin_detail=commit[:12]))
        if found:
            crates.append((name, found, locked.dependencies))
    survey.lacks_locked(lock, missing, "cargo fetch")
    # The lock names a dependency with its version only where it has several.
    targets = {key: (name, found) for name, found, _ in crates for key in (name.short, f"{name.short} {name.version}")}
    for _, found, dependencies in crates:
        _fill_view(survey, found, [targets[key] for key in dependencies if key in targets])


def _fill_view(survey: Survey, crate: Package | Path, dependencies: list[tuple[Name, Package | Path]]) -> None:
    """A manifest may rename a dependency. Only those of the user's own crates are read for that, to save time."""
    view = survey.view(crate.location if isinstance(crate, Package) else crate)
    renamed = [] if isinstance(crate, Package) else list(_dependencies(survey, crate))
    for name, target in dependencies:
        entries = [(key, entry) for key, entry, _ in renamed if entry.get("package", key) == name.short]
        fitting = [key for key, entry in entries if _series(str(entry.get("version"))) == _series(name.version)]
        for key in fitting or [key for key, _ in entries] or [name.short]:
            view[key.replace("-", "_")] = [target]
    if isinstance(crate, Path):
        survey.mark_direct(crate, view)


def _series(version: str) -> str:
    """The part that compatible versions share: `1` of `^1.2`, and `0.7` of `0.7.3`."""
    return match[0] if (match := re.search(r"(?:0\.)*\d+", version)) else ""


def configs(survey: Survey, project: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Cargo's settings that apply in a project, each with the folder that its paths start from."""
    for folder in (*(each / ".cargo" for each in (project, *project.parents)), cargo_home(survey)):
        for file in ("config.toml", "config"):
            yield folder.parent, survey.settings(folder / file)


def cargo_home(survey: Survey) -> Path:
    return real(Path(survey.environment.get("CARGO_HOME") or Path.home() / ".cargo"))


def _vendor_folders(survey: Survey, project: Path) -> list[Path]:
    """The folders that `cargo vendor` fills, if the project's settings make Cargo use them."""
    folders = []
    for parent, config in configs(survey, project):
        named = (table(config, "source", name).get("directory") for name in table(config, "source"))
        folders += [reached(parent, str(folder)) for folder in named if folder]
    return folders


def _vendored(survey: Survey, vendors: Sequence[Path], name: Name) -> Path | None:
    for vendor in vendors:
        for folder in (vendor / f"{name.short}-{name.version}", vendor / name.short):
            if survey.exists(folder / ".cargo-checksum.json") and _name_at(survey, folder) == name:
                return real(folder)
    return None


class _Caches:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._home = cargo_home(survey)

    def from_registry(self, name: Name, checksum: object) -> Path | None:
        """Two registries may each have a crate of this name and version. The lock's checksum tells which is meant."""
        sources, crate = self._home / "registry/src", f"{name.short}-{name.version}"
        found = []
        for registry in self._survey.names_in(sources):
            folder = sources / registry / crate
            # Cargo writes this mark once the crate is unpacked whole.
            if os.path.exists(folder / ".cargo-ok") or self._survey.exists(folder / ".cargo-ok"):
                found.append(folder)
        if len(found) > 1:
            found.sort(key=lambda folder: (self._checksum(folder) != checksum, -folder.stat().st_mtime))
        return real(found[0]) if found else None

    def _checksum(self, folder: Path) -> str:
        archive = self._home / "registry/cache" / folder.parent.name / f"{folder.name}.crate"
        return hashlib.sha256(archive.read_bytes()).hexdigest() if archive.is_file() else ""

    def from_git(self, name: Name, commit: str) -> Path | None:
        """A checkout is named by the start of its commit, and may hold many crates."""
        checkouts = self._home / "git/checkouts"
        for repository in self._survey.names_in(checkouts):
            for short in self._survey.names_in(checkouts / repository):
                checkout = checkouts / repository / short
                if commit.startswith(short) and self._survey.exists(checkout / ".cargo-ok"):
                    for folder, inner, files in os.walk(checkout):
                        inner[:] = sorted(each for each in inner if not each.startswith("."))
                        if "Cargo.toml" in files and self._declares(Path(folder), name):
                            return real(Path(folder))
        return None

    def _declares(self, folder: Path, name: Name) -> bool:
        try:
            return table(self._survey.toml(folder / "Cargo.toml"), "package").get("name") == name.short
        except ValueError:  # a template, or a test's broken sample
            return False


def _follow_paths(survey: Survey, project: Path, found: dict[Path, Package | Path]) -> None:
    """Adds the project, and each crate that a path leads to from it, by their folders."""
    top = _workspace_of(survey, project)
    waiting = list(_dependencies(survey, project))
    found[project] = project
    for start, settings in [(top, survey.toml(top / "Cargo.toml")), *configs(survey, project)]:
        for group in (
            table(settings, "replace"),
            *(table(settings, "patch", each) for each in table(settings, "patch")),
        ):
            waiting += [(re.split("[:@]", key)[0], table(group, key), start) for key in group]
    while waiting:
        key, entry, start = waiting.pop()
        if "path" not in entry or (folder := reached(start, str(entry["path"]))) in found:
            continue
        crate = entry.get("package", key)
        if survey.is_own(folder / "Cargo.toml"):
            if _name_at(survey, folder):
                found[folder] = folder
        elif (name := _name_at(survey, folder)) and name.short == crate:
            found[folder] = survey.add(
                Package(name, folder, Layout.CHECKOUT, without=("target",), origin=Origin.FOLDER)
            )
            waiting += _dependencies(survey, folder)
        else:
            survey.refuses(f"pkg:cargo/{crate}", folder)


def _dependencies(survey: Survey, crate: Path) -> Iterator[tuple[str, dict[str, Any], Path]]:
    """Each one's key and entry, and the folder that its path starts from. `workspace = true` is filled in."""
    manifest, top = survey.toml(crate / "Cargo.toml"), _workspace_of(survey, crate)
    shared = table(survey.toml(top / "Cargo.toml"), "workspace", "dependencies")
    owners = [manifest, *(table(manifest, "target", name) for name in table(manifest, "target"))]
    for group in (table(owner, name) for owner in owners for name in _DEPENDENCY_TABLES):
        for key in group:
            declaring, start = (shared, top) if table(group, key).get("workspace") else (group, crate)
            yield key, table(declaring, key) or {"version": declaring.get(key)}, start


def _workspace_of(survey: Survey, crate: Path) -> Path:
    if way := table(survey.toml(crate / "Cargo.toml"), "package").get("workspace"):
        return survey.reached(crate, str(way))
    return next((each for each in (crate, *crate.parents) if "workspace" in survey.toml(each / "Cargo.toml")), crate)


def _name_at(survey: Survey, folder: Path) -> Name | None:
    package = table(survey.toml(folder / "Cargo.toml"), "package")
    version = package.get("version", "0.0.0")
    if isinstance(version, dict):  # `version.workspace = true`
        top = survey.toml(_workspace_of(survey, folder) / "Cargo.toml")
        version = table(top, "workspace", "package").get("version", "")
    return package_name("cargo", package["name"], version) if "name" in package else None
