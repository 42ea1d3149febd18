"""From a source text to the definitions in it. Pure functions, safe to call from several threads.

Start from `outlines.py`: `outline` (every definition in a file) and `definitions_named` (those of one name)
both return an `Outline` of `Definition`s.
`QualifiedName` reads a name as an agent spells it and tests definitions against it.
`facts/` reads its scopes, bindings and references. `blanking` and `mentions` serve the languages that have no facts.
A language is one entry in `languages.py` and one file in `queries/`; its grammar is loaded on first use.
"""

from acdc_mcp.syntax.definitions import Definition, Outline
from acdc_mcp.syntax.languages import language_of
from acdc_mcp.syntax.qualified_name import QualifiedName

__all__ = ["Definition", "Outline", "QualifiedName", "language_of"]
