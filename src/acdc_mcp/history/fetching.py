"""Brings a version, a history or the blobs of some files from a repository's own remote. None takes the sync lock."""

import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

import anyio

from acdc_mcp.budget import Budget
from acdc_mcp.history.objects import Objects
from acdc_mcp.history.refs import Ref
from acdc_mcp.history.store import RefList, Store, create_repository, link_into, reclaim
from acdc_mcp.history.version_index import Neighbour, nearest
from acdc_mcp.sources.failures import GitError, SyncError
from acdc_mcp.sources.git.command import LOCAL_PATIENCE, run_locally
from acdc_mcp.sources.git.connection import Connection
from acdc_mcp.sources.scratch import discard, publish, scratch_folder
from acdc_mcp.sync.locking.lock import build_lock, wait_for_lock
from acdc_mcp.system import disk

_FETCH = ("fetch", "--no-tags", "--progress", "--no-write-fetch-head")
_MOST_BORROWED_PACKS = 24
"""A version inherits its neighbour's packs, so without a limit a long chain of versions would keep them all."""
_DEPTHS = (50, 2000)
"""A history comes in steps, so that the newest commits can answer while the rest is on its way."""
_ALL = 2**31 - 1
_EVERY_REF = ("+refs/heads/*:refs/branches/*", "+refs/tags/*:refs/tags/*")
_MOST_HISTORY_PACKS = 40
_ABANDONED_SECONDS = 600


async def fetch_version(store: Store, ref: Ref, neighbours: Sequence[Neighbour], connection: Connection) -> None:
    """Fetches one commit. Its neighbours are the commits in the cache, and git is sent only what they lack.

    It then shares the packs of the nearest neighbour, so only the files that differ from that one take room.
    """
    folder = store.version(ref.commit)
    async with build_lock(folder):
        if store.has(ref.commit):
            return
        try:
            await _fetch_version(store, connection, ref, neighbours)
        except GitError as error:
            if not neighbours or not error.may_be_damage or "not our ref" in error.reason:
                raise
            await _fetch_version(store, connection, ref, [])  # a neighbour may be damaged, or was replaced meanwhile
    await anyio.to_thread.run_sync(reclaim, store.settings)


async def _fetch_version(store: Store, connection: Connection, ref: Ref, neighbours: Sequence[Neighbour]) -> None:
    with scratch_folder(store.folder) as scratch:
        new = scratch / "new"
        create_repository(new, ref.commit)
        objects = Objects(store.blank(ref.commit), [new / ".git/objects"], Budget(LOCAL_PATIENCE))
        borrowed = await anyio.to_thread.run_sync(_borrow, new, objects, neighbours)
        commits = {each.commit for each in borrowed}
        _set_commits(new, commits)
        if ref.commit not in commits:
            # A server may refuse to be asked by hash, so that is only for a commit, or a branch that has just moved.
            for wanted in filter(None, (ref.full_name, ref.commit)):
                await connection.run(new, *_FETCH, "--depth=1", "--", connection.remote.url, wanted)
                if await anyio.to_thread.run_sync(objects.has, ref.commit):
                    break
            else:
                raise SyncError(f"{ref.name} is not a commit")
        await anyio.to_thread.run_sync(_keep_what_is_needed, new, objects, ref.commit, borrowed)
        _set_commits(new, [ref.commit])
        discard(store.version(ref.commit) / ".git")
        publish(new / ".git", store.version(ref.commit) / ".git")


def _borrow(new: Path, objects: Objects, neighbours: Sequence[Neighbour]) -> dict[Neighbour, set[str]]:
    """Links the neighbours' packs. Returns the names of those packs, for each neighbour whose commit they hold."""
    packs_of = {}
    for neighbour in neighbours:
        indexes = list(neighbour.folder.glob(".git/objects/pack/pack-*.idx"))
        if len(indexes) <= _MOST_BORROWED_PACKS:
            with suppress(OSError):  # a leader is compacting or replacing the clone
                for index in indexes:
                    link_into(index.with_suffix(".pack"), new / ".git/objects/pack")
                    link_into(index, new / ".git/objects/pack")
                packs_of[neighbour] = {index.stem for index in indexes}
    return {each: packs for each, packs in packs_of.items() if packs and objects.has(each.commit)}


def _set_commits(repository: Path, commits: Collection[str]) -> None:
    """Makes these the repository's only commits, with no parents, which is what a fetch then tells the server."""
    refs = "".join(f"{commit} refs/kept/{commit}\n" for commit in sorted(commits))
    (repository / ".git/packed-refs").write_bytes(refs.encode())
    disk.remove_file(repository / ".git/shallow")
    if commits:
        (repository / ".git/shallow").write_bytes("".join(f"{commit}\n" for commit in commits).encode())


