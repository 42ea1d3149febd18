"""Which repositories a living leader has taken on, so that other instances neither repeat its work nor wait for it.

A claim only saves work. Nothing goes wrong if one is missed, or if the disk has no room for it.
"""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from acdc_mcp.sync.locking.held_sets import HeldSet, held_sets
from acdc_mcp.sync.locking.lock import PAUSED_SECONDS, heartbeat
from acdc_mcp.system.stamps import seconds_since_change

_PREFIX = ".acdc-claims-"


@contextmanager
def open_claims(index_dir: Path) -> Iterator[HeldSet | None]:
    """A leader's claims, by the names of the repositories' folders. None if the disk will not take them."""
    with ExitStack() as stack:
        claims = None
        with suppress(OSError):
            claims = stack.enter_context(closing(HeldSet(index_dir, _PREFIX)))
            stack.enter_context(heartbeat(claims.path))
        yield claims


def claimed(index_dir: Path) -> set[str]:
    """The claims of all leaders that are not paused."""
    return {name for path, names in held_sets(index_dir, _PREFIX).items() if not _is_paused(path) for name in names}


def paused_leader(index_dir: Path) -> str:
    """Its process id, if there is a leader and none is running. Otherwise empty."""
    paths = held_sets(index_dir, _PREFIX)
    return min(paths, key=seconds_since_change).suffix.lstrip(".") if paths and all(map(_is_paused, paths)) else ""


def _is_paused(path: Path) -> bool:
    return seconds_since_change(path) > PAUSED_SECONDS
