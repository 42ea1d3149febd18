"""The time that one file may take."""

import time

# Each stage stops before the next, so a file that is too slow to read whole still yields its first definitions.
STOP_READING = 0.45
STOP_PARSING = 0.65
STOP_QUERYING = 0.85
STOP_LISTING = 1.0


class TimeLimit:
    """Counts this thread's processor time, so that a busy machine does not shorten outlines."""

    def __init__(self) -> None:
        self.complete = True
        self._started = time.thread_time()
        self._started_on_wall = time.monotonic()

    def past(self, seconds: float) -> bool:
        """Whether to give up, which also records that the result is incomplete."""
        # The wall clock is far cheaper to read, and is never behind the processor's.
        if time.monotonic() - self._started_on_wall < seconds or time.thread_time() - self._started < seconds:
            return False
        self.complete = False
        return True
