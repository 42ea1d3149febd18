"""Speed, memory and size through the stdio interface, in one run beside the peers on PATH. Linux only.

Each CHECKOUT is a clean git work tree. Neither the product nor a peer caches results. Every query is timed once, after
an untimed pass of other queries. Exact ones are timed again beside Zoekt, when both have mapped the pages they need.
"""

import argparse
import random
import shutil
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median, quantiles

from benchmarks import peers, queries
from benchmarks.cache import Cache
from benchmarks.client import Client, hit_paths
from benchmarks.upstreams import Upstream, regular_files

BARE = [sys.executable, "-c", "from mcp.server.mcpserver import MCPServer; MCPServer('bare').run()"]
MB = 1e6
SECTIONS = ("search", "start", "memory", "tenth", "split", "updates")


def seconds(action, /, *arguments, **options):
    started = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - started


def row(measure, ours, other="", ratio=""):
    print(f"| {measure} | {ours} | {other} | {ratio} |", flush=True)


def compare(measure, ours, name, theirs):
    def shown(value):
        return f"{value:.1f} s" if value >= 2 else f"{value * 1000:.1f} ms"

    ratio = f"{theirs / ours:.1f} times as fast" if ours < theirs else f"{ours / theirs:.2f} times as long"
    row(measure, shown(ours), f"{name}: {shown(theirs)}", ratio)


def ranked_times(client, texts):
    return [seconds(client.call, "search_code", query=text) for text in texts]


def all_files(client, mode, query):
    pages = client.pages("search_code", query=query, mode=mode, limit=100, context_lines=0)
    return {path for reply in pages for _, path in hit_paths(reply)}


