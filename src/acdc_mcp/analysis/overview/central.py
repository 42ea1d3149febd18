"""The definitions that most other files use. Word counts propose them, and the resolver checks a few uses of each."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from acdc_mcp.facts.model import NONE
from acdc_mcp.index.corpus import DocMask, Docs
from acdc_mcp.index.postings import Mark
from acdc_mcp.index.roles import Role
from acdc_mcp.index.vocabulary import Field
from acdc_mcp.navigation.subject import Target
from acdc_mcp.navigation.verdicts import Judge, Verdict
from acdc_mcp.search.exact.pattern import word_pattern
from acdc_mcp.search.exact.scanning import matching_files
from acdc_mcp.search.scope import Scope, select
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.syntax import Definition

_KINDS = int(Mark.TYPE | Mark.FUNCTION)
_COMMONEST = 3000
_MOST_TRIED, _MOST_SHOWN, _MOST_A_FILE = 400, 14, 3
_MOST_DECLARING = 40
_WIDGET = re.compile(r"(?:^|/)components/.*\.(?:[jt]sx|vue|svelte)$")
"""Buttons and labels are used everywhere, and tell nothing of what a program does."""
_SAMPLES = 4
_MOST_BYTES = 1_500_000
"""To parse in all, which takes about a second."""
_MOST_COUNTED = 3000
"""Above this many files, the word's count in any letter case has to do."""


class Central(NamedTuple):
    path: str
    definition: Definition
    files: int
    """How many other files hold its name."""


def most_used(resolvers: Resolvers, scope: Scope) -> list[Central]:
    """Of the top-level functions and types of the source code in this scope."""
    project, corpus = resolvers.project, scope.corpus
    is_source = scope.mask & (corpus.roles & ~np.uint16(Role.HEADER) == 0)
    whole = select(corpus, scope.names)
    found: list[tuple[float, Central]] = []
    room, by_file = _MOST_BYTES, Counter[File]()
    for word in _common_declared_words(whole, is_source)[:_MOST_TRIED]:
        matches = project.matches(word)
        declaring = matches.docs[(matches.packed & _KINDS != 0) & is_source[matches.docs]]
        files = [project.of_doc(doc) for doc in declaring.tolist()] if len(declaring) <= _MOST_DECLARING else []
        for file in (each for each in files if by_file[each] < _MOST_A_FILE and len(each.text) < room):
            for target in _top_level(file, word):
                room -= 0 if file in by_file else len(file.text)
                by_file.setdefault(file, 0)
                users = _users(resolvers, whole, target)
                if len(users) > 1 and (share := _share_of_real_uses(resolvers, target, users)):
                    found.append((share * len(users), Central(file.path, target.definition, len(users))))
                    by_file[file] += 1
        if len(found) >= 3 * _MOST_SHOWN or project.budget.is_spent():
            break
    found.sort(key=lambda it: (bool(_WIDGET.search(it[1].path)), -it[0], it[1].path))
    return [each for _, each in found[:_MOST_SHOWN]]


def _common_declared_words(whole: Scope, is_source: DocMask) -> list[str]:
    counts, declared = Counter[bytes](), set[bytes]()
    for shard in whole.shards:
        words = shard.segment.vocabularies[Field.WORD]
        counts.update(words.commonest(_COMMONEST))
        declared.update(words.marked(_KINDS, is_source[shard.docs]))
    return [word.decode() for word, _ in counts.most_common() if word in declared and len(word) > 1]


def _top_level(file: File, word: str) -> Iterator[Target]:
    """Most lower-case words that a file declares are methods, which are passed over without parsing it."""
    spelled = re.escape(word.encode())
    heads = re.findall(rb"(?m)^(?:[\w#*]+[ \t*]+)*?((?i:%s))\b(?![.,;)])" % spelled, file.text)
    for name in sorted(set(heads)):
        definitions = [it for it in file.definitions_named(name.decode()) if not it.depth and it.kind != "method"]
        yield from (Target(file, each) for each in definitions[:1] if each.kind not in ("variable", "prototype"))


def _users(resolvers: Resolvers, whole: Scope, target: Target) -> Docs:
    """A name of one plain word counts only beside the name of its file or folder, since anything may say `error`."""
    project, name, file = resolvers.project, target.definition.name, target.file
    docs = project.matches(name).docs
    docs = docs[whole.mask[docs] & (whole.corpus.roles[docs] & int(Role.DOC | Role.DATA | Role.HISTORY) == 0)]
    if name.isalpha() and name[1:].islower():
        homes = (file.stem, file.folder.rpartition("/")[2])
        docs = np.intersect1d(docs, np.concatenate([project.matches(each).docs for each in homes]))
    if len(docs) < _MOST_COUNTED:
        docs = docs[matching_files(whole, word_pattern(name), project.budget)[docs]]
    users: Docs = docs[docs != file.doc]
    return users


def _share_of_real_uses(resolvers: Resolvers, target: Target, users: Docs) -> float:
    """Among a few short files that hold its name. In a language without facts, all count unless it is a plain word."""
    project, name = resolvers.project, target.definition.name
    if not target.symbols:
        return not name.isalpha() or not name[1:].islower()
    by_length = users[np.argsort(project.corpus.lengths[users], kind="stable")].tolist()
    shorter = by_length[: max(len(users) * 2 // 3, _SAMPLES)]
    spread = map(project.of_doc, shorter[:: max(len(shorter) // _SAMPLES, 1)])
    samples = [each for each in spread if each.family == target.file.family]
    judge, agreeing = Judge(resolvers, target.symbols), 0
    for file in samples:
        numbers = (at for at, it in enumerate(file.facts.exprs) if it.name == name and it.at != NONE)
        agreeing += any(judge.verdict(file, each) is Verdict.CERTAIN for each in numbers)
    return agreeing / max(len(samples), 1)
