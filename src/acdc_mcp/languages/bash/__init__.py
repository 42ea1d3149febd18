"""Bash."""

from acdc_mcp.syntax.blanking import BRACES, BRACKETS, HEREDOC, LONG_DOUBLE, Tokens
from acdc_mcp.syntax.language import Language

BASH = Language(
    "bash",
    ".sh .bash .bats",
    "tree_sitter_bash.language",
    aliases="shell",
    configures=True,
    comment="#",
    wrappers="declaration_command",
    calls_need_no_brackets=True,
    spaces_matter=True,
    tokens=Tokens(rf"#(?<![^\s;]#)[^\n]*+|{HEREDOC}|{LONG_DOUBLE}|'[^']*+'?|\\.", rf"\$({BRACKETS}|{BRACES}|\w++)"),
)
