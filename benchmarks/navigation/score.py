"""How far `acdc-mcp symbol --json` agrees with a truth. Lines are compared, and summed over all that is drawn."""

import gc
import io
import json
import subprocess
from collections import Counter
from contextlib import redirect_stdout
from unittest.mock import patch

from acdc_mcp.budget import Budget
from acdc_mcp.cli import _cli
from acdc_mcp.errors import UsageError
from benchmarks.client import PRODUCT

COLUMNS = {
    "Certain calls that are real": ("certain and real", "certain"),
    "Real calls that are certain": ("certain and real", "real"),
    "Real calls that are listed": ("listed and real", "real"),
    "Listed calls that are real": ("listed and real", "listed"),
    "Certain definitions that agree": ("agreed", "answered"),
    "Definitions that are certain": ("answered", "asked"),
}
_MISSES_SHOWN = 3


class Score:
    def __init__(self, truth, flags, shows_misses):
        self.truth, self.flags, self.shows_misses = truth, flags, shows_misses
        self.counts = Counter()
        subprocess.run([*PRODUCT, "sync", *flags], capture_output=True)  # the other commands do not wait for packages

    def callers(self, definition, is_strict=False):
        """If strict, a call through an interface counts as a wrong one, since its receiver may be of any type."""
        unjudged = set() if is_strict else self.truth.unjudged_calls(definition)
        shown = {
            (path, line): is_certain
            for path, line, is_certain in self._ask(definition, "callers")
            if path in self.truth.files and (path, line) not in unjudged
        }
        real, listed = self.truth.real_calls(definition), set(shown)
        certain = {each for each in shown if shown[each]}
        self.counts.update({"real": len(real), "listed": len(listed), "certain": len(certain)})
        self.counts.update({"certain and real": len(certain & real), "listed and real": len(listed & real)})
        self._show("WRONG", definition, certain - real)
        self._show("MISSED", definition, real - listed)
        self._show("UNSURE", definition, (real & listed) - certain)
        self._show("NOISE", definition, listed - real - certain)

    def definition(self, call):
        lines = self._ask(call, "definitions")
        certain = {self.truth.canonical(f"{path}:{line}") for path, line, is_certain in lines if is_certain}
        agrees = bool(certain & self.truth.targets[call])
        self.counts.update({"asked": 1, "answered": bool(certain), "agreed": agrees})
        if not agrees and self.shows_misses:
            label = f"GOTO-WRONG {sorted(certain)} for" if certain else "GOTO-UNSURE"
            print(f"  {label} {call.name} {sorted(self.truth.targets[call])} | {self._quoted(call.path, call.line)}")

    def cells(self):
        shares = ((self.counts[part], self.counts[whole]) for part, whole in COLUMNS.values())
        return [f"{part / max(whole, 1):.3f} of {whole}" for part, whole in shares]

    def _ask(self, site, show):
        """(path, line, is certain) for each matching line of every page."""
        offset = 0
        while offset is not None:
            arguments = ["--name", site.name, "--at", site.at, "--show", show, "--limit=100", f"--offset={offset}"]
            try:
                reply = self._reply(arguments)
            except UsageError as error:
                print(f"  REFUSED {site.name} at {site.at}: {error}")
                return
            for hit in reply["hits"]:
                prefix = f"{hit['repo']}/" if hit["repo"].startswith("pkg:") else ""
                matching = (each for each in hit["lines"] if each["match"] and "kind" not in each)
                yield from ((prefix + hit["path"], each["number"], each.get("certain", False)) for each in matching)
            offset = reply["next_offset"]

    def _reply(self, arguments):
        """The command runs here, to save its start, and has no time limit, so that a busy machine changes no score."""
        output = io.TextIOWrapper(printed := io.BytesIO(), "utf-8", write_through=True)
        with redirect_stdout(output), patch.object(Budget, "is_spent", lambda budget: False):
            _cli.main(["symbol", *arguments, "--json", *self.flags], standalone_mode=False)
        gc.unfreeze()  # a command expects to exit, and would keep its indexes mapped
        gc.collect()
        return json.loads(printed.getvalue())

    def _show(self, label, definition, lines):
        for path, line in sorted(lines)[:_MISSES_SHOWN] if self.shows_misses else ():
            print(f"  {label} ({len(lines)}) {definition.name} {definition.at} | {self._quoted(path, line)}")

    def _quoted(self, path, line):
        return f"{path}:{line}: {self.truth.text(path, line).strip()[:110]}"
