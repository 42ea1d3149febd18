"""From a pasted message to the lines that could have printed it.

The index tells which zones of which files hold surprisingly many of the message's words. In those, the lines that hold
its word pairs are tried as `formats`. A message that wraps another is explained part by part.

Common words surprise nowhere in a large corpus. So a phrase that is still unexplained is then looked for as it stands.
"""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from acdc_mcp.index import analysis, postings
from acdc_mcp.index.roles import Role
from acdc_mcp.index.term_lookup import postings_of
from acdc_mcp.index.vocabulary import Field
from acdc_mcp.records import Record
from acdc_mcp.search.ranked.formats import Explanation, explain
from acdc_mcp.search.ranked.pins import Pin
from acdc_mcp.search.results import Span
from acdc_mcp.search.scope import Scope
from acdc_mcp.search.weights import MESSAGES

_WORD = re.compile(rb"(?<![\w\x80-\xff])[A-Za-z\x80-\xff][\w\x80-\xff]++")
_NOISE = re.compile(rb"\x1b\[[\d;]*m|\\(?=[\"'])")
"""Colours, and the escapes that a JSON log adds."""
_SIGN_OF_A_LOG = re.compile(rb"""[\d:=\[/"'`]""")
_SIGN_OF_TROUBLE = re.compile(rb"(?i)error|exception|fail|warn|fatal|panic|cannot|could not|invalid|unable|unexpected")
_NO_MESSAGE = re.compile(rb"\s*(?:File \"|at \S|>>>|In \[|\$ |import |from \S+ import|```|#)")
_PROSE = re.compile(rb"[-*#>` ]{0,4}[\w`'.()]+[,:]? [\w`'.()]+ ")
_STAMP = re.compile(
    rb"\d:\d\d:\d\d|\b(?:ERROR|WARN|WARNING|INFO|DEBUG|FATAL)\b|^\S*(?:Error|Exception|error|panic):|^ +File "
)
_QUESTION = re.compile(rb"(?i)(?:how|where|what|why|which|who)\b")
_PHRASE = re.compile(rb"(?<![^\s\"'])(?:[A-Za-z]++ ){2,}[A-Za-z]++(?![\w=]|\.\w)")
"""Three or more plain words, with no value among them."""
_BETWEEN_VALUES = re.compile(rb"""(?:['")\]] |(?<=\d) )[A-Za-z]++ [A-Za-z]++(?::? ['"(\[]|:? (?=\d))""")
"""Two words, with the quotes or brackets of the values on both sides. A short format spells out no more than this."""
_QUOTE = re.compile(rb"[\"'`]")
_MOST_PHRASES = 2
_MOST_PHRASE_BYTES = 8 << 20
_ZONE_COST = 4000
"""Opening a zone takes as long as searching this many bytes."""
_MOST_LINES = 6
_MOST_WORDS = 40
_LONGEST_LINE = 2000
_MOST_FILES = 600
_MOST_ZONES = 80
_MOST_BYTES = 600_000
_MOST_PLACES = 24
_MOST_EMITTERS = 5
_GAP_COST = 2.0


class _Word(Record):
    span: tuple[int, int]
    zones: NDArray[np.uint8]
    """For each file of the corpus, the zones that hold the word."""
    files: int
    rarity: float


class _Emitter(Record):
    doc: int
    explanation: Explanation
    score: float


def emitters(scope: Scope, query: str) -> dict[int, Pin]:
    lines = [line[:_LONGEST_LINE].strip() for line in _NOISE.sub(b"", query.encode()).split(b"\n")]
    lines = [line for line in dict.fromkeys(lines) if _may_be_a_message(line)]
    if len(lines) > _MOST_LINES:
        lines = [line for line in reversed(lines) if _SIGN_OF_TROUBLE.search(line) or _STAMP.search(line)]
        lines = sorted(lines, key=lambda line: not _SIGN_OF_TROUBLE.search(line))[:_MOST_LINES]
    found = sorted((each for line in lines for each in _of_line(scope, line)), key=lambda each: -each.score)
    pins: dict[int, Pin] = {}
    for each in found[:_MOST_EMITTERS]:
        pin = pins.get(each.doc, Pin(0.5 + 0.5 * each.score / found[0].score, ()))
        pins[each.doc] = pin._replace(places=(*pin.places, each.explanation.place))
    return pins


def _may_be_a_message(line: bytes) -> bool:
    """Plain words without a value among them are found verbatim anyway."""
    count = len(_WORD.findall(line))
    is_likely = count > 1 if _SIGN_OF_A_LOG.search(line) else count > 3 and not _QUESTION.match(line)
    return is_likely and not _NO_MESSAGE.match(line)


