"""Times every tool and command, each beside the nearest `rg` or git command. Linux only.

    python -m benchmarks.tools python CHECKOUT
    python -m benchmarks.tools go CHECKOUT --only 'history|compare'

The checkout needs its history, and is cloned. One function that is used in several files is renamed in the clone, and
the calls ask about others, which are drawn with a fixed seed. "Cold" is the first call of a new server that has the
index, and has parsed no file yet. The other columns are medians, once the caches are warm.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median

import psutil

from acdc_mcp.terminal.tool_commands import TOOL_COMMANDS
from acdc_mcp.tools import TOOLS
from benchmarks.client import PRODUCT, Client, ToolFailedError, cache_flags
from benchmarks.impact.functions import functions_in, source_paths
from benchmarks.reach import settle
from benchmarks.table import shown
from benchmarks.upstreams import git

_READ_AHEAD_SECONDS = 20
_COMMITS_BACK = 20


def _draw_functions(clone, language):
    """Two that are each defined once, and named in some ten files."""
    paths = source_paths(clone, language)
    texts = ((clone / path).read_text("utf-8", "replace") for path in paths)
    files = Counter(word for text in texts for word in set(re.findall(r"\b[A-Za-z]\w{7,}", text)))
    functions = list(functions_in(clone, paths))
    definitions = Counter(each.name for each in functions)
    single = [each for each in functions if each.body and definitions[each.name] == 1 and each.name in files]
    random.Random(1).shuffle(single)
    return sorted(single, key=lambda each: abs(files[each.name] - 10))[:2]


def _shows(tool):
    return TOOLS[tool].arguments()["show"].choices


def _calls(function, renamed):
    """Each is a tool, its arguments, and the peer's command."""
    name, path, line = function.name, function.path, function.line
    words = " ".join(re.findall(r"[A-Z]?[a-z]+", name))
    lines, base = f"{line},{function.node.end_point[0] + 1}", f"HEAD~{_COMMITS_BACK}"
    grep, log = ["rg", "-nw", name], ["git", "log", "-10"]
    return [
        ("search_code", {"query": words}, ["rg", "-il", words.replace(" ", "|")]),
        ("search_code", {"query": name, "mode": "literal"}, ["rg", "-niF", name]),
        ("search_code", {"query": rf"{name}\w*\(", "mode": "regex"}, ["rg", "-ni", rf"{name}\w*\("]),
        ("search_code", {"query": f"{name} AND return", "mode": "boolean"}, grep),
        *(("find_symbol", {"name": name, "show": show}, grep) for show in _shows("find_symbol")),
        ("find_symbol", {"name": name, "show": "callees", "depth": 3}, grep),
        ("find_symbol", {"name": "/*"}, ["rg", "-ni", r"\b(route|path|get|post)\("]),
        *(("find_impact", {"show": show}, ["rg", "-nw", renamed.name]) for show in _shows("find_impact")),
        ("find_impact", {"symbol": name}, grep),
        ("read_file", {"path": path}, ["rg", "-n", "", path]),
        ("read_file", {"path": f"{path}:{line}"}, ["rg", "-n", "", path]),
        ("read_file", {"path": path, "symbol": name}, [*grep, "-A30"]),
        ("list_files", {}, ["git", "ls-files"]),
        ("list_files", {"path": "*.md"}, ["rg", "--files", "-g", "*.md"]),
        ("list_files", {"path": path}, ["rg", "-nw", "class|def|func|function|fn", path]),
        ("list_files", {"overview": True}, ["rg", "-c", "import"]),
        ("list_repos", {}, ["git", "status", "--short"]),
        ("list_repos", {"versions": True}, ["git", "for-each-ref"]),
        ("compare_versions", {}, ["git", "diff", "HEAD"]),
        ("compare_versions", {"head": "HEAD"}, ["git", "show"]),
        ("compare_versions", {"base": base, "head": "HEAD"}, ["git", "diff", base, "HEAD"]),
        ("compare_versions", {"base": base, "head": "HEAD", "output": "diff"}, ["git", "diff", base, "HEAD"]),
        ("search_history", {}, log),
        ("search_history", {"query": "fix"}, [*log, "-i", "--grep=fix"]),
        ("search_history", {"path": path}, [*log, "--follow", path]),
        ("search_history", {"text": name}, [*log, "-S", name]),
        ("search_history", {"symbol": name, "path": path}, [*log, f"-L{lines}:{path}"]),
        ("search_history", {"lines": lines.replace(",", "-"), "path": path}, ["git", "blame", f"-L{lines}", path]),
    ]


