"""JSON."""

from acdc_mcp.syntax.language import Language

JSON = Language("json", ".json .jsonc", "tree_sitter_json.language", "data", is_named_in_strings=True)
