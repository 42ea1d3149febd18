"""From a name to its definition, its body and its users."""

import re

import pytest
from support import Cache, Upstream

SESSION = """\
class Session:
    # Sends one request.
    @retry
    def send(self, request):
        return request


class Socket:
    def send(self, data): ...
"""
PLUG = "module Plug\n  def halt(conn) do\n    conn\n  end\n  halt(1)\n  def halt(a, b); a; end\nend\n"
OVERLOADS = (
    "class Maths {\n  /** Two. */\n  int add(int a, int b) { return 0; }\n  int x;\n  int add(int a) { return a; }\n}\n"
)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("navigation")
    library, app = Upstream(folder / "acme-lib"), Upstream(folder / "acme-app")
    library.commit(
        {
            "net/session.py": SESSION,
            "net/deep/Maths.java": OVERLOADS,
            "net/log.rs": "macro_rules! shout {\n    () => {};\n}\n",
            "plug.cr": PLUG,
            "bin/deploy": "#!/usr/bin/env bash\nroll_out() {\n  :\n}\n",
            "names.rb": "class Headers\n  def []=(key, value)\n    1\n  end\nend\n",
            "names.php": "<?php\nclass Logger { private $handlers; }\n",
            "names.rs": "\npub fn r#type() {}\n",
            "names.ts": "export const { alpha } = all;\n",
            "README.md": "# Library\n\n## Install\n\nRun it.\n\n## Licence\n",
            "long.txt": "".join(f"this is line {number} of a long file\n" for number in range(1, 1001)),
        }
    )
    app.commit({"main.py": "import net\nSession().send(1)\n", "other.py": "resend()\nhalt()\n"})
    with Cache(folder / "cache") as cache:
        yield cache.serve(library, app)


def numbers(reply):
    return [int(number) for number in re.findall(r"^(\d+): ", reply.text, re.MULTILINE)]


def test_one_call_gives_the_definitions_and_the_users_in_other_repositories(server):
    text = server.call("find_symbol", name="send").text
    assert "(method in Session, lines 2-5)\n4:     def send(self, request):" in text
    assert "(method in Socket, lines 9-9)" in text
    assert "acme-app (1 file)\n  main.py:2: Session().send(1)" in text
    assert "resend" not in text


@pytest.mark.parametrize("name", ["Session.send", "Session::send", "Session#send()", "net.session.Session.send"])
def test_a_qualified_name_picks_one_definition(server, name):
    assert numbers(server.call("find_symbol", name=name)) == [4]


@pytest.mark.parametrize("name", ["shout!", "acme_lib::shout"])
def test_a_macro_is_found_as_it_is_called_and_under_its_repository(server, name):
    assert server.call("find_symbol", name=name).paths == ["net/log.rs"]


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("roll_out", "function, lines 2-4"),
        ("Headers#[]=", "method in Headers, lines 2-4"),
        ("$handlers", "property in Logger, lines 2-2"),
        ("r#type", "function, lines 2-2"),
        ("alpha", "constant, lines 1-1"),
    ],
)
def test_less_usual_definitions(server, name, label):
    assert f"({label})" in server.call("find_symbol", name=name).text


def test_a_namesake_in_another_language_is_only_counted(server):
    text = server.call("find_symbol", name="Plug.halt").text
    assert "1 in other languages" in text
    assert "other.py" not in text


def test_an_unknown_name_gets_near_ones(server):
    assert "Near names: Session." in server.call("find_symbol", name="Sesion").text
    assert "method in Socket" in server.call("find_symbol", name="Pipe.send").text
    assert "Session.send" in server.call("read_file", repo="lib", path="net/session.py", symbol="sned").text


@pytest.mark.parametrize(
    ("path", "symbol", "lines"),
    [
        ("net/session.py", "Session.send", [2, 3, 4, 5]),
        ("net/deep/Maths.java", "add", [2, 3, 5]),
        ("README.md", "install", [3, 4, 5]),
        ("plug.cr", "halt", [2, 3, 4, 6]),
    ],
)
def test_a_definition_is_read_whole(server, path, symbol, lines):
    assert numbers(server.call("read_file", repo="acme-lib", path=path, symbol=symbol)) == lines


def test_a_language_without_a_parser_falls_back_on_word_matches_and_says_so(server):
    for reply in (server.call("find_symbol", name="halt"), server.call("list_files", repo="lib", path="plug.cr")):
        assert "def halt(conn) do" in reply.text
        assert "word match" in reply.text


def test_a_long_file_is_read_on_from_where_a_reply_ends(server):
    read, more = [], [None, 1]
    while more:
        reply = server.call("read_file", repo="acme-lib", path="long.txt", start_line=int(more[1]))
        read += numbers(reply)
        more = re.search(r"More: start_line=(\d+)", reply.text)
    assert read == list(range(1, 1001))
    assert numbers(server.call("read_file", repo="acme-lib", path="long.txt", start_line=7, end_line=8)) == [7, 8]


@pytest.mark.parametrize(
    ("path", "rows"),
    [
        ("net", ["net/deep/ (1 file)", "net/log.rs (3 lines)", "net/session.py (9 lines)"]),
        ("*.java", ["net/deep/Maths.java (6 lines)"]),
        ("README.md", ["1-7 # Library", "3-5   ## Install", "7-7   ## Licence"]),
    ],
)
def test_listings(server, path, rows):
    assert server.call("list_files", repo="acme-lib", path=path).text.splitlines()[3:] == rows


@pytest.mark.parametrize("tool", ["read_file", "list_files"])
def test_a_wrong_path_or_repository_gets_the_candidates(server, tool):
    assert "Near paths: net/session.py" in server.call(tool, repo="acme-lib", path="src/session.py").text
    reply = server.call(tool, repo="acme-", path="main.py")
    assert reply.is_error
    assert re.search("acme-app, .*acme-lib", reply.text)
