"""What a Python project's lock file says must be installed."""

import json
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from acdc_mcp.packages.installed import NO_REGISTRY, PUBLIC, Locked, LockFile
from acdc_mcp.packages.pypi.environments import making_command
from acdc_mcp.packages.survey import Survey, parse_toml, table, tables, texts

_PIN = re.compile(r"^([\w.-]+)(?:\[[^]\n]*\])?[ \t]*===?[ \t]*([\w.!+-]+)[ \t]*(?:$|[#\\]|--hash|(;))", re.MULTILINE)


def normalized(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def version_order(version: str) -> tuple[bool, Any]:
    """What is no valid version comes first."""
    from packaging.version import InvalidVersion, Version

    try:
        return True, Version(version)
    except InvalidVersion:
        return False, version


def check_lock(survey: Survey, project: Path, installed: Collection[tuple[str, str]], required: set[str]) -> None:
    """Where no lock file pins anything, the names that the project requires must at least be there."""
    present = {(name, _plain(version)) for name, version in installed}
    manifest, pins = project / "pyproject.toml", []
    for file, (read, command) in LOCKS.items():
        if survey.exists(lock := project / file):
            with survey.reading(lock, command):
                pins = [(each.name, each.version) for each in read(survey.text(lock) or "") if each.is_needed]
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


def _locked(entry: dict[str, Any], registry: object = "", *, is_needed: bool) -> Locked:
    version = str(entry.get("version", ""))
    return Locked(normalized(str(entry.get("name"))), version, str(registry or ""), is_needed and bool(version))


def _uv(text: str) -> Iterator[Locked]:
    """Conditions stand on the edges between packages, so this follows those that have none from the project."""
    packages = tables(parse_toml(text).get("package"))
    by_name: dict[str, list[dict[str, Any]]] = {}
    for package in packages:
        by_name.setdefault(str(package.get("name")), []).append(package)
    waiting = [each for each in packages if "." in table(each, "source").values()]
    needed: set[int] = set()
    while waiting:
        package = waiting.pop()
        for edge in tables(package.get("dependencies")) + tables(table(package, "dev-dependencies").get("dev")):
            targets = by_name.get(str(edge.get("name")), [])
            if "marker" not in edge and len(targets) == 1 and id(targets[0]) not in needed:
                needed.add(id(targets[0]))
                waiting.append(targets[0])
    for package in packages:
        source = table(package, "source")
        registry = source.get("registry", NO_REGISTRY) if source else ""
        yield _locked(package, registry, is_needed=id(package) in needed and "virtual" not in source)


def _poetry(text: str) -> Iterator[Locked]:
    for package in tables(parse_toml(text).get("package")):
        registry = PUBLIC
        if source := table(package, "source"):
            registry = source.get("url", "") if source.get("type") == "legacy" else NO_REGISTRY
        yield _locked(package, registry, is_needed=not package.get("optional") and "markers" not in package)


def _pylock(text: str) -> Iterator[Locked]:
    for package in tables(parse_toml(text).get("packages")):
        yield _locked(package, package.get("index"), is_needed="marker" not in package)


def _pdm(text: str) -> Iterator[Locked]:
    for package in tables(parse_toml(text).get("package")):
        yield _locked(package, is_needed="marker" not in package and "default" in texts(package.get("groups")))


def _pipenv(text: str) -> Iterator[Locked]:
    """Its markers nearly all say no more than which versions of Python a package supports."""
    content = json.loads(text)
    sources = {str(each.get("name")): each.get("url") for each in tables(table(content, "_meta").get("sources"))}
    for group in ("default", "develop"):
        for name in table(content, group):
            entry = table(content, group, name)
            is_needed = group == "default" and not re.search("platform|os_name|<", str(entry.get("markers")))
            pin = {"name": name, "version": str(entry.get("version", "")).lstrip("=")}
            yield _locked(pin, sources.get(str(entry.get("index"))), is_needed=is_needed)


def _requirements(text: str) -> Iterator[Locked]:
    for name, version, marker in _PIN.findall(text):
        yield Locked(normalized(name), version, is_needed=not marker)


LOCKS = {
    "uv.lock": LockFile(_uv, "uv sync"),
    "poetry.lock": LockFile(_poetry, "poetry install"),
    "pdm.lock": LockFile(_pdm, "pdm install"),
    "Pipfile.lock": LockFile(_pipenv, "pipenv sync"),
    "pylock.toml": LockFile(_pylock, "uv pip sync pylock.toml"),
    "requirements.txt": LockFile(_requirements, "pip install -r requirements.txt"),
}
"""A project's first one counts."""
