"""Narrowing never loses a match: files and lines equal those of a plain scan."""

import codecs
import random
from functools import partial
from itertools import count, islice

import pytest
import re2
from hypothesis import assume, example, given
from hypothesis import strategies as st
from support.fuzz import seeded
from support.index import Index

from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError
from acdc_mcp.search.exact import matcher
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
    results = search_exact(scope, pattern, Page(limit=200, context_lines=0, text_bytes=10**9), Budget())
    found = {hit.path: [line.number for (line,) in hit.excerpts] for hit in results.hits}
    assert found == {path: numbers for path, numbers in scanned.items() if numbers}
    assert results.total == len(found)
    assert results.lines in (None, sum(map(len, found.values())))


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


@pytest.fixture(scope="module")
def phrases(tmp_path_factory):
    """ASCII alone, in several segments, and with enough files that each kind of fragment narrows the search."""
    chance, index = random.Random(5), Index(tmp_path_factory.mktemp("phrases"))
    words = ["lock", "spin_lock", "Unlock", "SKB", "sk", "skb_put", "return", "noreturn", "kfree", *"x" * 30]
    for _ in range(3):
        lines = (chance.choice(" (>").join(chance.choices(words, k=4)) for _ in count())
        sizes = {f"{chance.randrange(150)}.c": chance.choice([1, 3, 200]) for _ in range(60)}
        index.update({path: "\n".join(islice(lines, size)).encode() for path, size in sizes.items()})
    return index.scope(), {path: data.splitlines() for path, data in index.files.items()}


@pytest.mark.parametrize("text", ["lock(sk", "return skb", "K>KFREE>s", "skb_put(lock(", " sk ", "pin_lo", "turn unl"])
def test_phrases_of_common_words(phrases, text):
    assert_equals_a_plain_scan(phrases, literal_pattern(text), re2.escape(text), False)
    for source in (rf"\b{re2.escape(text)}", rf"{text[0]}\w*{re2.escape(text[2:])}", f"(?-i){re2.escape(text)}"):
        assert_equals_a_plain_scan(phrases, regex_pattern(source), source, False)


def test_a_search_past_its_budget_is_marked_partial(repositories):
    budget = Budget()
    budget.cancel()
    assert search_exact(repositories[0][0], regex_pattern(r"\w\W"), Page(), budget).total == 0
    assert "partial" in budget.omissions[0]


def lines_found(scope, pattern, budget):
    hits = search_exact(scope, pattern, Page(limit=100, context_lines=0, text_bytes=10**9), budget).hits
    return {hit.path: [line.number for excerpt in hit.excerpts for line in excerpt] for hit in hits}


@seeded(80)
@given(st.integers(0, 3), regexes, st.sampled_from([r"\n", r"[\n]", r"\x0a+", r"\n.*\n", r"\n?"]), regexes)
def test_regexes_across_lines(repositories, which, before, line_end, after):
    source = f"(?:{before}){line_end}(?:{after})"
    assume("(?-m)" not in source and source.isascii())
    try:
        pattern = regex_pattern(source)
    except UsageError:
        assume(False)
    scope, files = repositories[which]
    regex, scanned = re2.compile(f"(?im){source}".encode()), {}
    for path, lines in files.items():
        text = b"".join(line + b"\n" for line in lines)
        spans = [match.span() for match in regex.finditer(text) if match.start() < len(text)]
        edges = [(text.count(b"\n", 0, start), text.count(b"\n", 0, max(start, end - 1))) for start, end in spans]
        if numbers := {number + 1 for first, last in edges for number in range(first, last + 1)}:
            scanned[path] = sorted(numbers)
    assert lines_found(scope, pattern, Budget()) == scanned


@seeded(60)
@given(st.integers(0, 3), regexes, st.sampled_from([100, 400, 2000]))
def test_a_search_in_small_steps_is_whole_or_says_so(repositories, which, source, work):
    try:
        whole = lines_found(repositories[which][0], regex_pattern(source), Budget())
    except UsageError:
        assume(False)
    with pytest.MonkeyPatch.context() as patch:
        pattern, budget = regex_pattern(source), Budget()
        patch.setattr(matcher, "_MOST_WORK", max(work, 2 * pattern.matcher.cost))
        assert lines_found(repositories[which][0], pattern, budget) == whole or "in pieces" in budget.omissions[0]


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    index = Index(tmp_path_factory.mktemp("sample"))
    code = "def retry_upload(items):\r\n    total = $price + items[0]\r\n    return alpha  # été\r\n"
    long_line = "ab " * 100_000 + "x" + "y" * 900 + "z"
    index.update({"a.py": code.encode(), "b.py": b"beta = 42\n", "long.txt": long_line.encode()})
    return index.scope()


