import gc
import random
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

from acdc_mcp.languages import all_languages
from acdc_mcp.languages.outlines import definitions_named, outline

LANGUAGES = all_languages().values()
PATHS = ["a" + language.extensions.split()[0] for language in LANGUAGES]
PARSED = [path for path, each in zip(PATHS, LANGUAGES, strict=True) if each.grammar and not each.is_markup]
TOKENS = [*"(){}[]<>,;:.=\"'`#\\\n@$*é", "/*", "*/", "class", "def", "fn", "func", "struct", "a", "#if", "#define"]


@pytest.mark.parametrize("path", PATHS)
def test_random_tokens(path):
    text = ("<?php " + " ".join(random.Random(1).choices(TOKENS, k=2000))).encode()
    for found in (outline(path, text), definitions_named(path, text, "a")):
        for definition in found.definitions:
            assert 1 <= definition.first_line <= definition.line <= definition.last_line <= text.count(b"\n") + 1
            assert len(definition.signature) <= 200


@pytest.mark.parametrize("path", PARSED)
def test_deep_brackets_are_given_up_on(path):
    assert not outline(path, b"<?php x = " + b"(" * 100_000 + b")" * 100_000).complete


@pytest.mark.parametrize(
    ("path", "unit"), [("a.py", b"/* a "), ("a.kt", b"a<"), ("a.c", b"a b "), ("a.js", b"a = b + ")]
)
def test_one_endless_line(path, unit):
    assert not outline(path, unit * (500_000 // len(unit))).complete


def test_what_comes_before_the_trouble_is_kept():
    found = outline("a.js", b"function early() {}\nx = " + b"[" * 100_000)
    assert found.definitions[0].name == "early"


def test_a_long_string_is_no_trouble():
    found = outline("a.py", b'A = "' + b"a+/" * 50_000 + b'"\ndef late(): ...\n')
    assert [definition.name for definition in found.definitions] == ["A", "late"]
    assert found.complete


def test_threads_get_their_own_results():
    def names(number):
        return {found.name for found in outline("a.go", b"func f%d() {}\n" % number * 300).definitions}

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(names, range(16))) == [{f"f{number}"} for number in range(16)]


def test_repeated_calls_keep_no_memory():
    def traced_after(calls):
        for _ in range(calls):
            outline("a.rb", b"class A\n  attr_reader :a\n  def b; end\nend\n" * 20)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        before = traced_after(5)
        assert traced_after(50) - before < 20_000
    finally:
        tracemalloc.stop()
