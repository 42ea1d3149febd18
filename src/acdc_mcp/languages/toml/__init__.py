"""TOML."""

from acdc_mcp.syntax.language import Language

TOML = Language("toml", ".toml", "tree_sitter_toml.language", "data", comment="#", is_named_in_strings=True)
