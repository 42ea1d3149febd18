"""Legal repositories that are built to exhaust an indexer, and calls at the stated limits: python -m benchmarks.hostile

Each process runs under a cap on its private memory, and a failed sync or call ends the run. Linux only.
With `--changes`, it times the changes that could take quadratic time, each at a size and at ten times that.
"""

import argparse
import base64
import random
import resource
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks import upstreams
from benchmarks.cache import Cache
from benchmarks.client import PRODUCT, cache_flags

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


def moved_packages(count):
    def files(top):
        for number in range(count):
            yield f"{top}/p{number}/__init__.py", ""
            yield (
                f"{top}/p{number}/core.py",
                f"from {top}.p{number} import util\n\n\ndef run():\n    return util.one()\n",
            )
            yield f"{top}/p{number}/util.py", f"def one():\n    return {number}\n"

    return dict(files("old")), dict(files("new"))


def own_runs(count):
    def files(parameters, arguments):
        text = f"def run({parameters}):\n    return a\n\n\ndef main():\n    return run({arguments})\n"
        return {f"jobs/job{number}.py": text for number in range(count)}

    return files("a", "1"), files("a, b", "1, 2")


def go_calls(count):
    calls = "package shop\n\nfunc Use() {\n" + "\tPay(1)\n" * count + "}\n"
    old = {"go.mod": "module example.com/shop\n", "use.go": calls, "pay.go": "package shop\n\nfunc Pay(a int) {}\n"}
    return old, old | {"pay.go": old["pay.go"].replace("a int", "a, b int")}


CHANGES = {
    "A folder of small packages is moved": (moved_packages, 100),
    "Each file changes its own `run`": (own_runs, 50),
    "One Go file holds this many calls of a changed function": (go_calls, 1000),
}


def time_change(work, old, new):
    """The CPU seconds of `impact` and of `compare` on uncommitted work, once the index and the facts are made."""
    checkout = work / "checkout"
    upstreams.git(work, "init", "-q", "-b", "main", checkout)
    upstreams.commit(checkout, b"".join(upstreams.written(path, text.encode()) for path, text in old.items()))
    upstreams.git(checkout, "read-tree", "main")
    for path, text in new.items():
        (checkout / path).parent.mkdir(parents=True, exist_ok=True)
        (checkout / path).write_text(text)
    flags, seconds = [*cache_flags(work, []), f"--workspace={checkout}", "--standard-libraries=false"], []
    for command in ("impact", "impact", "compare"):
        started = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        result = subprocess.run([*PRODUCT, *flags, command], capture_output=True, text=True, check=False)
        assert result.returncode in (0, 1), result.stdout + result.stderr
        seconds.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - started)
    return " | ".join(f"{each:.1f} s" for each in seconds[1:])


def time_changes():
    print("| Change | Size | `impact` | `compare` |\n|---|--:|--:|--:|")
    for name, (states, size) in CHANGES.items():
        for count in (size, 10 * size):
            with tempfile.TemporaryDirectory() as work:
                print(f"| {name} | {count:,} | {time_change(Path(work), *states(count))} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--changes", action="store_true")
    if parser.parse_args().changes:
        time_changes()
        return
    print("| Repository | Sync | Peak memory of a worker | Slowest call |\n|---|--:|--:|--:|")
    for name, files in REPOSITORIES.items():
        with tempfile.TemporaryDirectory() as work:
            print(f"| {name} | {measure(Path(work), files())} |", flush=True)


if __name__ == "__main__":
    main()
