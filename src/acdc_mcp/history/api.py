"""What the rest of the program calls: open a project's timeline, and compare two of its states."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError
from acdc_mcp.history.diff.comparisons import Comparison, between_commits, between_snapshots
from acdc_mcp.history.objects import Objects
from acdc_mcp.history.refs import Ref, remote_branches
from acdc_mcp.history.remote_timeline import RemoteTimeline
from acdc_mcp.history.store import Store
from acdc_mcp.history.timeline import Timeline, Waiter
from acdc_mcp.history.versions import Versions
from acdc_mcp.history.workspace_timeline import WorkspaceTimeline
from acdc_mcp.index.snapshot import Snapshot
from acdc_mcp.names import Name, SourceKind
from acdc_mcp.notes import Note
from acdc_mcp.printable import plural
from acdc_mcp.settings import Settings
from acdc_mcp.sources.entries import Entry
from acdc_mcp.sources.failures import StoppedError, SyncError, as_sync_error
from acdc_mcp.sources.git.commit import NO_COMMIT
from acdc_mcp.sources.git.urls import Remote

_RANGE = re.compile(r"(.*?)(\.\.\.?)(.*)")


class Side(NamedTuple):
    name: str
    commit: str = ""
    """A package's version has none."""


class Pair(NamedTuple):
    name: Name
    """Of the newer state, as other tools take it."""
    comparison: Comparison
    base: Side | None
    """None where `head` is the first commit, or there is none yet."""
    head: Side | None
    """None for a workspace's files on disk."""
    is_from_merge_base: bool = False
    """If so, `base` has the name that the caller gave, and the commit at which `head` left it."""


def open_timeline(entry: Entry, versions: Versions, call: Waiter) -> Timeline | None:
    """None for a source that has no git repository behind it."""
    if isinstance(entry.origin, Remote):
        return RemoteTimeline(entry, entry.origin, versions, call)
    return WorkspaceTimeline(entry, entry.origin, versions, call) if entry.origin else None


def split_range(base: str, head: str) -> tuple[str, str, str]:
    """The base, the dots and the head, where the caller may have written both as `a..b` or `a...b`."""
    span = _RANGE.fullmatch(base or head)
    if span and base and head:
        raise UsageError("`base` names both versions, so leave out `head`.")
    return (span[1].strip() or "HEAD", span[2], span[3].strip() or "HEAD") if span else (base, "", head)


def compare_refs(timeline: Timeline, base: str, dots: str, head: str, likely_file: str) -> Pair:
    """An empty `base` or `head` has the default that `compare_versions` gives it."""
    entry = timeline.entry
    workspace = timeline if isinstance(timeline, WorkspaceTimeline) and not head else None
    if workspace and not workspace.has_commits:
        old = timeline.resolve(base) if base else None
        return Pair(entry.name, workspace.compare_with_disk(old), Side(old.name, old.commit) if old else None, None)
    new = timeline.resolve(head or "HEAD")
    old = timeline.resolve(base) if base else new if workspace else timeline.parent(new)
    is_from_merge_base = old is not None and (dots == "..." or (old.kind == "branch" and not dots))
    if old and is_from_merge_base:
        old = _at_merge_base(timeline, old, new)
    old_side = Side(old.name, old.commit) if old else None
    if workspace:
        return Pair(entry.name, workspace.compare_with_disk(old), old_side, None, is_from_merge_base)
    objects = timeline.objects(new, old) if old else timeline.objects(new)
    comparison = between_commits(objects, old.commit if old else None, new.commit, likely_file)
    name = Name(entry.name.base, new.name, SourceKind.VERSION) if head else entry.name
    return Pair(name, comparison, old_side, Side(new.name, new.commit), is_from_merge_base)


def _at_merge_base(timeline: Timeline, base: Ref, head: Ref) -> Ref:
    """`base`, moved back to where `head` left it. Notes say where that may surprise."""
    fork = timeline.merge_base(base, head)
    if fork != base.commit:
        gained = plural(timeline.history(head).count_commits(fork, base.commit), "commit")
        timeline.budget.omit(
            f'{base.name} has gained {gained} since, left out here. base="{base.name}..{head.name}" compares the tips.'
        )
    for copy in remote_branches(timeline.fetched_refs(), base.name):
        objects = timeline.history(head)
        if (later := objects.merge_base(copy.commit, head.commit)) and (count := objects.count_commits(fork, later)):
            timeline.budget.omit(
                f"The local {base.name} is behind: this includes {plural(count, 'commit')} that "
                f'{copy.name} already has. base="{copy.name}" leaves that out.'
            )
    return base if fork == base.commit else Ref(base.name, "commit", fork)


def compare_snapshots(settings: Settings, budget: Budget, old: Snapshot, new: Snapshot) -> Comparison:
    """For two states that are only in the index, as a package's versions are."""
    return between_snapshots(Objects(Store(settings, "").blank(NO_COMMIT), [], budget), old, new)


@contextmanager
def as_usage_errors(omissions: Sequence[Note]) -> Iterator[None]:
    """Turns git's failures into errors for the caller. Put it around any use of a timeline or of its objects."""
    try:
        yield
    except StoppedError:
        raise UsageError(notes=omissions) from None
    except (SyncError, OSError) as error:
        failure = as_sync_error(error)
        raise UsageError(f"Git's objects could not be read: {failure.reason}. {failure.cure or 'Ask again.'}") from None
