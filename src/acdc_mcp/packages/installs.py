"""Follows the installs that a survey finds: which have an index, and which have changed since it was made."""

import os
import random
import threading
from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import field
from functools import cache
from pathlib import Path

from acdc_mcp.index.folder import DamagedIndexError
from acdc_mcp.index.generation import Generation, open_generation
from acdc_mcp.index.segment import Segment
from acdc_mcp.packages.installed import Layout, Package
from acdc_mcp.packages.projects import discover
from acdc_mcp.packages.store import PackageStore, Stored
from acdc_mcp.packages.survey import Survey
from acdc_mcp.records import Record
from acdc_mcp.settings import Settings
from acdc_mcp.sources.failures import SyncError
from acdc_mcp.sources.scratch import discard
from acdc_mcp.sync import usage
from acdc_mcp.workers.back_off import BackOff

_BATCH_BYTES = 2 << 20
_PACKAGE_WEIGHT = 50_000
"""What a package costs to index beside its text, in bytes."""
_FIRST_RETRY, _LAST_RETRY = 5, 600

ManifestPaths = Mapping[Path, frozenset[str]]
"""For each workspace's folder, the paths in it that mark a project."""


class Install(Record, eq=False, frozen=False):
    """It is fresh when its index was made from files with the stamp that they have now. Nothing else decides that:
    a survey, a file event and the sweep are only occasions to take the stamp again."""

    package: Package
    stamp: str = ""
    """Of its files at the last look."""
    indexed_stamp: str | None = None
    is_settled: bool = True
    """False while the stamp may be behind the files, so that the next look takes it again."""
    size: int = 0
    folders: tuple[str, ...] = ()
    item: Path | None = None
    """Its index, which goes on serving after a change until the next one is ready."""
    is_with_worker: bool = False
    failure: SyncError | None = None
    back_off: BackOff = field(default_factory=lambda: BackOff(_FIRST_RETRY, _LAST_RETRY))
    was_damaged: bool = False

    @property
    def is_due(self) -> bool:
        return self.stamp != self.indexed_stamp


