"""Watches and limits the processes that a test has started."""

from contextlib import suppress

import psutil


def descendants(server, word=""):
    """The server's children and theirs, or those with this word in their command line."""
    found = []
    for process in psutil.Process(server.process.pid).children(recursive=True):
        with suppress(psutil.Error):
            if word in " ".join(process.cmdline()):
                found.append(process)
    return found


def alive(processes):
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def after(script):
    """A `prefix` that runs a shell script, and then the product in the same process."""
    return ["/bin/sh", "-c", f'{script} && exec "$@"', "sh"]
