"""Keeps the newest generation of one index mapped."""

import os
import time
from pathlib import Path

from acdc_mcp.index.folder import DamagedIndexError
from acdc_mcp.index.generation import Generation, open_generation
from acdc_mcp.index.snapshot import Snapshot

_CLOCK_GRAIN_NS = 2_000_000_000
"""Two changes this close together may leave a folder with one time of change."""


class IndexWatcher:
    def __init__(self, folder: Path) -> None:
        self.problem = ""
        """Why the index, though it exists, could not be opened at the last look."""
        self._folder = str(folder)
        self._generation: Generation | None = None
        self._settled_stamp: int | None = None
        """The folder's time of change when it was last read, once that time is old enough to be trusted."""

    def look(self) -> Snapshot | None:
        """The same object for as long as the index is the same."""
        try:
            stamp = os.stat(self._folder).st_mtime_ns
        except OSError:
            stamp = 0
        known = self._generation
        if stamp != self._settled_stamp or not known or not all(each.is_untouched() for each in known.segments):
            self._settled_stamp = stamp if abs(time.time_ns() - stamp) > _CLOCK_GRAIN_NS else None
            self._reopen()
        return self._generation.snapshot if self._generation else None

    def _reopen(self) -> None:
        known, self.problem = self._generation, ""
        try:
            newest = open_generation(Path(self._folder), known)
        except DamagedIndexError as error:
            newest, self.problem = None, f"the index is damaged ({error}) and will be rebuilt"
        except OSError as error:
            newest, self.problem = None, f"the index cannot be read: {error.strerror}"
        if not (known and newest and known.manifest.seal == newest.manifest.seal and known.segments == newest.segments):
            self._generation = newest
