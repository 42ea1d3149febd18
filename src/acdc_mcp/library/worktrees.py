"""Points a call at the worktree that it names. Agents often work in one beside a server that started in another.

Such a call gets a library of its own, in which that worktree stands in the workspace's place. So its packages, history
and uncommitted work are all the worktree's, and no other call sees two copies of the project.
"""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from acdc_mcp.library.collections.workspaces import names_of
from acdc_mcp.names import Name, SourceKind
from acdc_mcp.sources.entries import Entry
from acdc_mcp.sources.failures import SyncError
from acdc_mcp.sources.workspace.checkout import Checkout
from acdc_mcp.sources.workspace.worktrees import other_worktrees

_LINE = re.compile(r":\d+(?:[-:]\d+)?$")


class Tree(NamedTuple):
    """A workspace, or the same folder in another worktree of its repository."""

    name: Name
    folder: Path
    top: Path
    """The top of its worktree."""
    workspace: Path
    """The folder of the configured workspace that it is, or stands in for."""


def trees_of(workspaces: Iterable[Path]) -> list[Tree]:
    names = names_of(list(workspaces))
    trees = []
    others: dict[Path, tuple[Path, Path]] = {}
    for folder, name in names.items():
        trees.append(Tree(name, folder, folder, folder))
        if not (checkout := Checkout.nearest(folder)):
            continue
        with suppress(SyncError, OSError):  # the workspace's own entry says what is wrong with it
            for other in other_worktrees(checkout):
                others.setdefault(other.folder, (other.top, folder))
    longer_names = names_of(list({*names, *others}))
    return trees + [Tree(longer_names[it], it, *others[it]) for it in others if it not in names]


def may_name_a_tree(repo: str, paths: Iterable[str]) -> bool:
    """A quick test, since most calls name none."""
    return any(re.search(r"[/\\]|^[.~]", each) for each in (repo, *paths))


def aimed(trees: list[Tree], entries: Mapping[Name, Entry], repo: str, paths: Iterable[str]) -> tuple[Tree | None, str]:
    """The tree that a call is about, if it names one, and its `repo` with that tree's name in place of a folder."""
    if tree := _named(trees, entries, repo):
        return tree, f"={tree.name}"
    found, items = None, []
    for item in repo.split(","):
        text, at, ref = item.strip().rpartition("@") if "@" in item else (item.strip(), "", "")
        if tree := _named(trees, entries, text):
            found, item = tree, f"={tree.name}{at}{ref}"
        items.append(item)
    for path in paths:
        # The path is the more exact, since an agent may repeat the `repo` of an earlier reply beside it.
        if "@" in repo or ".." in re.split(r"[/\\]", path):
            continue
        for start in {each.workspace for each in trees}:
            tree = _holding(trees, os.path.join(start, _LINE.sub("", path)))
            if tree is None or not (os.path.isabs(path) or start in tree.top.parents):
                continue
            if found or tree.folder != tree.workspace:
                return tree, f"={tree.name}" if repo else ""
    return found, ",".join(items)


def _named(trees: list[Tree], entries: Mapping[Name, Entry], text: str) -> Tree | None:
    """By the name that replies give it, or by a folder in it. A listed repository keeps its own name."""
    text = text.removeprefix("=")
    for tree in trees:
        if text == str(tree.name) and tree.name not in entries:
            return tree
    if any(name.kind is SourceKind.REPOSITORY and name.base == text.strip("/") for name in entries):
        return None
    if os.path.isabs(folder := os.path.expanduser(text)):
        return _holding(trees, folder) if os.path.isdir(folder) else None
    if not re.search(r"[/\\]|^\.\.?$", text):
        return None
    places = {os.path.realpath(tree.workspace / text) for tree in trees} if "\0" not in text else set()
    return next((tree for tree in trees if {str(tree.top), str(tree.folder)} & places), None)


def _holding(trees: list[Tree], path: str) -> Tree | None:
    """The innermost, since one worktree may lie inside another."""
    if "\0" in path:
        return None
    folder = Path(os.path.realpath(path) if os.path.isdir(path) else os.path.realpath(os.path.dirname(path)))
    around = [tree for tree in trees if folder.is_relative_to(tree.top)]
    return max(around, key=lambda it: (len(it.top.parts), folder.is_relative_to(it.folder)), default=None)
