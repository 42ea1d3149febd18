"""The tests to run after a change, nearest first."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache

from acdc_mcp.analysis.changes.change_set import Changed, ChangeSet, module_word
from acdc_mcp.facts.model import NONE, Kind, Op, Use
from acdc_mcp.index.roles import Role
from acdc_mcp.languages import family_of
from acdc_mcp.names import Name
from acdc_mcp.navigation.subject import full_name
from acdc_mcp.navigation.uses import Mention
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import Module, Symbol

_TEST_WORD = re.compile(r"^[Tt]ests?[_-]?|[._-](?:tests?|spec|e2e)$|(?:Tests?|IT|Spec)$")
_TEST_FUNCTION = re.compile(r"test|Test|Benchmark|Example|Fuzz")
_TEST_MARK = re.compile(rb"@\w*Test\b|\[(?:Test|Fact|Theory)|#\[(?:\w+::)?(?:rs)?test\b")
_LONGEST_MARKS = 500
_TITLED = re.compile(rb"""\b(?:it|test|specify)(?:\.\w+)*[ (]\s*(["'`])(.+?)\1""")
_BY_NAME, _BY_IMPORT = 2, 3
"""The distances of a test file that is only named after a changed file, and of one that only imports it."""
_FEW_IMPORTERS = 5
"""An import that more test files have tells little, and counts as twice as far."""


@dataclass
class TestFile:
    file: File
    distance: int
    """0 for one that changed itself."""
    names: dict[str, int] = field(default_factory=dict)
    """Its tests that are known to reach the change, each with its distance."""
    weight: float = 0
    """Grows with each way in which it reaches the change, and most with the near ones."""
    is_namesake: bool = False


class Tests:
    def __init__(self, changes: ChangeSet) -> None:
        self._changes = changes
        self._found: dict[File, TestFile] = {}
        self._distances: dict[Changed, dict[File, int]] = {}
        self._by_subject = cache(self._paths_by_subject)

    def note(self, file: File, name: str, distance: int, origin: Changed | None = None) -> None:
        """`name` is empty where the test is not known. A helper's file is passed over."""
        now = self._changes.after.project.file(file.source, file.path)
        if now is None or not (name or _is_test_file(now)):
            return
        test = self._found.setdefault(now, TestFile(now, distance))
        test.distance = min(test.distance, distance)
        test.weight += 4.0**-distance
        if name:
            test.names[name] = min(distance, test.names.get(name, distance))
        if origin:
            self._distances.setdefault(origin, {}).setdefault(now, distance)

    def distances_from(self, origin: Changed) -> Collection[int]:
        """One for each test file that is known to reach it."""
        return self._distances.get(origin, {}).values()

    def nearest_first(self) -> list[TestFile]:
        for changed in self._changes.changed:
            for symbol in changed.new.symbols[:1] if changed.new else ():
                if name := _test_name(symbol):
                    self.note(symbol.file, name, 0)
        for old, new in self._changes.files:
            if new and _is_test_file(new):
                self.note(new, "", 0)
            elif (file := new or old) and not self._changes.is_late():
                self._add_namesakes(file)
                self._add_importers(file)
        return sorted(self._found.values(), key=lambda it: (it.distance, not it.is_namesake, -it.weight, it.file.path))

    def _paths_by_subject(self, source: Name) -> dict[str, list[str]]:
        """`tests/test_price_list.py` is under "pricelist"."""
        found: dict[str, list[str]] = {}
        for path in self._changes.after.project.paths(source):
            found.setdefault(_fold(_TEST_WORD.sub("", _stem(path))), []).append(path)
        return found

    def _add_namesakes(self, changed: File) -> None:
        """Of the test files that are named after it, those whose folders are most like its own."""
        project, folders, likeness = self._changes.after.project, set(changed.folder.split("/")), {}
        by_subject = self._by_subject(changed.source)
        for path in (*by_subject.get(_fold(module_word(changed)), ()), *by_subject.get(_stem(changed.path), ())):
            file = project.file(changed.source, path)
            if not (file and file.language in family_of(changed.language) and _is_test_file(file)):
                continue
            if file.folder == changed.folder or not file.name.startswith("index."):
                own = set(file.folder.split("/"))
                likeness[file] = (len(own & folders), -len(own - folders))
        for file in (each for each in likeness if likeness[each] == max(likeness.values())):
            self.note(file, "", _BY_NAME)
            self._found[file].is_namesake = True

    def _add_importers(self, changed: File) -> None:
        project, importers = self._changes.after.project, []
        for file in project.holding(module_word(changed)) if changed.has_facts else ():
            is_wanted = is_test_code(file) and file.language in family_of(changed.language) and file.has_facts
            if is_wanted and project.is_in(project.everything.own, file) and not self._changes.is_late():
                numbers = (at for at, it in enumerate(file.facts.exprs) if it.op is Op.MODULE or it.use is Use.IMPORT)
                values = (it for each in numbers for it in self._changes.after(file).types.of(file, each))
                if any(isinstance(each, Module) and changed in each.files for each in values):
                    importers.append(file)
        for file in importers:
            self.note(file, "", _BY_IMPORT if len(importers) <= _FEW_IMPORTERS else 2 * _BY_IMPORT)

    def note_spelling(self, name: str, distance: int, origin: Changed) -> None:
        """The tests that hold a name in a string, as they do for a command or a route, which no code calls."""
        project, words = self._changes.after.project, name.strip("_").split("_")
        spelled = re.compile(rb"""["'`/]%s["'`/? ]""" % b"[-_]".join(re.escape(each.encode()) for each in words))
        for file in filter(is_test_code, project.holding(max(words, key=len))):
            for _ in spelled.findall(file.text) if project.is_in(project.everything.own, file) else ():
                self.note(file, "", distance, origin)


def _stem(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0]


def _fold(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")


def is_test_code(file: File) -> bool:
    return bool(file.roles & Role.TEST)


def _is_test_file(file: File) -> bool:
    """A file that a runner would run, and not a helper or data beside such files."""
    if not is_test_code(file) or not file.traits.is_code:
        return False
    if _TEST_WORD.search(_stem(file.path)) or "/__tests__/" in f"/{file.path}":
        return True
    return bool((_TITLED if file.traits.family == "ecmascript" else _TEST_MARK).search(file.text))


def test_around(mention: Mention) -> str:
    """The name or title of the test in which a use stands, if it stands in one."""
    if mention.reference == NONE:
        return ""
    facts = mention.file.facts
    around = reversed(facts.bindings_around(facts.exprs[mention.reference].scope))
    return next(filter(None, (_test_name(Symbol(mention.file, each)) for each in around)), "")


def _test_name(symbol: Symbol) -> str:
    """Empty if it is no test. Outside test files, as in Rust, only a mark makes one."""
    file, binding = symbol.file, symbol.binding
    if binding.kind is not Kind.FUNCTION:
        return ""
    if not binding.name:
        line_start = file.span_of_line(symbol.line)[0]
        titles = _TITLED.findall(file.text[line_start : binding.at]) if is_test_code(file) else []
        return str(titles[-1][1].decode()) if titles else ""
    if file.language in ("python", "go", *family_of("javascript")):
        is_test = (
            bool(_TEST_FUNCTION.match(binding.name)) and file.traits.family != "ecmascript" and _is_test_file(file)
        )
    else:
        before = file.text[max(binding.at - _LONGEST_MARKS, 0) : binding.at]
        marks = re.split(rb"[;{}]\s*\n", before)[-1]  # all that follows the previous member
        is_test = bool(_TEST_MARK.search(marks)) or (binding.name.startswith("test") and _is_test_file(file))
    return full_name(symbol) if is_test else ""
