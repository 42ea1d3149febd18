"""Replays the merged commits of real projects through `impact`, `compare` and `history`.

    python -m benchmarks.replay WORK python=CHECKOUT go=CHECKOUT ... --commits 50

Each commit of a project's main line is made the uncommitted work of a private clone, oldest first. Merged code builds,
so a certain break is nearly always a false alarm. `WORK/<project>.jsonl` gets a line for each commit, with its exit
status, breaks, leftovers and any traceback, and a table sums them up by language. With no checkout, it prints the table
of an earlier run. It exits 1 if a tool crashed or hung.
"""

import argparse
import json
import math
import os
import signal
import subprocess
import time
import traceback
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import mean, median

from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError, word_error
from acdc_mcp.library.catalog import open_library
from acdc_mcp.library.request import Request
from acdc_mcp.logs import configure_logs
from acdc_mcp.settings import load_settings
from acdc_mcp.sync.repository_list import RepositoryList
from acdc_mcp.terminal.hook.findings import findings_in
from acdc_mcp.terminal.session import settled
from acdc_mcp.tools import TOOLS


class Hang(BaseException):
    """No handler in the product catches this, since it is no Exception."""


def _raise_hang(*_):
    raise Hang


def _git(folder, *arguments):
    return subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True, text=True).stdout


def _commits(checkout, options):
    """Each commit with its first parent, oldest first."""
    if options.commit:
        return [_git(checkout, "rev-parse", each, f"{each}^").split() for each in options.commit]
    selection = ("--first-parent", "--min-parents=1", f"--skip={options.skip}", f"-{options.commits}")
    lines = _git(checkout, "rev-list", "--parents", *selection, "HEAD").splitlines()
    return [line.split()[:2] for line in reversed(lines)]


def library_of(clone, work):
    """Opens a clone as the workspace, in this process, with the cache in the folder `work`."""
    flags = {"workspace": clone, "cache_dir": work / "cache", "index_dir": work / "indexes"}
    configure_logs("error")
    return open_library(
        load_settings({key: str(value) for key, value in flags.items()}, os.environ), RepositoryList([])
    )


def ask(library, tool, /, **arguments):
    return TOOLS[tool].check(arguments).answer(Request(library, Budget(), math.inf))


def _call(library, record, options, tool, /, **arguments):
    """The reply. Where there is none, the record says why."""
    signal.alarm(options.hang)
    try:
        reply = ask(library, tool, **arguments)
        json.dumps([reply.text(), reply.data()])
        return reply
    except UsageError as error:
        record["errors"].append(f"{tool} {arguments}: {word_error(error)}")
    except Hang:
        record["hangs"].append(f"{tool} {arguments}: {traceback.format_exc()}")
    except Exception:
        record["crashes"].append(f"{tool} {arguments}: {traceback.format_exc()}")
    finally:
        signal.alarm(0)
    return None


def _replay_commit(library, clone, commit, parent, options):
    record = {"commit": commit, "exit_status": 2, "crashes": [], "hangs": [], "errors": []}
    _git(clone, "reset", "--quiet", "--hard", commit)
    if not options.only_impact:
        _call(library, record, options, "compare_versions", base=parent, head=commit)
    _git(clone, "reset", "--quiet", "--soft", parent)
    settled(library)
    started = time.process_time()
    impact = _call(library, record, options, "find_impact", show=options.show)
    record["cpu_seconds"] = round(time.process_time() - started, 3)
    facts = impact.data() if impact else {}
    record |= {
        "exit_status": impact.exit_status if impact else 2,
        "headline": impact.headline if impact else "",
        "certain": [each for each in facts.get("breaks", ()) if each["certain"]],
        "possible": [each for each in facts.get("breaks", ()) if not each["certain"]],
        "leftovers": facts.get("leftovers", []),
        "hook_speaks": bool(impact and findings_in(facts, {})),
        "notes": facts.get("notes", []),
    }
    if not options.only_impact:
        _call(library, record, options, "compare_versions", output="diff")
        _git(clone, "reset", "--quiet", "--soft", commit)
        about = [{"symbol": each["name"], "path": each["path"]} for each in facts.get("changes", ())]
        _call(library, record, options, "search_history", limit=2, **(about[0] if about else {}))
    return record


def _replay(language, checkout, options):
    name = Path(checkout).resolve().name
    clone = options.work / "clones" / name
    if not clone.exists():
        _git(options.work, "clone", "--quiet", "--shared", "--no-checkout", Path(checkout).resolve(), clone)
    commits = _commits(checkout, options)
    _git(clone, "reset", "--quiet", "--hard", commits[0][0])
    signal.signal(signal.SIGALRM, _raise_hang)
    with library_of(clone, options.work) as library, (options.work / f"{name}.jsonl").open("w") as lines:
        for commit, parent in commits:
            record = _replay_commit(library, clone, commit, parent, options)
            print(json.dumps({"language": language, "project": name, **record}), file=lines, flush=True)


def _print_table(records):
    by_language = defaultdict(list)
    for record in records:
        by_language[record["language"]].append(record)
    columns = ["Commits", "Crash", "Hang", "Error", "Exit 1", "Exit 2", "Possible breaks", "Leftovers"]
    columns += ["The hook speaks", "Median CPU"]
    print(f"| Language | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for language, some in [*sorted(by_language.items()), ("All", records)]:
        counts = [len(some), *(sum(bool(it[key]) for it in some) for key in ("crashes", "hangs", "errors"))]
        counts += [sum(it["exit_status"] == status for it in some) for status in (1, 2)]
        counts += [sum(bool(it[key]) for it in some) for key in ("possible", "leftovers")]
        counts.append(f"{mean(it.get('hook_speaks', 0) for it in some):.3f}")
        print(f"| {language} | {' | '.join(map(str, counts))} | {median(it['cpu_seconds'] for it in some):.2f} s |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "work", type=lambda text: Path(text).resolve(), help="for the clones, the cache and the results"
    )
    parser.add_argument("checkouts", nargs="*", metavar="LANGUAGE=CHECKOUT")
    parser.add_argument("--commits", type=int, default=50, help="from each project, counted back from its head")
    parser.add_argument("--skip", type=int, default=0, help="newest commits to pass over, for another sample")
    parser.add_argument("--commit", action="append", help="only this one, of a single project")
    parser.add_argument("--show", default="all", help="as in find_impact")
    parser.add_argument("--only-impact", action="store_true", help="leave out compare and history")
    parser.add_argument("--hang", type=int, default=120, help="seconds after which a call counts as hung")
    parser.add_argument("--jobs", type=int, default=1, help="projects at a time")
    options = parser.parse_intermixed_args()
    options.work.mkdir(parents=True, exist_ok=True)
    projects = [each.split("=", 1) for each in options.checkouts]
    with ProcessPoolExecutor(options.jobs) as pool:
        for job in [pool.submit(_replay, *each, options) for each in projects]:
            job.result()
    files = [options.work / f"{Path(checkout).resolve().name}.jsonl" for _, checkout in projects]
    records = [json.loads(line) for it in files or options.work.glob("*.jsonl") for line in it.read_text().splitlines()]
    _print_table(records)
    raise SystemExit(any(each["crashes"] or each["hangs"] for each in records))


if __name__ == "__main__":
    main()
