"""The indexes of installed packages, which all projects and all instances share.

An item is `<index folder>/.packages/<name>-<digest of its content>`, an index of one generation that never changes. It
is built aside and published by one rename, so it needs no lock. Beside the index stands an empty file for each install
that was found to have this content, named by that install's stamp, so that no later start reads the files again.
"""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from acdc_mcp.index.contents import Manifest
from acdc_mcp.index.documents import Document, FileKind
from acdc_mcp.index.folder import FORMAT, RULES
from acdc_mcp.names import Name
from acdc_mcp.packages.archives import Archive
from acdc_mcp.packages.installed import Layout, Package
from acdc_mcp.packages.package_files import TOO_LARGE_CURE, PackageScan, scan_package, source_of
from acdc_mcp.packages.provenance import save_provenance
from acdc_mcp.records import Record
from acdc_mcp.sources.failures import SyncError, as_sync_error
from acdc_mcp.sources.local_files import Folder
from acdc_mcp.sources.scratch import publish, scratch_folder
from acdc_mcp.sources.source import SourceFile
from acdc_mcp.sync.usage import LINK_MARK, USE_MARK
from acdc_mcp.system.disk import remove_tree

MOST_TEXT_BYTES = 1 << 30
_MOST_COMPARED_BYTES = 64 << 20
"""How much of a file over the size limit goes into the digest."""
_DIGEST_LETTERS = 24

Items = dict[str, list[Path]]
"""The items that exist, by the part of their names that a package's name gives."""


class Stored(Record):
    item: Path
    stamp: str
    """Of the files that it was made from, or found equal to."""
    is_settled: bool
    is_new: bool


class PackageStore(Record):
    folder: Path
    max_file_size: int

    def scan(self, package: Package) -> PackageScan:
        return scan_package(package, self.folder / ".empty-git")

    def items(self) -> Items:
        items: Items = defaultdict(list)
        with suppress(OSError):
            for name in os.listdir(self.folder):
                items[name.rpartition("-")[0]].append(self.folder / name)
        return items

    def known_item(self, items: Items, name: Name, stamp: str) -> Path | None:
        mark = self._mark(name, stamp)
        return next((item for item in items[_label(name)] if os.path.exists(item / mark)), None)

    def remember(self, name: Name, stored: Stored) -> None:
        """Lets `known_item` find it, if the stamp can be relied on."""
        if stored.is_settled:
            with suppress(OSError):  # without it, the next start only takes longer
                (stored.item / self._mark(name, stored.stamp)).touch()

    def _mark(self, name: Name, stamp: str) -> str:
        facts = f"{FORMAT} {RULES} {self.max_file_size} {name} {stamp}"
        return f"seen-{hashlib.sha256(facts.encode()).hexdigest()[:_DIGEST_LETTERS]}"

    def store(self, package: Package, items: Items, scratch: Path) -> Stored:
        scan, similar = self.scan(package), items[_label(package.name)]
        source = source_of(package, scan)
        files = source.files(self.max_file_size)
        if sum(file.size for file in files if file.skipped_as is None) > MOST_TEXT_BYTES:
            raise SyncError(f"it has over {MOST_TEXT_BYTES >> 30} GB of files to index", TOO_LARGE_CURE)
        item = self._same_among(similar, _Reading(package.name, source, files))
        if is_new := item is None:
            item = self._build(_Reading(package.name, source, files), scratch / "new")
            similar.append(item)
        assert item
        save_provenance(item, package)
        if package.layout is Layout.CHECKOUT:
            (item / LINK_MARK).write_bytes(os.fsencode(package.location))
        return Stored(item, scan.stamp, scan.is_settled, is_new)

    def _same_among(self, similar: Sequence[Path], reading: "_Reading") -> Path | None:
        if not similar:
            return None
        for _ in reading:
            pass
        item = self.folder / reading.item_name
        return item if item.is_dir() else None

    def _build(self, reading: "_Reading", draft: Path) -> Path:
        """The item is named by the very text that went into it, so a file that changes meanwhile cannot falsify it."""
        from acdc_mcp.index.builder import write_segments
        from acdc_mcp.index.codec import write_manifest

        draft.mkdir(mode=0o700)
        try:
            records = list(write_segments(draft, reading))
            write_manifest(draft, 1, Manifest(records, reading.digest, self.max_file_size))
            item = self.folder / reading.item_name
            publish(draft, item)
            return item
        finally:
            remove_tree(draft)


def store_packages(store: PackageStore, packages: Sequence[Package]) -> list[Stored | SyncError]:
    """A worker's job. One package's failure is its own."""
    items = store.items()
    outcomes: list[Stored | SyncError] = []
    with scratch_folder(store.folder) as scratch:
        for package in packages:
            try:
                outcomes.append(store.store(package, items, scratch))
            except (SyncError, OSError) as error:
                outcomes.append(_failure_of(package, error))
    return outcomes


def cached_versions(folder: Path, name: Name) -> dict[str, Path]:
    """The item of each version of a package that has been indexed, installed or not. The one last used wins."""
    found = []
    for mark in folder.glob(f"{_label(name._replace(version=''))}*/{USE_MARK}"):
        with suppress(OSError):
            base, _, version = mark.read_bytes().decode(errors="replace").rpartition("@")
            if base == name.base:
                found.append((mark.stat().st_mtime_ns, version, mark.parent))
    return {version: item for _, version, item in sorted(found)}


def _failure_of(package: Package, error: Exception) -> SyncError:
    if isinstance(error, OSError) and (not error.errno or str(error.filename).startswith(str(package.location))):
        place = error.filename or package.location
        return SyncError(f"{place} cannot be read: {error.strerror}", "Install it again.")
    return as_sync_error(error)


def _label(name: Name) -> str:
    parts = name.base.removeprefix("pkg:"), name.version
    base, version = (re.sub(r"[^a-z0-9.]+", "-", part.lower()) for part in parts)
    return f"{base[-50:].strip('.-')}@{version[:30]}"


class _Reading(Iterable[Document]):
    """One pass over a package's documents, which leaves a digest of all that its index depends on."""

    def __init__(self, name: Name, source: Folder | Archive, files: Sequence[SourceFile]) -> None:
        self._name, self._source, self._files = name, source, files
        self._hash = hashlib.sha256(f"{FORMAT} {RULES} {name}".encode())

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()[:_DIGEST_LETTERS]

    @property
    def item_name(self) -> str:
        return f"{_label(self._name)}-{self.digest}"

    def __iter__(self) -> Iterator[Document]:
        for document in self._source.documents(self._files):
            self._hash.update(f"\0{document.path}\0{document.size} {document.kind} {len(document.text)}\0".encode())
            self._hash.update(document.text)
            if document.kind is FileKind.TOO_LARGE:
                self._add_large(document.path)
            yield document

    def _add_large(self, path: str) -> None:
        """It is not indexed, but it can be read, so two installs that differ in it must stay two."""
        with suppress(PermissionError), self._source.open(path) as stream:
            if b"\0" not in (start := stream.read(8000)):
                self._hash.update(start + stream.read(_MOST_COMPARED_BYTES))
