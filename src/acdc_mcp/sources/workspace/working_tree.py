"""Keeps a snapshot equal to the files on disk.

The saved index may be of an older state, or of another worktree. It is trusted only for the files whose text it has
been seen to hold, so nothing needs to be known about how it came to be.
"""

import os
import secrets
import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from acdc_mcp.index.documents import FileKind
from acdc_mcp.index.overlay import UNKNOWN, Overlay, Stamps
from acdc_mcp.index.snapshot import Snapshot
from acdc_mcp.sources.local_files import Folder
from acdc_mcp.sources.source import SourceFile
from acdc_mcp.sources.workspace.scanner import Scan, Scanner
from acdc_mcp.sources.workspace.unsearched_parts import UnsearchedParts
from acdc_mcp.system.stamps import is_too_young

_MOST_AT_ONCE = 2 << 20
"""Bytes of new text that a call indexes itself. More is left to the workers."""
_MOST_IN_MEMORY = 32 << 20
_WORTH_SAVING_BYTES = 1 << 20
_WORTH_SAVING_SEGMENTS = 16
_FILE_WEIGHT = 500
"""What a file costs to index beside its text, in bytes."""


class WorkingTree:
    """One thread at a time may use it."""

    def __init__(self, root: Path, scanner: Scanner, max_file_size: int) -> None:
        find_gaps = UnsearchedParts(scanner).find
        self.snapshot = Snapshot("", max_file_size, (), (str(root),), is_working_folder=True, gaps=find_gaps)
        self.scan = Scan([], np.zeros(0, np.int64), frozenset())
        self.paths: frozenset[str] = frozenset()
        """The same object until a file comes or goes."""
        self.unindexed: set[int] = set()
        """The stamps of the files that are missing from the snapshot until the tree is saved."""
        self._root = root
        self._scanner = scanner
        self._max_file_size = max_file_size
        self._overlay = Overlay(None, {})
        self._being_saved: tuple[str | None, dict[str, int]] = (None, {})
        """The revision of the last `source`, and the stamps of its files."""
        self._needs_matching = True
        self._doubted: set[int] = set()
        """The stamps of files to read again, since they might be edited and keep them."""

    @property
    def bytes_in_memory(self) -> int:
        return sum(segment.size for segment in self._overlay.in_memory())

    @property
    def is_worth_saving(self) -> bool:
        has_many = len(self._overlay.in_memory()) > _WORTH_SAVING_SEGMENTS
        return has_many or self.bytes_in_memory > _WORTH_SAVING_BYTES or bool(self.unindexed)

    def saved_stamps(self) -> dict[str, Stamps]:
        """For each saved segment's name, the stamps that are known to mean its documents."""
        doubted = list(self._doubted)
        saved = {segment.name: stamps for segment, stamps in self._overlay.stamps.items() if segment.name}
        return {name: np.where(np.isin(stamps, doubted), UNKNOWN, stamps) for name, stamps in saved.items()}

    def rebase(self, saved: Snapshot | None, stamps: Mapping[str, Stamps]) -> None:
        """Moves to another saved index, with stamps that another process found for it. A `look` must follow."""
        known = {**stamps, **self.saved_stamps()}
        revision, stamp_by_path = self._being_saved
        if saved and saved.revision == revision:
            # A file that still has the stamp it had before the workers read it cannot have changed meanwhile.
            for segment, _ in saved.parts:
                by_doc = np.array([stamp_by_path.get(path, UNKNOWN) for path in segment.paths()], np.int64)
                known[segment.name] = np.where(segment.docs["kind"] == FileKind.UNREADABLE, UNKNOWN, by_doc)
        self._overlay, self._being_saved = Overlay(saved, known), (None, {})
        self._needs_matching, self.unindexed = True, set()

    def source(self) -> Folder:
        """The tree as of the last look, to be saved."""
        base, scan = self._overlay.base, self.scan
        changes = {base.revision: self._overlay.differences(scan.paths, scan.stamps)} if base else {}
        revision, files = secrets.token_hex(8), zip(scan.paths, scan.stamps.tolist(), strict=True)
        self._being_saved = (revision, {path: stamp for path, stamp in files if stamp not in self._doubted})
        return Folder(self._root, revision, sorted(self.paths), changes, scan.untracked)

    def look(self) -> None:
        scan = self._scanner.scan()
        if np.array_equal(scan.stamps, self.scan.stamps) and not (self._doubted or self._needs_matching):
            return
        self._needs_matching = True  # until this look is through
        self._overlay.forget(self._doubted)
        masks, is_missing = self._overlay.match(scan.stamps)
        missing = {scan.paths[number]: scan.stamps.item(number) for number in np.flatnonzero(is_missing).tolist()}
        self.unindexed = self.unindexed.intersection(missing.values()) - self._doubted
        self._doubted = set()
        self._take_in({path: stamp for path, stamp in missing.items() if stamp not in self.unindexed}, scan.untracked)
        if missing:
            masks, _ = self._overlay.match(scan.stamps)
        if scan.paths != self.scan.paths:
            self.paths = frozenset(scan.paths)
        self.scan, self._needs_matching = scan, False
        self.snapshot = replace(self.snapshot, parts=self._overlay.parts(masks))

    def _take_in(self, stamps: dict[str, int], untracked: frozenset[str]) -> None:
        """A file whose text is indexed already is only compared. The others are indexed here if they are few."""
        if not stamps:
            return
        started = time.time_ns()
        folder = Folder(self._root, paths=stamps, untracked=untracked)
        files, slots = folder.files(self._max_file_size), self._overlay.slots(stamps)
        self._doubted = {stamps[file.path] for file in files if _may_change_unseen(file, started)}
        same_size = [
            file for file in files if any(each.docs["size"].item(doc) == file.size for each, doc in slots[file.path])
        ]
        reused = set()
        for document in folder.documents(same_size):
            if self._overlay.reuse(document, stamps[document.path], slots[document.path]):
                reused.add(document.path)
            if document.kind is FileKind.UNREADABLE:  # the cause may pass, and leave the stamp as it is
                self._doubted.add(stamps[document.path])
        new = [file for file in files if file.path not in reused]
        weight = sum(_FILE_WEIGHT + (file.size if file.skipped_as is None else 0) for file in new)
        if weight <= _MOST_AT_ONCE and self.bytes_in_memory < _MOST_IN_MEMORY:
            self._overlay.add(folder.documents(new), stamps)
        else:
            self.unindexed.update(stamps[file.path] for file in new)


def _may_change_unseen(file: SourceFile, now_ns: int) -> bool:
    try:
        return is_too_young(os.lstat(file.key), now_ns)
    except OSError:
        return True
