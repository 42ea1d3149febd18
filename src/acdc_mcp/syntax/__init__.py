"""From a source text to the definitions in it. Pure functions, safe to call from several threads.

Start from `outline` (every definition in a file) and `definitions_named` (those of one name); both return an
`Outline` of `Definition`s. `QualifiedName` reads a name as an agent spells it and tests definitions against it.
`facts/` reads its scopes, bindings and references. `blanking` and `mentions` serve the languages that have no facts.
A language is one entry in `languages.py` and one file in `queries/`; its grammar is loaded on first use.
"""

from typing import TYPE_CHECKING, Any

from acdc_mcp import lazy
from acdc_mcp.syntax.definitions import Definition, Outline
from acdc_mcp.syntax.languages import language_of
from acdc_mcp.syntax.qualified_name import QualifiedName

if TYPE_CHECKING:
    from acdc_mcp.syntax.outlines import definitions_around, definitions_named, outline
else:

    def __getattr__(name: str) -> Any:
        """The parsers are slow to import, and a search for exact text needs none."""
        if name not in __all__:
            raise AttributeError(name)
        return getattr(lazy.outlines, name)


__all__ = [
    "Definition",
    "Outline",
    "QualifiedName",
    "definitions_around",
    "definitions_named",
    "language_of",
    "outline",
]
