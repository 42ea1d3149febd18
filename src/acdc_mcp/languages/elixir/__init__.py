"""Elixir."""

from acdc_mcp.syntax.blanking import BRACES, HASH, HASH_STRING, SINGLE, TRIPLE, Tokens
from acdc_mcp.syntax.language import Language

ELIXIR = Language(
    "elixir",
    ".ex .exs",
    "tree_sitter_elixir.language",
    comment="#",
    decorators="unary_operator",
    decorator_start=rb"@(?:doc|typedoc|spec|impl|deprecated)\b",
    calls_need_no_brackets=True,
    tokens=Tokens(
        rf"{HASH}|{TRIPLE}|~[rR]/(?:[^/\\\n]++|\\.)*+/?|{HASH_STRING}|{SINGLE}|\?(?<!\w\?)['\"#]", rf"#({BRACES})"
    ),
)
