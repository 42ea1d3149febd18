"""Works out the two states that a caller wants compared, and compares them."""

from acdc_mcp.errors import UsageError
from acdc_mcp.history.api import Pair, Side, compare_refs, compare_snapshots, split_range
from acdc_mcp.history.diff.status import has_uncommitted_work
from acdc_mcp.history.workspace_timeline import WorkspaceTimeline
from acdc_mcp.index.documents import Document
from acdc_mcp.library.package_versions import PackageVersions
from acdc_mcp.library.request import Request
from acdc_mcp.names import SourceKind
from acdc_mcp.printable import some
from acdc_mcp.sources.entries import Entry
from acdc_mcp.sources.workspace.worktrees import other_worktrees


def compare(request: Request, repo: str, base: str = "", head: str = "", likely_file: str = "") -> Pair:
    """The arguments are those of `compare_versions`. Call it, and read its result, within `as_usage_errors`.

    If `likely_file` was changed in place, the other files may be left out, which saves fetching them.
    """
    entry, ref = request.project(repo)
    base, dots, head = split_range(base.strip(), head.strip())
    if ref and head and base:
        raise UsageError("`repo` names a version too. Give the two versions as `base` and `head`, and no @ in `repo`.")
    base, head = (ref, head) if ref and head else (base, head or ref)
    if entry.name.kind is SourceKind.PACKAGE:
        return _of_package(request, entry, base, head)
    timeline = request.timeline(entry)
    pair = compare_refs(timeline, base, dots, head, likely_file)
    if isinstance(timeline, WorkspaceTimeline) and not (pair.head or pair.comparison.changes):
        others = other_worktrees(timeline.checkout)
        if busy := [str(each.folder) for each in others if has_uncommitted_work(each, request.budget)]:
            request.budget.omit(
                f"Other worktrees have uncommitted work: {some(busy, 5)}. If yours is one, give its folder as `repo`."
            )
    return pair


def compare_staged(request: Request, repo: str, base: str) -> tuple[Pair, dict[str, Document | None]]:
    """Compares `base`, or HEAD, with what a commit would hold now. Also gives the files that differ from the disk's."""
    entry, ref = request.project(repo)
    base, dots, head = split_range(base.strip(), "")
    timeline = request.timeline(entry)
    if ref or head or not isinstance(timeline, WorkspaceTimeline):
        raise UsageError("--staged is about a workspace's next commit, so name no other newer version.")
    timeline.is_staged = True
    return compare_refs(timeline, base, dots, "", ""), timeline.unlike_disk


def _of_package(request: Request, entry: Entry, base: str, head: str) -> Pair:
    versions = PackageVersions(request, entry.name)
    new = versions.resolve(head or next((each for each in versions.newest_first if each in versions.installed), ""))
    old = versions.resolve(base) if base else versions.before(new)
    comparison = compare_snapshots(request.settings, request.budget, versions.snapshot(old), versions.snapshot(new))
    return Pair(entry.name._replace(version=new), comparison, Side(old), Side(new))
