"""What an instance does while the holder of `sync.lock` is paused, as by Ctrl-Z or a debugger.

The lock cannot be taken from it, since it may resume in the middle of a write. So a repository that has no index yet is
synced into a cache of this process's own, and served from there until the shared index appears.
"""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path

from acdc_mcp.settings import Settings
from acdc_mcp.sources.failures import PausedLeaderError
from acdc_mcp.sources.scratch import scratch_folder
from acdc_mcp.sync.leader import Observer, lead
from acdc_mcp.sync.locking.claims import paused_leader
from acdc_mcp.sync.locking.lease import Lease
from acdc_mcp.sync.repository import Repository

_until_exit = ExitStack()


@cache
def _own_cache(cache_dir: Path) -> Path:
    """The first leader after this process has ended deletes it."""
    return _until_exit.enter_context(scratch_folder(cache_dir))


async def work_around_paused_leader(
    settings: Settings, due: Callable[[], Iterable[Repository]], observer: Observer
) -> bool:
    """Call it when the lock was refused. If its holder is paused, each repository that is due says so."""
    if not (process := paused_leader(settings.index_dir)):
        return False
    repositories = list(due())
    for repository in repositories:
        repository.record_start()
    if missing := [each for each in repositories if not each.has_index()]:
        folder = _own_cache(settings.cache_dir)
        own = replace(settings, cache_dir=folder / "clones", index_dir=folder / "indexes")
        stand_ins = {each: each.stand_in or Repository(each.remote, own) for each in missing}
        if (lease := Lease(own.cache_dir)).try_take():
            await lead(own, lease, stand_ins.values(), observer)
        for repository, stand_in in stand_ins.items():
            repository.stand_in = stand_in
    for repository in repositories:
        repository.record_failure(PausedLeaderError.of(process))
        observer(repository.name, "failed", 0, 0)
    return True
