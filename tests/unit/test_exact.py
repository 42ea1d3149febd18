"""Narrowing never loses a match: files and lines equal those of a plain scan."""

import codecs
import random

import pytest
import re2
from hypothesis import assume, example, given
from hypothesis import strategies as st
from support.fuzz import seeded
from support.index import Index

from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError
from acdc_mcp.search.exact.grep import search_exact
from acdc_mcp.search.exact.pattern import literal_pattern, regex_pattern
from acdc_mcp.search.results import Page

PIECES = [
    *"abckKs_1.(-] \t",
    "ab",
    "foo",
    "Bar",
    "é",
    "É",
    "ß",
    "ẞ",
    "ſ",
    "\u212a",
    "İ",
    "ς",
    "Σ",
    "ǅ",
    "用",
    "户",
    "😀",
]
ATOMS = [
    *map(re2.escape, PIECES),
    *[r".", r"\w", r"\W", r"\s", r"\S", r"\d", r"\b", r"\B", r"^", r"$", r"\A", r"\z"],
    *[r"[ab]", r"[^a]", r"[a-c]", r"[.-]", r"[],]", r"[\s(]", r"[[:upper:]]", r"\pL", r"\x41", r"\x{e9}", r"\Qa.\E"],
    *("(?i)", "(?-i)", "(?s)", "(?-m)"),
]
REPEATS = ["*", "+", "?", "{2}", "{0,2}", "{1,}", "{0}", "*?", "??"]

literals = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join)
regexes = st.recursive(
    st.sampled_from(ATOMS) | literals.map(re2.escape),
    lambda inner: (
        st.lists(inner, min_size=2, max_size=4).map("".join)
        | st.lists(inner | st.just(""), min_size=2, max_size=3).map("|".join)
        | st.builds(
            "({}{}){}".format, st.sampled_from(["", "?:", "?i:", "?P<n>"]), inner, st.sampled_from(["", *REPEATS])
        )
        | st.builds(str.__add__, inner, st.sampled_from(REPEATS))
    ),
    max_leaves=6,
)


def random_file(chance):
    lines = ("".join(chance.choices(PIECES, k=chance.randrange(12))) for _ in range(chance.choice([0, 1, 2, 5, 150])))
    text = chance.choice(["\n", "\r\n"]).join(lines) + chance.choice(["", "\n"])
    return chance.choice([text.encode()] * 4 + [codecs.BOM_UTF8 + text.encode(), text.encode("utf-16"), None])


@pytest.fixture(scope="module")
def repositories(tmp_path_factory):
    """Random repositories, each after a few updates: a scope, and the lines of each file."""
    made = []
    for seed in range(4):
        chance, index = random.Random(seed), Index(tmp_path_factory.mktemp("index"))
        for _ in range(1 + seed):
            index.update({f"{chance.randrange(50)}.txt": random_file(chance) for _ in range(30)})
        texts = {
            path: data.decode("utf-16" if data.startswith(codecs.BOM_UTF16) else "utf-8-sig")
            for path, data in index.files.items()
        }
        made.append((index.scope(), {path: text.encode().splitlines() for path, text in texts.items()}))
    return made


def assert_equals_a_plain_scan(repository, pattern, source, case_sensitive):
    scope, files = repository
    options = re2.Options()
    options.case_sensitive = case_sensitive
    search = re2.compile(source.encode(), options).search
    scanned = {path: [n for n, line in enumerate(lines, 1) if search(line)] for path, lines in files.items()}
    results = search_exact(scope, pattern, Page(limit=100, context_lines=0), Budget())
    found = {hit.path: [line.number for (line,) in hit.excerpts] for hit in results.hits}
    assert found == {path: numbers for path, numbers in scanned.items() if numbers}
    assert results.total == len(found)


@seeded(200)
@given(st.integers(0, 3), literals, st.booleans())
def test_literals(repositories, which, text, case_sensitive):
    pattern = literal_pattern(text, case_sensitive=case_sensitive)
    assert_equals_a_plain_scan(repositories[which], pattern, re2.escape(text), case_sensitive)


@seeded(250)
@given(st.integers(0, 3), regexes, st.booleans())
@example(0, "^$", False)
@example(1, r"a\s*b|\Sfoo$", False)
def test_regexes(repositories, which, source, case_sensitive):
    try:
        pattern = regex_pattern(source, case_sensitive=case_sensitive)
    except UsageError:
        assume(False)
    assert_equals_a_plain_scan(repositories[which], pattern, source, case_sensitive)


@seeded(400)
@given(st.text(r"ab\[]()^$|*+?{},-:.1QEpPx<>iz", min_size=1, max_size=9))
def test_any_text_is_a_regex_or_a_clear_error(repositories, source):
    try:
        pattern = regex_pattern(source)
    except UsageError as error:
        assert 'mode="literal"' in str(error)
    else:
        assert_equals_a_plain_scan(repositories[0], pattern, source, False)


def test_a_search_past_its_budget_is_marked_partial(repositories):
    budget = Budget()
    budget.cancel()
    assert search_exact(repositories[0][0], regex_pattern(r"\w\W"), Page(), budget).total == 0
    assert "partial" in budget.omissions[0]
