"""`find_symbol` against language servers that resolve types: Pyright, gopls and the TypeScript compiler's.

    python -m benchmarks.navigation python=werkzeug go=gin typescript=zod [--misses] [--release COMMAND]

It draws definitions with a fixed seed from the files that are no tests. A true call is a reference that the server
reports and that has a call's form. Lines are compared, and summed over all definitions of a kind.
"""

import argparse
import random
import re
import tempfile
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import median

from acdc_mcp.index.roles import roles_of
from benchmarks.cache import Cache
from benchmarks.client import Client
from benchmarks.language_servers import SERVERS, LanguageServer
from benchmarks.upstreams import regular_files

SAMPLE = 120
CLASS, METHOD, FIELD, ENUM, INTERFACE, FUNCTION, VARIABLE, CONSTANT, MEMBER, STRUCT = (
    5,
    6,
    8,
    10,
    11,
    12,
    13,
    14,
    22,
    23,
)
TYPES = (CLASS, ENUM, INTERFACE, STRUCT)
_CALLED = re.compile(r"(?:<.*>|\[[^]]*\])?(?:\?\.|!)?[({`]")


@dataclass(frozen=True)
class Symbol:
    path: str
    line: int
    column: int
    kind: int
    owner: str
    name: str

    @property
    def qualified(self):
        """With its whole path, so that it has no namesake."""
        return ".".join(filter(None, [*self.path.rpartition(".")[0].split("/"), self.owner, self.name]))


def shown_lines(client, **arguments):
    lines = []
    for reply in client.pages("find_symbol", limit=100, **arguments):
        for hit in reply.split("\n## ")[1:]:
            path = hit.partition("\n")[0].partition(": ")[2]
            lines += [(path, int(number)) for number in re.findall(r"^(\d+): ", hit, re.MULTILINE)]
    return lines


class Comparison:
    def __init__(self, server, client, shows_misses):
        self.server, self.client, self.shows_misses = server, client, shows_misses
        self.counts = Counter()
        self.lines = cache(lambda path: (server.checkout / path).read_text("utf-8", "replace").split("\n"))
        files = regular_files(server.checkout)
        self.paths = {
            path for _, _, size, path in files if path.endswith(SERVERS[server.language][1]) and size < 512 << 10
        }
        self.paths = {path for path in self.paths if b"//go:build" not in self._start(path)}  # gopls sees one build
        self.symbols = [each for path in sorted(self.paths) for each in self._symbols_in(path)]
        self.declared = {(each.path, each.line, each.column + len(each.name)) for each in self.symbols}

    def _symbols_in(self, path):
        for symbol, around in self.server.symbols(path):
            start = symbol["selectionRange"]["start"]
            named = re.fullmatch(r"(?:\(\*?(\w+)(?:\[.*\])?\)\.)?([\w$]+)", symbol["name"])
            is_plain = named and self.lines(path)[start["line"]].startswith(named[2], start["character"])
            if is_plain and all(each["kind"] in TYPES for each in around) and len(around) < 2:
                owner = named[1] or "".join(each["name"] for each in around)
                yield Symbol(path, start["line"] + 1, start["character"], symbol["kind"], owner, named[2])

    def sample(self, is_wanted):
        own = [each for each in self.symbols if is_wanted(each) and not roles_of(each.path, self._start(each.path))]
        own = list(
            {each.qualified: each for each in own if not each.name.startswith("__") and each.name != "_"}.values()
        )
        return random.Random(1).sample(own, min(SAMPLE, len(own)))

    def _start(self, path):
        return "\n".join(self.lines(path)[:10]).encode()

    def truth(self, question, symbol):
        places = self.server.places(question, symbol.path, {"line": symbol.line - 1, "character": symbol.column})
        return {each for each in places if each[0] in self.paths and not roles_of(each[0], self._start(each[0])) & 16}

    def _is_call(self, path, line, column):
        text = self.lines(path)[line - 1]
        is_declaration = (path, line, column) in self.declared or re.search(
            r"(?:def|function|class) \w+$", text[:column]
        )
        is_decorator = re.fullmatch(r"\s*@[\w.]+", text) and column == len(text)
        is_element_type = re.search(r"\]\*?[\w.]+$", text[:column]) and text[column:].startswith("{")
        return not (is_declaration or is_element_type) and (_CALLED.match(text, column) or is_decorator)

    def score(self, kind, symbol, truth, shown):
        shown = [each for each in shown if each[0] in self.paths]
        self.counts[kind, "true"] += len(truth)
        self.counts[kind, "shown"] += len(shown)
        self.counts[kind, "right"] += len(truth.intersection(shown))
        self.counts[kind, "first"] += len(shown[:10])
        self.counts[kind, "right of first"] += len(truth.intersection(shown[:10]))
        wrong = [("missed", sorted(truth.difference(shown))), ("extra", [it for it in shown[:10] if it not in truth])]
        for label, places in wrong if self.shows_misses else ():
            for path, line in places[:2]:
                text = self.lines(path)[line - 1].strip()[:90]
                print(f"  {kind} {label} ({len(places)}) {symbol.owner}.{symbol.name} {path}:{line}: {text}")

    def callers(self, kind, symbols):
        for symbol in symbols:
            if truth := {each[:2] for each in self.truth("references", symbol) if self._is_call(*each)}:
                self.score(kind, symbol, truth, shown_lines(self.client, name=symbol.qualified, show="callers"))

    def implementations(self):
        for symbol in self.sample(lambda each: each.kind == INTERFACE or (each.kind == CLASS and not each.owner)):
            if self.server.language == "go":
                truth = {each[:2] for each in self.truth("implementation", symbol) if each in self.declared}
                truth = {each for each in truth if " interface" not in self.lines(each[0])[each[1] - 1]}
                truth = truth if symbol.kind == INTERFACE and len(truth) < 500 else set()
            else:
                truth = self._subtypes(symbol, set())
            if truth:
                shown = shown_lines(self.client, name=symbol.qualified, show="implementations")
                self.score("implementations", symbol, truth, shown)

    def _subtypes(self, symbol, found):
        """By the references that stand directly in the head of a class or an interface."""
        for path, line, column in self.truth("references", symbol):
            before = re.sub(r"<[^<>]*>|\[[^][]*\]", "", re.sub(r"<[^<>]*>", "", self.lines(path)[line - 1][:column]))
            head = re.search(r"\b(?:class|interface) ([\w$]+)(?:\(| extends | implements )[^<\[=(]*$", before)
            if head and (path, line) not in found:
                found.add((path, line))
                column = self.lines(path)[line - 1].index(f" {head[1]}") + 1
                self._subtypes(Symbol(path, line, column, CLASS, "", head[1]), found)
        return found

    def definitions(self):
        kinds = (*TYPES, METHOD, FUNCTION, CONSTANT, MEMBER, VARIABLE)
        for symbol in self.sample(lambda each: each.kind in kinds) + self.sample(
            lambda it: it.kind in (CONSTANT, MEMBER)
        ):
            shown = shown_lines(self.client, name=symbol.name, show="definitions")
            truth = {(symbol.path, symbol.line)}
            self.score("definitions", symbol, truth, list(truth.intersection(shown)))

    def ratio(self, kind, part, whole):
        return f"{self.counts[kind, part] / max(self.counts[kind, whole], 1):.3f} of {self.counts[kind, whole]}"


