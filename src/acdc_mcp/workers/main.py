"""The main program of one process in the `pool`."""

import os
import pickle
import pkgutil
import queue
import threading
import time
import traceback
from typing import BinaryIO

from acdc_mcp import system

_HEARTBEAT = bytes(8)
"""An empty message, which says that the job is making progress."""


def _take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Moves the pipes off stdin and stdout. On Windows, loading a library such as numpy looks at stdin, and waits for
    ever if another thread is reading it."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    return requests, replies


def _read_requests(pipe: BinaryIO, requests: queue.SimpleQueue[bytes]) -> None:
    """The pipe closes when the leader dies, however it dies, and this worker then goes even in mid-job."""
    while header := pipe.read(8):
        requests.put(pipe.read(int.from_bytes(header)))
    system.end_own_process_tree()


class _Replies:
    def __init__(self, pipe: BinaryIO) -> None:
        self._pipe = pipe
        self._lock = threading.Lock()

    def send(self, message: bytes) -> None:
        with self._lock:
            self._pipe.write(message)
            self._pipe.flush()

    def beat(self) -> None:
        """A job that uses the processor is alive, however long it takes. One that is stuck uses none."""
        used = 0.0
        while True:
            time.sleep(0.5)
            before, used = used, time.process_time() - time.thread_time()
            if used > before + 0.001:
                self.send(_HEARTBEAT)


def main() -> None:
    system.bind_children()
    request_pipe, reply_pipe = _take_pipes()
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    replies = _Replies(reply_pipe)
    threading.Thread(target=_read_requests, args=(request_pipe, requests), daemon=True).start()
    threading.Thread(target=replies.beat, daemon=True).start()
    while True:
        job, arguments = pickle.loads(requests.get())
        try:
            result = pkgutil.resolve_name(job)(*arguments)
        except Exception as error:
            error.add_note(traceback.format_exc())
            result = error
        reply = pickle.dumps(result)
        replies.send(len(reply).to_bytes(8) + reply)


if __name__ == "__main__":
    main()
