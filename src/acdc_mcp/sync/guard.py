"""Runs a command, and ends it with all its children as soon as stdin closes.

The leader holds the other end of stdin, so even SIGKILL cannot leave its git running beside the next leader's.
"""

import os
import signal
import subprocess
import sys
import threading

from acdc_mcp import system


def _end_with_parent() -> None:
    os.read(0, 1)
    system.end_own_process_tree()


def main() -> None:
    signal.signal(signal.SIGTERM, lambda number, frame: None)  # stay, to kill what ignores it
    child = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL)
    watcher = threading.Thread(target=_end_with_parent, daemon=True)
    watcher.start()
    status = child.wait()
    if status < 0:  # git was signalled, and its helpers may live on
        system.end_own_process_tree()
    os._exit(status)


if __name__ == "__main__":
    main()
