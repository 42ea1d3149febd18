"""A workspace's place in the cache, which the worktrees of one repository share."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from acdc_mcp.index.folder import RULES, DamagedIndexError
from acdc_mcp.index.generation import Generation, open_generation
from acdc_mcp.names import Name
from acdc_mcp.settings import Settings
from acdc_mcp.sources.git.urls import parse_remote
from acdc_mcp.sources.scratch import make_private_folder
from acdc_mcp.sources.workspace.checkout import Checkout
from acdc_mcp.sources.workspace.stamps import Stamper
from acdc_mcp.sources.workspace.working_tree import WorkingTree
from acdc_mcp.sync import usage


class SavedTree:
    """A working tree over the newest index that this process has loaded for it."""

    def __init__(self, root: Path, settings: Settings) -> None:
        folders = settings.index_dir / ".workspaces"
        checkout = Checkout.around(root)
        shared = f"{checkout.common_dir}\0{root.relative_to(checkout.top)}" if checkout else str(root)
        self.index_dir = folders / hashlib.sha256(os.fsencode(shared)).hexdigest()[:20]
        usage.hold(settings, self.index_dir)
        if checkout is None:
            make_private_folder(self.index_dir)
        self.checkout = checkout or Checkout.plain(root, self.index_dir / "empty.git")
        self.origins = _origins(self.checkout)
        caches = [settings.cache_dir.resolve(), settings.index_dir.resolve()]
        self.tree = WorkingTree(root, Stamper(self.checkout, caches), settings.max_file_size)
        self._generation: Generation | None = None

    def needs_saving(self) -> bool:
        is_outdated = any(record.rules < RULES for record in self._generation.manifest) if self._generation else False
        return self.tree.is_worth_saving or is_outdated

    def load_newest(self) -> None:
        """Only done before and after saving. Worktrees that followed each other's saves would undo them for ever."""
        newest = None
        with suppress(DamagedIndexError, OSError):  # the next save replaces it
            newest = open_generation(self.index_dir, self._generation)
        known = self._generation
        if not (known and newest and (known.number, known.files) == (newest.number, newest.files)):
            self._generation = newest
            self.tree.rebase(newest.snapshot if newest else None)
        self.tree.look()

    def look(self) -> None:
        if self._generation and any(file.is_damaged() for file in self._generation.files):
            self._generation = None
            self.tree.rebase(None)
        self.tree.look()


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
