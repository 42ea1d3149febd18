"""Where a repository's versions and history are kept, and for how long.

    <cache>/.versions/<key>-history/     refs.json, the branches and tags as last listed; .git, the history
    <cache>/.versions/<key>-<commit>/    .git, that commit at depth 1
    <index>/.versions/<key>-<commit>/    its index, if it has been searched

Each folder stands alone. What two of them share is hard links, so any of them may be deleted at any time.
"""

import hashlib
import json
import os
import re
import shutil
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

from acdc_mcp.history.refs import Ref, refs_in
from acdc_mcp.records import Record
from acdc_mcp.settings import Settings
from acdc_mcp.sources.scratch import discard, make_private_folder, publish, remove_abandoned, scratch_folder
from acdc_mcp.sync import usage
from acdc_mcp.system import disk

MOST_KEPT = 20
"""Versions in one cache, and as many histories."""
MOST_HELD = 12
"""How many of each a process keeps from being reclaimed."""
KEPT_SECONDS = 14 * 24 * 3600

_FOLDER = ".versions"
_HISTORY = "history"
_ITEM = re.compile(rf"[0-9a-f]{{16}}-(?:{_HISTORY}|[0-9a-f]{{40}})")


class RefList(Record):
    listing: Mapping[str, str]
    """As `parse_refs` returns it."""
    listed_at: float

    @cached_property
    def refs(self) -> list[Ref]:
        return refs_in(self.listing)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.listing, sort_keys=True).encode()).hexdigest()

    @property
    def age(self) -> float:
        return abs(time.time() - self.listed_at)


class Store:
    """The folders in which one repository's versions and history are kept."""

    def __init__(self, settings: Settings, identity: str) -> None:
        self.settings = settings
        self._key = hashlib.sha256(os.fsencode(identity)).hexdigest()[:16]
        self.folder = settings.cache_dir / _FOLDER
        self.history = self.folder / f"{self._key}-{_HISTORY}"

    def version(self, commit: str) -> Path:
        return self.folder / f"{self._key}-{commit[:40]}"

    def index(self, commit: str) -> Path:
        return self.settings.index_dir / _FOLDER / self.version(commit).name

    def blank(self, commit: str) -> Path:
        """An empty repository for objects of this commit's kind of hash."""
        folder = self.folder / f".blank-{len(commit)}"
        if not folder.exists():
            with scratch_folder(self.folder) as scratch:
                create_repository(scratch / "new", commit)
                publish(scratch / "new", folder)
        return folder

    def has(self, commit: str) -> bool:
        return commit_in(self.version(commit)) == commit

    def commits(self) -> list[str]:
        """The commits that are kept as versions, the last used first."""
        folders = sorted(self.folder.glob(f"{self._key}-*"), key=usage.last_use, reverse=True)
        return [commit for folder in folders if folder != self.history and (commit := commit_in(folder))]

    def ref_list(self) -> RefList | None:
        path = self.history / "refs.json"
        try:
            status = path.stat()
            return _ref_list_reader(path)(status.st_ino, status.st_mtime_ns)
        except (OSError, ValueError, TypeError):
            return None

    def save_ref_list(self, listing: Mapping[str, str]) -> None:
        make_private_folder(self.history)
        with scratch_folder(self.folder) as scratch:
            (scratch / "refs.json").write_text(json.dumps({"listing": listing, "listed_at": time.time()}))
            disk.replace(scratch / "refs.json", self.history / "refs.json")


@lru_cache(MOST_HELD)
def _ref_list_reader(path: Path) -> Callable[..., RefList]:
    """It takes the file's stamp, and keeps only the newest list."""
    return lru_cache(1)(lambda *stamp: RefList(**json.loads(path.read_bytes())))


class Holds:
    """The versions and histories that this process has used last. No instance reclaims or prunes them."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._held: dict[Path, None] = {}
        self._lock = threading.Lock()

    def __contains__(self, folder: Path) -> bool:
        return folder in self._held

    def add(self, folder: Path, name: str) -> None:
        with self._lock:
            self._held.pop(folder, None)
            self._held[folder] = None
            usage.hold(self._settings, folder, name)
            alike = [each for each in self._held if _is_history(each) == _is_history(folder)]
            for oldest in alike[:-MOST_HELD]:
                del self._held[oldest]
                usage.let_go(self._settings, oldest)


def reclaim(settings: Settings) -> None:
    """Deletes what has not been used for long, and then the least recently used beyond `MOST_KEPT`."""
    parents = (settings.index_dir / _FOLDER, settings.cache_dir / _FOLDER)
    names = {each.name for parent in parents for each in parent.glob("*") if _ITEM.fullmatch(each.name)}
    last_uses = {name: max(usage.last_use(parent / name) for parent in parents) for name in names}
    leased = usage.leased(settings)
    held = {name for name in names if usage.key_of(parents[1] / name) in leased}
    counts = {True: 0, False: 0}
    for name in sorted(names, key=lambda name: (name in held, last_uses[name]), reverse=True):
        folder = parents[1] / name
        is_history = _is_history(folder)
        takes_room = not is_history or (folder / ".git").exists()  # a list of refs alone is small
        counts[is_history] += takes_room
        is_surplus = takes_room and counts[is_history] > MOST_KEPT
        if name not in held and (is_surplus or time.time() - last_uses[name] > KEPT_SECONDS):
            with suppress(OSError):  # Windows keeps a folder whose files a reader has mapped
                for parent in parents:
                    discard(parent / name)
    for parent in parents:
        remove_abandoned(parent)


def _is_history(folder: Path) -> bool:
    return folder.name.endswith(_HISTORY)


def commit_in(version: Path) -> str:
    """The commit that a version's folder holds, or "" if the folder is not there."""
    commit = disk.read_text(version / ".git/shallow")
    return commit if re.fullmatch(r"[0-9a-f]{40,64}", commit) else ""


def create_repository(folder: Path, commit: str) -> None:
    """What `git init` makes, without the user's templates. The commit tells which kind of hash it is for."""
    for name in ("objects/pack", "objects/info", "refs"):
        make_private_folder(folder / ".git" / name)
    extensions = "[extensions]\nobjectformat = sha256\n" if len(commit) == 64 else ""
    (folder / ".git/config").write_bytes(f"[core]\nrepositoryformatversion = 1\n{extensions}".encode())
    (folder / ".git/HEAD").write_bytes(b"ref: refs/heads/none\n")


def link_into(file: Path, folder: Path) -> None:
    """Hard-links a file that never changes into the folder, or copies it where the file system has no links."""
    try:
        os.link(file, folder / file.name)
    except FileExistsError:
        pass
    except OSError:
        shutil.copy2(file, folder / file.name)