@pytest.mark.parametrize(
    ("pattern", "paths", "is_noted"),
    [
        (regex_pattern("x.{900}z"), ["long.txt"], False),
        (regex_pattern("x.{901}z"), [], False),
        (regex_pattern("^ab.*x.{900}z"), [], True),
        (regex_pattern("^ab.*xy+z"), ["long.txt"], False),
        (literal_pattern("x" + "y" * 900 + "z"), ["long.txt"], False),
    ],
    ids=range(5),
)
def test_a_large_pattern_reads_a_long_line_in_pieces(sample, pattern, paths, is_noted):
    budget = Budget()
    assert list(lines_found(sample, pattern, budget)) == paths
    assert bool(budget.omissions) == is_noted


@pytest.mark.parametrize(
    ("make_pattern", "query", "advice"),
    [
        (regex_pattern, r"alpha\|beta", "`alpha|beta` matches 2 files"),
        (regex_pattern, r"gamma\|delta", "`gamma|delta` matches nothing either"),
        (regex_pattern, r"\(alpha\|gamma\)", "`(alpha|gamma)` matches 1 file"),
        (regex_pattern, r"= [0-9]\{2\}", "`= [0-9]{2}` matches 1 file"),
        (regex_pattern, r"[0-9]\+$", "`[0-9]+$` matches 1 file"),
        (regex_pattern, r"\<beta\>", r"`\bbeta\b` matches 1 file"),
        (regex_pattern, r"beta\\s=", r"`beta\s=` matches 1 file"),
        (regex_pattern, "= [:digit:]{2}", "`= [[:digit:]]{2}` matches 1 file"),
        (regex_pattern, r"beta = \d{,3}", r"`beta = \d{0,3}` matches 1 file"),
        (regex_pattern, "/bet./i", "`bet.` matches 1 file"),
        (regex_pattern, r"items\):\r$", r"`items\):$` matches 1 file"),
        (regex_pattern, r"\bété\b", "`été` matches 1 file"),
        (regex_pattern, "retry*load", "`retry.*load` matches 1 file"),
        (regex_pattern, "(?s)retry.*alpha", r"`(?s)retry.*alpha\n?` matches 1 file"),
        (regex_pattern, "retry_upload(items)", 'The same query with mode="literal" matches 1 file'),
        (regex_pattern, "$price", 'The same query with mode="literal" matches 1 file'),
        (regex_pattern, "-i 'bet.'", "`bet.` matches 1 file"),
        (literal_pattern, "alpha|beta", 'The same query with mode="regex" matches 2 files'),
        (literal_pattern, r"retry_upload\(", 'The same query with mode="regex" matches 1 file'),
        (literal_pattern, "retry*(items", r'`retry.*\(items` with mode="regex" matches 1 file'),
        (literal_pattern, "(items):\ntotal", r'`\(items\):\s*\n\s*total` with mode="regex" matches 1 file'),
        (literal_pattern, "retry_upload path:a.py", "`extension` and `repo`. `retry_upload` matches 1 file"),
        (literal_pattern, '"beta = 42"', "`beta = 42` matches 1 file"),
        (literal_pattern, "alpha OR beta", 'mode="boolean"'),
        (partial(literal_pattern, case_sensitive=True), "BETA", "with case_sensitive=false matches 1 file"),
    ],
)
def test_a_zero_explains_syntax_from_elsewhere(sample, make_pattern, query, advice):
    results = search_exact(sample, make_pattern(query), Page(), Budget())
    assert results.total == 0
    assert advice in results.notes[0]


@pytest.mark.parametrize("query", ["gamma", r"gamma\(\)", r"a \|\| b", r"gamma\s+delta", "std::path::Path"])
def test_a_plain_zero_has_no_note(sample, query):
    assert search_exact(sample, regex_pattern(query), Page(), Budget()).notes == []
