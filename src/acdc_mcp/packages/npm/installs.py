"""JavaScript packages in `node_modules`, as npm, pnpm and Yarn lay them out."""

import re
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from acdc_mcp.packages.installed import Layout, Origin, Package
from acdc_mcp.packages.npm.locks import LOCKS
from acdc_mcp.packages.npm.plug_n_play import read_archives
from acdc_mcp.packages.survey import MetadataError, Survey, package_name, real, table


def read_projects(survey: Survey, projects: Sequence[Path]) -> None:
    found: dict[Path, Package] = {}
    for project in dict.fromkeys([*survey.roots, *projects]):
        _read_tree(survey, project, found)
        read_archives(survey, project)
    names = (str(package.name) for package in survey.packages)
    installed = {name.removeprefix("pkg:npm/") for name in names if name.startswith("pkg:npm/")}
    for project in projects:
        has_lock = _check_lock(survey, project, installed)
        with survey.reading(file := project / "package.json"):
            manifest = survey.json(file)
            declared = [*table(manifest, "dependencies"), *table(manifest, "devDependencies")]
            survey.mark_direct(project, declared)
            if not has_lock and not any(map(projects.__contains__, project.parents)):
                views = survey.views_around(project, "npm")
                missing = [name for name in declared if not any(name in view for view in views)]
                survey.lacks_locked(file, missing, "npm install")


def requirements(files: Survey, package: Package) -> list[str] | None:
    if not (manifest := files.json(package.location / "package.json")):
        return None
    sections = [table(manifest, each) for each in ("engines", "dependencies", "peerDependencies")]
    return [f"{name} {wanted}" for section in sections for name, wanted in section.items()]


def is_peer(name: str, read: Callable[[str], bytes]) -> bool:
    """A package can keep its own copy of any dependency but a peer."""
    return bool(re.search(rf'"peerDependencies"\s*:\s*{{[^}}]*"{re.escape(name)}"'.encode(), read("package.json")))


def _check_lock(survey: Survey, project: Path, installed: Collection[str]) -> bool:
    """Whether the project has a lock file."""
    for file, (read, command) in LOCKS.items():
        if survey.exists(lock := project / file):
            with survey.reading(lock, command):
                needed = (f"{each.name}@{each.version}" for each in read(survey.text(lock) or "") if each.is_needed)
                survey.lacks_locked(lock, (each for each in needed if each not in installed), command)
            return True
    return False


def _read_tree(survey: Survey, project: Path, found: dict[Path, Package]) -> None:
    """Follows the ways that Node would, so the packages that pnpm keeps after their removal are not found."""
    waiting = deque([project / "node_modules"])
    while waiting:
        link = waiting.popleft()
        if not survey.exists(link):
            continue
        view = survey.view(link.parent, survey.view((modules := real(link)).parent))
        if not survey.is_new("node_modules", modules):
            continue
        if modules.name != "node_modules" and not modules.is_relative_to(project):
            survey.refuses(str(link), modules)
            continue
        with survey.reading(modules):
            for alias in _aliases_in(survey, modules):
                with survey.reading(modules / alias):
                    view[alias] = []  # it is installed, even if it cannot be read
                    folder = real(modules / alias)
                    if survey.is_own(folder / "package.json"):
                        view[alias] = [folder]
                        continue
                    if folder not in found and (package := _read_package(survey, project, modules / alias, alias)):
                        found[folder] = survey.add(package)
                        # A nested folder that appears later comes with a change to the lock file, so it is not watched.
                        waiting += [
                            each for each in (folder / "node_modules", _siblings_of(folder)) if each and each.is_dir()
                        ]
                    if folder in found:
                        view[alias] = [found[folder]]


def _aliases_in(survey: Survey, modules: Path) -> Iterator[str]:
    """What each package is imported as, which need not be its name."""
    for name in survey.names_in(modules):
        if name.startswith("@"):
            yield from (f"{name}/{inner}" for inner in survey.names_in(modules / name) if not inner.startswith("."))
        elif not name.startswith("."):
            yield name


def _read_package(survey: Survey, project: Path, entry: Path, alias: str) -> Package | None:
    folder = real(entry)
    if folder.is_file():
        return None
    manifest = survey.json(folder / "package.json", is_watched=False)
    if manifest is None:
        if folder != entry:
            survey.refuses(alias, folder)
        elif survey.names_in(folder):
            raise MetadataError("it has no package.json")
        return None
    name = package_name("npm", manifest.get("name", alias), manifest.get("version", ""))
    is_named = manifest.get("name") in (alias, _alias_at(folder))
    if folder != entry and not is_named and not folder.is_relative_to(project):
        survey.refuses(alias, folder)
        return None
    if folder == entry or _siblings_of(folder):
        return Package(name, folder, without=("node_modules",))
    return Package(name, folder, Layout.CHECKOUT, without=("node_modules",), origin=Origin.FOLDER)


def _alias_at(folder: Path) -> str:
    return f"{folder.parent.name}/{folder.name}" if folder.parent.name.startswith("@") else folder.name


def _siblings_of(folder: Path) -> Path | None:
    """Where the dependencies are of a package that a package manager has put here. None for any other folder."""
    if folder.name == "package" and folder.parent.parent.name == ".store":  # Yarn's imitation of pnpm
        return folder.parent / "node_modules"
    modules = folder.parent.parent if folder.parent.name.startswith("@") else folder.parent
    return modules if modules.name == "node_modules" else None
