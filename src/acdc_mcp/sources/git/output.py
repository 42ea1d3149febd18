"""Runs a git that only reads objects or files on this machine, and gives its output as it comes."""

import os
import subprocess
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import IO

from acdc_mcp.budget import Budget
from acdc_mcp.sources.failures import GitError, StoppedError
from acdc_mcp.sources.git.command import READ_ONLY, git_environment

_LOOK_EVERY = 0.1


@contextmanager
def reading(
    command: Sequence[str | bytes],
    variables: Mapping[str, str] = {},
    budget: Budget | None = None,
    request: Iterable[str] = (),
    ok: int = 0,
) -> Iterator[IO[bytes]]:
    """`request` is the lines of git's input, and `ok` the highest exit status that is no failure.

    Git is ended with the budget, or when the block is left before all of the output has been read.
    """
    pipe, is_over, is_late = subprocess.PIPE, threading.Event(), threading.Event()
    data = os.fsencode("".join(f"{line}\n" for line in request))
    errors = bytearray()
    with subprocess.Popen(
        command, env=git_environment({**READ_ONLY, **variables}), stdin=pipe, stdout=pipe, stderr=pipe
    ) as git:
        assert git.stdin and git.stdout and git.stderr
        # Git warns of each file that it may not open, and would wait for ever once that pipe was full.
        listener = threading.Thread(target=_receive, args=(git.stderr, errors), daemon=True)
        listener.start()

        def watch(budget: Budget) -> None:
            while not is_over.wait(_LOOK_EVERY):
                if budget.is_spent():
                    is_late.set()
                    git.kill()
                    return

        sender = threading.Thread(target=_send, args=(git.stdin, data), daemon=True)
        sender.start()
        if budget:
            threading.Thread(target=watch, args=(budget,), daemon=True).start()
        try:
            yield git.stdout
            if git.stdout.read(1):
                return
            git.wait()
        finally:
            is_over.set()
            git.kill()
            sender.join()
            listener.join()
    if is_late.is_set():
        raise StoppedError
    if not 0 <= git.returncode <= ok:
        raise GitError.from_output(bytes(errors))


def _send(stream: IO[bytes], data: bytes) -> None:
    with suppress(OSError), stream:  # the reading side reports a git that has gone
        stream.write(data)


def _receive(stream: IO[bytes], received: bytearray) -> None:
    received += stream.read()
