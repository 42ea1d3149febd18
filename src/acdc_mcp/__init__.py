"""Code search for AI agents, across many git repositories.

The public surface is the `acdc-mcp` command, its settings and its MCP tools. Every module, class and function
below this package is private, and may change in any release.
"""

__all__ = ["__version__"]
__version__ = "0.1.0"
