"""Prisma's schemas."""

from acdc_mcp.syntax.language import Language

PRISMA = Language("prisma", ".prisma", kind="schema", outline="prisma.outline:extents")
