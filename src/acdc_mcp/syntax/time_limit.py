"""The time that one file may take."""

import time

# Each stage stops before the next, so a file that is too slow to read whole still yields its first definitions.
STOP_READING = 0.45
STOP_PARSING = 0.65
STOP_QUERYING = 0.85
STOP_LISTING = 1.0
_INDEXED_BYTES, _LARGEST_FACTOR = 500_000, 6


class TimeLimit:
    """Counts this thread's processor time, so that a busy machine does not shorten outlines."""

    def __init__(self, size: int = 0) -> None:
        """A text of a size that the index does not take is parsed only when a call needs it, and gets longer."""
        self._factor = min(_LARGEST_FACTOR, 4 * size / _INDEXED_BYTES) if size > _INDEXED_BYTES else 1
        self.complete = True
        self._started = time.thread_time()
        self._started_on_wall = time.monotonic()

    def past(self, seconds: float) -> bool:
        """Whether to give up, which also records that the result is incomplete."""
        seconds *= self._factor
        # The wall clock is far cheaper to read, and is never behind the processor's.
        if time.monotonic() - self._started_on_wall < seconds or time.thread_time() - self._started < seconds:
            return False
        self.complete = False
        return True
