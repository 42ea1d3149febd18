"""JavaScript, with JSX and Flow."""

from dataclasses import replace

from acdc_mcp.languages.typescript import LOOSE_TSX, TSX
from acdc_mcp.syntax.language import Language

# `?Maybe`, the bars of `{| exact |}`, a spread or `...` in a type, `+readOnly:`, `opaque` and `%checks`.
_FLOW_ONLY = (
    rb"((?:(?<=[:,|=] )|(?<=<))\?(?=[\w({\[])|(?<=\{)\||\|(?=\})|\.\.\.(?=\s*+[,}])|(?<= )[-+](?=\w++\??:)"
    rb"|\bopaque(?= type )|(?<=import )typeof|%checks)"
)
_FLOW = replace(LOOSE_TSX, name="flow", misread=_FLOW_ONLY)
"""JavaScript that does not parse most often has Flow's types, which are nearly TypeScript's."""
JAVASCRIPT = Language(
    "javascript",
    ".js .jsx .mjs .cjs",
    "tree_sitter_javascript.language",
    aliases="js",
    runs_on_import=True,
    implied_methods=TSX.implied_methods,
    family=TSX.family,
    tokens=TSX.tokens,
    unknown_forms=TSX.unknown_forms,
    dialect=_FLOW,
    queries="javascript/outline.scm typescript/ecmascript.scm",
    wrappers=TSX.wrappers,
    reader="javascript.reader:JavaScriptReader",
    rules=TSX.rules,
    checks=TSX.checks,
)
