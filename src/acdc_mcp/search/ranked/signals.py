"""The second pass of ranking. Each signal gives every candidate a value from 0 to 1."""

import re
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from acdc_mcp.index import analysis, postings
from acdc_mcp.index.corpus import Docs
from acdc_mcp.index.declarations import is_in_a_programming_language
from acdc_mcp.index.postings import Mark
from acdc_mcp.index.roles import Role
from acdc_mcp.search.ranked.candidates import Candidates, Values
from acdc_mcp.search.ranked.passages import declarations_of
from acdc_mcp.search.ranked.query import Query
from acdc_mcp.search.scope import Scope
from acdc_mcp.search.scoring import STRENGTH_BY_MARKS, saturation
from acdc_mcp.search.weights import FACTORS, REPORTS

_MOST_READ = 12
_VERSION_FOLDER = re.compile(r"(?:^|/)v([0-9]{1,3})/")
_KEY = re.compile(r"\w+(?:[-._:/]\w+)+|[a-z]+[A-Z]\w*")
_FRONT_NAMES = ("index", "mod", "__init__", "lib", "main")
"""A file with one of these names is known by its folder's name."""
_SOURCE_FOLDERS = ("src", "lib", "source", "sources")
_MEMBER_FOLDERS = ("packages", "crates", "libs")
"""These hold the members of a monorepo, of which the main one has the project's name."""
_LEAST_MAIN_SHARE = 1 / 3
_WELL_BEYOND_CODE = 0.2
_NAMED_BY_FOLDER = re.compile(r"([^/]+)/[^/]+$")


def text(candidates: Candidates) -> Values:
    """How often the file's text has the query's terms, by BM25."""
    return candidates.share_of_query(saturation(candidates.packed, candidates.scope.relative_lengths[candidates.docs]))


def declared(candidates: Candidates) -> Values:
    """How much of the query is in the names that the file declares."""
    return candidates.share_of_query(candidates.packed & (Mark.TYPE | Mark.FUNCTION) != 0)


def file_name(candidates: Candidates) -> Values:
    """How much of the query is in the file's name. A term inside a name such as `urlmap.rb` counts half."""
    names = [_bare_name(path).lower().encode() for path in candidates.paths]
    terms = [each.term.text if len(each.term.text) > 2 else b"/" for each in candidates.matches]
    is_inside = np.strings.find(np.array(names), np.array(terms)[:, None]) >= 0
    return candidates.share_of_query(np.maximum(candidates.packed & Mark.FILE_NAME != 0, is_inside / 2))


def _bare_name(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0]


def whole_file_name(candidates: Candidates) -> Values:
    """How much of the file's name is in the query: `session.py` is about sessions, `session_cookie_jar.py` less so."""
    if candidates.query.is_long:  # some of its many words are file names by chance
        return np.zeros(len(candidates.docs))
    heaviest = max(each.term.weight for each in candidates.matches)
    asked = {each.term.text: (each.term.weight / heaviest) ** (1 / 3) for each in reversed(candidates.matches)}
    shares = []
    for path in candidates.paths:
        match = _NAMED_BY_FOLDER.search(path) if _bare_name(path) in _FRONT_NAMES else None
        stems = _stems_of_name(match[1] if match else _bare_name(path))
        shares.append(sum(asked.get(stem, 0) for stem in stems) / max(len(stems), 1))
    return np.array([share**3 for share in shares])


@lru_cache(maxsize=4096)
def _stems_of_name(name: str) -> list[bytes]:
    return [stem for word in analysis.words(name.encode()) for stem in analysis.stems(word)]


def named_file(candidates: Candidates) -> Values:
    """Whether a short query writes the file's name as code does, with a capital: `Logger`, or `RotatingFileHandler`."""
    words = () if candidates.query.is_long else re.findall(r"\w+", candidates.query.text)
    names = {word.lower() for word in words if not word.islower() and not candidates.scope.has_repo_named(word)}
    if not names:
        return np.zeros(len(candidates.docs))
    return np.array([_bare_name(path).lower().replace("_", "") in names for path in candidates.paths], np.float64)


def folder(candidates: Candidates) -> Values:
    """How much of the query is in the names of the file's folders."""
    return candidates.share_of_query(candidates.packed & Mark.FOLDER != 0)


