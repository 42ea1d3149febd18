"""What `acdc-mcp instructions` prints. Sub-agents never see a server's own instructions, but they read AGENTS.md."""

FOR_AGENTS = """\
## Code search

Use acdc-mcp where grep falls short. It searches this checkout as it is on disk, and its installed packages. Call its
MCP tool if you have it, or else run its command anywhere in the checkout.

| To learn | Tool | Command |
|---|---|---|
| Where something is done, or what prints a log line | `search_code` | `acdc-mcp search "how sessions expire"` |
| Where a name is defined, also in a package | `find_symbol` | `acdc-mcp symbol Session.send` |
| Who calls it, without namesakes | `find_symbol` | `acdc-mcp symbol Session.send --show callers` |
| One definition's code | `read_file` | `acdc-mcp read --symbol Session.send` |
| What a file defines | `list_files` | `acdc-mcp files src/app.py` |
| What your edits break, and which tests to run | `find_impact` | `acdc-mcp impact` |
| What a branch changed | `compare_versions` | `acdc-mcp compare main HEAD` |
| Which commits changed a definition | `search_history` | `acdc-mcp history --symbol Session.send` |

Replies give paths from the top. For exact text in own code, grep does as well; `search --mode literal` also covers
packages. Read the notes at the top of a reply: they say what was not searched. `--help` gives a command's flags."""
