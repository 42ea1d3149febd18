"""Half-done work from real history: a commit with one of its source files left as it was, judged by a compiler.

    python -m benchmarks.impact.half_done draw python CHECKOUT WORK [--count 25] [-- COMPILER FLAGS]
    python -m benchmarks.impact.half_done score WORK... [--misses]

`draw` goes back through the checkout's commits until it has enough states that do not compile, and keeps a clone and
the compiler's errors in the folder WORK. `score` makes each state an uncommitted change there, and runs `impact`.
It needs `ty`, `tsgo`, `go`, `javac` or `cargo`. TypeScript finds @types/react and @types/node above WORK.
"""

import argparse
import json
import random
import re
import subprocess
from collections import Counter
from pathlib import Path

from acdc_mcp.terminal.session import settled
from benchmarks.impact.compilers import QUICK_ERRORS
from benchmarks.impact.functions import ENDINGS, is_test, parse
from benchmarks.replay import ask, library_of

_MOST_FILES = 12
_STATES_OF_A_COMMIT = 3
_COLUMNS = ("Project", "States", "A real error is listed", "It is certain", "Certain lines in files that compile")


def _git(clone, *arguments):
    return subprocess.run(["git", *arguments], cwd=clone, check=True, capture_output=True, text=True).stdout


def enter(clone, commit, left=None):
    """The files become the commit's, but for the one that is left, and HEAD is the commit's parent."""
    _git(clone, "reset", "-q", "--hard", commit)
    _git(clone, "clean", "-qfd")
    if left:
        _git(clone, "restore", f"--source={commit}^", "--staged", "--worktree", "--", left)
    _git(clone, "reset", "-q", "--soft", f"{commit}^")


def _commits(clone, language):
    """Those that change a few source files, of which two or more are no tests. The newest come first."""
    log = _git(clone, "log", "--no-merges", "--min-parents=1", "--no-renames", "--name-only", "--format=%x00%H")
    for entry in log.split("\0")[1:]:
        commit, *paths = filter(None, entry.split("\n"))
        paths = [each for each in paths if each.endswith(ENDINGS[language])]
        if len(paths) <= _MOST_FILES and sum(not is_test(each) for each in paths) >= 2:
            yield commit, paths


def _errors(options, clone, paths):
    present = [each for each in paths if (clone / each).exists()]
    return list(QUICK_ERRORS[options.language](clone, present, options.flags)) if present else []


def _without(errors, others):
    """An error is known again by its file and its words, since lines move."""
    known = {(path, re.sub(r"\d+", "", message)) for path, _, _, message in others}
    return [each for each in errors if (each[0], re.sub(r"\d+", "", each[3])) not in known]


def _lines(clone, path, line, column):
    """A compiler may point at an argument or a key. The call or the literal around it is the same error."""
    point = (line - 1, column - 1)
    node, lines = parse(clone, path).named_descendant_for_point_range(point, point), {line}
    while node and node.parent and not node.type.endswith(("block", "body", "declaration_list", "statement_list")):
        name = node.child_by_field_name("name") or node.child_by_field_name("function")
        lines |= {node.start_point[0] + 1, (name.end_point if name else node.start_point)[0] + 1}
        node = node.parent
    return sorted(lines)


def _failing_states(options, clone, commit, paths):
    enter(clone, commit)
    whole, before = _errors(options, clone, paths), None
    for left in random.Random(commit).sample(paths, min(len(paths), _STATES_OF_A_COMMIT)):
        enter(clone, commit, left)
        errors = _without(_errors(options, clone, paths), whole)
        places = {each: _lines(clone, *each[:3]) for each in errors}
        if before is None and any(each[0] == left for each in errors):
            _git(clone, "reset", "-q", "--hard", f"{commit}^")
            before = _errors(options, clone, paths)
        if errors := _without(errors, before or ()):
            found = [{"path": it[0], "line": it[1], "lines": places[it], "message": it[3]} for it in errors]
            yield {"commit": commit, "left": left, "errors": found}


def draw(options):
    """A run that was stopped goes on after the last commit that gave a state."""
    clone, kept = options.work / "clone", options.work / "states.json"
    if not kept.exists():
        _git(".", "clone", "-q", "--shared", options.checkout, clone)
        kept.write_text("[]")
    states, commits = json.loads(kept.read_text()), dict(_commits(options.checkout, options.language))
    first = list(commits).index(states[-1]["commit"]) + 1 if states else 0
    for commit, paths in list(commits.items())[first:]:
        states += _failing_states(options, clone, commit, paths)
        kept.write_text(json.dumps(states))
        if len(states) >= options.count:
            break
    print(f"{options.work.name}: {len(states)} states")


def _judge(library, work, state, shows_misses):
    """Counts for the columns."""
    enter(work / "clone", state["commit"], state["left"])
    settled(library)
    breaks = ask(library, "find_impact", show="breaks").data()["breaks"]
    real = {(each["path"], line) for each in state["errors"] for line in each["lines"]}
    listed = [each for each in breaks if (each["path"], each["line"]) in real]
    is_certain = any(each["certain"] for each in listed)
    failing = {path for path, _ in real}
    wrong = [each for each in breaks if each["certain"] and each["path"] not in failing]
    if shows_misses and (wrong or not is_certain):
        print(f"{work.name} {state['commit'][:10]} {state['left']}")
        for each in wrong[:3]:
            print(f"  WRONG {each['path']}:{each['line']}: {each['text'][:90]} | {each['reason']}")
        for each in [] if is_certain else state["errors"][:3]:
            print(f"  {'UNSURE' if listed else 'MISSED'} {each['path']}:{each['line']}: {each['message'][:220]!r}")
    return Counter(states=1, listed=int(bool(listed)), certain=int(is_certain), wrong=len(wrong))


def _print_row(name, counts):
    shares = [f"{counts[each] / counts['states']:.2f}" for each in ("listed", "certain")]
    print(f"| {name} | {counts['states']} | {' | '.join(shares)} | {counts['wrong']} |", flush=True)


def score(options):
    print(f"| {' | '.join(_COLUMNS)} |")
    total = Counter()
    for work in options.works:
        states = json.loads((work / "states.json").read_text())
        with library_of(work / "clone", work) as library:
            counts = sum((_judge(library, work, each, options.misses) for each in states), Counter())
        _print_row(work.name, counts)
        total += counts
    _print_row("All", total)


def _folder(text):
    return Path(text).resolve()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    drawing = commands.add_parser("draw")
    drawing.set_defaults(run=draw)
    drawing.add_argument("language", choices=QUICK_ERRORS)
    drawing.add_argument("checkout", type=_folder)
    drawing.add_argument("work", type=_folder)
    drawing.add_argument("flags", nargs="*", help="for the compiler")
    drawing.add_argument("--count", type=int, default=25)
    scoring = commands.add_parser("score")
    scoring.set_defaults(run=score)
    scoring.add_argument("works", metavar="WORK", nargs="+", type=_folder)
    scoring.add_argument("--misses", action="store_true", help="print what is wrong or missed")
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
