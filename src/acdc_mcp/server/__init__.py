"""The agent's front: the only package that knows MCP. `app.serve` runs the task group, and `protocol` the server."""
