"""How git is started: deaf to the repository around it, to the user's hooks and to prompts."""

import os
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import anyio

from acdc_mcp import system
from acdc_mcp.settings import VARIABLE_PREFIX
from acdc_mcp.sources.failures import NETWORK_CURE, STALLED, GitError, StalledError
from acdc_mcp.sources.git.program import find_git
from acdc_mcp.system import children

LOCAL_PATIENCE = 1800
"""Seconds for work that needs no remote, during which git may say nothing."""
_TICK = 0.25
_KEPT_STDERR = 8192
_STALLED_CURE = f"{NETWORK_CURE} If the server is only slow, run `acdc-mcp sync` with a higher --git-repos-timeout."
READ_ONLY = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none", "GIT_OPTIONAL_LOCKS": "0"}
"""The variables that keep git from fetching anything, and from refreshing its index."""

# Inherited, these would aim `reset --hard` at somebody's own work, or print credentials.
_DROPPED_VARIABLES = (
    VARIABLE_PREFIX,
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_NAMESPACE", "GIT_PREFIX"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH"),
    *("GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_TRACE", "GIT_CURL_VERBOSE"),
    *("GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"),
)
_FIXED_VARIABLES = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh",
    "GIT_LITERAL_PATHSPECS": "1",
    "LANGUAGE": "C",  # `failures` reads git's messages
}
_CONFIG = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.symlinks=false",
    "core.sparseCheckoutCone=false",
    "core.longpaths=true",
    "core.precomposeUnicode=false",  # on macOS, git would respell the paths that it is asked about
    "core.logAllRefUpdates=false",  # a reflog would keep every old commit alive
    "gc.auto=0",  # automatic upkeep detaches, and would outlive the lock
    "maintenance.auto=false",
    "fetch.unpackLimit=1",  # only a kept pack reports progress without a terminal
    "fetch.prune=false",
    "fetch.writeCommitGraph=false",
    "fetch.recurseSubmodules=false",
    "submodule.recurse=false",
    "clone.rejectShallow=false",
    "merge.verifySignatures=false",
    "merge.autoStash=false",
    f"diff.orderFile={os.devnull}",
)


def git_environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """For git, and for the workers that start it."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(_DROPPED_VARIABLES)}
    return {**kept, **_FIXED_VARIABLES, **(extra or {})}


def git_command(clone: Path | None, *arguments: str) -> list[str]:
    """Naming the folders keeps git from finding an outer repository when a clone has lost its `.git`."""
    program = find_git()
    place = ["-C", str(clone), f"--git-dir={clone / '.git'}", f"--work-tree={clone}"] if clone else []
    return [
        program.path,
        *place,
        *(word for setting in (*_CONFIG, *program.hooks_off) for word in ("-c", setting)),
        *arguments,
    ]


async def run_locally(clone: Path, *arguments: str) -> bytes:
    """For a command that may change a repository in the cache, and needs no remote."""
    variables = git_environment({"GIT_NO_LAZY_FETCH": "1"})
    return await run_git(git_command(clone, *arguments), variables, clone.parent, LOCAL_PATIENCE)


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

    async def drain(stream: "anyio.abc.ByteReceiveStream", into: bytearray) -> None:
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
    process = await children.start(system.guarded(argv), env, cwd, subprocess.PIPE)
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
            raise StalledError(f"{STALLED} for {patience:g}s", _STALLED_CURE)
    finally:
        await children.end(process)
    if process.returncode:
        raise GitError.from_output(bytes(stderr))
    return bytes(stdout)
