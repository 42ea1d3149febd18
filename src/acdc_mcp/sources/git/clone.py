"""One shallow clone with no files checked out: made, moved to the remote's commit, repaired and kept small.

A clone that is in its place in the cache changes only under the sync lock.
"""

import os
import shutil
from contextlib import suppress
from pathlib import Path

import anyio

from acdc_mcp.index.folder import FORMAT
from acdc_mcp.sources.failures import GitError
from acdc_mcp.sources.git.command import run_locally
from acdc_mcp.sources.git.connection import Connection, Tip, short_name
from acdc_mcp.sources.git.local import read_ref, symbolic_head
from acdc_mcp.system.disk import remove_file, remove_tree, replace

MARKER = Path(".git", "acdc-mcp")
"""Shows `prune` that this product made a clone."""

_BRANCH = "refs/heads/acdc-mcp"
"""The checked-out branch, whatever the remote calls the one that it follows."""
_PIN = f"refs/acdc-mcp/{FORMAT}"
_NO_FILTERS = b"* -text -eol -filter -ident -working-tree-encoding\n"
_SPARSE_PATTERNS = "info/sparse-checkout"
_NO_FILES = b"!*\n"
_TRANSFER = ("--depth", "1", "--no-tags", "--progress")
_MOST_PACKS = 16
_REMAINS = ("*.lock", "*.new", "gc.pid", "shallow_*", "refs/**/*.lock", "objects/pack/*tmp*", "objects/pack/*.keep")


class Clone:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._git_dir = path / ".git"
        self.packs = self._git_dir / "objects/pack"

    def stored_head(self) -> str | None:
        """The commit that the clone's files name, whether or not the clone is sound."""
        return read_ref(self._git_dir, _BRANCH)

    def pinned(self) -> str | None:
        """The commit that was last indexed from this clone."""
        return read_ref(self._git_dir, _PIN)

    async def head(self) -> str | None:
        """The clone's commit, or None if the clone is missing or broken."""
        if not (self.path / MARKER).is_file():
            return None
        try:
            return await self._commit("HEAD")
        except GitError:
            return None

    async def create(self, connection: Connection) -> Tip:
        """Clones into a scratch folder. The refs are written by hand, since starting git is most of a clone's cost."""
        remote = connection.remote
        await anyio.to_thread.run_sync(remove_tree, self.path)
        # Under the name `origin`, the user's global settings for that remote would apply.
        options = ["--no-checkout", "--template=", "--origin=acdc-mcp"]
        if remote.ref:
            options.append(f"--branch={short_name(remote.ref)}")
        arguments = ("clone", *_TRANSFER, *options, "--", remote.url, str(self.path))
        await connection.run(None, *arguments, GIT_DEFAULT_REF_FORMAT="files")
        self.path.chmod(0o700)  # a cache folder that the user made may be open to others
        branch = symbolic_head(self._git_dir)
        commit = read_ref(self._git_dir, branch)
        if remote.ref.startswith("refs/tags/"):  # clone would take a branch of the same name
            await connection.run(self.path, "fetch", *_TRANSFER, "--", remote.url, remote.ref)
            commit = await self._commit("FETCH_HEAD")
        if commit is None:
            commit = await self._commit("HEAD")  # which fails, unless Windows spells the branch's name otherwise
        remove_tree(self._git_dir / "refs")  # these would keep the first commit alive for ever
        remove_file(self._git_dir / "packed-refs")
        config = (self._git_dir / "config").read_bytes().replace(b'[remote "acdc-mcp"]', b'[remote "origin"]')
        files = {
            "config": config + b"[core]\n\tsparseCheckout = true\n",
            "info/attributes": _NO_FILTERS,
            _SPARSE_PATTERNS: _NO_FILES,
            "HEAD": f"ref: {_BRANCH}\n".encode(),
            _BRANCH: f"{commit}\n".encode(),
            _PIN: f"{commit}\n".encode(),
            MARKER.name: b"",
        }
        for name, content in files.items():
            (self._git_dir / name).parent.mkdir(parents=True, exist_ok=True)
            (self._git_dir / name).write_bytes(content)
        return Tip(commit, "HEAD", remote.ref or short_name(branch))

    async def copy_to(self, other: "Clone") -> None:
        other.path.mkdir(mode=0o700)
        await anyio.to_thread.run_sync(shutil.copytree, self._git_dir, other._git_dir)

    def take_place_of(self, old: "Clone") -> None:
        """The old one goes into this one's scratch folder. A clone is only ever discarded for a complete new one."""
        if os.path.lexists(old.path):
            replace(old.path, self.path.with_name("old"))
        replace(self.path, old.path)

    async def advance(self, connection: Connection, tip: Tip) -> None:
        """Tries the cheap way first."""
        url = connection.remote.url
        if tip.ref == "HEAD":
            with suppress(GitError):
                if not (self._git_dir / "index").exists():  # git's own list of files is made when first needed
                    await run_locally(self.path, "reset", "--hard", "--quiet")
                # Of the forms of pull, this one alone follows amends, rewinds and a new default branch at depth 1.
                await connection.run(
                    self.path, "pull", *_TRANSFER, "--ff", "--no-rebase", "--", url, f"+HEAD:{_BRANCH}"
                )
                return
        try:
            await connection.run(self.path, "fetch", *_TRANSFER, "--", url, tip.ref)
            await run_locally(self.path, "update-ref", _BRANCH, "FETCH_HEAD^{commit}")
            await run_locally(self.path, "symbolic-ref", "HEAD", _BRANCH)
        except GitError:
            self.clear_remains()  # they may be what fills the disk
            raise
        remove_file(self._git_dir / "index")  # it is of an older commit, and may be what failed the pull

    async def _commit(self, revision: str) -> str:
        return (await run_locally(self.path, "rev-parse", "--verify", f"{revision}^{{commit}}")).decode().strip()

    async def pin(self, commit: str) -> None:
        """Keeps the indexed commit through `gc`, for the next diff. Without it, that update is only slower."""
        if self.pinned() != commit:
            with suppress(GitError):
                await run_locally(self.path, "update-ref", _PIN, commit)

    def clear_remains(self) -> None:
        """Any lock file or half-written file was left by a killed git."""
        if (self.path / MARKER).is_file():
            for pattern in _REMAINS:
                for path in self._git_dir.glob(pattern):
                    remove_file(path)

    async def compact(self) -> None:
        """Drops old commits' objects, once updates have added many packs or half as many bytes again."""
        sizes = [pack.stat().st_size for pack in sorted(self.packs.glob("*.pack"), key=os.path.getmtime)]
        if len(sizes) > _MOST_PACKS or sum(sizes[1:]) > sum(sizes[:1]) // 2 + (64 << 10):
            try:
                await run_locally(self.path, "gc", "--prune=now", "--quiet")
            except GitError as error:
                self.clear_remains()
                if error.may_be_damage:  # such a clone would grow for ever
                    raise
