"""`impact` for people: annotations, a summary, paths, the hook for pre-commit, and the workflow in the docs."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from support import Upstream
from support.cache import COMMAND
from support.programs import need

from acdc_mcp.terminal import formats

SHOP = {"app/lib.py": "def pay(a):\n    pass\n", "app/use, 100%: é.py": "from lib import pay\npay(1)\n"}
SHOP["app/test_pay.py"] = "from lib import pay\n\n\ndef test_pay(*given):\n    pay(*given)\n"
BROKEN = "def pay(a, b):\n    pass\n"
NASTY = '<img src=x onerror=a()> `` ![a](//b) @ana #1 __a__ "]) --> %% $$a$$ &lt; ```\n::error::a ##[error]b'


def test_each_form_of_a_real_answer(upstream, cli, monkeypatch):
    upstream.commit(SHOP)
    monkeypatch.chdir(upstream.path / "app")
    assert cli("impact", "--format=github", workspace=".").stdout == ""
    Path("lib.py").write_text(BROKEN)
    github, markdown, paths = (cli("impact", "--format", each, workspace=".") for each in formats.FORMATS)
    assert {each.returncode for each in (github, markdown, paths)} == {1}
    assert [line for line in github.stdout.splitlines() if not line.startswith("::warning file=app/test_pay.py,")] == [
        "::error file=app/use%2C 100%25%3A é.py,line=2::the call does not fit pay: `b` is missing"
    ]
    assert "- `app/use, 100%: é.py:2`: the call does not fit pay: `b` is missing  \n  `pay(1)`\n" in markdown.stdout
    assert markdown.stdout.endswith('n0["pay"]\n  n1[["app/test#95;pay#46;py"]]\n  n0 --> n1\n```\n')
    assert paths.stdout == "app/test_pay.py\n"
    assert cli("impact", "--format=paths", "--show=breaks").returncode == 2
    assert cli("impact", "--format=github", "--json").returncode == 2


def nasty_answer():
    place = {"repo": "here", "path": NASTY}
    data = {
        "finished": False,
        "notes": [NASTY],
        "breaks": [{**place, "line": 1, "text": NASTY, "reason": NASTY, "certain": True}],
        "leftovers": [
            {**place, "repo": NASTY, "line": 2, "text": NASTY, "name": NASTY, "replacement": NASTY, "reason": "renamed"}
        ],
        "companions": [{"repo": "here", "path": "`", "reasons": [NASTY], "likely": True}],
        "tests": [{**place, "chain": ["end", "a", "b", NASTY[:50], NASTY[50:]]}],
        "routes": [{"method": "GET", "path": "/a/<int:id>/{b}", "chain": ["view", NASTY[50:]]}],
        "test_commands": [NASTY, "```"],
        "all_tests": ["here: -p.py", "here: a b.py", "there: c.py"],
    }
    return formats.Answer(NASTY, data, {"here": ""}, ["here", "there"])


def test_text_stays_text_in_annotations():
    lines = list(formats.as_annotations(nasty_answer()))
    commands = [re.fullmatch(r"::(\w+)(?: file=[^,:\n]+,line=(\d))?::[^\n]+", each).groups() for each in lines]
    assert commands == [("warning", None), ("error", "1"), ("warning", None)]
    assert not re.search(r"%(?!25|3A|2C)", "".join(lines))
    assert not re.search(r"\n|##\[", "".join(formats.remarks(nasty_answer())))
    assert list(formats.as_paths(nasty_answer())) == ["./-p.py", "a b.py"]


def test_text_stays_text_in_markdown_and_in_the_chart():
    tokens = MarkdownIt("commonmark").parse("\n".join(formats.as_markdown(nasty_answer())))
    inline = [child for token in tokens for child in token.children or ()]
    assert {each.type for each in inline} == {"text", "code_inline", "hardbreak"}
    assert re.fullmatch(r"[\w .,:;()]*", "".join(each.content for each in inline if each.type == "text"))
    commands, chart = (each.content for each in tokens if each.type == "fence")
    assert commands == NASTY.replace("\n", r"\n") + "\n```\n"
    label = r'"(?:[^\W_]|[ /…]|#\d+;)+"'
    shapes = re.sub(label, "", chart).split()
    assert " ".join(shapes) == (
        "flowchart LR n0[] n1[] n2([]) n3[] n4[] n5[] n6[[]] "
        "n0 --> n1 n1 --> n2 n0 --> n3 n3 --> n4 n4 --> n5 n5 --> n6"
    )


def test_actionlint_accepts_the_workflow_in_the_docs(pytestconfig):
    (workflow,) = re.findall(r"```yaml\n(name:.*?)```", (pytestconfig.rootpath / "docs/hook.md").read_text(), re.DOTALL)
    result = subprocess.run([need("actionlint"), "-"], input=workflow, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")


@pytest.mark.skipif(not Path(sys.prefix, "wheels").exists(), reason="tox downloads the dependencies' wheels")
def test_pre_commit_installs_the_hook_and_judges_what_is_staged(pytestconfig, upstream, cache, home, tmp_path):
    project = Upstream(tmp_path / "project")
    shutil.copytree(pytestconfig.rootpath / "src", project.path / "src", ignore=shutil.ignore_patterns("__pycache__"))
    names = ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml")
    revision = project.commit({name: (pytestconfig.rootpath / name).read_bytes() for name in names})
    settings = f"repos: [{{repo: '{project.url}', rev: '{revision}', hooks: [{{id: acdc-impact}}]}}]"
    upstream.commit({**SHOP, ".pre-commit-config.yaml": settings})
    offline = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(Path(sys.prefix, "wheels"))}
    offline["PIP_NO_COMPILE"] = "0"  # pip reads this as the value of "compile"
    env = {**os.environ, **cache.variables(), **offline, "VIRTUALENV_NO_PERIODIC_UPDATE": "1"}
    env["PATH"] = os.pathsep.join(each for each in os.get_exec_path() if Path(each) != Path(COMMAND).parent)
    subprocess.run([need("pre-commit"), "install"], cwd=upstream.path, env=env, check=True)

    def commit():
        command = ["git", "-c", "user.name=A", "-c", "user.email=a@example.invalid", "commit", "--all", "--message=A"]
        return subprocess.run(command, cwd=upstream.path, env=env, capture_output=True, text=True)

    (upstream.path / "app/lib.py").unlink()
    refused = commit()
    assert (refused.returncode, "\n1: from lib import pay\n" in refused.stderr) == (1, True), refused.stderr
    (upstream.path / "app/lib.py").write_text("def pay(a, b=0):\n    pass\n")
    (upstream.path / "app/draft.py").write_text("from lib import nothing\n")
    assert commit().returncode == 0
