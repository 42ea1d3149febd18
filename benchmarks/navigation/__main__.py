import argparse
import importlib
import json
import tempfile
from pathlib import Path

from benchmarks import navigation
from benchmarks.navigation import score, speed
from benchmarks.navigation.truth import Truth


def save_truth(options):
    checkout = Path(options.checkout).resolve()
    found = importlib.import_module(f"benchmarks.navigation.oracles.{options.language}").truth(checkout)
    Path(options.out).write_text(json.dumps({"language": options.language, "checkout": str(checkout), **found}))
    resolved = sum(bool(each["targets"]) for each in found["calls"])
    print(f"{len(found['files'])} files, {len(found['calls'])} calls, of which {resolved} are resolved")


def print_scores(options):
    _row("Project", "Language", *score.COLUMNS)
    for truth in map(Truth, options.truths):
        with tempfile.TemporaryDirectory() as folder:
            run = score.Score(truth, _flags(truth, options.cache or folder), options.misses)
            named = truth.methods_named(options.names, options.definitions)
            for definition in named if options.names else truth.drawn_definitions(options.definitions):
                run.callers(definition, is_strict=options.names not in ((), ["all"]))
            for call in truth.drawn_calls(options.calls):
                run.definition(call)
        _row(truth.checkout.name, truth.language, *run.cells())


def print_speeds(options):
    _row("Project", *speed.COLUMNS)
    for truth in map(Truth, options.truths):
        _row(truth.checkout.name, *speed.cells(truth, options.definitions, lambda it, truth=truth: _flags(truth, it)))


def _flags(truth, folder):
    return [
        f"--workspace={truth.checkout}",
        f"--git-repos-cache-dir={folder}/clones",
        f"--git-repos-index-dir={folder}/indexes",
        "--max-reply-size=10MB",
    ]


def _row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=navigation.__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    saving, scoring, timing = map(commands.add_parser, ("truth", "score", "speed"))
    saving.set_defaults(run=save_truth)
    for name in ("language", "checkout", "out"):
        saving.add_argument(name)
    for command, run in ((scoring, print_scores), (timing, print_speeds)):
        command.set_defaults(run=run)
        command.add_argument("truths", metavar="TRUTH", nargs="+")
        command.add_argument("--definitions", type=int, default=120, help="how many to list the callers of")
    scoring.add_argument("--calls", type=int, default=200, help="how many to go to the definition from")
    scoring.add_argument(
        "--names", nargs="+", default=(), help="score only methods with these names, strictly, or `all`"
    )
    scoring.add_argument("--misses", action="store_true", help="print the lines that are wrong or missed")
    scoring.add_argument("--cache", metavar="FOLDER", help="keep the indexes there, for the next run")
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
