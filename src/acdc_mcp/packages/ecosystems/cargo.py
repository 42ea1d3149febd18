"""Rust crates: those in `Cargo.lock`, from Cargo's caches or a vendor folder, and those that a `path` names."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from acdc_mcp.names import Name
from acdc_mcp.notes.packages import NoLockFile, Origin
from acdc_mcp.packages.ecosystems.installed import Layout, Package
from acdc_mcp.packages.ecosystems.survey import Survey, package_name, reached, real, table, tables

MANIFESTS = ("Cargo.toml",)
_DEPENDENCY_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")


def read_projects(survey: Survey, projects: Sequence[Path]) -> None:
    caches = _Caches(survey)
    for project in projects:
        with survey.reading(project / "Cargo.toml"):
            _follow_paths(survey, project)
        if survey.exists(lock := project / "Cargo.lock"):
            with survey.reading(lock, "cargo generate-lockfile"):
                _read_lock(survey, lock, caches)
        elif project in survey.roots and not any(each in projects for each in project.parents):
            survey.lacks(NoLockFile(str(project), "Cargo.lock", "cargo fetch"))


def _read_lock(survey: Survey, lock: Path, caches: "_Caches") -> None:
    vendors = _vendor_folders(survey, lock.parent)
    missing = []
    for locked in tables(survey.toml(lock).get("package")):
        if source := str(locked.get("source", "")):
            name = package_name("cargo", locked.get("name"), locked.get("version"))
            commit = source.rpartition("#")[2] if source.startswith("git+") else ""
            folder = _vendored(survey, vendors, name) or (
                caches.from_git(name, commit) if commit else caches.from_registry(name, locked.get("checksum"))
            )
            if folder:
                origin = Origin.GIT if commit else Origin.REGISTRY
                survey.add(Package(name, folder, without=("target",), origin=origin, origin_detail=commit[:12]))
            else:
                missing.append(f"{name.short} {name.version}")
    survey.lacks_locked(lock, missing, "cargo fetch")


def _vendor_folders(survey: Survey, project: Path) -> list[Path]:
    """The folders that `cargo vendor` fills, if the project's settings make Cargo use them."""
    folders = []
    for parent in (project, *project.parents):
        for file in ("config.toml", "config"):
            sources = table(survey.settings(parent / ".cargo" / file), "source")
            named = (table(sources, name).get("directory") for name in sources)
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
        self._home = real(Path(survey.environment.get("CARGO_HOME") or Path.home() / ".cargo"))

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


def _follow_paths(survey: Survey, project: Path) -> None:
    waiting = [project]
    while waiting:
        parent = waiting.pop()
        for crate, path in _path_dependencies(survey.toml(parent / "Cargo.toml")):
            folder = reached(parent, path)
            if survey.is_own(folder / "Cargo.toml") or not survey.is_new("cargo", folder):
                continue
            name = _name_at(survey, folder)
            if name and name.short == crate:
                survey.add(Package(name, folder, Layout.CHECKOUT, without=("target",), origin=Origin.FOLDER))
                waiting.append(folder)
            else:
                survey.refuses(f"pkg:cargo/{crate}", folder)


def _path_dependencies(manifest: dict[str, Any]) -> Iterator[tuple[str, str]]:
    targets, patches = table(manifest, "target"), table(manifest, "patch")
    owners = [manifest, table(manifest, "workspace"), *(table(targets, name) for name in targets)]
    groups = [table(owner, name) for owner in owners for name in _DEPENDENCY_TABLES]
    for group in groups + [table(patches, name) for name in patches]:
        for key in group:
            if "path" in (dependency := table(group, key)):
                yield str(dependency.get("package", key)), str(dependency["path"])


def _name_at(survey: Survey, folder: Path) -> Name | None:
    package = table(survey.toml(folder / "Cargo.toml"), "package")
    version = package.get("version", "0.0.0")
    if isinstance(version, dict):  # `version.workspace = true`
        manifests = (survey.toml(parent / "Cargo.toml") for parent in (folder, *folder.parents))
        shared = (table(manifest, "workspace", "package") for manifest in manifests)
        version = next(filter(None, shared), {}).get("version", "")
    return package_name("cargo", package["name"], version) if "name" in package else None
