"""A server's memory must not grow with the number of threads that have served it."""

import platform
import re
from pathlib import Path

import pytest

_HEAP_BYTES = 64 << 20


def thread_heaps(server):
    """glibc reserves an aligned 64 MB for each further heap, and forbids access to the part that is not in use yet."""
    maps = Path(f"/proc/{server.process.pid}/maps").read_text()
    regions = re.findall(r"^(\w+)-(\w+) rw-p \S+ 00:00 0 *\n(?=\2-(\w+) ---p)", maps, re.MULTILINE)
    spans = [(int(start, 16), int(end, 16)) for start, _, end in regions]
    return [start for start, end in spans if start % _HEAP_BYTES == 0 and end - start == _HEAP_BYTES]


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc gives each thread a heap")
def test_calls_in_many_threads_share_one_heap(upstream, cache):
    upstream.commit({"cash.py": "def pay(): ...\n"})
    server = cache.serve(upstream)
    assert server.search("pay").paths == ["cash.py"]
    for number in [server.send("tools/call", name="find_symbol", arguments={"name": "pay"}) for _ in range(6)]:
        server.receive(number)
    assert thread_heaps(server) == []