def definition(candidates: Candidates) -> Values:
    """Whether the file declares the identifier that is the query, in that letter case; or those that it mentions."""
    is_name = np.array([each.term.is_name for each in candidates.matches])
    strengths = np.where(is_name[:, None], STRENGTH_BY_MARKS[candidates.packed & postings.ALL_MARKS], 0)
    if not candidates.query.name:
        return candidates.share_of_query(strengths) / 2
    values: Values = strengths[0] / 2
    for place in np.flatnonzero(values)[:_MOST_READ].tolist():
        document = candidates.scope.corpus.document(candidates.docs.item(place))
        if next(declarations_of(document, candidates.query.name), None) is not None:
            values[place] *= 2
    return values


def verbatim(candidates: Candidates) -> Values:
    """Whether the file holds the whole query."""
    return np.array([candidates.verbatim.get(doc, 0) for doc in candidates.docs.tolist()], np.float64)


def pinned(candidates: Candidates) -> Values:
    """Whether the file printed the query's message, or has a frame of its traceback."""
    return np.array([pin.value if (pin := candidates.pins.get(doc)) else 0.0 for doc in candidates.docs.tolist()])


def opening(candidates: Candidates) -> Values:
    """How much of the query is in the first zone, where a file says what it is for."""
    return candidates.share_of_query(postings.zones(candidates.packed) & 1)


def phrases(candidates: Candidates) -> Values:
    """Whether the file holds one of the query's phrases."""
    values = np.zeros(len(candidates.docs))
    if wanted := [phrase.encode().lower() for phrase in candidates.query.phrases]:
        for place, doc in enumerate(candidates.docs[: 2 * _MOST_READ].tolist()):
            content = candidates.scope.corpus.document(doc).text.lower()
            values[place] = any(phrase in content for phrase in wanted)
    return values


def mentioned_path(candidates: Candidates) -> Values:
    """Whether the query names the file, by its path or as a dotted module. In a traceback, later frames count more."""
    values = np.zeros(len(candidates.docs))
    if not candidates.query.paths:
        return values
    mentions = "".join(f"/{path}\n/{path.replace('.', '/')}/\n" for path in candidates.query.paths)
    found = []
    for place, path in enumerate(candidates.paths):
        tail = "/" + "/".join(path.split("/")[-2:])
        as_module = mentions.rfind(f"{tail.rpartition('.')[0]}/") if "/" in path else -1
        if (at := max(mentions.rfind(f"{tail}\n"), as_module)) >= 0:
            found.append((at, place))
        elif f"\n/{path.rpartition('/')[2]}\n" in "\n" + mentions:
            values[place] = 0.7
    for earlier, (_, place) in enumerate(sorted(found, reverse=True), 1):
        values[place] = 1 / earlier
    return values


def substance(candidates: Candidates) -> Values:
    """How long the file is, if it holds the query: a stub that names the subject seldom has the answer."""
    lengths = candidates.scope.relative_lengths[candidates.docs]
    return candidates.share_of_query(candidates.packed != 0) * lengths / (lengths + 1)


def beyond_code(candidates: Candidates) -> Values:
    """For a page of docs, how much more of a question it holds than any source file does."""
    if candidates.query.is_long or candidates.query.name:
        return np.zeros(len(candidates.docs))
    roles = candidates.scope.corpus.roles[candidates.docs]
    held = candidates.share_of_query(candidates.packed != 0)
    most_in_code = held[roles & ~np.uint16(Role.HEADER) == 0].max(initial=0)
    values: Values = np.where(roles == Role.DOC, np.maximum(0, held - most_in_code), 0)
    return values


def superseded(candidates: Candidates) -> NDArray[np.bool_]:
    """Whether the file is in a folder such as `v1` while `v2` beside it matches too, and the query names no version."""
    found = [_VERSION_FOLDER.search(path) if "/v" in f"/{path}" else None for path in candidates.paths]
    versions = [(match.string[: match.start()], int(match[1])) if match else ("", 0) for match in found]
    newest = dict(sorted(versions))
    asked = {each.term.text for each in candidates.matches}
    return np.array([0 < number < newest[parent] and b"v%d" % number not in asked for parent, number in versions])


