"""Where a Python project's environments are, by the rules of each tool that makes them."""

import base64
import hashlib
import os
import re
import sys
from pathlib import Path

from acdc_mcp.packages.standard_libraries import first_match
from acdc_mcp.packages.survey import Survey, reached, real, table
from acdc_mcp.packages.versions import semantic_order

CONDA_FILES = ("environment.yml", "environment.yaml")
_CONDA_ROOTS = (".conda", "miniconda3", "anaconda3", "miniforge3", "mambaforge", "micromamba", ".local/share/mamba")
_MAKERS = {
    "uv.lock": "uv sync",
    "poetry.lock": "poetry install",
    "pdm.lock": "pdm install",
    ".pdm-python": "pdm install",
    "Pipfile": "pipenv install",
    "pixi.lock": "pixi install",
    "pixi.toml": "pixi install",
    "hatch.toml": "hatch env create",
    **{file: f"conda env create -f {file}" for file in CONDA_FILES},
}


def environments_of(survey: Survey, project: Path) -> list[Path]:
    """Those that were made for this very project."""
    for find in (_chosen, _poetry, _usual, _pixi, _pipenv, _hatch, _conda, _pyenv_virtual):
        if found := [folder for folder in find(survey, project) if is_environment(survey, folder)]:
            return found
    return [project / "__pypackages__" / name for name in survey.names_in(project / "__pypackages__") if name[0] != "."]


def active_environments(survey: Survey) -> list[Path]:
    active = survey.folders_named_by("VIRTUAL_ENV")
    if survey.environment.get("CONDA_DEFAULT_ENV") != "base":  # which conda activates in every shell
        active += survey.folders_named_by("CONDA_PREFIX")
    return active[:1]


def pyenv_environments(survey: Survey, project: Path) -> list[Path]:
    """A tool that makes environments reads `.python-version` only to choose an interpreter."""
    return [] if making_command(survey, project) else _pyenv(survey, project)


def making_command(survey: Survey, project: Path) -> str:
    if command := next((command for file, command in _MAKERS.items() if survey.exists(project / file)), ""):
        return command
    return _MAKERS["hatch.toml"] if _hatch_environments(survey, project) else ""


def is_environment(survey: Survey, folder: Path) -> bool:
    return survey.exists(folder / "pyvenv.cfg") or survey.exists(folder / "conda-meta")


def pyenv_version(survey: Survey, name: str) -> list[Path]:
    """`3.11` means the newest 3.11 that is installed."""
    versions = pyenv_root(survey) / "versions"
    names = [each for each in survey.names_in(versions) if re.fullmatch(rf"{re.escape(name)}(\.\d+)*", each)]
    return [versions / max(names, key=semantic_order)] if names else []


def pyenv_root(survey: Survey) -> Path:
    return Path(survey.environment.get("PYENV_ROOT") or Path.home() / ".pyenv")


def pyenv_choice(survey: Survey, project: Path) -> str:
    files = (folder / ".python-version" for folder in (project, *project.parents))
    return next(filter(None, (first_match(survey, file, r"^[ \t]*([\w.-]+)") for file in files)), "")


def _pyenv(survey: Survey, project: Path) -> list[Path]:
    return pyenv_version(survey, name) if (name := pyenv_choice(survey, project)) else []


def _pyenv_virtual(survey: Survey, project: Path) -> list[Path]:
    return _pyenv(survey, project) if survey.exists(project / ".python-version") else []


def _chosen(survey: Survey, project: Path) -> list[Path]:
    """What `pdm use` has saved, or what uv has been told."""
    if interpreter := (survey.text(project / ".pdm-python") or "").strip():
        return [reached(project, os.path.dirname(os.path.dirname(interpreter)))]
    folder = survey.environment.get("UV_PROJECT_ENVIRONMENT")
    return [project / folder] if folder and survey.exists(project / "uv.lock") else []


def _usual(survey: Survey, project: Path) -> list[Path]:
    names = (".venv", "venv", "env", ".env", ".virtualenv", ".conda")
    return [project / name for name in names if is_environment(survey, project / name)][:1]


def _pixi(survey: Survey, project: Path) -> list[Path]:
    names = survey.names_in(project / ".pixi/envs")
    return [project / ".pixi/envs" / name for name in sorted(names, key=lambda name: name != "default")]


