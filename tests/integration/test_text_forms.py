"""Notebooks, old line ends and combining accents are searched as the text that a person sees."""

import json
import unicodedata

import pytest
from support import Cache, Upstream


def notebook(*cells, **metadata):
    picture = {"output_type": "display_data", "data": {"image/png": "only_in_output " * 40_000}}
    listed = [{"cell_type": kind, "source": source.splitlines(True), "outputs": [picture]} for kind, source in cells]
    return json.dumps({"cells": listed, "metadata": metadata, "nbformat": 4})


SALES = notebook(
    ("markdown", "# Sales\n\nSums the takings."),
    ("code", "%matplotlib inline\ndef takings(day):\n    return day % 7"),
    ("code", 'print(takings(1), "é")'),
)
FILES = {
    "sales.ipynb": SALES,
    "stats.ipynb": notebook(("code", "spread <- 3"), kernelspec={"language": "R"}),
    "cut.ipynb": '{"cells": [{"cell_type": "code", "source": ["half_written',
    "mac.py": "def old():\r    pass\r\rold()\r",
    "menu.txt": "soup\n" * 29 + unicodedata.normalize("NFD", "crème brûlée\n"),
    "a.py:2": "really so named\n",
    "a.py": "one = 1\ntwo = one + one\n",
}


@pytest.fixture(scope="module", params=["repository", "workspace"])
def server(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("forms")
    upstream = Upstream(folder / "repo")
    upstream.commit({path: text.encode() for path, text in FILES.items()})
    with Cache(folder / "cache") as cache:
        yield cache.serve(upstream) if request.param == "repository" else cache.serve(workspace=upstream.path)


def body(reply):
    return reply.text.partition("\n## ")[2].split("\n")[1:]


def test_a_hit_in_a_notebook_names_its_cell(server):
    reply = server.search("takings(", mode="literal")
    assert reply.text.startswith("1 file matches. 2 lines in all.\n\n")
    assert body(reply) == [
        "(cell 2)",
        "6- # %matplotlib inline",
        "7: def takings(day):",
        "8-     return day % 7",
        "(cell 3)",
        '10: print(takings(1), "é")',
    ]
    assert body(server.search("spread")) == ["(cell 1)", "2: spread <- 3"]
    assert server.search("only_in_output", mode="literal").text.startswith("0 files match.")


def test_a_notebook_is_read_and_outlined_as_its_cells(server):
    assert body(server.call("list_files", path="sales.ipynb")) == [
        "2-10 # Sales (cell 1)",
        "7-8 def takings(day) (cell 2)",
    ]
    assert body(server.call("read_file", symbol="takings"))[-2:] == ["7: def takings(day):", "8:     return day % 7"]
    assert body(server.call("read_file", path="sales.ipynb:10")) == ["9: # %% 3", '10: print(takings(1), "é")']


def test_a_broken_notebook_is_plain_text(server):
    assert server.search("half_written", mode="literal").paths == ["cut.ipynb"]
    assert "cut.ipynb is not a valid notebook" in server.call("read_file", path="cut.ipynb").text


def test_lone_carriage_returns_end_lines(server):
    assert body(server.search(r"^old\(", mode="regex", context_lines=0)) == ["4: old()"]


@pytest.mark.parametrize("mode", ["ranked", "literal", "boolean"])
@pytest.mark.parametrize("query", ["crème", "CRÈME", "crème brûlée", unicodedata.normalize("NFD", "brûlée")])
def test_an_accent_is_found_in_either_spelling(server, mode, query):
    assert body(server.search(query, mode=mode, context_lines=0)) == [unicodedata.normalize("NFD", "30: crème brûlée")]


def test_a_regex_is_told_of_the_other_spelling(server):
    assert "matches 1 file" in server.search("crème?", mode="regex").text


def test_a_file_really_named_with_a_line_wins(server):
    assert body(server.call("read_file", path="a.py:2")) == ["1: really so named"]


def test_a_line_counts_once_however_often_it_matches(server):
    assert server.search("one", mode="literal", path="a.py").text.startswith("1 file matches. 2 lines in all.")
