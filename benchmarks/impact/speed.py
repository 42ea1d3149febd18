"""Times `find_impact` on a project's last commits, beside a type checker that reads the whole project.

    python -m benchmarks.impact.speed CHECKOUT WORK ty check
    python -m benchmarks.impact.speed --count 1 --last COMMIT CHECKOUT WORK tsgo --noEmit
    python -m benchmarks.impact.speed --signatures python CHECKOUT WORK ty check

Each commit is made the uncommitted work of a clone in the folder WORK, into which the checkout's `.venv` and
`node_modules` are linked. One server answers for all commits, oldest first. Before each warm call a line is added to a
changed file, as when an agent has made one more edit, so no call sees a state that an earlier one saw.
"""

import argparse
import subprocess
from collections import defaultdict
from pathlib import Path
from statistics import median

from benchmarks import table
from benchmarks.client import PRODUCT, cache_flags
from benchmarks.impact.breaks import draw_edits
from benchmarks.impact.choice import serving
from benchmarks.impact.functions import apply, source_paths
from benchmarks.impact.half_done import enter
from benchmarks.upstreams import git

_ENDINGS = (".py", ".ts", ".tsx")
_SIGNATURES = 10
_LINKED = (".venv", "node_modules")


def private_clone(checkout, work):
    clone = work / "clone"
    if not clone.exists():
        subprocess.run(["git", "clone", "--quiet", "--shared", checkout, clone], check=True)
        for name in _LINKED:
            if (checkout / name).exists():
                (clone / name).symlink_to(checkout / name)
        (clone / ".git/info/exclude").write_text("\n".join(_LINKED))
    return clone


def last_commits(checkout, count, last="HEAD"):
    """Gives those that edit a source file, oldest first, each with the first such file."""
    log = ["log", "--no-merges", "--min-parents=1", "--diff-filter=M", "--name-only", "--format=%x00%H", "-999"]
    entries = git(checkout, *log, last).decode().split("\0")[1:]
    found = {}
    for commit, *paths in map(str.splitlines, entries):
        if sources := [each for each in paths if each.endswith(_ENDINGS)]:
            found[commit] = sources[0]
    return list(found.items())[:count][::-1]


def edit_signatures(clone, language, paths):
    """Changes one in each of ten files, and returns their paths."""
    edits = {function.path: edit for function, edit in draw_edits(clone, language, paths, 100)}
    apply(clone, list(edits.values())[:_SIGNATURES])
    return list(edits)[:_SIGNATURES]


def changes(options, clone):
    """Makes each change the uncommitted work, and gives one of its files."""
    if options.signatures:
        paths = source_paths(clone, options.signatures)
        for _ in range(options.count):
            git(clone, "checkout", "-q", ".")
            yield edit_signatures(clone, options.signatures, paths)[0]
        return
    for commit, path in last_commits(options.checkout, options.count, options.last):
        enter(clone, commit)
        yield path


def edit(file):
    with file.open("a") as text:
        text.write("# more\n" if file.suffix == ".py" else "// more\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=12, help="how many commits")
    parser.add_argument("--last", default="HEAD", help="the newest of them")
    parser.add_argument("--signatures", metavar="LANGUAGE", help="in place of each commit, the same ten seeded edits")
    parser.add_argument("checkout", type=lambda text: Path(text).resolve())
    parser.add_argument("work", type=lambda text: Path(text).resolve())
    parser.add_argument("checker", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    clone, times = private_clone(options.checkout, options.work), defaultdict(list)

    def run(*command):
        subprocess.run(command, cwd=clone, capture_output=True)

    def by_command(show):
        run(*PRODUCT, *cache_flags(options.work, []), "impact", f"--show={show}")

    run(*PRODUCT, *cache_flags(options.work, []), "sync")
    with serving(options.work) as client:
        warm_calls = {
            "A warm call": lambda: client.call("find_impact"),
            'A warm call, with `show="breaks"`': lambda: client.call("find_impact", show="breaks"),
            "By command": lambda: by_command("all"),
            "By command, with `--show breaks`": lambda: by_command("breaks"),
        }
        for path in changes(options, clone):
            times["The first call about a change"].append(table.seconds(client.call, "find_impact"))
            for measure, call in warm_calls.items():
                edit(clone / path)
                times[measure].append(table.seconds(call))
            times["checker"].append(table.seconds(run, *options.checker))
        memory = client.private_bytes()
    checker, theirs = f"`{Path(options.checker[0]).name}`", median(times.pop("checker"))
    print(table.HEAD)
    for measure, ours in times.items():
        table.compare(measure, median(ours), checker, theirs)
    table.compare("The server's very first call", times["The first call about a change"][0], checker, theirs)
    table.row("Private memory at the end", f"{memory / table.MB:.0f} MB")


if __name__ == "__main__":
    main()
