"""From a source text to the definitions in it. Pure functions, safe to call from several threads.

Start from `outline` (every definition in a file) and `definitions_named` (those of one name); both return an
`Outline` of `Definition`s. `QualifiedName` reads a name as an agent spells it and tests definitions against it.
`blanking`, `imports`, `mentions`, `supertypes` and `go_types` read how a text uses names, without a parser.
A language is one entry in `languages.py` and one file in `queries/`; its grammar is loaded on first use.
"""

from acdc_mcp.syntax.definitions import Definition, Outline
from acdc_mcp.syntax.languages import language_of
from acdc_mcp.syntax.outlines import definitions_around, definitions_named, outline
from acdc_mcp.syntax.qualified_name import QualifiedName

__all__ = [
    "Definition",
    "Outline",
    "QualifiedName",
    "definitions_around",
    "definitions_named",
    "language_of",
    "outline",
]
