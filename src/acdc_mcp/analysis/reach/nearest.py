"""The tests to run first: those that the change reaches most strongly, or that names, words and history tie to it."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from acdc_mcp.analysis.changes.change_set import ChangeSet, module_word
from acdc_mcp.analysis.checks.lines import BrokenLine
from acdc_mcp.analysis.companions.file_names import subject_of
from acdc_mcp.analysis.companions.history import commits_before
from acdc_mcp.analysis.leftovers.spellings import folded
from acdc_mcp.analysis.reach.flow import Arrival, Flow, Way
from acdc_mcp.analysis.reach.graph import Graph
from acdc_mcp.analysis.reach.naming import is_compound, stem_of
from acdc_mcp.analysis.reach.parts import Part
from acdc_mcp.facts.model import NONE
from acdc_mcp.index import analysis
from acdc_mcp.semantics.project import File

_MOST = 30
_MOST_OUTSIDE = 5
_STRONG = 0.05
_MOST_WORDS = 150
_MOST_FILES = 40
_SCALE = 20
_WEIGHTS = {"flow": 1.0, "namesake": 0.6, "words": 0.5, "new words": 0.7, "names": 0.8, "folder": 0.3, "history": 0.5}
"""`python -m benchmarks.impact commits` and `tests` measure the order that they give."""
_BY_NAME, _BY_HINT = 2, 6
"""The distances of a test file that is only named after a changed file, and of one to which no chain is known."""


class TestToRun(NamedTuple):
    repo: str
    path: str
    names: list[str]
    distance: int
    chain: list[str]
    """The names from what the test uses down to the changed definition."""


class Nearest:
    def __init__(self, changes: ChangeSet, graph: Graph, starts: Mapping[Part, str], flow: Flow) -> None:
        self._changes, self._graph, self._starts = changes, graph, starts
        self._tests = graph.suites.tests_in(changes.source)
        files = [file for old, new in changes.files if (file := new or old)]
        self._edited = {each for each in files if each in self._tests and (changes.pair or not starts)}
        self._files = [each for each in files if each not in self._edited][:_MOST_FILES]
        self.signals: dict[File, Counter[str]] = defaultdict(Counter)
        self.arrivals = flow.arrivals(starts)

    def best(self, whole_set: Collection[File], breaks: Iterable[BrokenLine]) -> list[tuple[File, TestToRun]]:
        """A test outside the whole set is among them only if it has a good reason and ranks high."""
        self._add_breaks(breaks)
        for file, arrival in self.arrivals.items():
            self._add("flow", [file], arrival.strength)
        self._add_namesakes()
        self._add_words()
        self._add_history()
        inside = {*self._edited, *(each for each in self.signals if each in whole_set)}
        others = {it for it, signals in self.signals.items() if signals["namesake"] or signals["new names"]}
        others |= {each for each, arrival in self.arrivals.items() if arrival.strength >= _STRONG}
        self._add_paths(inside | others)
        order = sorted(inside | others, key=lambda it: (it not in self._edited, -self._score(it), it.path, it.source))
        kept = [each for rank, each in enumerate(order) if each in inside or rank < _MOST_OUTSIDE]
        return [(each, self._row(each)) for each in kept[:_MOST]]

    def _score(self, file: File) -> float:
        return sum(weight * math.log1p(_SCALE * self.signals[file][name]) for name, weight in _WEIGHTS.items())

    def _add(self, signal: str, files: Iterable[File], value: float) -> None:
        for file in files:
            self.signals[file][signal] += value  # type: ignore[assignment]

    def _row(self, file: File) -> TestToRun:
        ways = sorted(self.arrivals.get(file, Arrival()).ways.items(), key=lambda it: (it[1].distance, it[0]))
        places = [part.binding.at for part in self._starts if part.file is file and part.number != NONE]
        places += [at for at, _ in ways if at > 0][:_MOST]
        names = dict.fromkeys(filter(None, (self._graph.suites.test_at(file, each) for each in places)))
        distances = [way.distance for _, way in ways[:1]] or [_BY_HINT]
        distances += [0] if file in self._edited else [_BY_NAME] if self.signals[file]["namesake"] else []
        chain = list(ways[0][1].chain) if ways else []
        return TestToRun(str(file.source), file.path, list(names), min(distances), chain)

    def _add_breaks(self, breaks: Iterable[BrokenLine]) -> None:
        """A test that breaks uses the change directly, even where the flow has no way to it, as from a lost route."""
        by_path = {(str(each.source), each.path): each for each in self._tests}
        for each in breaks:
            if each.is_certain and (test := by_path.get((each.repo, each.path))):
                arrival = self.arrivals.setdefault(test, Arrival())
                arrival.strength = max(arrival.strength, 1)
                arrival.ways[test.span_of_line(each.line)[1] - 1] = Way(1, (each.name,))

    def _add_namesakes(self) -> None:
        """Of the test files that are named after a changed file, those whose folders are most like its own count."""
        by_subject = defaultdict(list)
        for test in self._tests:
            by_subject[subject_of(stem_of(test.name))].append(test)
        for changed in (each for each in self._files if each.traits.kind == "code"):
            folders, likeness = set(changed.folder.split("/")), {}
            subjects = {folded(module_word(changed)), subject_of(stem_of(changed.name))}
            for subject, test in ((each, test) for each in subjects for test in by_subject[each]):
                if test.family == changed.family and (test.folder == changed.folder or subject != "index"):
                    own = set(test.folder.split("/"))
                    likeness[test] = (len(own & folders), -len(own - folders))
            best = max(likeness.values(), default=None)
            self._add("namesake", (each for each in likeness if likeness[each] == best), 1 / len(self._files) ** 0.5)

    def _add_words(self) -> None:
        """A word of the changed lines tells the more, the fewer tests hold it, and most if the change brought it."""
        changes, words, new_words = self._changes, set[bytes](), set[bytes]()
        if not changes.pair:
            return
        for old, new in changes.files[:_MOST_FILES]:
            if new and new not in self._edited and new.traits.kind != "prose":
                spans = ((new.span_of_line(it[0])[0], new.span_of_line(it[-1])[1]) for it in changes.lines(new).edited)
                edited = {word for start, end in spans for word in analysis.words(new.text[start:end])}
                words |= edited
                new_words |= edited.difference(analysis.words(old.text if old else b""))
        by_doc = {each.doc: each for each in self._tests}
        for word in sorted(words, key=lambda it: (it not in new_words, -len(it), it))[:_MOST_WORDS]:
            text = word.decode(errors="replace")
            docs = self._graph.project.matches(text).docs
            if len(word) > 2 and (tests := [by_doc[each] for each in docs.tolist() if each in by_doc]):
                self._add("new words" if word in new_words else "words", tests, 1 / len(tests) / len(docs) ** 0.5)
                if word in new_words and is_compound(text) and len(docs) <= len(tests) + len(self._files):
                    self._add("new names", tests, 1)

    def _add_history(self) -> None:
        """A commit ties a changed file to its tests, the more so the later it is and the fewer they are."""
        paths, ages = [old.path for old, _ in self._changes.files[:_MOST_FILES] if old], Counter[str]()
        by_path = {each.path: each for each in self._tests}
        for edited in commits_before(self._changes, paths, min(30 * len(paths), 300)):
            tests = [by_path[each] for each in edited if each in by_path]
            for path in edited.intersection(paths).difference(by_path):
                ages[path] += 1
                self._add("history", tests, 1 / (3 + ages[path]) / max(len(tests), 1) / len(paths) ** 0.5)

    def _add_paths(self, tests: Collection[File]) -> None:
        """Weighs the words that a test's path shares with the changed files and definitions, and how near it lies."""
        wanted = {word for each in self._starts.values() for word in _path_words(each)}
        wanted |= {word for each in self._files for word in _path_words(each.path)}
        words = {each: _path_words(each.path) for each in self._tests}
        counts = Counter(word for each in words.values() for word in each)
        folders = {_without_test_folders(each.folder) for each in self._files}
        for test in (each for each in tests if each in words):
            self._add("names", [test], sum(1 / counts[each] for each in words[test] & wanted) / len(words[test]))
            self._add("folder", [test], _without_test_folders(test.folder) in folders)


def _path_words(path: str) -> set[str]:
    return {each.lower().removesuffix("s") for each in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W_A-Z]+", path)}


def _without_test_folders(folder: str) -> str:
    return re.sub(r"(?:^|/)(?:src|lib|app|main|tests?|specs?|__tests__)(?=/|$)", "", folder).strip("/")
