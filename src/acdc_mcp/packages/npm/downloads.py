"""Tarballs, by `npm pack`. npm also serves the users of pnpm and Yarn 1, which read the same settings."""

import json
import os
import re
import tarfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from acdc_mcp.packages.installed import Package
from acdc_mcp.packages.manager import NO_REGISTRY, SEMANTIC_VERSION, Claim, Manager
from acdc_mcp.packages.store import MOST_TEXT_BYTES
from acdc_mcp.packages.survey import real, table
from acdc_mcp.sources.failures import SyncError

_SECTIONS = ("dependencies", "devDependencies", "optionalDependencies", "overrides", "resolutions")
_REGISTRY_SETTING = re.compile(r"""(?m)^[ \t]*"?(@[\w.-]+:)?(?:registry"?|npmRegistryServer:)[ \t=]+["']?([^\s"']+)""")
_ELSEWHERE = r"(?!npm:|catalog:|patch:|virtual:)(?:[\w+]+:|git@|\.|[\w.~-]*/|\S+\.tgz)"
"""The start of a requirement that no registry meets: a URL, a path, or GitHub's `user/repository`."""


class Npm(Manager):
    NAME = r"(?:@\w[\w.-]*/)?\w[\w.-]*(?<!\.tgz)(?<!\.tar)(?<!\.tar\.gz)"
    VERSION = SEMANTIC_VERSION + r"(?<!\.tgz)(?<!\.tar)(?<!\.tar\.gz)"

    def claims(self, project: Path) -> Iterator[Claim]:
        name = re.escape(self.name)
        manifest = self.files.json(project / "package.json")
        if any(re.match(_ELSEWHERE, str(table(manifest, each).get(self.name, ""))) for each in _SECTIONS):
            yield Claim(NO_REGISTRY, project / "package.json")
        for file in ("package-lock.json", "npm-shrinkwrap.json", "node_modules/.package-lock.json"):
            lock = self.files.json(project / file)
            entries = table(lock, "packages") or table(lock, "dependencies")
            for path in entries:
                entry = table(entries, path)
                if (entry.get("name") or path.rpartition("node_modules/")[2]) == self.name and "resolved" in entry:
                    yield Claim(self._registry_of(str(entry["resolved"])), project / file)
        for file in ("yarn.lock", "pnpm-lock.yaml"):
            text = self.files.text(project / file) or ""
            for wanted, body in re.findall(rf"""(?m)^ {{0,2}}["']?/?{name}@(.*)\n((?: {{2,}}\S.*\n)*)""", text):
                if re.match(_ELSEWHERE, wanted):
                    yield Claim(NO_REGISTRY, project / file)
                for address in re.findall(r"""(?:resolved |tarball: )["']?([^\s"'},]+)""", body):
                    yield Claim(self._registry_of(address), project / file)
        yield from self._named_in(project / ".npmrc", project / ".yarnrc", project / ".yarnrc.yml")
        yield from self._yarns_own

    def is_public(self, registry: str) -> bool:
        unset: dict[str, str | None] = {name: None for name in os.environ if name.lower().startswith(("npm_", "yarn_"))}
        for kind in ("userconfig", "globalconfig"):
            unset[f"npm_config_{kind}"] = str(self.scratch / f"no-{kind}")
        (self.scratch / "package.json").write_text("{}")
        unset |= {"HOME": str(self.scratch), "YARN_IGNORE_PATH": "1", "npm_config_update_notifier": "false"}
        # Yarn's lock files name the same registry by another host.
        for program in (["npm"], ["yarn", "--no-default-rc"]):
            with suppress(SyncError):
                if self.run([*program, "config", "get", "registry"], unset).strip("\r\n/") == registry.rstrip("/"):
                    return True
        return False

    def known_registries(self) -> list[str]:
        logins = [f"https:{key.rpartition(':')[0]}" for key in self._settings if key.startswith("//")]
        named = [value for key, value in self._settings.items() if key.endswith("registry")]
        return named + logins + [each.registry for each in self._yarns_own]

    def is_directed(self) -> bool:
        return "registry" in self._settings or self._key in self._settings

    def fetch(self, version: str) -> Package:
        self._npm("pack", f"{self.name}@{version}")
        target = self.scratch / "package"
        try:
            with tarfile.open(next(self.scratch.glob("*.tgz"))) as archive:
                members = [each for each in archive if each.isfile()]
                if sum(each.size for each in members) > MOST_TEXT_BYTES:
                    raise SyncError(f"it has over {MOST_TEXT_BYTES >> 30} GB of files")
                for member in members:
                    path = target.joinpath(*member.name.removeprefix("./").split("/")[1:])
                    if Path(os.path.normpath(path)).parent.is_relative_to(target) and (
                        data := archive.extractfile(member)
                    ):
                        path.parent.mkdir(parents=True, exist_ok=True)
                        path.write_bytes(data.read())
        except (tarfile.TarError, EOFError):
            raise SyncError("the registry's archive is damaged") from None
        return replace(self.downloaded(version, target), without=("node_modules",))

    def versions(self, near: str) -> list[str]:
        listed = json.loads(self._npm("view", self.name, "versions", "--json") or "[]")
        return [listed] if isinstance(listed, str) else list(map(str, listed))

    @property
    def _key(self) -> str:
        """The setting that names the registry of this package's scope."""
        return f"{self.name.partition('/')[0]}:registry" if self.name.startswith("@") else "registry"

    @cached_property
    def _settings(self) -> dict[str, str]:
        """npm lists only what somebody has set, and hides passwords."""
        return dict(re.findall(r'(?m)^([^\s;]+) = "?([^"\n]*)', self._npm("config", "list")))

    @cached_property
    def _yarns_own(self) -> list[Claim]:
        """The registries in the user's settings for Yarn, which npm does not read."""
        return list(self._named_in(real(Path.home() / ".yarnrc"), real(Path.home() / ".yarnrc.yml")))

    def _named_in(self, *files: Path) -> Iterator[Claim]:
        for file in files:
            for scope, address in _REGISTRY_SETTING.findall(self.files.text(file) or ""):
                if self._key == f"{scope}registry" or not scope:
                    yield Claim(address, file, is_locked=bool(scope))

    def _registry_of(self, tarball: str) -> str:
        found = re.match(
            rf"(https?://.+?)/(?:download/{re.escape(self.name)}/\d|{re.escape(self.name)}/-/)", unquote(tarball)
        )
        return found[1] if found else NO_REGISTRY

    def _npm(self, *arguments: str) -> str:
        (self.scratch / "package.json").write_text("{}")  # so that npm looks for no project above the scratch folder
        options = ["--ignore-scripts", "--fetch-retries=0", "--no-update-notifier", "--logs-max=0", "--loglevel=error"]
        options += [f"--{key}={self.registry}" for key in {"registry", self._key} if self.registry]
        return self.run(["npm", *arguments, *options, f"--cache={self.scratch / 'cache'}"])
