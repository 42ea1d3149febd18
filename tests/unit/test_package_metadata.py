"""Whatever a package manager's files hold, reading them ends in packages with safe names, or in a stated gap."""

import json
import re

from hypothesis import given
from hypothesis import strategies as st
from support.fuzz import seeded

from acdc_mcp.packages.projects import discover, manifests_among

_INFO = ".venv/lib/python3.12/site-packages/a-1.dist-info"
SOUND = {
    "pyproject.toml": '[project]\nname = "app"\n',
    "uv.lock": '[[package]]\nname = "app"\nversion = "1"\nsource = { virtual = "." }\ndependencies = [{ name = "a" }]\n'
    '[[package]]\nname = "a"\nversion = "1"\n',
    "b/poetry.lock": '[[package]]\nname = "a"\nversion = "1"\n',
    "b/poetry.toml": '[virtualenvs]\npath = "envs"\n',
    ".venv/pyvenv.cfg": "",
    f"{_INFO}/METADATA": "Name: a\nVersion: 1\n",
    f"{_INFO}/RECORD": "a/a.py,,\n",
    f"{_INFO}/direct_url.json": '{"url": "file:///a", "dir_info": {"editable": false}}',
    "package.json": '{"dependencies": {"a": "1"}}',
    "package-lock.json": json.dumps({"packages": {"node_modules/a": {"version": "1.0.0"}}}),
    "node_modules/a/package.json": '{"name": "a", "version": "1.0.0"}',
    "b/package.json": "{}",
    "b/yarn.lock": 'a@^1:\n  version "1.0.0"\n',
    "b/.pnp.data.json": '{"packageLocation": "../node_modules/a/"}',
    "Cargo.toml": '[package]\nname = "app"\n[dependencies]\nc = { path = "c" }\n',
    "Cargo.lock": '[[package]]\nname = "a"\nversion = "1.0.0"\nsource = "registry+x"\n',
    "go.mod": "module app\ngo 1.21\nrequire (\n\tx.test/a v1.0.0\n)\nreplace x.test/a => ./c\n",
    "b/go.mod": "module b\n",
    "b/vendor/modules.txt": "# x.test/a v1.0.0 => x.test/b v1.1.0\nx.test/a\n",
}
_PIECES = [*"{}[]()\"'=,:#@/\\.\n\0\x1b~", "..", "=>", "null", "true", "1", "[]", "{}", "\\u0000", "\\ud800", "\ufeff"]
_EDITS = st.tuples(st.sampled_from(sorted(SOUND)), st.integers(0, 40), st.sampled_from(_PIECES), st.booleans())


def survey_of(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text.encode())
    return discover({folder: manifests_among(files)}, {})


def test_files_saved_on_windows_read_the_same(tmp_path):
    clean = survey_of(tmp_path, SOUND)
    saved = survey_of(tmp_path, {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in SOUND.items()})
    assert {str(each.name) for each in clean.packages} == {"pkg:pypi/a@1", "pkg:npm/a@1.0.0"}
    assert (saved.packages, saved.gaps) == (clean.packages, clean.gaps)


@seeded(150)
@given(edits=st.lists(_EDITS, min_size=1, max_size=8))
def test_broken_metadata_raises_nothing_and_names_nothing_unsafe(edits, tmp_path):
    files = dict(SOUND)
    for path, at, piece, replaces in edits:
        words = re.findall(r'"[^"]*"|\w+|\W', files[path]) or [""]
        at %= len(words)
        words[at] = piece if replaces else words[at][:1] + piece + words[at][1:]
        files[path] = "".join(words)
    survey = survey_of(tmp_path, files)
    for package in survey.packages:
        assert re.fullmatch(r"pkg:\w+/[\w@.~+!/-]+", str(package.name))
        assert package.location.is_relative_to(tmp_path)
    assert all(gap.sentence().isprintable() for gap in survey.gaps)
