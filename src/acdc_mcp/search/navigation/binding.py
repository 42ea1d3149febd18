"""Judges whether a name in a file means a definition at the top of a module, by imports and packages."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import cache

from acdc_mcp.index.postings import Mark
from acdc_mcp.names import Kind
from acdc_mcp.search.navigation.code_files import CodeFile, CodeFiles, Target, folded
from acdc_mcp.search.navigation.modules import Modules
from acdc_mcp.syntax.imports import DEFAULT, EVERYTHING, Import
from acdc_mcp.syntax.languages import SCRIPTS, family_of

Chain = tuple[str, ...]
"""A name with all that leads up to it: `a.b.name`."""

_MOST_STEPS = 8
_OWN_PACKAGE = ("crate", "self", "super", "Self", "this", "__MODULE__", "")


class Verdict(IntEnum):
    NAMESAKE = 0
    UNKNOWN = 1
    LIKELY = 2
    SURE = 3


class Binder:
    def __init__(self, files: CodeFiles, modules: Modules, targets: Sequence[Target]) -> None:
        self._files = files
        self._modules = modules
        self._targets = targets
        self._words_of = cache(_words_of)
        self._known: dict[tuple[int, Chain], Verdict] = {}
        self._followed: dict[tuple[int, Chain], Verdict | None] = {}

    def judge(self, file: CodeFile, chain: Chain) -> Verdict:
        if (file.doc, chain) not in self._known:
            self._known[file.doc, chain] = self._judge(file, chain)
        return self._known[file.doc, chain]

    def _judge(self, file: CodeFile, chain: Chain) -> Verdict:
        targets = [each for each in self._targets if each.file.language in family_of(file.language)]
        if not targets:
            return Verdict.NAMESAKE
        if file.language == "go":
            return max(self._in_go(file, chain, each) for each in targets)
        if file.language != "python" and file.language not in SCRIPTS:
            return max(self._by_words(file, chain, each) for each in targets)
        if any(link.endswith((")", "]")) and link != "require()" for link in chain):
            return Verdict.NAMESAKE  # it is a member of some object
        if (verdict := self._follow(file, chain, _MOST_STEPS)) is not None:
            return verdict
        if file.language == "python":
            return Verdict.NAMESAKE
        is_own = chain[0] in ("exports", "module", "this") and any(each.file.doc == file.doc for each in targets)
        is_global = len(chain) == 1 and not file.imports and not file.declaring_lines(chain[0])
        return (
            Verdict.LIKELY if is_own else Verdict.UNKNOWN if is_global or chain[0] == "require()" else Verdict.NAMESAKE
        )

    def _follow(self, file: CodeFile, chain: Chain, steps: int) -> Verdict | None:
        """None if the file has no such name."""
        if (file.doc, chain) not in self._followed and steps:
            self._followed[file.doc, chain] = None  # which ends a ring of imports
            self._followed[file.doc, chain] = self._look_in(file, chain or (DEFAULT,), steps - 1)
        return self._followed.get((file.doc, chain))

    def _look_in(self, file: CodeFile, chain: Chain, steps: int) -> Verdict | None:
        for target in self._targets:
            if target.file.doc == file.doc and f".{target.definition.full_name}".endswith("." + ".".join(chain)):
                return Verdict.SURE
        named = (self._through(file, each, chain[1:], steps) for each in file.imports if each.local == chain[0])
        if verdicts := [each for each in named if each is not None]:
            return max(verdicts)
        if any(_is_at_top(mark, line) for mark, line in file.declaring_lines(chain[0])):
            return Verdict.NAMESAKE
        stars = (self._through(file, each, chain, steps) for each in file.imports if each.local == EVERYTHING)
        verdicts = [each for each in stars if each is not None]
        return max((each for each in verdicts if each is not Verdict.UNKNOWN), default=max(verdicts, default=None))

    def _through(self, file: CodeFile, imported: Import, rest: Chain, steps: int) -> Verdict | None:
        chain = (imported.name, *rest) if imported.name else rest
        if not imported.module:
            return self._follow(file, chain, steps)
        # A default export is often the whole module, and in Python any link may be a submodule.
        readings = [(imported.module, chain)]
        if imported.name == DEFAULT and rest:
            readings.append((imported.module, rest))
        for depth in range(1, len(chain)) if file.language == "python" else ():
            readings.append((imported.module.removesuffix(".") + "." + ".".join(chain[:depth]), chain[depth:]))
        places = [(doc, inside) for module, inside in readings for doc in self._modules.locate(file, module)]
        if not places:
            verdict = self._by_package_name(imported, chain)
            return verdict if verdict or imported.local != EVERYTHING else None
        verdicts = [self._follow(self._files[doc], inside, steps) for doc, inside in places]
        if (best := max((each for each in verdicts if each is not None), default=None)) is not None:
            return best
        # A module may make its names at run time, or in a way that no pattern here reads.
        sources = {self._files.corpus.name_of(doc) for doc, _ in places}
        is_near = any(each.file.source in sources and chain[-1:] == (each.name,) for each in self._targets)
        if imported.local == EVERYTHING:
            return None
        return max(self._by_package_name(imported, chain), Verdict.UNKNOWN) if is_near else Verdict.NAMESAKE

    def _by_package_name(self, imported: Import, chain: Chain) -> Verdict:
        """Where a package's entry point cannot be found, its name must do."""
        parts = re.split(r"[/.]", imported.module.removeprefix("node:"))
        package = folded(parts[1] if imported.module.startswith("@") and parts[1:] else parts[0])
        for target in self._targets:
            folders = [
                target.file.source.short,
                *re.findall(r"(?:packages|libs|node_modules)/([^/]+)", target.file.path),
            ]
            is_default = chain in ((), (DEFAULT,)) and any(
                (each.local, each.name) == (DEFAULT, target.name) for each in target.file.imports
            )
            if package in map(folded, folders) and (is_default or chain[-1:] == (target.name,)):
                inner = [part for part in parts[1 + imported.module.startswith("@") :] if part]
                is_inside = all(part in target.file.path for part in inner)
                return Verdict.LIKELY if is_inside else Verdict.UNKNOWN
        return Verdict.UNKNOWN if not package and chain[-1:] == (self._targets[0].name,) else Verdict.NAMESAKE

    def _in_go(self, file: CodeFile, chain: Chain, target: Target) -> Verdict:
        if len(chain) == 1 and file.is_beside(target.file) and file.package == target.file.package:
            return Verdict.SURE
        wanted = chain[0] if len(chain) == 2 else EVERYTHING
        for each in file.imports if len(chain) <= 2 else ():
            if (each.local or target.file.package) == wanted and self._modules.is_go_package(each.module, target.file):
                return Verdict.SURE
        return Verdict.NAMESAKE

    def _by_words(self, file: CodeFile, chain: Chain, target: Target) -> Verdict:
        """The other languages name a package or namespace, whose parts are mostly in the definition's path."""
        imported = next((each for each in file.imports if each.local == chain[0] and each.module), None)
        full = (*imported.module.split("."), imported.name, *chain[1:]) if imported else chain
        words = self._words_of(target)
        if len(full) > 1:
            return _of_qualifiers(file, full[:-1], words, target)
        if file.doc == target.file.doc:
            return Verdict.SURE
        is_private = target.file.path.endswith((".c", ".cc", ".cpp")) and "static " in target.definition.signature
        has_own = any(not line.rstrip().endswith(b";") for _, line in file.declaring_lines(target.name))
        if is_private or has_own:
            return Verdict.NAMESAKE
        stars = [each.module.split(".") for each in file.imports if each.local == EVERYTHING]
        if any(_of_qualifiers(file, each, words, target) is Verdict.SURE for each in stars):
            return Verdict.SURE
        if file.package and f"{file.package}.".startswith(f"{target.file.package}."):
            return Verdict.SURE
        if file.language in ("java", "kotlin", "php", "rust") and file.imports and not stars:
            return Verdict.NAMESAKE if file.package or file.source != target.file.source else Verdict.UNKNOWN
        return Verdict.LIKELY if file.source == target.file.source else Verdict.UNKNOWN


