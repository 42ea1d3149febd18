"""Settings for property tests."""

import os

from hypothesis import HealthCheck, settings


def seeded(examples):
    """The same examples in every run. FUZZ_TIMES multiplies them, for a longer hunt."""
    count = examples * int(os.environ.get("FUZZ_TIMES", 1))
    return settings(
        max_examples=count, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
    )
