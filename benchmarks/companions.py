"""Scores leftovers and companions on real commits, each of which is made the uncommitted work of a private clone.

    python -m benchmarks.companions commits WORK CHECKOUT ...   # whole commits, and with one edited file put back
    python -m benchmarks.companions renames WORK CHECKOUT ...   # real renames, with one file that is no code put back
    python -m benchmarks.companions fit WORK                    # the weights that suit the commits in WORK

With no checkout, the first two print the table of an earlier run. Keep the projects to fit on in a WORK of their own.
"""

import argparse
import json
import math
import os
import random
import re
import subprocess
import time
from collections import Counter, defaultdict
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from unittest import mock

import numpy as np

from acdc_mcp.analysis.companions import ranking
from acdc_mcp.budget import Budget
from acdc_mcp.library.catalog import open_library
from acdc_mcp.library.request import Request
from acdc_mcp.logs import configure_logs
from acdc_mcp.settings import load_settings
from acdc_mcp.sync.repository_list import RepositoryList
from acdc_mcp.terminal.session import settled
from acdc_mcp.tools import TOOLS
from benchmarks import upstreams

MOST_FILES = 20
SEVERAL_PARTS = re.compile(r"(?=.*(?:[a-z][A-Z]|[A-Za-z]_[A-Za-z]))[A-Za-z_]\w+", re.ASCII)
CODE = re.compile(r"\.(?:py|go|[cm]?[jt]sx?|vue|svelte|java|kt|rs|cs|rb|php|c|h|sh)$")
NOT_WRITTEN = re.compile(
    r"(?i)change|history|news|release|migrat|lock|\.(?:sum|min\.\w+|map|snap|svg|po)$|vendor|dist/"
)


def git(folder, *arguments):
    return upstreams.git(folder, "-c", "core.quotePath=false", *arguments).decode(errors="replace")


def git_or_nothing(folder, *arguments):
    """For a search with no match, and for a checkout that lacks some large files."""
    try:
        return git(folder, *arguments)
    except subprocess.CalledProcessError:
        return ""


@contextmanager
def replaying(work, checkout):
    """Gives a function that answers `find_impact` for a commit, perhaps with one file as its parent had it."""
    clone = work / "clones" / checkout.name
    if not clone.exists():
        git(work, "clone", "--quiet", "--shared", "--no-checkout", checkout, clone)
    flags = {
        "workspace": clone,
        "cache_dir": work / "cache",
        "index_dir": work / "indexes",
        "standard_libraries": "false",
    }
    settings = load_settings({key: str(value) for key, value in flags.items()}, os.environ)
    with open_library(settings, RepositoryList([])) as library:

        def impact(commit, put_back=None, show="all"):
            git(clone, "reset", "--quiet", "--hard", commit)
            git(clone, "clean", "--quiet", "--force", "-d")
            git(clone, "reset", "--quiet", "--soft", f"{commit}^")
            if put_back:
                git(clone, "checkout", "HEAD", "--", f":(literal){put_back}")
            settled(library)
            started = time.process_time()
            reply = TOOLS["find_impact"].check({"show": show}).answer(Request(library, Budget(), math.inf))
            return reply.data() | {"text": reply.text(), "cpu_seconds": time.process_time() - started}

        yield impact


def history(checkout):
    """Each commit that is no merge, newest first, with its author and the status of each of its files."""
    log = git(checkout, "log", "--no-merges", "--no-renames", "--name-status", "--format=%x01%H %an")
    for head, *rows in (each.strip().split("\n") for each in log.split("\x01")[1:]):
        yield *head.partition(" ")[::2], {path: status for status, path in (it.split("\t") for it in rows if it)}


def by_history_alone(checkout, commit, paths):
    """The peer: the files that were most often in the last 30 commits of one of the changed ones."""
    scores = Counter()
    for path in paths:
        options = ("-30", "--no-merges", "--full-diff", "--name-only", "--format=%x01")
        log = git(checkout, "log", *options, f"{commit}^", "--", f":(literal){path}")
        commits = [files for each in log.split("\x01")[1:] if len(files := each.strip().split("\n")) <= 40]
        for other, count in Counter(each for files in commits for each in files).items():
            scores[other] += count / len(commits)
    present = set(git(checkout, "ls-tree", "-r", "--name-only", f"{commit}^").split("\n"))
    return [path for path, _ in scores.most_common() if path not in paths and path in present][:10]