def outside_main(candidates: Candidates, asked_for: int) -> NDArray[np.bool_]:
    """Whether the file is outside its project's main source: `src/`, `lib/`, or the folder that has the project's name.

    That counts only where a good part of the matching source is inside. It spares the kinds of file that were asked
    for, and a page of docs that holds more of the question than any source does.
    """
    corpus, docs = candidates.scope.corpus, candidates.docs
    if candidates.query.is_long:  # a report's fault may be in any part
        return np.zeros(len(docs), np.bool_)
    roles, sources = corpus.roles[docs], corpus.name_numbers[docs]
    is_source = roles & ~np.uint16(Role.HEADER) == 0
    names = (corpus.names[number].short for number in sources.tolist())
    is_main = is_source & list(map(_is_in_main_folder, candidates.paths, names))
    if candidates.query.name and not (is_main & (candidates.packed[0] & postings.DECLARED != 0)).any():
        return np.zeros(len(docs), np.bool_)  # a name's definition comes first wherever it is
    main_by_source, all_by_source = np.bincount(sources, is_main), np.bincount(sources, is_source)
    has_main = main_by_source >= np.maximum(1, _LEAST_MAIN_SHARE * all_by_source)
    is_spared = (roles & np.uint16(asked_for) != 0) | (beyond_code(candidates) > _WELL_BEYOND_CODE)
    is_outside: NDArray[np.bool_] = has_main[sources] & ~is_main & ~is_spared
    return is_outside


def _is_in_main_folder(path: str, project: str) -> bool:
    folders = path.lower().split("/", 2)[:-1]
    if folders and folders[0] in _MEMBER_FOLDERS:
        return folders[1:] == [project.lower()]
    return bool(folders) and folders[0] in (*_SOURCE_FOLDERS, project.lower(), project.lower().replace("-", "_"))


def no_program(candidates: Candidates) -> Values:
    """The factor for a file that a report's fault is unlikely to be in, though it has no role that says so."""
    if not candidates.query.is_long:
        return np.ones(len(candidates.docs))
    is_program = [is_in_a_programming_language(path) and not path.endswith(".sh") for path in candidates.paths]
    return np.where(is_program, 1, REPORTS["no_program"])


def other_repo(scope: Scope, query: Query, docs: Docs) -> Values:
    """The factor for where a file is: in another repository than the query names, or in a package that only joins in.

    Many a plain word is some package's name, so naming one lifts that package and lowers nothing.
    """
    words = set() if query.is_long else set(re.findall(r"\w+(?:[-.]\w+)*", query.text.lower()))
    factors = scope.dependency_factors(docs)
    if named := list(filter(scope.own.has_repo_named, words)):
        factors[~np.any([scope.own.is_in_repo_named(word, docs) for word in named], axis=0)] *= FACTORS["other_repo"]
    if scope.joined is not None and scope.is_joined is not None:
        factors[scope.is_joined.take(docs)] *= FACTORS["package"]
        for word in filter(scope.joined.has_repo_named, words):
            factors[scope.joined.is_in_repo_named(word, docs)] = FACTORS["named_package"]
    return factors


def behind_own_key(candidates: Candidates, scores: Values) -> Values:
    """The factor that puts packages behind the own files that hold the query, if that is a key such as `app.db-url`.

    A package's function or type of that name keeps its place, unless own configuration has the key.
    """
    query, scope, factors = candidates.query, candidates.scope, np.ones(len(scores))
    if scope.is_joined is None or not _KEY.fullmatch(query.text):
        return factors
    is_joined, roles = scope.is_joined[candidates.docs], scope.corpus.roles[candidates.docs]
    holds = candidates.packed[0] != 0 if query.name == query.text.encode() else verbatim(candidates) == 1
    holds &= ~is_joined & (roles & int(Role.GENERATED | Role.VENDORED | Role.HISTORY) == 0)
    if query.name and not (holds & (roles & int(Role.DATA) != 0)).any():
        is_joined = is_joined & (candidates.packed[0] & int(Mark.TYPE | Mark.FUNCTION) == 0)
    if holds.any() and is_joined.any():
        factors[is_joined] = min(1, 0.99 * scores[holds].min() / max(scores[is_joined].max(), 1e-6))
    return factors


SIGNALS: tuple[Callable[[Candidates], Values], ...] = (
    *(text, opening, substance, beyond_code),
    *(declared, definition),
    *(file_name, whole_file_name, named_file, folder, mentioned_path),
    *(verbatim, phrases, pinned),
)
