"""What it costs to reach a workspace, its packages, an organisation, other versions and a team. Linux only.

python -m benchmarks.reach workspace CHECKOUT     a checkout with at least 5,000 files, which is copied
python -m benchmarks.reach packages PROJECT       a folder with `node_modules` or a `pom.xml`, which is copied
python -m benchmarks.reach by_command CHECKOUT    of any size, searched where it is by a new process each time
python -m benchmarks.reach first_answer PROJECT   a checkout with installed packages, which is searched where it is
python -m benchmarks.reach standard CHECKOUT      a project whose toolchain is installed, with its standard library
python -m benchmarks.reach organisation CHECKOUT  20,000 of its small files become 2,000 repositories
python -m benchmarks.reach dependants CHECKOUT    2,000 repositories of its small files, each with a lock file
python -m benchmarks.reach versions CHECKOUT      a large one, which is given a neighbouring release
python -m benchmarks.reach history CHECKOUT       one with its history and tags
python -m benchmarks.reach team CHECKOUT
"""

import argparse
import http.client
import itertools
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import psutil

from acdc_mcp.packages.projects import discover
from acdc_mcp.sync.locking.lock import try_lock
from benchmarks import peers, queries
from benchmarks.cache import Cache
from benchmarks.client import PRODUCT, Client, cache_flags
from benchmarks.speed import typical
from benchmarks.table import HEAD, compare, compare_sizes, row, seconds
from benchmarks.upstreams import Upstream, commit, git, regular_files, written


def small_paths(checkout):
    return [path for _, _, size, path in regular_files(checkout) if size <= peers.MAX_FILE_SIZE]


def commit_all(folder):
    settings = ("-c", "gc.auto=0", "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid")
    for arguments in (("init", "-q"), ("add", "-Af"), (*settings, "commit", "-qm", "All"), ("gc", "-q")):
        git(folder, *arguments)


def ranked_median(client, texts):
    return median(typical(lambda text: client.call("search_code", query=text), texts))


def settle(client):
    """Waits until everything is indexed, and the server has stopped working."""
    process = psutil.Process(client.process.pid)
    while "indexing" in client.call("list_repos") or process.children() or process.cpu_percent(1) > 20:
        client.call("search_code", query="settle")
        time.sleep(0.5)