def of_commits(impact, checkout, options):
    """The newest commits by people, until enough of them have had a file to put back."""
    chosen, wanted = [], options.commits
    for commit, author, files in list(history(checkout))[options.skip : -1]:
        if wanted and files and "bot" not in author.lower():
            edited = [path for path, status in files.items() if status == "M"]
            put_back = random.Random(commit).choice(edited) if edited and 1 < len(files) <= MOST_FILES else None
            if put_back or len(chosen) < options.commits:
                chosen.append((commit, files, put_back, len(chosen) < options.commits))
            wanted -= bool(put_back)
    for commit, files, put_back, is_whole_wanted in reversed(chosen):
        record = {"commit": commit}
        if is_whole_wanted:
            whole = impact(commit)
            certain = [each for each in whole["breaks"] if each["certain"]]
            record |= {"leftovers": whole["leftovers"], "certain": certain, "hinted": "May belong" in whole["text"]}
        if put_back:
            with mock.patch.object(ranking, "odds_of", wraps=ranking.odds_of) as weighing:
                half = impact(commit, put_back)
            candidates = weighing.call_args.args[0] if weighing.called else {}
            record |= {
                "put_back": put_back,
                "ours": [each["path"] for each in half["companions"]],
                "peer": by_history_alone(checkout, commit, [each for each in files if each != put_back]),
                "features": {file.path: {it.name: found[it] for it in found} for file, found in candidates.items()},
            }
        yield record


def replaced_words(checkout, commit, paths):
    """For each word that gave way to another on lines that are otherwise alike, the files where it did."""
    found = defaultdict(set)
    for part in git_or_nothing(checkout, "show", "-U0", "--format=", commit, "--", *paths).split("\n+++ b/")[1:]:
        path, *hunks = part.split("\n@@")
        for lines in (each.split("\ndiff --git")[0].split("\n")[1:] for each in hunks):
            olds, news = ([re.findall(r"\w+", it[:500]) for it in lines if it[:1] == sign] for sign in "-+")
            for old, new in zip(olds, news, strict=True) if len(olds) == len(news) else ():
                pairs = set(zip(old, new, strict=True)) if len(old) == len(new) else ()
                if len(differing := [each for each in pairs if each[0] != each[1]]) <= 2:
                    for pair in differing:
                        found[pair].add(path.strip())
    return found


def lines_with(checkout, commit, word):
    rows = git_or_nothing(checkout, "grep", "-nwIF", "-z", "-e", word, commit).split("\n")[:-1]
    places = ((path.partition(":")[2], int(line)) for path, line, *_ in (each.split("\0") for each in rows))
    return [each for each in places if not NOT_WRITTEN.search(each[0])]


def real_renames(checkout):
    """A name is replaced in code and in another file. It is nowhere after that, and its successor nowhere before."""
    for commit, _, files in list(history(checkout))[:-1]:
        edited = [path for path, status in files.items() if status == "M" and not NOT_WRITTEN.search(path)]
        if len(files) > 3 * MOST_FILES or len({bool(CODE.search(each)) for each in edited}) < 2:
            continue
        for (old, new), paths in replaced_words(checkout, commit, edited).items():
            others = sorted(each for each in paths if each in edited and not CODE.search(each))
            is_name = SEVERAL_PARTS.fullmatch(old) and re.sub(r"\d", "", old) != re.sub(r"\d", "", new)
            if not (is_name and others and any(map(CODE.search, paths))):
                continue
            if not lines_with(checkout, commit, old) and not lines_with(checkout, f"{commit}^", new):
                put_back = random.Random(commit).choice(others)
                lines = [line for path, line in lines_with(checkout, f"{commit}^", old) if path == put_back]
                yield {"commit": commit, "old": old, "new": new, "put_back": put_back, "lines": lines}
                break


