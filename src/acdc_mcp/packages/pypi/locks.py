"""What a Python project's lock file says must be installed. Packages that only some systems or extras need are left
out, since their absence is no fault."""

import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from acdc_mcp.packages.pypi.environments import CONDA_FILES, making_command
from acdc_mcp.packages.survey import Survey, table, tables, texts

Pins = list[tuple[str, str]]
"""Names and versions."""
_REQUIREMENT = re.compile(r"[ \t]*([A-Za-z0-9][\w.-]*)[ \t]*(?:$|[\[(<>=!~@;#])")
_PIN = re.compile(r"^([\w.-]+)(?:\[[^]\n]*\])?[ \t]*===?[ \t]*([\w.!+-]+)[ \t]*(?:$|[#\\]|--hash)", re.MULTILINE)


def normalized(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def declared_names(survey: Survey, project: Path) -> tuple[set[str], set[str]]:
    """The packages that the project itself asks for: those that it always needs, and the others."""
    manifest = survey.toml(project / "pyproject.toml")
    lines = (survey.text(project / "requirements.txt") or "").split("\n")
    poetry, pipfile = table(manifest, "tool", "poetry"), survey.toml(project / "Pipfile")
    groups = [*table(manifest, "project", "optional-dependencies").values()]
    groups += [*table(manifest, "dependency-groups").values(), [*table(poetry, "dependencies")]]
    groups += [[*table(poetry, "group", name, "dependencies")] for name in table(poetry, "group")]
    groups += [[*table(pipfile, "packages"), *table(pipfile, "dev-packages")]]
    for pixi in (survey.toml(project / "pixi.toml"), table(manifest, "tool", "pixi")):
        groups += [[*table(pixi, "dependencies"), *table(pixi, "pypi-dependencies")]]
    groups += [re.findall(r"^ *- *(.+)", survey.text(project / file) or "", re.MULTILINE) for file in CONDA_FILES]
    main = texts(table(manifest, "project").get("dependencies")) + lines
    others = [text for group in groups for text in texts(group)]
    return _names_in([text for text in main if ";" not in text]), _names_in(main + others)


def _names_in(requirements: list[str]) -> set[str]:
    return {normalized(match[1]) for text in requirements if (match := _REQUIREMENT.match(text))}


def check_lock(survey: Survey, project: Path, installed: Collection[tuple[str, str]], required: set[str]) -> None:
    """Where no lock file pins anything, the names that the project requires must at least be there."""
    present = {(name, _plain(version)) for name, version in installed}
    manifest, pins = project / "pyproject.toml", []
    for file, (read, command) in LOCKS.items():
        if survey.exists(lock := project / file):
            with survey.reading(lock, command):
                pins = [(normalized(name), version) for name, version in read(survey, lock)]
                missing = [f"{name} {version}" for name, version in pins if (name, _plain(version)) not in present]
                survey.lacks_locked(lock, missing, command)
            manifest = lock
            break
    else:
        command = making_command(survey, project) or "pip install ."
    if not pins:
        survey.lacks_locked(manifest, required - {name for name, _ in installed}, command)


def _plain(version: str) -> str:
    """`2.1.0+cpu` is what a pin of `2.1` may install."""
    return re.sub(r"(?:\.0)+$", "", version[:128].lower().partition("+")[0])


def _pins(packages: list[dict[str, Any]]) -> Pins:
    return [(str(each.get("name")), str(each["version"])) for each in packages if "version" in each]


def _uv(survey: Survey, lock: Path) -> Pins:
    """Conditions stand on the edges between packages, so this follows those that have none from the project."""
    packages = tables(survey.toml(lock).get("package"))
    by_name: dict[str, list[dict[str, Any]]] = {}
    for package in packages:
        by_name.setdefault(str(package.get("name")), []).append(package)
    waiting = [each for each in packages if "." in table(each, "source").values()]
    needed: dict[int, dict[str, Any]] = {}
    while waiting:
        package = waiting.pop()
        for edge in tables(package.get("dependencies")) + tables(table(package, "dev-dependencies").get("dev")):
            targets = by_name.get(str(edge.get("name")), [])
            if "marker" not in edge and len(targets) == 1 and id(targets[0]) not in needed:
                needed[id(targets[0])] = targets[0]
                waiting.append(targets[0])
    return _pins([each for each in needed.values() if "virtual" not in table(each, "source")])


def _poetry(survey: Survey, lock: Path) -> Pins:
    packages = tables(survey.toml(lock).get("package"))
    return _pins([each for each in packages if not each.get("optional") and "markers" not in each])


def _pylock(survey: Survey, lock: Path) -> Pins:
    return _pins([each for each in tables(survey.toml(lock).get("packages")) if "marker" not in each])


def _pdm(survey: Survey, lock: Path) -> Pins:
    packages = tables(survey.toml(lock).get("package"))
    return _pins([each for each in packages if "marker" not in each and "default" in texts(each.get("groups"))])


def _pipenv(survey: Survey, lock: Path) -> Pins:
    """Its markers nearly all say no more than which versions of Python a package supports."""
    packages = table(survey.json(lock), "default")
    versions = {name: table(packages, name).get("version") for name in packages}
    needed = [
        name for name in packages if not re.search("platform|os_name|<", str(table(packages, name).get("markers")))
    ]
    return [(name, str(versions[name]).lstrip("=")) for name in needed if versions[name]]


def _requirements(survey: Survey, lock: Path) -> Pins:
    return _PIN.findall(survey.text(lock) or "")


LOCKS: dict[str, tuple[Callable[[Survey, Path], Pins], str]] = {
    "uv.lock": (_uv, "uv sync"),
    "poetry.lock": (_poetry, "poetry install"),
    "pdm.lock": (_pdm, "pdm install"),
    "Pipfile.lock": (_pipenv, "pipenv sync"),
    "pylock.toml": (_pylock, "uv pip sync pylock.toml"),
    "requirements.txt": (_requirements, "pip install -r requirements.txt"),
}
"""A project's first one counts."""
