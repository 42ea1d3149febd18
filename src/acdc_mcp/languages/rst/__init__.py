"""reStructuredText."""

from acdc_mcp.syntax.language import Language

RST = Language("rst", ".rst", kind="prose", outline="rst.outline:headings", spaces_matter=True)
