"""The program behind `guarded` where there is no POSIX shell."""

import os
import subprocess
import sys
import threading

from acdc_mcp import system


def _end_with_parent() -> None:
    os.read(0, 1)
    system.end_own_process_tree()


def main() -> None:
    system.bind_children()
    child = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os._exit(child.wait())


if __name__ == "__main__":
    main()
