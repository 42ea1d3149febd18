"""Keeps the newest generation of one index mapped."""

from pathlib import Path

from acdc_mcp.index.folder import DamagedIndexError
from acdc_mcp.index.generation import Generation, open_generation
from acdc_mcp.index.snapshot import Snapshot
from acdc_mcp.system.stamps import settled_stamp_at


class IndexWatcher:
    def __init__(self, folder: Path) -> None:
        self.problem = ""
        """Why the index, though it exists, could not be opened at the last look."""
        self._folder = str(folder)
        self._generation: Generation | None = None
        self._stamp: int | None = None
        """The folder's stamp when it was last read."""

    def look(self) -> Snapshot | None:
        """The newest snapshot. It is the same object for as long as the index is the same."""
        stamp, known = settled_stamp_at(self._folder), self._generation
        is_same_folder = stamp is not None and stamp == self._stamp
        if not (is_same_folder and known and all(each.is_untouched() for each in known.segments)):
            self._stamp = stamp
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