def reply_sizes(comparison, folder, command):
    """Of the default reply, here and from another build of the product."""
    names = [each.name for each in comparison.sample(lambda each: each.kind in (*TYPES, METHOD, FUNCTION))]
    with Client([command, *Cache(folder, [comparison.server.checkout]).flags]) as other:
        ours, theirs = (
            median(len(each.call("find_symbol", name=name).encode()) for name in names)
            for each in (comparison.client, other)
        )
    return f"{ours:.0f} against {theirs:.0f} bytes"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", metavar="LANGUAGE=CHECKOUT", nargs="+")
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--release", metavar="COMMAND", help="another build, to compare the default reply's size with")
    options = parser.parse_args()
    print("| Repository | Top-level recall | Precision | Method recall | First ten | Implementations | Definitions |")
    for language, _, folder in (each.partition("=") for each in options.checkouts):
        checkout = Path(folder).resolve()
        with tempfile.TemporaryDirectory() as work, LanguageServer(language, checkout) as server:
            cache_ = Cache(Path(work, "ours"), [checkout])
            cache_.sync()
            with cache_.serve("env", "ACDC_MCP_MAX_REPLY_SIZE=10MB") as client:
                run = Comparison(server, client, options.misses)
                run.callers("top", run.sample(lambda each: each.kind in (FUNCTION, CLASS, STRUCT) and not each.owner))
                run.callers("method", run.sample(lambda each: each.kind == METHOD and each.owner))
                run.implementations()
                run.definitions()
                cells = [run.ratio("top", "right", "true"), run.ratio("top", "right", "shown")]
                cells += [run.ratio("method", "right", "true"), run.ratio("method", "right of first", "first")]
                cells += [run.ratio(kind, "right", "true") for kind in ("implementations", "definitions")]
                cells += [reply_sizes(run, Path(work, "theirs"), options.release)] if options.release else []
                print(f"| {checkout.name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
