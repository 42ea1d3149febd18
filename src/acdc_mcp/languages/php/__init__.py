"""PHP."""

from acdc_mcp.syntax.blanking import BRACES, HEREDOC, LONG_DOUBLE, LONG_SINGLE, SLASHES, Tokens
from acdc_mcp.syntax.language import Language

PHP = Language(
    "php",
    ".php .phtml",
    "tree_sitter_php.language_php",
    definitions_have_a_lead=True,
    tokens=Tokens(rf"{SLASHES}|#(?!\[)[^\n]*+|{HEREDOC}|{LONG_DOUBLE}|{LONG_SINGLE}", rf"(?=\{{\$)({BRACES})"),
    reader="php.reader:PhpReader",
    rules="php.rules:PhpRules",
    checks="php.checks:PhpChecks",
)