def _poetry(survey: Survey, project: Path) -> list[Path]:
    """Poetry takes `.venv` unless it is told not to. In its cache they are `<name>-<hash of the path>-py<version>`."""
    if not survey.exists(project / "poetry.lock"):
        return []
    is_allowed = _poetry_setting(survey, project, "virtualenvs.in-project").lower() not in ("false", "0")
    if is_allowed and is_environment(survey, project / ".venv"):
        return [project / ".venv"]
    import platformdirs

    cache = _poetry_setting(survey, project, "cache-dir") or str(platformdirs.user_cache_path("pypoetry", False))
    path = _poetry_setting(survey, project, "virtualenvs.path") or "{cache-dir}/virtualenvs"
    parent = reached(project, os.path.expanduser(path.replace("{cache-dir}", cache)))
    names = [name for name in survey.names_in(parent) if f"-{_hash(os.path.normcase(project))}-py" in name]
    chosen = survey.toml(parent / "envs.toml")  # by `poetry env use`
    in_use = {f"{base}-py{table(chosen, base).get('minor')}" for base in chosen}
    return [parent / name for name in [name for name in names if name in in_use] or names]


def _poetry_setting(survey: Survey, project: Path, key: str) -> str:
    import platformdirs

    variables, (*sections, name) = survey.environment, key.split(".")
    config = variables.get("POETRY_CONFIG_DIR") or platformdirs.user_config_path("pypoetry", False, roaming=True)
    files = [survey.toml(project / "poetry.toml"), survey.settings(Path(config, "config.toml"))]
    values = [str(table(file, *sections).get(name, "")) for file in files]
    return variables.get(f"POETRY_{re.sub('[.-]', '_', key).upper()}") or next(filter(None, values), "")


def _pipenv(survey: Survey, project: Path) -> list[Path]:
    """Pipenv and virtualenvwrapper write the project's path into the environment's `.project`."""
    data = Path(survey.environment.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    parents = [*survey.folders_named_by("WORKON_HOME"), data / "virtualenvs", Path.home() / ".virtualenvs"]
    if (project / ".venv").is_file() and (name := (survey.text(project / ".venv") or "").strip()):
        return [reached(parent, name) for parent in (project, *parents)]
    folders = [parent / name for parent in parents for name in survey.names_in(parent)]
    owners = {folder: (survey.text(folder / ".project") or "").strip() for folder in folders}
    return [folder for folder, owner in owners.items() if owner and real(Path(owner)) == project]


def _hatch(survey: Survey, project: Path) -> list[Path]:
    """Hatch keeps them as `<project's name>/<hash of its path>/<environment>`. The default has the project's name."""
    if path := table(_hatch_environments(survey, project), "default").get("path"):
        return [reached(project, str(path))]
    import platformdirs

    variables = survey.environment
    config = variables.get("HATCH_CONFIG") or platformdirs.user_config_path("hatch", False) / "config.toml"
    folders = table(survey.settings(Path(config)), "dirs")
    data = variables.get("HATCH_DATA_DIR") or folders.get("data") or platformdirs.user_data_path("hatch", False)
    parent = reached(project, os.path.expanduser(str(table(folders, "env").get("virtual") or f"{data}/env/virtual")))
    if parent.is_relative_to(project):  # where it needs no folder for each project
        return [parent / name for name in survey.names_in(parent)]
    mark = _hash(str(project).casefold() if sys.platform in ("win32", "darwin") else str(project))
    for name in survey.names_in(parent):
        if names := survey.names_in(parent / name / mark):
            own = [name] if name in names else [each for each in names if not each.startswith("hatch-")]
            return [parent / name / mark / each for each in own]
    return []


def _hatch_environments(survey: Survey, project: Path) -> dict[str, object]:
    own_file = table(survey.toml(project / "hatch.toml"), "envs")
    return own_file or table(survey.toml(project / "pyproject.toml"), "tool", "hatch", "envs")


def _conda(survey: Survey, project: Path) -> list[Path]:
    """The project's file names it. Conda and mamba list every environment that they make in one file."""
    names = [first_match(survey, project / file, r"""^name:[ \t]*["']?([\w.+-]+)""") for file in CONDA_FILES]
    if not (name := next(filter(None, names), "")):
        return []
    listed = [Path(line) for line in (survey.text(real(Path.home() / ".conda/environments.txt")) or "").splitlines()]
    roots = [*survey.folders_named_by("MAMBA_ROOT_PREFIX"), *(Path.home() / root for root in _CONDA_ROOTS)]
    folders = [*survey.folders_named_by("CONDA_PREFIX"), *listed, *(root / "envs" / name for root in roots)]
    return [folder for folder in folders if folder.name == name and is_environment(survey, folder)][:1]


def _hash(path: str) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(os.fsencode(path)).digest()).decode()[:8]
