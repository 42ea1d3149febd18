"""How well ranked search finds the labelled files, through the code that answers `search_code`.

A query file has one JSON object a line: `repo` (owner/name), `commit`, `root`, `query`, and `relevant` (paths from the
repository's top). CLONES holds a clone of each repository, as `name` or `owner/name`, that has those commits.
"""

import argparse
import json
import math
import subprocess
import tempfile
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from statistics import mean, median

from acdc_mcp.budget import Budget
from acdc_mcp.library.catalog import open_library
from acdc_mcp.library.request import Request
from acdc_mcp.search import weights
from acdc_mcp.settings import load_settings
from acdc_mcp.sync.repository_list import RepositoryList
from acdc_mcp.tools.arguments import SearchCode
from benchmarks.client import PRODUCT, cache_flags
from benchmarks.peers import Zoekt


def ndcg_at_10(found, relevant):
    def gain(ranks):
        return sum(1 / math.log2(rank + 2) for rank in ranks if rank < 10)

    return gain(rank for rank, path in enumerate(found) if path in relevant) / gain(range(len(relevant)))


def acc_at_5(found, relevant):
    return float(any(path in relevant for path in found[:5]))


def recall_at_5(found, relevant):
    return len(set(found[:5]) & set(relevant)) / len(relevant)


# For each method: its filters, and its measure.
METHODS = {
    "scoped": (lambda case: {"repo": case["name"], "path": "/" + case["root"]}, ndcg_at_10),
    "whole": (lambda case: {"repo": case.get("filter", case["name"])}, ndcg_at_10),
    "unfiltered": (lambda case: {}, ndcg_at_10),
    "reports": (lambda case: {"repo": case["name"], "extension": "py"}, acc_at_5),
    "recall": (lambda case: {"repo": "=" + case["name"]}, recall_at_5),
}


def pin(case, clones, work):
    """A repository whose default branch is the case's commit. It borrows the clone's objects."""
    target = work / "pinned" / case["commit"][:12] / case["repo"]
    if not target.exists():
        source = next(
            path for path in (clones / case["repo"], clones / case["repo"].split("/")[1]) if (path / ".git").exists()
        )
        subprocess.run(["git", "clone", "-q", "--bare", "--shared", source, target], check=True)
        subprocess.run(["git", "-C", target, "update-ref", "HEAD", case["commit"]], check=True)
    return target


def load(query_file, clones, work):
    """The cases, and the settings for all of their repositories."""
    cases = [json.loads(line) for line in query_file.read_text(encoding="utf-8-sig").splitlines() if line.strip()]
    for case in cases:
        case["name"] = str(pin(case, clones, work)).lstrip("/")
    urls = sorted({"/" + case["name"] for case in cases})
    subprocess.run([*PRODUCT, "sync", *cache_flags(work, urls)], check=True, capture_output=True)
    flags = {"urls": ",".join(urls), "cache_dir": f"{work}/clones", "index_dir": f"{work}/indexes"}
    return cases, load_settings(flags, {})


def beside_packages(cases, settings, project):
    """Each question leaves the other repositories and the workspace out, so that only the packages join in."""
    for case in cases:
        case["filter"] = ",".join(f"!={name}" for name in {each["name"] for each in cases} - {case["name"]})
        case["filter"] += ",!workspace/"
    return replace(settings, workspace=(project.resolve(),))


def over_zoekt(cases, settings, work, stack):
    """Three servers, each with a third of the repositories."""
    servers = [Zoekt(None, work / f"fleet{number}") for number in range(3)]
    for name, server in zip(sorted({case["name"] for case in cases}), cycle(servers)):
        subprocess.run(["git", "-C", f"/{name}", "config", "zoekt.name", name], check=True)
        subprocess.run(["git", "-C", f"/{name}", "repack", "-adq"], check=True)  # Zoekt cannot borrow objects
        server.checkout = f"/{name}"
        server.index()
    for server in servers:
        stack.enter_context(server.serving())
    return replace(settings, urls=(), zoekt_urls=tuple(server.url for server in servers))


