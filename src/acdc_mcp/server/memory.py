"""Keeps a server that runs for days as small as what it holds.

glibc gives each thread a heap of its own, up to eight for each core, and a heap keeps what is freed in it. Calls run in
whichever thread is idle, so in time every heap would grow to fit the largest call.
"""

import ctypes
import gc
import sys
import time

import anyio

_LIBC = ctypes.CDLL(None) if sys.platform == "linux" else None
_IS_GLIBC = hasattr(_LIBC, "gnu_get_libc_version")
_M_ARENA_MAX = -8
_IDLE_SECONDS = 10
_BUSY_CPU_SECONDS = 0.2


def prepare_heap() -> None:
    """Call this before any thread starts. Python runs one at a time, so they lose nothing by sharing a heap."""
    gc.freeze()
    gc.set_threshold(10_000, 3, 3)  # a resolver makes many small objects, and nearly all live until its call ends
    if _LIBC and _IS_GLIBC:
        _LIBC.mallopt(_M_ARENA_MAX, 1)


async def give_back_when_idle() -> None:
    """Python collects only while it allocates, so an idle server would keep the garbage of its last calls."""
    was_busy = False
    while True:
        started = time.process_time()
        await anyio.sleep(_IDLE_SECONDS)
        is_busy = time.process_time() - started > _BUSY_CPU_SECONDS
        if was_busy and not is_busy:
            gc.collect()
            if _LIBC and _IS_GLIBC:
                _LIBC.malloc_trim(0)
        was_busy = is_busy
