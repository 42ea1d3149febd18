"""The past of a workspace, read from its own repository. Nothing is fetched, and nothing there is written."""

import os

from acdc_mcp.errors import UsageError
from acdc_mcp.history.diff.comparisons import Comparison
from acdc_mcp.history.diff.uncommitted import from_commit_to_disk, from_commit_to_index
from acdc_mcp.history.fetching import borrow_version
from acdc_mcp.history.objects import Objects
from acdc_mcp.history.refs import Ref, refs_in
from acdc_mcp.history.store import Store
from acdc_mcp.history.timeline import Timeline, Waiter
from acdc_mcp.history.versions import Versions
from acdc_mcp.index.documents import Document
from acdc_mcp.notes import HistoryMissing, Note
from acdc_mcp.sources.entries import Entry
from acdc_mcp.sources.git.commit import Commit
from acdc_mcp.sources.git.connection import parse_refs
from acdc_mcp.sources.workspace.checkout import Checkout


class WorkspaceTimeline(Timeline):
    def __init__(self, entry: Entry, checkout: Checkout, versions: Versions, call: Waiter) -> None:
        if not checkout.is_repository:
            raise UsageError(f"{entry.name} is in no git repository, so it has no versions and no history.")
        inside = checkout.folder.relative_to(checkout.top).as_posix()
        super().__init__(entry, Store(versions.settings, f"{checkout.common_dir}\0{inside}"), versions, call)
        self.checkout = checkout
        self.is_staged = False
        """Set this to have `compare_with_disk` take what a commit would hold now for the newer state."""
        self.unlike_disk: dict[str, Document | None] = {}
        """After such a comparison, the files that the commit would hold otherwise. None is one that it would lack."""
        self._listing = parse_refs(checkout.list_refs())

    def refs(self, *, afresh: bool = False) -> list[Ref]:
        return refs_in({name: commit for name, commit in self._listing.items() if not name.endswith("/HEAD")})

    def _known_refs(self, wanted: str) -> list[Ref]:
        return refs_in(self._listing) if wanted.endswith("/HEAD") else self.refs()

    @property
    def has_commits(self) -> bool:
        return "HEAD" in self._listing

    def head(self) -> Ref:
        if not self.has_commits:
            raise UsageError(f"{self.entry.name} has no commit yet.")
        return Ref("HEAD", "commit", self._listing["HEAD"])

    def objects(self, *refs: Ref) -> Objects:
        objects = self._objects()
        for ref in refs:
            if not objects.has(ref.commit):
                raise UsageError(f"{self.entry.name} has no commit {ref.commit}. Run `git fetch` there if it is new.")
        return objects

    def history(self, ref: Ref) -> Objects:
        return self.objects(ref)

    @property
    def why_shallow(self) -> Note | None:
        if not (self.checkout.common_dir / "shallow").exists():
            return None
        return HistoryMissing(
            f"{self.entry.name} is a shallow clone, so its older commits are missing. "
            "`git fetch --unshallow` gets them."
        )

    def compare_with_disk(self, base: Ref | None) -> Comparison:
        """There is no base before the first commit."""
        if self.entry.snapshot is None:
            raise UsageError(notes=[self.entry.note])
        objects, commit = (self.objects(base), base.commit) if base else (self._objects(), None)
        states = (objects, commit, self._listing.get("HEAD"), self.entry.snapshot, self.checkout.top)
        if not self.is_staged:
            return from_commit_to_disk(*states)
        comparison, self.unlike_disk = from_commit_to_index(*states, self._index_file())
        return comparison

    def _index_file(self) -> str:
        """`git commit -a` and `git commit PATH` stage into a file of their own, which they name to their hooks."""
        named = os.environ.get("GIT_INDEX_FILE", "")
        file = (self.checkout.top / named).resolve()
        return str(file) if named and file.is_relative_to(self.checkout.common_dir) else ""

    def _objects(self) -> Objects:
        folder = self.checkout.common_dir
        blank = self.store.blank(next(iter(self._listing.values()), "0" * 40))
        partial = None
        if any(folder.glob("objects/pack/*.promisor")):
            partial = HistoryMissing(
                f"{self.entry.name} is a partial clone, and lacks older versions of files that this needs. "
                "Run `git backfill` or `git fetch --refetch --no-filter` there, or add its URL to --git-repos-urls."
            )
        folders = [folder / "objects", *self._call.lent_objects]
        return Objects(blank, folders, self.budget, folder / "shallow", self.checkout.prefix, why_incomplete=partial)

    def _commits_starting(self, digits: str) -> list[str]:
        return self._objects().commits_starting(digits)

    def _source(self, ref: Ref) -> Commit:
        objects = self.objects(ref)
        tree = objects.tree(ref.commit)
        if objects.why_incomplete:
            objects.run("rev-list", "--objects", "--no-walk", "--quiet", tree)  # which fails if a file is missing
        if not self.store.has(ref.commit):
            borrow_version(self.store, ref.commit, self.checkout.common_dir / "objects")
        self._hold(ref)
        return Commit(self.store.version(ref.commit), tree)
