import os

import pytest
from support import Cache, Upstream, eventually

_INHERITED = ("ACDC_MCP_", "GIT_", "SSH_", "UV_", "XDG_", "VIRTUAL_ENV", "CLAUDE_PROJECT_DIR")
_INHERITED += ("CONDA_", "MAMBA_", "HATCH_", "WORKON_", "PYENV_ROOT", "GOWORK", "GEM_", "BUNDLE_")
_INHERITED += ("GH_", "GITHUB_", "GITLAB_", "GITEA_", "FORGEJO_", "CODEBERG_", "BITBUCKET_")


def pytest_sessionstart():
    if marker := os.environ.get("STILL_INSTALLING"):  # by .ci/run
        eventually(lambda: not os.path.exists(marker), seconds=1800)


def _move_home(patch, folder):
    patch.setenv("HOME", str(folder))
    patch.setenv("USERPROFILE", str(folder))
    patch.setenv("GIT_CONFIG_GLOBAL", str(folder / ".gitconfig"))
    return folder


@pytest.fixture(scope="session", autouse=True)
def _isolation(tmp_path_factory):
    """Keeps the developer's home, git settings and keys from every test, and from fixtures of every scope."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(_INHERITED)]:
            patch.delenv(name)
        _move_home(patch, tmp_path_factory.mktemp("home"))
        patch.chdir(tmp_path_factory.mktemp("nowhere"))  # with no settings, the product searches the current checkout
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("ACDC_MCP_STANDARD_LIBRARIES", "false")  # each takes seconds to index
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # or each start of the product compiles it again
        patch.setenv("no_proxy", ",".join(filter(None, ["127.0.0.1,localhost", os.environ.get("no_proxy")])))
        yield


@pytest.fixture
def home(tmp_path_factory, monkeypatch):
    """A home folder of the test's own, for one that writes there. Git reads its `.gitconfig`."""
    return _move_home(monkeypatch, tmp_path_factory.mktemp("home"))


@pytest.fixture
def new_upstream(tmp_path):
    return lambda name: Upstream(tmp_path / "upstreams" / name)


@pytest.fixture
def upstream(new_upstream):
    return new_upstream("repo")


@pytest.fixture
def cache(tmp_path):
    with Cache(tmp_path / "cache") as cache:
        yield cache


@pytest.fixture
def serve(cache):
    return cache.serve


@pytest.fixture
def cli(cache):
    return cache.cli
