"""The main program of one process in the `pool`."""

import io
import pickle
import pkgutil
import queue
import sys
import threading
import traceback

from acdc_mcp import system


def _read_requests(requests: queue.SimpleQueue[bytes]) -> None:
    """Stdin closes when the leader dies, however it dies, and this worker then goes even in mid-job."""
    while header := sys.stdin.buffer.read(8):
        requests.put(sys.stdin.buffer.read(int.from_bytes(header)))
    system.end_own_process_tree()


def main() -> None:
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_read_requests, args=(requests,), daemon=True).start()
    replies = io.BufferedWriter(io.FileIO(1, "w"))  # under PYTHONUNBUFFERED, sys.stdout may write only a part
    while True:
        job, arguments = pickle.loads(requests.get())
        try:
            result = pkgutil.resolve_name(job)(*arguments)
        except Exception as error:
            error.add_note(traceback.format_exc())
            result = error
        reply = pickle.dumps(result)
        replies.write(len(reply).to_bytes(8) + reply)
        replies.flush()


if __name__ == "__main__":
    main()
