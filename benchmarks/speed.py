"""Speed, memory and size through the stdio interface, in one run beside the peers on PATH. Linux only.

Each CHECKOUT is a clean git work tree. Neither the product nor a peer caches results. Half of the queries are
everyday ones, and half are rare. The product and Zoekt's first page run them once untimed, so that they have their
pages, and then three times. The slow peers run each once, after a few that are not timed. `rg` and `csearch` take every
second query.
"""

import argparse
import os
import random
import shutil
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median, quantiles

from benchmarks import chart, peers, queries
from benchmarks.cache import Cache
from benchmarks.client import PRODUCT, Client, cache_flags, hit_paths
from benchmarks.table import HEAD, MB, compare, compare_sizes, row, seconds
from benchmarks.upstreams import Upstream, regular_files

BARE = [sys.executable, "-c", "from mcp.server.mcpserver import MCPServer; MCPServer('bare').run()"]
SECTIONS = ("search", "cold", "start", "memory", "updates")


def ranked_times(client, texts):
    return [seconds(client.call, "search_code", query=text) for text in texts]


def all_files(client, mode, query):
    pages = client.pages("search_code", query=query, mode=mode, output="files")
    return {path for reply in pages for _, path in hit_paths(reply)}


def typical(search, cases, passes=3):
    """For each case, its median time over some passes, after one that is not timed."""
    times = [[seconds(search, case) for case in cases] for _ in range(passes + 1)]
    return [median(each) for each in zip(*times[1:], strict=True)]


