"""Child processes that cannot outlive the task that started them."""

import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import anyio
from anyio.abc import ByteReceiveStream, Process

from acdc_mcp import system
from acdc_mcp.sync.failures import GitError, StalledError

_TICK = 0.25
_KEPT_STDERR = 8192


def python_module(name: str) -> list[str]:
    """`-P` keeps the current folder, which may be anybody's project, off the import path."""
    return [sys.executable, "-P", "-W", "ignore", "-m", name]


async def start(argv: Sequence[str], env: Mapping[str, str], cwd: Path | None, stderr: int) -> Process:
    # A session of its own has no terminal to prompt on, and can be ended as a whole.
    with anyio.CancelScope(shield=True):
        return await anyio.open_process(argv, env=env, cwd=cwd, stderr=stderr, start_new_session=True)


async def end(process: Process) -> None:
    with anyio.CancelScope(shield=True):
        if process.returncode is None:
            system.end_process_tree(process.pid, force=False)
            with anyio.move_on_after(0.3):
                await process.wait()
            system.end_process_tree(process.pid, force=True)
        with anyio.move_on_after(0.3):
            await process.aclose()


async def run_git(
    argv: Sequence[str],
    env: Mapping[str, str],
    cwd: Path,
    patience: float,
    on_progress: Callable[[bytes], None] = lambda chunk: None,
) -> bytes:
    """Git's stdout. It is ended once it has written nothing for `patience` seconds."""
    stdout, stderr = bytearray(), bytearray()
    silence = 0.0

    async def drain(stream: ByteReceiveStream, into: bytearray) -> None:
        nonlocal silence
        async for chunk in stream:
            silence = 0
            into += chunk
            if into is stderr:
                del stderr[:-_KEPT_STDERR]
                on_progress(chunk)

    async def watch(scope: anyio.CancelScope) -> None:
        # Counting ticks, not reading a clock, forgives the time that this process was paused. A daemon that git
        # started may keep the pipes open after git has gone.
        nonlocal silence
        while silence <= (patience if process.returncode is None else 2 * _TICK):
            await anyio.sleep(_TICK)
            silence += _TICK
        scope.cancel()

    process = await start([*python_module("acdc_mcp.sync.guard"), *argv], env, cwd, subprocess.PIPE)
    try:
        assert process.stdout and process.stderr
        async with anyio.create_task_group() as watching:
            watching.start_soon(watch, watching.cancel_scope)
            async with anyio.create_task_group() as reading:
                reading.start_soon(drain, process.stdout, stdout)
                reading.start_soon(drain, process.stderr, stderr)
            await process.wait()
            watching.cancel_scope.cancel()
        if process.returncode is None:
            raise StalledError(f"git made no progress for {patience:g}s, the --git-repos-timeout")
    finally:
        await end(process)
    if process.returncode:
        raise GitError.from_output(bytes(stderr))
    return bytes(stdout)
