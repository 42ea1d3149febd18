"""A sync is failed at each of its writes in turn. The old index or the new one must then be served, whole."""

import itertools
import shutil
from pathlib import Path

import pytest
from support.library import ask, open_library

from acdc_mcp.settings import load_settings

FAULTS = Path(__file__).parents[1] / "support/faults"


@pytest.mark.parametrize("kind", ["full", "kill"])
def test_the_old_or_the_new_index_is_served_whole(upstream, cache, tmp_path, kind):
    upstream.commit({"a.py": "stamp_old\n", "b.py": "stamp_old\n", "kept.py": "steady\n"})
    cache.sync(upstream)
    shutil.copytree(cache.folder, tmp_path / "before")
    upstream.commit({"a.py": "stamp_new\n", "b.py": None, "c.py": "stamp_new\n"})
    counter, states = Path(f"{cache.folder}.writes"), []

    def served():
        library = open_library(load_settings({}, cache.variables(upstream)))
        text = ask(library, "search_code", query="stamp_|steady", mode="regex")
        return text.count("stamp_old"), text.count("stamp_new"), text.count("steady")

    for number in itertools.count(1):
        shutil.rmtree(cache.folder)
        shutil.copytree(tmp_path / "before", cache.folder)
        counter.write_bytes(b"")
        result = cache.cli(
            "sync", upstream, env={"PYTHONPATH": str(FAULTS), "FAULT": f"{cache.folder}|{number}|{kind}"}
        )
        assert "Traceback" not in result.stderr
        states.append(served())
        if counter.stat().st_size < number:
            break
        if number % 4 == 0:
            cache.sync(upstream)
            assert served() == (0, 2, 1)
    assert len(states) > 12
    assert set(states) == {(2, 0, 1), (0, 2, 1)}
