"""Which files a package has, and a stamp that changes whenever one of them does. No file is opened for this.

Hidden files are never part of a package: an install from a folder may bring its `.env` along.
"""

import hashlib
import os
import stat
import time
from collections.abc import Iterator
from pathlib import Path

from acdc_mcp.packages.archives import Archive
from acdc_mcp.packages.installed import Layout, Origin, Package
from acdc_mcp.packages.standard_libraries import TEST_FOLDERS, is_standard_source
from acdc_mcp.printable import printable_path
from acdc_mcp.records import Record
from acdc_mcp.sources.failures import SyncError
from acdc_mcp.sources.local_files import Folder
from acdc_mcp.sources.secret_files import RULES
from acdc_mcp.sources.workspace.checkout import Checkout
from acdc_mcp.system.stamps import is_too_young, stamp_of

MOST_FILES = 200_000
TOO_LARGE_CURE = "To search a part of it, add that folder to --workspace."

_Found = Iterator[tuple[str, os.stat_result]]
"""Paths inside the package's location, with what `lstat` says."""


class PackageScan(Record):
    paths: list[str]
    size: int
    stamp: str
    is_settled: bool
    """False if a file is so new that a further change might leave its stamp the same."""
    folders: tuple[str, ...]
    """Those in which a change may be a change to the package."""
    untracked: frozenset[str] = frozenset()
    """In somebody's working folder, the paths that git does not track."""


def scan_package(package: Package, empty_git_dir: Path) -> PackageScan:
    """Git needs `empty_git_dir`, a folder of ours, to apply the ignore files of a checkout that is no repository."""
    top = os.path.join(package.location, "")
    folders: set[str] = set()
    untracked: list[bytes] = []
    if package.layout is Layout.ZIP:
        top, found = os.path.join(package.location.parent, ""), iter([(package.location.name, package.location.stat())])
    elif package.layout is Layout.CHECKOUT:
        checkout = Checkout.around(package.location) or Checkout.plain(package.location, empty_git_dir)
        untracked = checkout.list_untracked()
        found = _in_checkout(package, [*checkout.list_tracked(), *untracked], folders)
    else:
        found = _in_copy(package, folders)
        if package.origin is Origin.TOOLCHAIN:
            found = (each for each in found if is_standard_source(package, each[0]))
    stamps, size, now = [], 0, time.time_ns()
    for path, status in found:
        stamps.append((path, stamp_of(status), is_too_young(status, now)))
        size += status.st_size
        if len(stamps) > MOST_FILES:
            raise SyncError(f"it has over {MOST_FILES:,} files", TOO_LARGE_CURE)
    stamps.sort()
    paths = [path for path, _, _ in stamps]
    folders.update(path.rpartition("/")[0] for path in paths)
    return PackageScan(
        paths,
        size,
        hashlib.sha256(repr((top, package.only, stamps, [(RULES, it) for it in untracked])).encode()).hexdigest(),
        not any(is_young for _, _, is_young in stamps),
        tuple(os.path.normpath(top + folder) for folder in folders),
        frozenset(map(printable_path, untracked)),
    )


def source_of(package: Package, scan: PackageScan | None = None) -> Folder | Archive:
    """Without a scan, it serves only to open files by their paths."""
    if package.layout is Layout.ZIP:
        return Archive(package.location, f"{package.only[0]}/" if package.only else "")
    if scan is None:
        return Folder(package.location, untracked=None if package.layout is Layout.CHECKOUT else frozenset())
    paths = [printable_path(os.fsencode(path)) for path in scan.paths]
    return Folder(package.location, paths=paths, untracked=scan.untracked)


def _in_copy(package: Package, folders: set[str]) -> _Found:
    top = os.path.join(package.location, "")
    waiting = [] if package.only else [""]
    for path, status in _still_there(top, [path for path in package.only if _is_behind_no_link(top, path)]):
        if stat.S_ISDIR(status.st_mode):
            waiting.append(f"{path}/")
        else:
            yield path, status
    while waiting:
        folders.add(folder := waiting.pop())
        with os.scandir(top + folder) as entries:
            for entry in entries:
                name = entry.name
                if name[0] == "." or name == "__pycache__":
                    continue
                if not entry.is_dir(follow_symlinks=False):
                    yield folder + name, entry.stat(follow_symlinks=False)
                elif folder + name not in package.without and not _is_standard_tests(package, name):
                    waiting.append(f"{folder}{name}/")


def _is_standard_tests(package: Package, folder_name: str) -> bool:
    return package.origin is Origin.TOOLCHAIN and folder_name in TEST_FOLDERS


def _is_behind_no_link(top: str, path: str) -> bool:
    parent = os.path.dirname(top + path)
    return "/" not in path or os.path.realpath(parent) == os.path.normpath(parent)


def _in_checkout(package: Package, listed: list[bytes], folders: set[str]) -> _Found:
    left_out = tuple(f"{folder}/" for folder in package.without)
    paths = [path for path in map(os.fsdecode, listed) if "/." not in f"/{path}" and "__pycache__/" not in path]
    folders.add("")
    return _still_there(os.path.join(package.location, ""), [path for path in paths if not path.startswith(left_out)])


def _still_there(top: str, paths: list[str]) -> _Found:
    for path in paths:
        try:
            yield path, os.lstat(top + path)
        except (FileNotFoundError, NotADirectoryError):
            continue
