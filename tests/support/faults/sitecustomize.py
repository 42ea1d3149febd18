"""On `PYTHONPATH`, this fails the Nth write to the cache, counted through the command and all of its workers.

Starting git counts as a write. `FAULT` holds the cache's folder, N, and `full` or `kill`.
"""

import errno
import os
import signal
import sys

FOLDER, NUMBER, KIND = os.environ["FAULT"].split("|")
LEADER = int(os.environ.setdefault("FAULT_LEADER", str(os.getpid())))
COUNTER = os.open(f"{FOLDER}.writes", os.O_WRONLY | os.O_APPEND | os.O_CREAT)


def count_write():
    os.write(COUNTER, b".")
    if os.lseek(COUNTER, 0, os.SEEK_CUR) == int(NUMBER):
        if KIND == "kill":
            os.kill(LEADER, signal.SIGKILL)
            os.kill(os.getpid(), signal.SIGKILL)
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def watch(event, arguments):
    is_write = event == "os.rename" or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
    is_git = event == "subprocess.Popen" and not {"pull", "update-ref", "reset"}.isdisjoint(arguments[1])
    if is_git or (is_write and str(arguments[0]).startswith(FOLDER)):
        count_write()


def counted_fsync(descriptor, fsync=os.fsync):
    count_write()
    fsync(descriptor)


sys.addaudithook(watch)
os.fsync = counted_fsync
