"""Wheels, by pip or uv. A source archive is never taken, since reading its metadata runs its `setup.py`."""

import os
import re
import sys
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import platformdirs

from acdc_mcp.names import Name
from acdc_mcp.packages.installed import Package
from acdc_mcp.packages.manager import NO_REGISTRY, PUBLIC, Claim, Manager, RefusalError
from acdc_mcp.packages.pypi.locks import normalized
from acdc_mcp.packages.survey import Survey, package_name, table, tables
from acdc_mcp.packages.versions import same_version
from acdc_mcp.sources.failures import SyncError
from acdc_mcp.system.disk import remove_tree

_OTHER_PYTHONS = ("3.14", "3.11", "3.8")
"""A wheel for another Python or system holds the same source. Nearly every release has one for some of these."""
_PLATFORMS = [f"--platform={each}_x86_64" for each in ("manylinux2014", "manylinux_2_17", "manylinux_2_28")]
_PIP_FILES = ("*requirements*.txt", "requirements/*.txt", "pip.conf", "*/pip.conf", "*/pip.ini")
_INDEX_OPTION = re.compile(r"^[ \t]*(?:-i|(?:--)?(?:extra-)?index-url)[ =]+(\S+)", re.MULTILINE)


def python_manager(package: Name, files: Survey, scratch: Path, patience: float) -> Manager:
    """The one that the user has set up. If neither is, pip, which can list all versions."""
    managers = [Pip(package, files, scratch, patience), Uv(package, files, scratch, patience)]
    present = [each for each in managers if each.find(each.program)]
    if not present:
        raise SyncError("neither pip nor uv is on PATH, outside the project", "Install one, or add it to PATH.")
    return max(present, key=lambda each: (each.is_directed(), bool(each.known_registries())))


class _Python(Manager):
    NAME = r"[a-z\d][a-z\d-]*"
    VERSION = r"(?:\d+!)?\d+(?:\.\d+)*(?:(?:a|b|rc)\d+)?(?:\.post\d+)?(?:\.dev\d+)?(?:\+[a-z\d]+(?:\.\d+)*)?"

    @property
    @abstractmethod
    def program(self) -> str: ...

    def claims(self, project: Path) -> Iterator[Claim]:
        for file, section in (("uv.lock", "package"), ("poetry.lock", "package"), ("pylock.toml", "packages")):
            for entry in tables(self.files.toml(project / file).get(section)):
                if normalized(str(entry.get("name"))) == self.name:
                    source = table(entry, "source")
                    registry = source.get("registry") or entry.get("index")
                    if file == "poetry.lock":
                        registry = source.get("url") if source.get("type") == "legacy" else not source and PUBLIC
                    if registry or source:
                        yield Claim(str(registry or NO_REGISTRY), project / file)
        tool = table(self.files.toml(project / "pyproject.toml"), "tool")
        for file, uv in (("pyproject.toml", table(tool, "uv")), ("uv.toml", self.files.toml(project / "uv.toml"))):
            yield from (Claim(url, project / file, is_locked=False) for url in _uv_indexes(uv))
        for owner in (table(tool, "poetry"), table(tool, "pdm"), self.files.toml(project / "Pipfile")):
            urls = [str(each["url"]) for each in tables(owner.get("source")) if "url" in each]
            yield from (Claim(url, project, is_locked=False) for url in urls)
        for listed in (file for pattern in _PIP_FILES for file in project.glob(pattern)):
            urls = _INDEX_OPTION.findall(self.files.text(listed) or "")
            yield from (Claim(url, listed, is_locked=False) for url in urls)

    def is_public(self, registry: str) -> bool:
        return registry.rstrip("/") in re.findall(r"default:?\s+<?(https://[^\s)>]+)", self._help())

    def fetch(self, version: str) -> Package:
        target = self.scratch / "package"
        arguments = ["--no-deps", "--only-binary=:all:", f"--target={target}", f"{self.name}=={version}"]
        try:
            self._install(arguments)
        except RefusalError:
            if not self._exists(version):
                raise
            self._install_for_another_python(arguments)
        info = next(target.glob("*.dist-info"))
        remove_tree(target / "bin")  # the launchers that the manager has written
        exact = package_name("pypi", self.name, info.stem.rpartition("-")[2]).version
        files = tuple(sorted(each.name for each in target.iterdir() if each != info and each.name[0] != "."))
        return replace(self.downloaded(exact, target), only=files)

    def _install_for_another_python(self, arguments: list[str]) -> None:
        for python in _OTHER_PYTHONS:
            with suppress(RefusalError):
                return self._install(arguments, python)
        raise SyncError(
            "that version has no wheel, and a package manager would run the code in its source archive",
            "Name a version that has a wheel, or add the package's repository to --git-repos-urls.",
        )

    @abstractmethod
    def _help(self) -> str: ...

    @abstractmethod
    def _install(self, arguments: list[str], python: str = "") -> None: ...

    @abstractmethod
    def _exists(self, version: str) -> bool:
        """Called after an install has failed."""


