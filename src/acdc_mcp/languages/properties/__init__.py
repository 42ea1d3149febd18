"""Lines of `key=value`: Java's properties, and the examples of a `.env` file."""

from acdc_mcp.syntax.language import Language

PROPERTIES = Language(
    "properties",
    ".properties .env .env.example .env.sample .env.template .env.dist .env.defaults .env.test",
    kind="data",
    comment="#",
    outline="properties.outline:extents",
    spaces_matter=True,
    is_named_in_strings=True,
)
