import argparse
import json
import random
import subprocess
from pathlib import Path

from benchmarks import impact
from benchmarks.impact import breaks, choice
from benchmarks.impact.compilers import ERRORS
from benchmarks.impact.functions import functions_in, source_paths
from benchmarks.impact.traces import SUITES


def _clone(options):
    options.work.mkdir(parents=True)
    subprocess.run(["git", "clone", "-q", options.checkout, options.work / "clone"], check=True)
    for name in (".venv", "node_modules"):
        if (options.checkout / name).exists():
            (options.work / name).symlink_to(options.checkout / name)
    return options.work / "clone"


def _save(options, truth):
    (options.work / "truth.json").write_text(json.dumps({"project": options.checkout.name, **truth}))


def seed(options):
    clone = _clone(options)
    paths = source_paths(clone, options.language, options.folders)
    _save(options, truth := breaks.seed(clone, options.language, paths, options.count))
    print(f"{len(paths)} files, {len(truth['real'])} breaks")


def trace(options):
    suite = SUITES[options.language](clone := _clone(options), options.folders)
    paths = source_paths(clone, suite.language)
    functions = [each for each in functions_in(clone, paths) if each.body]
    suite.prepare(functions)
    runs, failures = suite.run()
    ran = sorted({each.place for each in functions} & {place for places in runs.values() for place in places})
    truth = {"language": suite.language, "paths": paths, "runs": runs, "raised": {}}
    truth["related"] = suite.related(sorted({each.rpartition(":")[0] for each in ran}))
    _save(options, truth)
    print(f"{len(runs)} test files, {len(+failures)} of them with failures, ran {len(ran)} functions", flush=True)
    for place in random.Random(1).sample(ran, options.count):
        now_runs, now_failures = suite.run(place)
        # A file that was not even loaded has failed too.
        truth["raised"][place] = sorted({*(now_failures - failures), *(runs.keys() - now_runs.keys())})
        _save(options, truth)


def score_breaks(options):
    _row("Project", *breaks.COLUMNS)
    for work in options.works:
        truth = json.loads((work / "truth.json").read_text())
        _row(truth["project"], *breaks.cells(work, truth, options.misses))


def score_tests(options):
    for work in options.works:
        truth = json.loads((work / "truth.json").read_text())
        subprocess.run(["git", "checkout", "-q", "."], cwd=work / "clone", check=True)
        subprocess.run(["git", "clean", "-qfd"], cwd=work / "clone", check=True)
        _print_figures(truth["project"], choice.by_traces(work, truth, options.misses, options.count))


def commits(options):
    if not options.work.exists():
        _clone(options)
    _print_figures(
        options.checkout.name, choice.by_commits(options.work, options.language, options.misses, options.count)
    )


def _print_figures(project, figures):
    print(f"{project}: {'; '.join(f'{name} {value}' for name, value in figures.items())}", flush=True)


def _row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def _folder(text):
    return Path(text).resolve()


def main():
    parser = argparse.ArgumentParser(description=impact.__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    for name, run in {"seed": seed, "trace": trace, "commits": commits}.items():
        command = commands.add_parser(name)
        command.set_defaults(run=run)
        command.add_argument("language", choices=SUITES if run is trace else ERRORS)
        command.add_argument("checkout", type=_folder)
        command.add_argument("work", type=_folder)
        command.add_argument("folders", nargs="*")
    for name, run in {"breaks": score_breaks, "tests": score_tests}.items():
        command = commands.add_parser(name)
        command.set_defaults(run=run)
        command.add_argument("works", metavar="WORK", nargs="+", type=_folder)
    for name in ("breaks", "tests", "commits"):
        commands.choices[name].add_argument("--misses", action="store_true", help="print what is wrong or missed")
    for name in ("seed", "tests", "commits"):
        commands.choices[name].add_argument("--count", type=int, default=60, help="how many functions or commits")
    commands.choices["trace"].add_argument("--count", type=int, default=5, help="how many functions to make raise")
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
