"""When the standard libraries join a ranked search that did not ask for them.

They are often far larger than the project and hold nearly every common word, so they would slow each search down
and shift what counts as a rare term. They therefore join only where the rest cannot answer.
"""

from acdc_mcp.index import postings
from acdc_mcp.index.vocabulary import Field
from acdc_mcp.search import scoring
from acdc_mcp.search.ranked.query import Query
from acdc_mcp.search.ranked.spelling import respell
from acdc_mcp.search.scope import Scope
from acdc_mcp.search.scoring import QueryTerm


def needs_standard_libraries(rest: Scope, query: Query) -> bool:
    """True for quoted text, a name that the rest does not declare, and a word that the rest lacks."""
    if query.required:
        return True
    if query.is_long:
        return False
    is_plain_word = query.text.isalpha() and query.text.islower()
    if query.name and not is_plain_word:
        found = scoring.gather(rest, QueryTerm(Field.WORD, query.name.lower()))
        if not (found.packed & postings.DECLARED).any():
            return True
    words = [term for term in query.terms if term.field is Field.STEM and term.weight >= 1 and not term.stands_for]
    matches = [scoring.gather(rest, term) for term in words]
    if matches and all(len(each.docs) for each in matches):
        return False
    # In a sentence, a word that the rest spells a little differently is likelier meant for it: "recovery", "recover".
    return bool(query.name) or not respell(rest, query, matches)[1]
