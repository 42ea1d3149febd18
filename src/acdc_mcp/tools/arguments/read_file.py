"""The arguments of `read_file`."""

from acdc_mcp.tools.arguments.tool import (
    ONE_REPO,
    Tool,
    number_field,
    text_field,
)


class ReadFile(Tool):
    tool = "read_file"
    description = (
        "Reads numbered lines of a file, also of an installed package or another version. With `symbol`, just that "
        "definition, with no need to find the file first."
    )
    repo: str = text_field(ONE_REPO)
    path: str = text_field("As a hit or a traceback shows it. a.py:42 reads the definition around that line.")
    start_line: int = number_field(1, "First line.")
    end_line: int = number_field(0, "Last line. Default: as far as fits.")
    symbol: str = text_field("A definition, such as Session.send, or a heading.")
