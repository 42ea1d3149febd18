"""From a log line to the code that printed it. It needs no labels.

Format strings are drawn with a fixed seed from the source files of the checkouts, filled with values, given a prefix,
and searched with no filter over all checkouts together. The first hit is right if it shows the line that the string
was drawn from, or a line with the very same string.
"""

import argparse
import random
import re
import tempfile
import time
from pathlib import Path
from statistics import mean, median

from acdc_mcp.index.roles import roles_of
from benchmarks import queries
from benchmarks.cache import Cache
from benchmarks.upstreams import regular_files

_SOURCE = re.compile(r"\.(?:c|cc|cpp|cs|ex|go|java|js|kt|php|py|rb|rs|swift|ts)$")
_EMITS = re.compile(r"(?i)err|warn|log|print|raise|throw|panic|fatal|exception|info|debug|dbg|bail|expect\(")
_STRING = re.compile(r""""((?:[^"\\]|\\.){20,200})"|'((?:[^'\\]|\\.){20,200})'|`([^`]{20,200})`""")
_VALUE = re.compile(r"%[-#0 +]?\d*(?:\.[\d*]+)?(?:ll?|z|h)?[a-zA-Z]|[$#]?\{[^{}]*\}|\\\([^()]*\)|\$\w+")
_WORDS = ("db.example", "/var/lib/app/data.bin", "user_42", "timeout", "eth0", "17", "4096", "0x7f3a", "main", "None")
_PREFIXES = (
    "",
    "2031-03-04T10:22:41Z ERROR [worker-3] request failed: ",
    "[  812.443121] ",
    "Mar  4 10:22:41 web-2 app[2291]: ",
    "E0304 10:22:41.118204 1 server.go:212] ",
    "Error: ",
    'level=error ts=2031-03-04T10:22:41Z msg="',
)


def draw(checkout, count, chance):
    """(path, line, string, message) for each."""
    paths = [path for _, _, size, path in regular_files(checkout) if _SOURCE.search(path) and size < 512 << 10]
    found = []
    for path in chance.sample(paths, min(len(paths), 3000)):
        text = (checkout / path).read_text("utf-8", "replace")
        for number, line in enumerate(text.split("\n") if not roles_of(path, text.encode()) else (), 1):
            string = _STRING.search(line)
            if string and _EMITS.search(line[: string.start()]) and not re.match(r"\s*(?://|#|/?\*)", line):
                body = string[string.lastindex]
                if len(re.findall(r"\b[A-Za-z]{2,}\b", _VALUE.sub(" ", body))) >= 4 and " " in body:
                    found.append((path, number, body))
    return [(*each, _filled(each[2], chance)) for each in chance.sample(found, min(count, len(found)))]


def _filled(string, chance):
    text = _VALUE.sub(lambda _: chance.choice(_WORDS), string)
    text = re.sub(r"\\(.)", r"\1", re.sub(r"\\[nrt]", " ", text)).strip()
    prefix = chance.choice(_PREFIXES)
    return prefix + text + '"' * prefix.endswith('"')


def is_shown(reply, path, number, string):
    first = reply.partition("\n## ")[2].partition("\n## ")[0]
    is_the_line = first.partition("\n")[0].endswith(f": {path}") and re.search(rf"^{number}[:-] ", first, re.MULTILINE)
    return bool(is_the_line) or any(string in line for line in re.findall(r"^\d+: .*", first, re.MULTILINE))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", metavar="CHECKOUT", type=Path, nargs="+")
    parser.add_argument("--each", type=int, default=40, help="messages from each checkout")
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--work", type=Path, help="keep the indexes here, for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        cache = Cache(options.work or Path(scratch), [each.resolve() for each in options.checkouts])
        cache.sync()
        with cache.serve() as client:

            def timed(query):
                started = time.perf_counter()
                return client.call("search_code", query=query), time.perf_counter() - started

            paths = [path for _, _, size, path in regular_files(options.checkouts[0]) if size < 512 << 10]
            plain = queries.everyday(options.checkouts[0], paths).ranked
            ranked = median([timed(each)[1] for each in plain * 2][len(plain) :])
            outcomes, times = [], []
            for checkout in options.checkouts:
                right = []
                for *place, message in draw(checkout, options.each, random.Random(1)):
                    reply, seconds = timed(message)
                    times.append(seconds)
                    right.append(is_shown(reply, *place))
                    if options.misses and not right[-1]:
                        found = re.findall(r"(?m)^(?:##|[0-9]+:) .*", reply)[:2]
                        print(f"  {message}\n    wanted {place}\n    found {found}")
                print(f"{checkout.name}: {sum(right)} of {len(right)}")
                outcomes += right
    print(f"First hit shows the line: {mean(outcomes):.3f} of {len(outcomes)}")
    print(f"Median {median(times) * 1000:.1f} ms, {median(times) / ranked:.2f} times a ranked search's")


if __name__ == "__main__":
    main()
