"""Holds `find_symbol` to `git grep -w` on checkouts, and compares the size of its callers with that of `rg -n`.

The names are a seeded sample of what each checkout declares. `git grep -n` prints the same bytes as `rg -n` in a pipe.
"""

import argparse
import math
import random
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from statistics import median

from acdc_mcp.budget import Budget
from acdc_mcp.library.catalog import open_library
from acdc_mcp.library.request import Request
from acdc_mcp.settings import load_settings
from acdc_mcp.sync.repository_list import RepositoryList
from acdc_mcp.tools import TOOLS

LONGEST_LINE = 240
"""A minified line counts for no more than this, or one of them would outweigh all the rest."""
DECLARED = re.compile(r"(?:def|func(?: \(.*?\))?|function|class|(?:public|private) [\w<>]+) (\w{3,})")


def git_grep(checkout, *arguments):
    output = subprocess.run(["git", "grep", "-Iz", *arguments], cwd=checkout, capture_output=True).stdout
    return [line.split("\0", 2) for line in output.decode(errors="replace").split("\n")[:-1]]


def library_of(checkout, work, reply_size):
    """A context manager for a library that holds the checkout alone."""
    flags = {"workspace": str(checkout), "max_reply_size": str(reply_size), "standard_libraries": "false"}
    settings = load_settings(flags, {"XDG_CACHE_HOME": str(work), "HOME": str(work)})
    return open_library(settings, RepositoryList.configured(settings))


def ask(library, **arguments):
    return TOOLS["find_symbol"].check(arguments).answer(Request(library, Budget(120), math.inf))


def lost_lines(library, checkout, name):
    """How many lines git finds in the files within the size limit, and those that no reply shows."""
    shown = set()
    for show in ("definitions", "references", "mentions"):
        offset = 0
        while offset is not None:
            data = ask(library, name=name, show=show, limit=100, offset=offset).data()
            shown |= {(hit["path"], line["number"]) for hit in data["hits"] for line in hit["lines"] if line["match"]}
            offset = data["next_offset"]
    found = {(path, int(number)) for path, number, _ in git_grep(checkout, "-wn", name)}
    found = {each for each in found if (checkout / each[0]).stat().st_size <= library.settings.max_file_size}
    return len(found), found - shown


def sizes(library, checkout, name):
    """The bytes of a whole reply with callers, of its hits alone, and of the same lines from `rg -n`."""
    reply, theirs = ask(library, name=name, show="callers"), 0
    for hit in reply.data()["hits"]:
        lines = (checkout / hit["path"]).read_bytes().split(b"\n")
        for number in (each["number"] for each in hit["lines"]):
            theirs += len(f"{hit['path']}:{number}:\n") + min(len(lines[number - 1]), LONGEST_LINE)
    text = reply.text()
    return Counter(reply=len(text.encode()), hits=len(text.partition("\n\n")[2].encode()), rg=theirs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", type=Path, nargs="+")
    parser.add_argument("--names", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--work", type=Path, help="keep the indexes here, for the next run")
    options = parser.parse_args()
    print("| Project | Lines | Lost | Lists | Hits to rg | Replies to rg | Median reply to rg |")
    with tempfile.TemporaryDirectory() as scratch:
        for checkout in (each.resolve() for each in options.checkouts):
            sources = git_grep(checkout, "-nE", "def |func|class |public |private ", "--", ":!*.min.js", ":!*.md")
            declared = sorted({name for _, _, line in sources for name in DECLARED.findall(line[:200])})
            names = random.Random(options.seed).sample(
                [it for it in declared if "test" not in it.lower()], options.names
            )
            with library_of(checkout, options.work or scratch, 1_000_000) as library:
                coverage = {name: lost_lines(library, checkout, name) for name in names}
            with library_of(checkout, options.work or scratch, 10_000) as library:
                lists = [each for each in (sizes(library, checkout, name) for name in names) if each["rg"]]
            total, lost = sum(lists, Counter()), [(name, it) for name, (_, its) in coverage.items() for it in its]
            counts = (sum(count for count, _ in coverage.values()), len(lost), len(lists))
            ratios = (total["hits"] / total["rg"], total["reply"] / total["rg"])
            ratios += (median(each["reply"] / each["rg"] for each in lists),)
            print("", checkout.name, *counts, *(f"{each:.2f}" for each in ratios), "", sep=" | ", flush=True)
            for name, (path, line) in lost[:10]:
                print(f"  lost: {name} at {path}:{line}")


if __name__ == "__main__":
    main()
