"""Cheap signs that something has changed, so that nobody has to look at thousands of repositories to learn it."""

import itertools
from pathlib import Path

from acdc_mcp.system.stamps import touch

_numbers = itertools.count(1)  # threads may share it, since `next` is one step
_own_changes = _wake_ups = 0


def announce(index_dir: Path) -> None:
    """Tells every process that an index or a status has changed, by the time of the top index folder."""
    touch(index_dir)


def own_changes() -> int:
    """It changes with this process's own view of any repository, such as a failure that the disk would not take."""
    return _own_changes


def count_own_change() -> None:
    global _own_changes
    _own_changes = next(_numbers)


def wake_ups() -> int:
    return _wake_ups


def wake_updater() -> None:
    """Has this process's updater look at once for what is due. Any thread may call it."""
    global _wake_ups
    _wake_ups = next(_numbers)
