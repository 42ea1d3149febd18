"""Legal repositories that are built to exhaust an indexer, and calls at the stated limits: python -m benchmarks.hostile

Each process runs under a cap on its private memory, and a failed sync or call ends the run. Linux only.
"""

import base64
import random
import tempfile
import time
from pathlib import Path

from benchmarks import upstreams
from benchmarks.cache import Cache

CAP = ("sh", "-c", 'ulimit -d 600000 && exec "$@"', "sh")
SIZE = 500_000
chance = random.Random(0)


def tokens(size):
    return base64.b64encode(chance.randbytes(size * 3 // 4)).replace(b"+", b" ").replace(b"/", b"\n")


def drawn(alphabet, count):
    return "".join(chance.choices(alphabet, k=count)).encode()


def large_files(make, count=100):
    return lambda: ((f"{number}.py", make()) for number in range(count))


HAN = [chr(code) for code in range(0x4E00, 0x9FFF)]
REPOSITORIES = {
    "200,000 tiny files": lambda: ((f"{number % 999}/{number}.py", b"x%d" % number) for number in range(200_000)),
    "50 MB of random tokens": large_files(lambda: tokens(SIZE)),
    "50 MB of random short words": large_files(lambda: drawn("abcdefghijklmnopqrstuvwxyz     \n", SIZE)),
    "50 MB of random Chinese": large_files(lambda: drawn([*HAN, *"\n" * 500], SIZE // 3)),
    "50 MB of 500 KB words": large_files(lambda: drawn("aAbB_", SIZE)),
    "50 MB of blank lines": large_files(lambda: b"\n" * SIZE),
    "4,096 paths that differ only in case": lambda: (
        ("".join("aA"[number >> bit & 1] for bit in range(12)), b"x") for number in range(4096)
    ),
}
CALLS = [
    ("search_code", {"query": "ab", "limit": 100, "context_lines": 20}),
    ("search_code", {"query": tokens(32_768).decode()}),
    ("search_code", {"query": drawn(HAN, 32_768).decode()}),
    ("search_code", {"query": "ab" * 16_384, "mode": "literal"}),
    ("search_code", {"query": "x", "mode": "literal", "limit": 100, "offset": 100_000}),
    ("search_code", {"query": "(a+)+$", "mode": "regex"}),
    ("search_code", {"query": "^", "mode": "regex", "limit": 100, "context_lines": 20}),
    ("find_symbol", {"name": "ab"}),
    ("list_files", {"path": "**/*"}),
]


def measure(work, files):
    upstreams.create(work / "upstream")
    upstreams.commit(work / "upstream", b"".join(upstreams.written(*file) for file in files))
    cache = Cache(work, [work / "upstream"])
    _, seconds, peak = cache.sync(*CAP)
    slowest = 0
    with cache.serve(*CAP) as client:
        for tool, arguments in CALLS:
            started = time.perf_counter()
            client.call(tool, **arguments)
            slowest = max(slowest, time.perf_counter() - started)
    return f"{seconds:.0f} s | {peak / 1e6:.0f} MB | {slowest:.1f} s"


def main():
    print("| Repository | Sync | Peak memory of a worker | Slowest call |\n|---|--:|--:|--:|")
    for name, files in REPOSITORIES.items():
        with tempfile.TemporaryDirectory() as work:
            print(f"| {name} | {measure(Path(work), files())} |", flush=True)


if __name__ == "__main__":
    main()
