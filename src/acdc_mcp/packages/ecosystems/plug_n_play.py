"""Yarn's Plug'n'Play, which leaves packages in zip files and lists them in a script. The script is read as text."""

import json
import re
from pathlib import Path

from acdc_mcp.notes.packages import Origin
from acdc_mcp.packages.ecosystems.archives import read_member
from acdc_mcp.packages.ecosystems.installed import Layout, Package
from acdc_mcp.packages.ecosystems.survey import MetadataError, Survey, package_name, reached, table

_LOCATION = re.compile(r'"packageLocation": ?"([^"\n]*)"')
_IN_ZIP = re.compile(r"(.+\.zip)/(node_modules/(?:@[^/]+/)?[^/]+)/?")
_REINSTALL = "yarn install"


def read_project(survey: Survey, project: Path) -> None:
    file = next(filter(survey.exists, (project / name for name in (".pnp.data.json", ".pnp.cjs", ".pnp.js"))), None)
    if file is None:
        return
    with survey.reading(file, _REINSTALL):
        if not (locations := dict.fromkeys(_LOCATION.findall(survey.text(file) or ""))):
            raise MetadataError("it lists no packages as Yarn 2 and later do")
        for location in locations:
            # A virtual location stands for another, which is listed too.
            if "/__virtual__/" not in location and "/$$virtual/" not in location:
                with survey.reading(project / location, _REINSTALL):
                    _read_package(survey, project, location)


def _read_package(survey: Survey, project: Path, location: str) -> None:
    """One that is missing is named by the lock file's check."""
    if match := _IN_ZIP.fullmatch(location):
        archive = reached(project, match[1])
        if not archive.is_file():
            survey.exists(archive)
            return
        manifest = table(json.loads(read_member(archive, f"{match[2]}/package.json")))
        name = package_name("npm", manifest.get("name"), manifest.get("version", ""))
        survey.add(Package(name, archive, Layout.ZIP, only=(match[2],)))
        return
    folder = reached(project, location)
    if survey.is_own(folder / "package.json") or (found := survey.json(folder / "package.json")) is None:
        return
    name = package_name("npm", found.get("name"), found.get("version", ""))
    if "/unplugged/" in location and folder.is_relative_to(project):
        survey.add(Package(name, folder, without=("node_modules",)))
    else:
        survey.add(Package(name, folder, Layout.CHECKOUT, origin=Origin.FOLDER))
