"""The tool `list_repos`."""

from acdc_mcp.history.api import as_usage_errors
from acdc_mcp.history.refs import newest_first
from acdc_mcp.library.package_versions import PackageVersions
from acdc_mcp.library.request import Request
from acdc_mcp.names import SourceKind
from acdc_mcp.replies.reply import Reply
from acdc_mcp.replies.repo_list import repos_reply, versions_reply
from acdc_mcp.settings import NO_REPOSITORIES
from acdc_mcp.tools.arguments.list_repos import ListRepos


def answer(asked: ListRepos, request: Request) -> Reply:
    if asked.versions:
        return _versions(asked, request)
    if asked.refresh:
        request.refresh(asked.repo)
    reports, catalog = request.reports(asked.repo), request.catalog()
    notes = [*request.budget.omissions, *catalog.notes, *catalog.remarks]
    if not reports and not notes:
        return Reply(NO_REPOSITORIES, is_empty=True)
    return repos_reply(reports, bool(asked.repo), asked.offset, notes, request.reply_size)


def _versions(asked: ListRepos, request: Request) -> Reply:
    entry, _ = request.project(asked.repo)
    rows: list[tuple[str, str, str]]
    if entry.name.kind is SourceKind.PACKAGE:
        known = PackageVersions(request, entry.name)
        rows = [(each, "installed" if each in known.installed else "cached", "") for each in known.newest_first]
    else:
        with as_usage_errors(request.budget.omissions):
            refs = newest_first(request.timeline(entry).refs(afresh=asked.refresh), entry.name.short)
        rows = [(ref.name, ref.kind, ref.commit) for ref in refs]
    return versions_reply(entry.name.base, rows, asked.offset, request.budget.omissions, request.reply_size)
