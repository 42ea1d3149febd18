import argparse
import json
import subprocess
import time
from pathlib import Path

from benchmarks import impact
from benchmarks.impact import breaks, choice
from benchmarks.impact.compilers import ERRORS
from benchmarks.impact.functions import apply, functions_in, source_paths
from benchmarks.impact.traces import RUNS

_CHANGED_FILES = 10


def _clone(options):
    options.work.mkdir(parents=True)
    subprocess.run(["git", "clone", "-q", options.checkout, options.work / "clone"], check=True)
    if (options.checkout / ".venv").exists():
        (options.work / ".venv").symlink_to(options.checkout / ".venv")
    return options.work / "clone"


def _save(options, truth):
    (options.work / "truth.json").write_text(json.dumps({"project": options.checkout.name, **truth}))


def seed(options):
    clone = _clone(options)
    paths = source_paths(clone, options.language, options.folders)
    _save(options, truth := breaks.seed(clone, options.language, paths, options.count))
    print(f"{len(paths)} files, {len(truth['real'])} breaks")


def trace(options):
    clone = _clone(options)
    paths = source_paths(clone, options.language)
    functions = [each for each in functions_in(clone, paths) if each.body]
    runs = RUNS[options.language](clone, functions, options.folders)
    subprocess.run(["git", "checkout", "-q", "."], cwd=clone, check=True)
    _save(options, {"paths": paths, "runs": runs})
    print(f"{len(runs)} test files")


def score_breaks(options):
    _row("Project", *breaks.COLUMNS)
    for work in options.works:
        truth = json.loads((work / "truth.json").read_text())
        _row(truth["project"], *breaks.cells(work, truth, options.misses))


def score_tests(options):
    _row("Project", *choice.COLUMNS)
    for work in options.works:
        truth = json.loads((work / "truth.json").read_text())
        _row(truth["project"], *choice.cells(work, truth, options.misses, options.count))


def speed(options):
    clone = _clone(options)
    paths = source_paths(clone, options.language, options.folders)
    edits = {function.path: edit for function, edit in breaks.draw_edits(clone, options.language, paths, 100)}
    apply(clone, list(edits.values())[:_CHANGED_FILES])
    with choice.serving(options.work) as client:
        while "did not finish" in client.call("find_impact"):
            pass
        ours = min(_seconds(lambda: client.call("find_impact")) for _ in range(3))
    print(f"A warm call took {ours:.2f} s", flush=True)
    theirs = _seconds(lambda: list(ERRORS[options.language](clone, paths)))
    _row("Project", "Files", "A warm call", "The type check", "Times as fast")
    _row(options.checkout.name, f"{len(paths):,}", f"{ours:.2f} s", f"{theirs:.1f} s", f"{theirs / ours:.0f}")


def _seconds(run):
    started = time.perf_counter()
    run()
    return time.perf_counter() - started


def _row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def _folder(text):
    return Path(text).resolve()


def main():
    parser = argparse.ArgumentParser(description=impact.__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    for name, run in {"seed": seed, "trace": trace, "speed": speed}.items():
        command = commands.add_parser(name)
        command.set_defaults(run=run)
        command.add_argument("language", choices=RUNS if run is trace else ERRORS)
        command.add_argument("checkout", type=_folder)
        command.add_argument("work", type=_folder)
        command.add_argument("folders", nargs="*")
    for name, run in {"breaks": score_breaks, "tests": score_tests}.items():
        command = commands.add_parser(name)
        command.set_defaults(run=run)
        command.add_argument("works", metavar="WORK", nargs="+", type=_folder)
        command.add_argument("--misses", action="store_true", help="print what is wrong or missed")
    for name in ("seed", "tests"):
        commands.choices[name].add_argument("--count", type=int, default=60, help="how many functions to edit")
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
