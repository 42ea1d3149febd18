"""Markdown."""

from acdc_mcp.syntax.language import Language

MARKDOWN = Language(
    "markdown", ".md .markdown .mdx", kind="prose", outline="markdown.outline:headings", spaces_matter=True
)
