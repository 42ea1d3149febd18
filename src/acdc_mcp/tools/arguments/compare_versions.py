"""The arguments of `compare_versions`."""

from acdc_mcp.tools.arguments.tool import (
    PROJECT,
    Tool,
    choice_field,
    number_field,
    text_field,
)


class CompareVersions(Tool):
    tool = "compare_versions"
    has_filters = True
    description = (
        "Lists the definitions that changed, and how, between two tags, branches, commits or package versions, or in "
        "a workspace since HEAD. For one file or a `symbol`, the diff."
    )
    repo: str = text_field(PROJECT)
    base: str = text_field("The older version; a branch from where head left it. Default: head's parent, or HEAD.")
    head: str = text_field("The newer version. Default: what is indexed, or on disk.")
    path: str = text_field("A folder, glob or file.")
    symbol: str = text_field("Only this definition.")
    output: str = choice_field("diff: of all files.", "definitions", "diff")
    offset: int = number_field(0, "Files, or lines of a diff, to skip.")
