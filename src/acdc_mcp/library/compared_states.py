"""Works out the two states that a caller wants compared, and compares them."""

import re
from typing import NamedTuple

from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError
from acdc_mcp.history.diff.comparisons import Comparison, between_commits, between_snapshots
from acdc_mcp.history.objects import Objects
from acdc_mcp.history.refs import Ref, remote_branches
from acdc_mcp.history.store import Store
from acdc_mcp.history.timeline import Timeline
from acdc_mcp.history.workspace_timeline import WorkspaceTimeline
from acdc_mcp.library.package_versions import PackageVersions
from acdc_mcp.library.request import Request
from acdc_mcp.names import Kind, Name
from acdc_mcp.notes.history import BaseBehindRemote, BaseMovedOn
from acdc_mcp.sources.entries import Entry
from acdc_mcp.sources.git.commit import NO_COMMIT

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


def compare(request: Request, repo: str, base: str = "", head: str = "", likely_file: str = "") -> Pair:
    """The arguments are those of `compare_versions`. Call it, and read its result, within `as_usage_errors`.

    If `likely_file` was changed in place, the other files may be left out, which saves fetching them.
    """
    entry, ref = request.project(repo)
    base, head, dots = base.strip(), head.strip(), ""
    if span := _RANGE.fullmatch(base or head):
        if base and head:
            raise UsageError("`base` names both versions, so leave out `head`.")
        base, dots, head = span[1].strip() or "HEAD", span[2], span[3].strip() or "HEAD"
    if ref and head and base:
        raise UsageError("`repo` names a version too. Give the two versions as `base` and `head`, and no @ in `repo`.")
    base, head = (ref, head) if ref and head else (base, head or ref)
    if entry.name.kind is Kind.PACKAGE:
        return _of_package(request, entry, base, head)
    timeline = request.timeline(entry)
    workspace = timeline if isinstance(timeline, WorkspaceTimeline) and not head else None
    if workspace and not base and not workspace.has_commits:
        return Pair(entry.name, workspace.compare_with_disk(None), None, None)
    new = timeline.resolve(head or "HEAD")
    old = timeline.resolve(base) if base else new if workspace else timeline.parent(new)
    is_from_merge_base = old is not None and (dots == "..." or (old.kind == "branch" and not dots))
    if old and is_from_merge_base:
        old = _at_merge_base(timeline, old, new, request.budget)
    old_side = Side(old.name, old.commit) if old else None
    if workspace:
        return Pair(entry.name, workspace.compare_with_disk(old), old_side, None, is_from_merge_base)
    objects = timeline.objects(new, old) if old else timeline.objects(new)
    comparison = between_commits(objects, old.commit if old else None, new.commit, likely_file)
    name = Name(entry.name.base, new.name, Kind.VERSION) if head else entry.name
    return Pair(name, comparison, old_side, Side(new.name, new.commit), is_from_merge_base)


def _at_merge_base(timeline: Timeline, base: Ref, head: Ref, budget: Budget) -> Ref:
    """`base`, moved back to where `head` left it. Notes say where that may surprise."""
    fork = timeline.merge_base(base, head)
    if fork != base.commit:
        budget.omit(BaseMovedOn(base.name, head.name, timeline.history(head).count_commits(fork, base.commit)))
    for copy in remote_branches(timeline.tags(), base.name):
        objects = timeline.history(head)
        if (later := objects.merge_base(copy.commit, head.commit)) and (count := objects.count_commits(fork, later)):
            budget.omit(BaseBehindRemote(base.name, copy.name, count))
    return base if fork == base.commit else Ref(base.name, "commit", fork)


def _of_package(request: Request, entry: Entry, base: str, head: str) -> Pair:
    versions = PackageVersions(request, entry.name)
    new = versions.resolve(head or next((each for each in versions.newest_first if each in versions.installed), ""))
    old = versions.resolve(base) if base else versions.before(new)
    objects = Objects(Store(request.settings, entry.name.base).blank(NO_COMMIT), [], request.budget)
    comparison = between_snapshots(objects, versions.snapshot(old), versions.snapshot(new))
    return Pair(entry.name._replace(version=new), comparison, Side(old), Side(new))
