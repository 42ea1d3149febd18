"""Boolean search equals set arithmetic on a plain scan, and a query that it cannot read gets a clear error."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.fuzz import seeded
from support.index import Index

from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError
from acdc_mcp.search.boolean.searcher import search_boolean
from acdc_mcp.search.results import Page

WORDS = ["retry", "retries", "do_retry", "kafka", "KafkaQueue", "queue", "sqs", "test", "testing", "a.b", "OR", "\n"]
# What a plain scan looks for, for each operand.
OPERANDS = {
    "retry": "retr",
    "Kafka": "(?i)kafka",
    "sqs": "sqs",
    "nowhere": "nowhere",
    "kafka_queue": "(?is)(?=.*kafka)(?=.*queue)",
    "tes*": "tes",
    "retry*": "retr",
    "do_r*": "do_r",
    "afka~": "(?i)kafka",
    "qeueu~": "nowhere",
    "queeu~": "(?i)queue",
    "a.b": r"a\.b",
    '"kafka sqs"': "kafka sqs",
    '"OR"': "OR",
    '"tries"': "tries",
}
texts = st.lists(st.sampled_from(WORDS), max_size=6).map(lambda words: " ".join(words).encode())
changes = st.dictionaries(st.sampled_from([f"{number}.c" for number in range(14)]), texts | st.none(), min_size=4)
trees = st.recursive(
    st.sampled_from(sorted(OPERANDS)),
    lambda inner: (
        st.tuples(st.just("NOT"), st.lists(inner, min_size=1, max_size=1))
        | st.tuples(st.sampled_from([" AND ", " OR ", " "]), st.lists(inner, min_size=2, max_size=4))
    ),
    max_leaves=8,
)


def written(tree):
    if isinstance(tree, str):
        return tree
    operator, children = tree
    parts = [written(each) if isinstance(each, str) else f"({written(each)})" for each in children]
    return f"NOT {parts[0]}" if operator == "NOT" else operator.join(parts)


def holds(tree, text):
    if isinstance(tree, str):
        return bool(re.search(OPERANDS[tree], text))
    operator, children = tree
    values = [holds(each, text) for each in children]
    return not values[0] if operator == "NOT" else any(values) if operator == " OR " else all(values)


def search(scope, text):
    return search_boolean(text, Budget(), scope, Page(limit=100))


@seeded(40)
@given(st.lists(changes, min_size=1, max_size=3), st.lists(trees, min_size=5, max_size=5))
def test_it_equals_set_arithmetic_through_updates_and_deletions(tmp_path_factory, history, queries):
    index = Index(tmp_path_factory.mktemp("index"))
    index.update({"kept.c": b"sqs"})
    for change in history:
        index.update(change)
    scope = index.scope()
    for tree in queries:
        expected = sorted(path for path, data in index.files.items() if holds(tree, data.decode()))
        found = search(scope, written(tree))
        assert (found.total, sorted(hit.path for hit in found.hits)) == (len(expected), expected)


@pytest.fixture(scope="module")
def scope(tmp_path_factory):
    index = Index(tmp_path_factory.mktemp("boolean"))
    files = {
        "a.py": "import os\n\nretry(kafka)\n",
        "b.py": "retry(sqs)\n",
        "c.py": 'print("say \\"hi\\"", kafka)\n',
        "tests/d.py": "retry(kafka)\n",
        "e.md": "Un re\u0301sume\u0301\n",
    }
    index.update({path: text.encode() for path, text in files.items()})
    return index.scope()


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("retry AND (kafka OR sqs) NOT test*", ["a.py", "b.py"]),
        ("retry kafka OR sqs", ["a.py", "b.py", "tests/d.py"]),
        ("sqs OR retry AND os", ["a.py", "b.py"]),
        ("NOT retry AND kafka", ["c.py"]),
        ("(retry)AND(NOT(kafka))", ["b.py"]),
        (r'"\\\"hi"', ["c.py"]),
        ("“retry(sqs)”", ["b.py"]),
        ('résumé résu* resumé~ "un résumé"', ["e.md"]),
    ],
)
def test_syntax(scope, text, paths):
    assert sorted(hit.path for hit in search(scope, text).hits) == paths


def test_ranking_orders_the_files_and_snippets_show_the_wanted_terms(scope):
    hits = search(scope, "kafak~ retr* NOT sqs").hits
    assert [hit.path for hit in hits] == ["a.py", "tests/d.py"]
    assert [line.text for line in hits[0].excerpts[0] if line.match] == ["retry(kafka)"]
    assert [hit.path for hit in search(scope, "NOT sqs").hits] == ["a.py", "c.py", "e.md", "tests/d.py"]


@pytest.mark.parametrize("text", ["retry or sqs", "retry -kafka", "retry || sqs"])
def test_another_tools_operator_gets_a_note(scope, text):
    assert "The operators are AND, OR and NOT" in search(scope, text).notes[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("retry AND", "nothing after AND"),
        ("OR retry", "nothing before OR"),
        ("a AND OR b", "nothing after AND"),
        ("(a NOT)", "nothing after NOT"),
        ("NOT NOT a", "NOT twice"),
        ("(a OR b", "never closed"),
        ("a) OR (b", "closes nothing"),
        ("close()", "empty brackets"),
        ('"open', "not closed"),
        ('a ""', "empty quotes"),
        *((wide, "too wide") for wide in ("*", "a*", "*try", "re*ry", "re?ry", "ab~", "retry~2")),
        ("a " * 65, "more than 64 words"),
        ("(" * 500 + "a" + ")" * 500, "more than 16 deep"),
        ("a" * 5000, "at most 4000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_malformed_query_says_what_is_wrong(scope, text, cause):
    with pytest.raises(UsageError, match=cause):
        search(scope, text)


def test_a_search_that_runs_out_of_time_shows_no_file_that_it_should_have_left_out(scope):
    budget = Budget(seconds=0)
    assert not search_boolean('NOT "retry("', budget, scope, Page()).total
    assert budget.omissions


PIECES = [*'()"“”*~?\\ \n\t:^_é用\0', "AND", "OR", "NOT", " AND ", " OR ", " NOT ", "retry", "kafka", "\u0301", "1"]


@seeded(400)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join) | st.text(max_size=12))
def test_any_text_gets_an_answer_or_a_usage_error(scope, text):
    try:
        found = search(scope, text)
    except UsageError as error:
        assert str(error).endswith((".", '"'))
    else:
        assert found.total == len([list(hit.excerpts) for hit in found.hits])
