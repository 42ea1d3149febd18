"""Lua."""

from acdc_mcp.syntax.blanking import DOUBLE, SINGLE, Tokens
from acdc_mcp.syntax.language import Language

LUA = Language(
    "lua",
    ".lua",
    "tree_sitter_lua.language",
    comment="--",
    wrappers="variable_declaration",
    tokens=Tokens(
        rf"--\[(?P<a>={{0,8}})\[.*?(?:\](?P=a)\]|\Z)|--[^\n]*+|\[(?P<b>={{0,8}})\[.*?(?:\](?P=b)\]|\Z)|{DOUBLE}|{SINGLE}"
    ),
)
