"""python -m benchmarks.upgrades FOLDER [NAME...] [--held-out] [--lines]

It needs uv, npm, tsc, go, mvn and javac. Installs, truths and indexes are kept in FOLDER.
"""

import argparse
import json
import subprocess
from collections import Counter
from pathlib import Path

from benchmarks.client import PRODUCT
from benchmarks.upgrades.case import cases
from benchmarks.upgrades.truth import truth_of


def listed_by_product(case, folder):
    caches = [f"--git-repos-{each}-dir={folder / each}" for each in ("cache", "index")]
    command = [*PRODUCT, "impact", "--upgrade", case.upgrade, "--json", f"--workspace={folder / 'old'}", *caches]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode == 2 or not done.stdout:
        print(f"{case.name} got no whole answer: {done.stderr[-600:]}")
    return {f"{it['path']}:{it['line']}": it for it in json.loads(done.stdout or "{}").get("breaks", ())}


def score(truth, listed):
    certain = {place for place, each in listed.items() if each["certain"]}
    return Counter(
        real=len(truth),
        listed=len(listed),
        listed_real=len(listed.keys() & truth),
        certain=len(certain),
        certain_real=len(certain & truth.keys()),
    )


def row(name, counts):
    pairs = (("listed_real", "real"), ("certain_real", "certain"), ("listed_real", "listed"))
    cells = (f"{counts[part]}/{counts[whole]}" for part, whole in pairs)
    return f"| {name} | {' | '.join(cells)} |"


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="parts of the names of the cases to run")
    parser.add_argument("--held-out", action="store_true", help="run those in place of the development cases")
    parser.add_argument("--lines", action="store_true", help="show each line that was missed or wrongly listed")
    asked = parser.parse_args()
    total = Counter()
    print("| Case | Breaks that are listed | Certain that are real | Listed that are real |\n|---|---|---|---|")
    for case in cases():
        if case.held_out != asked.held_out or not any(each in case.name for each in asked.names or [""]):
            continue
        folder = asked.folder.resolve() / case.name
        truth, listed = truth_of(case, folder), listed_by_product(case, folder)
        total += (counts := score(truth, listed))
        print(row(case.name, counts), flush=True)
        for place in sorted(truth.keys() ^ listed.keys()) if asked.lines else ():
            wrong = listed.get(place)
            print(f"  wrong {wrong}" if wrong else f"  missed {place}: {truth[place][:200]}")
    print(row("All", total))


if __name__ == "__main__":
    main()
