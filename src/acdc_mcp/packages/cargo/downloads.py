"""Crates, by `cargo info`, which unpacks one crate and neither builds it nor asks for its dependencies."""

import json
import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from acdc_mcp.packages.cargo.installs import cargo_home, configs
from acdc_mcp.packages.cargo.locks import read_lock
from acdc_mcp.packages.installed import NO_REGISTRY, PUBLIC, Package
from acdc_mcp.packages.manager import SEMANTIC_VERSION, Manager, RefusalError
from acdc_mcp.packages.registries import Claim, Setup
from acdc_mcp.packages.survey import table, texts

_MANIFEST = (
    '[package]\nname = "scratch"\nversion = "0.0.0"\n[lib]\npath = "x"\n[dependencies]\nany = "1"\n[workspace]\n'
)


class Cargo(Manager):
    NAME = r"\w[\w-]*"
    VERSION = SEMANTIC_VERSION
    program = "cargo"

    def claims(self, project: Path) -> Iterator[Claim]:
        """A lock file names the source that a crate was asked of, even where the settings put another in its place."""
        settings = [each for _, each in configs(self.files, project)][::-1]
        sources = {name: table(each, "source", name) for each in settings for name in table(each, "source")}
        addresses: dict[str, object] = {name: address for address, name in self._registries.items()}
        for named in (table(each, "registries") for each in settings):
            addresses |= {name: table(named, name)["index"] for name in named if "index" in table(named, name)}
        addresses |= {name: source.get("registry") for name, source in sources.items()}
        for claim in self.claims_in(project / "Cargo.lock", read_lock):
            name = next((name for name in sources if addresses[name] == claim.registry), "")
            first = name = "crates-io" if self.is_public(claim.registry) else name
            for _ in sources:  # a replacement may be replaced in turn
                name = str(table(sources, name).get("replace-with", name))
            is_replaced = name != first and "directory" not in table(sources, name)
            yield Claim(str(addresses.get(name) or NO_REGISTRY), project / ".cargo") if is_replaced else claim

    def setup(self) -> Setup:
        sources = [table(self.files.settings(file), "source") for file in self._settings_files]
        mirrors = [table(each, name).get("registry") for each in sources for name in each]
        return Setup(others=[*self._registries, *texts(mirrors)])

    @cached_property
    def public(self) -> str:
        (manifest := self.scratch / "Cargo.toml").write_text(_MANIFEST)
        about = self._cargo("metadata", "--no-deps", "--offline", "--format-version=1", f"--manifest-path={manifest}")
        return str(json.loads(about)["packages"][0]["dependencies"][0]["source"]).removeprefix("registry+")

    def fetch(self, version: str) -> Package:
        if self.registry == PUBLIC:
            choice = "--registry=crates-io"  # Cargo's own name for its default, to which the user's mirror applies
        elif name := self._registries.get(self.registry):
            choice = f"--registry={name}"
        else:
            choice = f"--index={self.registry}"
        self._cargo("info", choice, f"{self.name}@{version}")
        for folder in self.scratch.glob("cargo/registry/src/*/*"):
            return self.downloaded(folder.name[len(self.name) + 1 :], folder)
        raise RefusalError("cargo downloaded nothing, since its settings replace the registry by a folder")

    def versions(self, near: str) -> list[str]:
        """From the registry's answer, which Cargo kept when it failed to find the version."""
        answers = (
            file.read_bytes()
            for file in self.scratch.glob(f"cargo/registry/index/*/.cache/**/{self.name.lower()}")
            if file.is_file()
        )
        return re.findall(r'"vers": ?"([^"]+)"', b"".join(answers).decode(errors="replace"))

    @cached_property
    def _settings_files(self) -> list[Path]:
        home = cargo_home(self.files)
        files = (home / name for name in ("config.toml", "config", "credentials.toml", "credentials"))
        return [file for file in files if file.is_file()]

    @cached_property
    def _registries(self) -> dict[str, str]:
        """Their names by their addresses."""
        found: dict[str, str] = {}
        for file in self._settings_files:
            named = table(self.files.settings(file), "registries")
            found |= {str(table(named, name).get("index")): name for name in named}
        for variable, address in os.environ.items():
            if match := re.fullmatch(r"CARGO_REGISTRIES_(\w+)_INDEX", variable):
                found[address] = match[1].lower().replace("_", "-")
        return found

    def _cargo(self, *arguments: str) -> str:
        """It runs at the top of the disk, since Cargo and rustup obey files in every folder above them."""
        settings = [f"--config={file}" for file in self._settings_files]
        variables = {"CARGO_HOME": str(self.scratch / "cargo"), "RUSTUP_AUTO_INSTALL": "0", "CARGO_NET_RETRY": "0"}
        return self.run(["cargo", *settings, *arguments], variables, cwd=os.sep)
