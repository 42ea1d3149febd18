"""The tool `list_repos`."""

from typing import TYPE_CHECKING

from acdc_mcp.tools.tool import ANY_REPO, Tool, text_field

if TYPE_CHECKING:
    from acdc_mcp.library.call import Call
    from acdc_mcp.replies.reply import Reply


class ListRepos(Tool):
    tool = "list_repos"
    description = (
        "Lists the repositories: each one's name, state, branch, commit, file counts, last good check, and last error "
        "with its likely cure. Use it to learn the names, or why a repository is missing from results."
    )
    repo: str = text_field(ANY_REPO)

    def answer(self, call: "Call") -> "Reply":
        from acdc_mcp.replies.repo_list import repos_reply

        return repos_reply(call.reports(self.repo), call.reply_size)
