"""Svelte. Only the scripts are parsed, and `frameworks/templates.py` finds the names in the markup."""

from dataclasses import replace

from acdc_mcp.languages.typescript import TYPESCRIPT

SVELTE = replace(TYPESCRIPT, name="svelte", extensions=".svelte", aliases="", is_markup=True)
