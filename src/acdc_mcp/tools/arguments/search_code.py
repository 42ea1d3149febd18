"""The arguments of `search_code`."""

from acdc_mcp.tools.arguments.tool import (
    ANY_REPO,
    EXTENSION,
    PATHS,
    Tool,
    choice_field,
    number_field,
    switch_field,
    text_field,
)


class SearchCode(Tool):
    tool = "search_code"
    has_filters = True
    description = (
        "Searches across multiple git repositories for code patterns, documentation, and logic. Supports filtering by "
        "repository or file extension. Unlike grep, it also reads installed packages. Mode ranked takes keywords, a "
        'question, a log line or a bug report, best files first; "quoted text" must occur. literal and regex (RE2; '
        "\\n spans lines) find every match. boolean: retry AND (kafka OR sqs) NOT test*. For a known name use "
        "find_symbol."
    )
    query: str = text_field("What to look for.", is_required=True, longest=32_768)
    repo: str = text_field(ANY_REPO)
    extension: str = text_field(EXTENSION)
    path: str = text_field(PATHS)
    mode: str = choice_field("How to read query.", "ranked", "literal", "regex", "boolean")
    case_sensitive: bool = switch_field("For literal and regex.")
    limit: int = number_field(10, "Files to show.", 1, 100)
    offset: int = number_field(0, "Files to skip.")
    context_lines: int = number_field(1, "Around each match.", 0, 20)
    output: str = choice_field("files: only paths, 100 a page. repos: the best of each.", "lines", "files", "repos")
    large_files: bool = switch_field("literal and regex also read oversized files.")
