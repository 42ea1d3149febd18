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

from acdc_mcp.packages.installed import PUBLIC, Package
from acdc_mcp.packages.manager import Manager, RefusalError
from acdc_mcp.packages.pypi import PYPI
from acdc_mcp.packages.pypi.indexes import project_claims, remote, uv_setup
from acdc_mcp.packages.pypi.locks import LOCKS
from acdc_mcp.packages.registries import Claim, Setup
from acdc_mcp.packages.survey import package_name, table, tables, texts
from acdc_mcp.sources.failures import SyncError
from acdc_mcp.system.disk import remove_tree

_OTHER_PYTHONS = ("3.14", "3.11", "3.8")
"""A wheel for another Python or system holds the same source. Nearly every release has one for some of these."""
_PLATFORMS = [f"--platform={each}_x86_64" for each in ("manylinux2014", "manylinux_2_17", "manylinux_2_28")]
_ONLY_WHEELS = ("--no-binary=:none:", "--only-binary=:all:")
_UV_CONNECTION = {
    "http-proxy": "HTTP_PROXY",
    "https-proxy": "HTTPS_PROXY",
    "no-proxy": "NO_PROXY",
    "native-tls": "UV_NATIVE_TLS",
    "system-certs": "UV_SYSTEM_CERTS",
    "keyring-provider": "UV_KEYRING_PROVIDER",
    "allow-insecure-host": "UV_INSECURE_HOST",
    "offline": "UV_OFFLINE",
}
"""The settings by which uv reaches a registry, each with its variable."""
_UV_DROPPED = re.compile("UV_(?:INDEX|.*INDEX_URL|FIND_LINKS|CONFIG_FILE|CONSTRAINT|OVERRIDE|TORCH.*|NO_BINARY.*)")


