"""The arguments of `list_files`."""

from acdc_mcp.tools.arguments.tool import (
    ONE_REPO,
    Tool,
    number_field,
    switch_field,
    text_field,
)


class ListFiles(Tool):
    tool = "list_files"
    description = (
        "Lists a folder, or the files that match a glob in all repositories. For one file, gives its outline, "
        "for far less than reading it."
    )
    repo: str = text_field(ONE_REPO)
    path: str = text_field("A folder, a glob such as *.proto, or a file. Default: the top.")
    overview: bool = switch_field("A first look: layout, entry points, test commands, most used code.")
    offset: int = number_field(0, "Entries to skip.")