class Pip(_Python):
    @cached_property
    def program(self) -> str:
        return "pip3" if self.find("pip3") else "pip"

    def known_registries(self) -> list[str]:
        return [url for key, urls in self._settings.items() if key.endswith("index-url") for url in urls.split()]

    def is_directed(self) -> bool:
        """An extra index does not count, since pip would ask the public one as well."""
        return any(key.endswith(".index-url") for key in self._settings)

    def versions(self, near: str) -> list[str]:
        if not self.registry and "install.index-url" in self._settings and ":env:.index-url" not in self._settings:
            self.registry = self._settings["install.index-url"]  # no other command reads that section
        listed = self._pip("index", "versions", "--pre", "--ignore-requires-python", "--retries=1", self.name)
        return "".join(re.findall("Available versions: (.*)", listed)).replace(",", " ").split()

    @cached_property
    def _settings(self) -> dict[str, str]:
        pairs = re.findall(r"(?m)^((?:global|install|:env:)\.[\w-]+)='(.+)'", self._pip("config", "list"))
        return {key: value.replace("\\n", " ") for key, value in pairs}

    def _help(self) -> str:
        variables = {"PIP_CONFIG_FILE": os.devnull, "PIP_INDEX_URL": None, "COLUMNS": "500"}
        return self.run([self.program, "install", "--help"], variables)

    def _install(self, arguments: list[str], python: str = "") -> None:
        other = [f"--python-version={python}", *_PLATFORMS] if python else []
        options = ["--no-compile", "--no-user", "--ignore-requires-python", "--no-cache-dir", "--retries=1"]
        self._pip("install", *options, *other, *arguments)

    def _exists(self, version: str) -> bool:
        return any(same_version(self.package._replace(version=each), version) for each in self.versions(version))

    def _pip(self, *arguments: str) -> str:
        variables: dict[str, str | None] = {"PIP_NO_INPUT": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
        variables |= {"PIP_REQUIRE_VIRTUALENV": "0", "PIP_REQUIRE_HASHES": "0"}
        variables |= {"PIP_CONSTRAINT": os.devnull, "PIP_REQUIREMENT": os.devnull}
        if self.registry:  # an address may hold a password, which a command line would show to every user
            variables |= {"PIP_INDEX_URL": self.registry, "PIP_EXTRA_INDEX_URL": self.registry}
        return self.run([self.program, *arguments], variables)


class Uv(_Python):
    program = "uv"
    _refusal = ""

    def known_registries(self) -> list[str]:
        names = ("UV_INDEX", "UV_EXTRA_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL")
        given = [re.sub(r"^[\w-]+=", "", url) for name in names for url in os.environ.get(name, "").split()]
        return given + _uv_indexes(self._settings)

    def is_directed(self) -> bool:
        """uv asks an extra index first, and no other if that has the name. It does not ask an explicit one."""
        explicit = [each.get("url") for each in tables(self._settings.get("index")) if each.get("explicit")]
        return any(url not in explicit for url in self.known_registries())

    def versions(self, near: str) -> list[str]:
        """uv has no command that lists them, so it is asked for the next one on each side."""
        found = []
        for sign, choice in (("<", "highest"), (">", "lowest")):
            (self.scratch / "wanted.in").write_text(f"{self.name}{sign}{near}")
            with suppress(RefusalError):
                pins = self._uv("compile", "--no-deps", "--only-binary=:all:", f"--resolution={choice}", "wanted.in")
                found += re.findall(r"(?m)^[\w-]+==(\S+)", pins)
        return found

    @cached_property
    def _settings(self) -> dict[str, Any]:
        if os.environ.get("UV_NO_CONFIG"):
            return {}
        usual = platformdirs.user_config_path(roaming=True) if sys.platform == "win32" else Path.home() / ".config"
        folder = Path(os.environ.get("XDG_CONFIG_HOME") or usual)
        return self.files.settings(Path(os.environ.get("UV_CONFIG_FILE") or folder / "uv/uv.toml"))

    def _help(self) -> str:
        return self.run(["uv", "pip", "install", "--help"])

    def _install(self, arguments: list[str], python: str = "") -> None:
        other = [f"--python-version={python}", "--python-platform=x86_64-manylinux_2_28"] if python else []
        try:
            self._uv("install", "--link-mode=copy", *other, *arguments)
        except RefusalError as error:
            self._refusal = error.reason
            raise

    def _exists(self, version: str) -> bool:
        return bool(re.search("wheel|Python", self._refusal))

    def _uv(self, command: str, *arguments: str) -> str:
        (self.scratch / "uv.toml").touch()  # so that uv looks for no project above the scratch folder
        variables: dict[str, str | None] = {"UV_PYTHON_DOWNLOADS": "never", "UV_HTTP_RETRIES": "1"}
        variables |= {"UV_CACHE_DIR": str(self.scratch / "cache"), "UV_CONSTRAINT": None, "UV_OVERRIDE": None}
        if self.registry:
            variables |= {"UV_INDEX": self.registry, "UV_DEFAULT_INDEX": self.registry, "UV_INDEX_URL": None}
            variables["UV_INDEX_STRATEGY"] = "first-index"
        return self.run(["uv", "pip", command, f"--python={sys.executable}", *arguments], variables)


def _uv_indexes(settings: dict[str, Any]) -> list[str]:
    urls = [each.get("url") for each in tables(settings.get("index"))]
    for section in (settings, table(settings, "pip")):
        extra = section.get("extra-index-url")
        urls += [section.get("index-url"), *(extra if isinstance(extra, list) else [])]
    return [str(url) for url in urls if url]
