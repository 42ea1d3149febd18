"""Vue. Only the scripts are parsed, and `frameworks/templates.py` finds the names in the markup."""

from dataclasses import replace

from acdc_mcp.languages.typescript import TYPESCRIPT

_TOKENS = TYPESCRIPT.tokens._replace(before_code=rb"(?:\s[@:#]|\sv-)[\w.:\[\]-]{1,60}=\Z")
VUE = replace(TYPESCRIPT, name="vue", extensions=".vue", aliases="", tokens=_TOKENS, is_markup=True)
