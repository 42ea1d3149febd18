"""Finds the worktrees of a repository by git's own records, which costs far less than starting git."""

import os
from contextlib import suppress
from pathlib import Path

from acdc_mcp.sources.workspace.checkout import Checkout


def other_worktrees(checkout: Checkout) -> list[Checkout]:
    """The same folder in each other worktree that is still there, the main one first."""
    if not checkout.is_repository:
        return []
    common = checkout.common_dir
    tops = [common.parent] if common.name == ".git" else []
    for record in sorted(common.glob("worktrees/*/gitdir")):
        with suppress(OSError, ValueError):
            link = _path_in(record, b"")
            # The record outlives a worktree that was deleted by hand, and another checkout may have taken its place.
            if _path_in(link, b"gitdir: ") == record.parent:
                tops.append(link.parent)
    inside = checkout.folder.relative_to(checkout.top)
    others = [Checkout(top / inside, top, top / ".git") for top in tops if top != checkout.top]
    return [each for each in others if each.folder.is_dir()]


def _path_in(file: Path, prefix: bytes) -> Path:
    return (file.parent / os.fsdecode(file.read_bytes().removeprefix(prefix).rstrip(b"\r\n"))).resolve()