def workspace(checkout, work):
    folder, chance = work / "project", random.Random(1)
    paths = small_paths(checkout)
    paths = paths[len(paths) // 2 :][:5000] if len(paths) > 10_000 else paths[:5000]
    for path in paths:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(checkout / path, folder / path)
    commit_all(folder)
    texts, ours = queries.rare(folder, paths).ranked, []
    with Client([*PRODUCT, *cache_flags(work, []), f"--workspace={folder}"]) as client:
        settle(client)
        for text in texts:
            with (folder / chance.choice(paths)).open("a") as stream:
                stream.write("edited\n")
            ours.append(seconds(client.call, "search_code", query=text))
    scans = [seconds(subprocess.run, ["rg", "-il", "--", text, folder], capture_output=True) for text in texts]
    compare(f"Ranked, just after an edit, in {len(paths):,} files", median(ours), "`rg`", median(scans))


def run_command(checkout, work, *arguments):
    """As it is typed in the checkout, with no settings but the cache's folders."""
    argv = [*PRODUCT, *cache_flags(work, [])[:2], *arguments]
    done = subprocess.run(argv, cwd=checkout, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stderr  # a query that was drawn from a binary file finds nothing


def literals(checkout, paths):
    return [text for mode, text in queries.rare(checkout, paths).exact if mode == "literal"]


def by_command(checkout, work):
    paths = small_paths(checkout)
    run_command(checkout, work, "sync")
    ours, scans, starts = [], [], []
    for text in literals(checkout, paths)[::2]:
        starts.append(seconds(subprocess.run, [sys.executable, "-c", "import numpy"], check=True))
        ours.append(seconds(run_command, checkout, work, "search", "--mode=literal", "--", text))
        scans.append(seconds(subprocess.run, ["rg", "-ilF", "--", text, checkout], capture_output=True))
    compare(f"A literal search by command, in {len(paths):,} files", median(ours), "`rg`", median(scans))
    compare("The same", median(ours), '`python -c "import numpy"`', median(starts))


def first_answer(project, work):
    paths = small_paths(project)
    answer = seconds(run_command, project, work, "search", "--mode=literal", "--", literals(project, paths)[0])
    whole = answer + seconds(run_command, project, work, "sync")
    compare(f"The first answer in a new project of {len(paths):,} files", answer, "indexing its packages too", whole)


def packages(project, work):
    for name in ("first", "second"):
        shutil.copytree(project, work / name, symlinks=True, ignore=shutil.ignore_patterns(".git"))
    if (project / "pom.xml").exists():
        for package in discover({project: frozenset(["pom.xml"])}, os.environ).packages:
            shutil.unpack_archive(package.location, work / "flat" / package.location.stem, "zip")
    else:
        shutil.copytree(project / "node_modules", work / "flat", symlinks=True)
    commit_all(work / "flat")
    flat, flags = Cache(work / "flat-cache", [work / "flat"]), cache_flags(work / "cache", [])
    flags = [*flags, "--standard-libraries=false"]
    whole = flat.sync()[1]
    texts = queries.rare(work / "flat", small_paths(work / "flat")).ranked
    for name in ("first", "second"):
        started = time.perf_counter()
        log = subprocess.run([*PRODUCT, "sync", *flags, f"--workspace={work / name}"], capture_output=True, check=True)
        built = sum(json.loads(line).get("built", 0) for line in log.stderr.splitlines())
        compare(
            f"The {name} project: {built:,} packages indexed", time.perf_counter() - started, "one repository", whole
        )
    with Client([*PRODUCT, *flags, f"--workspace={work / 'first'}"]) as client, flat.serve() as other:
        settle(client)
        compare("Ranked", ranked_median(client, texts), "one repository", ranked_median(other, texts))


def standard(checkout, work):
    """Two servers take each query in turn, so that both meet the same load."""
    drawn = [draw(checkout, small_paths(checkout)) for draw in (queries.everyday, queries.rare)]
    flags = [*cache_flags(work, []), f"--workspace={checkout}"]
    without = [*flags, "--standard-libraries=false"]
    first, added = (
        seconds(subprocess.run, [*PRODUCT, "sync", *each], capture_output=True) for each in (without, flags)
    )
    compare("Indexing the standard library, once", added, "the project and its packages", first)
    kinds = {
        "Ranked": [("ranked", text) for each in drawn for text in each.ranked],
        "Exact": [case for each in drawn for case in each.exact],
    }
    with Client([*PRODUCT, *flags]) as client, Client([*PRODUCT, *without]) as other:
        settle(client)
        settle(other)
        for kind, cases in kinds.items():
            turns = [(server, *case) for case in cases for server in (client, other)]
            times = typical(lambda turn: turn[0].call("search_code", mode=turn[1], query=turn[2]), turns)
            compare(f"{kind}, with the standard library", median(times[::2]), "without", median(times[1::2]))


def organisation(checkout, work, count=2000):
    files = [each for each in regular_files(checkout) if each[2] < 50_000][20_000:][: 10 * count]
    (folder := work / "acme").mkdir()
    for number in range(count):
        Upstream(folder / f"r{number}", checkout, files[number * 10 :][:10])
    urls = [each.as_uri() for each in folder.iterdir()]
    one, many = (
        Cache(work / "one", [Upstream(work / "whole", checkout, files).path]),
        Cache(work / "many", [folder / "*"]),
    )
    loop = sum(seconds(git, work, "clone", "-q", "--depth=1", url, f"loop/{n}") for n, url in enumerate(urls))
    compare("First sync", many.sync()[1], "a loop of `git clone`, and one index", loop + one.sync()[0])
    loop = sum(seconds(git, work, "ls-remote", url, "HEAD") for url in urls)
    compare("A round in which nothing changed", many.sync()[1], "a loop of `git ls-remote`", loop)
    drawn = queries.rare(checkout, [path for *_, path in files])
    limited = ["sh", "-c", 'ulimit -n 1024 && exec "$@"', "sh", *PRODUCT, *many.flags]
    with Client(limited) as client, one.serve() as other:
        time.sleep(5)
        settle(client)
        compare("Ranked", ranked_median(client, drawn.ranked), "one repository", ranked_median(other, drawn.ranked))
        ours, theirs = (
            median(typical(lambda case, it=it: it.call("search_code", mode=case[0], query=case[1]), drawn.exact))
            for it in (client, other)
        )
        compare("Exact", ours, "one repository", theirs)
        process = psutil.Process(client.process.pid)
        found, wanted = (each.call("search_code", query="e", mode="literal").split()[0] for each in (client, other))
        row(f"Files found under a limit of 1,024 descriptors, with {process.num_fds()} open", found, wanted)
        row("Idle", f"{process.cpu_percent(30):.1f}% of a core")
        with try_lock(many.folder / "clones"), Client([*PRODUCT, *many.flags]) as waiting:
            time.sleep(10)
            row("Waiting for the lock", f"{psutil.Process(waiting.process.pid).cpu_percent(30):.1f}% of a core")


def dependants(checkout, work, count=2000):
    """Each repository asks for 5 of 300 packages, and locks 40. Ripgrep only has to list the files with the name."""
    files, chance = [each for each in regular_files(checkout) if each[2] < 50_000], random.Random(1)
    names, expected = [f"package{number:03}" for number in range(300)], Counter()
    (folder := work / "acme").mkdir()
    for number in range(count):
        locked = chance.sample(names, 40)
        expected.update(locked)
        texts = {
            "pyproject.toml": f'[project]\nname = "r{number}"\ndependencies = {json.dumps(locked[:5])}\n',
            "uv.lock": "".join(f'[[package]]\nname = "{each}"\nversion = "1.{number % 7}"\n' for each in locked),
            "app.py": "".join(f"import {each}\n" for each in locked[:5]),
        }
        upstream = Upstream(folder / f"r{number}", checkout, chance.sample(files, 10))
        changes = (written(path, text.encode()) for path, text in texts.items())
        commit(upstream.path, b"from refs/heads/main^0\n" + b"".join(changes))
        git(work, "clone", "-q", upstream.path, f"checkouts/r{number}")
    cache, asked = Cache(work / "cache", [folder / "*"]), names[:10]
    cache.sync()

    def ripgrep(name):
        return subprocess.run(["rg", "-lwF", name, "checkouts"], cwd=work, capture_output=True, check=True)

    with cache.serve() as client:
        settle(client)
        first = seconds(client.call, "list_repos", depends_on=asked[0])
        compare("`depends_on`, the first call", first, "`rg -l`", seconds(ripgrep, asked[0]))
        right = [f"by {expected[each]} repos" in client.call("list_repos", depends_on=each) for each in asked]
        row("Counts of dependants that are right", f"{sum(right)} of {len(right)}")
        ours = median(typical(lambda name: client.call("list_repos", depends_on=name), asked))
        compare("`depends_on`, warm", ours, "`rg -l` over checkouts", median(typical(ripgrep, asked)))


def versions(checkout, work):
    files = regular_files(checkout)
    upstream = Upstream(work / "large", checkout, files)
    git(upstream.path, "tag", "v1.0.0")
    upstream.edit(random.Random(1).sample([each for each in files if each[2] < peers.MAX_FILE_SIZE], 500), 1)
    cache = Cache(work / "cache", [upstream.path])
    first, before = cache.sync()[1], cache.bytes_on_disk()
    with cache.serve() as client:
        cache.wait_for_sync()
        took = seconds(client.call, "search_code", query="copyright", repo="large@1.0.0")
    compare("A release with 500 other files: the first answer", took, "the first sync", first)
    compare_sizes("Its added disk", cache.bytes_on_disk() - before, "the first sync", before)


def history(checkout, work):
    base = git(checkout, "describe", "--tags", "--abbrev=0", "HEAD~300").decode().strip()
    changed = git(checkout, "diff", "--name-only", "--diff-filter=M", base, "HEAD").decode().split()
    paths = random.Random(1).sample(changed, min(15, len(changed)))
    cache = Cache(work, [checkout])
    cache.sync()
    with cache.serve() as client:
        for tool, arguments, command in (
            ("compare_versions", {"base": base}, ("diff", base, "HEAD", "--")),
            ("search_history", {}, ("log", "-10", "--")),
        ):
            ours = typical(lambda path, it=(tool, arguments): client.call(it[0], path=path, **it[1]), paths)
            theirs = typical(lambda path, command=command: git(checkout, *command, path), paths)
            compare(f"`{tool}` for one file, once fetched", median(ours), f"`git {command[0]}`", median(theirs))
        ours = typical(lambda path: client.call("search_history", path=path, lines="1"), paths)
        theirs = typical(lambda path: git(checkout, "log", "-10", f"-L1,1:{path}"), paths)
        compare("`search_history` for one line, once fetched", median(ours), "`git log -L`", median(theirs))


def team(checkout, work, clients=16, duration=60):
    cache, tokens = Cache(work / "cache", [checkout]), f"--http-tokens={work / 'tokens'}"
    cache.sync()
    texts = queries.rare(checkout, small_paths(checkout)).ranked
    keys = [subprocess.check_output([*PRODUCT, "token", f"t{n}", tokens], text=True).strip() for n in range(clients)]

    def load(port, key, until):
        connection, outcomes = http.client.HTTPConnection("127.0.0.1", port), []
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        headers["Accept"] = "application/json, text/event-stream"
        for text in itertools.takewhile(lambda _: time.monotonic() < until, itertools.cycle(texts)):
            call = {"name": "search_code", "arguments": {"query": text}}
            connection.request(
                "POST", "/mcp", json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}), headers
            )
            outcomes.append(b" match" in connection.getresponse().read())
        return outcomes

    rates = []
    for workers in (1, 2):
        command = [*PRODUCT, *cache.flags, tokens, "--http=127.0.0.1:0", f"--http-workers={workers}"]
        with (
            (work / "log").open("wb") as log,
            subprocess.Popen(command, stderr=log) as server,
            ThreadPoolExecutor(clients) as pool,
        ):
            time.sleep(6)
            port = json.loads((work / "log").read_text().partition("\n")[0])["port"]
            runs = [pool.submit(load, port, key, time.monotonic() + duration) for key in keys]
            outcomes = [each for run in runs for each in run.result()]
            server.terminate()
        rates.append(len(outcomes) / duration)
        ours = f"{rates[-1]:.0f} calls a second, {outcomes.count(False)} failed"
        row(
            f"{clients} clients for {duration} s, `--http-workers={workers}`",
            ours,
            "",
            f"{rates[-1] / rates[0]:.2f} times",
        )


def main():
    every = (workspace, by_command, first_answer, packages, standard, organisation, dependants, versions, history, team)
    sections = {each.__name__: each for each in every}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("section", choices=sections)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    print(HEAD)
    with tempfile.TemporaryDirectory() as work:
        sections[options.section](options.folder.resolve(), Path(work))


if __name__ == "__main__":
    main()
