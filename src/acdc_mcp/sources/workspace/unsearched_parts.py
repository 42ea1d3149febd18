"""Finds the parts of a project that a search of its folder cannot see."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from acdc_mcp.notes import Note
from acdc_mcp.printable import plural, printable_path, some
from acdc_mcp.sources.failures import SyncError
from acdc_mcp.sources.workspace.checkout import Checkout
from acdc_mcp.sources.workspace.scanner import Scanner
from acdc_mcp.system.stamps import stamp_at

_REMEMBERED_SECONDS = 60
_MOST_SUBFOLDERS = 200
_FILLED_BY_TOOLS = ("node_modules", "vendor", "deps", "_deps", "build", "target")


class UnsearchedParts:
    """Asking git costs as much as a scan, so the answer is kept until git's index or the top folder changes."""

    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner
        self._remembered: tuple[object, Sequence[Note]] = (None, ())

    def find(self) -> Sequence[Note]:
        checkout = self._scanner.checkout
        with suppress(SyncError, OSError):
            period = time.time() // _REMEMBERED_SECONDS
            state = (period, checkout.index_stamp(), stamp_at(checkout.folder), list(self._scanner.nested))
            if state != self._remembered[0]:
                self._remembered = (state, list(_gaps_in(self._scanner)))
        return self._remembered[1]


def _gaps_in(scanner: Scanner) -> Iterator[Note]:
    checkout = scanner.checkout
    folder = printable_path(os.fsencode(checkout.folder))
    if absent := checkout.list_not_checked_out():
        places = dict.fromkeys(_outermost_missing(checkout.folder, path) for path in absent)
        yield (
            f"{folder} is a sparse checkout. Not checked out, and not searched: {_named(places)} "
            f"({plural(len(absent), 'file')}). `git sparse-checkout add` gets a folder."
        )
    yield from empty_submodules(checkout)
    ignored, unreadable = checkout.list_ignored()
    if unreadable:
        yield f"Folders in {folder} that could not be read: {_named(unreadable)}. Check the permissions."
    if clones := [os.fsencode(each) for each in _clones_among(checkout, ignored)]:
        yield (
            f"Repositories of their own that git ignores in {folder}, and that were not searched with it: "
            f"{_named(clones)}. To search one, add it to --workspace, as in {folder}/{printable_path(clones[0])}."
        )
    for inner in scanner.nested.values():
        yield from _gaps_in(inner)


def empty_submodules(checkout: Checkout) -> Iterator[Note]:
    if empty := [path for path in checkout.list_submodules() if _is_empty_folder(checkout.folder / os.fsdecode(path))]:
        yield (
            f"Submodules of {printable_path(os.fsencode(checkout.folder))} that are not checked out, and were not "
            f"searched: {_named(empty)}. `git submodule update --init` gets them."
        )


def _named(paths: Iterable[bytes]) -> str:
    return some(list(map(printable_path, paths)), 5)


def _outermost_missing(top: Path, path: bytes) -> bytes:
    parts = path.split(b"/")
    folders = (b"/".join(parts[:depth]) + b"/" for depth in range(1, len(parts)))
    return next((each for each in folders if not os.path.exists(os.path.join(top, os.fsdecode(each)))), path)


def _is_empty_folder(path: Path) -> bool:
    with suppress(OSError):
        return not any(path.iterdir())
    return False


def _clones_among(checkout: Checkout, ignored: list[bytes]) -> Iterator[str]:
    """An ignored folder may be a clone, or hold several. One that a tool has fetched is no part of the project."""
    found = set()
    for name in (os.fsdecode(path) for path in ignored if path.endswith(b"/")):
        folder = checkout.folder / name
        with suppress(OSError):
            inside = [] if (folder / ".git").exists() else islice(folder.iterdir(), _MOST_SUBFOLDERS)
            found |= {each.relative_to(checkout.folder) for each in (folder, *inside) if (each / ".git").is_dir()}
    for clone in sorted(found):
        if not any(part.startswith(".") or part in _FILLED_BY_TOOLS for part in clone.parts):
            yield clone.as_posix()