class Run:
    def __init__(self, checkout, work, extra_names):
        self.checkout, self.work, self.extra_names = checkout, work, extra_names
        self.files = regular_files(checkout)
        self.small = [each for each in self.files if each[2] <= peers.MAX_FILE_SIZE]
        self.text_bytes = sum(size for _, _, size, _ in self.small)
        paths = [path for *_, path in self.small]
        self.queries, self.warm_up = queries.rare(checkout, paths), queries.rare(checkout, paths, seed=2)
        self.peers = peers.installed(checkout, work)
        self.upstream = Upstream(work / "whole", checkout, self.files)
        self.cache = Cache(work / "cache", [self.upstream.path])

    def ranked_median(self, cache, *prefix):
        with cache.serve(*prefix) as client:
            cache.wait_for_sync()
            ranked_times(client, self.warm_up.ranked)
            return median(ranked_times(client, self.queries.ranked))

    def first_index(self):
        self.indexing, whole, peak = self.cache.sync()
        row("First sync, clone included", f"{whole:.1f} s")
        for peer in self.peers.values():
            if hasattr(peer, "index"):
                compare("First index, clone excluded", self.indexing, peer.programs[0], seconds(peer.index))
        row("Peak memory of an indexing worker", f"{peak / MB:.0f} MB")
        size = self.cache.index_bytes()
        row(
            "Index on disk",
            f"{size / MB:.0f} MB",
            f"text: {self.text_bytes / MB:.0f} MB",
            f"{size / self.text_bytes:.2f} times",
        )

    def codec(self):
        whoosh, paths = peers.PlainWhoosh(self.checkout, self.work), [path for *_, path in self.small]
        for processes in (1, 2):
            name = f"Whoosh's default codec, procs={processes}"
            compare("First index, clone excluded", self.indexing, name, seconds(whoosh.index, paths, processes))

    def search(self):
        with self.cache.serve() as client, ExitStack() as stack:
            if "Zoekt" in self.peers:
                stack.enter_context(self.peers["Zoekt"].serving())
            self.cache.wait_for_sync()
            self.exact_times(client, self.warm_up.exact)
            ranked_times(client, self.warm_up.ranked)
            client.call("find_symbol", name=self.warm_up.names[0])
            exact = self.exact_times(client, self.queries.exact)
            again = [self.exact_times(client, self.queries.exact, ["Zoekt"]) for _ in range(5) if "Zoekt" in exact]
            scans = self.exact_times(client, [("regex", each) for each in queries.WITHOUT_LITERAL], ["rg"])
            ranked, reports = (ranked_times(client, each) for each in (self.queries.ranked, self.queries.reports))
            names = [seconds(client.call, "find_symbol", name=name) for name in self.queries.names]
            ours = exact.pop("ours")
            for name, times in exact.items():
                compare(f"Literal or regex with a literal, median of {len(ours)}", median(ours), name, median(times))
            row("The slowest of those", f"{max(ours) * 1000:.0f} ms")
            if again:
                mine, theirs = (median(median(each[name]) for each in again) for name in ("ours", "Zoekt"))
                compare("The same queries again, median of 5 passes", mine, "Zoekt", theirs)
            if "rg" in exact:
                scan = median(exact["rg"])
                compare(
                    f"Regex with no literal, median of {len(scans['rg'])}",
                    median(scans["ours"]),
                    "rg",
                    median(scans["rg"]),
                )
                compare(f"Ranked, median of {len(ranked)}", median(ranked), "rg", scan)
                compare("Ranked, 95th percentile", quantiles(ranked, n=20)[-1], "rg", scan)
                compare(f"Ranked, 15-line reports, median of {len(reports)}", median(reports), "rg", scan)
                compare(f"`find_symbol`, median of {len(names)}", median(names), "rg", scan)
                for name in self.extra_names:
                    compare(f"`find_symbol` of `{name}`", seconds(client.call, "find_symbol", name=name), "rg", scan)
            self.agreement(client)

    def exact_times(self, client, cases, only=None):
        """Each tool runs all queries in a row, so that one's traffic through memory does not slow the next one."""
        searches = {name: peer.files for name, peer in self.peers.items() if only is None or name in only}
        if "Zoekt" in searches:
            searches["Zoekt"] = self.peers["Zoekt"].page
        times = {name: [seconds(search, peers.as_regex(*case)) for case in cases] for name, search in searches.items()}
        return {**times, "ours": [seconds(client.call, "search_code", query=text, mode=mode) for mode, text in cases]}

    def agreement(self, client):
        cases, known = self.queries.exact, {path for *_, path in self.small}
        ours = [all_files(client, *case) for case in cases]
        for name, peer in self.peers.items():
            theirs = [peer.files(peers.as_regex(*case)) & known for case in cases]
            pairs = list(zip(ours, theirs, strict=True))
            extra = (
                f"{sum(len(b - a) for a, b in pairs)} files only theirs, {sum(len(a - b) for a, b in pairs)} only ours"
            )
            row(f"Same files as {name}", f"{sum(a == b for a, b in pairs)} of {len(cases)} queries", extra)

    def start(self):
        def spawn(make):
            started = time.perf_counter()
            with make():
                return time.perf_counter() - started

        ours, bare = zip(*((spawn(self.cache.serve), spawn(lambda: Client(BARE))) for _ in range(15)), strict=True)
        compare("Spawn to `tools/list`", median(ours), "bare `MCPServer`", median(bare))

    def memory(self):
        """The first of the eight is the leader, and builds the index anew."""
        shutil.rmtree(self.cache.folder / "indexes")
        with ExitStack() as stack:
            bare = stack.enter_context(Client(BARE)).private_bytes()
            clients = [stack.enter_context(self.cache.serve())]
            self.cache.wait_for_sync()
            clients += [stack.enter_context(self.cache.serve()) for _ in range(7)]
            for client in clients:
                ranked_times(client, self.queries.ranked + self.queries.reports)
                for mode, text in [*self.queries.exact, ("regex", queries.WITHOUT_LITERAL[0])]:
                    client.call("search_code", query=text, mode=mode)
            sizes = [client.private_bytes() for client in clients]
            for name in self.queries.names:
                clients[-1].call("find_symbol", name=name)
            measured = {
                "the leader": sizes[0],
                "most of 7 searchers": max(sizes[1:]),
                "after `find_symbol` too": clients[-1].private_bytes(),
            }
        for who, size in measured.items():
            row(
                f"Private memory, {who}",
                f"{size / MB:.0f} MB",
                f"bare: {bare / MB:.0f} MB",
                f"{(size - bare) / MB:.0f} MB more",
            )

    def tenth(self):
        """Runs of 100 neighbouring files, so that the part shares as many words as the whole."""
        files = [each for number, each in enumerate(self.files) if number // 100 % 10 == 0]
        indexing, _, _ = Cache(
            self.work / "tenth-cache", [Upstream(self.work / "tenth", self.checkout, files).path]
        ).sync()
        growth = self.text_bytes / sum(size for _, _, size, _ in files if size <= peers.MAX_FILE_SIZE)
        ratio = f"{self.indexing / indexing:.1f} times the time for {growth:.1f} times the text"
        row("First index, all against a tenth", f"{self.indexing:.1f} s", f"a tenth: {indexing:.1f} s", ratio)

    def split(self):
        count = min(500, len(self.files))
        groups = [self.files[len(self.files) * n // count : len(self.files) * (n + 1) // count] for n in range(count)]
        cache = Cache(
            self.work / "split-cache",
            [Upstream(self.work / f"p{n}", self.checkout, each).path for n, each in enumerate(groups)],
        )
        row(f"First sync of {count} repositories", f"{cache.sync()[1]:.1f} s")
        split = self.ranked_median(cache, "sh", "-c", 'ulimit -Sn 256 && exec "$@"', "sh")
        compare(f"Ranked, split into {count}, 256 open files", split, "one repository", self.ranked_median(self.cache))

    def updates(self):
        chance, timings = random.Random(3), []
        for number in range(200):
            self.upstream.edit(chance.sample(self.small, min(10, len(self.small))), number)
            timings.append(self.cache.sync())
        indexing, whole = median(each[0] for each in timings), median(each[1] for each in timings)
        row(
            "Reindex after 10 files change",
            f"{indexing * 1000:.0f} ms",
            f"first: {self.indexing:.1f} s",
            f"{indexing / self.indexing:.1%}",
        )
        row("The same, as a whole `acdc-mcp sync` with its pull", f"{whole:.1f} s", "", f"{whole / self.indexing:.1%}")
        worn_size, worn = self.cache.index_bytes(), self.ranked_median(self.cache)
        shutil.rmtree(self.cache.folder / "indexes")
        self.cache.sync()
        compare("Ranked, after 200 such updates", worn, "fresh", self.ranked_median(self.cache))
        size = self.cache.index_bytes()
        row(
            "Index, after 200 such updates",
            f"{worn_size / MB:.0f} MB",
            f"fresh: {size / MB:.0f} MB",
            f"{worn_size / size:.2f} times",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", metavar="CHECKOUT", type=Path, nargs="+")
    parser.add_argument(
        "--only",
        choices=[*SECTIONS, "codec"],
        nargs="*",
        default=SECTIONS,
        help="sections after the first index; codec is slow, and runs only if named",
    )
    parser.add_argument("--names", nargs="*", default=[], help="further names to time find_symbol on")
    options = parser.parse_args()
    for checkout in options.checkouts:
        with tempfile.TemporaryDirectory() as work:
            run = Run(checkout.resolve(), Path(work), options.names)
            print(f"\n{checkout.name}: {len(run.small)} files within the size limit. Peers: {', '.join(run.peers)}.\n")
            print("| Measure | acdc-mcp | Against | Ratio |\n|---|--:|--:|--:|")
            run.first_index()
            for section in options.only:
                getattr(run, section)()


if __name__ == "__main__":
    main()
