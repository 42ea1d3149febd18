"""An entry such as `~/src/*`: every git repository directly in one folder."""

import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import anyio

from acdc_mcp.printable import printable
from acdc_mcp.sources.failures import SyncError
from acdc_mcp.sources.forges.finder import Choice, Finder, ListedRepository, wildcard
from acdc_mcp.sources.git.urls import BadUrlError, local_remote


class LocalFolder(Finder):
    longest_interval = 10

    def __init__(self, pattern: Path, ref: str) -> None:
        if "*" in str(pattern.parent) and not os.path.isdir(pattern.parent):
            raise BadUrlError("only the last part of a local path may hold *")
        self.label = printable(pattern.as_posix())
        self._folder = pattern.parent
        self._pattern = wildcard(pattern.name)
        self._ref = ref

    @property
    def identity(self) -> str:
        return self.label

    def look_now(self) -> list[ListedRepository] | None:
        with suppress(SyncError):
            return self._scan()
        return None

    async def find(self, found: dict[str, ListedRepository], known: Collection[str]) -> None:
        found.update((each.path, each) for each in await anyio.to_thread.run_sync(self._scan, abandon_on_cancel=True))

    def _scan(self) -> list[ListedRepository]:
        try:
            names = sorted(filter(self._pattern.match, os.listdir(self._folder)))
        except OSError as error:
            raise SyncError(f"cannot read the folder: {error.strerror}", "Check the path, and its disk.") from None
        times = {name: _last_commit(os.path.join(self._folder, name)) for name in names if name != ".git"}
        return [ListedRepository(name, pushed_at=time) for name, time in times.items() if time is not None]

    def choose(self, found: Sequence[ListedRepository]) -> Choice:
        return Choice(
            [
                replace(local_remote(self._folder / each.path, self._ref), is_discovered=True, pushed_at=each.pushed_at)
                for each in found
            ]
        )


def _last_commit(folder: str) -> float | None:
    """Roughly when it was. None if the folder is no checkout, linked work tree or bare repository."""
    is_bare = os.path.isfile(os.path.join(folder, "HEAD")) and os.path.isdir(os.path.join(folder, "objects"))
    for mark in ("objects",) if is_bare else (".git/objects", ".git"):
        with suppress(OSError):
            return os.path.getmtime(os.path.join(folder, mark))
    return None
