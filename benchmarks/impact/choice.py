"""Whether the tests that are named after an edit to a function are those that really run it."""

import random
import re
import subprocess
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import PurePath
from statistics import mean

from benchmarks.client import PRODUCT, Client, cache_flags
from benchmarks.impact.functions import apply, before_body, functions_in

COLUMNS = ("Functions", "Among the first three", "The peer", "Recall@5", "The peer")


@contextmanager
def serving(work):
    with Client([*PRODUCT, f"--workspace={work / 'clone'}", *cache_flags(work, [])]) as client:
        while "being indexed" in client.call("search_code", query="test", mode="literal", limit=1):
            time.sleep(1)
        yield client


def cells(work, truth, shows_misses, count):
    """Only the test files that were traced are judged, for the product and for the peer."""
    clone, runs, runners = work / "clone", truth["runs"], defaultdict(set)
    for test, places in runs.items():
        for place in places:
            runners[place].add(test)
    functions = [each for each in functions_in(clone, truth["paths"]) if 1 <= len(runners[each.place]) <= 3]
    rows = []
    with serving(work) as client:
        for function in random.Random(1).sample(functions, min(count, len(functions))):
            real, original = runners[function.place], (clone / function.path).read_bytes()
            apply(clone, [before_body(function, "print(1)")])
            try:
                reply = client.call("find_impact", limit=30)
            finally:
                (clone / function.path).write_bytes(original)
            ours = [each for each in re.findall(r"^(\S+) \(distance \d", reply, re.M) if each in runs]
            both = (ours, _peer(clone, function, runs))
            hits = [not real.isdisjoint(each[:3]) for each in both]
            rows.append([*hits, *(len(real.intersection(each[:5])) / len(real) for each in both)])
            if shows_misses and rows[-1][0] * rows[-1][2] < 1:
                print(f"  {'PART' if hits[0] else 'MISSED'} {function.name} {function.place}: {real}, not {ours[:5]}")
    return [str(len(rows)), *(f"{mean(map(float, column)):.2f}" for column in zip(*rows, strict=True))]


def _peer(clone, function, tests):
    """The test file of the same name, and then those in which rg finds the function, by how often."""
    path = PurePath(function.path)
    stem = path.parent.name if path.stem == "__init__" else path.stem
    named = [each for each in tests if re.sub(r"^test_|[._](test|spec)$", "", PurePath(each).stem) == stem]
    named = [each for each in named if PurePath(each).parent == path.parent] or ([] if stem == "index" else named)
    found = subprocess.run(["rg", "-HcwF", function.name, *tests], cwd=clone, capture_output=True, text=True).stdout
    counts = sorted((-int(count), test) for test, count in re.findall(r"(.+):(\d+)", found))
    return list(dict.fromkeys([*named, *(test for _, test in counts)]))
