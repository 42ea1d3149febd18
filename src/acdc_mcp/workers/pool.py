"""A pool of worker processes, so that indexing neither blocks the event loop nor stays in its memory.

A message in either direction is a pickle behind its length. The standard pools do not fit: they cannot end a busy
worker together with its git, and their workers outlive a killed parent.
"""

import math
import os
import pickle
import subprocess
import sys
from typing import Any

import anyio

from acdc_mcp.sources.failures import StalledError, SyncError
from acdc_mcp.sources.git.command import git_environment
from acdc_mcp.system import children

_MOST_WORKERS = 4
_LEAST_PATIENCE = 10
_LONGEST_JOB = 3600


class WorkerPool:
    """Workers start when first needed, and end with the `async with` block.

    One that has made no progress with its job for `patience` seconds is ended.
    """

    def __init__(self, patience: float = 60) -> None:
        self._patience = max(patience, _LEAST_PATIENCE)
        self.size = min(os.cpu_count() or 1, _MOST_WORKERS)
        self._free = anyio.Semaphore(self.size)
        self._idle: list[anyio.abc.Process] = []

    async def __aenter__(self) -> "WorkerPool":
        return self

    async def __aexit__(self, *exception: object) -> None:
        while self._idle:
            await children.end(self._idle.pop())

    async def call(self, job: str, *arguments: object) -> Any:
        """Runs the function that `job` names, as `module:function`, and returns its result or raises its error."""
        async with self._free:
            worker = self._idle.pop() if self._idle else await _start_worker()
            try:
                result = await _exchange(worker, pickle.dumps((job, arguments)), self._patience)
            except BaseException:
                await children.end(worker)
                raise
            self._idle.append(worker)
        if isinstance(result, Exception):
            raise result
        return result


async def _start_worker() -> "anyio.abc.Process":
    # Numpy's idle threads would look like work. -P keeps the current folder, which may be any project, off the path.
    argv = [sys.executable, "-P", "-W", "ignore", "-m", "acdc_mcp.workers.main"]
    return await children.start(argv, git_environment({"OPENBLAS_NUM_THREADS": "1"}), None, subprocess.DEVNULL)


async def _exchange(worker: "anyio.abc.Process", request: bytes, patience: float) -> Any:
    from anyio.streams.buffered import BufferedByteReceiveStream

    assert worker.stdin and worker.stdout
    replies = BufferedByteReceiveStream(worker.stdout)
    try:
        with anyio.fail_after(_LONGEST_JOB):
            with anyio.fail_after(patience):
                await worker.stdin.send(len(request).to_bytes(8) + request)
            while not (size := await _next_size(replies, patience)):
                pass  # a heartbeat
            with anyio.fail_after(patience):
                return pickle.loads(await replies.receive_exactly(size))
    except TimeoutError:
        raise StalledError(
            "an indexing process stopped answering",
            "If the disk is slow, raise --git-repos-timeout.",
        ) from None
    except (anyio.IncompleteRead, anyio.BrokenResourceError, anyio.ClosedResourceError):
        raise SyncError("an indexing process died", "Check that the machine has memory to spare.") from None


async def _next_size(replies: Any, patience: float) -> int:
    """Counting seconds, not reading a clock, forgives the time that this process was paused."""
    for _ in range(math.ceil(patience)):
        with anyio.move_on_after(1):
            return int.from_bytes(await replies.receive_exactly(8))
    raise TimeoutError
