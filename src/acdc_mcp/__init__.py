"""Code search for AI agents, across many git repositories.

The public surface is the `acdc-mcp` command, its settings and its MCP tools. Every module, class and function
below this package is private, and may change in any release.
"""

import warnings

__all__ = ["__version__"]
__version__ = "0.3.0"

# Whoosh's source draws these whenever Python compiles it, and a user can do nothing about them. They name its file.
for _category in (SyntaxWarning, DeprecationWarning):
    warnings.filterwarnings("ignore", category=_category, module=r"(?:.*[/\\])?whoosh[/\\.]")
