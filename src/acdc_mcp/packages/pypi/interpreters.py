"""What a Python environment imports from: its `site-packages`, and the interpreter that it was made from."""

import os
import re
from pathlib import Path

from acdc_mcp.packages.pypi.environments import pyenv_choice, pyenv_root, pyenv_version
from acdc_mcp.packages.standard_libraries import add_library, first_match, installed_at
from acdc_mcp.packages.survey import Survey, reached, real

_LEFT_OUT = ("site-packages", "dist-packages", "idlelib", "turtledemo", "pydoc_data")
_LIBRARY = re.compile(r"(?:python|pypy)(\d+\.\d+)t?")


def site_folders(survey: Survey, environment: Path) -> list[Path]:
    """In the order of `sys.path`. The environment may be a link, but its own `site-packages` must be inside it."""
    environment = real(environment)
    if environment.parent.name == "__pypackages__":
        return [environment / "lib"]
    own = [real(library / "site-packages") for library in _libraries(survey, environment)]
    folders = [folder for folder in own if folder.is_relative_to(environment)]
    shares = _setting(survey, environment, "include-system-site-packages").lower() == "true"
    if shares and (library := _standard_library(survey, environment)):
        prefix = library.parent.parent
        of_debian = [prefix / "local/lib" / library.name / "dist-packages", prefix / "lib/python3/dist-packages"]
        folders += map(real, [_site_of_user(survey, environment, library), library / "site-packages", *of_debian])
    return [folder for folder in dict.fromkeys(folders) if survey.exists(folder)]


def _site_of_user(survey: Survey, environment: Path, library: Path) -> Path:
    """Where `pip install --user` writes. That differs on Windows, and for the framework builds of macOS."""
    version = ".".join(_version(survey, environment, library).split(".")[:2])
    base, inside = Path.home() / ".local", f"lib/{library.name}"
    if library.name == "Lib":
        base = Path(survey.environment.get("APPDATA") or Path.home(), "Python")
        inside = f"Python{version.replace('.', '')}"
    elif any(part.endswith(".framework") for part in library.parts):
        base, inside = Path.home() / "Library/Python" / version, "lib/python"
    return Path(survey.environment.get("PYTHONUSERBASE") or base, inside, "site-packages")


def program_folders(survey: Survey, environment: Path) -> list[Path]:
    """Those whose programs start the environment's interpreter. Outside a project, pyenv's shims start its default."""
    folders = [environment, environment / "bin", environment / "Scripts"]
    name = survey.environment.get("PYENV_VERSION") or _pyenv_default(survey)
    if real(environment) in map(real, pyenv_version(survey, name)):
        folders.append(pyenv_root(survey) / "shims")
    return [real(folder) for folder in folders]


def _pyenv_default(survey: Survey) -> str:
    return first_match(survey, pyenv_root(survey) / "version", r"^([\w.-]+)")


def add_python(survey: Survey, project: Path, environment: Path | None = None) -> None:
    """Without an environment, it is the library of the `python` that would run in the project."""
    if environment and environment.parent.name != "__pypackages__":
        candidates = [(real(environment), "")]
    else:
        prefixes = pyenv_version(survey, pyenv_choice(survey, project) or _pyenv_default(survey))
        prefixes += [*installed_at(survey, "python3"), *installed_at(survey, "python")]
        candidates = [(prefix, real(prefix / "bin/python3").name) for prefix in prefixes]
    for prefix, program in candidates:
        if library := _standard_library(survey, prefix, program):
            version = _version(survey, prefix, library)
            return add_library(survey, project, "python", version, library, ending=".py", without=_LEFT_OUT)
    cure = "Make the environment again with an interpreter that is installed"
    return survey.lacks_standard_library(project, "python", cure)


def _libraries(survey: Survey, prefix: Path) -> list[Path]:
    folders = [prefix / top / name for top in ("lib", "lib64") for name in survey.names_in(prefix / top)]
    return [*(real(folder) for folder in folders if _LIBRARY.fullmatch(folder.name)), prefix / "Lib"]


def _standard_library(survey: Survey, environment: Path, program: str = "") -> Path | None:
    """One prefix, such as `/usr`, may hold several versions. The environment's folders tell which is meant."""
    wanted = {program} if program else {library.name for library in _libraries(survey, environment)}
    prefixes = [environment]
    if home := _setting(survey, environment, "home"):
        folder = reached(environment, home)
        prefixes = [real(environment / "bin/python").parent.parent, folder.parent, folder]
    for prefix in prefixes:
        libraries = [each for each in _libraries(survey, prefix) if os.path.isfile(each / "os.py")]
        if found := [each for each in libraries if each.name in wanted] or (libraries[-1:] if program else []):
            return found[0]
    return None


def _version(survey: Survey, environment: Path, library: Path) -> str:
    """The interpreter's own header comes first, since it may have been upgraded after the environment was made."""
    headers = (library.parent.parent / "include" / library.name, library.parent / "include")
    versions = [first_match(survey, each / "patchlevel.h", r'define PY_VERSION\s+"([\w.]+)') for each in headers]
    versions.append(first_match(survey, environment / "pyvenv.cfg", r"^version(?:_info)?\s*=\s*(\d+\.\d+\.\d+)"))
    return next(filter(None, versions), match[1] if (match := _LIBRARY.fullmatch(library.name)) else "")


def _setting(survey: Survey, environment: Path, key: str) -> str:
    return first_match(survey, environment / "pyvenv.cfg", rf"^{key}[ \t]*=[ \t]*(.*\S)")
