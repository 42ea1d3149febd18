"""The tool `list_repos`."""

from typing import TYPE_CHECKING

from pydantic import Field

from acdc_mcp.names import Kind
from acdc_mcp.settings import NO_REPOSITORIES
from acdc_mcp.tools.tool import ANY_REPO, Tool, number_field, text_field

if TYPE_CHECKING:
    from acdc_mcp.library.request import Request
    from acdc_mcp.replies.reply import Reply


class ListRepos(Tool):
    tool = "list_repos"
    description = (
        "Lists what can be searched: each name with its state, branch, commit, file counts, and last error with its "
        "cure. Use it to learn the names, or why something is missing from results."
    )
    repo: str = text_field(ANY_REPO)
    offset: int = number_field(0, "Rows to skip, for the next page.")
    refresh: bool = Field(False, description="Check the selected remotes for new commits now.")
    versions: bool = Field(False, description="List one repository's tags and branches, newest first.")

    def answer(self, request: "Request") -> "Reply":
        from acdc_mcp.replies.reply import Reply
        from acdc_mcp.replies.repo_list import repos_reply

        if self.versions:
            return self._versions(request)
        if self.refresh:
            request.refresh(self.repo)
        reports, catalog = request.reports(self.repo), request.catalog()
        notes = [*request.budget.omissions, *catalog.notes, *catalog.remarks]
        if not reports and not notes:
            return Reply(NO_REPOSITORIES, is_empty=True)
        return repos_reply(reports, bool(self.repo), self.offset, notes, request.reply_size)

    def _versions(self, request: "Request") -> "Reply":
        from acdc_mcp.history.refs import newest_first
        from acdc_mcp.history.timeline import as_usage_errors
        from acdc_mcp.library.package_versions import PackageVersions
        from acdc_mcp.replies.repo_list import versions_reply

        entry, _ = request.project(self.repo)
        rows: list[tuple[str, str, str]]
        if entry.name.kind is Kind.PACKAGE:
            known = PackageVersions(request, entry.name)
            rows = [(each, "installed" if each in known.installed else "cached", "") for each in known.newest_first]
        else:
            with as_usage_errors(request.budget.omissions):
                refs = newest_first(request.timeline(entry).refs(afresh=self.refresh), entry.name.short)
            rows = [(ref.name, ref.kind, ref.commit) for ref in refs]
        return versions_reply(entry.name.base, rows, self.offset, request.budget.omissions, request.reply_size)
