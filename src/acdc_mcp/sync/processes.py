"""Child processes that cannot outlive the task that started them."""

import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import anyio
from anyio.abc import ByteReceiveStream, Process

from acdc_mcp import system
from acdc_mcp.sync.failures import GitError, StalledError

_TICK = 0.25
_KEPT_STDERR = 8192


async def start(argv: Sequence[str], env: Mapping[str, str], cwd: Path | None, stderr: int) -> Process:
    # A session of its own has no terminal to prompt on, and can be ended as a whole.
    with anyio.CancelScope(shield=True):
        process = await anyio.open_process(argv, env=env, cwd=cwd, stderr=stderr, start_new_session=True)
    return process  # noqa: RET504 - mypy takes a cancel scope to swallow the return inside it


async def end(process: Process) -> None:
    with anyio.CancelScope(shield=True):
        if process.returncode is None:
            system.end_process_tree(process.pid, force=False)
            with anyio.move_on_after(0.3):
                await process.wait()
            system.end_process_tree(process.pid, force=True)
        with anyio.move_on_after(0.3):
            await process.aclose()


def _drop_old_lines(stderr: bytearray) -> None:
    if len(stderr) > _KEPT_STDERR:
        del stderr[:-_KEPT_STDERR]
        del stderr[: stderr.find(b"\n", 0, _KEPT_STDERR // 2) + 1]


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
                _drop_old_lines(stderr)
                on_progress(chunk)

    async def watch(scope: anyio.CancelScope) -> None:
        # Counting ticks, not reading a clock, forgives the time that this process was paused. A daemon that git
        # started may keep the pipes open after git has gone.
        nonlocal silence
        while silence <= (patience if process.returncode is None else 2 * _TICK):
            await anyio.sleep(_TICK)
            silence += _TICK
        scope.cancel()

    # The guard's stdin closes with this process, so even SIGKILL cannot leave its git beside the next leader's.
    process = await start(system.guarded(argv), env, cwd, subprocess.PIPE)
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