class Installs:
    """Its methods block, and may be called from any thread."""

    def __init__(self, settings: Settings) -> None:
        self.store = PackageStore(settings.index_dir / ".packages", settings.max_file_size)
        self.lock = threading.RLock()
        self.all: dict[Package, Install] = {}
        self.indexes: dict[Path, Generation] = {}
        self.changes = 0
        """Counts the changes to anything here."""
        self._settings = settings
        self._manifests: ManifestPaths = {}
        self.last_survey: Survey | None = None
        self._unswept: list[Install] = []

    def is_outdated(self) -> bool:
        return self.last_survey is None or self.last_survey.is_outdated()

    def reset(self) -> None:
        """Forgets the work that was under way when something unforeseen ended it."""
        self.last_survey = None
        for install in self.all.values():
            install.is_with_worker = False

    def survey(self, manifests: ManifestPaths) -> None:
        """Finds what is installed, and looks at all of it."""
        with self.lock:
            self._manifests = manifests
            self._discover()
            self._check(list(self.all.values()))

    def next_to_sweep(self) -> Install | None:
        """Each in turn, and None between two rounds."""
        if self._unswept:
            return self._unswept.pop()
        self._unswept = list(self.all.values())
        return None

    def check(self, installs: Set[Install]) -> bool:
        """Looks at these, and at those that were changing at the last look. True if any has changed."""
        with self.lock:
            current = [each for each in self.all.values() if each in installs or not each.is_settled]
            if has_changed := self._check(current):
                self._survey_again()  # a changed file may be the one that gives its name or version
            return has_changed

    def check_indexes(self) -> None:
        """Lets go of the indexes that are damaged, so that they are built again."""
        with self.lock:
            damaged = {item for item, index in self.indexes.items() if any(map(Segment.is_damaged, index.segments))}
            self._check([install for install in self.all.values() if install.item in damaged])

    def _survey_again(self) -> None:
        """Looks only at the installs that are new."""
        self._discover()
        self._check([each for each in self.all.values() if not each.stamp])

    def _discover(self) -> None:
        self.last_survey = discover(
            self._manifests, os.environ, with_standard_libraries=self._settings.standard_libraries
        )
        self.all = {package: self.all.get(package) or Install(package) for package in self.last_survey.packages}
        self.changes += 1
        self._let_go_of_unused()

    def _check(self, installs: Sequence[Install]) -> bool:
        """Whether any has changed."""
        changed = [install for install in installs if self._has_changed(install)]
        items = cache(self.store.items)
        for install in changed:
            if item := self.store.known_item(items(), install.package.name, install.stamp):
                self._attach(install, item)
        if changed:
            self.changes += 1
            self._let_go_of_unused()
        return bool(changed)

    def _has_changed(self, install: Install) -> bool:
        try:
            scan = self.store.scan(install.package)
        except (SyncError, OSError):
            # The worker meets the same trouble if it lasts, and reports it.
            was_readable, install.stamp = install.stamp != "unreadable", "unreadable"
            install.is_settled = True
            return was_readable
        install.is_settled = scan.is_settled
        index = self.indexes.get(install.item) if install.item else None
        if install.item and not (index and all(each.is_untouched() for each in index.segments)):
            self.indexes.pop(install.item, None)
            install.item, install.stamp, install.indexed_stamp = None, "", None
        if scan.stamp == install.stamp:
            return False
        install.stamp, install.size, install.folders = scan.stamp, scan.size, scan.folders
        install.back_off.reset()
        return True

    def due(self) -> list[Install]:
        return [
            each for each in self.all.values() if each.is_due and not each.is_with_worker and each.back_off.is_over()
        ]

    def take_batch(self) -> list[Install]:
        """What has changed comes first, then direct dependencies, indirect ones and standard libraries. Among equals
        the order is random, so that instances which start together share the work."""
        with self.lock:
            due = self.due()
            random.shuffle(due)
            batch, weight = list[Install](), 0
            for install in sorted(due, key=self._urgency):
                if batch and install.package.name.is_standard_library:
                    break  # or the others would wait for it
                install.is_with_worker = True
                batch.append(install)
                weight += install.size + _PACKAGE_WEIGHT
                if weight > _BATCH_BYTES or install.failure:  # it may be what kills a worker
                    break
            return batch

    def _urgency(self, install: Install) -> tuple[bool, ...]:
        return install.item is None, install.package.name.is_standard_library, not self.is_direct(install)

    def is_direct(self, install: Install) -> bool:
        return self.last_survey is not None and install.package in self.last_survey.direct

    def record(self, batch: Sequence[Install], outcomes: Sequence[Stored | SyncError]) -> None:
        """A package may have been replaced while a worker read it, and the text is then that of another version. So an
        index gets its name, which `_attach` gives it, only if a survey finds that package afterwards too."""
        with self.lock:
            if not (self.last_survey and self.last_survey.still_holds()):
                self._survey_again()
            for install, outcome in zip(batch, outcomes, strict=True):
                install.is_with_worker = False
                if self.all.get(install.package) is not install:
                    continue
                if isinstance(outcome, SyncError):
                    self._fail(install, outcome)
                    continue
                if install.stamp != outcome.stamp:  # it changed between our look and the worker's
                    install.stamp, install.is_settled = outcome.stamp, False
                self.store.remember(install.package.name, outcome)
                self._attach(install, outcome.item)
            self.changes += 1
            self._let_go_of_unused()

    def _attach(self, install: Install, item: Path) -> None:
        if item not in self.indexes:
            usage.hold(self._settings, item, str(install.package.name))
            try:
                if (generation := open_generation(item)) is None:
                    raise DamagedIndexError("it has no table of contents")
            except (DamagedIndexError, OSError) as error:
                return self._drop_damaged(install, item, error)
            # The item was chosen under this limit, so it is what this limit would give, whichever it was built under.
            generation.manifest.max_file_size = self.store.max_file_size
            self.indexes[item] = generation
        outdated, install.item = install.item, item
        install.indexed_stamp, install.failure, install.was_damaged = install.stamp, None, False
        install.back_off.reset()
        if outdated and outdated != item and install.package.layout is Layout.CHECKOUT:
            self._delete_if_unused(outdated)
        return None

    def _drop_damaged(self, install: Install, item: Path, error: Exception) -> None:
        """The first time, it is built again without a word."""
        usage.let_go(self._settings, item)
        try:
            if isinstance(error, DamagedIndexError):
                discard(item)
        except OSError as refusal:
            error = refusal
        if install.was_damaged or isinstance(error, OSError):
            self._fail(install, SyncError(f"its index cannot be opened: {error}", "Run `acdc-mcp prune`."))
        else:
            install.was_damaged = True

    def _fail(self, install: Install, failure: SyncError) -> None:
        install.failure = failure
        install.back_off.fail()

    def _delete_if_unused(self, item: Path) -> None:
        """Each edit of a checkout makes a new index, and they would pile up until the next `prune`."""
        self._let_go_of_unused()
        with suppress(OSError):
            if usage.key_of(item) not in usage.leased(self._settings):
                discard(item)

    def _let_go_of_unused(self) -> None:
        for item in self.indexes.keys() - {install.item for install in self.all.values()}:
            del self.indexes[item]
            usage.let_go(self._settings, item)
