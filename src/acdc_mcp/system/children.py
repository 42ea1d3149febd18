"""Child processes that cannot outlive the task that started them."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import anyio

from acdc_mcp import system


async def start(argv: Sequence[str], env: Mapping[str, str], cwd: Path | None, stderr: int) -> "anyio.abc.Process":
    with anyio.CancelScope(shield=True):
        process = await anyio.open_process(argv, env=env, cwd=cwd, stderr=stderr, **system.START_APART)
    return process  # noqa: RET504 - mypy takes a cancel scope to swallow the return inside it


async def end(process: "anyio.abc.Process") -> None:
    with anyio.CancelScope(shield=True):
        if process.returncode is None:
            system.end_process_tree(process.pid, force=False)
            with anyio.move_on_after(0.3):
                await process.wait()
            system.end_process_tree(process.pid, force=True)
        with anyio.move_on_after(0.3):
            await process.aclose()
