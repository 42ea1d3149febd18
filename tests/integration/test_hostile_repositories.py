"""Legal repositories that are built to exhaust an indexer."""

import base64
import random

import psutil
from support.processes import after


def test_hostile_repositories_are_indexed_under_a_memory_cap(upstream, cache):
    tokens = base64.b64encode(random.Random(0).randbytes(360_000)).replace(b"+", b" ").replace(b"/", b"\n")
    upstream.commit(
        {f"tiny/{number % 50}/{number}.txt": "tiny" for number in range(3000)}
        | {"tokens.txt": tokens + b" marker", "word.txt": "aB" * 256_000 + " marker", "blank.txt": "\n" * 500_000}
    )
    cap = after("ulimit -d 400000") if psutil.LINUX else ()
    assert cache.sync(upstream, prefix=cap)[upstream.name]["files_indexed"] == 3003
    server = cache.serve(upstream)
    assert sorted(server.search("marker").paths) == ["tokens.txt", "word.txt"]
    assert server.search("aB" * 50, mode="literal").paths == ["word.txt"]
    assert server.search("^tiny$", mode="regex").text.startswith("3000 files match")
