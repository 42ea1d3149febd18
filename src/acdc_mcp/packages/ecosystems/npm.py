"""JavaScript packages in `node_modules`, as npm, pnpm and Yarn lay them out."""

from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path

from acdc_mcp.notes.packages import Origin
from acdc_mcp.packages.ecosystems import npm_locks, plug_n_play
from acdc_mcp.packages.ecosystems.installed import Layout, Package
from acdc_mcp.packages.ecosystems.survey import MetadataError, Survey, package_name, real, table

MANIFESTS = ("package.json",)


def read_projects(survey: Survey, projects: Sequence[Path]) -> None:
    for project in dict.fromkeys([*survey.roots, *projects]):
        _read_tree(survey, project)
        plug_n_play.read_project(survey, project)
    names = (str(package.name) for package in survey.packages)
    installed = {name.removeprefix("pkg:npm/") for name in names if name.startswith("pkg:npm/")}
    for project in projects:
        if not npm_locks.check_lock(survey, project, installed) and project in survey.roots:
            with survey.reading(project / "package.json"):
                manifest = survey.json(project / "package.json")
                if not installed and not survey.exists(project / "node_modules"):
                    declared = [*table(manifest, "dependencies"), *table(manifest, "devDependencies")]
                    survey.lacks_locked(project / "package.json", declared, "npm install")


def _read_tree(survey: Survey, project: Path) -> None:
    """Follows the ways that Node would, so the packages that pnpm keeps after their removal are not found."""
    waiting = deque([project / "node_modules"])
    while waiting:
        link = waiting.popleft()
        if not survey.exists(link) or not survey.is_new("node_modules", modules := real(link)):
            continue
        if modules.name != "node_modules" and not modules.is_relative_to(project):
            survey.refuses(str(link), modules)
            continue
        with survey.reading(modules):
            for alias in _aliases_in(survey, modules):
                with survey.reading(modules / alias):
                    waiting.extend(_read_package(survey, project, modules, alias))


def _aliases_in(survey: Survey, modules: Path) -> Iterator[str]:
    """What each package is imported as, which need not be its name."""
    for name in survey.names_in(modules):
        if name.startswith("@"):
            yield from (f"{name}/{inner}" for inner in survey.names_in(modules / name) if not inner.startswith("."))
        elif not name.startswith("."):
            yield name


def _read_package(survey: Survey, project: Path, modules: Path, alias: str) -> list[Path]:
    """Returns the folders in which its own dependencies are."""
    entry = modules / alias
    folder = real(entry)
    if survey.is_own(folder / "package.json") or folder.is_file() or not survey.is_new("npm", folder):
        return []
    manifest = survey.json(folder / "package.json", is_watched=False)
    if manifest is None:
        if folder != entry:
            survey.refuses(alias, folder)
        elif survey.names_in(folder):
            raise MetadataError("it has no package.json")
        return []
    name = package_name("npm", manifest.get("name", alias), manifest.get("version", ""))
    siblings = _siblings_of(folder)
    is_named = manifest.get("name") in (alias, _alias_at(folder))
    if folder != entry and not is_named and not folder.is_relative_to(project):
        survey.refuses(alias, folder)
        return []
    if folder == entry or siblings:
        survey.add(Package(name, folder, without=("node_modules",)))
    else:
        survey.add(Package(name, folder, Layout.CHECKOUT, without=("node_modules",), origin=Origin.FOLDER))
    nested = folder / "node_modules"
    # A nested folder that appears later comes with a change to the lock file, so its absence need not be watched.
    return [each for each in (nested, siblings) if each and each != modules and each.is_dir()]


def _alias_at(folder: Path) -> str:
    return f"{folder.parent.name}/{folder.name}" if folder.parent.name.startswith("@") else folder.name


def _siblings_of(folder: Path) -> Path | None:
    """Where the dependencies are of a package that a package manager has put here. None for any other folder."""
    if folder.name == "package" and folder.parent.parent.name == ".store":  # Yarn's imitation of pnpm
        return folder.parent / "node_modules"
    modules = folder.parent.parent if folder.parent.name.startswith("@") else folder.parent
    return modules if modules.name == "node_modules" else None
