"""Tells which files of a checkout there are, with a stamp for each that changes whenever the file does."""

import os
import stat
from collections.abc import Sequence
from pathlib import Path

from acdc_mcp.printable import printable_path
from acdc_mcp.sources.failures import GitError
from acdc_mcp.sources.workspace.checkout import Checkout, finish

Stamp = tuple[int, int, int, int]
"""Size, inode and both times of change."""


class Stamper:
    def __init__(self, checkout: Checkout, left_out: Sequence[Path]) -> None:
        self._checkout = checkout
        self._left_out = left_out
        self._listing: bytes | None = None
        self._paths: list[str] = []
        self._places: list[bytes] = []
        """Where on disk each of the paths is."""
        self._nested: dict[str, Stamper] = {}

    def stamps(self) -> dict[str, Stamp]:
        """This runs for every call. Git lists the files on one core while the known ones are stamped on another."""
        git = self._checkout.start_listing()
        stamps = _stamp_all(self._places)
        if (listing := finish(git)) != self._listing:
            known = dict(zip(self._places, stamps, strict=True))
            self._take(listing)
            stamps = [known.get(place) or _stamp_all([place])[0] for place in self._places]
        found = {path: stamp for path, stamp in zip(self._paths, stamps, strict=True) if stamp}
        if len(found) < len(stamps):
            for path, place, stamp in zip(self._paths, self._places, stamps, strict=True):
                if stamp is None:
                    found |= self._stamps_inside(path, Path(os.fsdecode(place)))
        return found

    def _take(self, listing: bytes) -> None:
        top = os.fsencode(os.path.join(self._checkout.folder, ""))
        left_out = tuple(os.fsencode(os.path.join(folder, "")) for folder in self._left_out)
        paths = [
            path for path in self._checkout.paths_in(listing) if not os.path.normpath(top + path).startswith(left_out)
        ]
        self._listing, self._paths = listing, list(map(printable_path, paths))
        self._places = [top + path for path in paths]

    def _stamps_inside(self, path: str, folder: Path) -> dict[str, Stamp]:
        """The files of a submodule or another repository, if that is what this is. A worktree would repeat ours."""
        if not (folder / ".git").exists() or folder.resolve() != folder:
            return {}
        try:
            if path not in self._nested:
                inner = Checkout(folder, folder, folder / ".git")
                if self._checkout.is_repository and inner.common_dir == self._checkout.common_dir:
                    return {}
                self._nested[path] = Stamper(inner, self._left_out)
            return {f"{path}/{inside}": stamp for inside, stamp in self._nested[path].stamps().items()}
        except GitError:
            return {path: (0, 0, 0, 0)}  # a broken one is listed as skipped


def _stamp_all(places: Sequence[bytes]) -> list[Stamp | None]:
    """None for a folder, and for a file that is not there."""
    stamps: list[Stamp | None] = []
    for place in places:
        try:
            file = os.lstat(place)
        except OSError:
            stamps.append(None)
        else:
            is_folder = stat.S_ISDIR(file.st_mode)
            stamps.append(None if is_folder else (file.st_size, file.st_ino, file.st_mtime_ns, file.st_ctime_ns))
    return stamps
