"""Words to terms, and paths to roles."""

import pytest
from snowballstemmer.english_stemmer import EnglishStemmer

from acdc_mcp.index import analysis, builder
from acdc_mcp.index.documents import read_document
from acdc_mcp.index.roles import Role, roles_of


@pytest.mark.parametrize(
    ("word", "stems"),
    [
        ("getUserIDs", "get user id"),
        ("HTTPServer", "http server"),
        ("__rotate_tokens__", "rotat token"),
        ("sha256sum", "sha256sum sha sum"),
        ("0xdeadbeef", ""),
        ("验证用户", "验证 证用 用户"),
        ("GRÖßE", "grösse"),
    ],
)
def test_stems(word, stems):
    assert analysis.stems(word.encode()) == stems.encode().split()


@pytest.mark.parametrize(
    ("path", "roles"),
    [
        ("src/contest/latest.py", 0),
        ("CMakeLists.txt", 0),
        ("pkg/server_test.go", Role.TEST),
        ("shop/FooTest.java", Role.TEST),
        ("src/main/FooTest.java", 0),
        ("docs/examples/app.py", Role.DOC | Role.EXAMPLE),
        ("vendor/lib/a.min.js", Role.VENDORED | Role.GENERATED),
        ("CHANGELOG.md", Role.HISTORY | Role.DOC),
    ],
)
def test_roles(path, roles):
    assert roles_of(path, b"") == roles


@pytest.mark.parametrize("word", ["aB", "a_", "用户"])
def test_text_with_few_words_of_many_parts_ends_a_segment_early(word, tmp_path, monkeypatch):
    monkeypatch.setattr(builder, "_MOST_LOAD", 1000)
    dense, plain = (
        [read_document(str(number), text.encode()) for number in range(4)] for text in (word * 1000, "ab" * 1000)
    )
    assert max(record.docs for record in builder.write_segments(tmp_path, dense)) <= 2
    assert [record.docs for record in builder.write_segments(tmp_path, plain)] == [4]


def test_the_stemmer_gives_the_stems_that_indexes_hold_in_c_and_in_python():
    """Snowball 3.0 stems these otherwise. If this fails after an upgrade, raise `RULES`."""
    words = ["internal", "interval", "generously", "university", "emergency", "organization"]
    expected = ["internal", "interval", "generous", "universiti", "emergenc", "organiz"]
    assert [analysis.stems(word.encode())[0].decode() for word in words] == expected
    assert EnglishStemmer().stemWords(words) == expected
