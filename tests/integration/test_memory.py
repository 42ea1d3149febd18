"""A server lives for days, and each edit replaces its corpus."""

import gc
import weakref

import pytest
from support import eventually
from support.library import ask, running_library

from acdc_mcp.settings import load_settings


@pytest.fixture
def no_collections():
    thresholds = gc.get_threshold()
    gc.set_threshold(0)
    yield
    gc.set_threshold(*thresholds)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("search_code", {"query": "pay"}),
        ("search_code", {"query": "pay", "mode": "regex"}),
        ("find_symbol", {"name": "pay", "show": "callers"}),
        ("find_impact", {"name": "pay"}),
    ],
)
def test_a_replaced_corpus_is_freed_at_once(upstream, cache, no_collections, tool, arguments):
    upstream.commit({"cash.py": "def pay(a): ...\n", "shop.py": "import cash\ncash.pay(1)\n"})
    with running_library(load_settings({"workspace": str(upstream.path)}, cache.variables())) as library:
        assert "cash.pay(1)" in ask(library, tool, patience=60, **arguments)
        old = weakref.ref(library.current().corpus)
        (upstream.path / "shop.py").write_text("import cash\ncash.pay(22)\n")
        assert "cash.pay(22)" in ask(library, tool, patience=60, **arguments)
        eventually(lambda: old() is None)
