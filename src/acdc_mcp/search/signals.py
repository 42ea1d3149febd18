"""The second pass of ranking. Each signal gives every file of the pool a value from 0 to 1."""

import re
from collections.abc import Callable

import numpy as np

from acdc_mcp.index import analysis, postings
from acdc_mcp.index.postings import Mark
from acdc_mcp.search.passages import declaration_of
from acdc_mcp.search.pool import Pool, Values
from acdc_mcp.search.scoring import STRENGTH_BY_MARKS, saturation

_MOST_READ = 12
_NAMED_BY_FOLDER = re.compile(r"(?:^|/)([^/]+)/(?:index|mod|__init__|lib|main)\.\w+$")


def text(pool: Pool) -> Values:
    """BM25."""
    return pool.share_of_query(saturation(pool.packed, pool.scope.relative_lengths[pool.docs]))


def closeness(pool: Pool) -> Values:
    """How much of the query the file's best zone holds."""
    in_zone = np.unpackbits(postings.zones(pool.packed)[..., None], axis=-1)
    best: Values = pool.share_of_query(in_zone).max(axis=-1)
    return best


def declared(pool: Pool) -> Values:
    """How much of the query is in the names that the file declares."""
    return pool.share_of_query(STRENGTH_BY_MARKS[pool.packed & postings.ALL_MARKS])


def file_name(pool: Pool) -> Values:
    """How much of the query is in the file's name."""
    return pool.share_of_query(pool.packed & Mark.FILE_NAME != 0)


def whole_file_name(pool: Pool) -> Values:
    """How much of the file's name is in the query: `session.py` is about sessions, `session_cookie_jar.py` less so."""
    asked = {each.term.text for each in pool.evidence}
    shares = []
    for path in pool.paths:
        name = match[1] if (match := _NAMED_BY_FOLDER.search(path)) else path.rpartition("/")[2].rpartition(".")[0]
        stems = [stem for word in analysis.words(name.encode()) for stem in analysis.stems(word)]
        shares.append(sum(stem in asked for stem in stems) / max(len(stems), 1))
    return np.array(shares) ** 2


def folder(pool: Pool) -> Values:
    """How much of the query is in the names of the file's folders."""
    return pool.share_of_query(pool.packed & Mark.FOLDER != 0)


def definition(pool: Pool) -> Values:
    """Whether the file declares the identifier that is the query, in that letter case; or those that it mentions."""
    is_name = np.array([each.term.is_name for each in pool.evidence])
    strengths = STRENGTH_BY_MARKS[pool.packed & postings.ALL_MARKS] * is_name[:, None]
    if not pool.query.name:
        return pool.share_of_query(strengths) / 2
    values: Values = strengths[0] / 2
    for place in np.flatnonzero(values)[:_MOST_READ].tolist():
        if declaration_of(pool.scope.corpus.document(pool.docs.item(place)), pool.query.name) is not None:
            values[place] *= 2
    return values


def verbatim(pool: Pool) -> Values:
    """Whether the file holds the whole query. Two plain words side by side prove much less than a line of code."""
    typed = pool.query.text
    certainty = 1 if len(typed.split()) > 2 or re.search(r"[^\w\s]", typed) else 0.05
    return np.array([certainty * (doc in pool.verbatim) for doc in pool.docs.tolist()], np.float64)


def phrases(pool: Pool) -> Values:
    """Whether the file holds a quoted text or an error message of a long query."""
    values = np.zeros(len(pool.docs))
    if pool.query.is_long and pool.query.phrases:
        wanted = [phrase.encode() for phrase in pool.query.phrases]
        for place, doc in enumerate(pool.docs[: 2 * _MOST_READ].tolist()):
            content = pool.scope.corpus.document(doc).text
            values[place] = any(phrase in content for phrase in wanted)
    return values


def mentioned_path(pool: Pool) -> Values:
    """Whether the query names the file: by its path, as a traceback does, or as a dotted module."""
    if not pool.query.paths:
        return np.zeros(len(pool.docs))
    mentions = "".join(f"/{path}\n/{path.replace('.', '/')}/\n" for path in pool.query.paths)
    values = []
    for path in pool.paths:
        tail = "/" + "/".join(path.split("/")[-2:])
        is_named = f"{tail}\n" in mentions or ("/" in path and f"{tail.rpartition('.')[0]}/" in mentions)
        values.append(1 if is_named else 0.5 * (f"/{path.rpartition('/')[2]}\n" in mentions))
    return np.array(values, np.float64)


def substance(pool: Pool) -> Values:
    """How long the file is: a stub that names the subject seldom holds the answer."""
    lengths = pool.scope.relative_lengths[pool.docs]
    return lengths / (lengths + 1)


SIGNALS: tuple[Callable[[Pool], Values], ...] = (
    text,
    closeness,
    declared,
    file_name,
    whole_file_name,
    folder,
    definition,
    verbatim,
    phrases,
    mentioned_path,
    substance,
)
