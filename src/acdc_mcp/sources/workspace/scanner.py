"""Finds the files that a checkout has now, with a stamp for each. This runs for every call, and opens no file."""

import os
import zlib
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, compress
from pathlib import Path

import numpy as np

from acdc_mcp.index.overlay import Stamps
from acdc_mcp.printable import printable_path
from acdc_mcp.records import Record
from acdc_mcp.sources.failures import GitError
from acdc_mcp.sources.secret_files import RULES
from acdc_mcp.sources.workspace import head_start
from acdc_mcp.sources.workspace.checkout import Checkout
from acdc_mcp.system.stamps import FOLDER, NO_FILE, stamp_all


class Scan(Record):
    paths: list[str]
    """As `printable_path` spells them."""
    stamps: Stamps
    """For each path. The path itself and whether git tracks it are mixed in, so equal stamps mean the same document."""
    untracked: frozenset[str]


class _Files:
    """The paths of one listing by git, with what is worth computing only once."""

    def __init__(self, listed: list[bytes], top: bytes, prefix: bytes, left_out: tuple[bytes, ...], salt: int) -> None:
        self.listed = listed
        names = [name for name in listed if not name.startswith(left_out)] if left_out else listed
        self.names, self._top = names, top
        # No path holds two slashes in a row, so all can be spelled in one call.
        self.paths = printable_path(prefix + (b"//" + prefix).join(names)).split("//") if names else []
        start = zlib.crc32(prefix, salt)
        self.path_checksums = np.array([zlib.crc32(name, start) for name in names], np.int64)

    @cached_property
    def _places(self) -> list[bytes]:
        return [self._top + name for name in self.names]

    def stamp(self) -> Stamps:
        return np.array(stamp_all(self._places), np.int64)


class Scanner:
    def __init__(self, checkout: Checkout, caches: Sequence[Path], prefix: bytes = b"") -> None:
        """The cache's folders are left out. `prefix` is the way to a nested repository from the outermost one."""
        self.checkout = checkout
        self.nested: dict[str, Scanner] = {}
        """The submodules and other repositories inside, by their paths, as of the last scan."""
        self.missing: list[bytes] = []
        """The tracked files that the last scan did not find on disk."""
        self.unreadable_folders: list[bytes] = []
        self.prefix = prefix
        self._caches = caches
        self._index_stamp: int | None = None
        self._tracked = self._untracked = self._files([], is_tracked=False)

    def scan(self) -> Scan:
        """Git looks for untracked files on one core while the known files are stamped on another."""
        with self.checkout.start_listing_untracked() as git:
            index_stamp = self.checkout.index_stamp()
            if index_stamp is None or index_stamp != self._index_stamp:
                if (listed := self.checkout.list_tracked()) != self._tracked.listed:
                    self._tracked = self._files(listed, is_tracked=True)
                self._index_stamp = index_stamp
            early = head_start.take(self.checkout.folder, self._tracked.names)
            tracked_stamps = self._tracked.stamp() if early is None else np.array(early, np.int64)
            untracked_stamps = self._untracked.stamp()
            listed, self.unreadable_folders = self.checkout.finish_listing_untracked(git)
            if listed != self._untracked.listed:
                self._untracked = self._files(listed, is_tracked=False)
                untracked_stamps = self._untracked.stamp()
        self.missing = [self._tracked.names[number] for number in np.flatnonzero(tracked_stamps == NO_FILE).tolist()]
        nested: dict[str, Scanner] = {}
        scans = []
        for files, stamps in ((self._tracked, tracked_stamps), (self._untracked, untracked_stamps)):
            is_file = (stamps != NO_FILE) & (stamps != FOLDER)
            paths = files.paths if is_file.all() else list(compress(files.paths, is_file.tolist()))
            untracked = frozenset(() if files is self._tracked else paths)
            scans.append(Scan(paths, (stamps ^ files.path_checksums)[is_file], untracked))
            for number in np.flatnonzero(stamps == FOLDER).tolist():
                scans += self._scan_folder(files.paths[number], files.names[number], nested)
        self.nested = nested
        return Scan(
            list(chain.from_iterable(each.paths for each in scans)),
            np.concatenate([each.stamps for each in scans]),
            frozenset().union(*(each.untracked for each in scans)),
        )

    def _files(self, listed: list[bytes], *, is_tracked: bool) -> _Files:
        folder = self.checkout.folder
        inner_caches = [cache.relative_to(folder) for cache in self._caches if cache.is_relative_to(folder)]
        left_out = tuple(os.fsencode(f"{cache.as_posix()}/") for cache in inner_caches)
        return _Files(listed, os.fsencode(os.path.join(folder, "")), self.prefix, left_out, 1 if is_tracked else RULES)

    def _scan_folder(self, path: str, name: bytes, nested: dict[str, "Scanner"]) -> list[Scan]:
        """The files of a submodule or another repository, if that is what this is. A worktree would repeat ours."""
        folder = self.checkout.folder / os.fsdecode(name)
        if (
            path in nested
            or folder == self.checkout.folder
            or not (folder / ".git").exists()
            or folder.resolve() != folder
        ):
            return []
        try:
            if (scanner := self.nested.get(path)) is None:
                inner = Checkout(folder, folder, folder / ".git")
                if self.checkout.is_repository and inner.common_dir == self.checkout.common_dir:
                    return []
                way = os.fsencode(f"{folder.relative_to(self.checkout.folder).as_posix()}/")
                scanner = Scanner(inner, self._caches, self.prefix + way)
            scan = scanner.scan()
        except GitError:  # a broken one is listed as skipped
            return [Scan([path], np.array([zlib.crc32(self.prefix + name)], np.int64), frozenset())]
        nested[path] = scanner
        return [scan]