def prose_words(query: str) -> int:
    """How many words are in lines that a person wrote. They start with a word, and hold no time stamp or level."""
    lines = (line for line in query.encode().split(b"\n") if _PROSE.match(line) and not _STAMP.search(line))
    return sum(len(_WORD.findall(line)) for line in lines)


def _of_line(scope: Scope, message: bytes) -> list[_Emitter]:
    """The line that best explains a message, then those that explain another part of it, or the same part as well."""
    words = _words_of(scope, message)
    if len(words) < 2:
        return []
    candidates = _emitters_at(scope, _likely_lines(scope, message, words), message, words)
    if _SIGN_OF_A_LOG.search(message):
        explained = [each.explanation for each in candidates if not each.explanation.missing]
        phrases = sorted(_PHRASE.finditer(message), key=lambda each: -len(each[0]))[:_MOST_PHRASES]
        for phrase in (*phrases, *list(_BETWEEN_VALUES.finditer(message))[:_MOST_PHRASES]):
            if not any(_overlap(each.spans, [phrase.span()]) > 0.8 * len(phrase[0]) for each in explained):
                candidates += _emitters_at(scope, _lines_with(scope, phrase, words), message, words)
    candidates = [each for each in candidates if not any(_fills_a_hole(each.explanation, it) for it in candidates)]
    chosen: list[_Emitter] = []
    for each in sorted(dict.fromkeys(candidates), key=lambda each: (-each.score, scope.corpus.address(each.doc))):
        overlapping = [other for other in chosen if _explain_the_same(each.explanation, other.explanation)]
        if all(each.score >= MESSAGES["tie"] * other.score for other in overlapping):
            chosen.append(each)
    return chosen


def _fills_a_hole(string: Explanation, emitter: _Emitter) -> bool:
    """A string that lies between two parts of another one is a value, such as the name of a status."""
    outer, start, end = emitter.explanation, string.spans[0][0], string.spans[-1][1]
    is_inside = any(before[1] <= start and end <= after[0] for before, after in pairwise(outer.spans))
    is_inside |= outer.has_open_ends[0] and end == outer.spans[0][0]
    return is_inside and outer.is_quoted and not outer.missing


def _emitters_at(scope: Scope, lines: list[tuple[int, int]], message: bytes, words: Sequence[_Word]) -> list[_Emitter]:
    found = []
    for doc, line_start in lines:
        explanation = explain(scope.corpus.document(doc).text, line_start, message)
        if explanation and (score := _score(scope, doc, explanation, message, words)):
            found.append(_Emitter(doc, explanation, score))
    return found


def _overlap(spans: Sequence[Span], others: Sequence[Span]) -> int:
    return sum(max(0, min(a[1], b[1]) - max(a[0], b[0])) for a in spans for b in others)


def _explain_the_same(one: Explanation, other: Explanation) -> bool:
    """Whether they cover mostly the same part of the message."""
    return 2 * _overlap(one.spans, other.spans) > min(one.size, other.size)


def _score(scope: Scope, doc: int, explanation: Explanation, message: bytes, words: Sequence[_Word]) -> float:
    """How unlikely the match is to be chance. It is 0 for too slight a one."""
    held = [
        word for word in words if any(start <= word.span[0] and word.span[1] <= end for start, end in explanation.spans)
    ]
    size = explanation.size - 2 * explanation.missing
    first = 0 if explanation.has_open_ends[0] else explanation.spans[0][0]
    last = len(message) if explanation.has_open_ends[1] else explanation.spans[-1][1]
    if _SIGN_OF_A_LOG.search(message):
        is_telling = len(held) >= 2 and size >= MESSAGES["least_bytes"]
    else:  # it may be a question, of which any short string is a part
        is_telling = len(held) >= 3 and 2 * size >= len(message) and last - first >= 0.9 * len(message)
    if not is_telling:
        return 0
    is_source = not scope.corpus.roles.item(doc) & ~int(Role.HEADER | Role.LEGACY | Role.VENDORED | Role.GENERATED)
    score = (sum(word.rarity for word in held) + size / 4) * size / explanation.size
    score *= 1 if is_source else MESSAGES["no_source"]
    score *= 1 if explanation.is_quoted else MESSAGES["unquoted"]
    return score * math.pow(scope.role_factors(0, np.array([doc]))[0], 0.1)


