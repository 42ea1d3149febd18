"""Whoosh's own searcher, reading through the codec, is the oracle for the fast scorer."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.fuzz import seeded
from support.index import Index
from whoosh import index, query, scoring

from acdc_mcp.index import analysis
from acdc_mcp.index.vocabulary import Field
from acdc_mcp.search import weights
from acdc_mcp.search.scoring import QueryTerm, gather, rough_scores

WORDS = ["alpha", "Alpha", "running", "getUserID", "get_user", "user", "größe", "用户身份", "x1", "alphabet_soup_7"]
TERMS = sorted(
    {(Field.WORD, analysis.fold(word.encode())) for word in WORDS}
    | {(Field.STEM, stem) for word in WORDS for stem in analysis.stems(word.encode())}
    | {(Field.STEM, b"nowhere")}
)
texts = st.lists(st.sampled_from([*WORDS, "\n"]), max_size=60).map(lambda words: " ".join(words).encode())
changes = st.dictionaries(
    st.sampled_from([f"{letter}.txt" for letter in "abcdefgh"]), texts | st.sampled_from([None, b"alpha\0"])
)


class OurBM25(scoring.BM25F):
    """Whoosh's BM25, with the product's rarity and with statistics that leave out deleted files."""

    def scorer(self, searcher, fieldname, text, qf=1):
        scorer = super().scorer(searcher, fieldname, text, qf)
        scorer.avgfl = searcher.get_parent().field_length(fieldname) / searcher.get_parent().doc_count()
        return scorer

    def idf(self, searcher, fieldname, text):
        everything = searcher.get_parent()
        files = everything.doc_frequency(fieldname, text)
        return weights.IDF_FLOOR + math.log(1 + (everything.doc_count() - files + 0.5) / (files + 0.5))


@seeded(60)
@given(st.lists(changes, min_size=1, max_size=4), st.sets(st.sampled_from(TERMS), min_size=1, max_size=4))
def test_the_fast_scorer_agrees_with_whoosh_through_updates_and_deletions(tmp_path_factory, history, terms):
    ours = Index(tmp_path_factory.mktemp("index"))
    ours.update({"kept.txt": b"alpha user"})
    for change in history:
        ours.update(change)
    scope = ours.scope()
    scores = rough_scores(scope, [gather(scope, QueryTerm(*term)) for term in terms]) * (weights.K1 + 1)
    fast = {scope.corpus.address(doc)[1]: scores[doc] for doc in np.flatnonzero(scores)}

    opened = index.open_dir(ours.folder, indexname="v1")
    with opened.searcher(weighting=OurBM25(B=weights.B, K1=weights.K1)) as searcher:
        hits = searcher.search(query.Or([query.Term(field.value, text) for field, text in terms]), limit=None)
        assert fast == pytest.approx({hit["path"]: hit.score for hit in hits}, rel=1e-4)
        stored = {each["path"]: each["text"].rstrip("\n").encode() for each in searcher.all_stored_fields()}
    assert stored == {path: data.rstrip(b"\n") for path, data in ours.files.items() if b"\0" not in data}
