"""What `acdc-mcp instructions` prints. Sub-agents never see a server's own instructions, but they read AGENTS.md."""

FOR_AGENTS = """\
## Code search and checks

Before you say that a change is finished, check it with `find_impact`. Use acdc-mcp also where grep falls short. It
reads this checkout as it is on disk, and its installed packages. Call its MCP tool, or else run its command.

| To learn | Tool | Command |
|---|---|---|
| What your edits break or left behind, and the tests to run | `find_impact` | `acdc-mcp impact` |
| Every test that they can affect | `find_impact` | `acdc-mcp impact --show tests` |
| Where a name or a route is defined | `find_symbol` | `acdc-mcp symbol Session.send` |
| Who calls it, without namesakes | `find_symbol` | `acdc-mcp symbol Session.send --show callers` |
| Where something is done, or what prints a log line | `search_code` | `acdc-mcp search "how sessions expire"` |
| One definition's code | `read_file` | `acdc-mcp read --symbol Session.send` |
| What a file defines | `list_files` | `acdc-mcp files src/app.py` |
| What a branch changed | `compare_versions` | `acdc-mcp compare main HEAD` |
| Which commits changed a definition | `search_history` | `acdc-mcp history --symbol Session.send` |

Mend a certain break, and read a possible one. Once you have committed, give `--base main`. In another worktree, give
its folder as `repo`. Before a rename, `--show mentions` finds the name in templates, config and strings. Read the notes
at the top of a reply: they say what was not searched. `--help` gives a command's flags."""
