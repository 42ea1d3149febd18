"""A vocabulary answers as a plain list of its terms would."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.fuzz import seeded

from acdc_mcp.index.builder import segments_in_memory
from acdc_mcp.index.documents import read_document
from acdc_mcp.index.vocabulary import Field, Term

PIECES = ["a", "b", "_", "é", "longprefix"]
fragments = st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map(lambda pieces: "".join(pieces).encode())


@pytest.fixture(scope="module")
def segment():
    chance = random.Random(0)
    texts = (" ".join("".join(chance.choices(PIECES, k=chance.randint(1, 7))) for _ in range(300)) for _ in range(9))
    return next(segments_in_memory(read_document(f"{number}", text.encode()) for number, text in enumerate(texts)))


@seeded(100)
@given(st.sampled_from(Field), fragments)
def test_prefixes_and_suffixes(segment, field, text):
    vocabulary = segment.vocabularies[field]
    terms = vocabulary.terms()
    starting = [term for term in terms if term.startswith(text)]
    assert vocabulary.terms(text) == starting
    assert vocabulary.postings_starting(text).tobytes() == b"".join(map(vocabulary.postings, map(Term.of, starting)))
    assert vocabulary.terms_ending(text) == [term for term in terms if term.endswith(text)]