def _keep_what_is_needed(new: Path, objects: Objects, commit: str, borrowed: dict[Neighbour, set[str]]) -> None:
    """Leaves the nearest neighbour's packs, and one with all that the commit has beyond that neighbour."""
    folder = new / ".git/objects/pack"
    if len(borrowed) > 1 and (neighbour := nearest(objects, commit, list(borrowed))):
        kept = borrowed[neighbour]
        if neighbour.commit != commit:
            listing = objects.run("rev-list", "--objects", f"{commit}^{{tree}}", f"^{neighbour.commit}^{{tree}}")
            wanted = [commit, *(line[: len(commit)].decode() for line in listing.split(b"\n")[:-1])]
            # Git writes a new pack among its own objects first, so these must be the version's and not the blank's.
            own = Objects(new, [], objects.budget)
            name = own.run("pack-objects", "--quiet", "--window=0", str(folder / "pack"), request=wanted)
            kept = kept | {f"pack-{each}" for each in name.decode().split()}
        for file in list(folder.iterdir()):
            if file.stem not in kept:
                disk.remove_file(file)
    objects.run("rev-list", "--objects", "--quiet", f"{commit}^{{tree}}")  # which fails if anything is missing


def borrow_version(store: Store, commit: str, objects_folder: Path) -> None:
    """Makes a version of a workspace's commit. It copies nothing, and points git at the workspace's objects."""
    with scratch_folder(store.folder) as scratch:
        create_repository(scratch, commit)
        (scratch / ".git/objects/info/alternates").write_bytes(bytes(objects_folder) + b"\n")
        _set_commits(scratch, [commit])
        store.version(commit).mkdir(mode=0o700, exist_ok=True)
        publish(scratch / ".git", store.version(commit) / ".git")


def history_depth(store: Store) -> int:
    """How deep the history has been fetched. It is 0 until some of it can be read."""
    depth = disk.read_text(store.history / ".git/depth")
    return int(depth) if depth.isdecimal() else 0


def history_digest(store: Store) -> str:
    """The digest of the list of refs for which the whole history was last fetched."""
    return disk.read_text(store.history / ".git/whole")


async def fetch_history(store: Store, refs: RefList, first: str, connection: Connection) -> None:
    """Fetches every commit and tree, starting with those nearest to the commit `first`."""
    folder = store.history
    async with wait_for_lock(folder):
        if history_digest(store) == refs.digest:
            return
        if not history_depth(store):
            discard(folder / ".git")
            create_repository(folder, first)
        _clear_remains(folder / ".git")
        with suppress(GitError):  # the remote may have dropped that commit, and any other failure comes again below
            for depth in _DEPTHS:
                if depth > history_depth(store):
                    await _fetch_trees(store, connection, f"--depth={depth}", f"+{first}:refs/first")
                    (folder / ".git/depth").write_text(str(depth))
                if not (folder / ".git/shallow").exists():
                    break
        deepen = [f"--depth={_ALL}"] if (folder / ".git/shallow").exists() else []
        await _fetch_trees(store, connection, *deepen, "--update-shallow", "--prune", *_EVERY_REF)
        (folder / ".git/depth").write_text(str(_ALL))
        with suppress(GitError):  # without these, answers are only slower
            if len(list(folder.glob(".git/objects/pack/*.pack"))) > _MOST_HISTORY_PACKS:
                await run_locally(folder, *_as_promisor(connection), "repack", "-adkq", "--no-write-bitmap-index")
            await run_locally(folder, "commit-graph", "write", "--reachable", "--split", "--no-progress")
        (folder / ".git/whole").write_text(refs.digest)
    await anyio.to_thread.run_sync(reclaim, store.settings)


async def fetch_ancestors(store: Store, commit: str, connection: Connection) -> None:
    """Fetches the history of a commit that is on no branch or tag, such as a pull request's."""
    async with wait_for_lock(store.history):
        await _fetch_trees(store, connection, commit)


async def fetch_blobs(store: Store, ids: Collection[str], connection: Connection) -> None:
    """Fetches them in one request. Their ids go to git in a config file, since they would overflow a command line."""
    with scratch_folder(store.folder) as scratch:
        (scratch / "wanted").write_text('[remote "acdc"]\n' + "".join(f"fetch = {each}\n" for each in ids))
        settings = ("-c", f"include.path={scratch / 'wanted'}", "-c", "fetch.negotiationAlgorithm=noop")
        await connection.run(store.history, *_as_promisor(connection), *settings, *_FETCH, "--filter=blob:none", "acdc")


async def _fetch_trees(store: Store, connection: Connection, *arguments: str) -> None:
    await connection.run(store.history, *_as_promisor(connection), *_FETCH, "--filter=blob:none", "acdc", *arguments)


def _as_promisor(connection: Connection) -> list[str]:
    """The remote is named for one command only, so that no later git can fetch from it unasked."""
    settings = (f"url={connection.remote.url}", "promisor=true", "partialclonefilter=blob:none")
    return [word for setting in settings for word in ("-c", f"remote.acdc.{setting}")]


def _clear_remains(git_dir: Path) -> None:
    """Deletes what a killed git left. A young pack stays: a fetch of blobs takes no lock, and may be writing it."""
    for path in git_dir.rglob("*.lock"):
        disk.remove_file(path)
    for path in git_dir.glob("objects/pack/*tmp*"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                disk.remove_file(path)