def of_renames(impact, checkout, options):
    kept = options.work / f"{checkout.name}.renames.json"
    if not kept.exists():
        kept.write_text(json.dumps(list(islice(real_renames(checkout), options.commits))))
    for each in json.loads(kept.read_text())[: options.commits]:
        try:
            facts = impact(each["commit"], each["put_back"], "breaks")
        except subprocess.CalledProcessError:  # the checkout lacks one of that commit's files
            continue
        listed = [it["line"] for it in facts["leftovers"] + facts["breaks"] if it["path"] == each["put_back"]]
        yield each | {"listed": listed}


def share(flags):
    flags = list(flags)
    return f"{sum(flags) / len(flags):.2f} of {len(flags)}" if flags else "none"


def commits_row(records):
    halves, wholes = ([each for each in records if key in each] for key in ("put_back", "leftovers"))
    return {
        "Among the first three": share(each["put_back"] in each["ours"][:3] for each in halves),
        "History alone": share(each["put_back"] in each["peer"][:3] for each in halves),
        "Among the ten": share(each["put_back"] in each["ours"] for each in halves),
        "Whole: a leftover or a certain break": share(bool(each["leftovers"] or each["certain"]) for each in wholes),
        "Whole: a companion in the text": share(each["hinted"] for each in wholes),
    }


def renames_row(records):
    return {
        "All its lines are listed": share(set(each["lines"]) <= set(each["listed"]) for each in records),
        "Lines": share(line in each["listed"] for each in records for line in each["lines"]),
    }


def fitted(records, prior=0.4, penalty=0.15, by_chance=0.03):
    """The weights under which the file that was put back is likeliest among its candidates, by a softmax.

    The samples are few, so all weights are drawn towards the `prior`. A case counts for little while its
    file is no likelier than `by_chance`, since many commits also hold an edit that nothing points to.
    """
    cases = [each for each in records if each.get("put_back") in each.get("features", {})]
    names = sorted({name for each in cases for found in each["features"].values() for name in found})
    rows = np.array([[found.get(name, 0) for name in names] for each in cases for found in each["features"].values()])
    is_right = np.array([path == each["put_back"] for each in cases for path in each["features"]])
    case = np.repeat(np.arange(len(cases)), [len(each["features"]) for each in cases])
    weights = np.full(len(names), prior)
    for _ in range(200):
        odds = np.exp(rows @ weights)
        chances = odds / np.bincount(case, odds)[case]
        trust = chances[is_right] / (chances[is_right] + by_chance)
        weights += 0.3 * (rows.T @ ((is_right - chances) * trust[case]) / len(cases) - penalty * (weights - prior))
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}


def records_in(work, measure):
    files = sorted(work.glob(f"*.{measure}.jsonl"))
    return {it.name.rsplit(".", 2)[0]: list(map(json.loads, it.read_text().splitlines())) for it in files}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["commits", "renames", "fit"])
    parser.add_argument("work", type=lambda text: Path(text).resolve())
    parser.add_argument("checkouts", nargs="*", type=lambda text: Path(text).resolve())
    parser.add_argument("--commits", type=int, default=50, help="from each project, counted back from its head")
    parser.add_argument("--skip", type=int, default=0, help="newest commits to pass over, for another sample")
    options = parser.parse_intermixed_args()
    if options.measure == "fit":
        print(fitted([each for records in records_in(options.work, "commits").values() for each in records]))
        return
    options.work.mkdir(parents=True, exist_ok=True)
    configure_logs("error")
    run, row = (of_commits, commits_row) if options.measure == "commits" else (of_renames, renames_row)
    for checkout in options.checkouts:
        with replaying(options.work, checkout) as impact:
            lines = [f"{json.dumps(each)}\n" for each in run(impact, checkout, options)]
        (options.work / f"{checkout.name}.{options.measure}.jsonl").write_text("".join(lines))
    by_project = records_in(options.work, options.measure)
    by_project["All"] = [each for records in by_project.values() for each in records]
    print(f"| Project | {' | '.join(row([]))} |\n|---|{'--:|' * len(row([]))}")
    for name, records in by_project.items():
        print(f"| {name} | {' | '.join(row(records).values())} |")


if __name__ == "__main__":
    main()
