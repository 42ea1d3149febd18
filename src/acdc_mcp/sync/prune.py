"""Measures the cache, and deletes the repositories that nobody uses."""

import os
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from acdc_mcp import system
from acdc_mcp.index.folder import is_index_file
from acdc_mcp.settings import Settings
from acdc_mcp.sources.git.clone import MARKER, SCRATCH_PREFIX, remove_scratch_folders
from acdc_mcp.sync.lock import wait_for_lock
from acdc_mcp.sync.repository import USE_MARK, Repository
from acdc_mcp.sync.repository_list import cached_repositories
from acdc_mcp.sync.status import STATUS_DRAFT, STATUS_FILE


@dataclass(frozen=True)
class Pruned:
    name: str
    size: int


def disk_use(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):  # a sync may be at work
                total += os.lstat(os.path.join(parent, name)).st_size
    return total


async def prune(settings: Settings, older_than: float, dry_run: bool, on_wait: Callable[[], None]) -> list[Pruned]:
    pruned = []
    async with wait_for_lock(settings.cache_dir, on_wait):
        for repository in cached_repositories(settings):
            mark = repository.index_dir / USE_MARK
            last_use = (mark if mark.exists() else repository.index_dir / STATUS_FILE).stat().st_mtime
            if time.time() - last_use < older_than:
                continue
            with system.seize(mark) as is_unused:
                if is_unused:
                    pruned.append(
                        Pruned(repository.name, disk_use(repository.index_dir) + disk_use(repository.clone_dir))
                    )
                    if not dry_run:
                        _remove(repository)
        if not dry_run:
            await remove_scratch_folders(settings.cache_dir)
    return pruned


def _remove(repository: Repository) -> None:
    """Touches only what the product made. The status goes last, so that an interrupted prune can be finished."""
    clone = repository.clone_dir
    if (clone / MARKER).is_file() and not clone.is_symlink():
        clone.rename(Path(tempfile.mkdtemp(prefix=SCRATCH_PREFIX, dir=clone.parent), "old"))
    index_files = sorted(filter(is_index_file, os.listdir(repository.index_dir)))
    for name in (*index_files, USE_MARK, STATUS_DRAFT, STATUS_FILE):
        (repository.index_dir / name).unlink(missing_ok=True)
    with suppress(OSError):  # somebody else's file keeps the folder
        repository.index_dir.rmdir()
