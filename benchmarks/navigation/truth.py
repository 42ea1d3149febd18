"""What a compiler says of one checkout, as an oracle saves it in JSON.

| Key | Holds |
|---|---|
| `language`, `checkout` | The oracle's name, and the folder that it read |
| `files` | The paths whose calls are all in `calls`. A line of any other file is not judged |
| `definitions` | `path`, `line`, `name`, `kind`, `overrides`; `other_lines` if overloads declare it again |
| `calls` | `path`, `line`, `name`, `targets`. There is no target where the compiler has no answer |

A line is the one where the name stands. A target, and each of `overrides`, is `path:line` in the checkout, or any text
after `foreign:`. A `kind` is `function`, `method`, `constructor` or `class`.
"""

import json
import random
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Site:
    """A name on a line: a definition, or a call."""

    path: str
    line: int
    name: str

    @property
    def at(self):
        return f"{self.path}:{self.line}"


class Truth:
    def __init__(self, file):
        saved = json.loads(Path(file).read_text("utf-8"))
        self.language, self.checkout, self.files = saved["language"], Path(saved["checkout"]), set(saved["files"])
        self._kinds, self._overrides, self._first_line = {}, defaultdict(set), {}
        self._defined, self._lines = defaultdict(set), {}
        for each in saved["definitions"]:
            site = Site(each["path"], each["line"], each["name"])
            self._kinds[site] = each["kind"]
            self._defined[site.at].add(site.name)
            self._first_line |= {f"{site.path}:{line}": site.at for line in each.get("other_lines", ())}
        for each in saved["definitions"]:
            self._overrides[f"{each['path']}:{each['line']}"].update(map(self.canonical, each.get("overrides", ())))
        self.targets = defaultdict(set)
        self._calls_of, self._calls_named = defaultdict(set), defaultdict(set)
        for each in saved["calls"]:
            call = Site(each["path"], each["line"], each["name"])
            targets = {self._meant(call, self.canonical(target)) for target in each["targets"]}
            self.targets[call] |= targets
            self._calls_named[call.name].add(call)
            for target in targets or ["unresolved"]:
                self._calls_of[target].add(call)

    def _meant(self, call, target):
        """In `def run(step): step()`, the call's target is on the line of `run`, and is not `run`."""
        if target not in self._defined or call.name in self._defined[target]:
            return target
        path, _, line = target.rpartition(":")
        is_on_line = re.search(rf"(?<![\w$]){re.escape(call.name)}(?![\w$])", self.text(path, int(line)))
        return f"{target}:{call.name}" if is_on_line else target

    def text(self, path, line):
        if path not in self._lines:
            self._lines[path] = (self.checkout / path).read_text("utf-8", "replace").split("\n")
        return self._lines[path][line - 1]

    def canonical(self, at):
        """All the overloads that make one definition are known by one line."""
        return self._first_line.get(at, at)

    def real_calls(self, definition):
        return {(each.path, each.line) for each in self._calls_of[definition.at]}

    def unjudged_calls(self, definition):
        """Those that the compiler cannot resolve, or ties to a method that this one overrides."""
        excused, waiting = {"unresolved"}, [definition.at]
        while waiting:
            above = self._overrides[waiting.pop()] - excused
            excused |= above
            waiting += above
        named = self._calls_named[definition.name]
        lines = {(each.path, each.line) for target in excused for each in named & self._calls_of[target]}
        return lines - self.real_calls(definition)

    def drawn_definitions(self, count):
        """Functions and methods that are called, and whose name also means something else."""
        callables = [each for each, kind in self._kinds.items() if kind in ("function", "method")]
        namesakes = Counter(each.name for each in callables)
        namesakes.update({call.name for call, targets in self.targets.items() if any(map(_is_foreign, targets))})
        shared = [each for each in callables if namesakes[each.name] > 1 and self._calls_of[each.at]]
        return _drawn(shared, count)

    def methods_named(self, names, count):
        """Methods that have one of these names, or "all", whether or not anything calls them."""
        methods = [each for each, kind in self._kinds.items() if kind == "method"]
        return _drawn([each for each in methods if each.name in names or names == ["all"]], count)

    def drawn_calls(self, count):
        """Calls of a definition in the checkout."""
        return _drawn(
            [call for call, targets in self.targets.items() if targets and targets <= self._defined.keys()], count
        )


def _is_foreign(target):
    return target.startswith("foreign:")


def _drawn(sites, count):
    sites = sorted(sites, key=lambda each: (each.path, each.line, each.name))
    random.Random(1).shuffle(sites)
    return sites[:count]
