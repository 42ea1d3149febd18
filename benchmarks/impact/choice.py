"""Whether the tests that are named for a change are the right ones: by traces, by failures, and by real commits."""

import math
import os
import random
import re
import subprocess
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import PurePath
from statistics import mean

from acdc_mcp.budget import Budget
from acdc_mcp.library.catalog import open_library
from acdc_mcp.library.request import Request
from acdc_mcp.logs import configure_logs
from acdc_mcp.settings import load_settings
from acdc_mcp.sync.repository_list import RepositoryList
from acdc_mcp.terminal.session import settled
from acdc_mcp.tools import TOOLS
from benchmarks.client import PRODUCT, Client, cache_flags
from benchmarks.impact.functions import ENDINGS, apply, before_body, functions_in, is_test, is_test_file
from benchmarks.impact.imports import Imports

_MOST_CHANGED_FILES = 10


@contextmanager
def serving(work):
    with Client([*PRODUCT, f"--workspace={work / 'clone'}", *cache_flags(work, [])]) as client:
        while "being indexed" in client.call("search_code", query="test", mode="literal", limit=1):
            time.sleep(1)
        yield client


@contextmanager
def _asking(work):
    """Gives a function that asks about the clone's uncommitted work, for the nearest tests and the whole set."""
    flags = {"workspace": work / "clone", "cache_dir": work / "cache", "index_dir": work / "indexes"}
    configure_logs("error")
    settings = load_settings({key: str(value) for key, value in flags.items()}, os.environ)
    with open_library(settings, RepositoryList([])) as library:

        def ask():
            settled(library)
            request = Request(library, Budget(), math.inf)
            data = TOOLS["find_impact"].check({"show": "tests"}).answer(request).data()
            return [each["path"] for each in data["tests"]], set(data["all_tests"])

        yield ask


def _cells(scores):
    return {name: f"{mean(values):.2f} of {len(values)}" for name, values in scores.items() if values}


def by_traces(work, truth, shows_misses, count):
    """Edits one function at a time. Only the test files that were traced are judged, for the product and the peers."""
    clone, runs, runners = work / "clone", truth["runs"], defaultdict(set)
    for test, places in runs.items():
        for place in places:
            runners[place].add(test)
    functions = [each for each in functions_in(clone, truth["paths"]) if runners[each.place]]
    random.Random(1).shuffle(functions)
    narrow = [each for each in functions if len(runners[each.place]) <= 3][:count]
    raised = [each for each in functions if each.place in truth["raised"]]
    imports, scores = Imports(clone, truth["language"]), defaultdict(list)
    with _asking(work) as ask:
        for function in dict.fromkeys([*functions[:count], *narrow, *raised]):
            real, original = runners[function.place], (clone / function.path).read_bytes()
            apply(clone, [before_body(function, "print(1)")])
            try:
                nearest, whole = ask()
            finally:
                (clone / function.path).write_bytes(original)
            nearest = [each for each in nearest if each in runs]
            for name, order in {"": nearest, " (grep)": _by_text(clone, function, runs)}.items():
                if function in narrow:
                    scores[f"first three{name}"].append(not real.isdisjoint(order[:3]))
                    scores[f"Recall@5{name}"].append(len(real.intersection(order[:5])) / len(real))
            sets = {"": whole, " (imports)": imports.selected(function.path)}
            sets |= {" (related)": set(truth["related"][function.path])} if truth["related"] else {}
            for name, selected in sets.items():
                if function in functions[:count]:
                    scores[f"has all that run it{name}"].append(real <= selected)
                    scores[f"share{name}"].append(len(selected.intersection(runs)) / len(runs))
                if failed := truth["raised"].get(function.place):
                    scores[f"has all that fail{name}"].append(selected.issuperset(failed))
            if shows_misses and (missed := {*real, *truth["raised"].get(function.place, ())} - whole):
                print(f"  UNSAFE {function.name} {function.place}: {len(missed)}, such as {sorted(missed)[:3]}")
            if shows_misses and function in narrow and real.isdisjoint(nearest[:3]):
                print(f"  FAR {function.name} {function.place}: {real}, not {nearest[:3]}")
    return _cells(scores)


def _by_text(clone, function, tests):
    """The test file of the same name, and then those in which grep finds the function, by how often."""
    path = PurePath(function.path)
    stem = path.parent.name if path.stem == "__init__" else path.stem
    named = [each for each in tests if re.sub(r"^test_|[._](test|spec)$|Tests?$", "", PurePath(each).stem) == stem]
    named = [each for each in named if PurePath(each).parent == path.parent] or ([] if stem == "index" else named)
    command = ["git", "grep", "-cwF", "-e", function.name, "--", *tests]
    found = subprocess.run(command, cwd=clone, capture_output=True, text=True).stdout
    counts = sorted((-int(count), test) for test, count in re.findall(r"(.+):(\d+)", found))
    return list(dict.fromkeys([*named, *(test for _, test in counts)]))


def _git(clone, *arguments):
    names = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
    return subprocess.run(["git", *names, *arguments], cwd=clone, check=True, capture_output=True, text=True).stdout


def _commits_with_a_test(clone, language, count):
    """Finds the newest that edit a few source files and add to one test file. It gives them oldest first."""
    found = []
    for entry in _git(
        clone, "log", "origin/HEAD", "-400", "--no-merges", "--no-renames", "--numstat", "--format=%x00%H"
    ).split("\0")[1:]:
        added = {path: int(lines) for lines, path in re.findall(r"^(\d+)\t\d+\t(.+)", entry, re.M)}
        code = [each for each in added if each.endswith(ENDINGS[language])]
        tests, sources = list(filter(is_test_file, code)), [each for each in code if not is_test(each)]
        if len(tests) == 1 and added[tests[0]] >= 3 and sources and len(added) <= _MOST_CHANGED_FILES:
            found.append((entry[:40], tests[0], sources, list(filter(is_test, added))))
    return found[:count][::-1]


def by_commits(work, language, shows_misses, count):
    """Commits each commit's test alone, with its helpers and data, and leaves the rest as uncommitted work."""
    clone, scores = work / "clone", defaultdict(list)
    with _asking(work) as ask:
        for commit, test, sources, for_tests in _commits_with_a_test(clone, language, count):
            _git(clone, "reset", "-q", "--hard", commit)
            _git(clone, "reset", "-q", f"{commit}^")
            _git(clone, "add", "-f", "--", *for_tests)
            _git(clone, "commit", "-qm", "Add the test")
            _git(clone, "add", "-A")
            (nearest, whole), imports = ask(), Imports(clone, language)
            scores["first three"].append(test in nearest[:3])
            for name, selected in {"": whole, " (imports)": imports.selected(*sources)}.items():
                scores[f"in the whole set{name}"].append(test in selected)
                scores[f"share{name}"].append(len(selected & imports.tests) / len(imports.tests))
            if shows_misses and test not in nearest[:3]:
                print(f"  {'FAR' if test in whole else 'UNSAFE'} {commit[:9]} {sources[:3]}: {test}, not {nearest[:3]}")
    return _cells(scores)
