"""The two states that a caller wants compared, with their defaults."""

from typing import NamedTuple

from acdc_mcp.errors import UsageError
from acdc_mcp.history.comparisons import Comparison, between_commits, between_snapshots, from_commit_to_disk
from acdc_mcp.history.objects import Objects
from acdc_mcp.history.refs import Ref
from acdc_mcp.history.store import Store
from acdc_mcp.history.workspace_timeline import WorkspaceTimeline
from acdc_mcp.library.package_versions import PackageVersions
from acdc_mcp.library.request import Request
from acdc_mcp.names import Kind, Name
from acdc_mcp.sources.entries import Entry
from acdc_mcp.sources.git.commit import NO_COMMIT
from acdc_mcp.sources.local_files import Folder


class Pair(NamedTuple):
    name: Name
    """Of the newer state, as other tools take it."""
    span: str
    """Such as "from v1 to v2"."""
    comparison: Comparison


def compare(request: Request, repo: str, base: str, head: str, likely_file: str) -> Pair:
    entry, ref = request.project(repo)
    if ref and head and base:
        raise UsageError("`repo` names a version too. Give the two versions as `base` and `head`, and no @ in `repo`.")
    base, head = (ref, head) if ref and head else (base, head or ref)
    if entry.name.kind is Kind.PACKAGE:
        return _of_package(request, entry, base, head)
    timeline = request.timeline(entry)
    if isinstance(timeline, WorkspaceTimeline) and not head:
        assert entry.snapshot and isinstance(entry.source, Folder)
        old = timeline.resolve(base or "HEAD") if base or timeline.has_commits else None
        objects = timeline.objects(*filter(None, [old]))
        comparison = from_commit_to_disk(objects, old.commit if old else None, entry.snapshot, entry.source)
        return Pair(entry.name, f"from {_label(old)} to the files on disk", comparison)
    new = timeline.resolve(head or "HEAD")
    old = timeline.resolve(base) if base else timeline.parent(new)
    objects = timeline.objects(new, *filter(None, [old]))
    comparison = between_commits(objects, old.commit if old else None, new.commit, likely_file)
    name = Name(entry.name.base, new.name, Kind.VERSION) if head else entry.name
    return Pair(name, f"from {_label(old)} to {_label(new)}", comparison)


def _of_package(request: Request, entry: Entry, base: str, head: str) -> Pair:
    versions = PackageVersions(request, entry.name)
    new = versions.resolve(head or next((each for each in versions.newest_first if each in versions.installed), ""))
    old = versions.resolve(base) if base else versions.before(new)
    objects = Objects(Store(request.settings, entry.name.base).blank(NO_COMMIT), [], request.budget)
    comparison = between_snapshots(objects, versions.snapshot(old), versions.snapshot(new))
    return Pair(entry.name._replace(version=new), f"from {old} to {new}", comparison)


def _label(ref: Ref | None) -> str:
    if ref is None:
        return "nothing"
    return ref.name if ref.commit.startswith(ref.name) else f"{ref.name} ({ref.commit[:12]})"
