"""The arguments of `find_impact`."""

from acdc_mcp.tools.arguments.tool import PROJECT, Tool, choice_field, number_field, text_field


class FindImpact(Tool):
    tool = "find_impact"
    needs_packages = True
    description = (
        "Is my change finished? Call it after editing: what the uncommitted work breaks, what it left behind in "
        "templates, strings and other repositories, and which tests to run. Needs no build."
    )
    repo: str = text_field(PROJECT)
    symbol: str = text_field("Before an edit: a definition that is to change.")
    base: str = text_field("With head, as in compare_versions.")
    head: str = text_field("")
    upgrade: str = text_field("werkzeug@3.0.0: what that version breaks.")
    depth: int = number_field(2, "Steps from caller to caller.", 1, 6)
    limit: int = number_field(10, "Files to show.", 1, 100)
    offset: int = number_field(0, "Files to skip.")
    show: str = choice_field("breaks is the quick check.", "all", "breaks", "tests", "dependants")
    staged: bool = False
    """Only the command has this, as a flag. An agent's work is on disk."""
