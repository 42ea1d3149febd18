"""The right file first, and the lines that answer."""

import pytest
from support import Cache, Upstream

SESSION = """\
# Copyright the session store authors. Licensed to rotate a token.
import rotate.token.store


class SessionStore:
    def close(self):
        pass

    def renew(self, user):
        user.check()
        user.audit()
        user.notify()
        self.rotate(user.token)  # the old token expires
"""
FILES = {
    "src/session.py": SESSION,
    "src/views.py": "from session import SessionStore\n" + "use(SessionStore())\n" * 30,
    "tests/test_session.py": "def test_renew():\n" + "    rotate(token).expires\n" * 5,
    "vendor/lib/session.py": SESSION,
    "src/billing.py": 'def charge():\n    raise Declined("card was declined by the bank")\n',
    "src/bank/card.py": "def declined_card(bank):\n" + "    # the bank, by which a declined card was issued\n" * 9,
    "src/threadpool.c": "int size;\n",
    "src/cfg.go": "package app\n\nfunc LoadCfg() {}\n",
    "src/parser.py": "def parse(text):\n    return text.split()\n",
    "src/runner.py": "def run(text):\n    return parse(text)\n",
    "docs/deploy.md": "# Deploying\n\nIntro.\n\n## Proxies\n\nText.\n\nBehind nginx, forward the original scheme.\n",
    "src/files.py": "def remove_folder(): ...\n",
    "src/ledger.py": "def post(entry): ...\n",
    "contrib/ledger.py": "def post(entry): return entry\n",
    "api/v1/quota.py": "def quota(): return quota.limit\n",
    "api/v2/quota.py": "def quota(): return 2\n",
}
TRACEBACK = """Crash on empty input

Traceback (most recent call last):
  File "/home/me/app/src/runner.py", line 2, in run
  File "/home/me/app/src/parser.py", line 2, in parse
AttributeError: 'NoneType' object has no attribute 'split'
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    upstream = Upstream(tmp_path_factory.mktemp("ranking") / "repo")
    upstream.commit(FILES)
    with Cache(upstream.path.with_name("cache")) as cache:
        yield cache.serve(upstream)


@pytest.mark.parametrize(
    ("query", "path"),
    [
        pytest.param("SessionStore", "src/session.py", id="a definition before its uses and its copy"),
        pytest.param("how are tokens rotated", "src/session.py", id="code before tests"),
        pytest.param("tests for rotating tokens", "tests/test_session.py", id="tests when asked for"),
        pytest.param("card was declined by the bank", "src/billing.py", id="a message verbatim"),
        pytest.param("how to run behind nginx", "docs/deploy.md", id="docs when only they answer"),
        pytest.param("thread pool", "src/threadpool.c", id="joined words"),
        pytest.param("read the configuration", "src/cfg.go", id="an abbreviation"),
        pytest.param("delete a directory", "src/files.py", id="related words"),
        pytest.param("post a ledger entry", "src/ledger.py", id="the main source"),
        pytest.param("quota", "api/v2/quota.py", id="the newest version"),
        pytest.param(TRACEBACK, "src/parser.py", id="the last frame of a traceback"),
    ],
)
def test_first_hit(server, query, path):
    assert server.search(query).paths[0] == path


def test_a_word_that_occurs_nowhere_is_respelled_with_a_note(server):
    reply = server.search("SesisonStore")
    assert reply.paths[0] == "src/session.py"
    assert '"SesisonStore" occurs nowhere' in reply.text


def test_a_snippet_is_the_best_passage_under_its_signature(server):
    text = server.search("rotate token", path="src/session.py", context_lines=0).text
    assert text.endswith("session.py\n9-     def renew(self, user):\n--\n13: " + SESSION.splitlines()[-1])
    assert "5- ## Proxies\n--\n9: Behind nginx" in server.search("nginx", context_lines=0).text
