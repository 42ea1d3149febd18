"""The other versions of installed packages that calls have named: from the cache, or downloaded."""

import shlex
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import anyio

from acdc_mcp.errors import UsageError
from acdc_mcp.history.versions import NamedVersions
from acdc_mcp.names import Name, SourceKind
from acdc_mcp.packages.installed import Origin, Package
from acdc_mcp.packages.installs import Installs
from acdc_mcp.packages.projects import ecosystem_of
from acdc_mcp.packages.provenance import provenance_of
from acdc_mcp.packages.store import cached_versions
from acdc_mcp.printable import printable, quoted
from acdc_mcp.settings import Settings
from acdc_mcp.sources.entries import Entry, State
from acdc_mcp.sources.failures import SyncError
from acdc_mcp.sources.git.connection import Progress
from acdc_mcp.sources.scratch import discard, scratch_folder
from acdc_mcp.sync import usage
from acdc_mcp.workers.background import Background
from acdc_mcp.workers.jobs import Job
from acdc_mcp.workers.pool import WorkerPool

if TYPE_CHECKING:
    from acdc_mcp.history.timeline import Waiter
    from acdc_mcp.packages.download import Download

_LONGEST_VERSION = 100


class OtherVersions(NamedVersions):
    def __init__(self, settings: Settings, installs: Installs, background: Background) -> None:
        super().__init__(settings, background)
        self._installs = installs
        self._unheard: dict[Name, Job] = {}
        """Downloads that outlasted their calls. The next call gets the outcome, even if that is a failure."""

    def _is_listed(self, name: Name) -> bool:
        """One that has since been installed is listed among the packages."""
        return all(each.name.version != name.version for each in self.installs_of(name))

    def installs_of(self, package: Name) -> list[Package]:
        """Of any version, those nearest to the top of a project first."""
        return [each for each in self._installs.all if each.name.base == package.base]

    def get(self, package: Name, wanted: str, call: "Waiter", *, is_command: bool) -> Name:
        """Makes that version searchable, and returns its name. Only a command has the user's shell variables."""
        installs, is_same = self.installs_of(package), ecosystem_of(package).is_same_version
        if installed := [each.name for each in installs if is_same(each.name.version, wanted)]:
            return installed[0]
        # What an editable or git install held is not the release of that number.
        only_releases = all(each.origin is Origin.REGISTRY for each in installs)
        if name := self.cached(package, wanted, only_releases=only_releases):
            return name
        name, survey = Name(package.base, wanted, SourceKind.VERSION), self._installs.last_survey
        if (reason := self._obstacle(name)) or not survey or not installs:
            known = ", ".join(sorted(cached_versions(self._installs.store.folder, package))[:20]) or package.version
            raise UsageError(
                f"{package.base} is not installed at {quoted(wanted)}, and {reason or 'cannot be downloaded now'}. "
                f"The cache has: {known}. For any other, add the package's repository to --git-repos-urls."
            )
        command = "" if is_command else self._command(name)
        from acdc_mcp.packages.download import Download

        download = Download(installs, wanted, survey, self.settings.timeout, command, self.settings.package_registry)
        self._finish(name, download, call)
        if found := self.cached(package, wanted):
            return found
        raise UsageError(f"The index of {name} cannot be opened. Run `acdc-mcp prune`, and ask again.")

    def cached(self, package: Name, wanted: str, *, only_releases: bool = False) -> Name | None:
        for version, item in cached_versions(self._installs.store.folder, package).items():
            name = Name(package.base, version, SourceKind.VERSION)
            is_release = provenance_of(item).origin in (Origin.REGISTRY, Origin.DOWNLOAD)
            is_wanted = ecosystem_of(package).is_same_version(version, wanted)
            if is_wanted and (is_release or not only_releases) and self._hold(name, item):
                return name
        return None

    def _hold(self, name: Name, item: Path) -> bool:
        """False if the index is damaged, which is then deleted so that a download can replace it."""
        usage.hold(self.settings, item, str(name))
        if not self.add(Entry(name, State.READY, folders=(item,))):
            discard(item)
            return False
        return True

    def _obstacle(self, name: Name) -> str:
        if not ecosystem_of(name).managers:
            return "only Python, npm, Go, Cargo and Maven packages are downloaded"
        if self.settings.http:
            return "nothing is downloaded over --http"
        if not self.settings.package_downloads:
            return "--package-downloads is false"
        return "that is too long for a version" if len(name.version) > _LONGEST_VERSION else ""

    def _command(self, name: Name) -> str:
        folders = ",".join(map(str, self.settings.workspace))
        places = ["--workspace", folders, "--git-repos-index-dir", str(self.settings.index_dir)]
        return shlex.join(["acdc-mcp", "files", "--repo", str(name), "--max-reply-size", "500", *places])

    def _finish(self, name: Name, download: "Download", call: "Waiter") -> None:
        async def work(progress: Progress) -> None:
            store = self._installs.store
            is_in_project = any(map(store.folder.resolve().is_relative_to, download.survey.roots))
            with scratch_folder(Path(tempfile.gettempdir()) if is_in_project else store.folder) as scratch:
                package = await anyio.to_thread.run_sync(download.into, scratch, abandon_on_cancel=True)
                async with WorkerPool() as workers:
                    (outcome,) = await workers.call("acdc_mcp.packages.store:store_packages", store, [package])
            if isinstance(outcome, SyncError):
                raise outcome
            usage.let_go(self.settings, outcome.item)
            usage.hold(self.settings, outcome.item, str(package.name))  # which names it for `cached_versions`

        who = call.principal
        job = self._unheard.pop(name, None)
        if job is None or (job.ended_at and not job.failure):
            job = self.jobs.start(name, f"Downloading {printable(str(name))}", work, who.name, who.most_fetches)
        if not call.wait(job.pending):
            self._unheard[name] = job
            raise UsageError(f"{job.title} is not finished, and goes on. Ask again shortly.")
        if job.failure:
            raise UsageError(job.problem)
