"""The tool `list_repos`."""

import re
from functools import cache

from acdc_mcp.errors import UsageError
from acdc_mcp.history.api import as_usage_errors
from acdc_mcp.history.refs import newest_first
from acdc_mcp.library.dependencies import Dependant, Dependencies
from acdc_mcp.library.package_versions import PackageVersions
from acdc_mcp.library.request import Request
from acdc_mcp.names import SourceKind
from acdc_mcp.replies.dependant_list import dependants_reply
from acdc_mcp.replies.reply import Reply
from acdc_mcp.replies.repo_list import repos_reply, versions_reply
from acdc_mcp.settings import NO_REPOSITORIES
from acdc_mcp.tools.arguments import ListRepos


def answer(asked: ListRepos, request: Request) -> Reply:
    if asked.versions and asked.depends_on:
        raise UsageError("Give only one of these: `versions` or `depends_on`.")
    if asked.versions:
        return _versions(asked, request)
    if asked.refresh:
        request.refresh(asked.repo)
    if asked.depends_on.strip():
        return _dependants(asked, request)
    reports, catalog = request.reports(asked.repo), request.catalog()
    notes = [*request.budget.omissions, *catalog.notes, *catalog.remarks]
    if not reports and not notes:
        return Reply(NO_REPOSITORIES, is_empty=True)
    return repos_reply(reports, bool(asked.repo), asked.offset, notes, request.reply_size)


def _dependants(asked: ListRepos, request: Request) -> Reply:
    name = asked.depends_on.strip()
    if re.search(r"[<>=~^\s]|.@", name.replace("/@", "/")):
        raise UsageError("`depends_on` takes one name, without a version. The reply gives each repository's version.")
    sources = {each for each in request.sources(asked.repo) if not each.is_package}
    dependencies = Dependencies(request)
    modules = cache(dependencies.modules)

    def count_importers(dependant: Dependant) -> int:
        packages = {(each.ecosystem, each.name) for each in dependant.requirements}
        found = (dependencies.importing_files(dependant.source, each[0], modules(*each)) for each in packages)
        return len({path for paths in found for path in paths})

    found = dependencies.dependants(dependencies.packages_named(name, sources), sources)
    return dependants_reply(name, found, count_importers, asked.offset, request.budget.omissions, request.reply_size)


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
