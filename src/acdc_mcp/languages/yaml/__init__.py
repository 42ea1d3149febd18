"""YAML."""

from acdc_mcp.syntax.language import Language

YAML = Language(
    "yaml", ".yaml .yml", "tree_sitter_yaml.language", "data", comment="#", spaces_matter=True, is_named_in_strings=True
)
