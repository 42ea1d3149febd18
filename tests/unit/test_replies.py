"""Whatever is asked, and however small the reply size, an answer is whole, harmless and within that size."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.fuzz import seeded
from support.index import Index
from support.library import ask, open_library

from acdc_mcp.errors import UsageError
from acdc_mcp.printable import printable
from acdc_mcp.settings import load_settings

PIECES = [
    "rotate",
    "Token",
    "get_user",
    "用户",
    "é",
    "İ",
    "7",
    "0x1f",
    "src",
    ".py",
    "::",
    "**",
    *"\"'\\/!{},[](#-_. \n\t\0",
]
words = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=6).map("".join)
numbers = st.sampled_from([0, 1, 2, 20, 100])
filters = {"path": words, "extension": words, "limit": numbers, "offset": numbers}
calls = st.one_of(
    st.tuples(st.just(tool), st.fixed_dictionaries(required, optional=optional))
    for tool, required, optional in [
        ("search_code", {"query": words}, {"limit": numbers, "context_lines": numbers}),
        ("search_code", {"query": words, "mode": st.sampled_from(["ranked", "literal", "regex"])}, filters),
        ("find_symbol", {"name": words}, {"limit": numbers, "offset": numbers}),
        ("read_file", {"path": st.just("src/0.py") | words}, {"symbol": words, "start_line": numbers}),
        ("list_files", {}, {"path": st.just("src/0.py") | words, "offset": numbers, "repo": words}),
    ]
)


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    """By reply size."""
    folder = tmp_path_factory.mktemp("cache")
    flags = {"urls": "https://host/repo", "cache_dir": f"{folder}/clones", "index_dir": str(folder)}
    (folder / "host_repo").mkdir()
    text = "class Token:\n    def rotate(self, é):\n        get_user('用户\x1b[2J')\n## a: b\n" + "x 用户 rotate" * 90
    Index(folder / "host_repo").update({f"src/{n}.py": f"{text}\n".encode() * (1 + n % 9) for n in range(40)})
    every = {size: load_settings(flags | {"max_reply_size": str(size)}, {}) for size in (500, 1500, 10_000)}
    return {size: open_library(settings) for size, settings in every.items()}


@seeded(300)
@given(calls, st.sampled_from([500, 1500, 10_000]))
def test_any_call_gets_a_reply_that_fits_or_a_clear_error(libraries, call, size):
    tool, arguments = call
    try:
        text = ask(libraries[size], tool, **arguments)
    except UsageError as error:
        assert printable(str(error)) == str(error)
        return
    assert len(text.encode()) <= size
    assert all(printable(line) == line for line in text.split("\n"))
    headers = re.findall(r"^## .*", text, re.MULTILINE)
    assert all(header.startswith("## host/repo: ") for header in headers)
    if tool == "search_code" and (shown := re.search(r"showing (\d+)-(\d+)", text)):
        assert len(headers) == int(shown[2]) - int(shown[1]) + 1
