"""SQL."""

from acdc_mcp.syntax.blanking import BLOCK, Tokens
from acdc_mcp.syntax.language import Language

SQL = Language(
    "sql",
    ".sql",
    kind="schema",
    comment="--",
    outline="sql.outline:extents",
    is_named_in_strings=True,
    tokens=Tokens(rf"--[^\n]*+|{BLOCK}|'[^']*+'?"),
)
