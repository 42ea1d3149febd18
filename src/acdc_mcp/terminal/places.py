"""Tools speak of paths from a project's top. A shell speaks of paths from the current folder. This converts them."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from acdc_mcp.names import OWN_CODE
from acdc_mcp.printable import printable
from acdc_mcp.project import current_project
from acdc_mcp.sources.entries import Entry
from acdc_mcp.sources.workspace.checkout import Checkout
from acdc_mcp.tools import Tool

_HEADER = re.compile(r"## (?P<repo>.+?): (?P<path>.+?)(?P<remark> \(.*\))?")
_FILE_ROW = re.compile(r"(?P<indent> *)(?P<path>[^ :][^:]*?)(?P<rest>:\d+\b.*| \(\d+ lines?\))")


def with_paths_from_top(asked: Tool, top: Path) -> Tool:
    """A path that exists from the top as it stands keeps that meaning, unless it starts with `./` or `../`."""

    def from_top(typed: str) -> str:
        path = re.sub(r":\d+(?:[-:]\d+)?$", "", typed)
        is_from_here = path.split("/")[0] in (".", "..") or not os.path.lexists(top / path)
        whole = Path(os.path.abspath(path))
        if is_from_here and os.path.lexists(whole) and whole.is_relative_to(top):
            return ("" if whole == top else whole.relative_to(top).as_posix()) + typed.removeprefix(path)
        return typed

    changed: dict[str, Any] = {name: from_top(getattr(asked, name)) for name in asked.given & {"path", "at"}}
    return replace(asked, **changed)


def folders_in_checkout(entries: Iterable[Entry]) -> dict[str, str]:
    """By name, what goes before the paths of each workspace of this checkout, to make them paths from its top.

    If no workspace is in the checkout around the current folder, each counts from the top of its own.
    """
    checkouts = {str(each.name): each.origin for each in entries if isinstance(each.origin, Checkout)}
    here = current_project()
    checkouts = {name: it for name, it in checkouts.items() if it.top == here} or checkouts
    return {name: "".join(f"{part}/" for part in it.folder.relative_to(it.top).parts) for name, it in checkouts.items()}


class Places:
    """Names a file on disk as `path:line`, which a terminal lets one click."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        entries = list(entries)
        self._roots = {str(it.name): it.snapshot.roots[0] for it in entries if it.snapshot and it.snapshot.roots}
        self._own = [str(each.name) for each in entries if each.name.kind in OWN_CODE]

    def of(self, repo: str, path: str, line: int | str | None = None) -> str:
        """Empty for a file that is not on disk, as in a cached repository or an archive."""
        if repo not in self._roots or not os.path.isfile(whole := os.path.join(self._roots[repo], path)):
            return ""
        with suppress(ValueError, OSError):  # it is on another drive, or the current folder is gone
            relative = os.path.relpath(whole)
            if repo in self._own or len(relative) < len(whole):
                whole = relative
        return printable(f"{whole}:{line}" if line else whole)

    def in_body(self, body: str) -> Iterator[str]:
        """The rows of a reply's body. A row's path is in the source that the last header named."""
        rows = body.split("\n")
        repo = self._own[0] if len(self._own) == 1 else ""
        for row, below in zip(rows, [*rows[1:], ""], strict=True):
            if header := _HEADER.fullmatch(row):
                repo, line = header["repo"], re.match(r"\d+", below)
                place = self.of(repo, header["path"], line[0] if line else None)
                yield place + (header["remark"] or "") if place else row
            elif (file := _FILE_ROW.fullmatch(row)) and (place := self.of(repo, file["path"])):
                yield file["indent"] + place + file["rest"]
            else:
                yield row
