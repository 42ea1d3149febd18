"""Crates, by `cargo info`, which unpacks one crate and neither builds it nor asks for its dependencies."""

import json
import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from acdc_mcp.packages.installed import Package
from acdc_mcp.packages.manager import NO_REGISTRY, SEMANTIC_VERSION, Claim, Manager, RefusalError
from acdc_mcp.packages.survey import table, tables

_MANIFEST = (
    '[package]\nname = "scratch"\nversion = "0.0.0"\n[lib]\npath = "x"\n[dependencies]\nany = "1"\n[workspace]\n'
)


class Cargo(Manager):
    NAME = r"\w[\w-]*"
    VERSION = SEMANTIC_VERSION

    def claims(self, project: Path) -> Iterator[Claim]:
        for entry in tables(self.files.toml(project / "Cargo.lock").get("package")):
            if entry.get("name") == self.name and (source := str(entry.get("source", ""))):
                registry = NO_REGISTRY if source.startswith("git+") else source.removeprefix("registry+")
                yield Claim(registry, project / "Cargo.lock")

    def is_public(self, registry: str) -> bool:
        (manifest := self.scratch / "Cargo.toml").write_text(_MANIFEST)
        about = self._cargo("metadata", "--no-deps", "--offline", "--format-version=1", f"--manifest-path={manifest}")
        return bool(json.loads(about)["packages"][0]["dependencies"][0]["source"] == f"registry+{registry}")

    def known_registries(self) -> list[str]:
        return list(self._registries)

    def is_directed(self) -> bool:
        return False  # a crate is known only from a lock file, and that always records its origin

    def fetch(self, version: str) -> Package:
        if not self.registry:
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
        home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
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
