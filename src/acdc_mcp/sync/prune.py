"""Measures the cache, and deletes what nobody uses."""

import errno
import os
import time
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, suppress
from pathlib import Path

from acdc_mcp.errors import UsageError
from acdc_mcp.index.folder import is_index_file
from acdc_mcp.printable import printable
from acdc_mcp.records import Record
from acdc_mcp.settings import Settings
from acdc_mcp.sources.failures import PausedLeaderError
from acdc_mcp.sources.git.clone import MARKER
from acdc_mcp.sources.scratch import discard, remove_abandoned
from acdc_mcp.sync import changes
from acdc_mcp.sync.locking.claims import open_claims, paused_leader
from acdc_mcp.sync.locking.lock import wait_for_lock
from acdc_mcp.sync.repository import Repository
from acdc_mcp.sync.repository_list import cached_repositories
from acdc_mcp.sync.status import STATUS_DRAFT, STATUS_FILE
from acdc_mcp.sync.usage import KINDS, USE_MARK, key_of, leased


class Pruned(Record):
    name: str
    size: int


class _Cached(Record):
    """A repository, or an item of another kind."""

    name: str
    folders: tuple[Path, ...]
    repository: Repository | None = None

    def is_in_use(self, leased_keys: set[str], since: float) -> bool:
        marks = [folder / USE_MARK for folder in self.folders if (folder / USE_MARK).exists()]
        try:
            last_use = max(path.stat().st_mtime for path in marks or self.folders if path.exists())
        except (OSError, ValueError):  # its owner has just deleted it
            return True
        return last_use > since or key_of(self.folders[0]) in leased_keys

    def remove(self) -> None:
        if self.repository:
            _remove_repository(self.repository)
        else:
            for folder in self.folders:
                with suppress(PermissionError):  # Windows keeps a folder whose files a reader has mapped
                    discard(folder)


def disk_use(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):  # a sync may be at work
                total += os.lstat(os.path.join(parent, name)).st_size
    return total


def disk_use_by_kind(settings: Settings) -> dict[str, int]:
    """The bytes of each kind of item that the cache holds beside repositories."""
    sizes = {kind: sum(map(disk_use, _kind_folders(settings, kind))) for kind in (*KINDS, "facts")}
    return {kind: size for kind, size in sizes.items() if size}


async def prune(settings: Settings, older_than: float, dry_run: bool, on_wait: Callable[[], None]) -> list[Pruned]:
    """A dry run writes nothing, so it takes no lock."""
    pruned: list[Pruned] = []
    async with AsyncExitStack() as stack:
        is_locked = dry_run or await _lock(stack, settings, on_wait)
        for cached in _unused(settings, time.time() - older_than):
            pruned.append(Pruned(cached.name, sum(map(disk_use, cached.folders))))
            if not dry_run:
                cached.remove()
                changes.announce(settings.index_dir)
                is_locked = is_locked or await _lock(stack, settings, on_wait)
        if not dry_run:
            for folder in (settings.cache_dir, *(each for kind in KINDS for each in _kind_folders(settings, kind))):
                remove_abandoned(folder)
            _prune_facts(settings.index_dir / ".facts", time.time() - older_than)
    return pruned


def _prune_facts(folder: Path, since: float) -> None:
    for file in folder.glob("*/*"):
        with suppress(OSError):  # a server may be trimming them too
            if file.stat().st_mtime <= since:
                file.unlink()


async def _lock(stack: AsyncExitStack, settings: Settings, on_wait: Callable[[], None]) -> bool:
    """False if the disk has no room for the lock file. Then nobody else holds the lock either."""

    def wait() -> None:
        if process := paused_leader(settings.index_dir):
            paused = PausedLeaderError.of(process)
            raise UsageError(f"Nothing was pruned: {paused.reason}. {paused.cure}")
        on_wait()

    try:
        await stack.enter_async_context(wait_for_lock(settings.cache_dir, wait))
        # By its claims, others can name this process, should it be paused.
        stack.enter_context(open_claims(settings.index_dir))
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        return False
    return True


def _unused(settings: Settings, since: float) -> Iterator[_Cached]:
    """Bundles hold copies of other things' text, so they all go whenever anything does. Their users build them anew."""
    leased_keys = leased(settings)
    repositories = [
        _Cached(each.name, (each.index_dir, each.clone_dir), each) for each in cached_repositories(settings)
    ]
    is_any_gone = False
    for cached in (*repositories, *(item for kind in KINDS if kind != "bundles" for item in _items(settings, kind))):
        if not cached.is_in_use(leased_keys, since):
            is_any_gone = True
            yield cached
    yield from (each for each in _items(settings, "bundles") if is_any_gone or not each.is_in_use(leased_keys, since))


def _kind_folders(settings: Settings, kind: str) -> list[Path]:
    return [root / f".{kind}" for root in (settings.index_dir, settings.cache_dir)]


def _items(settings: Settings, kind: str) -> Iterator[_Cached]:
    folders_by_name: dict[str, list[Path]] = {}
    for parent in _kind_folders(settings, kind):
        for folder in sorted(parent.glob("[!.]*")):
            if folder.is_dir() and not folder.is_symlink():
                folders_by_name.setdefault(folder.name, []).append(folder)
    for name, folders in folders_by_name.items():
        label = b""
        with suppress(OSError):
            label = (folders[0] / USE_MARK).read_bytes()
        yield _Cached(printable(label.decode(errors="replace") or f"{kind}/{name}"), tuple(folders))


def _remove_repository(repository: Repository) -> None:
    """Touches only what the product made. The status goes last, so that an interrupted prune can be finished."""
    clone = repository.clone_dir
    if (clone / MARKER).is_file() and not clone.is_symlink():
        discard(clone)
    index_files = sorted(filter(is_index_file, os.listdir(repository.index_dir)))
    for name in (*index_files, USE_MARK, STATUS_DRAFT, STATUS_FILE):
        (repository.index_dir / name).unlink(missing_ok=True)
    with suppress(OSError):  # somebody else's file keeps the folder
        repository.index_dir.rmdir()
