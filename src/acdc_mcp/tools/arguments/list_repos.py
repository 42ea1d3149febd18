"""The arguments of `list_repos`."""

from acdc_mcp.tools.arguments.tool import (
    ANY_REPO,
    Tool,
    number_field,
    switch_field,
    text_field,
)


class ListRepos(Tool):
    tool = "list_repos"
    description = "Lists what can be searched, with each state, commit, error and cure."
    repo: str = text_field(ANY_REPO)
    depends_on: str = text_field("Only those that require this package, with its version and importers.")
    offset: int = number_field(0, "Rows to skip.")
    refresh: bool = switch_field("Check the remotes for new commits now.")
    versions: bool = switch_field("List one repository's tags and branches.")
