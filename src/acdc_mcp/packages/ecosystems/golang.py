"""Go modules: what `go.mod` requires, after its `replace` lines, from `vendor/` or the module cache."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import platformdirs

from acdc_mcp.notes.packages import OldGoModule, Origin
from acdc_mcp.packages.ecosystems.go_mod import ModFile, Module, parse_mod_file, parse_vendor_list, version_order
from acdc_mcp.packages.ecosystems.installed import Layout, Package
from acdc_mcp.packages.ecosystems.survey import Survey, package_name, reached, real

MANIFESTS = ("go.mod", "go.work")
_LISTS_ALL_SINCE = version_order("1.17")


def read_projects(survey: Survey, projects: Sequence[Path]) -> None:
    """The modules that a `go.work` uses are built together, with one version of each dependency."""
    for project in projects:
        with survey.reading(file := project / "go.work"):
            if (text := survey.text(file)) is not None:
                work = parse_mod_file(text)
                members = [reached(project, folder) for folder in work.uses]
                _read_build(survey, file, [each for each in members if survey.is_new("go", each)], work)
    for project in projects:
        with survey.reading(file := project / "go.mod"):
            if survey.exists(file) and survey.is_new("go", project):
                _read_build(survey, file, [project], ModFile())


def _read_build(survey: Survey, file: Path, members: Sequence[Path], work: ModFile) -> None:
    mods = {folder: parse_mod_file(survey.text(folder / "go.mod") or "") for folder in members}
    for folder, mod in mods.items():
        if file.name == "go.work":
            _add_folder(survey, Module(mod.module or folder.name), folder)
        if mod.requires and version_order(mod.go) < _LISTS_ALL_SINCE:
            survey.lacks(OldGoModule(str(folder / "go.mod")))
    if (vendored := survey.text(file.parent / "vendor/modules.txt")) is not None:
        _read_vendor(survey, file.parent / "vendor", parse_vendor_list(vendored))
        return
    requires = [each for mod in mods.values() for each in mod.requires]
    newest = {each.path: each for each in sorted(requires, key=lambda each: version_order(each.version))}
    for mod in mods.values():
        newest.pop(mod.module, None)
    cache, missing = _module_cache(survey), []
    for required in newest.values():
        declared_in, used = _after_replacing(required, [(file.parent, work), *mods.items()])
        with survey.reading(file):
            if not used.version:
                _add_folder(survey, required, reached(declared_in, used.path))
            elif not _add_cached(survey, cache, required, used):
                missing.append(f"{used.path} {used.version}")
    survey.lacks_locked(file, missing, "go mod download")


def _after_replacing(required: Module, files: Sequence[tuple[Path, ModFile]]) -> tuple[Path, Module]:
    for folder, file in files:
        if used := file.replaces.get(required) or file.replaces.get(Module(required.path)):
            return folder, used
    return files[0][0], required


def _add_cached(survey: Survey, cache: Path, required: Module, used: Module) -> bool:
    name = package_name("golang", *used)
    folder = cache / re.sub("[A-Z]", lambda capital: f"!{capital[0].lower()}", f"{used.path}@{used.version}")
    if not (folder.is_dir() or survey.exists(folder)):
        return False
    survey.add(_with_origin(Package(name, real(folder)), required, used))
    return True


def _add_folder(survey: Survey, required: Module, folder: Path) -> None:
    if survey.is_own(folder / "go.mod"):
        return
    if parse_mod_file(survey.text(folder / "go.mod") or "").module == required.path:
        name = package_name("golang", *required)
        survey.add(Package(name, folder, Layout.CHECKOUT, without=("vendor",), origin=Origin.FOLDER))
    else:
        survey.refuses(f"pkg:golang/{required.path}", folder)


def _read_vendor(survey: Survey, vendor: Path, modules: dict[Module, Module]) -> None:
    missing = []
    for required, used in modules.items():
        package_name("golang", *required)  # which proves its path harmless
        name = package_name("golang", *(used if used.version else required))
        folder = vendor / required.path
        if real(folder) != folder:
            survey.refuses(str(name), real(folder))
        elif folder.is_dir() or survey.exists(folder):
            prefix = f"{required.path}/"
            inner = tuple(each.path.removeprefix(prefix) for each in modules if each.path.startswith(prefix))
            survey.add(_with_origin(Package(name, folder, without=inner), required, used))
        else:
            missing.append(f"{required.path} {required.version}")
    survey.lacks_locked(vendor / "modules.txt", missing, "go mod vendor")


def _with_origin(package: Package, required: Module, used: Module) -> Package:
    if not used.version:
        return replace(package, origin=Origin.FOLDER)
    if used.path != required.path:
        return replace(package, origin=Origin.REPLACEMENT, origin_detail=required.path)
    return package


def _module_cache(survey: Survey) -> Path:
    """Variables win over what `go env -w` has saved."""
    saved = survey.environment.get("GOENV") or platformdirs.user_config_path("go", False, roaming=True) / "env"
    settings = dict(re.findall(r"^(\w+)=(.+)", survey.text(real(Path(saved))) or "", re.MULTILINE))
    settings |= {name: value for name, value in survey.environment.items() if value}
    first_path = settings.get("GOPATH", "").split(os.pathsep)[0] or Path.home() / "go"
    return Path(settings.get("GOMODCACHE") or Path(first_path, "pkg/mod"))