def _words_of(scope: Scope, message: bytes) -> list[_Word]:
    """The message's words, less those that no file holds."""
    words, known = [], dict[bytes, tuple[NDArray[np.uint8], int]]()
    for found in list(_WORD.finditer(message))[: 2 * _MOST_WORDS]:
        term = analysis.fold(found[0])
        if term not in known and len(known) < _MOST_WORDS:
            zones = postings_of(scope.shards, Field.WORD, term).zones(len(scope.corpus)) & scope.all_zones
            known[term] = zones, int(np.count_nonzero(zones))
        if term in known and (files := known[term][1]):
            words.append(_Word(found.span(), *known[term], math.log(1 + scope.size / files)))
    return words


def _likely_zones(scope: Scope, words: Sequence[_Word]) -> Iterator[tuple[int, int]]:
    """Files and zones, the most surprising first. A long zone holds any word by chance, and gains less from each."""
    rough = np.zeros(len(scope.corpus), np.float32)
    for first, second in pairwise(words):
        both = np.flatnonzero(first.zones & second.zones)
        rough[both] += np.float32(math.log(1 + scope.size / max(len(both), 1)))
    docs = np.flatnonzero(rough)
    if len(docs) > _MOST_FILES:
        scores = rough[docs] / (4 + np.log1p(scope.relative_lengths[docs]))
        docs = docs[scores >= np.partition(scores, -_MOST_FILES)[-_MOST_FILES]]
    sizes = np.sqrt(np.maximum(scope.relative_lengths[docs], 0.5)) / 2
    # The best run of the message's words counts, so that a prefix's words add nothing by being there too.
    run, surprise = np.zeros((2, len(docs), postings.ZONES), np.float32)
    for word in words:
        is_held = np.unpackbits(word.zones[docs, None], axis=1, bitorder="little").view(np.bool_)
        gain = 0.5 - np.log(-np.expm1(-word.files / scope.size * sizes))
        run = np.maximum(0, run + np.where(is_held, gain[:, None], -_GAP_COST))
        surprise = np.maximum(surprise, run)
    surprise *= scope.role_factors(0, docs)[:, None] ** 0.3
    for place in np.argsort(-surprise.ravel(), kind="stable")[:_MOST_ZONES].tolist():
        if surprise.flat[place]:
            yield docs.item(place // postings.ZONES), place % postings.ZONES


def _likely_lines(scope: Scope, message: bytes, words: Sequence[_Word]) -> list[tuple[int, int]]:
    """Files, and where in them a line starts. A line scores for each word of the message and for each pair."""
    needles = [(message[a.span[0] : b.span[1]], a, b) for a, b in pairwise(words) if b.span[0] - a.span[1] <= 3]
    needles += [(message[slice(*word.span)], word, word) for word in sorted(words, key=lambda it: -it.rarity)[:6]]
    scores: dict[tuple[int, int], float] = {}
    bytes_left = _MOST_BYTES
    for doc, zone in _likely_zones(scope, words):
        offset, text = next(scope.corpus.zones(doc, 1 << zone))
        weight = float(scope.role_factors(0, np.array([doc]))[0]) ** 0.5
        for needle, first, second in needles:
            at = text.find(needle) if (first.zones.item(doc) & second.zones.item(doc)) >> zone & 1 else -1
            for _ in range(8):
                if at < 0:
                    break
                line = (doc, offset + text.rfind(b"\n", 0, at) + 1)
                gain = first.rarity / 2 if first is second else first.rarity + second.rarity
                scores[line] = scores.get(line, 0) + gain * weight
                at = text.find(needle, text.find(b"\n", at))
        if (bytes_left := bytes_left - len(text)) < 0:
            break
    return sorted(scores, key=scores.__getitem__, reverse=True)[:_MOST_PLACES]


def _lines_with(scope: Scope, phrase: re.Match[bytes], words: Sequence[_Word]) -> list[tuple[int, int]]:
    """Files, and where in them a line starts that has the phrase after a quote. Short source files are read first."""
    inside = [word for word in words if phrase.start() <= word.span[0] < phrase.end()]
    if len(inside) < len(_WORD.findall(phrase[0])) or not inside:
        return []
    zones = np.bitwise_and.reduce([word.zones for word in inside])
    docs = np.flatnonzero(zones)
    costs = scope.relative_lengths[docs] / scope.role_factors(0, docs) ** 3
    lines, bytes_left = [], _MOST_PHRASE_BYTES
    for doc in docs[np.argsort(costs, kind="stable")].tolist():
        for offset, text in scope.corpus.zones(doc, zones.item(doc)):
            bytes_left -= len(text) + _ZONE_COST
            if (at := text.find(phrase[0])) >= 0 and _QUOTE.search(text, start := text.rfind(b"\n", 0, at) + 1, at):
                lines.append((doc, offset + start))
        if bytes_left < 0 or len(lines) >= 2 * _MOST_PLACES:
            break
    return lines
