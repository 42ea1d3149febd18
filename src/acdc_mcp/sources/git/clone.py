"""One shallow clone: made, moved to the remote's commit, repaired and kept small. All under the sync lock."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

import anyio

from acdc_mcp.index.folder import FORMAT
from acdc_mcp.sources.failures import GitError
from acdc_mcp.sources.git.command import git_command, git_environment, run_git
from acdc_mcp.sources.git.connection import Connection, Tip, short_name
from acdc_mcp.sources.scratch import TRASH_PREFIX
from acdc_mcp.system.disk import remove_file, remove_tree

MARKER = Path(".git", "acdc-mcp")
"""Shows `prune` that this product made a clone."""

_BRANCH = "refs/heads/acdc-mcp"
"""The checked-out branch, whatever the remote calls the one that it follows."""
_NO_FILTERS = "* -text -eol -filter -ident -working-tree-encoding\n"
_SPARSE_PATTERNS = ".git/info/sparse-checkout"
_NO_FILES = b"!*\n"
_LOCAL_PATIENCE = 1800
_TRANSFER = ("--depth", "1", "--no-tags", "--progress")
_MOST_PACKS = 16
_REMAINS = ("*.lock", "*.new", "gc.pid", "shallow_*", "refs/**/*.lock", "objects/pack/*tmp*", "objects/pack/*.keep")


class Clone:
    def __init__(self, path: Path) -> None:
        self.path = path

    async def head(self) -> str | None:
        """The commit that is checked out, or None if the clone is missing or broken."""
        if not (self.path / MARKER).is_file():
            return None
        try:
            return await self._commit("HEAD")
        except GitError:
            return None

    async def shrink(self) -> None:
        """Deletes the files that version 0.1 checked out. Nothing reads them, and they are half of the cache."""
        if (self.path / _SPARSE_PATTERNS).exists() or not (self.path / MARKER).is_file() or self.path.is_symlink():
            return
        with suppress(GitError, OSError):  # the clone is damaged, or the next sync tries again
            for path in self.path.iterdir():
                if path.name != ".git":
                    remove = remove_tree if path.is_dir() and not path.is_symlink() else remove_file
                    await anyio.to_thread.run_sync(remove, path, abandon_on_cancel=True)
            (self.path / ".git/index").unlink(missing_ok=True)
            await self._git("config", "core.sparseCheckout", "true")
            (self.path / _SPARSE_PATTERNS).write_bytes(_NO_FILES)
            await self._git("reset", "--hard", "--quiet")

    async def advance(self, connection: Connection, tip: Tip) -> None:
        """Tries the cheap way first. A clone is only ever discarded for a complete new one."""
        url = connection.remote.url
        if tip.ref == "HEAD":
            with suppress(GitError):
                # Of the forms of pull, this one alone follows amends, rewinds and a new default branch at depth 1.
                await connection.run(
                    self.path, "pull", *_TRANSFER, "--ff", "--no-rebase", "--", url, f"+HEAD:{_BRANCH}"
                )
                return
        try:
            await connection.run(self.path, "fetch", *_TRANSFER, "--", url, tip.ref)
            await self._check_out("FETCH_HEAD")
        except GitError as error:
            self.clear_remains()  # they may be what fills the disk
            if not error.may_be_damage:
                raise
            await self.replace(connection)

    async def replace(self, connection: Connection) -> None:
        scratch = Path(tempfile.mkdtemp(prefix=TRASH_PREFIX, dir=self.path.parent))
        try:
            fresh = Clone(scratch / "new")
            await fresh._create(connection)
            if os.path.lexists(self.path):
                self.path.rename(scratch / "old")
            fresh.path.rename(self.path)
        finally:
            await anyio.to_thread.run_sync(remove_tree, scratch, abandon_on_cancel=True)

    async def _create(self, connection: Connection) -> None:
        remote = connection.remote
        branch = [f"--branch={short_name(remote.ref)}"] if remote.ref else []
        options = ["--no-checkout", "--template=", "--origin=origin", "--config=core.sparseCheckout=true", *branch]
        await connection.run(None, "clone", *_TRANSFER, *options, "--", remote.url, str(self.path))
        self.path.chmod(0o700)  # a cache folder that the user made may be open to others
        (self.path / ".git/info").mkdir(exist_ok=True)
        (self.path / ".git/info/attributes").write_text(_NO_FILTERS)
        (self.path / _SPARSE_PATTERNS).write_bytes(_NO_FILES)
        commit = await self._commit("HEAD")
        if remote.ref.startswith("refs/tags/"):  # clone would take a branch of the same name
            await connection.run(self.path, "fetch", *_TRANSFER, "--", remote.url, remote.ref)
            commit = await self._commit("FETCH_HEAD")
        # The refs that clone made would keep the first commit alive for ever.
        for ref in (await self._git("for-each-ref", "--format=%(refname)")).splitlines():
            await self._git("update-ref", "--no-deref", "-d", os.fsdecode(ref))
        await self._check_out(commit)
        (self.path / MARKER).touch()

    async def _commit(self, revision: str) -> str:
        return (await self._git("rev-parse", "--verify", f"{revision}^{{commit}}")).decode().strip()

    async def _check_out(self, revision: str) -> None:
        await self._git("update-ref", _BRANCH, f"{revision}^{{commit}}")
        await self._git("symbolic-ref", "HEAD", _BRANCH)
        try:
            await self._git("reset", "--hard", "--quiet")
        except GitError:
            # Text comes from git's objects, so a path that this file system refuses is no reason to fail. But git's
            # own index may be damaged, or may no longer know the files of older commits.
            (self.path / ".git/index").unlink(missing_ok=True)
            with suppress(GitError):
                await self._git("clean", "-ffdxq")
                await self._git("reset", "--hard", "--quiet")

    async def pin(self, commit: str) -> None:
        """Keeps the indexed commit through `gc`, for the next diff. Without it, that update is only slower."""
        with suppress(GitError):
            await self._git("update-ref", f"refs/acdc-mcp/{FORMAT}", commit)

    def clear_remains(self) -> None:
        """Under the sync lock, any lock file or half-written file was left by a killed git."""
        if (self.path / MARKER).is_file():
            for pattern in _REMAINS:
                for path in (self.path / ".git").glob(pattern):
                    path.unlink(missing_ok=True)

    async def compact(self) -> None:
        """Drops old commits' objects, once updates have added many packs or half as many bytes again."""
        sizes = [
            pack.stat().st_size for pack in sorted(self.path.glob(".git/objects/pack/*.pack"), key=os.path.getmtime)
        ]
        if len(sizes) > _MOST_PACKS or sum(sizes[1:]) > sum(sizes[:1]) // 2 + (64 << 10):
            try:
                await self._git("gc", "--prune=now", "--quiet")
            except GitError as error:
                self.clear_remains()
                if error.may_be_damage:  # such a clone would grow for ever
                    raise

    async def _git(self, *arguments: str) -> bytes:
        return await run_git(git_command(self.path, *arguments), git_environment(), self.path.parent, _LOCAL_PATIENCE)
