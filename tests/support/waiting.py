"""Waits for what happens in other processes."""

import time

PATIENCE = 60
"""Seconds. Only a failing test waits this long, so it can be generous to a loaded machine."""


def eventually(probe, seconds=PATIENCE, every=0.1):
    """The probe's first true result."""
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < deadline, f"still {result!r} after {seconds} s"
        time.sleep(every)
    return result
