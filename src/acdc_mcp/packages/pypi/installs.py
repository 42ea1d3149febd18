"""Python distributions, as they lie in an environment's `site-packages`."""

import csv
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import field, replace
from pathlib import Path
from urllib.parse import urlsplit

from acdc_mcp.names import Name
from acdc_mcp.packages.installed import Layout, Origin, Package, View
from acdc_mcp.packages.pypi.environments import (
    CONDA_FILES,
    active_environments,
    environments_of,
    making_command,
    pyenv_environments,
)
from acdc_mcp.packages.pypi.interpreters import add_python, program_folders, site_folders
from acdc_mcp.packages.pypi.locks import LOCKS, check_lock, normalized
from acdc_mcp.packages.pypi.manifests import requires
from acdc_mcp.packages.survey import MetadataError, Survey, package_name, reached, table
from acdc_mcp.records import Record

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
MANIFESTS = (*_PROJECT_FILES, *LOCKS, *CONDA_FILES, "Pipfile", "pixi.toml")
_INFO_FOLDERS = (".dist-info", ".egg-info")
_HEADER = re.compile(r"^(Name|Version):[ \t]*(\S+)", re.MULTILINE)


def read_projects(survey: Survey, projects: Sequence[Path]) -> None:
    """A project with no environment of its own uses that of the project around it, or else a shared one."""
    own: dict[Path, list[Path]] = {}
    for project in dict.fromkeys([*survey.roots, *projects]):  # a folder of scripts has an environment, but no manifest
        own[project] = []
        with survey.reading(project):
            own[project] = environments_of(survey, project)
    reader = _Reader(survey)
    for project in own:
        with survey.reading(project):
            environments = next(filter(None, map(own.get, (project, *project.parents))), [])
            if not environments and project in projects:
                environments = active_environments(survey) or pyenv_environments(survey, project)
            elif not any(own.values()):
                environments = active_environments(survey)
            if environments or project in projects:
                _read_project(survey, reader, project, environments)


def requirements(files: Survey, package: Package) -> list[str] | None:
    for info in package.location.glob(f"*-{package.name.version}.dist-info"):
        if normalized(info.stem.rpartition("-")[0]) == package.name.short:
            headers = (files.text(info / "METADATA") or "").partition("\n\n")[0]
            fields = re.findall(r"(?m)^Requires-(Dist|Python): *(.+)", headers)
            return [value if field == "Dist" else f"python{value}" for field, value in fields]
    return None


def top_modules(name: str, paths: Iterable[str]) -> set[str]:
    sources = (each for each in paths if each.endswith((".py", ".pyi")))
    return {each.partition("/")[0].partition(".")[0].removesuffix("-stubs") for each in sources}


def _read_project(survey: Survey, reader: "_Reader", project: Path, environments: Sequence[Path]) -> None:
    installed = [reader.read_environment(environment) for environment in environments]
    if survey.wants_standard_libraries:
        add_python(survey, project, next(iter(environments), None))
    survey.view(project, installed[0].view if installed else None)
    declared = list(requires(survey, project))
    required = {each.name for each in declared if each.is_needed}
    direct = {each.name for each in declared if each.is_direct}
    for each in installed:
        survey.direct.update(package for package in each.packages if package.name.short in direct)
    if installed:
        check_lock(survey, project, [pin for each in installed for pin in each.versions.items()], required)
        return
    command = making_command(survey, project)
    needs_none = survey.toml(project / "pyproject.toml") and not (required or command)
    is_told = any(gap.kind == "no environment" and project.is_relative_to(gap.place) for gap in survey.gaps)
    if not (needs_none or is_told):
        problem = f"No Python environment was found for {project}, so its packages were not read"
        make = f"Run `{command}` there" if command else "Make one there as .venv"
        survey.lacks("no environment", project, problem, f"{make}, or set VIRTUAL_ENV in the server's environment")


class _Installed(Record, frozen=False):
    """What one environment holds."""

    versions: dict[str, str] = field(default_factory=dict)
    packages: list[Package] = field(default_factory=list)
    view: View = field(default_factory=dict)


