"""The evidence that lies in the text of a change: its words, its lines and its declarations."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from itertools import islice

import numpy as np
from rapidfuzz import fuzz

from acdc_mcp.analysis.changes.change_set import ADDED, ChangeSet, FilePair
from acdc_mcp.analysis.companions.evidence import MOST_FILES, Evidence, Signal
from acdc_mcp.analysis.companions.file_names import FileNames
from acdc_mcp.analysis.leftovers.spellings import is_compound
from acdc_mcp.facts.model import NONE, Op, Use
from acdc_mcp.history.diff.declarations import IMPORT
from acdc_mcp.index.analysis import stems
from acdc_mcp.index.vocabulary import Field
from acdc_mcp.printable import clipped
from acdc_mcp.search import scoring
from acdc_mcp.search.scoring import QueryTerm
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import UNSURE, Module, Object, declared_in
from acdc_mcp.syntax.blanking import only_code

_WORD = re.compile(r"\d+(?:\.\d+){2,}|[^\W\d]\w{2,}")
"""A name, or the number of a version."""
_MOST_CLUES = 60
"""Of each sort, from one file."""
_MOST_WORDS = 100
_AROUND = 3
_SHORTEST_LINE = 12
_ALIKE = 90


def add_content(evidence: Evidence, changes: ChangeSet, pairs: list[FilePair]) -> None:
    names, texts = FileNames(evidence), []
    for old, new in pairs:
        if (file := new or old) and not changes.is_late():
            edits = _Edits(changes, old, new)
            _add_words(evidence, edits)
            _add_siblings(evidence, edits)
            texts.append(text := "\n".join(edits.added + edits.removed))
            names.add_for_file(file, text)
        if new and new.has_facts and not changes.is_late():
            _add_missing(evidence, changes, new)
    _add_similar(evidence, texts)
    for each in islice(changes.changed, 5 * _MOST_CLUES):
        definition = (each.old or each.target).definition
        if definition.kind != IMPORT:
            uses = Signal.USES_OUTSIDE if each.is_visible else Signal.USES_INSIDE
            evidence.add(uses, evidence.holding(definition.name), definition.name)
            if definition.container and each.change != ADDED:
                evidence.add(Signal.IMPLEMENTS, evidence.holding(definition.name, declares=True), definition.name)


class _Edits:
    """One changed file. Its lists of lines count from 1."""

    def __init__(self, changes: ChangeSet, old: File | None, new: File | None) -> None:
        file = new or old
        assert file
        self.lines = changes.lines(file)
        self.olds, self.news = (["", *each.text.decode().split("\n")] if each else [""] for each in (old, new))
        self.removed = [it for each in self.lines.removed for it in self.olds[each.start : each.stop]]
        self.added = [it for each in self.lines.edited for it in self.news[each.start : each.stop]]
        self.old_words, self.new_words = set(_words(self.olds)), set(_words(self.news))
        self.keywords, self.imports = set[str](), set[int]()
        """The words of its code that name nothing, and the new lines that import. Neither tells of a change."""
        if file.has_facts:
            names = _words([*(it.name for it in file.facts.exprs), *(it.name for it in file.facts.bindings)])
            self.keywords = set(_words([only_code(file.traits.tokens, file.text).decode()])).difference(names)
            self.imports = {file.line_at(it.at) for it in file.facts.exprs if it.use is Use.IMPORT and it.at != NONE}

    def clues(self, lines: Iterable[str], known: Container[str] = ()) -> list[str]:
        """The words of these lines that are not `known`. Those of several parts tell the most, and come first."""
        words = (each for each in _words(lines) if each not in known and each not in self.keywords)
        return sorted(words, key=lambda word: not is_compound(word))[:_MOST_CLUES]


def _words(lines: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(_WORD.findall("\n".join(lines))))


def _spelling(evidence: Evidence, text: str) -> list[File]:
    """The files that hold a text exactly."""
    files = evidence.holding(*sorted(re.findall(r"\w+", text), key=len)[-4:])
    return [each for each in files if text.encode() in each.text]


def _add_words(evidence: Evidence, edits: _Edits) -> None:
    for line in list(dict.fromkeys(each.strip() for each in edits.removed))[:_MOST_CLUES]:
        if len(line) >= _SHORTEST_LINE:
            evidence.add(Signal.SAME_LINE, _spelling(evidence, line), clipped(line, 60))
    for word in edits.clues(edits.removed, edits.new_words):
        if is_compound(word) or word[0].isdigit():
            evidence.add(Signal.DROPPED, _spelling(evidence, word), word)
    for word in edits.clues(edits.added, edits.old_words):
        evidence.add(Signal.BROUGHT, evidence.holding(word), word)
    around = (edits.olds[max(old.start - _AROUND, 0) : old.stop + _AROUND] for old, _ in edits.lines.hunks)
    for word in edits.clues(line for lines in around for line in lines):
        evidence.add(Signal.NEARBY, evidence.holding(word), word)


def _add_similar(evidence: Evidence, texts: list[str]) -> None:
    """Searches for the parts of the edits' words, as a ranked search would."""
    scope = evidence.project.everything.own
    counts = Counter(stem for text in texts for word in _words([text])[:_MOST_WORDS] for stem in stems(word.encode()))
    scores = np.zeros(len(scope.corpus))
    for stem, _ in counts.most_common(_MOST_WORDS):
        found = scoring.gather(scope, QueryTerm(Field.STEM, stem))
        scores[found.docs] += found.idf * scoring.saturation(found.packed, scope.relative_lengths[found.docs])
    docs = np.flatnonzero(scores * evidence.is_candidate)
    best = docs[np.argsort(-scores[docs], kind="stable")[:MOST_FILES]].tolist()
    for doc in best:
        evidence.add(Signal.SIMILAR, [evidence.project.of_doc(doc)], "", float(scores[doc] / scores[best[0]]) ** 3)


