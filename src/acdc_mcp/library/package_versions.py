"""The versions of a package that any project has had installed, and that are still in the cache."""

from acdc_mcp.errors import UsageError
from acdc_mcp.history.refs import version_order
from acdc_mcp.index.folder import DamagedIndexError
from acdc_mcp.index.generation import open_generation
from acdc_mcp.index.snapshot import Snapshot
from acdc_mcp.library.request import Request
from acdc_mcp.names import Kind, Name
from acdc_mcp.packages.store import cached_versions
from acdc_mcp.printable import quoted


class PackageVersions:
    def __init__(self, request: Request, package: Name) -> None:
        self._base = package.base
        self._cached = cached_versions(request.settings.index_dir / ".packages", package)
        self.installed = {
            name.version: entry.snapshot
            for name, entry in request.catalog().entries.items()
            if name.kind is Kind.PACKAGE and name.base == package.base and entry.snapshot
        }
        every = {*self._cached, *self.installed}
        self.newest_first = sorted(every, key=lambda each: (version_order(each.lstrip("v")), each), reverse=True)

    def resolve(self, wanted: str) -> str:
        if found := [each for each in self.newest_first if each.lstrip("v") == wanted.lstrip("v")]:
            return found[0]
        raise self._missing(f"{self._base} is not in the cache at {quoted(wanted)}")

    def before(self, version: str) -> str:
        if older := self.newest_first[self.newest_first.index(version) + 1 :]:
            return older[0]
        raise self._missing(f"The cache has no version of {self._base} before {version}")

    def snapshot(self, version: str) -> Snapshot:
        if version in self.installed:
            return self.installed[version]
        try:
            if generation := open_generation(self._cached[version]):
                return generation.snapshot
        except DamagedIndexError:
            pass
        raise self._missing(f"The index of {self._base}@{version} is damaged or gone")

    def _missing(self, problem: str) -> UsageError:
        return UsageError(
            f"{problem}. It has: {', '.join(self.newest_first[:20])}. Only versions that a workspace has had installed "
            "are there. For any other, add the package's repository to --git-repos-urls."
        )
