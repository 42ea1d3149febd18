"""From a text to the definitions in it, for whatever language it is handed. It names none.

`language.py` is what a language must say of itself, and `outlining.py` uses that to make an `Outline`.
`QualifiedName` reads a name as an agent spells it and tests definitions against it.
`blanking` and `mentions` need no parser, and serve the languages that have no facts.
"""

from acdc_mcp.syntax.definitions import Definition, Outline

__all__ = ["Definition", "Outline"]
