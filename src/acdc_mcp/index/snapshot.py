"""One state of one source, ready to be searched."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from acdc_mcp.index.segment import Segment

Part = tuple[Segment, NDArray[np.bool_]]
"""A segment, and which of its files count."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    """It never changes, so a call that keeps it sees one revision throughout."""

    revision: str
    max_file_size: int
    """The limit that it was indexed under."""
    parts: tuple[Part, ...]
    roots: tuple[str, ...] = ()
    """For files on disk, the folders that their paths start from. A package may be installed in several."""
    is_indirect: bool = False
    """For a package, that no project of the user's asks for it by name."""
