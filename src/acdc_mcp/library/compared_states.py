"""Works out the two states that a caller wants compared, and compares them."""

from acdc_mcp.errors import UsageError
from acdc_mcp.history.api import Pair, Side, compare_refs, compare_snapshots, split_range
from acdc_mcp.library.package_versions import PackageVersions
from acdc_mcp.library.request import Request
from acdc_mcp.names import Kind
from acdc_mcp.sources.entries import Entry


def compare(request: Request, repo: str, base: str = "", head: str = "", likely_file: str = "") -> Pair:
    """The arguments are those of `compare_versions`. Call it, and read its result, within `as_usage_errors`.

    If `likely_file` was changed in place, the other files may be left out, which saves fetching them.
    """
    entry, ref = request.project(repo)
    base, dots, head = split_range(base.strip(), head.strip())
    if ref and head and base:
        raise UsageError("`repo` names a version too. Give the two versions as `base` and `head`, and no @ in `repo`.")
    base, head = (ref, head) if ref and head else (base, head or ref)
    if entry.name.kind is Kind.PACKAGE:
        return _of_package(request, entry, base, head)
    return compare_refs(request.timeline(entry), base, dots, head, likely_file)


def _of_package(request: Request, entry: Entry, base: str, head: str) -> Pair:
    versions = PackageVersions(request, entry.name)
    new = versions.resolve(head or next((each for each in versions.newest_first if each in versions.installed), ""))
    old = versions.resolve(base) if base else versions.before(new)
    comparison = compare_snapshots(request.settings, request.budget, versions.snapshot(old), versions.snapshot(new))
    return Pair(entry.name._replace(version=new), comparison, Side(old), Side(new))
