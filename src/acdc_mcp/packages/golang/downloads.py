"""Go modules, by `go mod download`. Neither `go.mod` nor `go.sum` records where a module came from."""

import json
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from acdc_mcp.packages.installed import Package
from acdc_mcp.packages.manager import SEMANTIC_VERSION, Manager, RefusalError
from acdc_mcp.packages.versions import module_path


class Go(Manager):
    NAME = r"[a-z\d][a-z\d-]*(?:\.[a-z\d-]+)+(?:/[\w.~-]+)*"
    VERSION = SEMANTIC_VERSION

    def is_directed(self) -> bool:
        return self._is_private or self._go("env", "GOPROXY") != self._go("env", "GOPROXY", GOENV="off", GOPROXY="")

    def fetch(self, version: str) -> Package:
        """Another major version is another module, unless it is from before the repository had a `go.mod`."""
        if (path := module_path(self.name, version)) != self.name:
            with suppress(RefusalError):
                return self._download(path, version)
        return self._download(self.name, version)

    def _download(self, path: str, version: str) -> Package:
        # The public checksum database would be told the name, if the user's GOPRIVATE has not reached this process.
        privacy = {"GONOSUMDB": "*", "GONOPROXY": path} if self._is_private else {"GONOSUMDB": "*"}
        module = json.loads(self._go("mod", "download", "-json", f"{path}@v{version}", **privacy))
        return self.downloaded(module["Version"], Path(module["Dir"]))

    def versions(self, near: str) -> list[str]:
        return self._go("list", "-m", "-versions", self.name, GONOSUMDB="*").split()[1:]

    @cached_property
    def _is_private(self) -> bool:
        parts = self.name.split("/")
        patterns = [each.strip().rstrip("/") for each in self._go("env", "GONOPROXY").split(",")]
        return any(fnmatchcase("/".join(parts[: each.count("/") + 1]), each) for each in patterns)

    def _go(self, *arguments: str, **variables: str) -> str:
        (self.scratch / "go.mod").write_text("module scratch\n")  # so that Go looks for none above the scratch folder
        variables |= {"GOMODCACHE": str(self.scratch / "cache"), "GOFLAGS": "-modcacherw", "GO111MODULE": "on"}
        # Go ignores a go.mod at the top of its folder for temporary files.
        return self.run(["go", *arguments], variables | {"GOTOOLCHAIN": "local", "GOWORK": "off", "TMPDIR": None})
