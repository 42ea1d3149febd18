"""The refs, other versions and history of one repository, as one call sees them.

A subclass says where git's objects come from: a workspace's own `.git`, or fetches from a listed repository's remote.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path
from typing import Protocol

from acdc_mcp.access import Principal
from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError
from acdc_mcp.history.objects import Objects
from acdc_mcp.history.refs import Ref, find_ref, near_refs
from acdc_mcp.history.store import Store
from acdc_mcp.history.version_index import Neighbour, index_version, is_indexed, neighbours_in
from acdc_mcp.history.versions import Versions
from acdc_mcp.names import Name, SourceKind
from acdc_mcp.notes import Note
from acdc_mcp.printable import quoted
from acdc_mcp.sources.entries import Entry, State
from acdc_mcp.sources.git.commit import Commit
from acdc_mcp.sources.scratch import discard
from acdc_mcp.workers.jobs import Job, Work

_ANCESTOR = re.compile(r"(.+?)(\^{1,9}|~[0-9]{0,3})")
_HASH = re.compile(r"[0-9a-f]{7,64}")
_LONGEST_REF = 300


class Waiter(Protocol):
    """What a timeline needs of a call."""

    budget: Budget
    principal: Principal
    lent_objects: list[Path]

    def wait(self, pending: Callable[[], str], most_seconds: float = ...) -> bool: ...


class Timeline(ABC):
    def __init__(self, entry: Entry, store: Store, versions: Versions, call: Waiter) -> None:
        self.entry = entry
        self.store = store
        self._versions = versions
        self._call = call
        self.budget = call.budget

    @abstractmethod
    def refs(self, *, afresh: bool = False) -> list[Ref]:
        """The branches and tags."""

    @abstractmethod
    def head(self) -> Ref:
        """The commit that is indexed, or checked out."""

    @abstractmethod
    def objects(self, *refs: Ref) -> Objects:
        """Objects that hold the files of these commits."""

    @abstractmethod
    def history(self, ref: Ref) -> Objects:
        """Objects that hold this commit and its ancestors."""

    @property
    @abstractmethod
    def why_shallow(self) -> Note | None:
        """A note if the oldest commits cannot be had. Ask it after `history`."""

    @abstractmethod
    def _commits_starting(self, digits: str) -> list[str]: ...

    @abstractmethod
    def _source(self, ref: Ref) -> Commit:
        """Puts the commit into the store."""

    def fetched_refs(self) -> list[Ref]:
        """The refs whose commits `history` holds. It never asks a remote."""
        return self.refs()

    def _known_refs(self, wanted: str) -> list[Ref]:
        """The refs among which to look for this name."""
        return self.refs()

    def _neighbours(self, commit: str) -> list[Neighbour]:
        return neighbours_in(self.store, commit)

    def resolve(self, wanted: str) -> Ref:
        """A tag, a version, a branch or a commit, perhaps with `^` or `~2` after it. Nothing else stands in for it."""
        if len(wanted) > _LONGEST_REF:
            raise UsageError(f"A ref has at most {_LONGEST_REF} characters.")
        if steps := _ANCESTOR.fullmatch(wanted):
            count = len(steps[2]) if steps[2][0] == "^" else int(steps[2][1:] or 1)
            return self._ancestor(self.resolve(steps[1]), count)
        if wanted == "HEAD":
            return self.head()
        is_hash = _HASH.fullmatch(wanted.lower()) is not None
        if is_hash and len(wanted) in (40, 64):
            return Ref.of_commit(wanted.lower())
        refs = self._known_refs(wanted)
        if ref := find_ref(refs, wanted, self.entry.name.short):
            return ref
        commits = self._commits_starting(wanted.lower()) if is_hash else []
        if len(commits) == 1:
            return Ref.of_commit(commits[0])
        if commits:
            raise UsageError(f"{quoted(wanted)} is ambiguous. Name one of: {', '.join(commits[:8])}.")
        near = ", ".join(near_refs(refs, wanted, self.entry.name.short))
        advice = f"The nearest are: {near}. list_repos with versions=true shows all." if near else ""
        problem = f"{self.entry.name.base} has no tag, branch or commit {quoted(wanted)}."
        raise UsageError(f"{problem} {advice}".strip(), self.budget.omissions)

    def parent(self, ref: Ref) -> Ref | None:
        parents = self.objects(ref).parents(ref.commit)
        return Ref.of_commit(parents[0]) if parents else None

    def merge_base(self, base: Ref, head: Ref) -> str:
        """The commit at which `head` left `base`, or last merged it."""
        if base.commit == head.commit:
            return base.commit
        self.history(base)
        found = self.history(head).merge_base(base.commit, head.commit)
        if not found:
            raise UsageError(
                f"No commit was found that {base.name} and {head.name} share. "
                f'base="{base.name}..{head.name}" compares them as they are.',
                [*self.budget.omissions, *filter(None, [self.why_shallow])],
            )
        return found

    def _ancestor(self, ref: Ref, count: int) -> Ref:
        if count == 1:
            found = self.parent(ref)
        else:
            listed = self.history(ref).run("rev-list", "--first-parent", f"--skip={count}", "-1", ref.commit)
            found = Ref.of_commit(listed.decode().strip()) if listed else None
        if found is None:
            raise UsageError(f"The history of {ref.name} does not go back that far.")
        return found

    def version(self, wanted: str) -> Name:
        """Fetches and indexes it if need be, and adds it to the library."""
        ref = self.resolve(wanted)
        name, index_dir = Name(self.entry.name.base, ref.name, SourceKind.VERSION), self.store.index(ref.commit)
        source = self._source(ref)
        entry = Entry(name, State.READY, branch=name.version, source=source, folders=(source.clone, index_dir))
        for _ in range(2):
            if not is_indexed(index_dir, source.revision, self.store.settings.max_file_size):
                index = partial(index_version, self.store, ref.commit, source, self._neighbours(ref.commit))
                self._finish(self._start(index_dir, f"Indexing {name}", index))
            if self._versions.add(entry):
                return name
            discard(index_dir)
        raise UsageError(f"The index of {name} cannot be opened. Run `acdc-mcp prune`, and ask again.")

    def _hold(self, ref: Ref) -> None:
        self._versions.holds.add(self.store.version(ref.commit), f"{self.entry.name.base}@{ref.name}")

    def _start(self, key: Hashable, title: str, work: Work) -> Job:
        principal = self._call.principal
        return self._versions.jobs.start(key, title, work, principal.name, principal.most_fetches)

    def _finish(self, job: Job) -> None:
        if not self._call.wait(job.pending):
            raise UsageError(f"{job.pending() or job.title} is not finished, and goes on. Ask again shortly.")
        if job.failure:
            raise UsageError(job.problem)