def run(library, cases, method):
    """For each case: its score, the paths found, and the reply's size."""
    filters, measure = METHODS[method]
    for case in cases:
        reply = SearchCode.check({"query": case["query"], **filters(case)}).answer(Request(library, Budget(), math.inf))
        found = [each.hit.path if each.hit.repo == case["name"] else f"({each.hit.path})" for each in reply.hits]
        yield measure(found, case["relevant"]), found, len(reply.text().encode())


def by_repository(cases, outcomes):
    scores = defaultdict(list)
    for case, (score, _, _) in zip(cases, outcomes, strict=True):
        scores[case["repo"]].append(score)
    return {repo: mean(values) for repo, values in sorted(scores.items())}


def overall(cases, outcomes, method):
    """Questions are averaged within each repository first. Reports are not."""
    return (
        mean(score for score, _, _ in outcomes)
        if method in ("reports", "recall")
        else mean(by_repository(cases, outcomes).values())
    )


@contextmanager
def changed(table, key, value):
    before, table[key] = table[key], value
    weights.role_factors.cache_clear()
    yield
    table[key] = before
    weights.role_factors.cache_clear()


def ablate(library, cases, methods):
    print(f"\n| Without | {' | '.join(methods)} |\n|---|{'--:|' * len(methods)}")
    base = [overall(cases, list(run(library, cases, method)), method) for method in methods]
    removals = [
        *((weights.WEIGHTS, key, key, 0.0) for key in weights.WEIGHTS),
        *((weights.FACTORS, key, key, 1.0) for key in weights.FACTORS),
        *((weights.TERM_WEIGHTS, key, f"term: {key}", float(key in ("weak", "title"))) for key in weights.TERM_WEIGHTS),
        *((weights.ROLE_FACTORS, key, f"role: {key.name.lower()}", 1.0) for key in weights.ROLE_FACTORS),
    ]
    for table, key, label, neutral in removals:
        with changed(table, key, neutral):
            scores = [overall(cases, list(run(library, cases, method)), method) for method in methods]
        print(f"| {label} | {' | '.join(f'{a - b:+.3f}' for a, b in zip(scores, base, strict=True))} |", flush=True)


def report(library, cases, method, worst):
    outcomes = list(run(library, cases, method))
    size = median(size for _, _, size in outcomes)
    print(
        f"\n{method}: {overall(cases, outcomes, method):.3f} over {len(cases)} queries; median reply {size:.0f} bytes"
    )
    for repo, score in by_repository(cases, outcomes).items():
        print(f"  {score:.3f}  {repo}")
    for (score, found, _), case in sorted(zip(outcomes, cases, strict=True), key=lambda pair: pair[0][0])[:worst]:
        print(f"{score:.2f} {case['repo']}: {case['query'].splitlines()[0][:120]}")
        print(f"     wanted {', '.join(case['relevant'])}\n     found  {', '.join(found[:5])}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("queries", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--method", choices=METHODS, nargs="+", default=["scoped", "whole", "unfiltered"])
    parser.add_argument("--worst", type=int, default=10, help="how many of the worst queries to list")
    parser.add_argument("--ablate", action="store_true", help="also measure without each signal in turn")
    parser.add_argument("--work", type=Path, help="keep the indexes here, for the next run")
    parser.add_argument("--beside", type=Path, metavar="PROJECT", help="let this project's packages join `whole`")
    parser.add_argument("--zoekt", action="store_true", help="search through Zoekt servers, and not the local index")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        work = (options.work or Path(scratch)).resolve()
        cases, settings = load(options.queries, options.clones.resolve(), work)
        settings = beside_packages(cases, settings, options.beside) if options.beside else settings
        settings = over_zoekt(cases, settings, work, stack) if options.zoekt else settings
        library = stack.enter_context(
            open_library(settings, RepositoryList(list(RepositoryList.configured(settings).current)))
        )
        for method in options.method:
            report(library, cases, method, options.worst)
        if options.ablate:
            ablate(library, cases, options.method)


if __name__ == "__main__":
    main()