class _Reader:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._environments: dict[Path, _Installed] = {}

    def read_environment(self, environment: Path) -> _Installed:
        if environment not in self._environments:
            self._environments[environment] = installed = _Installed()
            with self._survey.reading(environment):
                self._survey.program_folders.update(program_folders(self._survey, environment))
                if not (sites := site_folders(self._survey, environment)):
                    raise MetadataError("it has no site-packages folder of its own")
                for site in sites:
                    self._survey.view(site, installed.view)
                    self._read_site(site, installed)
        return self._environments[environment]

    def _read_site(self, site: Path, installed: _Installed) -> None:
        """A distribution in an earlier folder of the environment hides its namesake here."""
        survey, hidden = self._survey, set(installed.versions)
        files: dict[Package, list[str]] = {}
        for entry in survey.names_in(site):
            info = site / entry
            with survey.reading(info):
                if entry.endswith(_INFO_FOLDERS) and (name := self._name_in(info)).short not in hidden:
                    installed.versions[name.short] = name.version
                    direct = survey.json(info / "direct_url.json", is_watched=False) or {}
                    if table(direct, "dir_info").get("editable"):
                        self._add_editable(name, reached(site, _folder_of(str(direct.get("url")))), installed)
                    else:
                        # Conda's packages record the folder that they were built in.
                        is_condas = direct and (survey.text(info / "INSTALLER") or "").startswith("conda")
                        files[_copy(name, site, {} if is_condas else direct)] = self._files_of(info, name)
                elif entry.endswith(".egg-link"):
                    self._read_egg_link(info, installed)
                elif entry.endswith(".egg"):
                    raise MetadataError("it is an egg, which only easy_install makes")
        for package, paths in zip(files, _owned_paths(list(files.values())), strict=True):
            if paths:
                installed.packages.append(added := survey.add(replace(package, only=paths)))
                for module in {re.split(r"[./]", path)[0] for path in paths}:
                    installed.view.setdefault(module, []).append(added)

    def _name_in(self, info: Path) -> Name:
        file = info / ("METADATA" if info.suffix == ".dist-info" else "PKG-INFO") if info.is_dir() else info
        if file.is_symlink():
            raise MetadataError("its files are links, as uv makes them with --link-mode=symlink")
        headers = (self._survey.text(file, is_watched=False) or "").partition("\n\n")[0]
        fields = dict(reversed(_HEADER.findall(headers)))
        return package_name("pypi", normalized(fields.get("Name", "")), fields.get("Version"))

    def _files_of(self, info: Path, name: Name) -> list[str]:
        """Paths inside `site-packages`. Scripts and data that were installed elsewhere are left out."""
        site = info.parent
        if (record := self._survey.text(info / "RECORD")) is not None:
            try:
                listed = [row[0] for row in csv.reader(record.split("\n")) if row]
            except csv.Error:
                raise MetadataError("its RECORD is broken") from None
        else:
            tops = (self._survey.text(info / "top_level.txt") or name.short.replace("-", "_")).split()
            listed = [path for top in tops for path in (top, f"{top}.py") if os.path.lexists(site / path)]
            if not listed:
                raise MetadataError("it has no RECORD of its files")
        prefix = f"{site.as_posix()}/"
        paths = [path.replace("\\", "/").removeprefix(prefix).removeprefix("./") for path in listed]
        return [path for path in paths if _is_source(path)]

    def _read_egg_link(self, link: Path, installed: _Installed) -> None:
        """What `setup.py develop` leaves: the folder of the code, and on a second line the way up to the project."""
        code, _, up = (self._survey.text(link) or "").strip().partition("\n")
        folder = reached(link.parent, code)
        infos = [name for name in self._survey.names_in(folder) if name.endswith(".egg-info")]
        name = self._name_in(folder / infos[0]) if infos else package_name("pypi", normalized(link.stem), "")
        installed.versions[name.short] = name.version
        self._add_editable(name, reached(folder, up), installed)

    def _add_editable(self, name: Name, folder: Path, installed: _Installed) -> None:
        survey = self._survey
        if not any(survey.is_own(folder / file) for file in _PROJECT_FILES):
            if not self._is_project(folder, name.short):
                survey.refuses(str(name), folder)
                return
            installed.packages.append(survey.add(Package(name, folder, Layout.CHECKOUT, origin=Origin.EDITABLE)))
            survey.view(folder, installed.view)
        code = folder / "src" if (folder / "src").is_dir() else folder
        for entry in code.iterdir():
            is_module = entry.suffix == ".py" or code != folder or (entry / "__init__.py").exists()
            if is_module and entry.stem.isidentifier():
                installed.view.setdefault(entry.stem, []).append(code)

    def _is_project(self, folder: Path, name: str) -> bool:
        """Whether the folder's own metadata gives it this name."""
        settings = self._survey.toml(folder / "pyproject.toml")
        if declared := table(settings, "project").get("name") or table(settings, "tool", "poetry").get("name"):
            return normalized(str(declared)) == name
        # A setup.py would have to be run to tell the name. Its text, or that of setup.cfg, must at least hold it.
        return any(name in normalized(self._survey.text(folder / file) or "") for file in ("setup.py", "setup.cfg"))


def _folder_of(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme != "file" or parts.netloc not in ("", "localhost"):
        raise MetadataError("its direct_url.json names no folder on this machine")
    from urllib.request import url2pathname

    return url2pathname(parts.path)


def _copy(name: Name, site: Path, direct: Mapping[str, object]) -> Package:
    if "vcs_info" in direct:
        commit = str(table(direct, "vcs_info").get("commit_id"))
        return Package(name, site, origin=Origin.GIT, origin_detail=commit[:12])
    if "dir_info" in direct:
        return Package(name, site, origin=Origin.FOLDER)
    return Package(name, site, origin=Origin.ARCHIVE if direct else Origin.REGISTRY)


def _is_source(path: str) -> bool:
    parts = path.split("/")
    is_plain = ":" not in path and "\0" not in path and all(part and part[0] != "." for part in parts)
    return is_plain and "__pycache__" not in parts and not parts[0].endswith(_INFO_FOLDERS)


def _owned_paths(records: Sequence[Sequence[str]]) -> Iterator[tuple[str, ...]]:
    """For each distribution, the highest folders that it shares with no other, and its files in those that it shares.

    A file that a patch adds to such a folder is then found, though no RECORD lists it.
    """
    owners: dict[str, set[int]] = defaultdict(set)
    for number, paths in enumerate(records):
        for folder in {path.rpartition("/")[0] for path in paths}:
            while folder and number not in owners[folder]:
                owners[folder].add(number)
                folder = folder.rpartition("/")[0]
    for paths in records:
        yield tuple(sorted({_highest_unshared(path, owners) for path in paths}))


def _highest_unshared(path: str, owners: Mapping[str, set[int]]) -> str:
    end = path.find("/")
    while end >= 0 and len(owners[path[:end]]) > 1:
        end = path.find("/", end + 1)
    return path if end < 0 else path[:end]
