"""python -m benchmarks.routes WORK CHECKOUT=TRUTH... [--misses] [--time SYMBOL]

A truth is the JSON of `python_truth.py`, `express_truth.js` or `SpringTruth.java`, or the log of a program that uses
gin in its debug mode. With `--time`, a warm lookup is timed beside a warm `find_impact` of that symbol.
"""

import argparse
import json
import re
import statistics
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks import table
from benchmarks.client import PRODUCT, Client, cache_flags

_GIN_ROUTE = re.compile(r"\[GIN-debug\] ([A-Z]+) +(/\S*) +--> \S*?(\w+?)(-fm|(?:\.func\d+|\.\d+)+)? \(")


def read_truth(path):
    if (text := path.read_text()).startswith("{"):
        return json.loads(text)
    names = {f"{it[1]} {re.sub(r'[:*][A-Za-z]+', '7', it[2])}": it for it in _GIN_ROUTE.finditer(text)}
    named = (each for each in names if ".func" not in (names[each][4] or ""))  # the log cannot place a closure
    return {"routes": [{"request": each, "name": names[each][3]} for each in named]}


def lines_of(client, **arguments):
    """Gives the path, the number and the text of each matching line of every page, and the first page."""
    found, pages, offset = [], [], 0
    while offset is not None:
        pages.append(client.call("find_symbol", limit=100, offset=offset, **arguments))
        for hit in pages[-1].split("\n## ")[1:]:
            path = hit.partition("\n")[0].partition(": ")[2]
            hit = re.split(r"\n\((?:string|template|config)\b", hit)[0]  # these only hold the name
            found += [(path, int(number), text) for number, text in re.findall(r"(?m)^(\d+): (.*)", hit)]
        offset = int(more[1]) if (more := re.search(r"More: offset=(\d+)", pages[-1])) else None
    return found, pages[0]


def score(client, truth, shows_misses):
    counts = Counter()
    for route in truth["routes"]:
        lines, reply = lines_of(client, name=route["request"], show="definitions")
        if "declared" in route:
            verdicts = [each == route["declared"] for each in re.findall(r" \((\S+:\d+)\)", reply.partition("##")[0])]
        else:
            name = re.compile(rf"\b{route['name']}\b")
            verdicts = [path.endswith(route.get("path", "")) and bool(name.search(text)) for path, _, text in lines]
        counts.update(asked=1, found=any(verdicts), answers=len(verdicts), right=sum(verdicts))
        if shows_misses and verdicts != [True]:
            print("  ROUTE", route, lines)
    stacks = defaultdict(list)
    for each in truth.get("traced", ()):
        stacks[each["path"], each["name"]].append(each["stack"])
    for (path, name), requests in stacks.items():
        places = [f"{path}:{line}" for _, line, _ in lines_of(client, name=name, path=path, show="definitions")[0]]
        callers = [it for at in places for it in lines_of(client, name=name, at=at, show="callers")[0]]
        for stack in requests:
            in_test = any(
                it == file and first <= line <= last for it, line, _ in callers for file, first, last in stack
            )
            in_file = any(it == file for it, _, _ in callers for file, _, _ in stack)
            counts.update(traced=1, in_test=in_test, in_file=in_file)
            if shows_misses and not in_test:
                print("  TRACE", path, name, stack, in_file)
    shares = (("found", "asked"), ("right", "answers"), ("in_test", "traced"), ("in_file", "traced"))
    return [f"{counts[part] / counts[whole]:.3f} of {counts[whole]}" if counts[whole] else "" for part, whole in shares]


def time_lookup(client, truth, symbol):
    def warm(tool, **arguments):
        return statistics.median([table.seconds(client.call, tool, **arguments) for _ in range(6)][1:])

    lookup = warm("find_symbol", name=truth["routes"][len(truth["routes"]) // 2]["request"])
    table.compare("A route's lookup, warm", lookup, "find_impact", warm("find_impact", symbol=symbol))


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("projects", nargs="+")
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--time", default=None)
    options = parser.parse_args()
    print("| Project | Requests that find their handler | Right answers | Traced, in the test | In its file |")
    for checkout, _, truth in (each.partition("=") for each in options.projects):
        flags = [*cache_flags(options.work, [])[:2], f"--workspace={checkout}", "--max-reply-size=60000"]
        with Client([*PRODUCT, *flags]) as client:
            if options.time is not None:
                time_lookup(client, read_truth(Path(truth)), options.time)
            else:
                print(
                    f"| {Path(checkout).name} | {' | '.join(score(client, read_truth(Path(truth)), options.misses))} |"
                )


main()