def _add_siblings(evidence: Evidence, edits: _Edits) -> None:
    for name, siblings in islice(_new_items(edits), _MOST_CLUES):
        having = evidence.holding(name)
        lacking = [each for each in evidence.holding(*siblings) if each not in having]
        evidence.add(Signal.SIBLINGS, lacking, f"{', '.join(siblings[:3])} and not {name}", min(len(siblings), 3) / 3)


def _new_items(edits: _Edits) -> Iterator[tuple[str, list[str]]]:
    """Each name that was added to a list, with the names that have its place in the lines like it, or in its own."""
    if len(edits.olds) == 1:  # the file is new
        return
    for _, stretch in edits.lines.hunks:
        for number in (each for each in stretch[:_AROUND] if each not in edits.imports):
            line = edits.news[number][:200]
            own = _words([line])
            if not (fresh := [each for each in own if each not in edits.old_words and each not in edits.keywords]):
                continue
            near = (*edits.news[max(stretch.start - 20, 0) : stretch.start][::-1], *edits.news[stretch.stop :][:20])
            alike = (each for each in near if fuzz.ratio(_shape(each[:200]), _shape(line)) >= _ALIKE)
            siblings = [others[0] for each in alike if (others := [it for it in _words([each]) if it not in own])]
            if not siblings and edits.lines.older(number):
                siblings = [each for each in own if each not in fresh][-4:]
            if siblings := [each for each in siblings if each not in edits.keywords]:
                yield fresh[0], list(dict.fromkeys(siblings))[:4]


def _shape(line: str) -> str:
    """Its indentation and its first few marks."""
    return re.sub(r"\w[\w .-]*", "w", line)[: len(line) - len(line.lstrip()) + 6]


def _add_missing(evidence: Evidence, changes: ChangeSet, file: File) -> None:
    """Where an edited line asks a module or a type for a member or a parameter that it lacks, that one's file."""
    resolver, exprs, lines = changes.after(file), file.facts.exprs, changes.lines(file)
    edited = (at for at, it in enumerate(exprs) if it.at != NONE and lines.is_edited(file.line_at(it.at)))
    for number in islice(edited, 5 * _MOST_CLUES):
        expr = exprs[number]
        ends = [each.end for each in resolver.names.resolve(file, number)]
        if expr.op is Op.MEMBER and expr.use is not Use.WRITE and all(each == UNSURE for each in ends):
            receivers = resolver.types.of(file, expr.of)
            homes = [it for each in receivers if isinstance(each, Module) for it in each.files]
            homes += [each.symbol.file for each in receivers if isinstance(each, Object)]
            evidence.add(Signal.LACKS, _lacking(homes, file, expr.name), expr.name)
        if expr.call != NONE:
            homes = [it.symbol.file for it in declared_in(ends)[:1]]
            for key in _keys_given(file, expr.call):
                evidence.add(Signal.LACKS, _lacking(homes, file, key), key)


def _lacking(homes: list[File], user: File, name: str) -> list[File]:
    return [each for each in homes if each.source == user.source and name.encode() not in each.text]


def _keys_given(file: File, call: int) -> Iterator[str]:
    facts = file.facts
    for given in (facts.exprs[call], *(facts.exprs[each] for each in facts.exprs[call].args)):
        if given is facts.exprs[call] or given.op is Op.RECORD:
            yield from facts.fields(given)
