"""Indexes a version: it links the segments of its nearest neighbour, and adds only the files that differ."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import anyio

from acdc_mcp.budget import Budget
from acdc_mcp.history.objects import Objects
from acdc_mcp.history.store import Store, link_into, reclaim
from acdc_mcp.index.contents import Manifest
from acdc_mcp.index.folder import RULES, DamagedIndexError, OvertakenError, latest_generation
from acdc_mcp.index.table_of_contents import contents_name, read_manifest
from acdc_mcp.sources.failures import GitError
from acdc_mcp.sources.git.command import LOCAL_PATIENCE
from acdc_mcp.sources.git.commit import Commit
from acdc_mcp.sources.git.connection import Progress
from acdc_mcp.sync.indexing import IndexRequest, update_index
from acdc_mcp.sync.locking.lock import build_lock
from acdc_mcp.workers.pool import WorkerPool

_MOST_NEIGHBOURS = 6


class Neighbour(NamedTuple):
    """A commit in the cache that a new version can share files with: the shallow clone, or another version."""

    commit: str
    folder: Path
    index_dir: Path


def neighbours_in(store: Store, commit: str, clone: tuple[Path, Path] | None = None) -> list[Neighbour]:
    """`clone` is the shallow clone's folder and its index's."""
    found = [Neighbour(each, store.version(each), store.index(each)) for each in store.commits() if each != commit]
    if clone and (manifest := _manifest(clone[1])) is not None:
        found.insert(0, Neighbour(manifest.commit, *clone))
    return found[:_MOST_NEIGHBOURS]


def nearest(objects: Objects, commit: str, neighbours: Sequence[Neighbour]) -> Neighbour | None:
    """The neighbour in which the fewest files differ from the commit. One whose trees are missing is passed over."""
    distances = {}
    for neighbour in neighbours:
        with suppress(GitError):
            paths = objects.run("diff-tree", "-r", "-z", "--name-only", neighbour.commit, commit)
            distances[neighbour] = paths.count(b"\0")
    return min(distances, key=distances.__getitem__, default=None)


def is_indexed(index_dir: Path, revision: str, max_file_size: int) -> bool:
    manifest = _manifest(index_dir)
    if manifest is None or manifest.commit != revision or manifest.max_file_size < max_file_size:
        return False
    return all(record.rules >= RULES for record in manifest)


async def index_version(
    store: Store, commit: str, source: Commit, neighbours: Sequence[Neighbour], progress: Progress
) -> None:
    """Starts from a copy of a neighbour's index and updates it, so a reader must check which revision it finds."""
    index_dir = store.index(commit)
    request = IndexRequest(source, index_dir, store.settings.max_file_size, folds=False)
    async with build_lock(index_dir), WorkerPool() as workers:
        if latest_generation(index_dir) is None:
            await anyio.to_thread.run_sync(_link_nearest, store, commit, neighbours)
        try:
            await update_index(workers, request, progress)
        except OvertakenError:
            return  # another instance took this one to be paused, and has built the index
        except DamagedIndexError:
            await update_index(workers, replace(request, verify=True), progress)
    await anyio.to_thread.run_sync(reclaim, store.settings)


def _link_nearest(store: Store, commit: str, neighbours: Sequence[Neighbour]) -> None:
    objects = Objects(store.blank(commit), [store.version(commit) / ".git/objects"], Budget(LOCAL_PATIENCE))
    indexed = [each for each in neighbours if latest_generation(each.index_dir) is not None]
    if neighbour := nearest(objects, commit, indexed):
        with suppress(OSError, DamagedIndexError):  # it was updated or reclaimed meanwhile, so all is indexed anew
            number = latest_generation(neighbour.index_dir) or 0
            for record in read_manifest(neighbour.index_dir, number):
                link_into(neighbour.index_dir / record.file_name, store.index(commit))
            shutil.copy(neighbour.index_dir / contents_name(number), store.index(commit))


def _manifest(index_dir: Path) -> Manifest | None:
    try:
        return read_manifest(index_dir, latest_generation(index_dir) or 0)
    except (OSError, DamagedIndexError):
        return None
