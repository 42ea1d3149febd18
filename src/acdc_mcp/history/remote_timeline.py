"""The past of a listed repository. What the cache lacks is fetched from that repository's own remote."""

import hashlib
import math
import time
from collections.abc import Awaitable, Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from acdc_mcp.errors import UsageError
from acdc_mcp.history import fetching
from acdc_mcp.history.objects import Objects
from acdc_mcp.history.refs import Ref, find_ref, split_version
from acdc_mcp.history.store import RefList, Store
from acdc_mcp.history.timeline import Timeline, Waiter
from acdc_mcp.history.version_index import Neighbour, neighbours_in
from acdc_mcp.history.versions import Versions
from acdc_mcp.notes import HistoryMissing, Note
from acdc_mcp.printable import to_the_minute
from acdc_mcp.sources.entries import Entry
from acdc_mcp.sources.git.commit import NO_COMMIT, Commit
from acdc_mcp.sources.git.connection import Connection, Progress
from acdc_mcp.sources.git.urls import Remote
from acdc_mcp.sources.scratch import make_private_folder
from acdc_mcp.workers.jobs import Job

_FRESH_SECONDS = 10
"""How long a saved list of refs is trusted for a branch, and how long after a failure the remote is left alone."""
_BRIEF_SECONDS = 4
"""How long to wait for a remote when there is an older answer to give."""


