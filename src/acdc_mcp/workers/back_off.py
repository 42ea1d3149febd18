"""When to try again after a failure. Everything that retries by itself uses this."""

import time
from dataclasses import dataclass


@dataclass
class BackOff:
    """The pause doubles with each failure in a row. Times are on the wall clock, which runs while a laptop sleeps."""

    first: float
    longest: float
    failures: int = 0
    failed_at: float = 0.0

    @property
    def retry_at(self) -> float:
        """0 if there is nothing to wait for, or if the clock has been set back."""
        if not self.failures or time.time() < self.failed_at:
            return 0
        return self.failed_at + min(self.first * 2.0 ** min(self.failures - 1, 20), self.longest)

    def is_over(self) -> bool:
        return time.time() >= self.retry_at

    def fail(self) -> None:
        self.failures, self.failed_at = self.failures + 1, time.time()

    def reset(self) -> None:
        self.failures = 0
