"""The arguments of `search_history`."""

from acdc_mcp.tools.arguments.tool import (
    PROJECT,
    Tool,
    number_field,
    text_field,
)


class SearchHistory(Tool):
    tool = "search_history"
    has_filters = True
    description = (
        "Finds commits, newest first, each with the first tag that holds it. To see one, pass its hash to "
        "compare_versions as `head`."
    )
    repo: str = text_field(f"{PROJECT} name@ref starts there.")
    query: str = text_field("Words in the message.")
    text: str = text_field("Exact text added or removed, as git log -S.")
    path: str = text_field("A folder, glob or file. Speeds up `text`.")
    symbol: str = text_field("A definition that changed or is gone.")
    lines: str = text_field("40 or 40-52, in the file `path`: blame, and why they are there.")
    author: str = text_field("Part of a name or address.")
    since: str = text_field("2024-03-01, or 2w.")
    limit: int = number_field(10, "Commits to show.", 1, 100)
    offset: int = number_field(0, "Commits to skip.")
