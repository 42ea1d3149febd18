"""One state of one source, ready to be searched."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from acdc_mcp.index.segment import Segment
from acdc_mcp.notes import Note
from acdc_mcp.records import Record

Part = tuple[Segment, NDArray[np.bool_]]
"""A segment, and which of its files count."""


class Snapshot(Record, eq=False):
    """It never changes, so a call that keeps it sees one revision throughout."""

    revision: str
    max_file_size: int
    """The size limit that it was indexed under."""
    parts: tuple[Part, ...]
    roots: tuple[str, ...] = ()
    """For files on disk, the folders that their paths start from. A package may be installed in several."""
    is_indirect: bool = False
    """For a package, that no project of the user's asks for it by name."""
    is_working_folder: bool = False
    """Whether it is of a folder that somebody edits. Its text must go when its files do, so no bundle may copy it."""
    gaps: Callable[[], Sequence[Note]] = tuple
    """Finds the parts of the project that it does not hold. That takes time, so ask only where nothing was found."""
