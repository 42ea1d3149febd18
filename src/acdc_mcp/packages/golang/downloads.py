"""Go modules, by `go mod download`. Neither `go.mod` nor `go.sum` records where a module came from."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from acdc_mcp.packages.golang.go_mod import module_path
from acdc_mcp.packages.golang.installs import escaped, module_cache
from acdc_mcp.packages.installed import PUBLIC, Package
from acdc_mcp.packages.manager import SEMANTIC_VERSION, Manager, RefusalError
from acdc_mcp.packages.registries import Claim, Setup
from acdc_mcp.packages.survey import table

_DIRECT = "direct"
"""Go's word for the repository that the module's path names."""


class Go(Manager):
    NAME = r"[a-z\d][a-z\d-]*(?:\.[a-z\d-]+)+(?:/[\w.~-]+)*"
    VERSION = SEMANTIC_VERSION
    program = "go"

    def claims(self, project: Path) -> Iterator[Claim]:
        """Go keeps the repository of a module that it got directly, which shows even where GOPRIVATE is not set."""
        cache = module_cache(self.files) / "cache"
        record = cache / "download" / escaped(f"{self.name}/@v/{self.package.version}.info")
        origin = table(self.files.json(record), "Origin")
        keys = (f"{origin.get('VCS')}{layout}:{origin.get('URL')}".encode() for layout in ("3", ""))
        if any(self.files.exists(cache / "vcs" / hashlib.sha256(key).hexdigest()) for key in keys):
            yield Claim(_DIRECT, record)

    def setup(self) -> Setup:
        """A GOPROXY that names only the public proxy says nothing of private modules, so it counts as unset."""
        listed, private = self._go("env", "GOPROXY", "GONOPROXY").split("\n")[:2]
        parts, patterns = self.name.split("/"), [each.strip().rstrip("/") for each in private.split(",")]
        if any(fnmatchcase("/".join(parts[: each.count("/") + 1]), each) for each in patterns):
            return Setup(_DIRECT)
        entries = re.findall(r"[^\s,|]+", listed) or [_DIRECT]
        proxies = list(takewhile(lambda each: each not in (_DIRECT, "off"), entries)) or entries[:1]
        return Setup(PUBLIC if self.is_public(proxies[0]) else proxies[0], proxies[1:], [_DIRECT])

    @cached_property
    def public(self) -> str:
        return self._go("env", "GOPROXY", GOENV="off", GOPROXY="").partition(",")[0].strip()

    def fetch(self, version: str) -> Package:
        """Another major version is another module, unless it is from before the repository had a `go.mod`."""
        if (path := module_path(self.name, version)) != self.name:
            with suppress(RefusalError):
                return self._download(path, version)
        return self._download(self.name, version)

    def _download(self, path: str, version: str) -> Package:
        module = json.loads(self._ask("mod", "download", "-json", f"{path}@v{version}"))
        return self.downloaded(module["Version"], Path(module["Dir"]))

    def versions(self, near: str) -> list[str]:
        return self._ask("list", "-m", "-versions", self.name).split()[1:]

    def _ask(self, *arguments: str) -> str:
        """The checksum database would be told the name too."""
        return self._go(*arguments, GOPROXY=self.address, GONOPROXY="none", GONOSUMDB="*")

    def _go(self, *arguments: str, **variables: str) -> str:
        (self.scratch / "go.mod").write_text("module scratch\n")  # so that Go looks for none above the scratch folder
        variables |= {"GOMODCACHE": str(self.scratch / "cache"), "GOFLAGS": "-modcacherw", "GO111MODULE": "on"}
        # Go ignores a go.mod at the top of its folder for temporary files.
        return self.run(["go", *arguments], variables | {"GOTOOLCHAIN": "local", "GOWORK": "off", "TMPDIR": None})
