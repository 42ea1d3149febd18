"""PHP's packages: what `composer.json` asks for, and what Composer lists in `vendor/composer/installed.json`."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from acdc_mcp.packages.ecosystem import Ecosystem
from acdc_mcp.packages.installed import Declared, Layout, Locked, LockFile, Origin, Package
from acdc_mcp.packages.survey import Survey, package_name, reached, table, tables

_INSTALL = "composer install"


def _provides(files: Survey, project: Path) -> list[str]:
    return [str(table(files.json(project / "composer.json")).get("name", ""))]


def _requires(files: Survey, project: Path) -> Iterator[Declared]:
    """A name without a slash is PHP itself, or an extension."""
    manifest = files.json(file := project / "composer.json")
    for key in ("require", "require-dev"):
        for name, wanted in table(manifest, key).items():
            if "/" in name:
                yield Declared(name, str(wanted), file, is_passed_on=key == "require")


def _read_lock(text: str) -> Iterator[Locked]:
    lock = table(json.loads(text))
    for entry in tables(lock.get("packages")) + tables(lock.get("packages-dev")):
        yield Locked(str(entry.get("name")), str(entry.get("version", "")))


def _read_projects(survey: Survey, projects: Sequence[Path]) -> None:
    for project in projects:
        with survey.reading(project / "composer.json"):
            _read_project(survey, project)


def _read_project(survey: Survey, project: Path) -> None:
    manifest = survey.json(project / "composer.json")
    folder = survey.environment.get("COMPOSER_VENDOR_DIR") or table(manifest, "config").get("vendor-dir", "vendor")
    vendor, installed = reached(project, str(folder)), set()
    with survey.reading(file := vendor / "composer/installed.json", _INSTALL):
        content = json.loads(survey.text(file) or "[]")  # Composer 1 wrote the list alone
        for entry in tables(table(content).get("packages", content)):
            with survey.reading(vendor / str(entry.get("name")), _INSTALL):
                if entry.get("type") == "metapackage" or _read_package(survey, project, vendor, entry):
                    installed.add(entry.get("name"))
    required = [each.name for each in _requires(survey, project)]
    survey.mark_direct(project, required)
    if lock := survey.text(project / "composer.lock"):
        locked = [each.name for each in _read_lock(lock)]
        survey.lacks_locked(project / "composer.lock", set(locked) - installed, _INSTALL)
    elif project in survey.roots and not installed:
        survey.lacks_locked(project / "composer.json", required, _INSTALL)


def _read_package(survey: Survey, project: Path, vendor: Path, entry: dict[str, Any]) -> bool:
    """False if its folder is gone."""
    title = entry.get("name")
    name = package_name("composer", title, re.sub(r"[^\w.+-]", "-", str(entry.get("version"))))  # `dev-fix/42`
    folder = reached(vendor / "composer", str(entry.get("install-path") or f"../{title}"))
    view = survey.view(project)
    if survey.is_own(folder / "composer.json"):
        view[str(title)] = [folder]
        return True
    if not (folder.is_dir() or survey.exists(folder)):
        return False
    is_in_vendor = folder.is_relative_to(vendor) and vendor.is_relative_to(project) and vendor != project
    # An installer puts a WordPress plugin or a Drupal module, which may have no manifest, in a folder of its name.
    is_by_installer = project in folder.parents and folder.name == name.short
    if not (is_in_vendor or is_by_installer) and table(survey.json(folder / "composer.json")).get("name") != title:
        survey.refuses(str(name), folder)
        return True
    if table(entry, "dist").get("type") == "path":
        package = Package(name, folder, Layout.COPY if is_in_vendor else Layout.CHECKOUT, origin=Origin.FOLDER)
    else:
        package = Package(name, folder)
    view[str(title)] = [survey.add(package)]
    survey.view(folder, view)
    return True


COMPOSER = Ecosystem(
    "composer",
    ("composer.json",),
    "php",
    _read_projects,
    provides=_provides,
    requires=_requires,
    locks={"composer.lock": LockFile(_read_lock, _INSTALL)},
    modules=lambda name, paths: {name.rpartition("/")[2].replace("-", "")},
    import_pattern=r"(?mi)^use +(?:function +)?(?:\w*\\){0,2}(?:%s)\\",
    install_folder=r"/vendor/(?=[^/]+/[^/]+/.*\.php$)",
)
