"""Where a Python project's environments are."""

import base64
import hashlib
import os
from pathlib import Path

import platformdirs

from acdc_mcp.packages.ecosystems.survey import Survey, reached, real, table

_USUAL_NAMES = (".venv", "venv")
_OTHER_NAMES = ("env", ".env", ".virtualenv")


def environments_of(survey: Survey, project: Path) -> list[Path]:
    for names in (_USUAL_NAMES, _OTHER_NAMES):
        if found := [project / name for name in names if is_environment(survey, project / name)]:
            return found
    return _poetry_environments(survey, project) if survey.exists(project / "poetry.lock") else []


def active_environments(survey: Survey) -> list[Path]:
    active = survey.environment.get("VIRTUAL_ENV", "")
    return [Path(active)] if os.path.isabs(active) else []


def is_environment(survey: Survey, folder: Path) -> bool:
    return survey.exists(folder / "pyvenv.cfg") or survey.exists(folder / "conda-meta")


def site_folders(survey: Survey, environment: Path) -> list[Path]:
    """The environment itself may be a link, but its `site-packages` must be inside it."""
    environment = real(environment)
    candidates = [environment / "Lib/site-packages"]
    for library in (environment / "lib", environment / "lib64"):
        names = survey.names_in(library)
        candidates += [library / name / "site-packages" for name in names if name.startswith(("python", "pypy"))]
    folders = dict.fromkeys(real(folder) for folder in candidates if survey.exists(folder))
    return [folder for folder in folders if folder.is_relative_to(environment)]


def _poetry_environments(survey: Survey, project: Path) -> list[Path]:
    """Poetry keeps them in its cache, as `<name>-<hash of the project's path>-py<version>`."""
    parent = _poetry_folder(survey, project)
    digest = hashlib.sha256(os.fsencode(os.path.normcase(real(project)))).digest()
    mark = f"-{base64.urlsafe_b64encode(digest).decode()[:8]}-py"
    names = [name for name in survey.names_in(parent) if mark in name]
    chosen = survey.toml(parent / "envs.toml")  # by `poetry env use`
    in_use = {f"{base}-py{table(chosen, base).get('minor')}" for base in chosen}
    names = [name for name in names if name in in_use] or names
    return [parent / name for name in names if is_environment(survey, parent / name)]


def _poetry_folder(survey: Survey, project: Path) -> Path:
    variables = survey.environment
    config = variables.get("POETRY_CONFIG_DIR") or platformdirs.user_config_path("pypoetry", False, roaming=True)
    files = [survey.toml(project / "poetry.toml"), survey.settings(Path(config, "config.toml"))]
    caches = [variables.get("POETRY_CACHE_DIR"), *(file.get("cache-dir") for file in files)]
    cache = str(next(filter(None, caches), platformdirs.user_cache_path("pypoetry", False)))
    paths = [variables.get("POETRY_VIRTUALENVS_PATH"), *(table(file, "virtualenvs").get("path") for file in files)]
    path = str(next(filter(None, paths), "{cache-dir}/virtualenvs"))
    return reached(project, os.path.expanduser(path.replace("{cache-dir}", cache)))
