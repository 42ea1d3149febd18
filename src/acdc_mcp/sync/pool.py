"""A pool of worker processes, so that indexing neither blocks the event loop nor stays in its memory.

A message in either direction is a pickle behind its length. The standard pools do not fit: they cannot end a busy
worker together with its git, and their workers outlive a killed parent.
"""

import os
import pickle
import subprocess
import sys
from typing import Any

import anyio
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream

from acdc_mcp.sources.failures import SyncError
from acdc_mcp.sources.git.command import git_environment
from acdc_mcp.system import children

_MOST_WORKERS = 4


class WorkerPool:
    """Workers start when first needed, and end with the `async with` block."""

    def __init__(self) -> None:
        self.size = min(os.cpu_count() or 1, _MOST_WORKERS)
        self._free = anyio.Semaphore(self.size)
        self._idle: list[Process] = []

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
                result = await _exchange(worker, pickle.dumps((job, arguments)))
            except BaseException:
                await children.end(worker)
                raise
            self._idle.append(worker)
        if isinstance(result, Exception):
            raise result
        return result


async def _start_worker() -> Process:
    # -P keeps the current folder, which may be anybody's project, off the import path.
    argv = [sys.executable, "-P", "-W", "ignore", "-m", "acdc_mcp.sync.worker"]
    return await children.start(argv, git_environment(), None, subprocess.DEVNULL)


async def _exchange(worker: Process, request: bytes) -> Any:
    assert worker.stdin and worker.stdout
    replies = BufferedByteReceiveStream(worker.stdout)
    try:
        await worker.stdin.send(len(request).to_bytes(8) + request)
        return pickle.loads(await replies.receive_exactly(int.from_bytes(await replies.receive_exactly(8))))
    except (anyio.IncompleteRead, anyio.BrokenResourceError, anyio.ClosedResourceError):
        raise SyncError("an indexing process died", "Check that the machine has memory to spare.") from None
