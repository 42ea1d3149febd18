"""Installed outside the checkout, in each way that the docs name, the product does its main job."""

import json
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from support import Server, Upstream, resolve_wheels

WHEELS = Path(sys.prefix, "wheels")
pytestmark = pytest.mark.skipif(not WHEELS.exists(), reason="tox downloads the dependencies' wheels")


def pip(*arguments, python=sys.executable):
    command = [sys.executable, "-m", "pip", "--isolated", "--python", python, *arguments]
    subprocess.run([*command, "--quiet", "--no-index", "--find-links", WHEELS], check=True)


@pytest.fixture(scope="module")
def sources(pytestconfig, tmp_path_factory):
    """What to install from. The git URL is of a copy, so that it has the edits that are not yet committed."""
    project = Upstream(tmp_path_factory.mktemp("packaging") / "project")
    shutil.copytree(pytestconfig.rootpath / "src", project.path / "src", ignore=shutil.ignore_patterns("__pycache__"))
    names = ("pyproject.toml", "README.md", "LICENSE")
    project.commit({name: (pytestconfig.rootpath / name).read_bytes() for name in names})
    pip("wheel", "--no-deps", "--wheel-dir", project.path.parent, project.path)
    (wheel,) = project.path.parent.glob("*.whl")
    return {"wheel": str(wheel), "git URL": f"git+{project.url}"}


@pytest.fixture
def does_its_job(cache, new_upstream, tmp_path):
    def check(name, command):
        upstream = new_upstream(name)
        upstream.commit({"auth.go": "package auth\n\nfunc RotateToken() {}\n"})
        env = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"} | cache.variables(upstream)
        server = Server(command, tmp_path / f"{name}.log", env=env, cwd=tmp_path)
        try:
            assert server.search("rotate token").paths == ["auth.go"]
            assert "(function, lines 3-3)" in server.call("find_symbol", name="RotateToken").text
            assert "Warning" not in server.stderr
        finally:
            server.close()

    return check


def test_pip(sources, does_its_job, tmp_path):
    programs = tmp_path / "venv/bin"
    venv.create(programs.parent)
    pip("install", "--no-compile", sources["wheel"], python=programs / "python")
    does_its_job("wheel", [programs / "acdc-mcp"])
    pip("install", "--force-reinstall", "--no-deps", sources["git URL"], python=programs / "python")
    does_its_job("git", [programs / "python", "-m", "acdc_mcp"])


@pytest.mark.parametrize("source", ["wheel", "git URL"])
def test_uvx(sources, does_its_job, source):
    uvx = Path(sys.executable).with_name("uvx")
    options = ["--no-config", "--no-index", "--find-links", WHEELS, "--python", sys.executable]
    does_its_job("uvx", [uvx, *options, "--from", sources[source], "acdc-mcp"])


def test_no_platform_needs_a_compiler():
    problems = json.loads(resolve_wheels.RESULT.read_text())
    assert len(problems) == 10
    assert {target: problem for target, problem in problems.items() if problem} == {}
