"""Times the hook: with no change beside a literal search, and with ten changed files beside a type checker.

    python -m benchmarks.hook python CHECKOUT WORK ty check src
    python -m benchmarks.hook typescript CHECKOUT WORK tsgo --noEmit

The last arguments are the checker's command, which runs in a clone in the new folder WORK. The checkout's `.venv` and
`node_modules` are linked into it. For how often the hook speaks on merged commits, see `benchmarks.replay`.
"""

import argparse
import json
import subprocess
import uuid
from pathlib import Path
from statistics import median

from benchmarks import table
from benchmarks.client import PRODUCT, cache_flags
from benchmarks.impact.functions import source_paths
from benchmarks.impact.speed import edit_signatures, private_clone


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("language")
    parser.add_argument("checkout", type=lambda text: Path(text).resolve())
    parser.add_argument("work", type=lambda text: Path(text).resolve())
    parser.add_argument("checker", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    clone, product = private_clone(options.checkout, options.work), [*PRODUCT, *cache_flags(options.work, [])]

    def run(*command, given=""):
        return subprocess.run(command, cwd=clone, input=given, capture_output=True, text=True)

    def stop(speaks):
        """Each stop is of a new conversation, so that no earlier verdict is used."""
        event = {"session_id": str(uuid.uuid4()), "cwd": str(clone), "hook_event_name": "Stop"}
        result = run(*product, "hook", "claude-code", "--time-limit=10m", given=json.dumps(event))
        assert (bool(result.stdout), result.stderr) == (speaks, ""), result

    def medians(*actions):
        """They take turns, so that a busy moment slows all alike. The first round warms the caches."""
        rounds = [[table.seconds(action) for action in actions] for _ in range(options.runs + 1)]
        return map(median, zip(*rounds[1:], strict=True))

    run(*product, "sync")
    paths = source_paths(clone, options.language)
    unchanged, search = medians(lambda: stop(False), lambda: run(*product, "search", "--mode=literal", "return None"))
    edited = edit_signatures(clone, options.language, paths)
    changed, checker = medians(lambda: stop(True), lambda: run(*options.checker))
    print(table.HEAD)
    table.compare("The hook, with no change", unchanged, "a literal search by command", search)
    measure = f"The hook, with {len(edited)} changed files in {len(paths):,}"
    table.compare(measure, changed, f"`{Path(options.checker[0]).name}` and that search", checker + search)


if __name__ == "__main__":
    main()
