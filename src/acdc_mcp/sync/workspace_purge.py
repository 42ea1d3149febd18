"""Removes from the disk the text of workspace files that have been deleted or ignored since they were indexed.

An update only marks such a file as deleted, and its text stays in the segment until that is next written.
"""

import os
import secrets
from collections.abc import Iterable
from contextlib import suppress
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from acdc_mcp.index import writer
from acdc_mcp.index.builder import write_segments
from acdc_mcp.index.bundle import Bundle
from acdc_mcp.index.contents import Manifest
from acdc_mcp.index.documents import FileKind
from acdc_mcp.index.folder import DamagedIndexError, latest_generation
from acdc_mcp.index.generation import open_generation
from acdc_mcp.index.segment import Segment
from acdc_mcp.settings import Settings
from acdc_mcp.sources.failures import SyncError, log_failure
from acdc_mcp.sources.scratch import discard
from acdc_mcp.sources.workspace.checkout import Checkout
from acdc_mcp.sources.workspace.scanner import Scanner
from acdc_mcp.sources.workspace.working_tree import WorkingTree
from acdc_mcp.sync.locking.lock import build_lock
from acdc_mcp.sync.usage import LINK_MARK
from acdc_mcp.sync.workspace_index import WORKSPACES, SavedTree, recorded_roots
from acdc_mcp.workers.pool import WorkerPool

_LARGE_SEGMENT = 8 << 20
"""One of this size is not written again merely for old versions of tracked files, or each edit would cost seconds."""


async def purge_all(settings: Settings) -> None:
    """Every workspace in the cache, and every package that links to a working folder."""
    for root in settings.workspace:
        with suppress(SyncError, OSError):
            SavedTree(root, settings)  # which records the root, where the index is of a release that did not
    for mark in (settings.index_dir / ".packages").glob(f"[!.]*/{LINK_MARK}"):
        with suppress(SyncError, OSError, DamagedIndexError):
            if _has_outlived_files(mark.parent, Path(os.fsdecode(mark.read_bytes()))):
                discard(mark.parent)
    await purge(settings, sorted((settings.index_dir / WORKSPACES).glob("[!.]*")), verify=True)


def _has_outlived_files(item: Path, root: Path) -> bool:
    """Whether the index of a package that links to somebody's folder holds a file that the folder no longer offers."""
    if not root.is_dir() or (generation := open_generation(item)) is None:
        return True
    checkout = Checkout.around(root) or Checkout.plain(root, item.parent / ".empty-git")
    offered = set(Scanner(checkout, ()).scan().paths)
    indexed = (compress(each.paths(), _has_text(each).tolist()) for each, _ in generation.snapshot.parts)
    return not all(map(offered.issuperset, indexed))


def _has_text(segment: Segment) -> NDArray[np.bool_]:
    has_text: NDArray[np.bool_] = segment.docs["kind"] <= FileKind.NOT_UTF8
    return has_text


async def purge(settings: Settings, index_dirs: Iterable[Path], *, verify: bool = False) -> bool:
    """Whether every one was purged. A failure is logged."""
    is_done = True
    async with WorkerPool() as workers:
        for index_dir in filter(latest_generation, index_dirs):
            try:
                async with build_lock(index_dir):
                    await workers.call(f"{__name__}:purge_here", settings, index_dir, verify)
            except Exception as error:
                log_failure("purge failed", error, index=str(index_dir))
                is_done = False
    return is_done


def purge_here(settings: Settings, index_dir: Path, verify: bool) -> None:
    """A worker's job. What any worktree still has is kept."""
    roots = recorded_roots(index_dir)
    generation = writer.open_for_writing(index_dir, read_all=verify)
    if not roots or generation is None:
        return
    trees = [tree for root in roots if (tree := _tree_at(root, settings, index_dir))]
    in_use = [(segment.name, mask) for tree in trees for segment, mask in tree.snapshot.parts]
    tracked = {path for tree in trees for path in tree.paths - tree.scan.untracked}
    edit = writer.Edit()
    for record, segment in zip(generation.manifest, generation.segments, strict=True):
        is_unused = np.ones(record.docs, np.bool_)
        for name, is_used in in_use:
            if name == segment.name:
                is_unused &= ~is_used
        leftovers = set(compress(segment.paths(), (is_unused & _has_text(segment)).tolist()))
        if leftovers - tracked if segment.size >= _LARGE_SEGMENT else leftovers:
            record.deleted.update(np.flatnonzero(is_unused).tolist())
            edit.folded.append(record)
        else:
            edit.kept.append(record)
    if edit.folded:
        records = [*edit.kept, *write_segments(index_dir, writer.live_documents(index_dir, edit.folded))]
        manifest = Manifest(records, secrets.token_hex(8), generation.manifest.max_file_size)
        writer.publish(index_dir, generation.number, manifest)
        _discard_bundles_with({record.file_name for record in edit.folded}, settings)


def _tree_at(root: Path, settings: Settings, index_dir: Path) -> WorkingTree | None:
    """None if the folder has gone, or has another index now."""
    if not root.is_dir() or (saved := SavedTree(root, settings)).index_dir != index_dir:
        return None
    saved.load_newest()
    return saved.tree


def _discard_bundles_with(segments: set[str], settings: Settings) -> None:
    """Version 0.1 copied a small workspace into bundles."""
    for folder in (settings.index_dir / ".bundles").glob("[!.]*"):
        with suppress(DamagedIndexError, OSError):
            if (generation := open_generation(folder)) and segments & Bundle(folder, generation).first_docs.keys():
                discard(folder)
