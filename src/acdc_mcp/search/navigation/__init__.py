"""From a name to code. `lookup` finds its definitions, and `uses` the lines that mention it."""