class RemoteTimeline(Timeline):
    def __init__(self, entry: Entry, remote: Remote, versions: Versions, call: Waiter) -> None:
        super().__init__(entry, Store(versions.settings, remote.base), versions, call)
        if remote.problem:
            raise UsageError(notes=[entry.note])
        self._remote = remote
        self._clone, self._clone_index = entry.folders
        self._has_listed = False

    def refs(self, *, afresh: bool = False) -> list[Ref]:
        """A remote on this machine is asked every time, since that costs next to nothing."""
        return self._ref_list(0 if afresh or self._remote.local_path else _FRESH_SECONDS).refs

    def head(self) -> Ref:
        if self.entry.snapshot is None:
            raise UsageError(notes=[self.entry.note])
        if (commit := self.entry.snapshot.revision) == NO_COMMIT:
            raise UsageError(f"{self.entry.name} has no commit yet.")
        return Ref(self.entry.branch or "HEAD", "commit", commit)

    def objects(self, *refs: Ref) -> Objects:
        """A commit is read from the history if that is here already. Otherwise it is fetched alone, which is less."""
        folders, needs_history = [], False
        for ref in refs:
            if self.entry.snapshot and ref.commit == self.entry.snapshot.revision:
                folders.append(self._clone)
            elif not self.store.has(ref.commit) and self._is_in_history(ref.commit):
                needs_history = True
            else:
                folders.append(self._source(ref).clone)
        return self._with_history(refs[0].commit, folders) if needs_history else self._objects(refs[0].commit, folders)

    def history(self, ref: Ref) -> Objects:
        has_it = self._is_in_history(ref.commit)
        refs = self._ref_list(self.store.settings.update_interval if has_it else 0)
        if fetching.history_digest(self.store) != refs.digest:
            self._fetch_history(refs, ref.commit, has_it)
        if not self._is_in_history(ref.commit):
            title = f"Fetching the history of {self.entry.name.base}@{ref.name}"
            self._finish(self._start_fetch(ref, title, partial(fetching.fetch_ancestors, self.store, ref.commit)))
        return self._with_history(ref.commit, [self._clone, *map(self.store.version, self.store.commits())])

    @property
    def why_shallow(self) -> Note | None:
        if not (fetching.history_digest(self.store) and (self.store.history / ".git/shallow").exists()):
            return None
        return HistoryMissing(
            f"The remote of {self.entry.name.base} is itself a shallow clone, so its older commits are missing."
        )

    def fetched_refs(self) -> list[Ref]:
        return self._ref_list(math.inf).refs

    def _known_refs(self, wanted: str) -> list[Ref]:
        """A release's tag is taken to stay where it was, so a fetched version answers at once, and offline."""
        if known := self.store.ref_list():
            with suppress(UsageError):
                ref = find_ref(known.refs, wanted, self.entry.name.short)
                is_release = ref and ref.kind == "tag" and split_version(ref.name)[1].count(".") > 1
                if ref and is_release and self.store.has(ref.commit):
                    return known.refs
                if ref is None and not any(each.startswith(wanted) for each in self.store.commits()):
                    return self.refs(afresh=True)
        return self.refs()

    def _ref_list(self, most_age: float) -> RefList:
        base, known = self.entry.name.base, self.store.ref_list()
        self._versions.holds.add(self.store.history, f"{base} (history)")
        if known and (self._has_listed or known.age < most_age):
            return known
        self._has_listed = True
        failed_at, problem = self._versions.unreachable.get(base, (-math.inf, ""))
        if not known or time.monotonic() - failed_at > _FRESH_SECONDS:
            problem = self._list_refs(_BRIEF_SECONDS if known else math.inf)
        if (newest := self.store.ref_list()) is None:
            raise UsageError(problem or f"The branches and tags of {base} could not be saved.")
        if problem:
            self.budget.omit(f"{problem} They are taken as they were on {to_the_minute(newest.listed_at)}.")
        return newest

    def _list_refs(self, most_seconds: float) -> str:
        """Asks the remote for its refs and saves them. Returns the message of the failure, if there is one."""

        base = self.entry.name.base
        job = self._start_fetch((base, "refs"), f"Listing the branches and tags of {base}", self._save_refs)
        if not self._call.wait(job.pending, most_seconds):
            self._versions.unreachable[base] = (time.monotonic(), problem := f"{job.title} is not finished.")
            return problem
        self._versions.unreachable.pop(base, None)
        return job.problem

    async def _save_refs(self, connection: Connection) -> None:
        self.store.save_ref_list(await connection.refs("refs/heads/*", "refs/tags/*"))

    def _commits_starting(self, digits: str) -> list[str]:
        head = self.entry.snapshot.revision if self.entry.snapshot else ""
        known = self._ref_list(math.inf)
        at_hand = {head, *self.store.commits(), *(ref.commit for ref in known.refs)}
        if found := sorted(each for each in at_hand if each.startswith(digits)):
            return found
        start = Ref.of_commit(head or known.refs[0].commit) if head or known.refs else None
        return self.history(start).commits_starting(digits) if start else []

    def _source(self, ref: Ref) -> Commit:
        self._hold(ref)
        if not self.store.has(ref.commit):
            fetch = partial(fetching.fetch_version, self.store, ref, self._neighbours(ref.commit))
            job = self._start_fetch(
                self.store.version(ref.commit), f"Fetching {self.entry.name.base}@{ref.name}", fetch
            )
            if self._call.wait(job.pending) and job.failure and "not our ref" in job.failure.reason:
                raise UsageError(f"{self.entry.name.base} has no commit {ref.commit}.")
            self._finish(job)
            self._hold(ref)  # only now is there a folder to mark
        return Commit(self.store.version(ref.commit), ref.commit)

    def _neighbours(self, commit: str) -> list[Neighbour]:
        return neighbours_in(self.store, commit, (self._clone, self._clone_index))

    def _fetch_history(self, refs: RefList, commit: str, has_it: bool) -> None:
        fetch = partial(fetching.fetch_history, self.store, refs, commit)
        was_whole = has_it and bool(fetching.history_digest(self.store))
        job = self._start_fetch(self.store.history, f"Fetching the history of {self.entry.name.base}", fetch)
        if self._call.wait(job.pending, _BRIEF_SECONDS if was_whole else math.inf) and not job.failure:
            return
        problem = job.problem or f"{job.pending()} is not finished, and goes on."
        if not self._is_in_history(commit):
            raise UsageError(problem if job.failure else f"{problem} Ask again shortly.")
        effect = "the newest tags may be missing" if was_whole else "only the newest commits were searched"
        self.budget.omit(HistoryMissing(f"{problem} So {effect}. Ask again shortly."))

    def _fetch_blobs(self, ids: Sequence[str]) -> bool:
        fetch = partial(fetching.fetch_blobs, self.store, ids)
        key = (self.store.history, hashlib.sha256("".join(sorted(ids)).encode()).digest())
        job = self._start_fetch(key, f"Fetching older files of {self.entry.name.base}", fetch)
        problem = job.problem if self._call.wait(job.pending) else f"{job.title} is not finished, and goes on."
        if problem:
            self.budget.omit(HistoryMissing(f"{problem} So older versions of files were not read. Ask again shortly."))
        return not problem

    def _is_in_history(self, commit: str) -> bool:
        return fetching.history_depth(self.store) > 0 and self._objects(commit, [self.store.history]).has(commit)

    def _with_history(self, commit: str, others: Sequence[Path]) -> Objects:
        self._versions.holds.add(self.store.history, f"{self.entry.name.base} (history)")
        objects = self._objects(commit, [self.store.history, *others])
        return replace(objects, shallow=self.store.history / ".git/shallow", fetch=self._fetch_blobs)

    def _objects(self, commit: str, repositories: Sequence[Path]) -> Objects:
        folders = [folder for each in repositories if (folder := each / ".git/objects").is_dir()]
        return Objects(self.store.blank(commit), folders, self.budget)

    def _start_fetch(self, key: Hashable, title: str, fetch: Callable[[Connection], Awaitable[None]]) -> Job:
        async def work(progress: Progress) -> None:
            settings = self.store.settings
            make_private_folder(settings.cache_dir)
            await fetch(Connection(self._remote, settings.cache_dir, settings.timeout, progress))

        return self._start(key, title, work)
