"""Picks the files that are worth fetching for a ranked search.

Zoekt's own ranking takes every word to be equally rare. So it is only asked which files hold each word, all the rare
ones, or a run of the query's words, and the files are scored here by that and by their paths.
"""

import math
import re
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from acdc_mcp.index.roles import roles_of
from acdc_mcp.index.vocabulary import Field
from acdc_mcp.search.exact.syntax import escaped
from acdc_mcp.search.ranked.query import Query
from acdc_mcp.search.weights import role_factors
from acdc_mcp.zoekt import dialect
from acdc_mcp.zoekt.client import ZoektFile
from acdc_mcp.zoekt.session import Session

_MOST_NEEDLES = 8
_SAMPLE = 150
_MOST_RUNS = 12
_MOST_FILES = 60
_MOST_WITH_ROLES = 600
_COMMON_SHARE = 0.2
"""If Zoekt stops counting the files that hold a word, at least this share of all files is taken to hold it."""


class Shortlist(NamedTuple):
    files: list[ZoektFile]
    files_by_term: Mapping[bytes, int]
    """About how many of the server's files hold each term."""
    is_whole: bool


def shortlist(session: Session, query: Query) -> Shortlist:
    own = [term for term in query.terms if not term.stands_for]
    needles = {
        term.text: dialect.needle(term.spelled) if term.field is Field.STEM else term.spelled.decode() for term in own
    }
    texts = [text for text in dict.fromkeys(needles.values()) if len(text) > 2][:_MOST_NEEDLES] or [query.text]
    required = " ".join(dialect.atom("content", escaped(each)) for each in query.required)
    atoms = {text: dialect.atom("content", escaped(text)) for text in texts}
    with ThreadPoolExecutor(4) as pool:
        samples = pool.map(lambda text: session.sample(f"{required} {atoms[text]}", _SAMPLE), texts)
        answers = dict(zip(texts, samples, strict=True))
        common = int(session.size * _COMMON_SHARE)
        counts = {text: max(it.total, common) if it.is_cut else it.total for text, it in answers.items()}
        rarity = {text: math.log(2 + session.size / (count + 1)) for text, count in counts.items()}
        held = sorted((text for text in texts if counts[text]), key=lambda text: (counts[text], -len(text)))
        questions = _questions(query, held, atoms)
        found = list(pool.map(lambda each: session.sample(f"{required} {each[0]}", _SAMPLE // 3), questions))
    words_by_file: dict[ZoektFile, set[str]] = {}
    bonus: Counter[ZoektFile] = Counter()
    for text, answer in answers.items():
        for file in answer.files:
            words_by_file.setdefault(file, set()).add(text)
    for (_, words, is_telling), answer in zip(questions, found, strict=True):
        for file in answer.files:
            words_by_file.setdefault(file, set()).update(words)
            bonus[file] += is_telling

    def score(file: ZoektFile) -> float:
        folder, _, name = file.path.lower().rpartition("/")
        gains = (rarity[it] * ((it in words_by_file[file]) + 1.5 * (it in name) + 0.5 * (it in folder)) for it in texts)
        return sum(gains) * (1 + bonus[file])

    factors = role_factors(query.roles)
    likely = sorted(words_by_file, key=lambda file: (-score(file), file))[:_MOST_WITH_ROLES]
    best = sorted(likely, key=lambda file: -score(file) * factors[roles_of(file.path, b"")])[:_MOST_FILES]
    is_whole = len(best) == len(words_by_file) and not any(each.is_cut for each in answers.values())
    return Shortlist(best, {term: counts[text] for term, text in needles.items() if text in counts}, is_whole)


def _questions(query: Query, held: list[str], atoms: Mapping[str, str]) -> list[tuple[str, list[str], bool]]:
    """Further queries, which find the files that hold several of the words. `held` has the rarest word first.

    Each comes with the words that its files then hold, and whether a match is a strong sign in itself.
    """
    groups = [held[:count] for count in dict.fromkeys((len(held), 3, 2)) if 1 < count <= len(held)]
    questions = [(" ".join(atoms[text] for text in group), group, False) for group in groups]
    if held:
        in_a_name = dialect.atom("file", f"(?:{'|'.join(map(escaped, held))})[^/]*$")
        questions.append((f"{in_a_name} {' '.join(atoms[text] for text in held[:2])}", held[:2], False))
        questions.append((in_a_name, [], False))
    if query.name:
        questions.append((dialect.declaration(query.name.decode()), held, True))
    runs = re.findall(r"(?=\b([A-Za-z]{2,}+[ :,]{1,2}[A-Za-z]++[ :,]{1,2}[A-Za-z]{2,}+)\b)", query.text)
    if runs and not query.name:
        chosen = sorted(dict.fromkeys(runs), key=len)[-_MOST_RUNS:]
        questions.append((dialect.either(dialect.atom("content", each) for each in chosen), held[:3], True))
    return questions
