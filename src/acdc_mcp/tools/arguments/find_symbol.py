"""The arguments of `find_symbol`."""

from acdc_mcp.tools.arguments.tool import (
    ANY_REPO,
    EXTENSION,
    PATHS,
    Tool,
    choice_field,
    number_field,
    text_field,
)


class FindSymbol(Tool):
    tool = "find_symbol"
    has_filters = True
    description = (
        "Resolves a name through scopes, imports and types, which grep cannot: its definition, also in packages, and "
        "its uses. Each is certain (act on it) or possible (read it first). Certain only in Python, TS/JS, Go, Java, "
        "Rust, C#, Kotlin, PHP and Ruby."
    )
    name: str = text_field(
        "Session.send, Foo::bar, getPet(Integer). A route: POST /api/carts/7/pay. /api/* lists routes. Several: a,b,c.",
        is_required=True,
    )
    at: str = text_field("src/cart.py:42: the name as that line means it.")
    repo: str = text_field(ANY_REPO)
    extension: str = text_field(EXTENSION)
    path: str = text_field(PATHS)
    depth: int = number_field(1, "With callees: steps to follow, into implementations and SQL.", 1, 6)
    limit: int = number_field(10, "Files to show.", 1, 100)
    offset: int = number_field(0, "Files to skip.")
    show: str = choice_field(
        "mentions: all else that grep finds.",
        *("all", "definitions", "callers", "references", "callees", "implementations", "mentions"),
    )
    passing: str = text_field("Only the calls that give: timeout, !timeout, verify=False.")
