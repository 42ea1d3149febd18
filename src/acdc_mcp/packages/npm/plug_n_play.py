"""Yarn's Plug'n'Play, which leaves packages in zip files and lists them in a script. The script is read as text."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from acdc_mcp.packages.archives import read_member
from acdc_mcp.packages.installed import Layout, Origin, Package
from acdc_mcp.packages.survey import MetadataError, Survey, package_name, reached, table

_REGISTRY = re.compile(r'"packageRegistryData":\s*')
_IN_ZIP = re.compile(r"(.+\.zip)/(node_modules/(?:@[^/]+/)?[^/]+)/?")
_REINSTALL = "yarn install"


def read_archives(survey: Survey, project: Path) -> None:
    file = next(filter(survey.exists, (project / name for name in (".pnp.data.json", ".pnp.cjs", ".pnp.js"))), None)
    if file is None:
        return
    with survey.reading(file, _REINSTALL):
        instances = _instances(survey.text(file) or "")
        targets: dict[tuple[str, str], Package | Path | None] = {}
        for name, reference, location, _ in instances:
            if not reference.startswith("virtual:"):
                with survey.reading(project / location, _REINSTALL):
                    targets[name, reference] = _read_package(survey, project, location)
        for name, reference, _, dependencies in instances:
            if importer := targets.get(_key(name, reference)):
                view = survey.view(importer.location if isinstance(importer, Package) else importer)
                view.update({alias: [target] for alias, key in dependencies if (target := targets.get(key))})


class _Instance(NamedTuple):
    name: str
    reference: str
    location: str
    dependencies: list[tuple[str, tuple[str, str]]]
    """What each is imported as, with its name and reference."""


def _instances(script: str) -> list[_Instance]:
    """The script holds the list as JSON: as it is, or in a string whose lines end in a backslash."""
    if "RAW_RUNTIME_STATE" in script:
        script = re.sub(r"\\(?:\n|(['\\]))", r"\1", script)
    if not (start := _REGISTRY.search(script)):
        raise MetadataError("it lists no packages as Yarn 2 and later do")
    instances = []
    try:
        for name, versions in json.JSONDecoder().raw_decode(script, start.end())[0]:
            for reference, about in versions:
                dependencies = [
                    (str(alias), _key(*wanted) if isinstance(wanted, list) else _key(alias, wanted))
                    for alias, wanted in about["packageDependencies"]
                ]
                instances.append(_Instance(str(name), str(reference), str(about["packageLocation"]), dependencies))
    except (TypeError, KeyError):
        raise MetadataError("its list of packages is broken") from None
    return instances


def _key(name: object, reference: object) -> tuple[str, str]:
    """A virtual instance is a package that is listed too, with its peer dependencies filled in."""
    return str(name), re.sub(r"^virtual:\w+#", "", str(reference))


def _read_package(survey: Survey, project: Path, location: str) -> Package | Path | None:
    """One that is missing is named by the lock file's check."""
    if match := _IN_ZIP.fullmatch(location):
        archive = reached(project, match[1])
        if not archive.is_file():
            survey.exists(archive)
            return None
        manifest = table(json.loads(read_member(archive, f"{match[2]}/package.json")))
        name = package_name("npm", manifest.get("name"), manifest.get("version", ""))
        return survey.add(Package(name, archive, Layout.ZIP, only=(match[2],)))
    folder = reached(project, location)
    if survey.is_own(folder / "package.json"):
        return folder
    if (found := survey.json(folder / "package.json")) is None:
        return None
    name = package_name("npm", found.get("name"), found.get("version", ""))
    if "/unplugged/" in location and folder.is_relative_to(project):
        return survey.add(Package(name, folder, without=("node_modules",)))
    return survey.add(Package(name, folder, Layout.CHECKOUT, origin=Origin.FOLDER))
