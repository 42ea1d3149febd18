"""From a pasted line of a log to the code that printed it."""

import re
import subprocess
import sys

import pytest
from support import Cache, Upstream

PROGRAM = """\
import logging, sys

logging.basicConfig(format="%(asctime)s %(levelname)s [%(threadName)s] %(message)s")
try:
    raise ValueError(
        f"the ledger {sys.argv[1]!r} has no page "
        f"numbered {40 + 2}, so nothing was booked"
    )
except ValueError as error:
    logging.error("closing the day went wrong: %s", error)
"""
FILES = {
    "net/host.c": 'int f(void)\n{\n\tfailf(data, "Could not resolve host: %s", name);\n}\n',
    "tests/test_host.py": 'assert error == "Could not resolve host: db.example"\n',
    "docs/errors.md": "# Could not resolve host\n\nCould not resolve host: db.example\n",
    "po/de.po": 'msgid "Could not resolve host: %s"\n',
    "net/resolve.c": "/* could not resolve host, request failed, worker error */\n" * 5,
    "a.rs": 'fn f() {\n    bail!("queue {} is {name:?} past its limit", q);\n}\n',
    "b.js": "function f() {\n  throw new Error(`option ${o.name} needs a value of type ${t}`);\n}\n",
    "c.rb": 'raise "basket #{id} was already paid for"\n',
    "D.java": 'class D {\n void f() {\n  fail("Expected a name but was " + p()\n      + " at line " + n);\n  }\n}\n',
    "e.go": 'package e\n\nvar err = fmt.Errorf("open config %q: key is missing: %w", p, e)\n',
    "books.py": PROGRAM,
    "status.py": """text = "{kind} '{0.code} {0.phrase}' for url '{0.url}'\\n"\nfail(text.format(r, kind=k))\n""",
    "phrases.py": 'PHRASES = {503: "Service Unavailable"}\n',
    "rows.go": 'package e\n\nconst format = "%s (%s) in table (%s)"\n',
    "common.py": 'raise ValueError("Data must not be a string.")\n',
    # So many files hold each pair of those words that none of them stands out.
    **{
        f"crowd/{n}.c": "/* error: data must */\n/* must not be */\n/* be a string */\n/* for url, in table */\n"
        for n in range(700)
    },
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("messages")
    upstream, other = Upstream(folder / "repo"), Upstream(folder / "other")
    upstream.commit(FILES)
    other.commit({"job.py": 'log.error("nightly job %d gave up: %s", n, error)\n'})
    with Cache(folder / "cache") as cache:
        yield cache.serve(upstream, other)


def first_lines(reply):
    hits = (hit.partition(": ")[2] for hit in reply.text.split("\n## ")[1:])
    return [f"{hit.split()[0]}:{line}" for hit in hits for line in re.findall(r"(?m)^([0-9]+): ", hit)[:1]]


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("2031-03-04T10:22:41Z ERROR [worker-3] request failed: Could not resolve host: db.example", "net/host.c:3"),
        ("Could not resolve host: db.example", "net/host.c:3"),
        ("10:22:41 Error: Data must not be a string", "common.py:1"),
        ('\x1b[31mError\x1b[0m: queue 7 is "mail" past its limit', "a.rs:2"),
        ("StatusError: Server fault '503 Service Unavailable' for url 'http://db.example/x'", "status.py:1"),
        ("Error: clash (id) in table (orders)", "rows.go:3"),
        ("option colour needs a value of type string", "b.js:2"),
        ("starting\nlistening on :80\nRuntimeError (basket 9 was already paid for):\ndone", "c.rb:1"),
        ("IllegalStateException: Expected a name but was NULL at line 3", "D.java:3"),
        (r'{"level":"error","msg":"open config \"app.yml\": key is missing: EOF"}', "e.go:3"),
    ],
)
def test_the_line_that_emits_a_message_comes_first(server, message, expected):
    assert first_lines(server.search(message))[0] == expected


def test_each_part_of_a_real_programs_message_is_found(server):
    logged = subprocess.run([sys.executable, "-c", PROGRAM, "cash"], capture_output=True, text=True).stderr
    reply = server.search(logged.replace("closing", "nightly job 4 gave up: closing"))
    assert first_lines(reply)[:2] == ["books.py:6", "job.py:1"]
    assert "10:     logging.error" in reply.text
