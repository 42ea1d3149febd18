"""The types that extend or implement a type, directly or through others, and the methods that override one."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from acdc_mcp import syntax
from acdc_mcp.search.navigation.binding import Binder, Verdict
from acdc_mcp.search.navigation.code_files import CodeFile, CodeFiles, Target
from acdc_mcp.search.navigation.modules import Modules
from acdc_mcp.syntax import Definition
from acdc_mcp.syntax.imports import DEFAULT
from acdc_mcp.syntax.languages import SCRIPTS, family_of
from acdc_mcp.syntax.supertypes import ANONYMOUS, Head


class Subtype(NamedTuple):
    file: CodeFile
    name: str
    at: int
    through: tuple[str, ...]
    """The types between it and the one that was asked about, nearest first."""
    verdict: Verdict = Verdict.SURE


class Subtypes:
    def __init__(self, files: CodeFiles, modules: Modules, most_bytes: float) -> None:
        self.namesakes = 0
        self.unread = 0
        """The files that might have held more, and that there was no time for."""
        self._files = files
        self._modules = modules
        self._bytes_left = most_bytes
        self._read: set[int] = set()

    def of(self, roots: Sequence[Target]) -> Iterator[Subtype]:
        """Direct ones first."""
        seen = {(each.file.doc, each.name) for each in roots}
        reported: set[tuple[int, int]] = set()
        named: set[tuple[int, str]] = set()  # in Rust, a type implements a trait and each supertrait separately
        waiting: deque[tuple[Sequence[Target], tuple[str, ...], Verdict]] = deque([(roots, (), Verdict.SURE)])
        while waiting:
            targets, through, certainty = waiting.popleft()
            for file, head, verdict in self._direct(targets):
                if (file.doc, head.at) in reported or (through and (file.doc, head.name) in named):
                    continue
                named |= {(file.doc, head.name)} if file.language == "rust" else set()
                reported.add((file.doc, head.at))
                yield Subtype(file, head.name, head.at, through, min(verdict, certainty))
                if (file.doc, head.name) not in seen and _can_be_extended(file, head):
                    seen.add((file.doc, head.name))
                    waiting.append(([as_target(file, head)], (head.name, *through), min(verdict, certainty)))

    def _direct(self, targets: Sequence[Target]) -> Iterator[tuple[CodeFile, Head, Verdict]]:
        binder, name = Binder(self._files, self._modules, targets), targets[0].name
        family = {language for each in targets for language in family_of(each.file.language)}
        words = [name, *filter(None, map(default_export_word, targets))]
        docs = {doc for word in words for doc in self._files.matches(word).docs.tolist()}
        for doc in sorted(docs, key=self._files.corpus.address):
            if syntax.language_of(self._files.path(doc)) not in family or not self._may_read(doc):
                continue
            file = self._files[doc]
            if not _may_extend(file, words):
                continue
            aliases = {name, *(each.local for each in file.imports if each.name in (name, DEFAULT, ""))}
            for head in file.heads:
                is_itself = file.language != "rust" and head.name == name and any(it.file.doc == doc for it in targets)
                chains = [chain for chain in head.supertypes if chain[-1] in aliases and not is_itself]
                if verdict := max((binder.judge(file, chain) for chain in chains), default=Verdict.NAMESAKE):
                    yield file, head, verdict
                else:
                    self.namesakes += any(chain[-1] == name for chain in chains)

    def _may_read(self, doc: int) -> bool:
        if doc not in self._read:
            if self._bytes_left < 0 or self._files.budget.is_spent():
                self.unread += 1
                return False
            self._read.add(doc)
            self._bytes_left -= len(self._files[doc].text)
        return True


def _may_extend(file: CodeFile, words: Sequence[str]) -> bool:
    """Most files that name a type only use it, and this spares reading their heads."""
    if file.language in ("python", *SCRIPTS):
        return re.search(rb"class |extends", file.text) is not None and any(
            each.encode() in file.text for each in words
        )
    return any(each.encode() in file.text for each in words)


def _can_be_extended(file: CodeFile, head: Head) -> bool:
    """In Rust, only a trait can."""
    is_trait = file.code[max(0, head.at - len("trait ")) : head.at] == b"trait "
    return head.name != ANONYMOUS and (file.language != "rust" or is_trait)


def as_target(file: CodeFile, head: Head) -> Target:
    line = file.line_number(head.at)
    exact = [each for each in file.definitions_named(head.name) if each.line == line] if _is_nested(file, head) else []
    return Target(file, exact[0] if exact else Definition(head.name, "class", "", "", line, line, line, 0))


def _is_nested(file: CodeFile, head: Head) -> bool:
    """Only then is it worth a parse to learn what it stands in."""
    return (
        file.language in ("java", "kotlin", "csharp", "scala")
        and file.text[file.text.rfind(b"\n", 0, head.at) + 1] in b" \t"
    )


def owner_of(member: Target) -> Target:
    """The type that holds a member, as far as its name and file go."""
    container, line = member.definition.container.rpartition(".")[0], member.definition.line
    return Target(member.file, Definition(member.owner, "class", container, "", line, line, line, 0))


def default_export_word(target: Target) -> str:
    """A default export may be imported under any name, so its users are found by its file's name."""
    if not any((each.local, each.name) == (DEFAULT, target.name) for each in target.file.imports):
        return ""
    *folders, stem = [target.file.source.short, *target.file.path.rpartition(".")[0].split("/")]
    return (
        stem if stem != "index" else target.file.source.short if folders[-1] in ("src", "lib", "dist") else folders[-1]
    )


def overrides_in(subtype: Subtype, method: str) -> list[int]:
    """The lines on which a subtype defines the method."""
    file = subtype.file
    start = file.line_number(subtype.at)
    later = [file.line_number(head.at) for head in file.heads if head.at > subtype.at and head.name == subtype.name]
    found = [each for each in file.definitions_named(method) if each.line >= start]
    if subtype.name == ANONYMOUS or (file.language == "rust" and not subtype.name.isidentifier()):
        end = min((file.line_number(head.at) for head in file.heads if head.at > subtype.at), default=len(file.text))
        return [each.line for each in found[:1] if each.line <= end]
    owned = (each for each in found if each.container.rpartition(".")[2] == subtype.name)
    return [each.line for each in owned if each.line < min((line for line in later if line > start), default=1 << 30)]
