"""A workspace's place in the cache, which the worktrees of one repository share.

    <index>/.workspaces/<repository>/                     an ordinary index
    <index>/.workspaces/<repository>/trees/<tree>/root    the path of one working tree
    <index>/.workspaces/<repository>/trees/<tree>/<segment>.<rules>.<size limit>

The last has an int64 for each document of the segment: the stamp of a file that was seen to have its text, or 0. With
these a new process reads only the files that have changed. A damaged stamp matches no file, so it needs no checksum.
"""

import hashlib
import math
import os
import time
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import numpy as np

from acdc_mcp.index.folder import RULES, DamagedIndexError
from acdc_mcp.index.generation import Generation, open_generation
from acdc_mcp.index.overlay import Stamps
from acdc_mcp.names import Name
from acdc_mcp.settings import Settings
from acdc_mcp.sources.git.urls import parse_remote
from acdc_mcp.sources.scratch import make_private_folder
from acdc_mcp.sources.workspace.checkout import Checkout
from acdc_mcp.sources.workspace.scanner import Scanner
from acdc_mcp.sources.workspace.working_tree import WorkingTree
from acdc_mcp.sync.indexing import IndexRequest
from acdc_mcp.sync.locking.lock import try_lock

WORKSPACES = ".workspaces"
_QUICK_TO_REPEAT = 128 << 10
"""The size of an index in memory that each new process may as well build again."""


class SavedTree:
    """A working tree over the newest index that this process has loaded for it."""

    def __init__(self, root: Path, settings: Settings) -> None:
        checkout = Checkout.around(root)
        shared = f"{checkout.common_dir}\0{root.relative_to(checkout.top)}" if checkout else str(root)
        self.index_dir = settings.index_dir / WORKSPACES / _digest(shared)
        if checkout is None:
            make_private_folder(self.index_dir)
        self.checkout = checkout or Checkout.plain(root, self.index_dir / "empty.git")
        self.origins = cache(partial(_origins, self.checkout))
        self.scanner = Scanner(self.checkout, [settings.cache_dir.resolve(), settings.index_dir.resolve()])
        self.tree = WorkingTree(root, self.scanner, settings.max_file_size)
        self._max_file_size = settings.max_file_size
        self._tree_dir = self.index_dir / "trees" / _digest(str(root))
        self._generation: Generation | None = None
        self._looked_at = 0.0
        self._record_root()

    def needs_saving(self) -> bool:
        return self.tree.is_worth_saving or self._has_older_rules()

    def _has_older_rules(self) -> bool:
        return self._generation is not None and any(record.rules < RULES for record in self._generation.manifest)

    def request(self) -> IndexRequest:
        self._record_root()
        return IndexRequest(self.tree.source(), self.index_dir, self._max_file_size)

    def save_if_quick(self) -> None:
        """Saves what was indexed in memory on opening, since a command ends before a worker could do so."""
        is_worth_it = self.tree.bytes_in_memory > (_QUICK_TO_REPEAT if self._generation else 0)
        if is_worth_it and not (self.tree.unindexed or self._has_older_rules()):
            with suppress(OSError, DamagedIndexError), try_lock(self.index_dir) as is_held:
                if is_held:
                    from acdc_mcp.sync import index_steps

                    index_steps.run_all(self.request())
                    self.load_newest()

    def load_newest(self) -> None:
        """Moves to the newest saved index, which is done only on opening and around a save or a purge.

        If worktrees that differ followed each other's saves, each would keep saving its own files again.
        """
        newest = None
        with suppress(DamagedIndexError, OSError):  # the next save replaces it
            newest = open_generation(self.index_dir, self._generation)
        known, stored = self._generation, self._read_stamps(newest)
        if not (known and newest and (known.number, known.segments) == (newest.number, newest.segments)):
            self._generation = newest
            self.tree.rebase(newest.snapshot if newest else None, stored)
        self.look(math.inf)
        self._write_stamps(stored)

    def look(self, asked_at: float) -> None:
        """Afterwards the tree has every edit that was finished at this time."""
        if self._generation and any(each.is_damaged() for each in self._generation.segments):
            self._generation, self._looked_at = None, 0.0
            self.tree.rebase(None, {})
        if self._looked_at <= asked_at:
            started = time.monotonic()
            self.tree.look()
            self._looked_at = started

    def _record_root(self) -> None:
        """A purge keeps only the text of the trees that are recorded."""
        with suppress(OSError):
            if not (self._tree_dir / "root").exists():
                make_private_folder(self._tree_dir)
                (self._tree_dir / "root.new").write_bytes(os.fsencode(self.checkout.folder))
                (self._tree_dir / "root.new").replace(self._tree_dir / "root")

    def _stamps_file(self, segment: str) -> Path:
        return self._tree_dir / f"{segment}.{RULES}.{self._max_file_size}"

    def _read_stamps(self, generation: Generation | None) -> dict[str, Stamps]:
        if generation is None:
            return {}
        stamps = {}
        for segment in generation.segments:
            with suppress(OSError, ValueError):
                stamps[segment.name] = np.frombuffer(self._stamps_file(segment.name).read_bytes(), np.int64)
        return stamps

    def _write_stamps(self, stored: dict[str, Stamps]) -> None:
        current = self.tree.saved_stamps()
        with suppress(OSError):  # without them, the next start only takes longer
            for segment, stamps in current.items():
                if not np.array_equal(stamps, stored.get(segment, ())):
                    self._stamps_file(segment).write_bytes(stamps.tobytes())
            for file in self._tree_dir.glob("*.flat.*"):
                if file.name.rsplit(".", 2)[0] not in current:
                    file.unlink()


def recorded_roots(index_dir: Path) -> list[Path]:
    """The working trees that have used this index."""
    return [Path(os.fsdecode(file.read_bytes())) for file in index_dir.glob("trees/*/root")]


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:20]


def _origins(checkout: Checkout) -> frozenset[Name]:
    """The repositories that hold an older copy of the same files. A part of a checkout stands for none."""
    if not checkout.is_repository or checkout.folder != checkout.top:
        return frozenset()
    origin = checkout.origin()
    urls = [
        str(checkout.top / origin) if origin.startswith(".") else origin,
        str(checkout.top),
        str(checkout.common_dir),
    ]
    return frozenset(remote.name for remote in map(parse_remote, filter(None, urls)) if not remote.problem)
