"""Keeps the newest generation of each repository mapped, for one process."""

import os
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from acdc_mcp.index.corpus import Corpus
from acdc_mcp.index.folder import DamagedIndexError
from acdc_mcp.index.generation import Generation, open_generation

_CLOCK_GRAIN_NS = 2_000_000_000
"""Two changes this close together may leave a folder with one time of change."""


@dataclass
class _Slot:
    folder: str
    generation: Generation | None = None
    problem: str = ""
    settled_stamp: int | None = None
    """The folder's time of change when it was last read, once that time is old enough to be trusted."""

    def refresh(self) -> None:
        try:
            stamp = os.stat(self.folder).st_mtime_ns
        except OSError:
            stamp = 0
        known = self.generation
        if stamp == self.settled_stamp and known and all(file.is_untouched() for file in known.files):
            return
        self.settled_stamp = stamp if abs(time.time_ns() - stamp) > _CLOCK_GRAIN_NS else None
        self.problem = ""
        try:
            newest = open_generation(Path(self.folder), known)
        except DamagedIndexError as error:
            newest, self.problem = None, f"the index is damaged ({error}) and will be rebuilt"
        except OSError as error:
            newest, self.problem = None, f"the index cannot be read: {error.strerror}"
        if not (known and newest and known.manifest.seal == newest.manifest.seal and known.files == newest.files):
            self.generation = newest


class Catalog:
    def __init__(self, folders: Mapping[str, Path], max_file_size: int) -> None:
        self._slots = {name: _Slot(str(folder)) for name, folder in sorted(folders.items())}
        self._max_file_size = max_file_size
        self._corpus = Corpus({}, max_file_size)
        self._lock = threading.Lock()

    def current(self) -> tuple[Corpus, dict[str, str]]:
        """What can be searched now, and what is wrong with the indexes that exist but cannot be.

        A corpus never changes, so a call that keeps it sees one commit of each repository throughout.
        """
        with self._lock:
            for slot in self._slots.values():
                slot.refresh()
            generations = {name: slot.generation for name, slot in self._slots.items() if slot.generation}
            if generations != self._corpus.generations:
                self._corpus = Corpus(generations, self._max_file_size)
            return self._corpus, {name: slot.problem for name, slot in self._slots.items() if slot.problem}
