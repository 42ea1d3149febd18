"""Keeps a snapshot equal to the files on disk.

The saved index may be of an older state, or of another worktree. It is trusted only for the files whose text it is seen
to hold, so nothing needs to be known about how it came to be.
"""

import secrets
import time
from pathlib import Path

from acdc_mcp.index.overlay import Overlay
from acdc_mcp.index.snapshot import Snapshot
from acdc_mcp.sources.local_files import Folder
from acdc_mcp.sources.source import SourceFile
from acdc_mcp.sources.workspace.stamps import Stamp, Stamper

_SECOND = 1_000_000_000
_MOST_AT_ONCE = 2 << 20
"""Bytes of new text that a call indexes itself. More is left to the workers."""
_MOST_IN_MEMORY = 32 << 20
_WORTH_SAVING_BYTES = 1 << 20
_WORTH_SAVING_SEGMENTS = 16
_FILE_WEIGHT = 500
"""What a file costs to index beside its text, in bytes."""


class WorkingTree:
    """One thread at a time may use it."""

    def __init__(self, root: Path, stamper: Stamper, max_file_size: int) -> None:
        self.snapshot = Snapshot("", max_file_size, ())
        self.stamps: dict[str, Stamp] = {}
        self.paths: frozenset[str] = frozenset()
        """The same object until a file comes or goes."""
        self.unindexed: set[str] = set()
        """The files that are missing from the snapshot until the tree is saved."""
        self._root = root
        self._stamper = stamper
        self._max_file_size = max_file_size
        self._overlay = Overlay(None)
        self._doubtful: set[str] = set()
        """The files to compare again, even if their stamps stay the same."""

    @property
    def is_worth_saving(self) -> bool:
        segments = self._overlay.in_memory()
        is_heavy = len(segments) > _WORTH_SAVING_SEGMENTS or sum(each.size for each in segments) > _WORTH_SAVING_BYTES
        return is_heavy or bool(self.unindexed)

    def rebase(self, saved: Snapshot | None) -> None:
        """Moves to another saved index. A `look` must follow."""
        older, self._overlay = self._overlay, Overlay(saved)
        self._doubtful |= self.stamps.keys() - self._overlay.keep_from(older)

    def source(self) -> Folder:
        """The tree as of the last look, to be saved."""
        base = self._overlay.base
        changes = {base.revision: self._overlay.differences(self.stamps)} if base else {}
        return Folder(self._root, secrets.token_hex(8), list(self.stamps), changes)

    def look(self) -> None:
        now = time.time_ns()
        stamps = self._stamper.stamps()
        if stamps == self.stamps and not self._doubtful:
            return
        changed = self._doubtful | {path for path, stamp in stamps.items() if self.stamps.get(path) != stamp}
        gone = self.stamps.keys() - stamps.keys()
        if gone or len(stamps) != len(self.paths):
            self.paths = frozenset(stamps)
        self.stamps = stamps
        self._doubtful = {path for path in changed & stamps.keys() if _is_too_young(stamps[path], now)}
        self._update(changed | gone)
        self.snapshot = Snapshot("", self._max_file_size, self._overlay.parts(), (str(self._root),))

    def _update(self, paths: set[str]) -> None:
        folder = Folder(self._root, paths=sorted(paths & self.stamps.keys()))
        files = folder.files(self._max_file_size)
        likely = [file for file in files if self._overlay.may_hold(file.path, file.size)]
        reused = {document.path for document in folder.documents(likely) if self._overlay.reuse(document)}
        for path in paths - reused:
            self._overlay.remove(path)
        self.unindexed -= paths
        new = [file for file in files if file.path not in reused]
        if self._has_room_for(new):
            self._overlay.add(folder.documents(new))
        else:
            self.unindexed |= {file.path for file in new}

    def _has_room_for(self, files: list[SourceFile]) -> bool:
        weight = sum(_FILE_WEIGHT + (file.size if file.skipped_as is None else 0) for file in files)
        return weight <= _MOST_AT_ONCE and sum(each.size for each in self._overlay.in_memory()) < _MOST_IN_MEMORY


def _is_too_young(stamp: Stamp, now: int) -> bool:
    """A second edit within one tick of the file system's clock would leave the same stamp. Some tick every 2 s."""
    changed_at = max(stamp[2:])
    return now - changed_at < (2 * _SECOND if changed_at % _SECOND == 0 else _SECOND // 20)
