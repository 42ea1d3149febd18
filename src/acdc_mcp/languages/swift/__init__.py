"""Swift."""

from acdc_mcp.syntax.blanking import BRACKETS, SLASHES, TRIPLE, Tokens
from acdc_mcp.syntax.language import Language

SWIFT = Language(
    "swift",
    ".swift",
    "tree_sitter_swift.language",
    calls_take_blocks=True,
    has_overloads=True,
    tokens=Tokens(rf"""{SLASHES}|{TRIPLE}|"(?:[^"\\\n]++|\\{BRACKETS}|\\.)*+"?""", rf"\\({BRACKETS})"),
)
