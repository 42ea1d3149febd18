"""When Python looks for garbage. A look takes seconds once a large project is resolved, and then finds next to none."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_MANY_OBJECTS = 200_000
_MOST_SET_ASIDE = 5_000_000
_set_aside = 0


@contextmanager
def without_collections() -> Iterator[None]:
    """For work that keeps nearly all that it makes. If that is much, ordinary collections pass over it afterwards."""
    global _set_aside
    gc.disable()
    try:
        yield
    finally:
        if (made := gc.get_count()[0]) > _MANY_OBJECTS:
            if _set_aside > _MOST_SET_ASIDE:
                collect_all()
            _set_aside += made
            gc.freeze()
        gc.enable()


def collect_all() -> None:
    """Looks also at what was set aside."""
    global _set_aside
    if _set_aside:
        _set_aside = 0
        gc.unfreeze()
    gc.collect()
