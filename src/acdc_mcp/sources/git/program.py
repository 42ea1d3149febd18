"""Finds git, and makes sure that it is new enough."""

import os
import re
import subprocess
from functools import lru_cache

from acdc_mcp.records import Record
from acdc_mcp.sources.failures import SyncError
from acdc_mcp.system.disk import find_program

OLDEST_GIT = (2, 31)
"""The first with `--config-env`, which keeps a user name off the command line."""

_HOOK_EVENTS = (
    *("reference-transaction", "post-checkout", "post-index-change", "pre-auto-gc", "post-merge"),
    *("pre-merge-commit", "prepare-commit-msg", "commit-msg", "post-rewrite"),
)


class Program(Record):
    path: str
    version: str
    """Empty if it did not say."""
    hooks_off: tuple[str, ...]
    """Settings that stop the hooks which are defined in config. From git 2.54, those ignore `core.hooksPath`."""


def find_git(*, afresh: bool = False) -> Program:
    if afresh:
        _find.cache_clear()
    return _find(os.environ.get("PATH", ""))


@lru_cache(1)
def _find(search_path: str) -> Program:
    path = find_program("git")
    if path is None:
        raise SyncError("git is not on PATH", "Install git, or add its folder to PATH in the host's MCP settings.")
    found = re.search(r"version (\d+)\.(\d+)\S*", _ask(path, "--version"))
    version = (int(found[1]), int(found[2])) if found else OLDEST_GIT  # a broken git says why when it is used
    if version < OLDEST_GIT:
        raise SyncError(
            "git {}.{} is too old: acdc-mcp needs {}.{} or later".format(*version, *OLDEST_GIT),
            "Install a newer git, and put its folder first on PATH in the host's MCP settings.",
        )
    switches = [f"hook.{event}" for event in _HOOK_EVENTS] if version > (2, 54) else []
    if version >= (2, 54):  # at first, a hook could be switched off only by its own name
        keys = _ask(path, "config", "--name-only", "--get-regexp", r"^hook\..+\.event$").splitlines()
        switches += sorted({key.removesuffix(".event") for key in keys if "=" not in key})
    return Program(
        path,
        found[0].removeprefix("version ") if found else "",
        tuple(f"{switch}.enabled=false" for switch in switches),
    )


def _ask(*argv: str) -> str:
    try:
        answer = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, cwd=os.sep, timeout=10)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return answer.stdout.decode(errors="replace")
