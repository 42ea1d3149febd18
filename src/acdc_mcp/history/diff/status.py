"""Asks git which files of a checkout differ from HEAD. It loads little, since the hook asks at each stop."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from acdc_mcp.budget import Budget
from acdc_mcp.printable import printable_path
from acdc_mcp.records import Record
from acdc_mcp.sources.failures import GitError
from acdc_mcp.sources.git.output import reading
from acdc_mcp.sources.git.program import find_git
from acdc_mcp.sources.workspace.checkout import Checkout
from acdc_mcp.sources.workspace.worktrees import other_worktrees

ABSENT, LINK, SUBMODULE = "000000", "120000", "160000"
"""Modes of a file, as git gives them."""
_FILTER_OFF = {"clean": "", "process": "", "required": "false"}


class Status(NamedTuple):
    """One file that `git status` names."""

    path: str
    committed: tuple[str, str] | None
    """Its blob and its mode in HEAD."""
    mode: str = ""
    """On disk. Git gives none for an untracked file."""
    staged_blob: str = ""
    is_as_staged: bool = False
    staged_mode: str = ABSENT
    is_conflicted: bool = False


class Repository(Record):
    """The workspace's own repository, or one of its submodules."""

    top: Path
    inside: bytes
    """The workspace's folder in it, with a slash after it, or nothing."""
    outside: bytes
    """Its own folder in the workspace, likewise."""
    budget: Budget
    index_file: str = ""
    """Where git's index is, if not in its usual place."""

    def statuses(self) -> Iterator[Status]:
        options = ("--porcelain=v2", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=dirty")
        variables = self._without_filters() | ({"GIT_INDEX_FILE": self.index_file} if self.index_file else {})
        output = self._run("status", *options, "--", self.inside or b".", variables=variables)
        for record in output.split(b"\0"):
            if record.startswith(b"? "):
                if record.endswith(b"/") and self.top / os.fsdecode(record[2:]) in self._worktrees:
                    continue
                yield Status(self._path(record[2:].rstrip(b"/")), None, SUBMODULE if record.endswith(b"/") else "")
            elif record.startswith(b"1 "):
                *words, name = record.split(b" ", 8)
                _, states, _, head_mode, staged_mode, mode, head_blob, staged_blob = map(bytes.decode, words)
                committed = None if head_mode == ABSENT else (head_blob, head_mode)
                yield Status(self._path(name), committed, mode, staged_blob, states[1] == ".", staged_mode)
            elif record.startswith(b"u "):  # a conflict, in which HEAD's side is the second of three
                *words, name = record.split(b" ", 10)
                head_mode, mode, head_blob = (words[at].decode() for at in (4, 6, 8))
                committed = None if head_mode == ABSENT else (head_blob, head_mode)
                yield Status(self._path(name), committed, mode, is_conflicted=True)

    def submodules(self) -> Iterator["Repository"]:
        """Those that are checked out."""
        listing = b"\0" + self._run("ls-files", "-z", "--stage", "--", self.inside or b".")
        for name in dict.fromkeys(re.findall(rb"\x00160000 \w+ \d\t([^\0]+)", listing)):
            folder = self.top / os.fsdecode(name)
            if (folder / ".git").exists() and folder.resolve() == folder:
                yield Repository(folder, b"", self.outside + name.removeprefix(self.inside) + b"/", self.budget)

    @property
    def checkout(self) -> Checkout:
        return Checkout(self.top, self.top, self.top / ".git")

    @cached_property
    def _worktrees(self) -> set[Path]:
        """Agents keep them inside the checkout, where git takes each for an untracked folder."""
        return {each.top for each in other_worktrees(self.checkout)}

    def _without_filters(self) -> dict[str, str]:
        """Git would run the programs that the user's config names as filters. These variables turn each one off."""
        keys = self._run("config", "-z", "--name-only", "--get-regexp", r"^filter\.", ok=1).split(b"\0")[:-1]
        filters = {os.fsdecode(key).rpartition(".")[0] for key in keys}
        settings = [(f"{name}.{key}", value) for name in filters for key, value in _FILTER_OFF.items()]
        inherited = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        variables = {"GIT_CONFIG_COUNT": str(inherited + len(settings))}
        for number, (key, value) in enumerate(settings, inherited):
            variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        return variables

    def _path(self, name: bytes) -> str:
        return printable_path(self.outside + name.removeprefix(self.inside))

    def _run(self, *arguments: str | bytes, variables: dict[str, str] | None = None, ok: int = 0) -> bytes:
        """Unlike our other commands, these keep the user's config, which says how files are checked out."""
        place = ("-C", str(self.top), f"--git-dir={self.top / '.git'}", f"--work-tree={self.top}")
        command = [find_git().path, *place, "-c", "core.fsmonitor=false", *arguments]
        with reading(command, variables or {}, self.budget, ok=ok) as output:
            return output.read()


def uncommitted_paths(checkout: Checkout, budget: Budget) -> list[str]:
    """In the whole checkout and its submodules. The untracked ones come last."""
    statuses, _ = statuses_within(Repository(checkout.top, b"", b"", budget))
    return [status.path for status in sorted(statuses, key=lambda each: not each.mode)]


def has_uncommitted_work(checkout: Checkout, budget: Budget) -> bool:
    with suppress(GitError):
        return any(Repository(checkout.top, checkout.prefix, b"", budget).statuses())
    return False


def statuses_within(repository: Repository) -> tuple[list[Status], list[Path]]:
    """What `git status` names there and in each submodule, and where those submodules keep their objects."""
    statuses, folders = list(repository.statuses()), []
    for submodule in repository.submodules():
        try:
            inner_statuses, inner_folders = statuses_within(submodule)
            if inner_statuses:
                folders += [submodule.checkout.common_dir / "objects", *inner_folders]
                statuses += inner_statuses
        except GitError:
            path = printable_path(submodule.outside)
            repository.budget.omit(f"Git cannot read these submodules, so edits in them are not listed: {path}.")
    return statuses, folders
