"""The calls that differ between operating systems. `posix` and `windows` offer the same names."""

import sys

if sys.platform == "win32":
    from acdc_mcp.system.windows import *  # noqa: F403
else:
    from acdc_mcp.system.posix import *  # noqa: F403
