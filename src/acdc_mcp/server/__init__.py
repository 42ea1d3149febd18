"""What an agent sees: the only package that knows MCP.

`app.serve` runs the task group, and `protocol` is the MCP server in it. `tools` describes the five tools and checks
their arguments. `answers.Answers` carries out a call, for the server and the command line alike; `health`, `layout`,
`listings` and `reading` write its text.
"""