def _is_at_top(mark: Mark, line: bytes) -> bool:
    return not line[:1].isspace() or mark is Mark.TYPE


def _words_of(target: Target) -> set[str]:
    file = target.file
    project = file.source.short if file.source.kind is Kind.PACKAGE else file.source.base
    places = (project, file.path, file.package, target.definition.container)
    return {folded(word) for place in places for word in re.split(r"[/.]", place)} | {"companion"}


def _of_qualifiers(file: CodeFile, qualifiers: Sequence[str], words: set[str], target: Target) -> Verdict:
    is_own = qualifiers[0] in _OWN_PACKAGE
    if is_own and file.source != target.file.source:
        return Verdict.NAMESAKE
    if file.language == "c" or not all(re.fullmatch(r"\w*", each) for each in qualifiers):
        return Verdict.NAMESAKE  # it is a member of some object
    named = [folded(each) in words for each in qualifiers if each not in _OWN_PACKAGE]
    if all(named):
        return Verdict.SURE if named else Verdict.LIKELY
    if file.language == "rust":  # where a name is often passed on by another module
        return Verdict.UNKNOWN if is_own or named[0] else Verdict.NAMESAKE
    return Verdict.UNKNOWN if file.language in ("lua", "terraform", "bash") else Verdict.NAMESAKE
