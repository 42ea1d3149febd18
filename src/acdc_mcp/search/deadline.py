"""When a search must stop."""

import time

SEARCH_SECONDS = 20


class Deadline:
    """Searches ask between small steps. Another thread may cancel."""

    def __init__(self, seconds: float = SEARCH_SECONDS) -> None:
        self._end = time.monotonic() + seconds
        self.was_hit = False
        """Whether some step was left out, which makes the results partial."""

    def cancel(self) -> None:
        self._end = 0

    def has_passed(self) -> bool:
        self.was_hit = self.was_hit or time.monotonic() >= self._end
        return self.was_hit
