"""The time that one call may take, and the record of everything that its answer leaves out."""

import time
from collections.abc import Callable, Sequence
from itertools import chain

from acdc_mcp.memoized import note_outside_read
from acdc_mcp.notes import Note, OutOfTime

SEARCH_SECONDS = 20


class Budget:
    """Searches ask `is_spent` between small steps, and call `omit` wherever a limit may have cost a result.

    Every reply starts with the `omissions`. Another thread may cancel.
    """

    def __init__(self, seconds: float = SEARCH_SECONDS) -> None:
        self.is_cancelled = False
        self.omissions: list[Note] = []
        self.gaps: list[Note] = []
        """What was never read and could hold an answer. It would be noise beside hits, so only a zero names it."""
        self.gap_finders: list[Callable[[], Sequence[Note]]] = []
        """For the gaps that take time to find."""
        self.has_filters = False
        """Whether the caller could have narrowed the search."""
        self._seconds, self._end = seconds, time.monotonic() + seconds

    def cancel(self) -> None:
        self.is_cancelled = True

    def allow(self, seconds: float) -> None:
        """Changes how long the whole call may take."""
        self.extend(seconds - self._seconds)
        self._seconds = seconds

    def extend(self, seconds: float) -> None:
        """Gives back time that went to waiting and not to searching."""
        self._end += seconds

    def is_spent(self) -> bool:
        """Ask only where True makes you skip work, since the reply will then call itself partial."""
        if not self.is_cancelled and time.monotonic() < self._end:
            return False
        note_outside_read()  # so the next call does the skipped work, and keeps the rest
        note = f"The search stopped after {round(self._seconds, 1):g} seconds, so these results are partial."
        self.omit(OutOfTime(f"{note} Add a filter." if self.has_filters else note))
        return True

    def found_nothing(self) -> None:
        """Call this before a reply says that there is no match, no definition or no such file."""
        for gap in chain(self.gaps, *(find() for find in self.gap_finders)):
            self.omit(gap)

    def omit(self, note: Note) -> None:
        if note not in self.omissions:
            self.omissions.append(note)
