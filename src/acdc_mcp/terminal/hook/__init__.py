"""`acdc-mcp hook HOST`: the quick check, which a host runs when its agent is about to stop. Start at `command.py`."""
