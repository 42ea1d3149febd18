"""The calls that differ between operating systems. `posix` and `windows` offer the same names."""

import sys

if sys.platform == "win32":
    from acdc_mcp.system.windows import (
        EXIT_SIGNALS,
        START_APART,
        bind_children,
        end_own_process_tree,
        end_process_tree,
        guarded,
        hold,
        map_file,
        raise_open_file_limit,
        seize,
        sync_folder,
    )
else:
    from acdc_mcp.system.posix import (
        EXIT_SIGNALS,
        START_APART,
        bind_children,
        end_own_process_tree,
        end_process_tree,
        guarded,
        hold,
        map_file,
        raise_open_file_limit,
        seize,
        sync_folder,
    )

__all__ = [
    "EXIT_SIGNALS",
    "START_APART",
    "bind_children",
    "end_own_process_tree",
    "end_process_tree",
    "guarded",
    "hold",
    "map_file",
    "raise_open_file_limit",
    "seize",
    "sync_folder",
]