class _Python(Manager):
    NAME = r"[a-z\d][a-z\d-]*"
    VERSION = r"(?:\d+!)?\d+(?:\.\d+)*(?:(?:a|b|rc)\d+)?(?:\.post\d+)?(?:\.dev\d+)?(?:\+[a-z\d]+(?:\.\d+)*)?"

    def claims(self, project: Path) -> Iterator[Claim]:
        for file, lock in LOCKS.items():
            yield from self.claims_in(project / file, lock.read)
        yield from project_claims(self.files, project, self.name)

    @cached_property
    def public(self) -> str:
        if not (found := re.search(r"default:?\s+<?(https://[^\s)>]+)", self._help())):
            raise SyncError(f"{self.program} does not tell its default index", "Name one in its settings.")
        return found[1]

    def fetch(self, version: str) -> Package:
        target = self.scratch / "package"
        arguments = ["--no-deps", *_ONLY_WHEELS, f"--target={target}", f"{self.name}=={version}"]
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
    program = "pip"

    def find(self, program: str) -> str | None:
        return super().find(f"{program}3") or super().find(program)

    def setup(self) -> Setup:
        """A variable wins over the section `install`, and that over `global`."""
        listed = self.run(["pip", "config", "list"]).replace("\\n", " ")
        pairs = re.findall(r"(?m)^(global|install|:env:)\.([\w-]+)='(.+)'", listed)
        pairs.sort(key=lambda each: ("global", "install", ":env:").index(each[0]))
        settings = {key: value.strip() for _, key, value in pairs}
        extras = settings.get("extra-index-url", "").split() + remote(settings.get("find-links", "").split())
        every = [address for _, key, value in pairs if key.endswith("index-url") for address in value.split()]
        return Setup(settings.get("index-url", PUBLIC), extras, every)

    def versions(self, near: str) -> list[str]:
        listed = self._pip("index", "versions", "--pre", "--ignore-requires-python", "--retries=1", self.name)
        return "".join(re.findall("Available versions: (.*)", listed)).replace(",", " ").split()

    def _help(self) -> str:
        variables = {"PIP_CONFIG_FILE": os.devnull, "PIP_INDEX_URL": None, "COLUMNS": "500"}
        return self.run([self.program, "install", "--help"], variables)

    def _install(self, arguments: list[str], python: str = "") -> None:
        other = [f"--python-version={python}", *_PLATFORMS] if python else []
        options = ["--no-compile", "--no-user", "--ignore-requires-python", "--no-cache-dir", "--retries=1"]
        self._pip("install", *options, *other, *arguments)

    def _exists(self, version: str) -> bool:
        return any(PYPI.is_same_version(each, version) for each in self.versions(version))

    def _pip(self, *arguments: str) -> str:
        variables: dict[str, str | None] = {"PIP_NO_INPUT": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
        variables |= {"PIP_REQUIRE_VIRTUALENV": "0", "PIP_REQUIRE_HASHES": "0"}
        variables |= {"PIP_CONSTRAINT": os.devnull, "PIP_REQUIREMENT": os.devnull}
        # An address may hold a password, which a command line would show to every user. pip ignores an empty variable.
        variables |= {"PIP_INDEX_URL": self.address, "PIP_EXTRA_INDEX_URL": self.address, "PIP_FIND_LINKS": " "}
        return self.run([self.program, *arguments], variables)


class Uv(_Python):
    program = "uv"
    _refusal = ""

    def setup(self) -> Setup:
        """Its variables are read as one more file, which comes first."""
        named = {"UV_DEFAULT_INDEX": True, "UV_INDEX_URL": True, "UV_INDEX": False, "UV_EXTRA_INDEX_URL": False}
        indexes = [
            {"url": re.sub(r"^[\w-]+=", "", url), "default": is_default}
            for name, is_default in named.items()
            for url in os.environ.get(name, "").split()
        ]
        links = os.environ.get("UV_FIND_LINKS", "").replace(",", " ").split()
        return uv_setup([{"index": indexes, "find-links": links}, *self._settings])

    def versions(self, near: str) -> list[str]:
        """uv has no command that lists them, so it is asked for the next one on each side."""
        found = []
        for sign, choice in (("<", "highest"), (">", "lowest")):
            (self.scratch / "wanted.in").write_text(f"{self.name}{sign}{near}")
            with suppress(RefusalError):
                pins = self._uv("compile", "--no-deps", *_ONLY_WHEELS, f"--resolution={choice}", "wanted.in")
                found += re.findall(r"(?m)^[\w-]+==(\S+)", pins)
        return found

    @cached_property
    def _settings(self) -> list[dict[str, Any]]:
        """The user's file, and then the system's."""
        if chosen := os.environ.get("UV_CONFIG_FILE"):
            return [self.files.settings(Path(chosen))]
        usual = platformdirs.user_config_path(roaming=True) if sys.platform == "win32" else Path.home() / ".config"
        folders = [Path(os.environ.get("XDG_CONFIG_HOME") or usual), *self.files.folders_named_by("XDG_CONFIG_DIRS")]
        folders += self.files.folders_named_by("PROGRAMDATA") or [Path("/etc/xdg"), Path("/etc")]
        return [] if os.environ.get("UV_NO_CONFIG") else [self.files.settings(each / "uv/uv.toml") for each in folders]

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
        """uv reads no settings, since no option takes their other indexes away. It gets only those for connecting."""
        variables: dict[str, str | None] = dict.fromkeys(filter(_UV_DROPPED.fullmatch, os.environ))
        for settings in reversed(self._settings):
            for key, value in (settings | table(settings, "pip")).items():
                if key in _UV_CONNECTION and _UV_CONNECTION[key] not in os.environ:
                    separator = "," if key == "no-proxy" else " "
                    variables[_UV_CONNECTION[key]] = separator.join(texts(value)) or str(value)
        variables |= {"UV_NO_CONFIG": "1", "UV_PYTHON_DOWNLOADS": "never", "UV_HTTP_RETRIES": "1"}
        variables |= {"UV_CACHE_DIR": str(self.scratch / "cache"), "UV_DEFAULT_INDEX": self._named_address()}
        return self.run(["uv", "pip", command, f"--python={sys.executable}", *arguments], variables)

    def _named_address(self) -> str:
        """uv finds an index's login by its name."""
        indexes = [each for settings in self._settings for each in tables(settings.get("index")) if "name" in each]
        spellings = f"{os.environ.get('UV_DEFAULT_INDEX', '')} {os.environ.get('UV_INDEX', '')}".split()
        spellings += [f"{each['name']}={each.get('url')}" for each in indexes]
        return next((each for each in spellings if each.partition("=")[2] == self.address), self.address)
