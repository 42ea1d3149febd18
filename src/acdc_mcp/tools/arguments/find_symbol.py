"""The arguments of `find_symbol`."""

from dataclasses import dataclass

from acdc_mcp.tools.arguments.tool import (
    ANY_REPO,
    EXTENSION,
    PATHS,
    Tool,
    choice_field,
    number_field,
    text_field,
)


@dataclass(frozen=True)
class FindSymbol(Tool):
    tool = "find_symbol"
    description = (
        "Finds where a function, method, class, type, constant or config key is defined, with its signature and line "
        "range, also in installed packages, and sums up who uses it. Or lists its callers, or the subtypes and "
        "overrides that implement it, following imports. Letter case matters. Use read_file with `symbol` for the "
        "body, and search_code when you do not know the name."
    )
    name: str = text_field("Bare or qualified: send, Session.send, Foo::bar.", is_required=True)
    repo: str = text_field(ANY_REPO)
    extension: str = text_field(EXTENSION)
    path: str = text_field(PATHS)
    limit: int = number_field(10, "Files to show.", 1, 100)
    offset: int = number_field(0, "Files to skip.")
    show: str = choice_field("What to list.", "all", "definitions", "callers", "implementations")
