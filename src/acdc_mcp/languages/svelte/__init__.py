"""Svelte. Only the scripts are parsed, so a name in the markup is a possible use."""

from dataclasses import replace

from acdc_mcp.languages.typescript import TYPESCRIPT

SVELTE = replace(TYPESCRIPT, name="svelte", extensions=".svelte", aliases="", is_markup=True)
LANGUAGES = (SVELTE,)
