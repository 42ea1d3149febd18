"""Decides which registry may hear a package's name, and gets one version from it."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from acdc_mcp.names import Name
from acdc_mcp.notes.packages import Origin
from acdc_mcp.packages.cargo.downloads import Cargo
from acdc_mcp.packages.golang.downloads import Go
from acdc_mcp.packages.installed import Package
from acdc_mcp.packages.manager import NO_REGISTRY, PUBLIC, Claim, Manager, RefusalError
from acdc_mcp.packages.maven.downloads import Maven
from acdc_mcp.packages.npm.downloads import Npm
from acdc_mcp.packages.pypi.downloads import python_manager
from acdc_mcp.packages.survey import MetadataError, Survey
from acdc_mcp.packages.versions import nearest, same_version
from acdc_mcp.printable import quoted
from acdc_mcp.sources.failures import Cause, SyncError

MANAGERS: dict[str, Callable[[Name, Survey, Path, float], Manager]] = {
    "pkg:pypi": python_manager,
    "pkg:npm": Npm,
    "pkg:golang": Go,
    "pkg:cargo": Cargo,
    "pkg:maven": Maven,
}
_USE_ITS_REPOSITORY = "Add the package's repository to --git-repos-urls, and name a tag of that."


@dataclass(frozen=True)
class Download:
    installs: Sequence[Package]
    """Every install of the package."""
    version: str
    roots: Sequence[Path]
    projects: Sequence[Path]
    patience: float
    command: str
    """What the user can run to get it. It is empty if this process is that command, and so has the user's shell."""

    def into(self, scratch: Path) -> Package:
        """It blocks. The scratch folder must lie outside every project."""
        name = self.installs[0].name
        if any(each.origin not in (Origin.REGISTRY, Origin.REPLACEMENT) for each in self.installs):
            raise _not_from_a_registry()
        files = Survey(self.roots, (), os.environ)
        manager = MANAGERS[name.base.partition("/")[0]](name, files, scratch, self.patience)
        version = self.version.removeprefix("v")
        if not re.fullmatch(manager.NAME, manager.name, re.ASCII):
            raise _not_from_a_registry()
        is_whole = re.fullmatch(manager.VERSION, version, re.ASCII)
        if not is_whole and not re.fullmatch(r"[0-9][0-9.]*", version):
            raise _unknown(version, [])
        try:
            manager.registry = self._registry(manager)
        except (MetadataError, ValueError) as error:
            reason = error if isinstance(error, MetadataError) else "its syntax is broken"
            raise SyncError(f"a file that tells its origin cannot be read: {reason}", "Mend it.") from None
        if not is_whole:  # such as 18, which a manager would take for a range
            raise _unknown(version, _versions(manager, version))
        try:
            return manager.fetch(version)
        except RefusalError:
            listed = _versions(manager, version)
            if listed and not any(same_version(name._replace(version=each), version) for each in listed):
                raise _unknown(version, listed) from None
            raise

    def _registry(self, manager: Manager) -> str:
        """The address to ask, or nothing where the manager is to choose by the user's settings."""
        claims = [claim for project in self.projects for claim in manager.claims(project)]
        if any(claim.registry == NO_REGISTRY for claim in claims):
            raise _not_from_a_registry()
        locked = [claim for claim in claims if claim.is_locked]
        if not locked and manager.is_directed():
            return ""
        for claim in {claim.registry: claim for claim in locked or claims}.values():
            if known := _as_known(claim.registry, manager.known_registries()):
                return known
            if claim.registry != PUBLIC and not manager.is_public(claim.registry):
                raise self._unknown_registry(claim)
        if self.command and not locked:
            raise SyncError(
                "no lock file records its registry, and this server sees no setting of yours that names one, so a "
                "private name might reach a public registry",
                f"Run `{self.command}` in your own shell, and ask again.",
                Cause.UNKNOWN,
            )
        return ""

    def _unknown_registry(self, claim: Claim) -> SyncError:
        host = _split(claim.registry)[0] or "a folder"
        in_shell = f" If only your shell names it, run `{self.command}` there." if self.command else ""
        return SyncError(
            f"{claim.file} names the registry at {host[:100]}, which your own settings do not know",
            f"If you trust it, add it to your package manager's settings in your home folder.{in_shell}",
            Cause.UNKNOWN,
        )


def _as_known(registry: str, known: Sequence[str]) -> str:
    """The address to ask, if the user's settings name its host. Their own spelling of it may hold their login."""
    server, path = _split(registry)
    on_that_server = [each for each in known if server and _split(each)[0] == server]
    for each in on_that_server:
        if _split(each)[1] == path and "***" not in each:  # npm shows a password so
            return each
    return server + path if on_that_server and re.fullmatch(r"[\w./@~+-]*", path, re.ASCII) else ""


def _split(address: str) -> tuple[str, str]:
    """The scheme, host and port without any login, and the path."""
    parts = urlsplit(address)
    host = parts.netloc.rpartition("@")[2].lower()
    return f"{parts.scheme}://{host}" if host else "", parts.path.rstrip("/")


def _versions(manager: Manager, near: str) -> list[str]:
    with suppress(RefusalError):
        return manager.versions(near)
    return []


def _not_from_a_registry() -> SyncError:
    reason = "it was installed from git, a path or an archive, so a registry's package of that name may be another"
    return SyncError(reason, _USE_ITS_REPOSITORY)


def _unknown(version: str, listed: Sequence[str]) -> SyncError:
    if near := nearest(version, listed):
        return SyncError(f"the registry has no version {quoted(version)}", f"The nearest are: {', '.join(near)}.")
    return SyncError(f"{quoted(version)} is not a whole version", "Name one exactly, such as 3.0.0.")