def _command_line(tool, arguments):
    positional = next(each.positional for each in TOOL_COMMANDS.values() if each.tool == tool)
    named = {f"--{name.replace('_', '-')}": value for name, value in arguments.items() if name not in positional}
    flags = [flag if value is True else f"{flag}={value}" for flag, value in named.items()]
    return [tool, *flags, *(arguments.get(name, "") for name in positional if arguments.keys() & set(positional))]


def _cpu_seconds():
    """Of this process and all below it, whether they have ended or not."""
    total = sum(os.times()[2:4]) + time.process_time()
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += sum(child.cpu_times()[:4])
    return total


def _ratio(ours, theirs):
    return f"{shown(ours)} ({ours / max(theirs, 0.001):.2f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("language")
    parser.add_argument("checkout", type=lambda text: Path(text).resolve())
    parser.add_argument("--only", default="", help="A regex for the commands to time.")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--cpu", action="store_true", help="Take CPU time, in steps of 10 ms, for a busy machine.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="acdc-tools-") as folder:
        _measure(Path(folder).resolve(), options)


def _measure(work, options):
    clone, clock = work / "project", _cpu_seconds if options.cpu else time.perf_counter
    git(work, "clone", "--quiet", "--shared", options.checkout, clone)
    product, cold_product = (
        [*PRODUCT, *cache_flags(work / name, [])[:2], "--standard-libraries=false"] for name in ("warm", "cold")
    )
    function, renamed = _draw_functions(clone, options.language)

    def timed(action):
        started = clock()
        action()
        return clock() - started

    def run(*command):
        result = subprocess.run(command, cwd=clone, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if result.returncode > 2 or "unexpected error" in result.stderr or "Usage:" in result.stderr:
            raise ToolFailedError(result.stderr)

    def warm(*actions):
        """They take turns, so that a busy moment slows all alike."""
        rounds = [[timed(action) for action in actions] for _ in range(options.runs + 1)]
        return map(median, zip(*rounds[1:], strict=True))

    print("| Command | Server, cold | Server | By command | Peer, to which each ratio is |\n|---|--:|--:|--:|--:|")
    first, scan = timed(partial(run, *product, "sync")), timed(partial(run, "git", "grep", "-c", "", "HEAD"))
    print(f"| `sync`, the first | | | {_ratio(first, scan)} | `git grep` of HEAD: {shown(scan)} |", flush=True)
    run(*cold_product, "sync")
    text, end = (clone / renamed.path).read_bytes(), renamed.name_node.end_byte
    (clone / renamed.path).write_bytes(text[:end] + b"Renamed" + text[end:])

    with Client(product, cwd=clone) as client:
        time.sleep(_READ_AHEAD_SECONDS)
        settle(client)
        for tool, arguments, peer in _calls(function, renamed):
            command = _command_line(tool, arguments)
            if not re.search(options.only, " ".join(command)):
                continue
            shutil.rmtree(work / "cold/indexes/.facts", ignore_errors=True)
            with Client(cold_product, cwd=clone) as new_client:
                cold = timed(partial(new_client.call, tool, **arguments))
            call = partial(client.call, tool, **arguments)
            served, by_command, theirs = warm(call, partial(run, *product, *command), partial(run, *peer))
            ours = " | ".join(_ratio(each, theirs) for each in (cold, served, by_command))
            label, peer_name = " ".join(filter(None, command)), " ".join(peer[: 1 + (peer[0] == "git")])
            print(f"| `{label}` | {ours} | `{peer_name}`: {shown(theirs)} |", flush=True)
    for command in ("sync", "doctor", "prune", "instructions"):
        if re.search(options.only, command):
            ours, theirs = warm(partial(run, *product, command), partial(run, "git", "status", "--short"))
            print(f"| `{command}` | | | {_ratio(ours, theirs)} | `git status`: {shown(theirs)} |", flush=True)


if __name__ == "__main__":
    main()
