"""A server keeps the facts of the texts that it used last, within a limit."""

from acdc_mcp.facts.cache import FactsCache
from acdc_mcp.index.documents import read_document
from acdc_mcp.semantics.texts import KeptTexts


def test_the_texts_used_last_are_kept_and_an_edited_one_is_read_anew(tmp_path):
    kept, cache = KeptTexts(most_bytes=5000), FactsCache(tmp_path)

    def facts(path, name):
        return kept.get(read_document(path, f"def {name}(): ...\n".ljust(2000, "\n").encode()), cache).facts

    first, second = facts("a.py", "one"), facts("b.py", "two")
    assert facts("a.py", "one") is first
    assert [each.name for each in facts("a.py", "edited").bindings] == ["edited"]
    assert facts("a.py", "one") is first
    assert facts("b.py", "two") is not second