def forget(files):
    """Drops them from the page cache, which needs no privilege."""
    os.sync()
    for path in files:
        with path.open("rb") as stream:
            os.posix_fadvise(stream.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


class Run:
    def __init__(self, checkout, work, options):
        self.checkout, self.work, self.options = checkout, work, options
        self.files = regular_files(checkout)
        self.small = [each for each in self.files if each[2] <= peers.MAX_FILE_SIZE]
        self.text_bytes = sum(size for _, _, size, _ in self.small)
        paths = [path for *_, path in self.small]
        self.queries, self.warm_up = queries.rare(checkout, paths), queries.rare(checkout, paths, seed=2)
        self.everyday = queries.everyday(checkout, paths, options.seed)
        self.charted = {}
        self.peers = peers.installed(checkout, work)
        if options.zoekt_index:
            self.peers["Zoekt"].folder = options.zoekt_index
        self.answers = {name: {} for name in self.peers}
        """The files that each peer gave for each query that it was timed on."""
        is_kept = options.kept is not None
        self.upstream = None if is_kept else Upstream(work / "whole", checkout, self.files)
        self.cache = Cache(work / "cache", [checkout if is_kept else self.upstream.path])

    def everyday_from_kept_indexes(self):
        """Builds only the indexes that are missing, and then times the everyday queries alone."""
        self.cache.sync()
        self.peers.pop("csearch", None)
        with self.cache.serve() as client, ExitStack() as stack:
            if zoekt := self.peers.get("Zoekt"):
                if not zoekt.has_index():
                    zoekt.index()
                stack.enter_context(zoekt.serving())
            self.half(client, "everyday", self.everyday)
            self.phrases(client)

    def ranked_median(self, cache, *prefix):
        with cache.serve(*prefix) as client:
            cache.wait_for_sync()
            ranked_times(client, self.warm_up.ranked)
            return median(ranked_times(client, self.queries.ranked))

    def first_index(self):
        self.indexing, whole, peak = self.cache.sync()
        for peer in self.peers.values():
            if hasattr(peer, "index") and not peer.has_index():
                compare("First sync, clone included", whole, peer.programs[0], seconds(peer.index))
        row("The same without the clone", f"{self.indexing:.1f} s")
        row("Peak memory of an indexing worker", f"{peak / MB:.0f} MB")
        compare_sizes("Index on disk", self.cache.index_bytes(), "text", self.text_bytes)
        compare_sizes("The whole cache, clone included", self.cache.bytes_on_disk(), "text", self.text_bytes)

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
            scan = self.half(client, "everyday", self.everyday)
            self.half(client, "rare", self.queries)
            self.phrases(client)
            names = self.everyday.names + self.queries.names
            pairs = [f"{a} AND ({b} OR {c}) NOT test*" for a, b, c in zip(names, names[1:], names[2:], strict=False)]
            for measure, tool, key, texts, options in (
                ("Ranked, 15-line reports", "search_code", "query", self.queries.reports, {}),
                ("Boolean", "search_code", "query", pairs, {"mode": "boolean"}),
                ("`find_symbol`", "find_symbol", "name", names, {}),
                ("The first page of callers", "find_symbol", "name", names, {"show": "callers"}),
                *((f"`find_symbol` of `{name}`", "find_symbol", "name", [name], {}) for name in self.options.names),
            ):
                ours = typical(
                    lambda text, it=(tool, key, options): client.call(it[0], **{it[1]: text}, **it[2]), texts, 1
                )
                compare(measure, median(ours), "`rg`", scan)
            ours = typical(
                lambda text: client.call("search_code", query=text, mode="regex"), queries.WITHOUT_LITERAL, 1
            )
            theirs = [seconds(self.peers["rg"].files, each) for each in queries.WITHOUT_LITERAL]
            compare("A regex with no literal", median(ours), "`rg`", median(theirs))
            if "Zoekt" in self.peers:
                self.over_zoekt(scan)
            self.agreement(client)

    def slow_peer(self, name, cases):
        """Its time for each case. Its answers are kept, to compare with ours."""
        peer, times = self.peers[name], []
        for case in cases[:3]:
            peer.files(peers.as_regex(*case))
        for case in cases:
            started = time.perf_counter()
            self.answers[name][case] = peer.files(peers.as_regex(*case))
            times.append(time.perf_counter() - started)
        return times

    def phrases(self, client):
        """Every word of these is common, so the index leaves much text to read."""
        if zoekt := self.peers.get("Zoekt"):
            named = {f"`{text}`": [text] for text in self.options.phrases}
            for title, texts in {"everyday phrases": self.everyday.phrases, **named}.items():
                passes = 1 if texts[1:] else 9
                ours = typical(lambda text: client.call("search_code", mode="literal", query=text), texts, passes)
                theirs = typical(lambda text: zoekt.page(peers.as_regex("literal", text)), texts, passes)
                compare(f"Exact, {title}", median(ours), "Zoekt, first page", median(theirs))

    def half(self, client, title, drawn):
        """Each tool runs all queries in a row, so that one's traffic through memory does not slow the next one."""
        regexes = [peers.as_regex(*case) for case in drawn.exact]
        theirs = {
            f"`{name}`": self.slow_peer(name, drawn.exact[::2]) for name in ("rg", "csearch") if name in self.peers
        }
        if zoekt := self.peers.get("Zoekt"):
            theirs["Zoekt, first page"] = typical(zoekt.page, regexes)
            theirs["Zoekt, every file"] = self.slow_peer("Zoekt", drawn.exact)
        exact = typical(lambda case: client.call("search_code", mode=case[0], query=case[1]), drawn.exact)
        ranked = typical(lambda text: client.call("search_code", query=text), drawn.ranked)
        scan = median(theirs["`rg`"])
        compare(f"Ranked, {title}", median(ranked), "`rg`", scan)
        compare(f"Ranked, {title}, 95th percentile", quantiles(ranked, n=20)[-1], "`rg`", scan)
        for name, times in theirs.items():
            compare(f"Exact, {title}", median(exact), name, median(times))
        slowest = next((name for name in theirs if "every" in name), "`rg`")
        compare(
            f"Exact, {title}, 95th percentile",
            quantiles(exact, n=20)[-1],
            slowest,
            quantiles(theirs[slowest], n=20)[-1],
        )
        bars = {"acdc-mcp, ranked": median(ranked), "acdc-mcp, exact": median(exact)}
        self.charted[f"{title.title()} queries"] = bars | {name.strip("`"): median(it) for name, it in theirs.items()}
        return scan

    def over_zoekt(self, scan):
        with Client(
            [*PRODUCT, *cache_flags(self.work / "fleet", []), f"--zoekt-urls={self.peers['Zoekt'].url}"]
        ) as client:
            texts = self.everyday.ranked[::2] + self.queries.ranked[::2]
            times = typical(lambda text: client.call("search_code", query=text), texts, 1)
            compare("Ranked, through `--zoekt-urls`", median(times), "`rg`", scan)

    def cold(self):
        """A new server after the index has left the page cache, beside `rg` after the checkout has."""
        firsts, nexts = [], []
        for number in range(3):
            forget(self.cache.folder.rglob("*.flat"))
            with self.cache.serve() as client:
                time.sleep(1)
                texts = self.everyday.ranked[number::9]
                first, *others = ranked_times(client, texts)
                firsts.append(first)
                nexts += others + [
                    seconds(client.call, "search_code", mode=a, query=b) for a, b in self.everyday.exact[number::9]
                ]
        forget(self.checkout / path for *_, path in self.files)
        scan = seconds(self.peers["rg"].files, self.everyday.names[0])
        compare("Cold: the first search", median(firsts), "`rg`, cold", scan)
        compare("Cold: the next nine", median(nexts), "`rg`, cold", scan)

    def agreement(self, client):
        cases, known = self.queries.exact + self.everyday.exact, {path for *_, path in self.small}
        cases = [
            case for case in cases if int(client.call("search_code", mode=case[0], query=case[1]).split()[0]) < 2500
        ]
        ours = {case: all_files(client, *case) for case in cases}
        for name, answers in self.answers.items():
            pairs = [(files, answers[case] & known) for case, files in ours.items() if case in answers]
            extra = (
                f"{sum(len(b - a) for a, b in pairs)} files only theirs, {sum(len(a - b) for a, b in pairs)} only ours"
            )
            row(f"Same files as {name}", f"{sum(a == b for a, b in pairs)} of {len(pairs)} queries", extra)

    def start(self):
        def spawn(make):
            started = time.perf_counter()
            with make():
                return time.perf_counter() - started

        ours, bare = zip(*((spawn(self.cache.serve), spawn(lambda: Client(BARE))) for _ in range(9)), strict=True)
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

    def updates(self):
        chance, timings = random.Random(3), []
        size, fresh = self.cache.index_bytes(), self.ranked_median(self.cache)
        for number in range(50):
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
        compare("A ranked search, after 50 such updates", worn, "fresh", fresh)
        row(
            "Index, after 50 such updates",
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
    parser.add_argument("--chart", type=Path, help="where to draw the everyday queries' times, as SVG")
    parser.add_argument("--kept", type=Path, help="only the everyday rows of one checkout, from indexes kept here")
    parser.add_argument("--phrases", nargs="*", default=[], help="further literals to time against Zoekt")
    parser.add_argument("--seed", type=int, default=1, help="of the everyday queries; never tune on the default")
    parser.add_argument("--zoekt-index", type=Path, help="keeps Zoekt's index; if one is there, it is not timed")
    options = parser.parse_args()
    if options.kept:
        print(HEAD)
        Run(options.checkouts[0].resolve(), options.kept.resolve(), options).everyday_from_kept_indexes()
        return
    for checkout in options.checkouts:
        with tempfile.TemporaryDirectory() as work:
            run = Run(checkout.resolve(), Path(work), options)
            print(f"\n{checkout.name}: {len(run.small)} files within the size limit. Peers: {', '.join(run.peers)}.\n")
            print(HEAD)
            run.first_index()
            for section in options.only:
                getattr(run, section)()
            if options.chart:
                options.chart.write_text(chart.draw(run.charted))


if __name__ == "__main__":
    main()
