"""Go modules: what `go.mod` requires, after its `replace` lines, from `vendor/` or the module cache."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from acdc_mcp.packages.golang.go_mod import ModFile, Requirement, parse_mod_file, parse_vendor_list
from acdc_mcp.packages.installed import Declared, Layout, Origin, Package, View
from acdc_mcp.packages.standard_libraries import add_library, first_match, installed_at
from acdc_mcp.packages.survey import Survey, package_name, reached, real
from acdc_mcp.packages.versions import semantic_order

_LISTS_ALL_SINCE = semantic_order("1.17")


def read_projects(survey: Survey, projects: Sequence[Path]) -> None:
    """The modules that a `go.work` uses are built together, with one version of each dependency."""
    for project in projects:
        with survey.reading(project):
            file, members = _build_of(survey, project)
            if survey.is_new("go", file):
                with survey.reading(file):
                    _read_build(survey, file, members)


def add_go(survey: Survey, project: Path) -> None:
    """Go uses its own library, unless the project asks for a newer toolchain, which it keeps in the module cache."""
    wanted = parse_mod_file(survey.text(_build_of(survey, project)[0]) or "")
    least = max(wanted.go, wanted.toolchain, key=semantic_order)
    settings, cache = _settings(survey), module_cache(survey) / "golang.org"
    roots = [Path(settings["GOROOT"])] if "GOROOT" in settings else [*installed_at(survey, "go"), Path("/usr/local/go")]
    if settings.get("GOTOOLCHAIN") != "local":
        roots += [cache / name for name in survey.names_in(cache) if name.startswith(f"toolchain@v0.0.1-go{least}.")]
    versions = {root: first_match(survey, root / "VERSION", r"\Ago([\w.]+)") for root in roots}
    found = [root for root in roots if versions[root] and survey.exists(root / "src/runtime")]
    if not found:
        return survey.lacks_standard_library(project, "go", "Put `go` on the server's PATH, or set GOROOT")
    root = next((root for root in found if semantic_order(versions[root]) >= semantic_order(least)), found[0])
    return add_library(survey, project, "go", versions[root], root / "src", ending=".go", without=("cmd", "vendor"))


def requirements(files: Survey, package: Package) -> list[str] | None:
    if not (text := files.text(package.location / "go.mod")):
        return None
    mod = parse_mod_file(text)
    return [f"go {mod.go}", *(f"{each.path} {each.version}" for each in mod.requires)]


def provides(files: Survey, project: Path) -> list[str]:
    return [parse_mod_file(files.text(project / "go.mod") or "").module]


def requires(files: Survey, project: Path) -> Iterator[Declared]:
    """A module that a folder or another module replaces has no version of its own."""
    mod = parse_mod_file(files.text(file := project / "go.mod") or "")
    for each in mod.requires:
        used = _after_replacing(each, [(project, mod)])[1]
        is_direct = each.path not in mod.indirect
        yield Declared(each.path, each.version, file, used.version if used.path == each.path else "", is_direct)
        if used.version and used.path != each.path:
            yield Declared(used.path, used.version, file, used.version, is_direct)


def _build_of(survey: Survey, project: Path) -> tuple[Path, list[Path]]:
    """The `go.work` or `go.mod` that the project is built by, and the modules that it builds."""
    chosen = _settings(survey).get("GOWORK", "auto")
    files = [folder / "go.work" for folder in (project, *project.parents)] if chosen == "auto" else [Path(chosen)]
    if chosen != "off" and (file := next(filter(survey.exists, files), None)):
        members = [reached(file.parent, folder) for folder in parse_mod_file(survey.text(file) or "").uses]
        if project in members or not survey.exists(project / "go.mod"):
            return file, members
    return project / "go.mod", [project]


def _read_build(survey: Survey, file: Path, members: Sequence[Path]) -> None:
    is_workspace = file.name != "go.mod"
    work = parse_mod_file(survey.text(file) or "") if is_workspace else ModFile()
    mods = {folder: parse_mod_file(survey.text(folder / "go.mod") or "") for folder in members}
    view: View = {}
    for folder, mod in mods.items():
        survey.view(folder, view)
        if is_workspace:
            _add_folder(survey, view, Requirement(mod.module or folder.name), folder)
        else:
            view[mod.module or folder.name] = [folder]
        if mod.requires and semantic_order(mod.go) < _LISTS_ALL_SINCE:
            problem = f"{folder / 'go.mod'} is for Go before 1.17, and may not list all indirect dependencies"
            survey.lacks("old module", folder / "go.mod", problem, "Run `go mod tidy -go=1.17` there")
    vendored = survey.text(file.parent / "vendor/modules.txt")
    # A workspace ignores what one module has vendored, and a module what a workspace has.
    is_ours = vendored is not None and vendored.startswith("## workspace") == is_workspace
    if vendored and is_ours and not re.search("-mod=(mod|readonly)", _settings(survey).get("GOFLAGS", "")):
        _read_vendor(survey, view, file.parent / "vendor", parse_vendor_list(vendored))
    else:
        _read_cache(survey, view, file, work, mods)
    for folder, mod in mods.items():
        survey.mark_direct(folder, (each.path for each in mod.requires if each.path not in mod.indirect))


def _read_cache(survey: Survey, view: View, file: Path, work: ModFile, mods: dict[Path, ModFile]) -> None:
    requires = [each for mod in mods.values() for each in mod.requires]
    newest = {each.path: each for each in sorted(requires, key=lambda each: semantic_order(each.version))}
    for mod in mods.values():
        newest.pop(mod.module, None)
    cache, missing = module_cache(survey), []
    for required in newest.values():
        declared_in, used = _after_replacing(required, [(file.parent, work), *mods.items()])
        with survey.reading(file):
            if not used.version:
                _add_folder(survey, view, required, reached(declared_in, used.path))
            elif not _add_cached(survey, view, cache, required, used):
                missing.append(f"{used.path} {used.version}")
    survey.lacks_locked(file, missing, "go mod download")


def _add(survey: Survey, view: View, required: Requirement, package: Package) -> None:
    view[required.path] = [survey.add(package)]
    survey.view(package.location, view)


def _after_replacing(required: Requirement, files: Sequence[tuple[Path, ModFile]]) -> tuple[Path, Requirement]:
    for folder, file in files:
        if used := file.replaces.get(required) or file.replaces.get(Requirement(required.path)):
            return folder, used
    return files[0][0], required


def _add_cached(survey: Survey, view: View, cache: Path, required: Requirement, used: Requirement) -> bool:
    name = package_name("golang", *used)
    folder = cache / escaped(f"{used.path}@{used.version}")
    if not (folder.is_dir() or survey.exists(folder)):
        return False
    _add(survey, view, required, _with_origin(Package(name, real(folder)), required, used))
    return True


def _add_folder(survey: Survey, view: View, required: Requirement, folder: Path) -> None:
    if survey.is_own(folder / "go.mod"):
        view[required.path] = [folder]
    elif parse_mod_file(survey.text(folder / "go.mod") or "").module == required.path:
        name = package_name("golang", *required)
        _add(survey, view, required, Package(name, folder, Layout.CHECKOUT, without=("vendor",), origin=Origin.FOLDER))
    else:
        survey.refuses(f"pkg:golang/{required.path}", folder)


def _read_vendor(survey: Survey, view: View, vendor: Path, modules: dict[Requirement, Requirement]) -> None:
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
            _add(survey, view, required, _with_origin(Package(name, folder, without=inner), required, used))
        else:
            missing.append(f"{required.path} {required.version}")
    survey.lacks_locked(vendor / "modules.txt", missing, "go mod vendor")


def _with_origin(package: Package, required: Requirement, used: Requirement) -> Package:
    if not used.version:
        return replace(package, origin=Origin.FOLDER)
    if used.path != required.path:
        return replace(package, origin=Origin.REPLACEMENT, origin_detail=required.path)
    return package


def _settings(survey: Survey) -> dict[str, str]:
    """Variables win over what `go env -w` has saved."""
    import platformdirs

    saved = survey.environment.get("GOENV") or platformdirs.user_config_path("go", False, roaming=True) / "env"
    settings = dict(re.findall(r"^(\w+)=(.+)", survey.text(real(Path(saved))) or "", re.MULTILINE))
    return settings | {name: value for name, value in survey.environment.items() if value}


def module_cache(survey: Survey) -> Path:
    settings = _settings(survey)
    first_path = settings.get("GOPATH", "").split(os.pathsep)[0] or Path.home() / "go"
    return Path(settings.get("GOMODCACHE") or Path(first_path, "pkg/mod"))


def escaped(path: str) -> str:
    """As it is written in the module cache."""
    return re.sub("[A-Z]", lambda capital: f"!{capital[0].lower()}", path)
