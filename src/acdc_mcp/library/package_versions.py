"""One call's way to the versions of a package: those that are installed, those in the cache, and any other."""

import re

from acdc_mcp.errors import UsageError
from acdc_mcp.index.snapshot import Snapshot
from acdc_mcp.library.request import Request
from acdc_mcp.names import Name, SourceKind
from acdc_mcp.packages.installed import Origin, Package
from acdc_mcp.packages.projects import ecosystem_of
from acdc_mcp.packages.provenance import provenance_of, requirements_in
from acdc_mcp.packages.store import cached_versions
from acdc_mcp.printable import quoted
from acdc_mcp.records import Record


class PackageVersion(Record):
    name: Name
    """Its key in `request.catalog().entries`, where it has a snapshot."""
    requirements: list[str] | None
    """What it requires, in its ecosystem's own words. None if that is unknown."""


class Upgrade(Record):
    old: PackageVersion
    new: PackageVersion
    is_made: bool
    """Whether the new version is the installed one, and the old one the version that it replaced."""


def split_wanted(wanted: str) -> tuple[str, str]:
    """The name and the version in `werkzeug@3.0.0`, `werkzeug==3.0.0` or `@acme/ui 2.0.0`."""
    wanted = re.sub(r"\s*==\s*|\s+(?=v?\d)", "@", wanted.strip(), count=1)
    if not (found := re.fullmatch(r"(.+?)(?<![/=:])@(.*[^@])@*", wanted)):
        raise UsageError(f"Name a package and its new version, such as werkzeug@3.0.0, and not {quoted(wanted)}.")
    return found[1], found[2]


def upgrade_of(request: Request, wanted: str) -> Upgrade:
    """The two sides of replacing an installed package by `wanted`, such as `werkzeug@3.0.0`. It may download."""
    wanted = "@".join(split_wanted(wanted))
    try:
        new = request.package(wanted).name
    except UsageError:
        if not (renamed := _as_installed_module(request, wanted)):
            raise
        new = request.package(renamed).name
    versions = PackageVersions(request, new)
    others = [each for each in versions.installed if each != new.version]
    # Of several installs, the first is the nearest to the project. Another one does not make the upgrade a past one.
    is_made = next(iter(versions.installed), "") == new.version or not others
    old = versions.replaced() if is_made else others[0]
    if old is None:
        raise UsageError(
            f"{new} is installed already, and the cache holds no version that was installed before it. "
            "compare_versions with that version as `base` shows what changed."
        )
    return Upgrade(versions.version(old), versions.version(new.version), is_made)


def _as_installed_module(request: Request, wanted: str) -> str:
    """A Go module's next major version has a new path. Here it counts as a version of the installed module."""
    path, _, version = wanted.rpartition("@")
    others = []
    for name in request.catalog().entries:
        name_at = ecosystem_of(name).name_at
        if name.is_package and f"/{name_at(name.package, '')}".endswith(f"/{name_at(path, '')}"):
            others.append(name.base)
    is_installed = any(each.endswith(path) for each in others)
    return f"={others[0]}@{version}" if others and not is_installed else ""


class PackageVersions:
    def __init__(self, request: Request, package: Name) -> None:
        self._request, self._package = request, package
        self._installs = request.installs_of(package)
        self.installed = list(dict.fromkeys(each.name.version for each in self._installs))
        self._cached = cached_versions(request.settings.index_dir / ".packages", package)
        self._names: dict[str, Name] = {}

    @property
    def newest_first(self) -> list[str]:
        every = {*self._cached, *self.installed}
        return sorted(every, key=lambda each: (ecosystem_of(self._package).version_order(each), each), reverse=True)

    def resolve(self, wanted: str) -> str:
        """The version as the package spells it. It is searchable afterwards."""
        name = self._names.get(wanted) or self._request.one(f"={self._package.base}@{wanted}")[0].name
        self._names[name.version] = name
        self._cached = cached_versions(self._request.settings.index_dir / ".packages", self._package)
        return name.version

    def before(self, version: str) -> str:
        """What to compare it with: the installed version, or if it is that, the next older one in the cache."""
        if version not in self.installed:
            return self.installed[0]
        if older := self.newest_first[self.newest_first.index(version) + 1 :]:
            return older[0]
        raise UsageError(f"The cache has no version of {self._package.base} before {version}. Name one as `base`.")

    def replaced(self) -> str | None:
        """The version that was last seen installed, and is so no longer."""
        known = {each: provenance_of(item) for each, item in self._cached.items() if each not in self.installed}
        former = [each for each in self.newest_first if each in known and known[each].origin is not Origin.DOWNLOAD]
        return max(former, key=lambda each: known[each].seen_at, default=None)

    def snapshot(self, version: str) -> Snapshot:
        name = self._names[self.resolve(version)]
        snapshot = self._request.catalog().entries[name].snapshot
        assert snapshot
        return snapshot

    def version(self, version: str) -> PackageVersion:
        name = self._names[self.resolve(version)]
        if name.kind is SourceKind.PACKAGE:
            return PackageVersion(name, next(requirements_in(each) for each in self._installs if each.name == name))
        item = self._cached[name.version]
        saved = provenance_of(item).requirements
        return PackageVersion(name, requirements_in(Package(name, item)) if saved is None else saved)
