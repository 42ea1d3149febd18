"""Hears from the operating system which installs to look at. Looking at 40,000 files every second would keep a core
busy. An event is only a hint, and a slow sweep finds what no event tells."""

import logging
import os
import re
import sys
from collections.abc import AsyncIterator, Collection, Iterable
from pathlib import Path

from acdc_mcp.packages.installs import Install

_TOP = re.compile(r".*?[/\\](?:node_modules|site-packages|vendor|unplugged|registry|checkouts|pkg[/\\]mod)(?=[/\\]|$)")
_WATCH_LIMIT = Path("/proc/sys/fs/inotify/max_user_watches")
_STEP_MILLISECONDS = 100


async def touched_installs(installs: Collection[Install]) -> AsyncIterator[Collection[Install]]:
    """The first batch is all of them, since they may have changed before the watch began."""
    from watchfiles import awatch

    logging.getLogger("watchfiles").setLevel(logging.ERROR)
    by_folder: dict[str, list[Install]] = {}
    for install in installs:
        for folder in install.folders:
            by_folder.setdefault(folder, []).append(install)
    # Linux watches single folders, and would follow links if it were asked for trees. The others watch a few trees.
    is_by_folder = sys.platform == "linux"
    folders = _affordable(by_folder) if is_by_folder else {_top_of(each) for each in installs}
    is_first = True
    async for events in awatch(
        *(folder for folder in folders if folder.isprintable()),
        watch_filter=None,
        recursive=not is_by_folder,
        debounce=500,
        step=_STEP_MILLISECONDS,
        rust_timeout=1000,
        yield_on_timeout=True,
        force_polling=False,
        ignore_permission_denied=True,  # which also ignores a folder that has just gone
    ):
        yield installs if is_first else {each for _, path in events for each in _owners(path, by_folder)}
        is_first = False


def _affordable(folders: Iterable[str]) -> list[str]:
    """The user's editor and build tools draw on the same limit, so this takes at most an eighth of it."""
    return sorted(folders, key=len)[: int(_WATCH_LIMIT.read_text()) // 8]


def _top_of(install: Install) -> str:
    place = min(install.folders, key=len, default=str(install.package.location))
    return match[0] if (match := _TOP.match(place)) else place


def _owners(path: str, by_folder: dict[str, list[Install]]) -> list[Install]:
    while path not in by_folder and (parent := os.path.dirname(path)) != path:
        path = parent
    return by_folder.get(path, [])
