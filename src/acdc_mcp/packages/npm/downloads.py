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

from acdc_mcp.packages.installed import NO_REGISTRY, PUBLIC, Package
from acdc_mcp.packages.manager import SEMANTIC_VERSION, Manager
from acdc_mcp.packages.npm.locks import ELSEWHERE, LOCKS
from acdc_mcp.packages.registries import Claim, Setup, identity
from acdc_mcp.packages.store import MOST_TEXT_BYTES
from acdc_mcp.packages.survey import real, table
from acdc_mcp.sources.failures import SyncError

_SECTIONS = ("dependencies", "devDependencies", "optionalDependencies", "overrides", "resolutions")
_REGISTRY_SETTING = re.compile(r"""(?m)^[ \t]*"?(@[\w.-]+:)?registry"?[ \t=]+["']?([^\s"']+)""")
_YARN_SERVER = r"""npmRegistryServer["']?: *["']?([^\s"']+)"""


class Npm(Manager):
    NAME = r"(?:@\w[\w.-]*/)?\w[\w.-]*(?<!\.tgz)(?<!\.tar)(?<!\.tar\.gz)"
    VERSION = SEMANTIC_VERSION + r"(?<!\.tgz)(?<!\.tar)(?<!\.tar\.gz)"
    program = "npm"

    def claims(self, project: Path) -> Iterator[Claim]:
        manifest = self.files.json(project / "package.json")
        if any(ELSEWHERE.match(str(table(manifest, each).get(self.name, ""))) for each in _SECTIONS):
            yield Claim(NO_REGISTRY, project / "package.json")
        for file, lock in (LOCKS | {"node_modules/.package-lock.json": LOCKS["package-lock.json"]}).items():
            yield from self.claims_in(project / file, lock.read)
        # pnpm's lock file names no registry, but its record of the install has the default and that of each scope.
        record = self.files.text(file_of_pnpm := project / "node_modules/.modules.yaml") or ""
        used = dict(re.findall(r"""(?m)^ +["']?(default|@[\w.-]+)["']?: ["']?(http[^\s"']+)""", record))
        if address := used.get(self._scope) or used.get("default"):
            yield Claim(address, file_of_pnpm)
        yield from self._named_in(*(project / name for name in (".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml")))
        yield from (each for each in self._users_own if each.is_locked)

    def setup(self) -> Setup:
        default, *extras = [each.registry for each in self._users_own if not each.is_locked] or [PUBLIC]
        named = [value for key, value in self._settings.items() if key.endswith("registry") and "***" not in value]
        logins = [f"https:{key.rpartition(':')[0]}" for key in self._settings if key.startswith("//")]
        return Setup(default, extras, [*(each.registry for each in self._users_own), *named, *logins])

    @cached_property
    def public(self) -> str:
        return self._default_of("npm")

    def is_public(self, registry: str) -> bool:
        """Yarn's lock files name the same registry by another host."""
        return super().is_public(registry) or identity(registry) == self._public_of_yarn

    @cached_property
    def _public_of_yarn(self) -> str:
        with suppress(SyncError):
            return identity(self._default_of("yarn", "--no-default-rc"))
        return ""

    def _default_of(self, *program: str) -> str:
        unset: dict[str, str | None] = {name: None for name in os.environ if name.lower().startswith(("npm_", "yarn_"))}
        for kind in ("userconfig", "globalconfig"):
            unset[f"npm_config_{kind}"] = str(self.scratch / f"no-{kind}")
        (self.scratch / "package.json").write_text("{}")
        unset |= {"HOME": str(self.scratch), "YARN_IGNORE_PATH": "1", "npm_config_update_notifier": "false"}
        return self.run([*program, "config", "get", "registry"], unset).strip()

    def fetch(self, version: str) -> Package:
        self._ask("pack", f"{self.name}@{version}")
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
        listed = json.loads(self._ask("view", self.name, "versions", "--json") or "[]")
        return [listed] if isinstance(listed, str) else list(map(str, listed))

    @property
    def _scope(self) -> str:
        return self.name.partition("/")[0] if self.name.startswith("@") else ""

    @cached_property
    def _settings(self) -> dict[str, str]:
        """npm lists only what somebody has set, and hides passwords."""
        return dict(re.findall(r'(?m)^([^\s;]+) = "?([^"\n]*)', self._npm("config", "list")))

    @cached_property
    def _users_own(self) -> list[Claim]:
        """What the user has set for this package in npm, and then in Yarn, whose settings npm does not read."""
        keys = [key for key in (f"{self._scope}:registry", "registry") if key in self._settings]
        of_npm = [Claim(self._settings[key], Path.home() / ".npmrc", key != "registry") for key in keys]
        return [*of_npm, *self._named_in(real(Path.home() / ".yarnrc"), real(Path.home() / ".yarnrc.yml"))]

    def _named_in(self, *files: Path) -> Iterator[Claim]:
        """A registry for the package's scope is as good as a lock: no manager would ask another."""
        in_scope = rf"""(?m)^( +)["']?{re.escape(self._scope[1:])}["']?:\n(?:\1 .*\n)*?\1 +{_YARN_SERVER}"""
        for file in files:
            text = self.files.text(file) or ""
            for scope, address in _REGISTRY_SETTING.findall(text):
                if scope in ("", f"{self._scope}:"):
                    yield Claim(address, file, is_locked=bool(scope))
            yield from (Claim(address, file, is_locked=False) for address in re.findall(f"(?m)^{_YARN_SERVER}", text))
            yield from (Claim(address, file) for _, address in re.findall(in_scope, text))

    def _ask(self, *arguments: str) -> str:
        """An address that npm would take anyway is not repeated, since it may hold a password."""
        key = f"{self._scope}:registry" if self._scope else "registry"
        is_usual = self.registry == self._settings.get(key, self._settings.get("registry", PUBLIC))
        return self._npm(*arguments) if is_usual else self._npm(*arguments, f"--{key}={self.address}")

    def _npm(self, *arguments: str) -> str:
        (self.scratch / "package.json").write_text("{}")  # so that npm looks for no project above the scratch folder
        options = ["--ignore-scripts", "--fetch-retries=0", "--no-update-notifier", "--logs-max=0", "--loglevel=error"]
        return self.run(["npm", *arguments, *options, f"--cache={self.scratch / 'cache'}"])
